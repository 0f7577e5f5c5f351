#include "input/text/splitter.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "input/text/markup.h"

/* ICU gets a long run in pieces, so that it can be cancelled and needs little memory. */
#define PIECE_BYTES 4096

/* The most that normalising can lengthen UTF-16. */
#define EXPANSION 18
#define NORMAL_UNITS (EXPANSION * PIECE_BYTES)

/* From Thai on, some scripts are written without spaces. */
#define FIRST_UNSPACED_SCRIPT 0x0E00

#define ZERO_WIDTH_SPACE 0x200B
#define MODIFIER_APOSTROPHE 0x02BC
#define DOTTED_CAPITAL_I 0x0130
#define COMBINING_DOT 0x0307

typedef struct Unicode {
    const UNormalizer2 *folding;
    USet *foldable;
    UNormalizer2 *lowering; /* spares ß and ς, which stop lists and readers expect */
    UBreakIterator *breaks;
    UChar given[PIECE_BYTES], normal[NORMAL_UNITS];
    /* Apart from those, since a handler may fold while a piece is being split. */
    UChar unfolded[MAX_FOLD_BYTES], folded[EXPANSION * MAX_FOLD_BYTES];
    char folded_bytes[3 * EXPANSION * MAX_FOLD_BYTES];
} Unicode;

typedef struct Splitting {
    Splitter *splitter;
    WordHandler handler;
    void *argument;
} Splitting;

static void check(const Splitter *splitter, UErrorCode status)
{
    if (U_FAILURE(status))
        splitter->fail(u_errorName(status));
}

static Unicode *open_unicode(Splitter *splitter)
{
    UErrorCode status = U_ZERO_ERROR;

    if (splitter->unicode)
        return splitter->unicode;

    Unicode *unicode = splitter->unicode = ALLOCATE(splitter->runtime, Unicode, 1);

    unicode->folding = unorm2_getNFKCCasefoldInstance(&status);
    unicode->foldable = uset_openPattern(u"[^\u00DF\u03C2]", -1, &status);
    check(splitter, status);
    uset_freeze(unicode->foldable);
    unicode->lowering = unorm2_openFiltered(unicode->folding, unicode->foldable, &status);
    check(splitter, status);
    return unicode;
}

void splitter_close(Splitter *splitter)
{
    Unicode *unicode = splitter->unicode;

    if (!unicode)
        return;
    ubrk_close(unicode->breaks);
    unorm2_close(unicode->lowering);
    uset_close(unicode->foldable);
    splitter->unicode = NULL;
}

static bool is_word_character(UChar32 c)
{
    return c >= 0 && c != MODIFIER_APOSTROPHE &&
           U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK | U_GC_NL_MASK);
}

/* Soft hyphens, joiners and byte-order marks stay within a word, and normalising removes them. */
static bool belongs_in_word(UChar32 c)
{
    return is_word_character(c) || (c >= 0 && c != ZERO_WIDTH_SPACE &&
                                    u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT));
}

static void emit_units(const Splitting *job, const UChar *word, int32_t length)
{
    UErrorCode status = U_ZERO_ERROR;
    char bytes[MAX_WORD_BYTES];
    int32_t n_bytes, n_characters = 0;
    bool has_letter = false;

    for (int32_t i = 0; i < length; n_characters++) {
        UChar32 c;

        U16_NEXT(word, i, length, c);
        has_letter |= u_isalpha(c);
    }
    if (n_characters > MAX_WORD_CHARACTERS) {
        job->splitter->n_too_long++;
    } else if (!has_letter) {
        job->splitter->n_numbers++;
    } else {
        u_strToUTF8(bytes, sizeof(bytes), &n_bytes, word, length, &status);
        check(job->splitter, status);
        job->handler(job->argument, bytes, n_bytes);
    }
}

static void emit_unspaced(const Splitting *job, const UChar *run, int32_t length)
{
    Unicode *unicode = job->splitter->unicode;
    UErrorCode status = U_ZERO_ERROR;

    if (!unicode->breaks)
        unicode->breaks = ubrk_open(UBRK_WORD, "", NULL, 0, &status);
    check(job->splitter, status);
    ubrk_setText(unicode->breaks, run, length, &status);
    check(job->splitter, status);
    for (int32_t first = 0, end; (end = ubrk_next(unicode->breaks)) != UBRK_DONE; first = end)
        emit_units(job, run + first, end - first);
}

/* Separators become spaces before normalising, or "™" would turn into letters. */
static int32_t decode_piece(const uint8_t *bytes, int32_t length, UChar *units)
{
    int32_t count = 0;

    for (int32_t i = 0; i < length;) {
        UChar32 c;

        U8_NEXT(bytes, i, length, c);
        /* Folding would leave "İ" a dot that no lower-case word has. */
        if (c == COMBINING_DOT && count > 0 && units[count - 1] == 'i')
            continue;
        c = c == DOTTED_CAPITAL_I ? 'i' : belongs_in_word(c) ? c : ' ';
        U16_APPEND_UNSAFE(units, count, c);
    }
    return count;
}

