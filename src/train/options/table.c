#include "postgres.h"

#include "train/options/table.h"
#include "util/names.h"

/* With this many documents, a word that is in only one of them is noise. */
#define MANY_DOCUMENTS 100

#define MAX_ITERATIONS 1000000

static bool extrapolates(const Options *options)
{
    const Method *solver = local_method(options)->solvers[options->rules.objective.loss];

    return solver && solver->extrapolates;
}

/* Sparse data leaves most of ‖A‖ unexplained, so real progress shows little in the error. */
static bool extrapolates_sparse(const Options *options)
{
    return extrapolates(options) && !is_dense(&options->rules.input);
}

/* A pass costs as much as reading the table, so it must gain more than a step in memory. */
static bool scans(const Options *options)
{
    return options->execution == EXECUTION_SCAN;
}

static bool scans_sparse(const Options *options)
{
    return scans(options) && !is_dense(&options->rules.input);
}

static bool has_documents(const Options *options)
{
    return has_text(&options->rules.input);
}

static bool has_many_documents(const Options *options)
{
    return has_documents(options) && options->total_count >= MANY_DOCUMENTS;
}

static bool lacks_labels(const Options *options)
{
    return !options->labelled;
}

static bool has_row_genes(const Options *options)
{
    return options->scheme == SCHEME_ROWS;
}

#define FIELD(key, field) .name = (key), .offset = offsetof(Options, field)
#define INTEGER(key, field, low, high)                                                             \
    FIELD(key, field), .type = TYPE_INTEGER, .minimum = (low), .maximum = (high)
#define NUMBER(key, field, low, high)                                                              \
    FIELD(key, field), .type = TYPE_NUMBER, .minimum = (low), .maximum = (high)
#define CHOICE(key, field, ...)                                                                    \
    FIELD(key, field), .type = TYPE_CHOICE, .choices = NAMES(__VA_ARGS__)

