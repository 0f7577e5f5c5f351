/*
 * Fast combinatorial NNLS (Van Benthem and Keenan): min ‖Bx − a‖ over x ≥ 0, from BᵀB and Bᵀa.
 *
 * Each problem has a passive set, the variables that it lets be positive. A round groups the
 * unfinished problems by that set and factors each group's equations once. Each problem then
 * exchanges all the variables that break the optimality conditions (block pivoting, by Kim and
 * Park). That usually ends in a few rounds but can cycle, so a problem that stalls is finished by
 * Lawson and Hanson's method, which lowers the residual at every step.
 *
 * A round costs p³/6 for each group of p passive variables, and p·k for each problem.
 */
#include "core/linalg/nnls.h"

#include "core/data/ranking.h"
#include <math.h>
#include <string.h>

/* Rounding noise in a gradient or a value, relative to the size of the whole solution. */
#define NOISE 2e-14

/* Rounds in a row that may fail to bring fewer violations than ever before. */
#define PATIENCE 4

/*
 * Of many variables few are positive, so from this rank on a passive set starts empty. A round adds
 * the most promising ones: some, and half as many as it has. The last set alone decides the bits.
 */
#define SPARSE_RANK 128
#define FEWEST_ENTERING 24

typedef uint64_t Word;
#define WORD_BITS 64
#define MAX_WORDS ((MAX_RANK + WORD_BITS - 1) / WORD_BITS)

typedef struct Problem {
    Word *passive;
    const double *products;
    double *x;
    int fewest_violations, patience;
    bool grows; /* its passive set does, from nothing */
} Problem;

struct NnlsWorkspace {
    int rank, n_words;
    Problem *problems;
    Word *sets;
    Ldl own;
    double *solution; /* by member of the passive set */
    Entry *terms;
    double *fitted; /* BᵀB·x */
    Ranked *entering;

    /* The running call. */
    const Runtime *runtime;
    const NormalEquations *equations;
};

NormalEquations normal_equations_create(Runtime *runtime, int rank)
{
    return (NormalEquations){.norms = ALLOCATE(runtime, double, rank),
                             .whole = ldl_create(runtime, rank)};
}

void normal_equations_release(Runtime *runtime, NormalEquations *equations)
{
    RELEASE(runtime, equations->norms);
    ldl_release(runtime, &equations->whole);
}

void normal_equations_set(const Runtime *runtime, NormalEquations *equations, const Factor *gram)
{
    equations->gram = gram;
    equations->whole.count = gram->rank;
    for (int c = 0; c < gram->rank; c++) {
        equations->norms[c] = sqrt(factor_get(gram, c, c));
        equations->whole.members[c] = c;
    }
    ldl_factor(&equations->whole, &runtime->kernels[DOUBLE], gram);
}

NnlsWorkspace *nnls_workspace_create(Runtime *runtime, int rank, int batch)
{
    NnlsWorkspace *work = ALLOCATE(runtime, NnlsWorkspace, 1);

    work->rank = rank;
    work->n_words = (rank + WORD_BITS - 1) / WORD_BITS;
    work->problems = ALLOCATE(runtime, Problem, batch);
    work->sets = ALLOCATE(runtime, Word, batch * work->n_words);
    work->own = ldl_create(runtime, rank);
    work->solution = ALLOCATE(runtime, double, rank);
    work->terms = ALLOCATE(runtime, Entry, rank);
    work->entering = ALLOCATE(runtime, Ranked, rank);
    work->fitted = ALLOCATE(runtime, double, padded_rank(rank, DOUBLE));
    return work;
}

void nnls_workspace_release(Runtime *runtime, NnlsWorkspace *work)
{
    RELEASE(runtime, work->problems);
    RELEASE(runtime, work->sets);
    ldl_release(runtime, &work->own);
    RELEASE(runtime, work->solution);
    RELEASE(runtime, work->terms);
    RELEASE(runtime, work->entering);
    RELEASE(runtime, work->fitted);
    RELEASE(runtime, work);
}

static inline bool contains(const Word *set, int variable)
{
    return set[variable / WORD_BITS] >> (variable % WORD_BITS) & 1;
}

static inline void toggle_if(Word *set, int variable, bool condition)
{
    set[variable / WORD_BITS] ^= (Word)condition << (variable % WORD_BITS);
}

/* Factors the equations of the passive variables. Those of all variables are factored already. */
static const Ldl *factor_passive(NnlsWorkspace *work, const Word *passive)
{
    Ldl *ldl = &work->own;

    ldl->count = 0;
    for (int w = 0; w < work->n_words; w++)
        for (Word rest = passive[w]; rest; rest &= rest - 1)
            ldl->members[ldl->count++] = w * WORD_BITS + __builtin_ctzll(rest);
    if (ldl->count == work->rank)
        return &work->equations->whole;
    ldl_factor(ldl, &work->runtime->kernels[DOUBLE], work->equations->gram);
    return ldl;
}

