/* From a row's columns to the numbers of its words. */
#pragma once

#include "input/text/lexicon.h"

/* A document's text columns, or its one tsvector. None is NULL or toasted. */
typedef struct Columns {
    struct varlena *const *values;
    int count;
} Columns;

/* The most bytes that copy_document can write, with room for a zero after them. */
int64 document_room(Columns columns, bool of_lexemes);

/* Joins the columns, in UTF-8 if they are text, and returns the length. The copy is aligned. */
int64 copy_document(const Lexicon *lexicon, Columns columns, char *copy);

/* The same for text, as this version of the reader joins it. */
int64 join_columns(Columns columns, int reader, char *copy);

/* These do what those of a splitter do, for text or a tsvector. */
int64 tokenizer_clean(const Tokenizer *tokenizer, char *document, int64 length);
bool tokenizer_split(Tokenizer *tokenizer, const char *document, int64 length, WordsHandler handler,
                     void *argument);

/* These number new words too, on the backend's thread. The words belong to the runtime. */
Sequence read_clean_document(Runtime *runtime, Lexicon *lexicon, const char *document,
                             int64 length);
Sequence read_document(Runtime *runtime, Lexicon *lexicon, Columns columns);

/* Removes the phrases of stop_words, and the function words that depend on the language. Returns
 * how many. For tasks too. */
int32 drop_by_context(const Lexicon *lexicon, Sequence *sequence, bool (*cancelled)(void));