static void split_piece(const Splitting *job, const uint8_t *bytes, int32_t n_bytes)
{
    Unicode *unicode = open_unicode(job->splitter);
    UErrorCode status = U_ZERO_ERROR;
    const UChar *normal = unicode->normal;
    int32_t length = unorm2_normalize(unicode->lowering, unicode->given,
                                      decode_piece(bytes, n_bytes, unicode->given), unicode->normal,
                                      NORMAL_UNITS, &status);

    check(job->splitter, status);
    for (int32_t next = 0; next < length;) {
        int32_t first = next, end = next;
        bool unspaced = false;

        while (next < length) {
            UChar32 c;

            U16_NEXT(normal, next, length, c);
            if (!is_word_character(c))
                break;
            unspaced |= c >= FIRST_UNSPACED_SCRIPT;
            end = next;
        }
        if (unspaced)
            emit_unspaced(job, normal + first, end - first);
        else if (end > first)
            emit_units(job, normal + first, end - first);
    }
}

/* A piece ends after its last separator, or else so early that the rest is no short word. */
static int32_t piece_length(const uint8_t *bytes)
{
    int32_t end = PIECE_BYTES, half = PIECE_BYTES / 2;

    U8_SET_CP_START(bytes, 0, end);
    while (end > 0) {
        int32_t after = end;
        UChar32 c;

        U8_PREV(bytes, 0, end, c);
        if (!belongs_in_word(c))
            return after;
    }
    U8_SET_CP_START(bytes, 0, half);
    return half;
}

static void split_beyond_ascii(const Splitting *job, const uint8_t *run, size_t length)
{
    while (length > 0) {
        int32_t piece = length > PIECE_BYTES ? piece_length(run) : (int32_t)length;

        split_piece(job, run, piece);
        run += piece;
        length -= piece;
        job->splitter->runtime->poll(job->splitter->runtime);
    }
}

static void lower_ascii(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(text[i] + ((uint8_t)(text[i] - 'A') < 26 ? 'a' - 'A' : 0));
}

enum { LETTER = 1, DIGIT = 2, BEYOND_ASCII = 4 };

static const uint8_t byte_classes[256] = {
    ['a' ... 'z'] = LETTER, ['0' ... '9'] = DIGIT, [0x80 ... 0xFF] = BEYOND_ASCII};

#define WORDS_BETWEEN_POLLS 4096

size_t text_clean(Runtime *runtime, char *text, size_t length)
{
    lower_ascii(text, length);
    text[length] = '\0';
    return markup_strip(runtime, text);
}

int32_t text_find_runs(const char *text, int32_t length, int32_t *bounds)
{
    int32_t count = 0;
    bool was_inside = false;

    /* No branch, since the length of a word cannot be guessed. The final zero ends the last. */
    for (int32_t i = 0; i <= length; i++) {
        bool inside = byte_classes[(uint8_t)text[i]] != 0;

        bounds[count] = i;
        count += inside != was_inside;
        was_inside = inside;
    }
    return count / 2;
}

/* Word breaks depend on the context, and so does what becomes of a combining dot. */
bool word_is_its_own_run(const char *word)
{
    const uint8_t three_byte_lead = 0xE0, combining_lead = 0xCC;

    for (; *word; word++)
        if ((uint8_t)*word >= three_byte_lead || (uint8_t)*word == combining_lead)
            return false;
    return true;
}

void splitter_split(Splitter *splitter, char *text, size_t length, WordHandler handler,
                    void *argument)
{
    splitter_split_clean(splitter, text, text_clean(splitter->runtime, text, length), handler,
                         argument);
}

void splitter_split_clean(Splitter *splitter, const char *text, size_t length, WordHandler handler,
                          void *argument)
{
    const Splitting job = {splitter, handler, argument};
    const uint8_t *next = (const uint8_t *)text, *end = next + length;

    for (size_t n_words = 1;; n_words++) {
        while (next < end && !byte_classes[*next])
            next++;
        if (next == end)
            return;

        const uint8_t *word = next;
        unsigned classes = 0;

        while (byte_classes[*next])
            classes |= byte_classes[*next++];
        if (classes & BEYOND_ASCII)
            split_beyond_ascii(&job, word, (size_t)(next - word));
        else if (next - word > MAX_WORD_CHARACTERS)
            splitter->n_too_long++;
        else if (classes & LETTER)
            handler(argument, (const char *)word, (int32_t)(next - word));
        else
            splitter->n_numbers++;
        if (n_words % WORDS_BETWEEN_POLLS == 0)
            splitter->runtime->poll(splitter->runtime);
    }
}

const char *splitter_fold(Splitter *splitter, const char *bytes, int32_t *length)
{
    bool is_folded = true;

    for (int32_t i = 0; i < *length; i++)
        is_folded &= (uint8_t)bytes[i] < 0x80 && (uint8_t)(bytes[i] - 'A') >= 26;
    if (is_folded)
        return bytes;

    Unicode *unicode = open_unicode(splitter);
    UErrorCode status = U_ZERO_ERROR;
    int32_t n_units;

    u_strFromUTF8WithSub(unicode->unfolded, MAX_FOLD_BYTES, &n_units, bytes, *length, 0xFFFD, NULL,
                         &status);
    n_units = unorm2_normalize(unicode->folding, unicode->unfolded, n_units, unicode->folded,
                               EXPANSION * MAX_FOLD_BYTES, &status);
    u_strToUTF8(unicode->folded_bytes, sizeof(unicode->folded_bytes), length, unicode->folded,
                n_units, &status);
    check(splitter, status);
    return unicode->folded_bytes;
}