/* clang-format off */
const OptionSpec option_specs[N_OPTIONS] = {
    [OPTION_SEED] = {
        INTEGER("seed", seed, -0x1p53 + 1, 0x1p53 - 1), .defaults = {{"0"}},
        .group = TAKES_SAMPLES,
        .description = "Decides all that is random, folds too."},
    [OPTION_INIT] = {
        CHOICE("init", init, "nndsvd", "random"), .group = TAKES_STARTS,
        .defaults = {{"random"}},
        .default_text = "nndsvd for hals, ganmf and mixture, else random",
        .description = "The first start: nndsvd or random. Further starts are random."},
    [OPTION_TOLERANCE] = {
        NUMBER("tolerance", tolerance, 0, 1), .group = TAKES_STOPPING,
        .defaults = {{"0.0001"}, {"0.0005", extrapolates}, {"0.00001", extrapolates_sparse},
                     {"0.001", scans}, {"0.0001", scans_sparse}},
        .default_text = "0.0001; for least squares by hals and ganmf, 0.0005 on dense data and "
                        "0.00001 on other data; with scan, 0.001 and 0.0001",
        .description = "Stop when the error's relative fall per iteration is below this; 0 never "
                       "stops early. For mixture it is 0.00002. For linear it bounds the "
                       "gradient, and is 0.2."},
    [OPTION_MAX_ITERATIONS] = {
        INTEGER("max_iterations", max_iterations, 1, MAX_ITERATIONS), .defaults = {{"2000"}},
        .group = TAKES_STOPPING,
        .description = "Stop after this many iterations, with a warning."},
    [OPTION_RESTARTS] = {
        INTEGER("restarts", restarts, 1, 10000), .defaults = {{"1"}}, .group = TAKES_STARTS,
        .description = "Fit from this many starts, and keep the best."},
    [OPTION_VERBOSE] = {
        FIELD("verbose", verbose), .type = TYPE_BOOLEAN, .defaults = {{"false"}},
        .description = "Send notices with the phase, iteration, error and time."},
    [OPTION_NEGATIVES] = {
        CHOICE("negatives", rules.negatives, "error", "clip", "allow"), .defaults = {{"error"}},
        .description = "What a negative value does: error, clip (to zero) or allow (not with mu "
                       "or kl; the default for linear)."},
    [OPTION_MISSING] = {
        CHOICE("missing", rules.missing, "error", "ignore", "absent"), .group = TAKES_MISSING,
        .not_for = BIT(KIND_DOCUMENT),
        .defaults = {{"error"}},
        .description = "What a NULL value is: an error, or with ignore unknown. With absent, so "
                       "is every pair that a sparse source leaves out."},
    [OPTION_WEIGHTING] = {
        CHOICE("weighting", weighting, "none", "tfidf", "log_tfidf", "scale"),
        .defaults = {{"none"}, {"log_tfidf", has_documents}},
        .default_text = "log_tfidf for documents and long-tailed counts, scale for unlike columns, else none",
        .description = "How values become entries of the matrix: none, tfidf, log_tfidf or scale."},
    [OPTION_SAMPLE_WEIGHTING] = {
        CHOICE("sample_weighting", sample_weighting, "none", "ncw"), .defaults = {{"none"}},
        .group = TAKES_NCW,
        .description = "For clustering, ncw weighs samples of large clusters less while the "
                       "basis is fitted."},
    [OPTION_SAMPLE_WEIGHT] = {
        FIELD("sample_weight", rules.sample_weight), .type = TYPE_STRING,
        .group = TAKES_WEIGHTS,
        .description = "The source's column that says how many times a sample counts."},
    [OPTION_CLASS_WEIGHT] = {
        CHOICE("class_weight", class_weight, "none", "balanced"), .group = TAKES_COSTS,
        .defaults = {{"none"}},
        .description = "With balanced, every label has the same total weight."},
    [OPTION_REGULARIZATION] = {
        NUMBER("regularization", regularization, 1e-6, 1e9), .group = TAKES_COSTS,
        .defaults = {{"1"}},
        .description = "Larger gives smaller weights, which follow single samples less."},
    [OPTION_SEED_WORDS] = {
        FIELD("seed_words", seed_words), .type = TYPE_TOPICS, .not_for = BIT(KIND_DENSE),
        .group = TAKES_STEERING,
        .description = "Components to ask for, by name: {\"lost card\": [\"lost\", \"stolen\"]}."},
    [OPTION_FIXED] = {
        FIELD("fixed", fixed), .type = TYPE_COMPONENTS, .group = TAKES_STEERING,
        .description = "For refit and refresh, the components whose weights must not change: "
                       "[1, 4]."},
    [OPTION_DECAY] = {
        NUMBER("decay", decay, 0, 1), .group = TAKES_DECAY,
        .defaults = {{"1"}},
        .description = "For update, what has been learned is first multiplied by this."},
    [OPTION_MIN_SAMPLES] = {
        INTEGER("min_samples", min_samples, 1, 0x1p53 - 1), .group = TAKES_SAMPLES,
        .defaults = {{"1"}},
        .description = "Fewer samples are an error, so that a half-loaded table makes no model."},
    [OPTION_CATEGORIES] = {
        FIELD("categories", rules.categories), .type = TYPE_STRINGS, .group = TAKES_COSTS,
        .description = "An array of the columns whose values are whole names, and not text or "
                       "quantities."},
    [OPTION_LANGUAGE] = {
        FIELD("language", rules.text.language), .type = TYPE_STRING, .not_for = ~BIT(KIND_DOCUMENT),
        .default_text = "found from the text",
        .description = "The text search configuration that stems words and drops stop words."},
    [OPTION_BOILERPLATE] = {
        CHOICE("boilerplate", rules.text.boilerplate, "keep", "drop"),
        .not_for = ~BIT(KIND_DOCUMENT),
        .defaults = {{"drop"}}, .default_text = "drop; keep for linear",
        .description = "What becomes of lines that recur among otherwise different documents."},
    [OPTION_STOP_WORDS] = {
        FIELD("stop_words", rules.text.stop_words), .type = TYPE_STRINGS,
        .not_for = ~BIT(KIND_DOCUMENT),
        .description = "An array of further words or phrases to drop, stemmed like the text."},
    [OPTION_KEEP_WORDS] = {
        FIELD("keep_words", keep_words), .type = TYPE_STRINGS,
        .not_for = ~BIT(KIND_DOCUMENT),
        .description = "An array of words that are never dropped, stemmed like the text."},
    [OPTION_KEEP_STOP_WORDS] = {
        FIELD("keep_stop_words", rules.text.keep_stop_words), .type = TYPE_BOOLEAN,
        .not_for = ~BIT(KIND_DOCUMENT), .defaults = {{"false"}}, .default_text = "false; true for linear",
        .description = "Drop no stop word, filler or number, other than those of stop_words."},
    [OPTION_KEEP_ADDRESSES] = {
        FIELD("keep_addresses", rules.text.keep_addresses), .type = TYPE_BOOLEAN,
        .not_for = ~BIT(KIND_DOCUMENT),
        .defaults = {{"false"}}, .default_text = "false; true for linear",
        .description = "Read the words in URLs, @handles and the domains of e-mail addresses."},
    [OPTION_NGRAMS] = {
        INTEGER("ngrams", rules.text.ngrams, 1, 2), .not_for = ~BIT(KIND_DOCUMENT),
        .defaults = {{"1"}},
        .description = "1 for single words; 2, the default for linear, adds pairs of neighbours."},
    [OPTION_PIECES] = {
        FIELD("pieces", rules.text.pieces), .type = TYPE_BOOLEAN, .not_for = ~BIT(KIND_DOCUMENT),
        .defaults = {{"false"}}, .default_text = "false; true for linear",
        .description = "Add short runs of each word's characters, against typos and compounds."},
    [OPTION_MIN_DF] = {
        INTEGER("min_df", pruning.min_df, 1, PG_INT32_MAX), .not_for = BIT(KIND_DENSE),
        .defaults = {{"1"}, {"2", has_many_documents}},
        .default_text = "2 for " CppAsString2(MANY_DOCUMENTS) " or more documents, else 1",
        .description = "Drop the features that are in fewer samples than this."},
    [OPTION_MAX_DF] = {
        NUMBER("max_df", pruning.max_df, 0, 1), .not_for = BIT(KIND_DENSE), .defaults = {{"1.0"}},
        .description = "Drop the features that are in more than this fraction of the samples."},
    [OPTION_MAX_FEATURES] = {
        INTEGER("max_features", pruning.max_features, 1, PG_INT32_MAX), .not_for = BIT(KIND_DENSE),
        .defaults = {{"none"}, {"100000", scans}}, .default_text = "none, or what a router has room for; 100000 with scan",
        .description = "Keep only this many features: those that are in most samples."},
    [OPTION_LOSS] = {
        CHOICE("loss", rules.objective.loss, "frobenius", "kl"), .defaults = {{"frobenius"}},
        .group = TAKES_LOSS,
        .description = "What to minimise: frobenius, the squared error, or kl, the "
                       "Kullback-Leibler divergence."},
    [OPTION_L1_BASIS] = {
        NUMBER("l1_basis", rules.objective.l1_basis, 0, 1000), .defaults = {{"0"}},
        .group = TAKES_PENALTIES,
        .description = "A penalty that gives components fewer features; try 0.01."},
    [OPTION_L1_SCORES] = {
        NUMBER("l1_scores", rules.objective.l1_scores, 0, 1), .defaults = {{"0"}},
        .group = TAKES_PENALTIES,
        .description = "A penalty that gives samples fewer components; try 0.05."},
    [OPTION_L2_SCORES] = {
        NUMBER("l2_scores", rules.objective.l2_scores, 0, 1000), .group = TAKES_RIDGE,
        .default_text = "0; with missing absent, one that suits the data",
        .description = "A penalty that shrinks scores, against overfitting; try 0.01."},
    [OPTION_POPULATION] = {
        INTEGER("population", population, 2, 1000), .defaults = {{"4"}},
        .group = TAKES_BREEDING,
        .description = "How many individuals survive each generation."},
    [OPTION_GENERATIONS] = {
        INTEGER("generations", generations, 1, MAX_ITERATIONS), .group = TAKES_BREEDING,
        .defaults = {{"20"}, {"2000", has_row_genes}},
        .default_text = "20; 2000 with the scheme rows",
        .description = "The most generations to breed."},
    [OPTION_SCHEME] = {
        CHOICE("scheme", scheme, "components", "rows"), .defaults = {{"components"}},
        .group = TAKES_BREEDING,
        .description = "The genes: whole components with hals, or rows with mu as in the paper."},
    [OPTION_NEIGHBORS] = {
        INTEGER("neighbors", rules.neighbors, 0, PG_INT32_MAX),
        .defaults = {{"10"}, {"0", lacks_labels}},
        .description = "How many samples vote. Above 0, the model keeps them as neighbours. 0 "
                       "picks the strongest component, and is the default for linear and "
                       "without labels."},
    [OPTION_METRIC] = {
        CHOICE("metric", rules.metric, "cosine", "l2"),
        .defaults = {{"cosine"}},
        .description = "The distance between scores: cosine or l2."},
    [OPTION_EXECUTION] = {
        CHOICE("execution", execution, "memory", "scan"), .defaults = {{"memory"}},
        .group = TAKES_SAMPLES,
        .description = "With scan, hals, centroid, mixture and linear read the source once per pass and " "never hold all of it."},
    [OPTION_SHARD] = {
        FIELD("shard", rules.shard), .type = TYPE_STRING, .group = TAKES_SHARDS,
        .description = "With scan, the source's column that holds the partition or distribution "
                       "key."},
};
/* clang-format on */

