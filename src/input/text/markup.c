#include "input/text/markup.h"

#include <unicode/uchar.h>

#include "input/text/scratch.h"
#include "input/text/stripping.h"

/* In "if a<b and then c>d" there is no tag, but <td nowrap> is one. A quoted value settles it. */
#define MOST_BARE_ATTRIBUTES 2

/* Bounds how often one stretch of text is read in search of a tag's end. */
#define MOST_ATTRIBUTES 64

#define CODE_BYTES 100

/* Elements whose content is not text. */
static const struct {
    const char *opener, *closer;
} hidden[] = {{"<!--", "-->"}, {"<script", "</script"}, {"<style", "</style"}};

/* The end of an attribute's value, or NULL if its quote is never closed. */
static char *value_end(char *value)
{
    if (!is_one_of(*value, "\"'"))
        return value + strcspn(value, SPACES "<>");

    char *closer = strchr(value + 1, *value);

    return closer ? closer + 1 : NULL;
}

/* Whether HTML has this attribute without a value, or it has the look of a framework's. */
static bool is_usual_attribute(const char *name, size_t length)
{
    static const char *const names[] = {
        "allowfullscreen", "async",      "autofocus",      "autoplay", "checked",     "compact",
        "contenteditable", "controls",   "crossorigin",    "default",  "defer",       "disabled",
        "download",        "draggable",  "formnovalidate", "hidden",   "inert",       "ismap",
        "itemscope",       "loop",       "multiple",       "muted",    "nomodule",    "noresize",
        "noshade",         "novalidate", "nowrap",         "open",     "playsinline", "popover",
        "readonly",        "required",   "reversed",       "sandbox",  "selected",    "spellcheck"};

    for (size_t i = 0; i < COUNT(names); i++)
        if (is_named(name, length, names[i]))
            return true;
    return length > 2 && is_letter(*name) && memchr(name + 1, '-', length - 2);
}

static char *attributes_end(char *next, int version)
{
    int bare = 0;
    bool quoted = false;

    for (int count = 0; next && count < MOST_ATTRIBUTES; count++) {
        /* Once a quoted value has shown that this is a tag, browsers' tolerance applies. */
        next += strspn(next, quoted && version > 2 ? SPACES "/\"',=" : SPACES "/");
        if (*next == '>')
            return quoted || bare <= MOST_BARE_ATTRIBUTES ? next + 1 : NULL;

        const char *name = next;
        size_t length = strcspn(next, SPACES "/<>=\"',");

        if (length == 0)
            return NULL;
        next += length + strspn(next + length, SPACES);
        if (*next == '=') {
            next += 1 + strspn(next + 1, SPACES);
            quoted |= is_one_of(*next, "\"'");
            next = value_end(next);
        } else {
            bare += version < 3 || !is_usual_attribute(name, length);
        }
    }
    return NULL;
}

static char *tag_name(char *tag)
{
    return tag + 1 + (tag[1] == '/');
}

static size_t name_length(const char *name)
{
    size_t length = 0;

    while (is_alphanumeric(name[length]) || is_one_of(name[length], ":-"))
        length++;
    return length;
}

/* The end of the tag that starts here, or NULL. */
static char *tag_end(char *tag, int version)
{
    if (starts_with(tag, "<![cdata["))
        return tag + strlen("<![cdata[");
    if (is_one_of(tag[1], "!?") && (is_letter(tag[2]) || tag[2] == '[')) {
        char *end = tag + 1 + strcspn(tag + 1, "<>");

        return *end == '>' ? end + 1 : NULL;
    }

    char *name = tag_name(tag), *next = name + name_length(name);

    return is_letter(*name) && is_one_of(*next, SPACES "/>") ? attributes_end(next, version) : NULL;
}

/* Returns the end of the closer, or NULL. From the third reader on, a column may end within the
 * closer. */
