#include "input/text/normalizer.h"

#include <unicode/ubrk.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "input/text/ascii.h"
#include "input/text/characters.h"

/* ICU gets a long run in pieces, so that it can be cancelled and needs little memory. */
#define PIECE_BYTES 4096

/* From Thai on, some scripts are written without spaces. */
#define FIRST_UNSPACED_SCRIPT 0x0E00

#define COMBINING_DOT 0x0307
#define ZERO_WIDTH_JOINER 0x200D

/* Lao has these letters too, a fixed distance further on. */
#define THAI_SARA_AA 0x0E32
#define THAI_SARA_AM 0x0E33
#define THAI_FIRST_TONE 0x0E48
#define THAI_LAST_TONE 0x0E4B
#define THAI_NIKHAHIT 0x0E4D
#define THAI_TO_LAO 0x80

/* In lower_case, 0 is a character that has not come yet. */
#define NEEDS_CONTEXT 1

static bool succeeded(Normalizer *self, UErrorCode status)
{
    if (U_FAILURE(status) && self->runtime)
        self->fail(u_errorName(status));
    self->gave_up |= U_FAILURE(status);
    return !self->gave_up;
}

static bool reserve(Normalizer *self, Scratch *scratch, int64_t bytes)
{
    self->gave_up |= !scratch_reserve(self->runtime, scratch, bytes);
    return !self->gave_up;
}

/* The form that makes equal what differs only in case or compatibility, but for some characters. */
static UNormalizer2 *open_form(Normalizer *self, USet **changed, const UChar *spared)
{
    /* ICU's word lists for Thai and Lao have these whole, and would not know their parts. */
    static const UChar composed[] = {THAI_SARA_AM, THAI_SARA_AM + THAI_TO_LAO, u'ໜ', u'ໝ', 0};
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *whole = unorm2_getNFKCCasefoldInstance(&status);

    uset_close(*changed);
    *changed = uset_open(0, UCHAR_MAX_VALUE);
    if (!succeeded(self, *changed ? status : U_MEMORY_ALLOCATION_ERROR))
        return NULL;
    for (; *spared; spared++)
        uset_remove(*changed, *spared);
    for (spared = composed; self->version > 1 && *spared; spared++)
        uset_remove(*changed, *spared);
    uset_freeze(*changed);

    UNormalizer2 *form = unorm2_openFiltered(whole, *changed, &status);

    return succeeded(self, status) ? form : NULL;
}

void normalizer_close(Normalizer *self)
{
    ubrk_close(self->breaks);
    unorm2_close(self->lowering);
    unorm2_close(self->folding);
    uset_close(self->lowered);
    uset_close(self->folded);
    self->breaks = NULL;
    self->lowering = self->folding = NULL;
    self->lowered = self->folded = NULL;
}

/* Leaves the result in self->units, and returns its length. */
static int32_t apply_form(Normalizer *self, const UNormalizer2 *form, const UChar *given,
                          int32_t count)
{
    for (int32_t needed = count + 1;
         reserve(self, &self->units, needed * (int64_t)sizeof(UChar));) {
        UErrorCode status = U_ZERO_ERROR;

        needed = unorm2_normalize(form, given, count, (UChar *)self->units.bytes,
                                  (int32_t)(self->units.room / sizeof(UChar)), &status);
        if (status != U_BUFFER_OVERFLOW_ERROR)
            return succeeded(self, status) ? needed : 0;
    }
    return 0;
}

static inline void write_character(Normalizer *self, UChar32 c)
{
    if (reserve(self, &self->text, self->length + U8_MAX_LENGTH))
        U8_APPEND_UNSAFE(self->text.bytes, self->length, c);
}

static void write_units(Normalizer *self, const UChar *units, int32_t count)
{
    for (int32_t i = 0; i < count;) {
        UChar32 c;

        U16_NEXT(units, i, count, c);
        write_character(self, c);
    }
}

static void write_divided(Normalizer *self, const UChar *run, int32_t count)
{
    UErrorCode status = U_ZERO_ERROR;

    if (!self->breaks)
        self->breaks = ubrk_open(UBRK_WORD, "", NULL, 0, &status);
    if (U_SUCCESS(status))
        ubrk_setText(self->breaks, run, count, &status);
    if (!succeeded(self, status))
        return;
    for (int32_t first = 0, end; (end = ubrk_next(self->breaks)) != UBRK_DONE; first = end) {
        if (first > 0)
            write_character(self, ' ');
        write_units(self, run + first, end - first);
    }
}

