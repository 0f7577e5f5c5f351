/* One document for a model, with the words that earlier rows of the session have looked up. */
#ifndef NNMF_WORD_CACHE_H
#define NNMF_WORD_CACHE_H

#include "score/open_model.h"

/* From text or a tsvector. Features that the model does not know have the index NOT_FOUND. */
Sample document_for_model(Job *job, OpenModel *open, Datum document, bool is_text);

#endif
