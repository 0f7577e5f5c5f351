/* HTML entities, such as "&eacute;" and "&#233;". */
#include <stdlib.h>
#include <unicode/utf8.h>

#include "input/text/stripping.h"
#include <unicode/uchar.h>

#define LONGEST_ENTITY 32
#define NO_BREAK_SPACE 0xA0

static void write_character(Stripping *self, UChar32 character)
{
    size_t length = 0;

    U8_APPEND_UNSAFE(self->out, length, character);
    self->out += length;
}

/* The first two readers know few names, and take any other for a space. */
static void write_common_entity(Stripping *self, const char *name, size_t length)
{
    static const struct {
        const char *name;
        UChar32 character;
        int since; /* the reader's version */
    } characters[] = {{"szlig", 0xDF},      {"aelig", 0xE6},   {"oelig", 0x153},
                      {"oslash", 0xF8},     {"eth", 0xF0},     {"thorn", 0xFE},
                      {"shy", 0xAD},        {"lt", '<'},       {"gt", '>'},
                      {"quot", '"'},        {"amp", '&', 2},   {"plus", '+', 2},
                      {"num", '#', 2},      {"apos", '\'', 2}, {"rsquo", '\'', 2},
                      {"hellip", 0x2026, 2}},
      accents[] = {{"grave", 0x300}, {"acute", 0x301}, {"circ", 0x302},  {"tilde", 0x303},
                   {"uml", 0x308},   {"ring", 0x30A},  {"caron", 0x30C}, {"cedil", 0x327}};

    for (size_t i = 0; i < COUNT(characters); i++) {
        if (is_named(name, length, characters[i].name) && self->version >= characters[i].since) {
            write_character(self, characters[i].character);
            return;
        }
    }
    for (size_t i = 0; i < COUNT(accents); i++) {
        if (is_named(name + 1, length - 1, accents[i].name)) {
            write_character(self, *name);
            write_character(self, accents[i].character);
            return;
        }
    }
    write_character(self, ' ');
}

/* The end of "name;" or "#number;", or NULL. */
static char *entity_end(char *name)
{
    char *next = name + (*name == '#');

    while (next - name < LONGEST_ENTITY && is_alphanumeric(*next))
        next++;
    if (*next == ';' && next - name >= 2)
        return next + 1;
    return starts_with(name, "nbsp") ? name + strlen("nbsp") : NULL;
}

static bool decode_common_entity(Stripping *self)
{
    char *name = self->in + 1, *end = entity_end(name);

    if (!end)
        return false;
    /* Some text was escaped twice. */
    while (starts_with(name, "amp;") && entity_end(end)) {
        name = end;
        end = entity_end(name);
    }
    if (*name == '#') {
        long code =
            lowered(name[1]) == 'x' ? strtol(name + 2, NULL, 16) : strtol(name + 1, NULL, 10);

        write_character(self, code > 0 && code <= 0x10FFFF && !U_IS_SURROGATE(code) ? (UChar32)code
                                                                                    : ' ');
    } else {
        write_common_entity(self, name, (size_t)(end - 1 - name));
    }
    self->in = end;
    return true;
}

/* Browsers read the numbers from 128 to 159 as Windows-1252, since those are control codes. */
static UChar32 character_by_number(long code)
{
    static const uint16_t windows[] = u"€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ";

    if (code >= 0x80 && code < 0xA0)
        return windows[code - 0x80];
    return code > 0 && code <= 0x10FFFF && !U_IS_SURROGATE(code) ? (UChar32)code : ' ';
}

/* Each of these takes the byte after the "&", and returns the entity's end or NULL. */
static char *read_number(char *name, UChar32 *character)
{
    bool is_hexadecimal = lowered(name[1]) == 'x';
    char *digits = name + 1 + is_hexadecimal, *end = digits;

    if (is_alphanumeric(*digits))
        *character = character_by_number(strtol(digits, &end, is_hexadecimal ? 16 : 10));
    return end > digits ? end + (*end == ';') : NULL;
}

/*
 * A few names need no semicolon. Before more letters, only a space or an accented letter is taken
 * for one, since "&microsoft" and "&ethics" are more likely plain text.
 */
static char *read_name(char *name, UChar32 *character)
{
    char copy[LONGEST_ENTITY + 1] = {0};
    int whole = 0;

    for (; whole < LONGEST_ENTITY && is_alphanumeric(name[whole]); whole++)
        copy[whole] = name[whole];
    for (int length = whole; length >= 2; copy[--length] = '\0') {
        const Entity *entity = find_entity(copy);
        bool is_closed = name[length] == ';';

        if (!entity || (!is_closed && !entity->may_lack_semicolon))
            continue;
        *character = entity->character;
        if (length == whole || *character == NO_BREAK_SPACE ||
            (length > 3 && u_islower(u_tolower(*character)) && *character >= u'À'))
            return name + length + is_closed;
    }
    return NULL;
}

static char *read_entity(char *name, UChar32 *character)
{
    return *name == '#' ? read_number(name, character) : read_name(name, character);
}

/* No entity is shorter than what it stands for, so it can be replaced in place. */
bool decode_entity(Stripping *self)
{
    if (self->version < 3)
        return decode_common_entity(self);

    UChar32 character = 0, inner = 0;
    char *end = read_entity(self->in + 1, &character), *later;

    if (!end)
        return false;
    /* Some text was escaped twice. */
    while (character == '&' && (later = read_entity(end, &inner)) && later[-1] == ';') {
        end = later;
        character = inner;
    }

    /* This alone of the names stands for two letters. */
    bool is_fj = end - self->in >= 6 && starts_with(end - 6, "fjlig;");

    write_character(self, character == NO_BREAK_SPACE ? ' ' : character);
    if (is_fj)
        write_character(self, 'j');
    self->in = end;
    return true;
}
