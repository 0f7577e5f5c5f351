/* Reads one document with the words that earlier rows of the session have stemmed. */
#pragma once

#include "score/open_model.h"

/* The document is text or a tsvector. The names in the result last until the next such call. */
void read_one_document(OpenModel *open, Datum document, bool is_text, Dataset *single);