static char *find_closer(char *text, const char *closer, int version)
{
    for (; (text = strchr(text, *closer)); text++) {
        char *next = text;
        const char *wanted = closer;

        for (; *wanted && lowered(*next) == *wanted; wanted++)
            next += version > 2 && next[1] == PARAGRAPH_END && next[2] == COLUMN_END && wanted[1]
                        ? 3
                        : 1;
        if (!*wanted)
            return next;
    }
    return NULL;
}

/* Prose may mention a tag. A script that was cut off shows a sign of code before it has three words
 * in a row. */
static bool looks_like_code(const char *text)
{
    for (int i = 0, n_gaps = 0; i < CODE_BYTES && text[i] && (uint8_t)text[i] < 0x80 && n_gaps < 2;
         i++) {
        if (is_one_of(text[i], "{=") || starts_with(text + i, "()") || starts_with(text + i, ");"))
            return true;
        n_gaps += is_letter(text[i]) && text[i + 1] == ' ' && is_letter(text[i + 2]);
    }
    return false;
}

/*
 * The end of the tag or hidden element that starts here, or NULL. Elements that are never closed
 * are noted, so that no search is made twice.
 */
static char *element_end(char *tag, int version, bool *never_closed)
{
    char *end = tag_end(tag, version);

    for (size_t i = 0; i < COUNT(hidden); i++) {
        if (!starts_with(tag, hidden[i].opener))
            continue;

        bool is_comment = i == 0;
        char *content = tag + strlen(hidden[i].opener);

        if (!is_comment && (!end || !is_one_of(*content, SPACES ">")))
            continue;

        char *closer = never_closed[i] ? NULL : find_closer(content, hidden[i].closer, version);

        if (closer && version > 2 && !is_comment)
            return closer + strspn(closer, SPACES) + (closer[strspn(closer, SPACES)] == '>');
        if (closer)
            return is_comment ? closer : closer - strlen(hidden[i].closer);
        never_closed[i] = true;
        if (version > 2 && !is_comment && looks_like_code(end))
            return strchrnul(end, COLUMN_END);
    }
    return end;
}

/* Whether a browser shows the text on both sides of this tag as one word. */
static bool is_inline(char *tag)
{
    static const char *const names[] = {"a",      "abbr",   "b",    "bdi",  "big",   "cite",
                                        "code",   "del",    "em",   "font", "i",     "ins",
                                        "kbd",    "mark",   "nobr", "s",    "small", "span",
                                        "strike", "strong", "sub",  "tt",   "u",     "wbr"};
    const char *name = tag_name(tag);
    size_t length = name_length(name);

    for (size_t i = 0; i < COUNT(names); i++)
        if (is_named(name, length, names[i]))
            return true;
    return starts_with(tag, "<!--");
}

static void replace_element(Stripping *self, char *end)
{
    char *name = tag_name(self->in);

    if (self->version == 1) {
        if (!starts_with(self->in, "<wbr"))
            *self->out++ = ' ';
    } else if (is_named(name, name_length(name), "br")) {
        *self->out++ = '\n';
        end += strspn(end, SPACES);
    } else if (!is_inline(self->in)) {
        *self->out++ = PARAGRAPH_END;
    }
    self->in = end;
}

/* Returns false at the end of the text, which is then ready for another pass. */
static inline __attribute__((always_inline)) bool copy_until(Stripping *self, ByteTest stops)
{
    size_t plain = bytes_before(self->in, (size_t)(self->end - self->in), stops);

    if (self->out != self->in)
        memmove(self->out, self->in, plain);
    self->in += plain;
    self->out += plain;
    if (self->in < self->end)
        return true;
    *self->out = '\0';
    self->end = self->out;
    self->in = self->out = self->start;
    return false;
}

static inline bool may_be_markup(const char *byte)
{
    return (*byte == '<') | (*byte == '&') | (*byte == '@') | ((*byte == ':') & (byte[1] == '/')) |
           ((*byte == '.') & is_alphanumeric(byte[1])) | (*byte == '\x1B') | (*byte == '[') |
           (*byte == '%');
}