/*
 * Makes the workspace's solution the problem's x, and works out BᵀB·x. Returns the size below which
 * a gradient, over its column's norm, is rounding.
 */
static double adopt_solution(NnlsWorkspace *work, const Ldl *ldl, const Problem *problem)
{
    double size = 0;

    memset(problem->x, 0, sizeof(double) * work->rank);
    for (int j = 0; j < ldl->count; j++) {
        int c = ldl->members[j];

        problem->x[c] = work->solution[j];
        work->terms[j] = (Entry){c, work->solution[j]};
        size += fabs(work->solution[j]) * work->equations->norms[c];
    }
    work->runtime->kernels[DOUBLE].sparse_product(&(SparseProduct){
        .offsets = (const int64_t[]){0, ldl->count},
        .entries = work->terms,
        .rows = 1,
        .right = work->equations->gram->values,
        .out = work->fitted,
        .stride = work->equations->gram->stride,
    });
    return NOISE * size;
}

/* Takes out of the passive set what the solution does not make positive. Returns how many. */
static int drop_infeasible(const NnlsWorkspace *work, const Ldl *ldl, Word *passive)
{
    int dropped = 0;

    for (int j = 0; j < ldl->count; j++) {
        bool infeasible = !(work->solution[j] > 0);

        toggle_if(passive, ldl->members[j], infeasible);
        dropped += infeasible;
    }
    return dropped;
}

/*
 * Returns the variable, neither passive nor barred, along which the residual falls fastest, or -1.
 */
static int most_promising(const NnlsWorkspace *work, const Problem *problem, const Word *barred,
                          double noise)
{
    const double *norms = work->equations->norms;
    double steepest = noise;
    int best = -1;

    for (int c = 0; c < work->rank; c++) {
        double descent = problem->products[c] - work->fitted[c];

        if (!contains(problem->passive, c) && !contains(barred, c) && norms[c] > 0 &&
            descent > steepest * norms[c]) {
            steepest = descent / norms[c];
            best = c;
        }
    }
    return best;
}

/* Moves x towards the solution until a variable reaches zero. False if none is in the way. */
static bool step_back(NnlsWorkspace *work, const Ldl *ldl, const Problem *problem)
{
    double fraction = INFINITY;
    int blocking = -1;

    for (int j = 0; j < ldl->count; j++) {
        double now = problem->x[ldl->members[j]];
        double reach = now > 0 ? now / (now - work->solution[j]) : 0;

        if (!(work->solution[j] > 0) && !(reach >= fraction)) {
            fraction = reach;
            blocking = j;
        }
    }
    for (int j = 0; blocking >= 0 && j < ldl->count; j++) {
        double *value = &problem->x[ldl->members[j]];

        *value = j == blocking ? 0 : fmax(0, *value + fraction * (work->solution[j] - *value));
    }
    if (blocking >= 0)
        toggle_if(problem->passive, ldl->members[blocking], true);
    return blocking >= 0;
}

static const Ldl *solve_passive(NnlsWorkspace *work, const Problem *problem)
{
    const Ldl *ldl = factor_passive(work, problem->passive);

    ldl_solve(ldl, problem->products, work->solution);
    return ldl;
}

/* Finishes a problem on which pivoting has stalled. It adds one variable at a time. */
static void lawson_hanson(NnlsWorkspace *work, const Problem *problem)
{
    Word barred[MAX_WORDS] = {0};
    const Ldl *ldl;

    do
        ldl = solve_passive(work, problem);
    while (drop_infeasible(work, ldl, problem->passive) > 0);

    double noise = adopt_solution(work, ldl, problem);

    /* In exact arithmetic it ends by itself, in about as many steps as there are variables. */
    for (int steps = 0; steps < 10 * work->rank + 30; steps++) {
        int entering = most_promising(work, problem, barred, noise);

        if (entering < 0)
            return;
        toggle_if(problem->passive, entering, true);
        do {
            if (work->runtime->cancelled())
                return;
            ldl = solve_passive(work, problem);
        } while (step_back(work, ldl, problem));
        noise = adopt_solution(work, ldl, problem);

        /* Only rounding or dependence can turn a promising variable away: try the others. */
        if (contains(problem->passive, entering))
            memset(barred, 0, sizeof(barred));
        else
            toggle_if(barred, entering, true);
    }
}

