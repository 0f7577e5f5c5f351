/* The lists are model-written. They have only negations that stand before what they deny. */
#include "input/text/negation.h"

#include <string.h>

#include "input/text/ascii.h"
#include "input/text/characters.h"

#define MOST_BETWEEN 3
#define LONGEST_LISTED 15

/* Between two words there may be a wrapped or quoted line, or quotes and emphasis. */
#define SPACES " \t\r\n"
#define GAP SPACES "\"'*_>"
#define LONGEST_GAP 5

typedef struct Language {
    const char *name, *words, *between;
} Language;

static const Language languages[] = {
    {"pg_catalog.english",
     " not no never cannot cant dont doesnt didnt isnt wasnt arent werent wont wouldnt couldnt "
     "hasnt havent hadnt "
     "can't don't doesn't didn't isn't wasn't aren't weren't won't wouldn't couldn't hasn't "
     "haven't hadn't ",
     " a an the any my be been being get very so too that as at all even ever yet really quite "
     "longer seem seems to able "},
    {"pg_catalog.german", " nicht nie kein keine keinen keinem keiner ", " mehr so sehr ganz "},
    {"pg_catalog.dutch", " niet nooit geen ", " meer zo erg heel "},
    {"pg_catalog.french", " ne pas jamais aucun aucune ",
     " de du le la les un une me se tout très encore été "},
    {"pg_catalog.spanish", " no nunca ", " me te se lo la le es está ha he muy "},
    {"pg_catalog.italian", " non mai ", " mi ti si lo la è ha ho più molto "},
    {"pg_catalog.portuguese", " não nunca ", " me se o a é está foi muito "},
    {"pg_catalog.russian", " не нет ", " очень был была было "},
};

Negations negations_of(const char *language)
{
    Negations negations = {0};

    for (const Language *each = languages;
         each < languages + sizeof(languages) / sizeof(*languages); each++) {
        if (strcmp(each->name, language) != 0)
            continue;
        negations = (Negations){each->words, each->between};
        for (const char *word = each->words + 1; *word; word = strchr(word, ' ') + 1)
            negations.lengths[(uint8_t)*word] |= 1 << strcspn(word, " '");
    }
    return negations;
}

static bool is_listed(const char *list, const char *start, const char *end)
{
    char spaced[LONGEST_LISTED + sizeof("  ")] = " ";

    if (end - start > LONGEST_LISTED)
        return false;
    for (const char *each = start; each < end; each++)
        spaced[1 + (each - start)] = lowered(*each);
    spaced[1 + (end - start)] = ' ';
    return strstr(list, spaced);
}

static const char *gap_end(const char *start)
{
    const char *end = start;

    for (int n_lines = 0;
         end - start < LONGEST_GAP && is_one_of(*end, GAP) && (n_lines += *end == '\n') < 2;)
        end++;
    return end;
}

static const char *word_end(const char *start)
{
    const char *end = start;

    while (end - start <= (ptrdiff_t)MAX_WORD_BYTES &&
           (is_alphanumeric(*end) || (uint8_t)*end >= 0x80))
        end++;
    return end;
}

const char *negation_end(const Negations *negations, const char *start, const char *end)
{
    const char *last = *end == '\'' ? word_end(end + 1) : end;

    if (!is_listed(negations->words, start, last))
        return end;
    for (int n_between = 0; n_between <= MOST_BETWEEN && is_one_of(*last, SPACES); n_between++) {
        const char *word = gap_end(last);

        last = word_end(word);
        if (last == word || is_digit(*word) || (*last == '\'' && is_letter(last[1])) ||
            last - start > (ptrdiff_t)MAX_WORD_CHARACTERS)
            break;
        if (!is_listed(negations->between, word, last))
            return last;
    }
    return end;
}

const char *denied_word(const char *spelling)
{
    const char *word = strpbrk(spelling, SPACES);

    while (word && strpbrk(word, GAP))
        word = strpbrk(word, GAP) + 1;
    return word;
}
