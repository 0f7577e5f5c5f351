#include "postgres.h"

#include "mb/pg_wchar.h"
#include "port/pg_bitutils.h"
#include "utils/builtins.h"

#include "core/data/random.h"
#include "miscadmin.h"
#include "scan/stages/stage.h"
#include "score/themes/theme.h"
#include <math.h>

#define EXAMPLE_CHARACTERS 300

/* Enough to tell which phrases are common, within a bound on the sum over all themes. */
#define MOST_DRAWN 400
#define FEWEST_DRAWN 10
#define ALL_DRAWN 8000

/* Texts whose signatures differ in fewer bits say much the same. Unrelated ones differ in half. */
#define DIFFERENT_BITS 15

Picks picks_create(Runtime *runtime, int32 capacity)
{
    return (Picks){ALLOCATE(runtime, Member, capacity), capacity};
}

Theme *themes_create(Runtime *runtime, int count, int32 n_examples)
{
    Theme *themes = ALLOCATE(runtime, Theme, count);

    for (int t = 0; t < count; t++) {
        themes[t].typical = picks_create(runtime, n_examples > 0 ? 2 * n_examples + 24 : 0);
        themes[t].drawn =
            picks_create(runtime, Max(FEWEST_DRAWN, Min(MOST_DRAWN, ALL_DRAWN / count)));
    }
    return themes;
}

static int compare_members(const void *one, const void *other)
{
    const Member *a = one, *b = other;

    return a->merit != b->merit ? (a->merit > b->merit ? -1 : 1) : strcmp(a->id, b->id);
}

void picks_sort(const Picks *picks)
{
    qsort(picks->members, picks->count, sizeof(Member), compare_members);
}

static bool would_enter(const Picks *picks, const Member *member)
{
    return picks->count < picks->capacity ||
           (picks->count > 0 && compare_members(member, &picks->members[picks->worst]) < 0);
}

static char *copy_string(Runtime *runtime, const char *string)
{
    return memcpy(ALLOCATE(runtime, char, strlen(string) + 1), string, strlen(string));
}

/* Adds a member in the place of the worst. Of members with one signature, only the best stays. */
static void pick(Runtime *runtime, Picks *picks, Member member)
{
    int32 place = member.signature ? 0 : picks->count;

    while (place < picks->count && picks->members[place].signature != member.signature)
        place++;
    if (place < picks->count && compare_members(&member, &picks->members[place]) >= 0)
        return;
    if (place == picks->count)
        place = picks->count < picks->capacity ? picks->count++ : picks->worst;
    member.id = copy_string(runtime, member.id);
    member.text = member.text ? copy_string(runtime, member.text) : NULL;
    RELEASE(runtime, picks->members[place].id);
    RELEASE(runtime, picks->members[place].text);
    picks->members[place] = member;
    for (int32 i = 0; picks->count == picks->capacity && i < picks->count; i++)
        if (compare_members(&picks->members[i], &picks->members[picks->worst]) > 0)
            picks->worst = i;
}

/* Each bit is the sign of the sample's product with a random vector (Charikar). */
static uint64 signature_of(const Sample *sample)
{
    double products[64] = {0};
    uint64 signature = 1;

    for (int32 i = 0; i < sample->count; i++) {
        uint64 signs = random_branch(0, sample_feature(sample, i));

        for (int bit = 0; bit < 64; bit++)
            products[bit] += signs >> bit & 1 ? sample_value(sample, i) : -sample_value(sample, i);
    }
    for (int bit = 0; bit < 64; bit++)
        signature |= (uint64)(products[bit] > 0) << bit;
    return signature;
}

/* Texts with the same features count as one, or a text that is often repeated would make the
 * phrases. */
static uint64 print_of(const Sample *sample)
{
    uint64 print = 0;

    for (int32 i = 0; i < sample->count; i++)
        print = random_branch(print, sample_feature(sample, i));
    return print;
}

static Member member_of(const Dataset *dataset, int32 sample, double merit)
{
    return (Member){merit, .id = (char *)dataset->ids[sample],
                    .text = dataset->texts ? (char *)dataset->texts[sample] : NULL,
                    .measure = dataset->facets ? dataset->facets[sample].measure : NAN};
}

void picks_offer(Runtime *runtime, Picks *picks, const Dataset *dataset, int32 sample, double merit)
{
    Member member = member_of(dataset, sample, merit);

    if (would_enter(picks, &member)) {
        member.signature = member.text ? signature_of(&dataset->matrix.samples[sample]) : 0;
        pick(runtime, picks, member);
    }
}

void theme_add(Runtime *runtime, Theme *theme, const Dataset *dataset, int32 sample,
               double typicality)
{
    Member drawn = member_of(dataset, sample, draw_of(dataset->ids[sample], 0));

    theme->n_samples++;
    picks_offer(runtime, &theme->typical, dataset, sample, typicality);
    if (drawn.text && would_enter(&theme->drawn, &drawn)) {
        drawn.signature = print_of(&dataset->matrix.samples[sample]);
        pick(runtime, &theme->drawn, drawn);
    }
}

static int shown_bytes(const Member *member)
{
    return pg_mbcharcliplen(member->text, (int)strlen(member->text), EXAMPLE_CHARACTERS);
}

static bool differs_from(const Member *member, const Member *chosen, int32 count, int least_bits)
{
    for (const Member *other = chosen; member->text && other < chosen + count; other++)
        if (pg_popcount64(member->signature ^ other->signature) < least_bits ||
            (shown_bytes(member) == shown_bytes(other) &&
             memcmp(member->text, other->text, shown_bytes(member)) == 0))
            return false;
    return true;
}

int32 theme_choose_examples(Theme *theme, int32 most)
{
    Member *members = theme->typical.members;
    int32 count = 0;

    picks_sort(&theme->typical);

    /* Those that are merely like an example come only if there are no others. */
    for (int least_bits = DIFFERENT_BITS; least_bits >= 0; least_bits -= DIFFERENT_BITS) {
        for (int32 i = count; i < theme->typical.count && count < most; i++) {
            Member member = members[i];

            if (differs_from(&member, members, count, least_bits)) {
                memmove(members + count + 1, members + count, sizeof(Member) * (i - count));
                members[count++] = member;
            }
            CHECK_FOR_INTERRUPTS();
        }
    }
    return count;
}

Datum example_text(const Member *member)
{
    return PointerGetDatum(cstring_to_text_with_len(member->text, shown_bytes(member)));
}
