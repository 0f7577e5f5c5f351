/* What the options are: their types, ranges, defaults and where they apply. */
#include "postgres.h"

#include "core/fit/solve.h"
#include "train/options/table.h"

const char *const method_names[] = {"from_basis", "hals",     "anls",  "mu", "onmf_l",
                                    "onmf_r",     "centroid", "ganmf", NULL};
const char *const kind_names[] = {"dense", "sparse", "document"};

#define ANY (~UINT64CONST(0))
#define FITTED (ANY & ~BIT(METHOD_NONE))
#define ITERATIVE (FITTED & ~BIT(METHOD_CENTROID))
#define NAMED_FEATURES (ANY & ~BIT(KIND_DENSE))
#define BY_HALS (BIT(METHOD_HALS) | BIT(METHOD_GANMF))

#define DOCUMENTS BIT(KIND_DOCUMENT)

/* With this many documents, a word that is in only one of them is noise. */
#define MANY_DOCUMENTS 100

#define MAX_ITERATIONS 1000000
#define SCAN_FEATURES 100000

#define FIELD(field) .name = #field, .offset = offsetof(Options, field)
#define INTEGER(field, low, high)                                                                  \
    FIELD(field), .type = TYPE_INTEGER, .minimum = (low), .maximum = (high)
#define NUMBER(field, low, high)                                                                   \
    FIELD(field), .type = TYPE_NUMBER, .minimum = (low), .maximum = (high)
#define CHOICE(field, ...)                                                                         \
    FIELD(field), .type = TYPE_CHOICE, .choices = (const char *const[])                            \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