/* Makes at most so many variables passive, of those along which the residual falls. Counts all. */
static int add_promising(const NnlsWorkspace *work, const Problem *problem, double noise, int most)
{
    Ranking steepest = {.items = work->entering, .capacity = most};
    int count = 0;

    for (int w = 0; w < work->n_words; w++) {
        const double *products = problem->products + (int64_t)w * WORD_BITS,
                     *fitted = work->fitted + (int64_t)w * WORD_BITS,
                     *norms = work->equations->norms + (int64_t)w * WORD_BITS;
        Word promising = 0;

        for (int bit = (int)smaller(WORD_BITS, work->rank - w * WORD_BITS) - 1; bit >= 0; bit--)
            promising = 2 * promising + (products[bit] - fitted[bit] > noise * norms[bit]);
        promising &= ~problem->passive[w];
        count += __builtin_popcountll(promising);
        problem->passive[w] |= most >= work->rank ? promising : 0;
        for (; most < work->rank && promising; promising &= promising - 1) {
            int bit = __builtin_ctzll(promising);

            ranking_offer(&steepest, (products[bit] - fitted[bit]) / norms[bit],
                          w * WORD_BITS + bit);
        }
    }
    for (int place = 0; place < steepest.count; place++)
        toggle_if(problem->passive, steepest.items[place].index, true);
    return count;
}

/* One round of block pivoting for a problem of the factored group. True if it is solved. */
static bool pivot(NnlsWorkspace *work, const Ldl *ldl, Problem *problem)
{
    ldl_solve(ldl, problem->products, work->solution);

    double noise = adopt_solution(work, ldl, problem);
    int violations = add_promising(work, problem, noise,
                                   problem->grows ? FEWEST_ENTERING + ldl->count / 2 : work->rank);

    violations += drop_infeasible(work, ldl, problem->passive);

    if (violations < problem->fewest_violations) {
        problem->fewest_violations = violations;
        problem->patience = PATIENCE;
    } else {
        problem->patience--;
    }
    return violations == 0;
}

static void swap_problems(Problem *a, Problem *b)
{
    Problem held = *a;

    *a = *b;
    *b = held;
}

/* Brings the problems with the first one's passive set to the front. Returns how many. */
static int gather_group(const NnlsWorkspace *work, Problem *problems, int count)
{
    const Word *passive = problems[0].passive;
    int size = 1;

    for (int p = 1; p < count; p++)
        if (problems[p].passive[0] == passive[0] &&
            memcmp(problems[p].passive, passive, sizeof(Word) * work->n_words) == 0)
            swap_problems(&problems[size++], &problems[p]);
    return size;
}

/* Pivots each unfinished problem once. Returns how many remain, which it leaves at the front. */
static int run_round(NnlsWorkspace *work, int count)
{
    Problem *problems = work->problems;
    int remaining = 0;

    for (int first = 0; first < count;) {
        if (work->runtime->cancelled())
            return 0;

        int end = first + gather_group(work, problems + first, count - first);
        const Ldl *ldl = factor_passive(work, problems[first].passive);

        for (; first < end; first++)
            if (!pivot(work, ldl, &problems[first]))
                problems[remaining++] = problems[first];
    }
    for (int p = remaining - 1; p >= 0 && !work->runtime->cancelled(); p--) {
        if (problems[p].patience == 0) {
            lawson_hanson(work, &problems[p]);
            problems[p] = problems[--remaining];
        }
    }
    return remaining;
}

/* Values that are mere rounding become exact zeros. */
static void flush_noise(const NormalEquations *equations, double *x)
{
    double size = 0;

    for (int c = 0; c < equations->gram->rank; c++)
        size += fabs(x[c]) * equations->norms[c];
    for (int c = 0; c < equations->gram->rank; c++)
        x[c] = fabs(x[c]) * equations->norms[c] > NOISE * size ? x[c] : 0;
}

void nnls_solve(const Runtime *runtime, const NormalEquations *equations, NnlsWorkspace *work,
                NnlsMode mode, int count, const double *products, double *x)
{
    int64_t stride = equations->gram->stride;
    int remaining = 0;
    /* Among dependent variables, the start would decide which of the solutions is found. */
    bool grows =
        mode == NON_NEGATIVE && work->rank >= SPARSE_RANK && equations->whole.n_dependent == 0;

    work->runtime = runtime;
    work->equations = equations;
    memset(work->sets, 0, sizeof(Word) * count * work->n_words);
    for (int64_t p = 0; p < count; p++) {
        Problem problem = {.passive = work->sets + p * work->n_words,
                           .products = products + p * stride,
                           .x = x + p * stride,
                           .fewest_violations = work->rank + 1,
                           .patience = PATIENCE,
                           .grows = grows};

        if (grows)
            memset(problem.x, 0, sizeof(double) * work->rank);
        else if (mode != NON_NEGATIVE_FROM_GUESS)
            ldl_solve(&equations->whole, problem.products, problem.x);
        if (mode != UNCONSTRAINED) {
            for (int c = 0; c < work->rank; c++)
                toggle_if(problem.passive, c, problem.x[c] > 0);
            work->problems[remaining++] = problem;
        }
    }
    while (remaining > 0)
        remaining = run_round(work, remaining);
    for (int64_t p = 0; p < count; p++)
        flush_noise(equations, x + p * stride);
}
