/*
 * A phrase is up to three words that say something, with stop words between them as they were
 * written. It is worth the more, the more of a theme's texts have it and the rarer its words are in
 * the other themes. Phrases are chosen one by one, and a word counts only in the first that has it.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "score/themes/phrases.h"
#include "score/themes/tokens.h"
#include "util/arena.h"
#include "util/utf8.h"

#define MOST_TOKENS 5
#define MOST_WORDS 3
#define MOST_DIGITS 4

/* A word must be in this part of a theme's texts, and in two of them if it has more than a few. */
#define LEAST_PART 0.02
#define FEW_TEXTS 5

/* A phrase of several words says more, and so must be true of more texts. */
#define LEAST_PART_OF_PHRASE 0.05

/* One that nearly always runs on into another word, as "charged an extra" does, is a fragment. */
#define MOST_CONTINUED 0.75
#define FRAGMENT_WORTH 0.4

/* Below 1, this favours a longer phrase over its commonest word. */
#define COVERAGE_POWER 0.62

/* What a word is worth even if it is as common elsewhere. */
#define LEAST_WORTH 0.1

/*
 * A stop word may end a phrase, as in "top up", if it follows that word most of the time and ends
 * some clauses, as an article never does.
 */
#define LEAST_BOND 0.6
#define LEAST_ENDINGS 0.08
#define PARTICLE_BONUS 1.6

/* A lone word gives way to a phrase that is in this part of its texts, and in this many. */
#define LEAST_CONTEXT 0.1
#define FEWEST_IN_CONTEXT 4

/* A title stays while it has this part of what a new one would need: of texts, and of merit. */
#define STILL_TRUE 0.5

typedef struct Phrase {
    const Token *first; /* one place where it stands */
    int length;
    int32 head; /* the phrase without its last token if that is a stop word, or NOT_FOUND */
    int32 n_texts, n_endings, n_continued, last_text;
    double coverage;
} Phrase;

typedef struct Finding {
    Runtime *runtime;
    const Lexicon *lexicon;
    double *rates; /* by stem: the part of all samples that have it */

    /* The theme at hand. */
    Tokens tokens;
    int32 n_texts;
    int32 *counts, *last_texts; /* by stem */
    double *worths;
    Interner *keys;
    Phrase *phrases;
    int64_t room;
} Finding;

static int32 stem_of(const Finding *self, Token token)
{
    return self->lexicon->words[token.word].stem;
}

/* Counts in how many of these texts each stem is. */
static void count_stems(Finding *self, Tokens tokens)
{
    int32 n_stems = interner_count(self->lexicon->features);

    memset(self->counts, 0, sizeof(int32) * n_stems);
    memset(self->last_texts, 0, sizeof(int32) * n_stems);
    self->tokens = tokens;
    self->n_texts = 0;
    for (int32 i = 0; i < tokens.count; i++) {
        Token token = tokens.items[i];

        if (is_content(self->lexicon, token) &&
            self->last_texts[stem_of(self, token)] <= self->n_texts) {
            self->last_texts[stem_of(self, token)] = self->n_texts + 1;
            self->counts[stem_of(self, token)]++;
        }
        self->n_texts += token.joint == TEXT_END;
    }
    CHECK_FOR_INTERRUPTS();
}

static bool is_common(const Finding *self, int32 n_texts)
{
    return n_texts >= LEAST_PART * self->n_texts && n_texts >= (self->n_texts > FEW_TEXTS ? 2 : 1);
}

/* Spellings of one stem count as one word. */
static int32 make_key(const Finding *self, const Token *first, int length, int32 *key)
{
    for (int i = 0; i < length; i++)
        key[i] = is_content(self->lexicon, first[i]) ? stem_of(self, first[i]) : -1 - first[i].word;
    return (int32)sizeof(int32) * length;
}

static int32 note_phrase(Finding *self, const Token *first, int length, int32 head, int32 text)
{
    int32 key[MOST_TOKENS],
        number = interner_add(self->keys, (char *)key, make_key(self, first, length, key));

    RESERVE(self->runtime, self->phrases, self->room, number + 1);

    Phrase *phrase = &self->phrases[number];

    if (!phrase->first)
        *phrase = (Phrase){first, length, head};
    phrase->n_endings += phrase->last_text <= text && first[length].word == BREAK_WORD;
    phrase->n_continued += phrase->last_text <= text && is_content(self->lexicon, first[length]);
    phrase->n_texts += phrase->last_text <= text;
    phrase->last_text = text + 1;
    return number;
}

