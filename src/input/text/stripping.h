/* What the parts of markup.c share. They need no server. */
#pragma once

#include "input/text/ascii.h"
#include "input/text/markup.h"

#define SPACES " \t\r\n\f"
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Text that is being rewritten in place. */
typedef struct Stripping {
    int version; /* of the reader */
    MarkupRules rules;
    char *start, *end;
    char *in, *out; /* out never passes in */
} Stripping;

/* Whether what was written ends in this suffix, which is in lower case. */
static inline bool ends_in(const Stripping *self, const char *suffix)
{
    ptrdiff_t length = (ptrdiff_t)strlen(suffix);

    return self->out - self->start >= length && starts_with(self->out - length, suffix);
}

/*
 * At an "@", ":" or ".", returns the end of the e-mail address, handle or URL that it is part of,
 * and takes back what was written of it. Returns NULL if it is part of none.
 */
char *address_end(Stripping *self);

/* At the "@" of an e-mail address that stays, blanks the name that was just written. */
void hide_mail_name(Stripping *self);

/* Overwrites the words in this range with spaces, except those that keep_words lists. */
void blank_unless_kept(const Stripping *self, char *start, const char *end);

/* Blanks each long number that is written in groups, as those of cards and telephones are. */
void hide_grouped_numbers(Runtime *runtime, const Stripping *self);

/* At an "&", replaces the entity that it starts, if any. */
bool decode_entity(Stripping *self);

typedef struct Entity {
    const char *name;
    int32_t character; /* the first, where the standard has two */
    bool may_lack_semicolon;
} Entity;

/* Returns NULL for a name that HTML does not have. */
const Entity *find_entity(const char *name);

/* At an escape or a "[", removes the terminal's control sequence that it is part of, if any. */
bool strip_terminal_code(Stripping *self);
