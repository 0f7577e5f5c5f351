/* An index on scores must stay right on a standby, so every processor must give the same bits. */
#include "core/families/mixture/likelihood.h"
#include "core/project/projector.h"
#include "harness.h"

#define FEATURES 300
#define SAMPLES 24

typedef struct Case {
    const char *name;
    Objective objective;
    DecisionKind decision;
    bool only_listed;
} Case;

static const Case cases[] = {
    {"least squares"},
    {"signed scores", {.signed_scores = true}},
    {"penalties", {.l1_scores = 0.01, .l2_scores = 0.1}},
    {"absent entries", .only_listed = true},
    {"the divergence", {.loss = LOSS_KL}},
    {"a mixture", .decision = DECISION_MIXTURE},
    {"margins", .decision = DECISION_ONE_LABEL},
};

static bool agrees_everywhere(const Case *each, int rank, bool dense)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 1);
    const Kernels *sets[MAX_KERNEL_SETS];
    int n_sets = kernels_supported(sets);
    Factors factors = {draw_factor(runtime, FEATURES, 3, 0, 0.5),
                       draw_factor(runtime, SAMPLES, 3, 0, 0.3)};
    Matrix matrix = matrix_of_product(runtime, &factors, dense, 0.5);
    Basis basis = basis_from_weights(runtime, draw_factor(runtime, FEATURES, rank, 0, 0.6));
    Factor first = {0};
    bool agrees = true;

    matrix.only_listed = each->only_listed && !dense;
    basis.learned.sizes = draw_factor(runtime, 1, rank, 0.5, 0).values;
    basis.decision =
        (Decision){each->decision, 8, .intercepts = basis.learned.sizes, .smoothing = 0.5};
    if (each->decision == DECISION_MIXTURE)
        likelihood_settle(runtime, &basis);
    for (int s = 0; s < n_sets; s++) {
        runtime->kernels = sets[s];

        Factor scores = project(runtime, projector_create(runtime, &basis, each->objective),
                                (ProjectionRequest){&matrix})
                            .scores;

        first = s == 0 ? scores : first;
        agrees &= factors_identical(&first, &scores);
    }
    host_end(&host);
    return agrees;
}

int main(void)
{
    for (const Case *each = cases; each < cases + sizeof(cases) / sizeof(*cases); each++)
        check(agrees_everywhere(each, 5, true) && agrees_everywhere(each, 21, false) &&
                  agrees_everywhere(each, 70, true) && agrees_everywhere(each, 70, false),
              "scores by %s have the same bits with every set of kernels", each->name);
    return checks_done();
}
