/* An index on scores must stay right on a standby, so every processor must give the same bits. */
#include "core/families/factors/factors.h"
#include "core/families/linear/linear.h"
#include "core/families/mixture/mixture.h"
#include "harness.h"

#define FEATURES 300
#define SAMPLES 24

typedef struct Case {
    const char *name;
    Objective objective;
    const Family *family; /* NULL for a factorization */
    bool only_listed;
} Case;

static const Case cases[] = {
    {"least squares"},
    {"signed scores", {.signed_scores = true}},
    {"penalties", {.l1_scores = 0.01, .l2_scores = 0.1}},
    {"absent entries", .only_listed = true},
    {"the divergence", {.loss = LOSS_KL}},
    {"a mixture", .family = &mixture_family},
    {"margins", .family = &linear_family},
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
    double *sizes = draw_factor(runtime, 1, rank, 0.5, 0).values;
    Learned learned = {each->family ? each->family : &factors_family, basis,
                       &(Linear){.slope = 8, .intercepts = sizes}};

    if (each->family == &mixture_family)
        learned = mixture_create(runtime, basis, &(Mixture){8, 0.5}, sizes);
    for (int s = 0; s < n_sets; s++) {
        runtime->kernels = sets[s];

        Factor scores = score_once(runtime, &learned, each->objective, &matrix);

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
