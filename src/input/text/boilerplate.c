#include "input/text/boilerplate.h"

#include <stdlib.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "core/data/random.h"
#include "input/text/ascii.h"
#include "input/text/markup.h"
#include "input/text/scratch.h"

/* A longer line is never boilerplate, so no line takes long. */
#define LONGEST_LINE 4096

/* A few names and a date may vary in a short line, and half of the words in a long one. */
#define MOST_NAMES 6

#define MASKED 1

typedef struct Token {
    uint64_t hash;
    bool has_digit, has_capital;
} Token;

static inline bool is_in_token(char byte)
{
    return is_alphanumeric(byte) | ((uint8_t)byte >= 0x80);
}

/* Whether a character that starts with this byte may be of a script without spaces. */
static inline bool is_unspaced(char byte)
{
    return ((uint8_t)byte >= 0xE2) | ((uint8_t)byte == 0xE0);
}

/* A token ends where such a script begins or ends, or a number would mask a whole sentence. */
static inline bool goes_on(char first, char byte)
{
    return is_in_token(byte) & (U8_IS_TRAIL(byte) | (is_unspaced(byte) == is_unspaced(first)));
}

/* Reads the token that starts here, and moves past it. The hash is FNV-1a. */
static inline Token read_token(const char **next)
{
    Token token = {UINT64_C(0xCBF29CE484222325), .has_capital = is_capital(**next)};

    if ((uint8_t) * *next >= 0x80) {
        int32_t length = 0;
        UChar32 first;

        U8_NEXT_OR_FFFD((const uint8_t *)*next, length, -1, first);
        token.has_capital = u_isupper(first);
    }
    for (char first = **next; goes_on(first, **next); ++*next) {
        token.has_digit |= is_digit(**next);
        token.hash = (token.hash ^ (uint8_t)lowered(**next)) * UINT64_C(0x100000001B3);
    }
    return token;
}

static inline uint64_t masked(Token token, int masks, bool is_first)
{
    return token.has_digit ||
                   (token.has_capital && masks >= (is_first ? MASKS_FIRST_NAME : MASKS_NAMES))
               ? MASKED
               : token.hash;
}

static inline const char *next_token(const char *next, const char *end)
{
    while (next < end && !is_in_token(*next))
        next++;
    return next;
}

/* The tokens in the first block of a line, as a bit for each byte. */
typedef struct Opening {
    const char *bytes;
    uint64_t starts, lasts;
    uint64_t
        fixed; /* the starts that are no name's or number's; any other script may be a capital */
} Opening;

static inline bool token_byte(const char *byte)
{
    return is_in_token(*byte);
}

static inline bool small_letter(const char *byte)
{
    return (uint8_t)(*byte - 'a') < 26;
}

static inline bool digit_byte(const char *byte)
{
    return is_digit(*byte);
}

static inline bool trailing_byte(const char *byte)
{
    return U8_IS_TRAIL(*byte);
}

static inline bool unspaced_byte(const char *byte)
{
    return is_unspaced(*byte);
}

static inline Opening opening_of(const char *block, int64_t length)
{
    uint64_t inside = test_block(block, token_byte) &
                      (length < BLOCK_BYTES ? (UINT64_C(1) << length) - 1 : UINT64_MAX);
    uint64_t unspaced = test_block(block, unspaced_byte);

    if (unspaced)
        unspaced |=
            (unspaced << 1 | unspaced << 2 | unspaced << 3) & test_block(block, trailing_byte);

    uint64_t starts = inside & (~(inside << 1) | (unspaced ^ unspaced << 1));

    return (Opening){block, starts, inside & (~(inside >> 1) | starts >> 1),
                     starts & test_block(block, small_letter)};
}

/* An anchor is made of the first of these tokens, and of the start of the next if that is fixed. */
static inline uint64_t anchor_among(const Opening *opening, uint64_t starts)
{
    if (!starts)
        return 0;

    int first = __builtin_ctzll(starts), last = first + __builtin_ctzll(opening->lasts >> first);
    uint64_t later = opening->starts & (starts & -starts) * -2,
             next = later & -later & opening->fixed;
    uint64_t own = (uint8_t)lowered(opening->bytes[first]) |
                   (uint64_t)(uint8_t)lowered(opening->bytes[last]) << 8 |
                   (uint64_t)(last + 1 - first) << 32;

    return random_branch(own, (uint8_t)opening->bytes[__builtin_ctzll(next | UINT64_C(1) << 63)] &
                                  -(next != 0)) >>
           (64 - ANCHOR_BITS);
}

/*
 * Finds the anchors for a line with its first word, and with that masked. Returns false for a line
 * that has no word. The text can be read as far as the limit.
 */
static inline bool find_anchors(const char *line, const char *end, const char *limit,
                                uint64_t anchors[2])
{
    if ((line = next_token(line, end)) == end)
        return false;

    char padded[BLOCK_BYTES] = {0};
    const char *block =
        limit - line < BLOCK_BYTES ? memcpy(padded, line, (size_t)(limit - line)) : line;
    Opening opening = opening_of(block, end - line);

    anchors[0] = anchor_among(&opening, opening.starts & ~test_block(block, digit_byte));
    anchors[1] = anchor_among(&opening, opening.fixed);
    return true;
}

