#include "input/text/splitter.h"

#include "input/text/ascii.h"
#include "input/text/characters.h"
#include "input/text/markup.h"

#define BYTES_BETWEEN_POLLS (1 << 16)

typedef struct Splitting {
    Splitter *splitter;
    WordsHandler handler;
    void *argument;
    const char *text;
    const char *last_end; /* of the latest word, or NULL */
    bool owes_break;
} Splitting;

size_t splitter_strip(const Splitter *splitter, char *text, size_t length)
{
    return markup_strip(splitter->normalizer.runtime, text, length, splitter->normalizer.version,
                        splitter->markup);
}

void splitter_clean_stripped(const Splitter *splitter, char *text, size_t length)
{
    const Normalizer *normalizer = &splitter->normalizer;
    char spared = normalizer->turkish ? 'I' : '\0';

    if (splitter->boilerplate)
        blank_boilerplate(normalizer->runtime, splitter->boilerplate, text, length);
    for (size_t i = 0, end = normalizer->keeps_case ? 0 : length; i < end; i++)
        text[i] = (char)(text[i] == spared ? spared : lowered(text[i]));
}

size_t splitter_clean(const Splitter *splitter, char *text, size_t length)
{
    length = splitter_strip(splitter, text, length);
    splitter_clean_stripped(splitter, text, length);
    return length;
}

static inline bool is_word_byte(const char *byte)
{
    return is_alphanumeric(*byte) | ((uint8_t)*byte >= 0x80);
}

static inline bool is_name_symbol(char c)
{
    return (c == '+') | (c == '#') | (c == '&');
}

/* A dot within "3.5" or "node.js" ends nothing, nor does a wrapped line, but a list's bullet does.
 */
static bool has_break(Runtime *runtime, const char *gap, const char *end)
{
    bool has_dot = false;
    int n_lines = 0;

    for (const char *next = gap; next < end; next++) {
        bool is_space = (uint8_t)*next <= ' ';

        n_lines += *next == '\n' || (*next == '\r' && next[1] != '\n');
        if (*next == '!' || *next == '?' || *next == PARAGRAPH_END || n_lines == 2 ||
            (has_dot && (is_space || is_one_of(*next, ".[("))) ||
            (n_lines > 0 && is_one_of(*next, "-*") && next[1] == ' '))
            return true;
        has_dot |= *next == '.';
        if ((next - gap + 1) % BYTES_BETWEEN_POLLS == 0)
            poll_unless_task(runtime);
    }
    return false;
}

/* Where a word ends if the symbols after it are part of it, as in "c++", "c#" and "r&d". */
static const char *name_end(const char *start, const char *end)
{
    if (!is_name_symbol(*end) || !is_letter(*start) || !is_alphanumeric(end[-1]))
        return end;
    if (*end == '#')
        return end + (end - start == 1);
    if (*end == '+' && end[1] == '+')
        return end[2] == '+' ? end : end + 2;
    if (*end == '+')
        return end + !is_word_byte(end + 1);

    int after = is_letter(end[1]) ? 1 + is_letter(end[2]) : 0;

    return end - start <= 2 && after > 0 && !is_word_byte(end + 1 + after) ? end + 1 + after : end;
}

static bool is_dot_net(const Splitting *self, const char *start, const char *end)
{
    return start > self->text && start[-1] == '.' && end - start == 3 &&
           starts_with(start, "net") && (start - 1 == self->text || start[-2] != '.');
}

static bool is_number(const char *start, const char *end)
{
    while (start < end && is_digit(*start))
        start++;
    return start == end;
}

typedef struct Run {
    const char *start, *end;
    bool is_word;
} Run;

/* Widens a run to a name, or finds that it is no word. The gap before it is NULL at the start. */
static Run examine_run(Splitting *self, const char *gap, Run run)
{
    Splitter *splitter = self->splitter;
    const Normalizer *normalizer = &splitter->normalizer;

    if (gap && run.start < gap)
        return (Run){.end = gap};
    if (normalizer->version > 1) {
        run.start -= is_dot_net(self, run.start, run.end);
        run.end = name_end(run.start, run.end);
    }
    if (may_negate(&splitter->negations, run.start, run.end))
        run.end = negation_end(&splitter->negations, run.start, run.end);
    /* Turkish sets the endings of a name apart, as in "Ankara'dan". */
    if (normalizer->turkish && gap && run.start == gap + 1 && is_one_of(*gap, "'`"))
        return (Run){.end = run.end};
    if (splitter->marks_breaks && gap)
        self->owes_break |= has_break(normalizer->runtime, gap, run.start);

    bool is_too_long = run.end - run.start > (ptrdiff_t)MAX_WORD_BYTES;
    bool is_dropped_number =
        !is_too_long && !splitter->keeps_numbers && is_number(run.start, run.end);

    splitter->n_too_long += is_too_long;
    splitter->n_numbers += is_dropped_number;
    return (Run){run.start, run.end, !is_too_long && !is_dropped_number};
}

/* Each run is given by its start and its end. */
static void take_runs(Splitting *self, const char *const *edges, int n_runs)
{
    const char *gap = self->last_end;
    bool looks_at_gaps = self->splitter->marks_breaks || self->splitter->normalizer.turkish;
    Span words[WORDS_AT_ONCE];
    int count = 0;

    for (int i = 0; i < n_runs; i++, edges += 2) {
        Run run = {edges[0], edges[1], true};

        if (!gap || run.start <= gap || run.end - run.start > (ptrdiff_t)MAX_WORD_BYTES ||
            run.start[-1] == '.' || is_digit(*run.start) || is_name_symbol(*run.end) ||
            may_negate(&self->splitter->negations, run.start, run.end) ||
            (looks_at_gaps && (run.start != gap + 1 || *gap != ' ')))
            run = examine_run(self, gap, run);
        if (run.is_word && self->owes_break) {
            words[count++] = (Span){run.start, 0};
            self->owes_break = false;
        }
        if (run.is_word)
            words[count++] = (Span){run.start, (int32_t)(run.end - run.start)};
        gap = run.end;
    }
    self->last_end = gap;
    if (count > 0)
        self->handler(self->argument, words, count);
}

bool splitter_split(Splitter *splitter, const char *text, size_t length, WordsHandler handler,
                    void *argument)
{
    Splitting self = {splitter, handler, argument, normalize(&splitter->normalizer, text, &length)};
    char last_block[BLOCK_BYTES] = {0};
    const char *edges[WORDS_AT_ONCE];
    uint64_t was_inside = 0;
    int count = 0;

    for (size_t done = 0; self.text && done <= length; done += BLOCK_BYTES) {
        const char *block = self.text + done;
        bool is_last = length - done < BLOCK_BYTES;
        uint64_t inside =
            test_block(is_last ? memcpy(last_block, block, length - done) : block, is_word_byte);

        for (uint64_t rest = inside ^ (inside << 1 | was_inside); rest; rest &= rest - 1)
            edges[count++] = block + __builtin_ctzll(rest);
        was_inside = inside >> (BLOCK_BYTES - 1);
        if (is_last || count + BLOCK_BYTES > WORDS_AT_ONCE) {
            take_runs(&self, edges, count / 2);
            if (count % 2)
                edges[0] = edges[count - 1];
            count %= 2;
        }
        if ((done + BLOCK_BYTES) % BYTES_BETWEEN_POLLS == 0)
            poll_unless_task(splitter->normalizer.runtime);
    }
    return self.text != NULL;
}
