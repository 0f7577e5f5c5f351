#include "postgres.h"

#include "input/text/word_lists.h"
#include "util/arena.h"

WordLists word_lists_create(Runtime *runtime)
{
    return (WordLists){runtime, .stems = interner_create(runtime, 0),
                       .steps = interner_create(runtime, 0)};
}

int32 word_lists_add(WordLists *lists, const char *stem, int flags)
{
    int32 number = interner_add_string(lists->stems, stem);

    RESERVE(lists->runtime, lists->flags, lists->flags_room, number + 1);
    lists->flags[number] |= flags;
    return number;
}

void word_lists_add_phrase(WordLists *lists, const int32 *stems, int count)
{
    int32 node = PHRASE_START;

    Assert(count >= 1 && count <= LONGEST_PHRASE);
    for (int i = 0; i < count; i++)
        node =
            interner_add(lists->steps, (const char *)(int32[]){node, stems[i]}, sizeof(int32[2]));
    RESERVE(lists->runtime, lists->ends_phrase, lists->nodes_room, interner_count(lists->steps));
    lists->ends_phrase[node] = true;
}

int word_lists_flags(const WordLists *lists, const char *stem)
{
    int32 number = lists->flags ? interner_find_string(lists->stems, stem) : NOT_FOUND;

    return number == NOT_FOUND ? 0 : lists->flags[number];
}

int32 word_lists_step(const WordLists *lists, int32 node, int32 stem)
{
    if (stem == NOT_FOUND)
        return NOT_FOUND;
    return interner_find(lists->steps, (const char *)(int32[]){node, stem}, sizeof(int32[2]));
}
