#include "postgres.h"

#include "core/linalg/gram.h"
#include "core/linalg/linkage.h"
#include "model/features.h"
#include "model/titles.h"
#include "score/themes/tree.h"

/* Components form a group if what sets them apart from the others has this mean cosine. */
#define LEAST_COSINE 0.08

/* A group's title takes a second feature if that has this part of the first one's merit. */
#define SECOND_FEATURE 0.6
#define LONGEST_PARTICLE 2

/* For each component in sight, how far each feature is above its mean over them all. */
static Factor marks_of(Runtime *runtime, Unpacked owner)
{
    int rank = shown_rank(owner.model);
    Factor marks = factor_create(runtime, owner.model->n_features, rank, DOUBLE);
    double norms[MAX_RANK];

    component_norms(runtime, &owner.basis->values, norms);
    for (int32 i = 0; i < marks.count; i++) {
        double *row = factor_row(&marks, i), mean = 0;

        for (int c = 0; c < rank; c++)
            mean += row[c] =
                norms[c] > 0 ? pow(fmax(0, factor_get(&owner.basis->values, i, c)) / norms[c], 0.75)
                             : 0;
        for (int c = 0; c < rank; c++)
            row[c] = feature_is_mute(owner.model, i) ? 0 : row[c] - mean / (rank + 2);
        CHECK_FOR_INTERRUPTS();
    }
    return marks;
}

static int group_components(Runtime *runtime, const Factor *marks, int *groups)
{
    Factor cosines = cosines_of_components(runtime, marks);
    double sizes[MAX_RANK];

    for (int c = 0; c < marks->rank; c++)
        sizes[c] = 1;
    return group_by_linkage(runtime, &cosines, sizes, LEAST_COSINE, groups);
}

/* A word with the particle that ends a phrase after it in some title, as "up" does after "top". */
static const char *with_particle(const Model *model, const char *word)
{
    for (int c = 0; c < model->rank; c++) {
        const char *title = model->components[c].title,
                   *found = title ? strstr(psprintf(" %s,", title), psprintf(" %s ", word)) : NULL;
        int length = found ? (int)strcspn(found + 1, ",") : 0;

        if (found && length <= (int)strlen(word) + 1 + LONGEST_PARTICLE)
            return pnstrdup(found + 1, length);
    }
    return word;
}

/* The features that do most to make the members alike. */
static const char *group_title(Runtime *runtime, const Model *model, const Factor *marks,
                               const int *groups, int group, Interner *taken)
{
    Ranking best = ranking_create(runtime, MOST_TITLE_PHRASES);
    List *features = NIL;

    for (int32 i = 0; i < marks->count; i++) {
        double sum = 0, products = 0;

        for (int c = 0; c < marks->rank; c++) {
            double mark = groups[c] == group ? fmax(0, factor_get(marks, i, c)) : 0;

            products += sum * mark;
            sum += mark;
        }
        if (products > 0)
            ranking_offer(&best, sqrt(products), i);
        CHECK_FOR_INTERRUPTS();
    }
    ranking_sort(&best);
    for (int i = 0; i < best.count; i++)
        features = lappend(
            features, (char *)with_particle(model, feature_display(model, best.items[i].index)));

    const char *title =
        features
            ? join_phrases(
                  taken, features,
                  best.count > 1 && best.items[1].value >= SECOND_FEATURE * best.items[0].value ? 2
                                                                                                : 1)
            : "others";

    (void)interner_add_string(taken, title);
    return title;
}

static int compare_nodes(const void *one, const void *other)
{
    const TreeNode *a = one, *b = other;

    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : a->number - b->number;
}

static void add_branch(Tree *tree, const TreeNode *sorted, int count, int32 parent)
{
    for (const TreeNode *node = sorted; node < sorted + count; node++) {
        if (node->parent == parent) {
            tree->nodes[tree->count++] = *node;
            add_branch(tree, sorted, count, node->number);
        }
    }
}

Tree model_tree(OpenModel *open)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    int rank = shown_rank(model), groups[MAX_RANK], count = rank + 1;
    Factor marks = marks_of(runtime, model_unpacked(open));
    int n_groups = group_components(runtime, &marks, groups);
    const char **titles = model_titles(open);
    TreeNode *nodes = ALLOCATE(runtime, TreeNode, 2 * rank + 1);
    Tree tree = {0, ALLOCATE(runtime, TreeNode, 2 * rank + 1)};
    Interner *taken = interner_create(runtime, 0);

    nodes[rank] = (TreeNode){rank + 1, 0, "all"};
    for (int c = 0; c < rank; c++) {
        nodes[c] = (TreeNode){c + 1, rank + 1, titles[c], model->components[c].share};
        nodes[rank].share += nodes[c].share;
    }
    for (int group = 0; n_groups > 1 && group < n_groups; group++) {
        int n_members = 0;

        for (int c = 0; c < rank; c++)
            n_members += groups[c] == group;
        if (n_members == 1)
            continue;
        nodes[count] = (TreeNode){count + 1, rank + 1,
                                  group_title(runtime, model, &marks, groups, group, taken)};
        for (int c = 0; c < rank; c++) {
            if (groups[c] == group) {
                nodes[c].parent = count + 1;
                nodes[count].share += nodes[c].share;
            }
        }
        count++;
    }
    qsort(nodes, count, sizeof(TreeNode), compare_nodes);
    add_branch(&tree, nodes, count, 0);
    return tree;
}
