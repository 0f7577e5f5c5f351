/* What is in a text but is not its words. Needs no server. */
#pragma once

#include "core/runtime.h"

#define PARAGRAPH_END '\f'

/* From the third reader on, this follows the PARAGRAPH_END of each column. */
#define COLUMN_END '\x1E'

/* A number with so many digits may identify a person, so it is never a feature. */
#define PRIVATE_DIGITS 7

typedef struct MarkupRules {
    bool keeps_addresses;
    bool hides_grouped_numbers; /* needless where all numbers are dropped */
    const char *kept_words;     /* the entries of keep_words with spaces between, or NULL */
} MarkupRules;

/*
 * Removes tags, comments, scripts, styles, terminal codes and addresses, decodes entities, and
 * joins words that were hyphenated at the end of a line, in place. The text is UTF-8, with room for
 * a zero after it. Returns the new length. In a task, the runtime is NULL.
 */
size_t markup_strip(Runtime *runtime, char *text, size_t length, int version, MarkupRules rules);
