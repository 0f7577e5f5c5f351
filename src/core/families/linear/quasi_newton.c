#include "core/families/linear/quasi_newton.h"

#include <math.h>
#include <string.h>

/* More remembered steps save hardly a pass, and each needs two arrays as large as the model. */
#define DEPTH 2

/* Features go together, so the Hessian's largest eigenvalue is far above its diagonal. */
#define FIRST_STEP 0.03

/* A single step can gain little and the next one much, so several are judged together. */
#define JUDGED_STEPS 3

#define ROWS_AT_ONCE 256

/* A step and the change of the gradient over it. */
typedef struct Pair {
    float *step, *change;
    double inverses[MAX_RANK]; /* of their product, or 0 where they tell nothing */
} Pair;

typedef struct Searcher {
    Runtime *runtime;
    QuasiNewton *search;
    float *gradient, *direction;
    Pair pairs[DEPTH]; /* the latest first */
    double objectives[MAX_RANK], lengths[MAX_RANK],
        scales[MAX_RANK]; /* the scale is that of the inverse Hessian */
} Searcher;

static void find_products(const Searcher *self, const float *a, const float *b, double *products)
{
    int64_t n_rows = self->search->n_rows, rank = self->search->rank;
    float part[MAX_RANK];

    memset(products, 0, sizeof(double) * rank);
    for (int64_t first = 0; first < n_rows; first += ROWS_AT_ONCE) {
        memset(part, 0, sizeof(float) * rank);
        for (int64_t i = first; i < smaller(n_rows, first + ROWS_AT_ONCE); i++)
            for (int c = 0; c < rank; c++)
                part[c] += a[i * rank + c] * b[i * rank + c];
        for (int c = 0; c < rank; c++)
            products[c] += part[c];
        self->runtime->poll(self->runtime);
    }
}

/* Makes each label's part of a so much of itself plus so much of b. NULL stands for ones. */
static void combine(const Searcher *self, const double *of_a, float *restrict a, const double *of_b,
                    const float *restrict b)
{
    int64_t n_rows = self->search->n_rows, rank = self->search->rank;
    float left[MAX_RANK], right[MAX_RANK];

    for (int c = 0; c < rank; c++) {
        left[c] = of_a ? (float)of_a[c] : 1;
        right[c] = of_b ? (float)of_b[c] : 1;
    }
    for (int64_t i = 0; i < n_rows; i++) {
        for (int c = 0; c < rank; c++)
            a[i * rank + c] = left[c] * a[i * rank + c] + right[c] * b[i * rank + c];
        if (i % ROWS_AT_ONCE == 0)
            self->runtime->poll(self->runtime);
    }
}

/* Nocedal's two loops. They leave the step in the direction. */
static void choose_step(const Searcher *self)
{
    int rank = self->search->rank;
    double parts[DEPTH][MAX_RANK], multiples[MAX_RANK], zeros[MAX_RANK] = {0};

    for (int c = 0; c < rank; c++)
        multiples[c] = -self->lengths[c];
    combine(self, zeros, self->direction, multiples, self->gradient);
    for (int d = 0; d < DEPTH; d++) {
        find_products(self, self->pairs[d].step, self->direction, parts[d]);
        for (int c = 0; c < rank; c++) {
            parts[d][c] *= self->pairs[d].inverses[c];
            multiples[c] = -parts[d][c] * (d == DEPTH - 1 ? self->scales[c] : 1);
        }
        combine(self, d == DEPTH - 1 ? self->scales : NULL, self->direction, multiples,
                self->pairs[d].change);
    }
    for (int d = DEPTH - 1; d >= 0; d--) {
        find_products(self, self->pairs[d].change, self->direction, multiples);
        for (int c = 0; c < rank; c++)
            multiples[c] = parts[d][c] - multiples[c] * self->pairs[d].inverses[c];
        combine(self, NULL, self->direction, multiples, self->pairs[d].step);
    }
}

/* Makes the direction the latest pair's step, and gives it the oldest pair's memory. */
static Pair *remember_step(Searcher *self)
{
    Pair oldest = self->pairs[DEPTH - 1];

    memmove(self->pairs + 1, self->pairs, sizeof(Pair) * (DEPTH - 1));
    self->pairs->step = self->direction;
    self->pairs->change = oldest.change;
    self->direction = oldest.step;
    return self->pairs;
}

/* Returns the labels' mean relative fall. */
static double take_step(Searcher *self)
{
    QuasiNewton *search = self->search;
    double reached[MAX_RANK], taken[MAX_RANK], undone[MAX_RANK], minus[MAX_RANK], squares[MAX_RANK],
        fall = 0;

    choose_step(self);

    Pair *pair = remember_step(self);

    combine(self, NULL, search->point, NULL, pair->step);
    search->evaluate(search->argument, search->point, pair->change, reached);
    for (int c = 0; c < search->rank; c++) {
        taken[c] = reached[c] <= self->objectives[c];
        undone[c] = taken[c] - 1;
        minus[c] = -1;
        self->lengths[c] = taken[c] > 0 ? 1 : self->lengths[c] / 2;
        if (reached[c] < self->objectives[c]) {
            fall += (1 - reached[c] / self->objectives[c]) / search->rank;
            self->objectives[c] = reached[c];
        }
    }
    combine(self, NULL, pair->change, minus, self->gradient);
    combine(self, NULL, self->gradient, taken, pair->change);
    combine(self, NULL, search->point, undone, pair->step);
    find_products(self, pair->step, pair->change, pair->inverses);
    find_products(self, pair->change, pair->change, squares);
    for (int c = 0; c < search->rank; c++) {
        bool tells = pair->inverses[c] > 1e-30 && squares[c] > 1e-30 &&
                     isfinite(pair->inverses[c] + squares[c]);

        self->scales[c] = tells ? pair->inverses[c] / squares[c] : self->scales[c];
        pair->inverses[c] = tells ? 1 / pair->inverses[c] : 0;
    }
    return fall;
}

static void record(const Searcher *self)
{
    QuasiNewton *search = self->search;
    double total = 0;

    for (int c = 0; c < search->rank; c++)
        total += self->objectives[c];
    if (search->objectives)
        search->objectives[search->iterations] = total;
    self->runtime->report(self->runtime, PHASE_SOLVING, ++search->iterations, NAN);
}

void quasi_newton_run(Runtime *runtime, QuasiNewton *search)
{
    Searcher *self = ALLOCATE(runtime, Searcher, 1);
    int64_t size = search->n_rows * search->rank;
    float *arrays = ALLOCATE(runtime, float, (2 + 2 * DEPTH) * size);
    double falls[JUDGED_STEPS];

    *self = (Searcher){runtime, search, arrays, arrays + size};
    for (int d = 0; d < DEPTH; d++)
        self->pairs[d] = (Pair){arrays + (2 + 2 * d) * size, arrays + (3 + 2 * d) * size};
    for (int c = 0; c < search->rank; c++) {
        self->lengths[c] = 1;
        self->scales[c] = FIRST_STEP;
    }
    search->iterations = 0;
    search->converged = false;
    search->evaluate(search->argument, search->point, self->gradient, self->objectives);
    for (record(self); !search->converged && search->iterations < search->max_iterations;
         record(self)) {
        falls[search->iterations % JUDGED_STEPS] = take_step(self);
        search->converged = search->iterations >= JUDGED_STEPS;
        for (int i = 0; search->converged && i < JUDGED_STEPS; i++)
            search->converged = falls[i] < search->tolerance;
    }
    RELEASE(runtime, arrays);
    RELEASE(runtime, self);
}