bool input_takes(const InputBlocks *input, const OptionSpec *spec)
{
    return !(spec->not_for & BIT(input->items->kind));
}

/* The option's default for this method and data, or NULL if it has none. */
static const char *default_for(const OptionSpec *spec, const Options *options)
{
    const char *value = spec->defaults[0].value;

    for (int i = 1; i < MAX_DEFAULTS && spec->defaults[i].value; i++)
        value = spec->defaults[i].condition(options) ? spec->defaults[i].value : value;
    for (const char *const *own = local_method(options)->defaults; own && *own; own += 2)
        if (strcmp(own[0], spec->name) == 0 && input_takes(&options->rules.input, spec))
            value = own[1];
    return value;
}

void options_fill_defaults(Options *options)
{
    for (OptionId id = 0; id < N_OPTIONS; id++) {
        const OptionSpec *spec = &option_specs[id];
        const char *value = default_for(spec, options);
        void *field = option_field(options, id);

        if (!value || option_is_settled(options, id))
            continue;
        if (spec->type == TYPE_INTEGER)
            *(int64 *)field = strtoll(value, NULL, 10); /* "none" is 0 */
        else if (spec->type == TYPE_NUMBER)
            *(double *)field = strtod(value, NULL);
        else if (spec->type == TYPE_BOOLEAN)
            *(bool *)field = strcmp(value, "true") == 0;
        else if (spec->type == TYPE_CHOICE)
            *(int32 *)field = choice_by_name(spec->name, spec->choices, value);
        else
            *(const char **)field = value;
    }
}
