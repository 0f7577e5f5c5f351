/* Reads one document with the words that earlier rows of the session have stemmed. */
#pragma once

#include "input/text/sequences.h"
#include "score/open_model.h"

/* The document is text or a tsvector. The names in the result last until the next such call. */
void read_one_document(OpenModel *open, Columns columns, bool is_text, Dataset *single);