void line_prints(const char *line, const char *end, int64_t prints[N_MASKS])
{
    uint64_t anchors[2], hashes[N_MASKS] = {0}, latest[N_MASKS] = {0};
    int n_fixed[N_MASKS] = {0};

    memset(prints, 0, sizeof(int64_t) * N_MASKS);
    if (end - line > LONGEST_LINE || !find_anchors(line, end, end, anchors))
        return;
    while (line < end) {
        if (!is_in_token(*line)) {
            line++;
            continue;
        }

        Token token = read_token(&line);

        for (int masks = 0; masks < N_MASKS; masks++) {
            uint64_t own = masked(token, masks, latest[masks] == 0);

            n_fixed[masks] += own != MASKED;
            hashes[masks] = own == MASKED && latest[masks] == MASKED
                                ? hashes[masks]
                                : random_branch(hashes[masks], own);
            latest[masks] = own;
        }
    }
    for (int masks = 0; masks < N_MASKS; masks++)
        if (n_fixed[masks] > (masks == MASKS_FIRST_NAME) &&
            n_fixed[0] - n_fixed[masks] <= larger(MOST_NAMES, n_fixed[masks]) &&
            (masks == 0 || hashes[masks] != hashes[masks - 1]))
            prints[masks] = (int64_t)(anchors[masks == MASKS_FIRST_NAME] << (64 - ANCHOR_BITS) |
                                      hashes[masks] >> ANCHOR_BITS);
}

bool is_bare_name(const char *line, const char *end)
{
    for (int count = 0; (line = next_token(line, end)) < end; count++)
        if (count == MOST_NAMES || masked(read_token(&line), MASKS_FIRST_NAME, false) != MASKED)
            return false;
    return true;
}

/* A paragraph's end and a return differ in one bit. More comparisons would not become vector code.
 */
static inline bool ends_line(const char *byte)
{
    return (*byte == '\n') | ((*byte | 1) == (PARAGRAPH_END | '\r')) | (*byte == COLUMN_END);
}

const char *line_end(const char *line, const char *limit)
{
    return line + bytes_before(line, (size_t)(limit - line), ends_line);
}

LineFilter *line_filter_create(Runtime *runtime, const int64_t *prints, int32_t count)
{
    LineFilter *filter =
        count > 0 ? runtime->allocate(runtime, 1, sizeof(LineFilter) + sizeof(int64_t) * count)
                  : NULL;

    for (int32_t i = 0; i < count; i++) {
        uint64_t anchor = (uint64_t)prints[i] >> (64 - ANCHOR_BITS);

        filter->anchors[anchor / 64] |= UINT64_C(1) << anchor % 64;
        filter->prints[filter->count++] = prints[i];
    }
    return filter;
}

int compare_prints(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

typedef enum LineKind { LINE_EMPTY, LINE_CONTENT, LINE_BOILERPLATE } LineKind;

static LineKind kind_of_line(const LineFilter *filter, const char *line, const char *end,
                             const char *limit)
{
    uint64_t anchors[2], may_be = 0;
    int64_t prints[N_MASKS];

    if (end - line > LONGEST_LINE)
        return LINE_CONTENT;
    if (!find_anchors(line, end, limit, anchors))
        return LINE_EMPTY;
    for (int i = 0; i < 2; i++)
        may_be |= filter->anchors[anchors[i] / 64] >> anchors[i] % 64 & 1;
    if (!may_be)
        return LINE_CONTENT;
    line_prints(line, end, prints);
    for (int masks = 0; masks < N_MASKS; masks++)
        if (prints[masks] &&
            bsearch(&prints[masks], filter->prints, filter->count, sizeof(int64_t), compare_prints))
            return LINE_BOILERPLATE;
    return LINE_CONTENT;
}

/* Returns where the column ends. Until it has content, it only looks for some. */
static char *blank_column(Runtime *runtime, const LineFilter *filter, char *column,
                          const char *limit)
{
    bool has_content = false, has_passed_any = false;

    for (char *line = column;;) {
        char *end = line + (line_end(line, limit) - line);
        LineKind kind = kind_of_line(filter, line, end, limit);

        if (kind == LINE_CONTENT && !has_content && has_passed_any) {
            has_content = true;
            line = column;
            continue;
        }
        has_content |= kind == LINE_CONTENT;
        has_passed_any |= kind == LINE_BOILERPLATE;
        if (kind == LINE_BOILERPLATE && has_content)
            memset(line, ' ', (size_t)(end - line));
        if (*end == COLUMN_END || *end == '\0')
            return end;
        line = end + 1;
        poll_unless_task(runtime);
    }
}

void blank_boilerplate(Runtime *runtime, const LineFilter *filter, char *text, size_t length)
{
    for (const char *limit = text + length; *(text = blank_column(runtime, filter, text, limit));)
        text++;
}