/* People type SARA AM in two parts too, and may put the tone mark between them. */
static int32_t compose_sara_am(UChar *units, int32_t count)
{
    int script = units[count - 1] - THAI_SARA_AA;

    if ((script != 0 && script != THAI_TO_LAO) || count < 2)
        return count;

    int before = units[count - 2] - script;
    bool has_tone = before >= THAI_FIRST_TONE && before <= THAI_LAST_TONE && count > 2;

    if (units[count - 2 - has_tone] != THAI_NIKHAHIT + script)
        return count;
    if (has_tone)
        units[count - 3] = units[count - 2];
    units[count - 2] = (UChar)(THAI_SARA_AM + script);
    return count - 1;
}

/* Lowers characters that all belong in a word. Returns the length of the result, in self->units. */
static int32_t lower_piece(Normalizer *self, const uint8_t *bytes, int32_t length)
{
    UChar given[PIECE_BYTES];
    int32_t count = 0;

    for (int32_t i = 0; i < length;) {
        UChar32 c;

        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it is valid UTF-8 */
        U8_NEXT_UNSAFE(bytes, i, c);
        /* A Turkish "I" is dotless only if it has no accent. */
        if (self->turkish && count > 0 && given[count - 1] == 'I')
            given[count - 1] = u_getCombiningClass(c) > 0 ? 'i' : u'ı';
        /* Folding would leave "İ" a dot that no lower-case word has. */
        if (c == COMBINING_DOT && count > 0 && given[count - 1] == 'i')
            continue;
        c = c == u'İ' ? 'i' : self->turkish && c == 'I' && i == length ? u'ı' : c;
        U16_APPEND_UNSAFE(given, count, c);
        count = self->version > 1 ? compose_sara_am(given, count) : count;
    }
    return apply_form(self, self->lowering, given, count);
}

static void write_piece(Normalizer *self, const uint8_t *bytes, int32_t length)
{
    int32_t count = lower_piece(self, bytes, length), first = 0;
    const UChar *units = (const UChar *)self->units.bytes;
    bool unspaced = false;

    for (int32_t next = 0, end = 0; first < count; end = next) {
        UChar32 c = U_SENTINEL;

        if (next < count)
            U16_NEXT(units, next, count, c);
        if (is_word_character(c)) {
            unspaced |= c >= FIRST_UNSPACED_SCRIPT;
            continue;
        }
        (unspaced ? write_divided : write_units)(self, units + first, end - first);
        if (c != U_SENTINEL)
            write_character(self, ' ');
        first = next;
        unspaced = false;
    }
    poll_unless_task(self->runtime);
}

/* A character's lower case, if that is the same whatever comes before it. */
static uint16_t find_lower_case(Normalizer *self, UChar32 c)
{
    uint8_t bytes[U8_MAX_LENGTH];
    int32_t length = 0;

    U8_APPEND_UNSAFE(bytes, length, c);
    if (!is_word_character(c) || !unorm2_hasBoundaryBefore(self->lowering, c) ||
        lower_piece(self, bytes, length) != 1)
        return NEEDS_CONTEXT;

    UChar lower = *(const UChar *)self->units.bytes;

    return lower < N_SHORT_CHARACTERS && is_word_character(lower) ? lower : NEEDS_CONTEXT;
}

/* The text ends in a zero. */
static inline UChar32 next_character(const uint8_t **text)
{
    int32_t length = 0;
    UChar32 c;

    U8_NEXT(*text, length, -1, c);
    *text += length;
    return c;
}

/* Most words of an alphabet can be lowered letter by letter. Returns the end, or NULL if not. */
static const uint8_t *write_letters(Normalizer *self, const uint8_t *word)
{
    for (const uint8_t *next = word; next - word < PIECE_BYTES;) {
        const uint8_t *end = next;
        UChar32 c = next_character(&next);
        bool is_short = c >= 0 && c < N_SHORT_CHARACTERS;

        if (is_short && self->lower_case[c] == 0)
            self->lower_case[c] = find_lower_case(self, c);
        if (!is_short || self->lower_case[c] == NEEDS_CONTEXT)
            return belongs_in_word(c) ? NULL : end;
        write_character(self, self->keeps_case && c < 0x80 ? c : self->lower_case[c]);
    }
    return NULL;
}

