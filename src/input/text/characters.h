/* What kind of character or word something is, by ICU's properties. Needs no server. */
#pragma once

#include <unicode/uchar.h>

#include "util/span.h"

#define MAX_WORD_CHARACTERS 64
#define MAX_WORD_BYTES (4 * MAX_WORD_CHARACTERS)

/* A code point below 0 stands for bytes that are not UTF-8. */
bool is_word_character(UChar32 c);
bool belongs_in_word(UChar32 c);
bool is_emoji(UChar32 c);
bool is_chinese_or_japanese(UChar32 c);

/* The ASCII character that separates words in the same way as this one. */
char ascii_separator(UChar32 c);

/* A name is a word with a symbol in it, such as "c++". */
typedef enum WordKind { WORD_PLAIN, WORD_NAME, WORD_EMOJI, WORD_NUMBER, WORD_TOO_LONG } WordKind;

WordKind word_kind(Span word);
