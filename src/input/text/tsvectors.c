#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "input/text/tsvectors.h"

/* A phrase with more stop words in a row than this is not found in a tsvector. */
#define MOST_GAPS 4

static const char mark_bytes[READABLE_BYTES] = {0, 1};

const Span gap_spelling = {mark_bytes, 2};

typedef struct Occurrence {
    int32 position; /* 0 if it has none */
    int32 lexeme;   /* its place in the tsvector, which orders those at one position */
} Occurrence;

#define ST_SORT sort_occurrences
#define ST_ELEMENT_TYPE Occurrence
#define ST_COMPARE(a, b)                                                                           \
    ((a)->position != (b)->position ? (a)->position - (b)->position : (a)->lexeme - (b)->lexeme)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

bool split_tsvector(Runtime *runtime, LexemeOrder *order, const TSVectorData *vector,
                    WordsHandler handler, void *argument)
{
    const WordEntry *entries = ARRPTR(vector);
    Span words[WORDS_AT_ONCE];
    int32 count = 0, n_words = 0;

    /* A position takes two bytes of the value, and so does at least a lexeme that has none. */
    if (!scratch_reserve(runtime, &order->occurrences,
                         (int64)sizeof(Occurrence) * (VARSIZE(vector) / 2)))
        return false;

    Occurrence *occurrences = (Occurrence *)order->occurrences.bytes;

    for (int32 i = 0; i < vector->size; i++) {
        for (int p = 0; p < POSDATALEN(vector, &entries[i]); p++)
            occurrences[count++] =
                (Occurrence){1 + WEP_GETPOS(POSDATAPTR(vector, &entries[i])[p]), i};
        if (POSDATALEN(vector, &entries[i]) == 0)
            occurrences[count++] = (Occurrence){0, i};
    }
    if (order->by_position)
        sort_occurrences(occurrences, count);
    for (int32 i = 0, previous = 1; i < count; previous = Max(1, occurrences[i].position), i++) {
        const WordEntry *entry = &entries[occurrences[i].lexeme];
        int n_gaps = order->marks_gaps ? Min(MOST_GAPS, occurrences[i].position - previous - 1) : 0;

        while (n_gaps-- > 0)
            words[n_words++] = gap_spelling;
        words[n_words++] = (Span){STRPTR(vector) + entry->pos, (int32)entry->len};
        if (occurrences[i].position == 0)
            words[n_words++] = (Span){mark_bytes, 0};
        if (n_words + MOST_GAPS + 2 > WORDS_AT_ONCE || i == count - 1) {
            handler(argument, words, n_words);
            n_words = 0;
        }
    }
    return true;
}
