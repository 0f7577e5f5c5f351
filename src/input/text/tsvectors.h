/* A tsvector's lexemes, handed over as a splitter hands over words. */
#pragma once

#include "tsearch/ts_type.h"

#include "input/text/splitter.h"

/* Stands for a word that to_tsvector left out. No word or lexeme has a zero byte. */
extern const Span gap_spelling;

typedef struct LexemeOrder {
    bool by_position, marks_gaps;
    Scratch occurrences;
} LexemeOrder;

/*
 * Gives a lexeme, in the database's encoding, once for each position and at least once. In a task
 * the runtime is NULL, and it returns false before it gives any if it has too little room.
 */
bool split_tsvector(Runtime *runtime, LexemeOrder *order, const TSVectorData *vector,
                    WordsHandler handler, void *argument);
