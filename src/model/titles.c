#include "postgres.h"

#include "model/features.h"
#include "model/titles.h"

List *top_spellings(Runtime *runtime, Unpacked owner, int component, int32 most)
{
    Ranking best = ranking_create(runtime, Min(most, owner.model->n_features));
    List *spellings = NIL;

    rank_features(owner, component, &best);
    ranking_sort(&best);
    for (int32 i = 0; i < best.count; i++)
        spellings = lappend(spellings, (char *)feature_display(owner.model, best.items[i].index));
    RELEASE(runtime, best.items);
    return spellings;
}

static int count_words(const char *title)
{
    int count = 1;

    for (; *title; title++)
        count += *title == ' ';
    return count;
}

const char *join_phrases(const Interner *taken, const List *phrases, int fewest_words)
{
    const char *title = linitial(phrases);

    for (int i = 1; i < Min(list_length(phrases), MOST_TITLE_PHRASES); i++)
        if (count_words(title) < fewest_words || (i == 1 && fewest_words == TITLE_WORDS) ||
            interner_find_string(taken, title) != NOT_FOUND)
            title = psprintf("%s" TITLE_JOINT "%s", title, (const char *)list_nth(phrases, i));
    return title;
}

bool titles_need_basis(const Model *model)
{
    bool lacks_any = false;

    for (int c = 0; c < shown_rank(model); c++)
        lacks_any |= !model->components[c].name && !model->components[c].title;
    return lacks_any;
}

/* Takes a title, and returns false if another component has it. */
static bool claim(Interner *taken, const char *title)
{
    int32 count = interner_count(taken);

    return interner_add_string(taken, title) == count;
}

static const char *wanted_title(Runtime *runtime, const Interner *taken, Unpacked owner,
                                int component)
{
    const Component *own = &owner.model->components[component];

    if (own->name || own->title)
        return own->name ? own->name : own->title;

    const List *features = top_spellings(runtime, owner, component, MOST_TITLE_PHRASES);

    return features ? join_phrases(taken, features, TITLE_WORDS)
                    : psprintf("component %d", component + 1);
}

const char **component_titles(Runtime *runtime, Unpacked owner)
{
    const Model *model = owner.model;
    Interner *taken = interner_create(runtime, model->rank);
    const char **titles = ALLOCATE(runtime, const char *, model->rank);

    for (int c = 0; c < shown_rank(model); c++)
        if (model->components[c].name && claim(taken, model->components[c].name))
            titles[c] = model->components[c].name;
    for (int c = 0; c < shown_rank(model); c++) {
        if (titles[c])
            continue;
        titles[c] = wanted_title(runtime, taken, owner, c);
        while (!claim(taken, titles[c]))
            titles[c] = psprintf("%s (%d)", titles[c], c + 1);
    }
    interner_release(taken);
    return titles;
}