const OptionSpec option_specs[N_OPTIONS] = {
    [OPTION_SEED] =
        {
            INTEGER(seed, -0x1p53 + 1, 0x1p53 - 1),
            .methods = FITTED,
            .kinds = ANY,
            .default_value = "0",
            .description = "Decides all that is random, folds too.",
        },
    [OPTION_INIT] =
        {
            CHOICE(init, "nndsvd", "random"),
            .methods = ITERATIVE,
            .kinds = ANY,
            .default_value = "nndsvd for hals and ganmf, else random",
            .description = "The first start: nndsvd or random. Further starts are random.",
        },
    [OPTION_TOLERANCE] =
        {
            NUMBER(tolerance, 0, 1),
            .methods = ITERATIVE,
            .kinds = ANY,
            .default_value = "0.0001; for least squares by hals and ganmf, 0.0005 on dense data "
                             "and 0.00001 on other data; with scan, 0.001 and 0.0001",
            .description = "Stop when the error's relative fall per iteration is below this; 0 "
                           "never stops early.",
        },
    [OPTION_MAX_ITERATIONS] =
        {
            INTEGER(max_iterations, 1, MAX_ITERATIONS),
            .methods = ITERATIVE,
            .kinds = ANY,
            .default_value = "2000",
            .description = "Stop after this many iterations, with a warning.",
        },
    [OPTION_RESTARTS] =
        {
            INTEGER(restarts, 1, 10000),
            .methods = ITERATIVE,
            .kinds = ANY,
            .default_value = "1",
            .description = "Fit from this many starts, and keep the best.",
        },
    [OPTION_VERBOSE] =
        {
            FIELD(verbose),
            .type = TYPE_BOOLEAN,
            .methods = ANY,
            .kinds = ANY,
            .default_value = "false",
            .description = "Send notices with the phase, iteration, error and time.",
        },
    [OPTION_NEGATIVES] =
        {
            CHOICE(negatives, "error", "clip", "allow"),
            .methods = ANY,
            .kinds = ANY,
            .default_value = "error",
            .description =
                "What a negative value does: error, clip (to zero) or allow (not with mu or kl).",
        },
    [OPTION_MISSING] =
        {
            CHOICE(missing, "error", "ignore", "absent"),
            .methods = BY_HALS | BIT(METHOD_ANLS) | BIT(METHOD_NONE),
            .kinds = ANY & ~DOCUMENTS,
            .default_value = "error",
            .description = "What a NULL value is: an error, or with ignore unknown. With absent, "
                           "so is every pair that a sparse source leaves out.",
        },
    [OPTION_WEIGHTING] =
        {
            CHOICE(weighting, "none", "tfidf", "log_tfidf"),
            .methods = ANY,
            .kinds = ANY,
            .default_value = "log_tfidf for documents, else none",
            .description = "How values become entries of the matrix: none, tfidf or log_tfidf.",
        },
    [OPTION_SAMPLE_WEIGHTING] =
        {
            CHOICE(sample_weighting, "none", "ncw"),
            .methods = ITERATIVE,
            .kinds = ANY,
            .default_value = "none",
            .description = "For clustering, ncw weighs samples of large clusters less while the "
                           "basis is fitted.",
        },
    [OPTION_LANGUAGE] =
        {
            FIELD(language),
            .type = TYPE_STRING,
            .methods = ANY,
            .kinds = DOCUMENTS,
            .default_value = "english",
            .description = "The text search configuration that stems words and drops stop words.",
        },
    [OPTION_STOP_WORDS] =
        {
            FIELD(stop_words),
            .type = TYPE_STRINGS,
            .methods = ANY,
            .kinds = DOCUMENTS,
            .description = "An array of further words to drop, stemmed like the text.",
        },
    [OPTION_NGRAMS] =
        {
            INTEGER(ngrams, 1, 2),
            .methods = ANY,
            .kinds = DOCUMENTS,
            .default_value = "1",
            .description = "1 for single words; 2 adds pairs of neighbouring words.",
        },
    [OPTION_MIN_DF] =
        {
            INTEGER(min_df, 1, PG_INT32_MAX),
            .methods = ANY,
            .kinds = NAMED_FEATURES,
            .default_value = "2 for 100 or more documents, else 1",
            .description = "Drop the features that are in fewer samples than this.",
        },
    [OPTION_MAX_DF] =
        {
            NUMBER(max_df, 0, 1),
            .methods = ANY,
            .kinds = NAMED_FEATURES,
            .default_value = "1.0",
            .description = "Drop the features that are in more than this fraction of the samples.",
        },
    [OPTION_MAX_FEATURES] =
        {
            INTEGER(max_features, 1, PG_INT32_MAX),
            .methods = ANY,
            .kinds = NAMED_FEATURES,
            .default_value = "none; 100000 with scan",
            .description = "Keep only this many features: those that are in most samples.",
        },
    [OPTION_LOSS] =
        {
            CHOICE(loss, "frobenius", "kl"),
            .methods = BY_HALS | BIT(METHOD_MU) | BIT(METHOD_NONE),
            .kinds = ANY,
            .default_value = "frobenius",
            .description = "What to minimise: frobenius, the squared error, or kl, the "
                           "Kullback-Leibler divergence.",
        },
    [OPTION_L1_BASIS] =
        {
            NUMBER(l1_basis, 0, 1000),
            .methods = BY_HALS,
            .kinds = ANY,
            .default_value = "0",
            .description = "A penalty that gives components fewer features; try 0.01.",
        },
    [OPTION_L1_SCORES] =
        {
            NUMBER(l1_scores, 0, 1),
            .methods = BY_HALS,
            .kinds = ANY,
            .default_value = "0",
            .description = "A penalty that gives samples fewer components; try 0.05.",
        },
    [OPTION_L2_SCORES] =
        {
            NUMBER(l2_scores, 0, 1000),
            .methods = BY_HALS,
            .kinds = ANY,
            .default_value = "0",
            .description = "A penalty that shrinks scores, against overfitting; try 0.01.",
        },
    [OPTION_POPULATION] =
        {
            INTEGER(population, 2, 1000),
            .methods = BIT(METHOD_GANMF),
            .kinds = ANY,
            .default_value = "4",
            .description = "How many individuals survive each generation.",
        },
    [OPTION_GENERATIONS] =
        {
            INTEGER(generations, 1, MAX_ITERATIONS),
            .methods = BIT(METHOD_GANMF),
            .kinds = ANY,
            .default_value = "20; 2000 with the scheme rows",
            .description = "The most generations to breed.",
        },
    [OPTION_SCHEME] =
        {
            CHOICE(scheme, "components", "rows"),
            .methods = BIT(METHOD_GANMF),
            .kinds = ANY,
            .default_value = "components",
            .description =
                "The genes: whole components with hals, or rows with mu as in the paper.",
        },
    [OPTION_NEIGHBORS] =
        {
            INTEGER(neighbors, 0, PG_INT32_MAX),
            .methods = ANY,
            .kinds = ANY,
            .needs_labels = true,
            .default_value = "10",
            .description = "How many labelled samples vote. With centroid, 0 picks the strongest "
                           "centroid and stores no samples.",
        },
    [OPTION_METRIC] =
        {
            CHOICE(metric, "cosine", "l2"),
            .methods = ANY,
            .kinds = ANY,
            .needs_labels = true,
            .default_value = "cosine",
            .description = "The distance between scores: cosine or l2.",
        },
    [OPTION_EXECUTION] =
        {
            CHOICE(execution, "memory", "scan"),
            .methods = FITTED,
            .kinds = ANY,
            .default_value = "memory",
            .description = "With scan, hals and centroid read the source once per pass and never "
                           "hold all of it.",
        },
    [OPTION_SHARD] =
        {
            FIELD(shard),
            .type = TYPE_STRING,
            .methods = BIT(METHOD_HALS) | BIT(METHOD_CENTROID),
            .kinds = ANY,
            .description = "With scan, the source's column that holds the partition or "
                           "distribution key.",
        },
};

