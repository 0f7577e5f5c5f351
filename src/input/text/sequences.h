/* From a row's columns to the numbers of its words. */
#pragma once

#include "input/text/lexicon.h"

/* A document's text columns, or its one tsvector. None is NULL. Text may be compressed. */
typedef struct Columns {
    struct varlena *const *values;
    int count;
} Columns;

/* The most bytes that a document takes as text, with room for a zero after them. */
int64 document_room(Columns columns, bool of_lexemes);

/* Joins text columns in UTF-8, as this version of the reader does, and returns the length. */
int64 join_columns(Columns columns, int reader, char *copy);

/* Writes what follows a column's text, and returns the end of that. */
static inline char *end_column(char *end, int reader)
{
    *end++ = reader > 1 ? PARAGRAPH_END : '\n';
    if (reader > 2)
        *end++ = COLUMN_END;
    return end;
}

/* Does what splitter_split does, for text or a tsvector. */
bool tokenizer_split(Tokenizer *tokenizer, const char *document, int64 length, WordsHandler handler,
                     void *argument);

/* These number new words too, on the backend's thread. The words belong to the runtime. */
Sequence read_clean_document(Runtime *runtime, Lexicon *lexicon, const char *document,
                             int64 length);
Sequence read_document(Runtime *runtime, Lexicon *lexicon, Columns columns);

/* Removes the phrases of stop_words, and the function words that depend on the language. Returns
 * how many. For tasks too. */
int32 drop_by_context(const Lexicon *lexicon, Sequence *sequence, bool (*cancelled)(void));