/* Every text ends in a break, so there is always a token after a word. */
static void note_phrases_from(Finding *self, const Token *first, int32 text)
{
    int32 head = NOT_FOUND;

    for (int length = 1, n_words = 0;
         length <= MOST_TOKENS && first[length - 1].word != BREAK_WORD &&
         !first[length - 1].is_listed;
         length++) {
        Token last = first[length - 1];

        if (is_content(self->lexicon, last)) {
            if (++n_words > MOST_WORDS || !is_common(self, self->counts[stem_of(self, last)]))
                return;
            head = note_phrase(self, first, length, NOT_FOUND, text);
            continue;
        }
        /* A long number may be private, and a title is stored. */
        if (stem_of(self, last) == DROPPED_NUMBER &&
            interner_key_length(self->lexicon->spellings, last.word) > MOST_DIGITS)
            return;
        if (head != NOT_FOUND && last.joint != '\'' && first[length].joint != '\'')
            (void)note_phrase(self, first, length, head, text);
        head = NOT_FOUND;
    }
}

/* How well a phrase covers the theme's texts, or 0 if it will not do as a phrase. */
static double coverage_of(const Finding *self, const Phrase *phrase)
{
    double coverage = pow((double)phrase->n_texts / self->n_texts, COVERAGE_POWER);

    if (!is_common(self, phrase->n_texts) ||
        (phrase->length > 1 && phrase->n_texts < LEAST_PART_OF_PHRASE * self->n_texts))
        return 0;
    if (phrase->head == NOT_FOUND)
        return phrase->n_continued > MOST_CONTINUED * phrase->n_texts ? FRAGMENT_WORTH * coverage
                                                                      : coverage;
    return phrase->n_texts >= LEAST_BOND * self->phrases[phrase->head].n_texts &&
                   phrase->n_endings >= LEAST_ENDINGS * phrase->n_texts
               ? PARTICLE_BONUS * coverage
               : 0;
}

static double merit_of(const Finding *self, const Phrase *phrase)
{
    double worth = 0;

    for (int i = 0; phrase->coverage > 0 && i < phrase->length; i++) {
        bool is_repeat = false;

        for (int earlier = 0; earlier < i; earlier++)
            is_repeat |= stem_of(self, phrase->first[earlier]) == stem_of(self, phrase->first[i]);
        if (is_content(self->lexicon, phrase->first[i]) && !is_repeat)
            worth += self->worths[stem_of(self, phrase->first[i])];
    }

    /* Of two that are worth the same, the shorter reads better. */
    return phrase->coverage * worth * (1 - 0.02 * phrase->length);
}

/* A hyphen makes one word of a phrase for some writers, so it counts as half a vote. */
static const char *commonest_spelling(const Finding *self, int32 number)
{
    const Phrase *phrase = &self->phrases[number];
    const Token *end = self->tokens.items + self->tokens.count - phrase->length;
    Interner *spellings = interner_create(self->runtime, 0);
    int32 key[MOST_TOKENS], *counts = ALLOCATE(self->runtime, int32, self->tokens.count), best = 0;

    for (const Token *first = self->tokens.items; first < end; first++) {
        if (stem_of(self, *first) != stem_of(self, *phrase->first) ||
            interner_find(self->keys, (char *)key, make_key(self, first, phrase->length, key)) !=
                number)
            continue;

        char *spelling = spell_tokens(self->lexicon, first, phrase->length);
        int32 own = interner_add_string(spellings, spelling);

        counts[own] += strchr(spelling, '-') ? 1 : 2;
        if (counts[own] > counts[best] ||
            (counts[own] == counts[best] && strcmp(spelling, interner_key(spellings, best)) < 0))
            best = own;
        pfree(spelling);
    }

    const char *commonest = pstrdup(interner_key(spellings, best));

    interner_release(spellings);
    RELEASE(self->runtime, counts);
    return commonest;
}

static bool has_stem(const Finding *self, const Phrase *phrase, int32 stem)
{
    for (int i = 0; i < phrase->length; i++)
        if (is_content(self->lexicon, phrase->first[i]) && stem_of(self, phrase->first[i]) == stem)
            return true;
    return false;
}

/* "Verify my identity" says more than "identity", even if far fewer texts put it just so. */
static int32 in_context(const Finding *self, int32 number)
{
    const Phrase *word = &self->phrases[number];
    int32 best = number;
    double its_merit = 0;

    for (int32 other = 0; word->length == 1 && other < interner_count(self->keys); other++) {
        const Phrase *phrase = &self->phrases[other];

        if (phrase->length == 1 ||
            phrase->n_texts < Max(FEWEST_IN_CONTEXT, LEAST_CONTEXT * word->n_texts) ||
            !has_stem(self, phrase, stem_of(self, *word->first)) ||
            merit_of(self, phrase) <= its_merit)
            continue;
        best = other;
        its_merit = merit_of(self, phrase);
    }
    return best;
}