/* Returns whether an entity stood for the start of a tag, or for the "@" of an address. */
static bool strip_once(Runtime *runtime, Stripping *self)
{
    bool never_closed[COUNT(hidden)] = {0}, had_escapes = false;
    char *end;

    while (copy_until(self, may_be_markup)) {
        if (*self->in == '&' && decode_entity(self)) {
            had_escapes |= self->out[-1] == '<' || (self->out[-1] == '@' && self->version > 2);
        } else if (self->version > 2 && starts_with(self->in, "%40") && is_letter(self->in[3])) {
            *(self->in += 2) = '@';
        } else if (*self->in == '<' && (end = element_end(self->in, self->version, never_closed))) {
            replace_element(self, end);
        } else if (!self->rules.keeps_addresses && (end = address_end(self))) {
            *self->out++ = ' ';
            self->in = end;
        } else if (self->version < 3 || !strip_terminal_code(self)) {
            if (self->version > 2 && *self->in == '@')
                hide_mail_name(self);
            *self->out++ = *self->in++;
        }
        poll_unless_task(runtime);
    }
    return had_escapes;
}

/*
 * Whether a hyphen ends before white space. 0xAD and 0x90 are the last bytes of the two beyond
 * ASCII.
 */
static inline bool may_end_hyphen(const char *byte)
{
    return ((*byte == '-') | (*byte == '\xAD') | (*byte == '\x90')) & ((uint8_t)byte[1] <= ' ');
}

/* Where the hyphen is that ends what was written and follows a letter, or NULL. */
static char *final_hyphen(const Stripping *self, UChar32 *letter)
{
    const UChar32 soft_hyphen = 0xAD, hyphen = 0x2010;
    int32_t length = (int32_t)smaller(self->out - self->start, 2 * (int64_t)U8_MAX_LENGTH);
    char *tail = self->out - length;
    UChar32 last, before;

    U8_PREV((const uint8_t *)tail, 0, length, last);
    if (length == 0 || (last != '-' && last != soft_hyphen && last != hyphen))
        return NULL;

    char *place = tail + length;

    U8_PREV((const uint8_t *)tail, 0, length, before);
    *letter = before;
    return before >= 0 && U_GET_GC_MASK(before) & (U_GC_L_MASK | U_GC_M_MASK) ? place : NULL;
}

static UChar32 first_character(const char *text)
{
    int32_t i = 0;
    UChar32 first;

    U8_NEXT((const uint8_t *)text, i, -1, first);
    return first;
}

/* Where the next line's text starts, if only spaces are left of this line; or NULL. */
static char *next_line(char *text)
{
    text += strspn(text, " \t");
    if (!is_one_of(*text, "\r\n"))
        return NULL;
    text += 1 + starts_with(text, "\r\n");
    return text + strspn(text, " \t\f");
}

static void join_hyphenated_words(Runtime *runtime, Stripping *self)
{
    while (copy_until(self, may_end_hyphen)) {
        *self->out++ = *self->in++;

        UChar32 letter;
        char *hyphen = final_hyphen(self, &letter), *rest = hyphen ? next_line(self->in) : NULL;

        /* In "Anglo-" and "Saxon", the hyphen is part of the name. */
        if (rest && u_isalpha(first_character(rest)) &&
            !(*hyphen == '-' && u_islower(letter) && u_isupper(first_character(rest)))) {
            self->out = hyphen;
            self->in = rest;
        }
        poll_unless_task(runtime);
    }
}

size_t markup_strip(Runtime *runtime, char *text, size_t length, int version, MarkupRules rules)
{
    Stripping self = {version, rules};

    text[length] = '\0';
    self.start = self.in = self.out = text;
    self.end = text + length;
    /* Feeds carry their HTML escaped. */
    if (strip_once(runtime, &self))
        (void)strip_once(runtime, &self);
    if (version > 1)
        join_hyphenated_words(runtime, &self);
    if (rules.hides_grouped_numbers)
        hide_grouped_numbers(runtime, &self);
    return (size_t)(self.end - text);
}
