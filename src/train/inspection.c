#include "postgres.h"

#include "catalog/pg_type.h"
#include "core/data/ranking.h"
#include "input/text/ascii.h"
#include "input/weighting.h"
#include "miscadmin.h"
#include "train/inspection.h"
#include "train/options/table.h"

/* A column is drowned at this part of the largest one's size. A wide table may have a few such. */
#define DROWNED_SIZE 0.1
#define LEAST_DROWNED_PART 0.25

/* At this part, even one column is worth a change of scale. */
#define LOST_SIZE 0.001

/* Counts have a long tail if a hundredth of them have this part of all squares. Words have half. */
#define TAIL 100
#define TAIL_SQUARES 0.7

/* The default l2_scores grows with the known part of the entries, and with the unknowns for each.
 */
#define RIDGE 0.7

/* Takes "id", "order_id", "Order ID" and "orderId", but not "paid". */
static bool is_named_as_id(const char *name)
{
    const char *ending = name + Max(strlen(name), strlen("id")) - strlen("id");

    if (ending == name || !column_is_named(ending, "id"))
        return column_is_named(name, "id");
    return is_one_of(ending[-1], "_ ") || (*ending == 'I' && ending[-1] == lowered(ending[-1]));
}

static bool has_digits(Strings words)
{
    for (int32 i = 0; i < words.count; i++)
        if (strpbrk(words.items[i], "0123456789"))
            return true;
    return false;
}

static void refuse_id(const Layout *layout, const char *detail)
{
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the first column, \"%s\", does not look like an id", layout->id.name),
            errdetail("%s", detail),
            errhint("Put the id first, or number the rows: SELECT row_number() OVER (), * FROM ... "
                    "If it is the id, name it so with AS id."));
}

/* A measurement that stands first would be lost to the fit, and the id might become a feature. */
static void check_id(const Layout *layout, const Dataset *dataset)
{
    const BlockColumns *block = layout->blocks;
    Oid type = layout->id.type;

    if (is_named_as_id(layout->id.name))
        return;
    for (const Column *each = block->columns; each < block->columns + block->n_columns; each++)
        if (block->form == FORM_NUMBERS ? is_named_as_id(each->name) && each->type != BOOLOID
                                        : column_is_named(each->name, "id"))
            refuse_id(layout, psprintf("The column \"%s\" would be read as data.", each->name));
    for (int32 b = 1; b < layout->input.count; b++)
        if (layout->input.items[b].kind == KIND_NUMBER &&
            column_is_named(layout->blocks[b].columns->name, "id"))
            refuse_id(layout, psprintf("The column \"%s\" would be read as data.",
                                       layout->blocks[b].columns->name));
    if (type == MONEYOID)
        refuse_id(layout, "It is an amount of money.");
    if ((!is_dense(&layout->input) && !find_block(&layout->input, KIND_NUMBER)) ||
        (type != FLOAT4OID && type != FLOAT8OID && type != NUMERICOID))
        return;
    for (int32 j = 0; j < dataset->matrix.n_samples; j++)
        if (fmod(strtod(dataset->ids[j], NULL), 1) != 0)
            refuse_id(layout, psprintf("It has the value %s.", dataset->ids[j]));
}

void refuse_misread_columns(const Layout *layout, const Options *options, const Dataset *dataset)
{
    check_id(layout, dataset);
    if (dataset->column_of_numbers && !option_is_given(options, OPTION_KEEP_STOP_WORDS) &&
        !has_digits(options->keep_words))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("text column \"%s\" holds numbers", dataset->column_of_numbers),
                errhint("Cast it to a number, or leave it out. To read them as words, give the "
                        "option \"keep_stop_words\": true."));
}

bool weighting_is_open(const Layout *layout, const Options *options)
{
    const Family *family = options->method->family;
    const Rules *rules = &options->rules;

    return !option_is_settled(options, OPTION_WEIGHTING) && !family->scales_features &&
           family->rank != RANK_OF_SAMPLES && rules->missing == MISSING_ERROR &&
           rules->objective.loss != LOSS_KL &&
           (layout->blocks->form == FORM_NUMBERS || find_block(&layout->input, KIND_SPARSE));
}

static bool has_drowned_columns(Runtime *runtime, const Matrix *matrix)
{
    const double *sizes = matrix_feature_sizes(runtime, matrix);
    double largest = 0;
    int32 n_used = 0, n_drowned = 0;

    for (int32 i = 0; i < matrix->n_features; i++)
        largest = fmax(largest, sizes[i]);
    for (int32 i = 0; i < matrix->n_features; i++) {
        if (sizes[i] > 0 && sizes[i] < LOST_SIZE * largest)
            return true;
        n_used += sizes[i] > 0;
        n_drowned += sizes[i] > 0 && sizes[i] < DROWNED_SIZE * largest;
    }
    return n_drowned > 0 && n_drowned >= LEAST_DROWNED_PART * n_used;
}

static bool has_long_tail(Runtime *runtime, const Matrix *matrix)
{
    Ranking tail = ranking_create(runtime, smaller(PG_INT32_MAX, matrix_stored(matrix) / TAIL));
    double norm = matrix_summarize(runtime, matrix).norm, squares = 0;

    for (int32 j = 0; tail.capacity > 0 && norm > 0 && j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];

        for (const Entry *entry = sample->entries; entry < sample->entries + sample->count; entry++)
            if (tail.count < tail.capacity || entry->value / norm > tail.items->value)
                ranking_offer(&tail, entry->value / norm, 0);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < tail.count; i++)
        squares += tail.items[i].value * tail.items[i].value;
    RELEASE(runtime, tail.items);
    return squares > TAIL_SQUARES;
}

Weighting weighting_needed(Runtime *runtime, const Matrix *matrix)
{
    if (matrix->dense)
        return has_drowned_columns(runtime, matrix) ? WEIGHTING_SCALE : WEIGHTING_NONE;

    /* Unequal sample weights are meant, and must not pass for a tail of counts. */
    Matrix unweighted = *matrix;

    unweighted.weights = NULL;
    return has_long_tail(runtime, &unweighted) && matrix_count_fractions(matrix) == 0
               ? WEIGHTING_CHOSEN_LOG_TFIDF
               : WEIGHTING_NONE;
}

void choose_weighting(Options *options, Weighting weighting, bool is_new)
{
    options->rules.input.items->weighting = weighting;
    options->weighting = named_weighting(weighting);
    options->found |= BIT(OPTION_WEIGHTING);
    if (is_new && weighting != WEIGHTING_NONE)
        ereport(NOTICE,
                errmsg("a few large %s would drown the others, so the weighting is \"%s\"",
                       weighting == WEIGHTING_SCALE ? "columns" : "counts",
                       option_specs[OPTION_WEIGHTING].choices[options->weighting]),
                errhint("To fit the values as they are, give the option \"weighting\": \"none\"."));
}

void choose_l2_scores(Options *options, const Matrix *matrix, int rank)
{
    if (options->rules.missing != MISSING_ABSENT || option_is_given(options, OPTION_L2_SCORES) ||
        !method_takes(options->method, &option_specs[OPTION_L2_SCORES]))
        return;

    double size = (double)matrix->n_features * matrix->n_samples,
           known = (double)matrix_stored(matrix);

    if (matrix->gaps)
        known -= (double)matrix_stored(
            &(Matrix){.n_samples = matrix->n_samples, .samples = matrix->gaps});

    double density = known / size,
           freedom = (double)rank * ((double)matrix->n_features + matrix->n_samples) / known;

    options->rules.objective.l2_scores =
        RIDGE * density * (1 - density) * fmin(0.5, freedom / (1 + freedom));
}
