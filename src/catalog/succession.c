#include "postgres.h"

#include "catalog/succession.h"
#include "score/open_model.h"
#include "train/following.h"

/* A model, with its own stamp in its ancestry. */
typedef struct Relative {
    OpenModel *open; /* NULL if there is no active version */
    Ancestry ancestry;
} Relative;

static Relative relative_of(Job *job, Datum value)
{
    OpenModel *open = model_open(job, value, NULL, SECTION(LABELS) | SECTION(ANCESTRY));

    return (Relative){open,
                      ancestry_including(&job->runtime, open->model->ancestry, open->model->stamp)};
}

static Relative active_relative(Job *job, const NamedModel *named)
{
    Version active = version_read_latest(named, ACTIVE_VERSION);

    return active.exists ? relative_of(job, active.model) : (Relative){0};
}

static bool descends_from(const Relative *later, const Relative *earlier)
{
    return ancestry_has(&later->ancestry, earlier->open->model->stamp);
}

static bool is_whole_fit(const Relative *relative)
{
    return relative->ancestry.last_fit == relative->open->model->stamp;
}

static bool are_related(const Relative *active, const Relative *next)
{
    return active->open && active->ancestry.first_fit == next->ancestry.first_fit;
}

/* An edit of a model that has since been replaced is out of date too, though it is no relative. */
static void note_replacement(const Relative *active, const Relative *next, Recipe *recipe)
{
    if (active->open && !are_related(active, next))
        recipe->replaced = (int32)active->ancestry.first_fit;
}

static void follow_edits(const Relative *active, const Relative *next, Recipe *recipe)
{
    if (active->open && active->ancestry.last_edit != next->ancestry.last_edit)
        follow_components(active->open, next->open, &recipe->fit);
}

static void refuse_out_of_date(const NamedModel *named, const char *what, const char *remedy)
{
    ereport(
        ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE), errmsg("%s is out of date", what),
        errdetail(
            "The active version of %s has learned rows, names or edits since, which would be lost.",
            named->name),
        errhint("%s To discard what was learned, store it with nnmf.save().", remedy));
}

void settings_for_adopted(Job *job, const NamedModel *named, Datum model, Recipe *recipe)
{
    Relative active = active_relative(job, named), next = relative_of(job, model);
    bool is_related = are_related(&active, &next);

    /* A first fit has nothing from any version, and an earlier whole fit is a roll-back. */
    if (next.open->model->ancestry.count > 0 &&
        (is_related ? !descends_from(&next, &active) &&
                          !(is_whole_fit(&next) && descends_from(&active, &next))
                    : recipe->replaced == (int32)next.ancestry.first_fit))
        refuse_out_of_date(named, "the model",
                           "Make it again from nnmf.load(), or roll back with nnmf.activate().");
    note_replacement(&active, &next, recipe);
    if (is_related && active.ancestry.last_given == next.ancestry.last_given)
        follow_components(active.open, next.open, &recipe->fit);
    else
        recipe->fit = arguments_of_model(next.open->model);
}

void settings_for_version(Job *job, const NamedModel *named, Version version, Recipe *recipe)
{
    Relative active = active_relative(job, named), next = relative_of(job, version.model);
    bool is_candidate = list_member_int(recipe->candidates, version.number);
    bool is_refresh = is_whole_fit(&next) && (next.ancestry.last_given != next.ancestry.last_fit ||
                                              next.open->model->ancestry.count == 0);

    if (is_candidate && active.open && !descends_from(&next, &active) &&
        (version.number <= recipe->last_outdated || (!is_refresh && are_related(&active, &next))))
        refuse_out_of_date(named, psprintf("version %d", version.number),
                           "Refresh or update again.");
    if (!is_candidate || are_related(&active, &next))
        follow_edits(&active, &next, recipe);
    if (!is_candidate)
        return;
    /* A later whole fit has seen all that this one has. */
    recipe->last_outdated =
        Max(recipe->last_outdated,
            is_whole_fit(&next) ? version.number : llast_int(recipe->candidates));
    recipe->candidates = list_delete_int(list_copy(recipe->candidates), version.number);
}

void settings_for_saved(Job *job, const NamedModel *named, Datum model, Recipe *recipe)
{
    Relative active = active_relative(job, named), next = relative_of(job, model);

    note_replacement(&active, &next, recipe);
    if (are_related(&active, &next) && (active.ancestry.last_fit == next.ancestry.last_fit ||
                                        active.ancestry.last_edit != next.ancestry.last_edit))
        follow_components(active.open, next.open, &recipe->fit);
}

void settings_for_replacement(Job *job, const NamedModel *named, Recipe *recipe)
{
    Relative active = active_relative(job, named);

    recipe->candidates = named->recipe.candidates;
    note_replacement(&active, &(Relative){0}, recipe);
}