bool options_are_multiplicative(const Options *options)
{
    return options->method == METHOD_MU ||
           (options->method == METHOD_GANMF && options->scheme == SCHEME_ROWS);
}

Objective options_objective(const Options *options)
{
    return (Objective){options->method == METHOD_ONMF_L, options->loss, options->l1_basis,
                       options->l1_scores, options->l2_scores};
}

void options_derive(Options *options)
{
    bool by_rows = options->scheme == SCHEME_ROWS;
    bool by_hals = options->method == METHOD_HALS || (options->method == METHOD_GANMF && !by_rows);
    /* Sparse data leaves most of ‖A‖ unexplained, so real progress shows little in the error. */
    double hals_tolerance = options->kind == KIND_DENSE ? 5e-4 : 1e-5;
    bool scans = options->execution == EXECUTION_SCAN;

    /* A pass costs as much as reading the table, so it must gain more. */
    if (scans)
        hals_tolerance = options->kind == KIND_DENSE ? 1e-3 : 1e-4;
    if (scans && !option_is_given(options, OPTION_MAX_FEATURES))
        options->max_features = SCAN_FEATURES;
    if (!option_is_given(options, OPTION_INIT))
        options->init = by_hals ? START_NNDSVD : START_RANDOM;
    if (!option_is_given(options, OPTION_TOLERANCE))
        options->tolerance = by_hals && options->loss == LOSS_FROBENIUS ? hals_tolerance : 1e-4;
    if (!option_is_given(options, OPTION_GENERATIONS))
        options->generations = by_rows ? 2000 : 20;
}

Options options_for_start(const Options *options)
{
    Options start = *options;

    start.execution = EXECUTION_MEMORY;
    start.max_iterations = options_defaults(options->method, options->kind).max_iterations;
    if (options->tolerance == 0)
        start.given &= ~BIT(OPTION_TOLERANCE);
    options_derive(&start);
    return start;
}

Options options_defaults(MethodId method, Kind kind)
{
    return (Options){
        .method = method,
        .kind = kind,
        .max_iterations = 2000,
        .restarts = 1,
        .weighting =
            kind == KIND_DOCUMENT && method != METHOD_NONE ? WEIGHTING_LOG_TFIDF : WEIGHTING_NONE,
        .language = "pg_catalog.english",
        .ngrams = 1,
        .min_df = 1,
        .max_df = 1,
        .population = 4,
        .neighbors = 10,
    };
}

void options_settle(Options *options, int64 n_samples, bool labelled)
{
    options->labelled = labelled;
    options_check_given(options);
    if (!option_is_given(options, OPTION_MIN_DF) && options->kind == KIND_DOCUMENT &&
        options->method != METHOD_NONE && n_samples >= MANY_DOCUMENTS)
        options->min_df = 2;
}
