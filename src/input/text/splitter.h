/*
 * Text to words. A word is a run of letters, digits and marks, in lower case and in Unicode's
 * compatibility form, divided further in scripts that have no spaces. Needs no server.
 */
#pragma once

#include "core/runtime.h"

#define MAX_WORD_CHARACTERS 64
#define MAX_WORD_BYTES (4 * MAX_WORD_CHARACTERS)

/* The longest input of splitter_fold. */
#define MAX_FOLD_BYTES 4096

/* The word is UTF-8, and need not end in a zero. */
typedef void (*WordHandler)(void *argument, const char *word, int32_t length);

typedef struct Splitter {
    Runtime *runtime;
    void (*fail)(const char *icu_error); /* does not return */
    int64_t n_numbers, n_too_long;       /* of the words that it dropped */
    struct Unicode *unicode;             /* opened at the first character beyond ASCII */
} Splitter;

/* Frees what ICU holds; the rest is the runtime's. */
void splitter_close(Splitter *splitter);

/* The text is UTF-8, valid or not, with room for a zero after it. It is overwritten. */
void splitter_split(Splitter *splitter, char *text, size_t length, WordHandler handler,
                    void *argument);

/* The two halves of that. The first lowers ASCII and strips markup, and returns the new length. */
size_t text_clean(Runtime *runtime, char *text, size_t length);
void splitter_split_clean(Splitter *splitter, const char *text, size_t length, WordHandler handler,
                          void *argument);

/*
 * Clean text splits into the words of its runs. Writes where each run starts and ends, which takes
 * room for length + 1 numbers, and returns how many runs there are. For tasks.
 */
int32_t text_find_runs(const char *text, int32_t length, int32_t *bounds);

/* Whether a run that equals this word is sure to split into just that word. */
bool word_is_its_own_run(const char *word);

/* Full case folding, so "straße" equals "strasse". The result lasts until the next call. */
const char *splitter_fold(Splitter *splitter, const char *bytes, int32_t *length);
