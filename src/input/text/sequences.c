#include "postgres.h"

#include "input/compressed.h"
#include "input/text/markup.h"
#include "input/text/sequences.h"
#include "util/utf8.h"

int64 document_room(Columns columns, bool of_lexemes)
{
    int growth = GetDatabaseEncoding() == PG_UTF8 ? 1 : MAX_CONVERSION_GROWTH;
    int64 room = 1;

    for (int i = 0; i < columns.count; i++)
        room += of_lexemes ? VARSIZE(columns.values[i])
                           : growth * (int64)decompressed_length(columns.values[i]) + 2;
    return room;
}

int64 join_columns(Columns columns, int reader, char *copy)
{
    char *end = copy;

    for (int i = 0; i < columns.count; i++) {
        struct varlena *plain = pg_detoast_datum_packed(columns.values[i]);
        int32 length = (int32)VARSIZE_ANY_EXHDR(plain);
        const char *bytes = text_to_utf8(VARDATA_ANY(plain), &length);

        end = end_column(mempcpy(end, bytes, length), reader);
        if (plain != columns.values[i])
            pfree(plain);
    }
    return end - copy;
}

bool tokenizer_split(Tokenizer *tokenizer, const char *document, int64 length, WordsHandler handler,
                     void *argument)
{
    if (!tokenizer->of_lexemes)
        return splitter_split(&tokenizer->splitter, document, length, handler, argument);
    return length == 0 || split_tsvector(tokenizer->splitter.normalizer.runtime, &tokenizer->order,
                                         (const TSVectorData *)document, handler, argument);
}

typedef struct Numbering {
    Runtime *runtime;
    Interner *spellings;
    Sequence sequence;
    int64_t room;
} Numbering;

static void number_words(void *argument, const Span *words, int count)
{
    Numbering *self = argument;
    Sequence *sequence = &self->sequence;

    if (sequence->count > MAX_INTERNED_KEYS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a document has more than %d words", MAX_INTERNED_KEYS),
                errhint("Divide it into several rows."));
    RESERVE(self->runtime, sequence->words, self->room, sequence->count + count);

    interner_add_all(self->spellings, words, count, sequence->words + sequence->count);
    sequence->count += count;
}

Sequence read_clean_document(Runtime *runtime, Lexicon *lexicon, const char *document, int64 length)
{
    Numbering numbering = {runtime, lexicon->spellings};

    (void)tokenizer_split(&lexicon->tokenizer, document, length, number_words, &numbering);
    return numbering.sequence;
}

Sequence read_document(Runtime *runtime, Lexicon *lexicon, Columns columns)
{
    const Splitter *splitter = &lexicon->tokenizer.splitter;
    char *copy = ALLOCATE(runtime, char, document_room(columns, lexicon->tokenizer.of_lexemes));
    int64 length = 0;

    if (!lexicon->tokenizer.of_lexemes)
        length = (int64)splitter_clean(splitter, copy,
                                       join_columns(columns, splitter->normalizer.version, copy));
    else if (columns.count > 0)
        memcpy(copy, *columns.values, length = VARSIZE(*columns.values));

    Sequence sequence = read_clean_document(runtime, lexicon, copy, length);

    RELEASE(runtime, copy);
    return sequence;
}

/* Where the longest phrase that starts at this word ends. */
static int32 phrase_end(const Lexicon *lexicon, Sequence sequence, int32 start)
{
    int32 end = start, node = PHRASE_START;

    for (int32 i = start; i < sequence.count; i++) {
        node = word_lists_step(&lexicon->lists, node, lexicon->words[sequence.words[i]].listed);
        if (node == NOT_FOUND)
            break;
        end = lexicon->lists.ends_phrase[node] ? i + 1 : end;
    }
    return end;
}

static int32 drop_phrases(const Lexicon *lexicon, Sequence *sequence, bool (*cancelled)(void))
{
    int32 kept = 0, n_dropped = 0;

    if (!word_lists_have_phrases(&lexicon->lists))
        return 0;
    for (int32 i = 0, covered = 0; i < sequence->count && !cancelled(); i++) {
        int32 number = sequence->words[i];
        const Word *word = &lexicon->words[number];

        covered = (int32)larger(covered, phrase_end(lexicon, *sequence, i));
        if (i >= covered || word->n_stems == 0 || lexicon->lists.flags[word->listed] & LIST_KEEPS)
            sequence->words[kept++] = number;
        else
            n_dropped++;
    }
    sequence->count = kept;
    return n_dropped;
}

/* English text may have a few words such as "hay" and "dove". */
#define MOST_STRAY_WORDS 3

/* Where a text is mostly not English, even "die" and "war" are function words. */
static int32 drop_foreign_words(const Lexicon *lexicon, Sequence *sequence)
{
    int32 counts[N_TONGUES] = {0}, kept = 0, all = sequence->count;

    for (int32 i = 0; i < all; i++)
        counts[lexicon->words[sequence->words[i]].tongue]++;
    if (counts[TONGUE_FOREIGN] <= Min(MOST_STRAY_WORDS, counts[TONGUE_ENGLISH]))
        return 0;

    Tongue spared = counts[TONGUE_FOREIGN] > counts[TONGUE_ENGLISH] ? N_TONGUES : TONGUE_EITHER;

    for (int32 i = 0; i < all; i++)
        if (lexicon->words[sequence->words[i]].tongue < TONGUE_FOREIGN ||
            lexicon->words[sequence->words[i]].tongue == spared)
            sequence->words[kept++] = sequence->words[i];
    sequence->count = kept;
    return all - kept;
}

int32 drop_by_context(const Lexicon *lexicon, Sequence *sequence, bool (*cancelled)(void))
{
    int32 n_dropped = drop_phrases(lexicon, sequence, cancelled);

    return n_dropped + (lexicon->has_languages ? drop_foreign_words(lexicon, sequence) : 0);
}
