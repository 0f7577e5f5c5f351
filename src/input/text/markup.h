/* What is in a text but is not its words. Needs no server. */
#pragma once

#include "core/runtime.h"

#define PARAGRAPH_END '\f'

/*
 * Removes tags, comments, scripts, styles, URLs and e-mail addresses, decodes entities, and joins
 * words that were hyphenated at the end of a line, in place. The text is UTF-8, with room for a
 * zero after it. Returns the new length. In a task, the runtime is NULL.
 */
size_t markup_strip(Runtime *runtime, char *text, size_t length, int version, bool keeps_addresses);
