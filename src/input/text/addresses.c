/* Where URLs, e-mail addresses and @handles begin and end. */
#include <unicode/utf8.h>

#include "input/text/stripping.h"

#define NAME_PUNCTUATION "._%+-$"
#define URL_PUNCTUATION "-._~:/?#[]@!$&'()*+,;=%|"

/* The length of an ASCII letter or digit, or of a letter such as "ö" or "ж"; else 0. */
static int letter_length(const char *text)
{
    if ((uint8_t)text[0] >= 0xC3 && (uint8_t)text[0] <= 0xDF && U8_IS_TRAIL(text[1]))
        return 2;
    return is_alphanumeric(*text);
}

/* Skips letters, digits and such other characters. */
static char *skip(char *next, const char *others)
{
    while (letter_length(next) > 0 || is_one_of(*next, others))
        next += larger(1, letter_length(next));
    return next;
}

/* Takes back the letters, digits and such other characters that were just written. */
static void take_back(Stripping *self, const char *others)
{
    while (self->out > self->start) {
        /* No address has two dots in a row, so these end the word before it. */
        if (self->version > 1 && self->out - self->start >= 2 && starts_with(self->out - 2, ".."))
            return;
        if (is_alphanumeric(self->out[-1]) || is_one_of(self->out[-1], others))
            self->out--;
        else if (self->out - self->start >= 2 && letter_length(self->out - 2) == 2)
            self->out -= 2;
        else
            return;
    }
}

static bool just_wrote(const Stripping *self, const char *word)
{
    ptrdiff_t length = (ptrdiff_t)strlen(word);

    return ends_in(self, word) &&
           (self->out - self->start == length || !is_alphanumeric(self->out[-length - 1]));
}

/* Whether a sentence starts after this dot, where the space was left out. */
static bool is_before_sentence(const char *dot)
{
    const char *end = dot + 2;

    if (!(dot[1] >= 'A' && dot[1] <= 'Z'))
        return false;
    while (*end >= 'a' && *end <= 'z')
        end++;
    return end > dot + 2 && is_one_of(*end, " ,");
}

/* The punctuation after an address belongs to the sentence, and so do dots and Markdown's stars. */
static char *without_punctuation(const Stripping *self, char *end)
{
    bool has_dot = false;

    for (char *next = self->in + 1; self->version > 1 && next < end; has_dot |= *next++ == '.')
        if (starts_with(next, "**") || (starts_with(next, "...") && next[3] != '/') ||
            (*next == '.' && is_before_sentence(next) && has_dot))
            end = next;
    while (self->version > 1 && end > self->in + 1 && is_one_of(end[-1], ".!?"))
        end--;
    return end;
}

/* Whether only a word follows, as it does where the space after a comma was left out. */
static bool is_before_word(char *next)
{
    char *end = skip(next, "");

    return end > next && !is_digit(*next) && !is_one_of(*end, "/=&_%") &&
           !(*end == '.' && is_alphanumeric(end[1]));
}

/* A URL ends at the bracket or quote that closes the one before it, or at a table's next cell. */
static char *end_within_prose(const Stripping *self)
{
    bool is_quoted = ends_in(self, "'"), has_query = false;
    int64_t depth = 0;

    for (char *next = self->in;; next++) {
        next = skip(next, "-._~:/#@!$&*+=%");
        depth += is_one_of(*next, "([") - is_one_of(*next, ")]");
        has_query |= *next == '?';
        if (!is_one_of(*next, "?()[]',;") || depth < 0 || (*next == '\'' && is_quoted) ||
            (is_one_of(*next, ",;") && !has_query && is_before_word(next + 1)))
            return next;
    }
}

static char *url_end(Stripping *self)
{
    static const char *const openers[] = {"https", "http", "www"};
    size_t known = 0;

    if (self->version == 1) {
        take_back(self, *self->in == '.' ? ".-" : "");
        return skip(self->in, URL_PUNCTUATION);
    }
    /* A word may be glued to the front of an address. */
    while (known < COUNT(openers) && !ends_in(self, openers[known]))
        known++;
    if (known < COUNT(openers))
        self->out -= strlen(openers[known]);
    else
        take_back(self, *self->in == '.' ? ".-" : "");
    return without_punctuation(self, end_within_prose(self));
}

/* Whether the ".net/" here is the framework, as in "ASP.NET/SQL" and "C#.NET/Java". */
static bool is_dot_net(const Stripping *self)
{
    return starts_with(self->in, ".net/") &&
           (self->out == self->start || !is_alphanumeric(self->out[-1]) ||
            just_wrote(self, "asp") || just_wrote(self, "ado") || just_wrote(self, "vb"));
}

/* Whether this dot follows "www", or ends a common kind of host that has a path. */
static bool is_within_url(const Stripping *self)
{
    static const char *const endings[] = {".com/", ".org/", ".net/", ".edu/", ".gov/", ".io/"};

    if (!is_alphanumeric(self->in[1]) || (self->version > 1 && is_dot_net(self)))
        return false;
    for (size_t i = 0; i < COUNT(endings); i++)
        if (starts_with(self->in, endings[i]))
            return true;
    return just_wrote(self, "www");
}

/* At an "@", returns the first dot of the domain that follows, or NULL if none does. */
static char *domain_dot(const Stripping *self)
{
    char *domain = self->in + 1, *dot = skip(domain, "-");

    return dot > domain && *dot == '.' &&
                   (self->version > 2 ? letter_length(dot + 1) : is_alphanumeric(dot[1]))
               ? dot
               : NULL;
}

static char *mail_address_end(Stripping *self)
{
    char *dot = domain_dot(self), *written = self->out;

    if (!dot)
        return NULL;
    take_back(self, NAME_PUNCTUATION);
    if (self->out == written)
        return NULL;
    if (just_wrote(self, "mailto:"))
        self->out -= strlen("mailto:");
    return without_punctuation(self, skip(dot, ".-"));
}

void hide_mail_name(Stripping *self)
{
    char *written = self->out;

    if (!domain_dot(self))
        return;
    take_back(self, NAME_PUNCTUATION "'");
    blank_unless_kept(self, self->out, written);
    self->out = written;
}

/* A handle may have dots and hyphens within it, and its server after a second "@". */
static char *handle_end(const Stripping *self)
{
    char *end = skip(self->in + 1, "_");
    bool follows_word = self->out > self->start &&
                        (is_alphanumeric(self->out[-1]) ||
                         (self->out - self->start >= 2 && letter_length(self->out - 2) == 2));

    if (follows_word || end == self->in + 1)
        return NULL;
    while (is_one_of(*end, ".-@") && letter_length(end + 1) > 0 &&
           !(*end == '.' && is_before_sentence(end)))
        end = skip(end + 1, "_");
    return end;
}

char *address_end(Stripping *self)
{
    if (*self->in == '@') {
        char *end = mail_address_end(self);

        return end || self->version < 3 ? end : handle_end(self);
    }
    if (*self->in == ':')
        return starts_with(self->in, "://") ? url_end(self) : NULL;
    return *self->in == '.' && is_within_url(self) ? url_end(self) : NULL;
}
