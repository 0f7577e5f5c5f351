#include "postgres.h"

#include "input/text/korean.h"

#include <unicode/utf8.h>

#define SYLLABLE_BYTES 3
#define FIRST_SYLLABLE u'가'
#define LAST_SYLLABLE u'힣'

/* A syllable's number, over this, leaves its final consonant: 0 for none, and 8 for ㄹ. */
#define N_FINALS 28
#define FINAL_L 8

typedef enum Follows { ANY, CONSONANT, VOWEL, VOWEL_OR_L } Follows;

/*
 * A particle has one form after a consonant and another after a vowel, which tells it from the last
 * syllable of many nouns. Those that still end many nouns need a longer word before them. Stored
 * models read by this table, so it never changes.
 */
static const struct {
    const char *endings; /* each has a space on both sides */
    Follows follows;
    int fewest_syllables;
} particles[] = {
    {" 했습니다 됐습니다 되었어요 해주세요 했는데요 하겠다 합니다 됩니다 입니다 했어요 됐어요 "
     "할게요 하세요 인가요 하나요 되나요 했는데 "
     "하는데 되는데 한다 했다 된다 됐다 하다 되다 해요 돼요 하는 되는 하고 되고 하여 해서 하면 "
     "되면 하기 하지 되지 ",
     ANY, 2},
    {" 에게서 에서 에게 한테 께서 부터 까지 마다 보다 처럼 조차 밖에 에 를 는 ", ANY, 1},
    {" 이라는 이라고 이에요 으로서 으로써 으로 이랑 이나 이다 을 은 이 ", CONSONANT, 1},
    {" 라는 라고 예요 가 ", VOWEL, 1},
    {" 와 랑 ", VOWEL, 2},
    {" 과 ", CONSONANT, 2},
    {" 로서 로써 로 ", VOWEL_OR_L, 2},
    {" 의 도 만 들 한 할 된 ", ANY, 2},
};

#define LONGEST_ENDING 4

static const char function_words[] =
    " 그 이 저 것 수 등 및 또 더 안 못 잘 좀 왜 다 때 중 제 내 나는 저는 제가 내가 우리 저희 이것 "
    "그것 이거 그거 이런 그런 저런 여기 거기 "
    "그리고 그러나 그런데 하지만 그래서 또는 또한 그냥 너무 정말 진짜 아주 매우 많이 다시 아직 "
    "이미 계속 어떻게 언제 어디 무엇 뭐 "
    "있다 있는 있어요 있습니다 있나요 없다 없는 없어요 없습니다 하다 하는 하고 한 할 해요 합니다 "
    "했다 했어요 된다 되는 돼요 됩니다 "
    "입니다 같아요 같습니다 싶어요 싶습니다 주세요 위해 위한 대한 대해 통해 것이 것을 것은 "
    "안녕하세요 감사합니다 ";

static UChar32 character_at(const char *text)
{
    int32 next = 0;
    UChar32 c;

    U8_NEXT_OR_FFFD((const uint8 *)text, next, -1, c);
    return c;
}

bool is_korean(const char *word)
{
    return character_at(word) >= FIRST_SYLLABLE && character_at(word) <= LAST_SYLLABLE;
}

static bool is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (const char *found = list; (found = strstr(found + 1, word));)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

bool is_korean_function_word(const char *word)
{
    return is_korean(word) && is_listed(function_words, word);
}

/* The sound of a foreign word cannot be told from its letters, so any form may follow it. */
static bool may_follow(const char *word, const char *ending, Follows follows)
{
    if (ending - word < SYLLABLE_BYTES || !is_korean(ending - SYLLABLE_BYTES))
        return true;

    int final = (character_at(ending - SYLLABLE_BYTES) - FIRST_SYLLABLE) % N_FINALS;

    return follows == ANY || (follows == CONSONANT) == (final > 0) ||
           (follows == VOWEL_OR_L && final == FINAL_L);
}

/* Returns where the longest ending begins, or NULL. */
static char *find_ending(char *word)
{
    int64 length = (int64)strlen(word);

    for (int64 bytes = Min(LONGEST_ENDING, (length - 1) / SYLLABLE_BYTES) * SYLLABLE_BYTES;
         bytes > 0; bytes -= SYLLABLE_BYTES) {
        char *ending = word + length - bytes;

        for (size_t i = 0; is_korean(ending) && i < lengthof(particles); i++)
            if ((!is_korean(word) ||
                 ending - word >= particles[i].fewest_syllables * SYLLABLE_BYTES) &&
                may_follow(word, ending, particles[i].follows) &&
                is_listed(particles[i].endings, ending))
                return ending;
    }
    return NULL;
}

/* It cuts until none is left, so that a noun that ends like a particle has one stem with and
 * without one. */
char *without_particles(char *word)
{
    for (char *ending; (ending = find_ending(word));)
        *ending = '\0';
    return word;
}
