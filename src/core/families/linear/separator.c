/*
 * A linear support vector machine for each label against the rest (Hsieh et al., 2008).
 *
 * Objective: Σ over the labels of ½‖w‖² + Σ cost·max(0, 1 − sign·w·x)², where the sign says whether
 *            the sample has the label, and w includes the intercept.
 * Step:      visits the samples in a random order, and minimises the dual in each one's variables.
 * Storage:   the labels are in groups that fill a cache line. A group has a line for each feature
 *            and two for each sample, and is one thread's work.
 * Cost:      2k·nnz multiply-adds per step.
 */
#include "core/families/linear/separator.h"

#include <math.h>

#include "core/kernels/kernels.h"

/* Entries in one task: some milliseconds, if each of them waits for memory. */
#define SLICE_ENTRIES (1 << 20)

typedef struct LabelGroup {
    int32_t first_label;
    Factor weights, signs, duals, violations; /* their rank is the number of labels */
    double objective;
    bool converged;
} LabelGroup;

struct Separator {
    Runtime *runtime;
    const Lesson *samples;
    int32_t n_labels, n_groups;
    LabelGroup *groups;
    double *ridges;

    /* The samples of the running slice. */
    const int32_t *slice;
    int64_t slice_count;
};

static void set_signs(const LabelGroup *group, const Targets *targets, int32_t j)
{
    LabelSet own = target_labels(targets, j);

    for (int c = 0; c < group->signs.rank; c++)
        factor_set(&group->signs, j, c, label_set_has(own, group->first_label + c) ? 1 : -1);
}

Separator *separator_create(Runtime *runtime, const Lesson *samples)
{
    Separator *self = ALLOCATE(runtime, Separator, 1);
    const Targets *targets = samples->targets;
    const double *costs = samples->costs;
    int32_t n_samples = samples->matrix->n_samples;
    Precision precision = samples->precision;
    int32_t n_labels = targets->n_labels, line = padded_rank(1, precision);

    *self = (Separator){runtime, samples, n_labels, .n_groups = (int32_t)divide_up(n_labels, line)};
    self->groups = ALLOCATE(runtime, LabelGroup, self->n_groups);
    self->ridges = ALLOCATE(runtime, double, n_samples);
    for (int32_t j = 0; j < n_samples; j++)
        self->ridges[j] = costs[j] > 0 ? 1 / (2 * costs[j]) : 0;
    for (int32_t g = 0; g < self->n_groups; g++) {
        LabelGroup *group = &self->groups[g];
        int32_t first = g * n_labels / self->n_groups;
        int count = (g + 1) * n_labels / self->n_groups - first;

        group->first_label = first;
        group->weights = factor_create(runtime, samples->matrix->n_features + 1, count, precision);
        group->signs = factor_create(runtime, n_samples, count, precision);
        group->duals = factor_create(runtime, n_samples, count, precision);
        group->violations = factor_create(runtime, 1, count, precision);
        for (int32_t j = 0; j < n_samples; j++) {
            if (costs[j] > 0)
                set_signs(group, targets, j);
            runtime->poll(runtime);
        }
    }
    return self;
}

void separator_release(Separator *self)
{
    for (LabelGroup *group = self->groups; group < self->groups + self->n_groups; group++) {
        factor_release(self->runtime, &group->weights);
        factor_release(self->runtime, &group->signs);
        factor_release(self->runtime, &group->duals);
        factor_release(self->runtime, &group->violations);
    }
    RELEASE(self->runtime, self->groups);
    RELEASE(self->runtime, self->ridges);
    RELEASE(self->runtime, self);
}

static void clear(const Factor *lines)
{
    memset(lines->values, 0, (size_t)lines->count * CACHE_LINE);
}

void separator_reset(Separator *self)
{
    for (LabelGroup *group = self->groups; group < self->groups + self->n_groups; group++) {
        clear(&group->weights);
        clear(&group->duals);
        self->runtime->poll(self->runtime);
    }
}

static DualStep step_of(const Separator *self, const LabelGroup *group, const int32_t *order,
                        int64_t count)
{
    return (DualStep){
        .samples = self->samples->scaled,
        .intercept = intercept_entry(self->samples),
        .order = order,
        .count = count,
        .squares = self->samples->squares,
        .ridges = self->ridges,
        .signs = group->signs.values,
        .duals = group->duals.values,
        .weights = group->weights.values,
        .violations = group->violations.values,
    };
}

static void visit_slice(void *argument, int64_t number, int64_t end, int worker)
{
    const Separator *self = argument;
    LabelGroup *group = &self->groups[number];

    if (group->converged)
        return;

    unsigned mode = denormals_flush();

    DualStep step = step_of(self, group, self->slice, self->slice_count);

    group->objective += self->runtime->kernels[self->samples->precision].dual_step(&step);
    denormals_restore(mode);
}

