#include "postgres.h"

#include "miscadmin.h"
#include "train/following.h"
#include "train/lineage.h"

typedef struct Following {
    const Model *from, *to;
    bool goes_back; /* then what the earlier model lacks may have been asked for since, and stays */
    int partners[MAX_RANK]; /* by component of the second model */
} Following;

static int heir_of(const Following *self, int component)
{
    for (int c = 0; c < shown_rank(self->to); c++)
        if (self->partners[c] == component)
            return c;
    return UNMATCHED;
}

static List *follow_fixed(const Following *self, List *wanted)
{
    List *fixed = NIL;
    bool may_unfix = !self->goes_back;
    ListCell *number;

    /* No version would remember that such a component was fixed. */
    foreach (number, wanted)
        if (lfirst_int(number) <= shown_rank(self->from) &&
            !self->from->components[lfirst_int(number) - 1].is_fixed &&
            heir_of(self, lfirst_int(number) - 1) == UNMATCHED)
            ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                    errmsg("the settings fix component %d, which this model does not have",
                           lfirst_int(number)),
                    errhint("Take it out of the option \"fixed\" with nnmf.alter_model()."));
    /* Going back unfixes a component only if that undoes its merge with a fixed one. */
    for (int c = 0; c < shown_rank(self->to); c++)
        may_unfix |= self->partners[c] == UNMATCHED && self->to->components[c].is_fixed;
    for (int c = 0; c < shown_rank(self->to); c++) {
        int partner = self->partners[c];
        bool is_fixed = self->to->components[c].is_fixed;

        if (partner != UNMATCHED &&
            (self->from->components[partner].is_fixed == is_fixed || (!is_fixed && !may_unfix)))
            is_fixed = list_member_int(wanted, partner + 1);
        fixed = is_fixed ? lappend_int(fixed, c + 1) : fixed;
    }
    return fixed;
}

static bool has_word(Strings words, const char *word)
{
    CHECK_FOR_INTERRUPTS();
    for (int32 i = 0; i < words.count; i++)
        if (strcmp(words.items[i], word) == 0)
            return true;
    return false;
}

static Strings follow_words(Strings wanted, Strings from, Strings to)
{
    Strings words = {0, palloc(sizeof(char *) * (wanted.count + to.count))};

    for (int32 i = 0; i < wanted.count; i++)
        if (!has_word(from, wanted.items[i]) || has_word(to, wanted.items[i]))
            words.items[words.count++] = wanted.items[i];
    for (int32 i = 0; i < to.count; i++)
        if (!has_word(from, to.items[i]) && !has_word(words, to.items[i]))
            words.items[words.count++] = to.items[i];
    return words;
}

static Topics follow_seeds(const Following *self, Topics wanted)
{
    Topics topics = {0, palloc(sizeof(Topic) * (wanted.count + shown_rank(self->to)))};
    bool is_listed[MAX_RANK] = {0};

    for (const Topic *topic = wanted.items; topic < wanted.items + wanted.count; topic++) {
        int old = component_named(self->from, topic->name),
            c = component_named(self->to, topic->name);
        const Component *from = old == UNMATCHED ? &(Component){0} : &self->from->components[old];

        c = c == UNMATCHED && old != UNMATCHED ? heir_of(self, old) : c;
        if (c != UNMATCHED && self->to->components[c].name && !is_listed[c] &&
            (self->to->components[c].is_seeded || !from->is_seeded)) {
            topics.items[topics.count++] =
                (Topic){self->to->components[c].name,
                        follow_words(topic->words, from->seeds, self->to->components[c].seeds)};
            is_listed[c] = true;
        } else if ((c == UNMATCHED && !from->is_seeded) ||
                   (self->goes_back && (c == UNMATCHED || !is_listed[c]))) {
            topics.items[topics.count++] = *topic;
        }
    }
    for (int c = 0; c < shown_rank(self->to); c++) {
        const Component *own = &self->to->components[c];
        int old = own->is_seeded ? component_named(self->from, own->name) : UNMATCHED;

        old = old == UNMATCHED ? self->partners[c] : old;
        if (own->is_seeded && !is_listed[c] &&
            (old == UNMATCHED || !self->from->components[old].is_seeded))
            topics.items[topics.count++] = (Topic){own->name, own->seeds};
    }
    return topics;
}

static bool is_steered(const Model *model)
{
    bool is_any = false;

    for (int c = 0; c < shown_rank(model); c++)
        is_any |= model->components[c].is_fixed || model->components[c].is_seeded;
    return is_any;
}

void follow_components(OpenModel *from, OpenModel *to, FitArguments *arguments)
{
    Following self = {from->model, to->model};
    Options options = options_parse(arguments->options);
    bool had_seeds = options.seed_words.count > 0;
    int rank = arguments->has_rank ? arguments->rank : options.seed_words.count;

    model_need(from, SECTION(COMPONENTS) | SECTION(ANCESTRY));
    model_need(to, SECTION(COMPONENTS) | SECTION(FOUND_RANK));
    self.goes_back = ancestry_has(&self.from->ancestry, self.to->stamp);
    /* A rank that has been altered since is the owner's last word. */
    if (rank == shown_rank(self.from) && rank != shown_rank(self.to)) {
        arguments->has_rank = true;
        arguments->rank = shown_rank(self.to);
    }
    if (!had_seeds && !options.fixed && !is_steered(self.to))
        return;

    Unpacked earlier = model_unpacked(from), later = model_unpacked(to);
    const ComponentMatch *matches = models_are_comparable(self.from, self.to)
                                        ? trace_components(&to->job->runtime, earlier, later)
                                        : NULL;

    for (int c = 0; c < shown_rank(self.to); c++)
        self.partners[c] = matches ? matches[c].partner : UNMATCHED;
    options.fixed = follow_fixed(&self, options.fixed);
    options.seed_words = follow_seeds(&self, options.seed_words);
    if (!arguments->has_rank && had_seeds && options.seed_words.count != rank &&
        self.to->found.rank == 0) {
        arguments->has_rank = true;
        arguments->rank = rank;
    }
    arguments->options = options_merge(
        arguments->options,
        parse_stored_json(options_replace(options_replace("{}", &options, OPTION_FIXED), &options,
                                          OPTION_SEED_WORDS)));
}