/* Takes the best phrase again and again. Its words are worth nothing in later ones. */
static List *choose_phrases(Finding *self, int32 most)
{
    List *chosen = NIL;

    while (list_length(chosen) < most) {
        int32 best = NOT_FOUND;
        double its_merit = 0;

        for (int32 number = 0; number < interner_count(self->keys); number++) {
            double merit = merit_of(self, &self->phrases[number]);

            best = merit > its_merit ? number : best;
            its_merit = Max(merit, its_merit);
        }
        if (best == NOT_FOUND)
            break;

        best = in_context(self, best);

        const char *spelling = commonest_spelling(self, best);
        bool is_repeat = false;
        ListCell *earlier;

        foreach (earlier, chosen)
            is_repeat |= strstr(spelling, lfirst(earlier)) && strchr(spelling, ' ');

        for (int i = 0; i < self->phrases[best].length; i++)
            if (is_content(self->lexicon, self->phrases[best].first[i]))
                self->worths[stem_of(self, self->phrases[best].first[i])] = 0;
        if (!is_repeat && try_from_utf8(spelling))
            chosen = lappend(chosen, (char *)spelling);
        CHECK_FOR_INTERRUPTS();
    }
    return chosen;
}

/* Whether a title would still do for a theme whose best phrase has this merit. */
static bool is_still_true(const Finding *self, Tokens title, double best_merit)
{
    double merit = 0;

    for (int32 start = 0, end = 0; start < title.count; start = ++end) {
        int32 key[MOST_TOKENS], number = NOT_FOUND;

        while (title.items[end].word != BREAK_WORD)
            end++;
        if (end == start)
            continue;
        if (end - start <= MOST_TOKENS)
            number = interner_find(self->keys, (char *)key,
                                   make_key(self, title.items + start, end - start, key));
        if (number == NOT_FOUND)
            return false;

        Phrase phrase = self->phrases[number];

        if (phrase.n_texts < STILL_TRUE * LEAST_PART_OF_PHRASE * self->n_texts)
            return false;
        phrase.coverage = pow((double)phrase.n_texts / self->n_texts, COVERAGE_POWER);
        merit += merit_of(self, &phrase);
    }
    return merit >= STILL_TRUE * best_merit;
}

static void describe(Finding *self, Theme *theme, Tokens tokens, Tokens title, int32 most)
{
    double best_merit = 0;

    count_stems(self, tokens);
    self->keys = interner_create(self->runtime, 0);
    self->room = 1;
    self->phrases = ALLOCATE(self->runtime, Phrase, self->room);
    for (int32 i = 0, text = 0; i < tokens.count; text += tokens.items[i++].joint == TEXT_END) {
        if (!is_content(self->lexicon, tokens.items[i]))
            continue;

        int32 stem = stem_of(self, tokens.items[i]);

        self->worths[stem] =
            LEAST_WORTH + Max(0, log(self->counts[stem] / (self->n_texts * self->rates[stem])));
        note_phrases_from(self, &tokens.items[i], text);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 number = 0; number < interner_count(self->keys); number++) {
        self->phrases[number].coverage = coverage_of(self, &self->phrases[number]);
        best_merit = Max(best_merit, merit_of(self, &self->phrases[number]));
    }
    if (self->n_texts > 0 && !is_still_true(self, title, best_merit))
        theme->title = NULL;
    theme->phrases = choose_phrases(self, most);

    interner_release(self->keys);
    RELEASE(self->runtime, self->phrases);
}

void find_phrases(Job *job, const TextRules *rules, Theme *themes, int n_wanted, int n_themes,
                  int32 most)
{
    Job *part = job_create_part(job);
    Runtime *runtime = &part->runtime;
    TextRules plain = *rules;

    plain.ngrams = 1;
    plain.keep_stop_words = plain.keep_addresses = plain.pieces = false;

    Lexicon *lexicon = lexicon_create(part, &plain, false);
    Tokens *tokens = ALLOCATE(runtime, Tokens, n_themes),
           *titles = ALLOCATE(runtime, Tokens, n_themes);
    int64 n_samples = 0;

    for (int t = 0; t < n_themes; t++) {
        picks_sort(&themes[t].drawn);
        tokens[t] = tokens_of(lexicon, &themes[t].drawn);
        if (themes[t].title)
            titles[t] = tokens_of(
                lexicon, &(Picks){&(Member){.text = (char *)from_utf8(themes[t].title)}, 1, 1});
        n_samples += themes[t].n_samples;
    }

    int32 n_stems = interner_count(lexicon->features);
    Finding self = {runtime,
                    lexicon,
                    ALLOCATE(runtime, double, n_stems),
                    .counts = ALLOCATE(runtime, int32, n_stems),
                    .last_texts = ALLOCATE(runtime, int32, n_stems),
                    .worths = ALLOCATE(runtime, double, n_stems)};

    for (int t = 0; t < n_themes; t++) {
        count_stems(&self, tokens[t]);
        for (int32 stem = 0; self.n_texts > 0 && stem < n_stems; stem++)
            self.rates[stem] += self.counts[stem] *
                                ((double)themes[t].n_samples / (double)n_samples / self.n_texts);
    }
    for (int t = 0; t < n_wanted; t++)
        describe(&self, &themes[t], tokens[t], titles[t], most);
    job_delete(part);
}
