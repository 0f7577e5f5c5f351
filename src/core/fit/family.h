/*
 * A family is a kind of model: how it is fitted, what it keeps, and how it scores. Each has a
 * folder in core/families and fills in the table below. All other code goes through that table.
 */
#pragma once

#include "core/data/labels.h"
#include "core/project/projector.h"
#include "core/solve/settings.h"

typedef struct Family Family;
typedef struct Holdout Holdout;
typedef struct Scorer Scorer;
typedef struct Scores Scores;
typedef struct Stream Stream;
typedef struct Summing Summing;
typedef struct Sums Sums;

/* What a fit has learned. Only the family and its codec know what the state holds. */
typedef struct Learned {
    const Family *family;
    Basis basis;
    void *state; /* NULL if the basis says it all */
} Learned;

/* What a fit is asked to do. */
typedef struct Fitting {
    const Family *family;
    const Matrix *matrix; /* all samples, or those that a scan has drawn */
    const MatrixSummary *summary;
    SolveSettings settings;
    const double *masses; /* optional: what the components of the earlier basis weigh */
    Targets targets;
    double regularization;
    bool balances; /* every label gets the same total weight */
    bool rescales; /* the features come in units of their own */
} Fitting;

typedef struct Fit {
    Learned learned;
    double *shares;   /* each component's part of all strength */
    double error;     /* ‖A − WH‖ for the exact scores H; NaN if W does not reconstruct */
    double objective; /* what the fit minimised, for the same H */
    int iterations;
    double *objectives; /* by iteration */
    bool converged, reached_limit;
    Factor scores; /* optional: those that the model will give the samples, to the bit */
} Fit;

/* New samples for what has been learned from others, which are no longer at hand. */
typedef struct Updating {
    const Matrix *matrix;
    const MatrixSummary *summary;
    Targets targets; /* in the numbers of the components, if those are labels */
    /* The basis is over the new features and labels, and is used up. The state is as stored. */
    Learned earlier;
    int earlier_rank;
    const int32_t *rows;  /* optional: each old feature's new number, or −1 */
    const double *ratios; /* optional, by new number: how a feature's weighting has changed */
    double decay;         /* what has been learned is first multiplied by this */
    const bool *fixed;    /* by component */
    const Seeds *seeds;   /* by component */
    double tolerance;
    int max_iterations;
} Updating;

/* One fit to a holdout's training entries. */
typedef struct Attempt {
    Factor basis;  /* for the caller to release */
    double misfit; /* on the training entries */
    double error;  /* on the held-out ones, over that of the holdout's baseline */
    bool reached_limit;
} Attempt;

/* Whether the rank is an argument, or each label or each sample becomes a component. */
typedef enum RankSource { RANK_GIVEN, RANK_OF_LABELS, RANK_OF_SAMPLES } RankSource;

/* A family cannot do what it has no function for, unless a comment says what NULL means. */
struct Family {
    RankSource rank;
    int fewest_labels;
    bool reconstructs;      /* W times a sample's scores stands for the sample */
    bool has_probabilities; /* its strengths are probabilities, and it takes no other objective */
    bool has_topics;      /* a sample belongs to one component or to none, and each gets a title */
    bool takes_embedding; /* beside text, or alone */
    bool takes_any_column;
    bool needs_non_negative;
    bool scales_features;   /* by itself, so that none can drown the others */
    bool scan_needs_start;  /* a scan must draw samples for it to start from */
    bool scan_holds_out;    /* some of those, which no pass then learns */
    Precision precision[2]; /* of its stored weights, for unweighted and for weighted samples */

    /* Fitting. An update's shares and objectives are those among the new samples. */
    Fit (*fit)(Runtime *runtime, const Fitting *fitting);
    Fit (*fit_by_scan)(Runtime *runtime, Stream *stream, const Fitting *fitting);
    Fit (*update)(Runtime *runtime, const Updating *updating);
    /* Adds scored samples to the sums from which a scan takes its next step. */
    void (*add)(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                const Summing *summing);

    /* Judging a rank. The first ignores that of the settings, and is at least 1. */
    int (*find_rank)(Runtime *runtime, const Fitting *fitting);
    Holdout (*hold_out)(Runtime *runtime, const Matrix *matrix, const SolveSettings *settings);
    Attempt (*attempt)(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings);

    /* Scoring. The scorer's basis has the rows for the request's features. */
    Projection (*score)(Runtime *runtime, const Scorer *scorer, ProjectionRequest request);
    /* Optional: weights that scoring derives from some rows of the basis. The scorer keeps them. */
    Factor (*derive_weights)(Runtime *runtime, const Learned *learned);
    /* Each component's part in a sample with these scores. For tasks. */
    void (*strengths)(const Scorer *scorer, const double *scores, double *strengths);
    /* Whether this model gives a sample any number of labels. */
    bool (*has_label_sets)(const void *state);

    /*
     * Turns the rows of the basis for a sample's features into how much a unit of each speaks for
     * each component, in place. With NULL, the weights say that as they are.
     */
    void (*explain)(Runtime *runtime, Learned *rows, const double *scores);
    /* Optional: each feature's part of all counts. Top features are then those that stand out. */
    double *(*rates)(Runtime *runtime, const Learned *learned);
    /* Optional: what each component's values weigh beside the others', for a refit's start. */
    void (*gains)(const Learned *learned, double *gains);

    /* Editing. Merge returns one component, and what a score of 1 in each chosen one comes to. */
    Basis (*merge)(Runtime *runtime, const Learned *learned, const bool *chosen,
                   const double *shares, double *worth);
    /* Makes the edited basis's state. A row of heirs says where an old component's scores go. */
    void (*pass_on)(Runtime *runtime, const void *old_state, const Factor *heirs, Learned *edited);

    /* These two are called only if there is a state. The order is that of basis_reorder. */
    void (*reorder)(void *state, const int *order, int rank);
    bool (*is_in_range)(const void *state, int rank);
    /* Optional: how many features the state takes for those of a tail. */
    int32_t (*count_tail)(const void *state);
};

static inline bool learned_has_label_sets(const Family *family, const void *state)
{
    return family->has_label_sets && family->has_label_sets(state);
}