static void visit_all(Separator *self, const int32_t *samples, int32_t count)
{

    for (int32_t next = 0; next < count;) {
        self->slice = samples + next;
        for (int64_t entries = 0; next < count && entries < SLICE_ENTRIES; next++)
            entries += self->samples->scaled[samples[next]].count + 1;
        self->slice_count = samples + next - self->slice;
        self->runtime->parallel_for(self->runtime, self->n_groups, 1, visit_slice, self);
    }
}

/* Returns an estimate of the objective. A group that has converged is left as it is. */
static double iterate(Separator *self, Separation *separation)
{
    double objective = 0;

    for (LabelGroup *group = self->groups; group < self->groups + self->n_groups; group++) {

        if (!group->converged) {
            group->objective = 0;
            clear(&group->violations);
        }
    }
    random_shuffle(random_branch(separation->random, separation->iterations), separation->samples,
                   separation->count);
    visit_all(self, separation->samples, separation->count);
    separation->converged = true;
    for (LabelGroup *group = self->groups; group < self->groups + self->n_groups; group++) {
        group->converged = true;
        for (int c = 0; c < group->violations.rank; c++)
            group->converged &= factor_get(&group->violations, 0, c) < separation->tolerance;
        separation->converged &= group->converged;
        objective += group->objective;
    }
    return fmax(0, objective);
}

void separator_run(Separator *self, Separation *separation)
{
    for (int32_t g = 0; g < self->n_groups; g++)
        self->groups[g].converged = false;
    while (!separation->converged && separation->iterations < separation->max_iterations) {
        double objective = iterate(self, separation);

        if (separation->objectives)
            separation->objectives[separation->iterations] = objective;
        self->runtime->report(self->runtime, PHASE_SOLVING, ++separation->iterations, NAN);
    }
}

typedef struct Readout {
    const Separator *separator;
    const int32_t *samples;
    double least;
    Factor out;
    double *squares; /* by task */
} Readout;

static void find_margins(void *argument, int64_t first, int64_t end, int worker)
{
    const Readout *self = argument;
    const Separator *separator = self->separator;
    const Lesson *samples = separator->samples;
    double line[CACHE_LINE / sizeof(double)] __attribute__((aligned(CACHE_LINE)));

    for (int64_t row = first; row < end; row++) {
        for (const LabelGroup *group = separator->groups;
             group < separator->groups + separator->n_groups; group++) {
            DualStep step = step_of(separator, group, self->samples + row, 1);

            step.margins = line;
            separator->runtime->kernels[samples->precision].dual_step(&step);
            for (int c = 0; c < group->weights.rank; c++)
                factor_set(&self->out, row, group->first_label + c,
                           real_get(line, samples->precision, c));
        }
    }
}

Factor separator_margins(const Separator *self, const int32_t *samples, int32_t count)
{
    Readout readout = {self, samples,
                       .out = factor_create(self->runtime, count, self->n_labels, DOUBLE)};

    self->runtime->parallel_for(self->runtime, count, 16, find_margins, &readout);
    return readout.out;
}

static void copy_weights(void *argument, int64_t first, int64_t end, int worker)
{
    const Readout *self = argument;
    const Separator *separator = self->separator;
    const double least = self->least;
    double squares = 0;

    for (const LabelGroup *group = separator->groups;
         group < separator->groups + separator->n_groups; group++) {
        const Factor weights = group->weights;

        for (int64_t i = first; i < end; i++) {
            double *out = (double *)factor_row(&self->out, i) + group->first_label;

            for (int c = 0; c < weights.rank; c++) {
                double weight = factor_get(&weights, i, c);

                weight *= fabs(weight) >= least;
                squares += weight * weight;
                out[c] = weight + 0.0;
            }
        }
    }
    self->squares[first / grain_for(self->out.stride)] = squares;
}

Factor separator_weights(const Separator *self, double least, double *intercepts, double *squares)
{
    Runtime *runtime = self->runtime;
    const Lesson *samples = self->samples;
    Readout readout = {
        self, .least = least,
        .out = factor_create(runtime, samples->matrix->n_features, self->n_labels, DOUBLE)};
    int64_t grain = grain_for(readout.out.stride),
            n_tasks = divide_up(samples->matrix->n_features, grain);

    readout.squares = ALLOCATE(runtime, double, n_tasks);
    runtime->parallel_for(runtime, samples->matrix->n_features, grain, copy_weights, &readout);
    *squares = 0;
    for (int64_t task = 0; task < n_tasks; task++)
        *squares += readout.squares[task];
    RELEASE(runtime, readout.squares);

    for (const LabelGroup *group = self->groups; group < self->groups + self->n_groups; group++) {
        for (int c = 0; c < group->weights.rank; c++) {
            double own = factor_get(&group->weights, samples->matrix->n_features, c);

            *squares += own * own;
            intercepts[group->first_label + c] = own;
        }
    }

    return readout.out;
}
