/* Blanks what may identify a person, so that it cannot be read from a model's vocabulary. */
#include "input/text/scratch.h"
#include "input/text/stripping.h"
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#define LONGEST_SEPARATOR 3

/* The length of the word that starts here, which may be 0. */
static size_t word_length(const char *text)
{
    size_t length = 0;

    while (is_alphanumeric(text[length]) || (uint8_t)text[length] >= 0x80)
        length++;
    return length;
}

static bool is_kept(const char *kept_words, const char *word, size_t length)
{
    for (const char *next = kept_words; next && *next;) {
        size_t own = word_length(next), same = 0;

        while (own == length && same < length && lowered(next[same]) == lowered(word[same]))
            same++;
        if (same == length)
            return true;
        next += own + (own == 0);
    }
    return false;
}

void blank_unless_kept(const Stripping *self, char *start, const char *end)
{
    while (start < end) {
        size_t length = (size_t)smaller((int64_t)word_length(start), end - start);

        if (length > 0 && !is_kept(self->rules.kept_words, start, length))
            memset(start, ' ', length);
        start += length + (length == 0);
    }
}

static inline UChar32 take_character(char **next)
{
    int32_t length = 0;
    UChar32 character;

    U8_NEXT_OR_FFFD((const uint8_t *)*next, length, -1, character);
    *next += length;
    return character;
}

static bool separates_groups(UChar32 character)
{
    if (character < 0x80)
        return is_one_of((char)character, " \t-._/()");
    return u_isblank(character) || u_charType(character) == U_DASH_PUNCTUATION;
}

/* The other bytes start the digits of Arabic, Persian and Indian scripts, and the wide ones. */
static inline bool may_be_digit(const char *byte)
{
    return is_digit(*byte) | (*byte == '\xD9') | (*byte == '\xDB') | (*byte == '\xE0') |
           (*byte == '\xEF');
}

void hide_grouped_numbers(Runtime *runtime, const Stripping *self)
{
    for (char *next = self->start;
         (next += bytes_before(next, (size_t)(self->end - next), may_be_digit)) < self->end;) {
        char *first = next, *last = next;
        int64_t n_digits = 0;
        bool has_groups = false;

        for (int gap = 0; next < self->end && gap <= LONGEST_SEPARATOR; gap++) {
            UChar32 character = take_character(&next);

            if (character < 0x80 ? is_digit((char)character) : u_isdigit(character)) {
                has_groups |= gap > 0;
                n_digits++;
                last = next;
                gap = -1;
            } else if (n_digits == 0 || !separates_groups(character)) {
                break;
            }
        }
        if (has_groups && n_digits >= PRIVATE_DIGITS)
            blank_unless_kept(self, first, last);
        poll_unless_task(runtime);
    }
}
