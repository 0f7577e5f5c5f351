/*
 * Documents that wait to be split, as they came and so often compressed. A fit's all wait until
 * their language and boilerplate are known. Threads that have nothing else to do meanwhile turn the
 * first of them into text.
 */
#pragma once

#include "input/text/sequences.h"

/* Short enough that a task need not be cancelled. A longer one has a shelf and no text. */
#define LONGEST_DOCUMENT (256 << 10)

typedef enum Readiness { DOCUMENT_STORED, DOCUMENT_STRIPPED, DOCUMENT_CLEAN } Readiness;

typedef struct Document {
    int32 stored, n_columns; /* in the shelf's values, each of which is aligned */
    int32 start, length;     /* in its text */
    Readiness readiness;
    Sequence sequence; /* for whoever splits it */
} Document;

typedef struct Shelf {
    char *values, *text;
    Document *documents;
    int32 count;
    int64 n_values, n_text, longest; /* in bytes; those of text are upper bounds */
    int64_t values_room, documents_room;
} Shelf;

typedef struct Shelves Shelves;

/* The rules need not have their language and boilerplate yet, if the shelves hold all documents. */
Shelves *shelves_create(Job *job, const TextRules *rules, bool of_lexemes, bool holds_all);

/* The columns may be as fetch_compressed gives them. Returns whether a shelf has filled up. */
bool shelves_add(Shelves *self, Columns columns);

/* Documents are numbered as they came. This is only for before the first shelf is taken. */
Columns shelves_document(const Shelves *self, int32 number);
Columns shelf_columns(const Shelf *shelf, const Document *document);

/* The bytes of text that wait. */
int64 shelves_bytes(const Shelves *self);

/* Says that all documents have come. */
void shelves_close(Shelves *self);

/* From now on text can be cleaned wholly, as this splitter would. */
void shelves_set_splitter(Shelves *self, const Splitter *splitter);

/* Hands over the first full shelf, or one with no documents. */
Shelf shelves_take(Shelves *self);
void shelf_release(Runtime *runtime, Shelf *shelf);

/* Makes a document's text as ready as the rules allow. For tasks. It leaves a damaged one stored.
 */
void shelves_prepare(const Shelves *self, const Shelf *shelf, Document *document);
