/* Blanks what may identify a person, so that it cannot be read from a model's vocabulary. */
#include "input/text/scratch.h"
#include "input/text/stripping.h"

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

/* The length of what separates two groups of digits here, or 0. */
static int separator_length(const char *text)
{
    static const char *const separators[] = {" ", "-", ".", ") ", ")", " - ", "\u00A0", "\u202F"};

    for (size_t i = 0; i < COUNT(separators); i++)
        if (starts_with(text, separators[i]) && is_digit(text[strlen(separators[i])]))
            return (int)strlen(separators[i]);
    return 0;
}

static inline bool starts_number(const char *byte)
{
    return is_digit(*byte);
}

void hide_grouped_numbers(Runtime *runtime, const Stripping *self)
{
    for (char *next = self->start;
         (next += bytes_before(next, (size_t)(self->end - next), starts_number)) < self->end;) {
        char *first = next;
        int64_t n_digits = 0, n_groups = 0;

        for (int gap = 0; n_groups == 0 || gap > 0; gap = separator_length(next), n_groups++)
            for (next += gap; is_digit(*next); next++)
                n_digits++;
        if (n_groups > 1 && n_digits >= PRIVATE_DIGITS)
            blank_unless_kept(self, first, next);
        poll_unless_task(runtime);
    }
}
