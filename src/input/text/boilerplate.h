/* Lines that recur among otherwise different documents, known only by their fingerprints. Needs no
 * server. */
#pragma once

#include "core/runtime.h"

/*
 * A line has a fingerprint with its numbers masked, one with its capitalised words masked too, and
 * one in which even the first of those is. A run of masked words counts as one.
 */
enum { MASKS_NUMBERS, MASKS_NAMES, MASKS_FIRST_NAME, N_MASKS };

/* Gives 0 for a fingerprint that would say too little, or the same as the one before it. */
void line_prints(const char *line, const char *end, int64_t prints[N_MASKS]);

/* Whether a line is only a few capitalised words and numbers. */
bool is_bare_name(const char *line, const char *end);

/* The text is stripped of markup, and has a zero at the limit. */
const char *line_end(const char *line, const char *limit);

/* The top bits of a fingerprint depend only on a few of the line's first bytes, so most lines need
 * no more. */
#define ANCHOR_BITS 16

typedef struct LineFilter {
    int32_t count;
    uint64_t anchors[(1 << ANCHOR_BITS) / 64];
    int64_t prints[]; /* ascending */
} LineFilter;

/* Returns NULL if there are no fingerprints. */
LineFilter *line_filter_create(Runtime *runtime, const int64_t *prints, int32_t count);

int compare_prints(const void *a, const void *b);

/* Overwrites those lines with spaces, except in a column that has no others. In a task, the runtime
 * is NULL. */
void blank_boilerplate(Runtime *runtime, const LineFilter *filter, char *text, size_t length);
