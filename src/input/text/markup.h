/* What is in a text but is not its words. Needs no server. */
#pragma once

#include "core/runtime.h"

/*
 * Blanks tags, comments, scripts, styles, URLs and e-mail addresses, and decodes entities, in
 * place. The text is UTF-8 with its ASCII in lower case, and ends in its only zero byte. Returns
 * the new length.
 */
size_t markup_strip(Runtime *runtime, char *text);
