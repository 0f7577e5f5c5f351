/* HTML entities. Only those that can be part of a word, a name or a tag matter. */
#include <stdlib.h>
#include <unicode/utf8.h>

#include "input/text/stripping.h"

#define LONGEST_ENTITY 32

static void write_character(Stripping *self, UChar32 character)
{
    size_t length = 0;

    U8_APPEND_UNSAFE(self->out, length, character);
    self->out += length;
}

static void write_named_entity(Stripping *self, const char *name, size_t length)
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

/* No entity is shorter than what it stands for. */
bool decode_entity(Stripping *self)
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
        write_named_entity(self, name, (size_t)(end - 1 - name));
    }
    self->in = end;
    return true;
}
