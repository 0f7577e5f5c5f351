#include "postgres.h"

#include <unicode/uchar.h>

#include "catalog/pg_collation.h"
#include "common/string.h"
#include "common/unicode_norm.h"
#include "core/data/matrix.h"
#include "input/label_names.h"
#include "mb/pg_wchar.h"
#include "util/arena.h"
#include "util/interner.h"
#include "util/utf8.h"
#include "utils/formatting.h"

typedef struct Spelling {
    int32 label;
    int64 uses;
} Spelling;

struct LabelNames {
    Runtime *runtime;
    LabelEquality equality;
    int32 count;
    Interner *names, *keys; /* the spellings, and what those of one label have in common */
    Spelling *spellings;
    int32 *firsts; /* by key: its first spelling */
    int64_t spellings_room, firsts_room;
};

/* Files that come from spreadsheets also have invisible spaces and byte order marks. */
static bool is_space(UChar32 c)
{
    return u_isUWhiteSpace(c) || c == 0x200B || c == 0xFEFF;
}

static Span trimmed(const char *name)
{
    int32 length = (int32)strlen(name), start = length, end = 0;

    for (int32 next = 0; next < length;) {
        int32 at = next;
        UChar32 c;

        U8_NEXT((const uint8 *)name, next, length, c);
        start = is_space(c) ? start : Min(start, at);
        end = is_space(c) ? end : next;
    }
    return (Span){name + start, Max(0, end - start)};
}

/* One form for the ways to write an accented letter or a space, which all look the same. */
static Span as_it_looks(Span name)
{
    pg_wchar *characters = palloc(sizeof(pg_wchar) * (name.length + 1));
    int count = pg_encoding_mb2wchar_with_len(PG_UTF8, name.bytes, characters, name.length);

    for (int i = 0; i < count; i++)
        characters[i] = u_isUWhiteSpace((UChar32)characters[i]) ? ' ' : characters[i];
    characters = unicode_normalize(UNICODE_NFC, characters);
    for (count = 0; characters[count];)
        count++;

    char *bytes = palloc((Size)count * U8_MAX_LENGTH + 1);

    return (Span){bytes, pg_encoding_wchar2mb_with_len(PG_UTF8, characters, bytes, count)};
}

Span tidy_name(const char *given)
{
    return pg_is_ascii(given) ? trimmed(given) : as_it_looks(trimmed(given));
}

static Span spelling_of(const LabelNames *self, const char *given)
{
    return self->equality == CASE_COUNTS ? trimmed(given) : tidy_name(given);
}

/* Each letter is folded by itself, so "maße" and "masse" stay apart. */
static Span folded(const char *name)
{
    pg_wchar *characters = palloc(sizeof(pg_wchar) * (strlen(name) + 1));
    int count = pg_encoding_mb2wchar_with_len(PG_UTF8, name, characters, (int)strlen(name));

    for (int i = 0; i < count; i++)
        characters[i] = u_foldCase((UChar32)characters[i], U_FOLD_CASE_DEFAULT);
    return (Span){(char *)characters, (int32)sizeof(pg_wchar) * count};
}

static Span key_of(const LabelNames *self, const char *name)
{
    if (self->equality == CASE_REFUSED)
        return folded(name);
    if (self->equality == CASE_IGNORED) {
        name = from_utf8(name);
        name = str_tolower(name, strlen(name), DEFAULT_COLLATION_OID);
    }
    return (Span){name, (int32)strlen(name)};
}

/* Returns the first spelling that has the same key as this new one, which may be itself. */
static int32 first_like(LabelNames *self, int32 spelling)
{
    Span key = key_of(self, interner_key(self->names, spelling));
    int32 n_keys = interner_count(self->keys),
          number = interner_add(self->keys, key.bytes, key.length);

    RESERVE(self->runtime, self->firsts, self->firsts_room, number + 1);
    RESERVE(self->runtime, self->spellings, self->spellings_room, spelling + 1);
    if (number == n_keys)
        self->firsts[number] = spelling;
    return self->firsts[number];
}

LabelNames *label_names_create(Runtime *runtime, LabelEquality equality, const char *const *known,
                               int32 n_known)
{
    LabelNames *self = ALLOCATE(runtime, LabelNames, 1);

    *self = (LabelNames){runtime, equality, n_known, interner_create(runtime, n_known),
                         interner_create(runtime, n_known)};
    self->firsts_room = self->spellings_room = n_known;
    self->firsts = ALLOCATE(runtime, int32, n_known);
    self->spellings = runtime->allocate(runtime, n_known, sizeof(*self->spellings));
    for (int32 label = 0; label < n_known; label++) {
        Span name = spelling_of(self, known[label]);
        int32 n_spellings = interner_count(self->names),
              spelling = interner_add(self->names, name.bytes, name.length);

        if (spelling == n_spellings)
            (void)first_like(self, spelling);
        /* Release 0.2.0 took "cards" and "cards " for two labels. New rows go to the first. */
        if (spelling == n_spellings || name.length == (int32)strlen(known[label]))
            self->spellings[spelling].label = label;
        runtime->poll(runtime);
    }
    return self;
}

int32 label_names_add(LabelNames *self, const char *given, int64 uses)
{
    Span name = spelling_of(self, given);
    int32 n_spellings = interner_count(self->names);

    if (name.length == 0)
        return NO_LABEL;

    int32 spelling = interner_add(self->names, name.bytes, name.length);
    int32 first = spelling < n_spellings ? spelling : first_like(self, spelling);

    if (first != spelling && self->equality == CASE_REFUSED)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("the labels \"%s\" and \"%s\" differ only in case",
                       from_utf8(interner_key(self->names, first)),
                       from_utf8(interner_key(self->names, spelling))),
                errhint("If they are one label, give lower(queue) AS label. To keep them apart, "
                        "give queue COLLATE \"C\" AS label."));
    if (spelling == n_spellings)
        self->spellings[spelling].label =
            first == spelling ? self->count++ : self->spellings[first].label;
    self->spellings[spelling].uses += uses;
    return self->spellings[spelling].label;
}

int32 label_names_count(const LabelNames *self)
{
    return self->count;
}

const char **label_names_list(const LabelNames *self)
{
    const char **names = ALLOCATE(self->runtime, const char *, self->count);
    int64 *most = ALLOCATE(self->runtime, int64, self->count);

    for (int32 number = 0; number < interner_count(self->names); number++) {
        const char *name = interner_key(self->names, number);
        Spelling own = self->spellings[number];

        if (!names[own.label] || own.uses > most[own.label] ||
            (own.uses == most[own.label] && strcmp(name, names[own.label]) > 0)) {
            names[own.label] = name;
            most[own.label] = own.uses;
        }
    }
    RELEASE(self->runtime, most);
    return names;
}
