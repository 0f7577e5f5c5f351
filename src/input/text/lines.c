#include "postgres.h"

#include "input/text/lines.h"

#include "input/text/ascii.h"
#include "input/text/lexicon.h"
#include "miscadmin.h"
#include "util/arena.h"

#define LONGEST_ARTICLE 3

typedef struct Lining {
    Runtime *runtime;
    Splitter *splitter;
    Lines lines;
    int64_t words_room, lines_room;
} Lining;

static void number_words(void *argument, const Span *words, int count)
{
    Lining *self = argument;
    Lines *lines = &self->lines;

    RESERVE(self->runtime, lines->words, self->words_room, lines->n_words + count);

    interner_add_all(lines->spellings, words, count, lines->words + lines->n_words);
    lines->n_words += count;
}

/* Lowers the case, and blanks the "Los" of "to Los Angeles", which tells nothing of the language.
 */
static void lower_line(char *next)
{
    for (bool follows_plain_word = false; *next; next += strspn(next, " ")) {
        size_t length = strcspn(next, " ");
        bool starts_name = follows_plain_word && is_capital(*next) && length <= LONGEST_ARTICLE &&
                           next[length] && is_capital(next[length + 1]);

        follows_plain_word = !is_capital(*next) && is_letter(next[length - (length > 0)]);
        for (; length > 0; length--, next++)
            *next = (char)(starts_name ? ' ' : lowered(*next));
    }
}

/* It overwrites the line's end. */
static void add_line(Lining *self, char *start, char *end, bool is_whole_column)
{
    Lines *lines = &self->lines;
    Line line = {lines->n_documents, lines->n_words, .is_bare_name = is_bare_name(start, end)};

    if (!is_whole_column)
        line_prints(start, end, (int64_t *)line.prints);
    *end = '\0';
    lower_line(start);
    (void)splitter_split(self->splitter, start, end - start, number_words, self);
    line.count = lines->n_words - line.first;
    if (line.count == 0)
        return;
    RESERVE(self->runtime, lines->items, self->lines_room, lines->count + 1);
    lines->items[lines->count++] = line;
}

static void add_document(Lining *self, char *text, size_t length)
{
    Lines *lines = &self->lines;
    const char *limit = text + length;
    int32 first_of_column = lines->count;

    for (char after = '\n'; after;) {
        char *end = text + (line_end(text, limit) - text);

        after = *end;
        if (end > text)
            add_line(self, text, end,
                     lines->count == first_of_column && after == PARAGRAPH_END &&
                         end[1] == COLUMN_END);
        text = end + 1;
        if (after != COLUMN_END && after != '\0')
            continue;
        if (lines->count == first_of_column + 1)
            memset(lines->items[first_of_column].prints, 0, sizeof(lines->items->prints));
        first_of_column = lines->count;
    }
    lines->n_documents++;
}

Lines lines_of(Job *job, Strings documents, const TextRules *rules)
{
    Runtime *runtime = &job->runtime;
    TextRules plain = {rules->reader,
                       1,
                       .keep_addresses = rules->keep_addresses,
                       .keep_stop_words = rules->keep_stop_words,
                       .keep_words = rules->keep_words,
                       .language = "pg_catalog.simple"};
    Splitter *splitter = &lexicon_create(job, &plain, false)->tokenizer.splitter;
    Lining self = {runtime, splitter, {interner_create(runtime, 0)}};
    Interner *seen = interner_create(runtime, documents.count);

    splitter->keeps_numbers = false;
    for (int32 j = 0; j < documents.count; j++) {
        size_t length = strlen(documents.items[j]);

        if (interner_add(seen, documents.items[j], (int32)length) < self.lines.n_documents)
            continue;

        char *copy =
            memcpy(ALLOCATE(runtime, char, length + READABLE_BYTES), documents.items[j], length);

        add_document(&self, copy, splitter_strip(splitter, copy, length));
        RELEASE(runtime, copy);
        CHECK_FOR_INTERRUPTS();
    }
    interner_release(seen);
    return self.lines;
}
