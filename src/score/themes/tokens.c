#include "postgres.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "input/text/characters.h"
#include "input/text/sequences.h"
#include "score/themes/tokens.h"
#include "util/arena.h"
#include "util/utf8.h"

typedef struct Splitting {
    Lexicon *lexicon;
    Tokens tokens;
    const char *last_end; /* of the latest word in this text */
} Splitting;

static void add_token(Splitting *self, Token token)
{
    RESERVE(&self->lexicon->job->runtime, self->tokens.items, self->tokens.room,
            self->tokens.count + 1);
    self->tokens.items[self->tokens.count++] = token;
}

/* Returns 0 where a phrase cannot go on. */
static char joint_between(const char *end, const char *start)
{
    if (start - end == 1 && (*end == '-' || *end == '\''))
        return *end;
    return start - end <= 2 && strspn(end, " \t\r\n") >= (size_t)(start - end) ? ' ' : 0;
}

static void add_words(void *argument, const Span *words, int count)
{
    Splitting *self = argument;

    for (const Span *word = words; word < words + count; word++) {
        if (word->length == 0) {
            self->last_end = NULL;
            continue;
        }

        char joint = (char)(self->last_end ? joint_between(self->last_end, word->bytes) : 0);

        if (!joint)
            add_token(self, (Token){BREAK_WORD});
        add_token(self, (Token){interner_add(self->lexicon->spellings, word->bytes, word->length),
                                joint});
        self->last_end = word->bytes + word->length;
    }
}

static void mark_listed(const Lexicon *lexicon, const Tokens *tokens)
{
    Runtime *runtime = &lexicon->job->runtime;
    Sequence left = {ALLOCATE(runtime, int32, tokens->count), tokens->count};

    for (int32 i = 0; i < tokens->count; i++)
        left.words[i] = tokens->items[i].word;
    (void)drop_by_context(lexicon, &left, runtime->cancelled);
    runtime->poll(runtime);
    for (int32 i = 0, next = 0; i < tokens->count; i++) {
        tokens->items[i].is_listed =
            next == left.count || left.words[next] != tokens->items[i].word;
        next += !tokens->items[i].is_listed;
    }
    RELEASE(runtime, left.words);
}

Tokens tokens_of(Lexicon *lexicon, const Picks *picks)
{
    Splitter *splitter = &lexicon->tokenizer.splitter;
    Splitting self = {lexicon};
    char copy[MAX_CONVERSION_GROWTH * KEPT_TEXT_BYTES + READABLE_BYTES];

    splitter->marks_breaks = splitter->keeps_numbers = true;
    for (const Member *member = picks->members; member < picks->members + picks->count; member++) {
        int32 length = (int32)strlen(member->text), first = self.tokens.count;
        bool may_be_cut = length > KEPT_TEXT_BYTES - 2 * MAX_MULTIBYTE_CHAR_LEN;
        const char *utf8 = text_to_utf8(member->text, &length);

        memcpy(copy, utf8, length);
        self.last_end = NULL;
        (void)splitter_split(splitter, copy, splitter_clean(splitter, copy, length), add_words,
                             &self);
        self.tokens.count -= may_be_cut && self.tokens.count > first;
        add_token(&self, (Token){BREAK_WORD, TEXT_END});
        CHECK_FOR_INTERRUPTS();
    }
    lexicon_define_words(lexicon);
    mark_listed(lexicon, &self.tokens);
    return self.tokens;
}

/* Chinese, Japanese, Thai and their like, into which the reader has put the spaces. */
static bool is_unspaced(const char *word)
{
    int32 next = 0;
    UChar32 first;

    U8_NEXT_OR_FFFD((const uint8 *)word, next, -1, first);
    return is_chinese_or_japanese(first) ||
           u_getIntPropertyValue(first, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

char *spell_tokens(const Lexicon *lexicon, const Token *tokens, int count)
{
    StringInfoData text;

    initStringInfo(&text);
    for (int i = 0; i < count; i++) {
        const char *word = interner_key(lexicon->spellings, tokens[i].word);

        if (i > 0 && !(tokens[i].joint == ' ' && is_unspaced(word) &&
                       is_unspaced(interner_key(lexicon->spellings, tokens[i - 1].word))))
            appendStringInfoChar(&text, tokens[i].joint);
        appendStringInfoString(&text, word);
    }
    return text.data;
}
