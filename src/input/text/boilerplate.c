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

/* The text ends in a zero, which is in no token. */
static inline const char *token_end(const char *next)
{
    for (char first = *next; goes_on(first, *next);)
        next++;
    return next;
}

/* Whether a token starts as a name or a number may. The first letter of any other script might be a
 * capital. */
static inline bool may_vary(const char *token)
{
    return !is_letter(*token) | is_capital(*token);
}

/* An anchor is made of a token that does not vary, and of the start of the next if that does not
 * either. */
static inline uint64_t anchor_at(const char *token, const char *end)
{
    const char *after = token_end(token), *next = next_token(after, end);
    uint64_t own = (uint8_t)lowered(*token) | (uint64_t)(uint8_t)lowered(after[-1]) << 8 |
                   (uint64_t)(after - token) << 32;

    return random_branch(own, next == end || may_vary(next) ? 0 : (uint8_t)*next) >>
           (64 - ANCHOR_BITS);
}

/* Finds the anchors for a line with its first word, and with that masked. Returns false for a line
 * that has no word. */
static inline bool find_anchors(const char *line, const char *end, uint64_t anchors[2])
{
    const char *first = next_token(line, end);

    if (first == end)
        return false;
    while (first < end && is_digit(*first))
        first = next_token(token_end(first), end);
    anchors[0] = anchors[1] = first < end ? anchor_at(first, end) : 0;
    if (first == end || !may_vary(first))
        return true;
    while (first < end && may_vary(first))
        first = next_token(token_end(first), end);
    anchors[1] = first < end ? anchor_at(first, end) : 0;
    return true;
}

void line_prints(const char *line, const char *end, int64_t prints[N_MASKS])
{
    uint64_t anchors[2], hashes[N_MASKS] = {0}, latest[N_MASKS] = {0};
    int n_fixed[N_MASKS] = {0};

    memset(prints, 0, sizeof(int64_t) * N_MASKS);
    if (end - line > LONGEST_LINE || !find_anchors(line, end, anchors))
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

const char *line_end(const char *line)
{
    return line + strcspn(line, (const char[]){'\n', '\r', PARAGRAPH_END, COLUMN_END, '\0'});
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

static LineKind kind_of_line(const LineFilter *filter, const char *line, const char *end)
{
    uint64_t anchors[2], may_be = 0;
    int64_t prints[N_MASKS];

    if (end - line > LONGEST_LINE)
        return LINE_CONTENT;
    if (!find_anchors(line, end, anchors))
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
static char *blank_column(Runtime *runtime, const LineFilter *filter, char *column)
{
    bool has_content = false, has_passed_any = false;

    for (char *line = column;;) {
        char *end = line + (line_end(line) - line);
        LineKind kind = kind_of_line(filter, line, end);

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

void blank_boilerplate(Runtime *runtime, const LineFilter *filter, char *text)
{
    while (*(text = blank_column(runtime, filter, text)))
        text++;
}