/* Takes the characters that belong in a word, and returns where they end. */
static const uint8_t *write_run(Normalizer *self, const uint8_t *run)
{
    int64_t written = self->length;
    const uint8_t *end = write_letters(self, run), *next = run;

    if (end)
        return end;
    self->length = written;
    for (bool goes_on = true; goes_on;) {
        end = next;

        UChar32 c = next_character(&next);

        goes_on = belongs_in_word(c);
        /* A long run is cut so early that the rest is no short word. */
        if ((goes_on || c >= 0x80) && next - run > PIECE_BYTES) {
            int32_t half = PIECE_BYTES / 2;

            U8_SET_CP_START_UNSAFE(run, half);
            write_piece(self, run, half);
            write_character(self, ' ');
            run += half;
        }
    }
    write_piece(self, run, (int32_t)(end - run));
    return end;
}

/* Skin tones and the choice of text or picture are left out, since they do not change the sense. */
static const uint8_t *write_emoji(Normalizer *self, UChar32 first, const uint8_t *next)
{
    bool is_half_a_flag = u_hasBinaryProperty(first, UCHAR_REGIONAL_INDICATOR);

    write_character(self, first);
    for (const uint8_t *start = next;; is_half_a_flag = false) {
        const uint8_t *end = next;
        UChar32 c = next_character(&next);

        if (c < FIRST_UNSPACED_SCRIPT || end - start > (ptrdiff_t)MAX_WORD_BYTES)
            return end;
        if (c == ZERO_WIDTH_JOINER) {
            UChar32 joined = next_character(&next);

            if (!is_emoji(joined))
                return end;
            write_character(self, c);
            write_character(self, joined);
        } else if (ublock_getCode(c) == UBLOCK_TAGS ||
                   (is_half_a_flag && u_hasBinaryProperty(c, UCHAR_REGIONAL_INDICATOR))) {
            write_character(self, c);
        } else if (!u_hasBinaryProperty(c, UCHAR_EMOJI_MODIFIER) &&
                   !u_hasBinaryProperty(c, UCHAR_VARIATION_SELECTOR)) {
            return end;
        }
    }
}

/* Separators are replaced before normalising, or "™" would turn into letters. */
static const uint8_t *write_separator(Normalizer *self, const uint8_t *next)
{
    UChar32 c = next_character(&next);

    if (self->version > 1 && is_emoji(c)) {
        write_character(self, ' ');
        next = write_emoji(self, c, next);
    }
    write_character(self, self->version > 1 ? ascii_separator(c) : ' ');
    return next;
}

static inline bool needs_icu(const char *byte)
{
    return ((uint8_t)*byte >= 0x80) | (*byte == 'I');
}

static size_t plain_length(const uint8_t *text, size_t length)
{
    return bytes_before((const char *)text, length, needs_icu);
}

static const char *finish_text(Normalizer *self)
{
    write_character(self, '\0');
    return reserve(self, &self->text, self->length + READABLE_BYTES) ? self->text.bytes : NULL;
}

const char *normalize(Normalizer *self, const char *text, size_t *length)
{
    const uint8_t *next = (const uint8_t *)text, *end = next + *length;

    if (plain_length(next, *length) == *length)
        return text;
    self->length = 0;
    self->gave_up = false;
    /* Stop lists and readers expect "ß" and "ς". */
    if (!self->lowering)
        self->lowering = open_form(self, &self->lowered, u"ßς");
    while (next < end && reserve(self, &self->text, self->length + (end - next) + U8_MAX_LENGTH)) {
        size_t plain = plain_length(next, (size_t)(end - next));

        while (plain > 0 && is_alphanumeric((char)next[plain - 1]))
            plain--;
        memcpy(self->text.bytes + self->length, next, plain);
        self->length += (int64_t)plain;
        next = write_run(self, next + plain);
        if (*next >= 0x80)
            next = write_separator(self, next);
        poll_unless_task(self->runtime);
    }
    *length = (size_t)self->length;
    return finish_text(self);
}

const char *fold_case(Normalizer *self, Span word)
{
    UChar given[MAX_FOLD_BYTES];
    UErrorCode status = U_ZERO_ERROR;
    int32_t count = 0;

    assert(self->runtime && word.length <= MAX_FOLD_BYTES);
    if (!self->folding)
        self->folding = open_form(self, &self->folded, u"");
    u_strFromUTF8WithSub(given, MAX_FOLD_BYTES, &count, word.bytes, word.length, 0xFFFD, NULL,
                         &status);
    (void)succeeded(self, status);
    count = apply_form(self, self->folding, given, count);
    self->length = 0;
    write_units(self, (const UChar *)self->units.bytes, count);
    return finish_text(self);
}
