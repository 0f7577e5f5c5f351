/* Fits that are large enough for a rehearsal and for narrow rows, against fits that take neither.
 */
#include "core/families/factors/factors.h"
#include "harness.h"

#define RANK 20
#define N_DOCUMENTS 9000
#define WORDS 60
#define TOPIC_WORDS 120

static Fit fit_by(Runtime *runtime, const Matrix *matrix, bool takes_shortcuts, double tolerance)
{
    MatrixSummary summary = matrix_summarize(runtime, matrix);
    Method method = hals_method;

    method.takes_shortcuts = takes_shortcuts;
    return factors_fit(runtime, &(Fitting){&factors_family,
                                           matrix,
                                           &summary,
                                           {&method, RANK, START_NNDSVD, .tolerance = tolerance,
                                            .max_iterations = 100, .restarts = 1}});
}

/*
 * Each document has words of its topic, and then rare ones. If the last topic is diffuse, its many
 * documents have only words that are each too light for a stand-in.
 */
static Matrix documents(Runtime *runtime, bool last_is_diffuse)
{
    const int32_t n_topical = RANK * TOPIC_WORDS, n_rare = 12000, n_diffuse = 3000;
    Matrix matrix = {n_topical + n_rare + n_diffuse, N_DOCUMENTS, false,
                     ALLOCATE(runtime, Sample, N_DOCUMENTS)};

    for (int32_t j = 0; j < N_DOCUMENTS; j++) {
        bool is_diffuse = last_is_diffuse && j % 6 == 0;
        int topic = j / 6 % (RANK - last_is_diffuse), length = is_diffuse ? 10 * WORDS : WORDS;
        Entry *entries = ALLOCATE(runtime, Entry, length);

        for (int i = 0; i < length; i++) {
            double place = draw(0, 0.999);

            if (is_diffuse)
                entries[i] = (Entry){n_topical + n_rare + 5 * i + (int32_t)(5 * place), 0.2};
            else if (i < WORDS / 2)
                entries[i] =
                    (Entry){topic * TOPIC_WORDS + 4 * i + (int32_t)(4 * place), draw(0.2, 1)};
            else
                entries[i] = (Entry){n_topical + (i - WORDS / 2) * 400 +
                                         (int32_t)(400 * place * place * place),
                                     draw(0.2, 1)};
        }
        matrix.samples[j] = (Sample){entries, .count = length};
    }
    return matrix;
}

static bool never_rises(const Fit *fit)
{
    bool falls = true;

    for (int i = 1; i < fit->iterations; i++)
        falls &= fit->objectives[i] <= fit->objectives[i - 1] * (1 + 1e-6);
    return falls;
}

static void compare(const char *name, int kind, double tolerance, bool is_rehearsed)
{
    TestHost host, single;
    Runtime *runtime = host_begin(&host, 3);
    Factors planted = {draw_factor(runtime, 400, RANK, 0, 0.3),
                       draw_factor(runtime, 1300, RANK, 0, 0.3)};
    Matrix matrix =
        kind == 0 ? matrix_of_product(runtime, &planted, true, 1) : documents(runtime, kind == 2);
    Fit quick = fit_by(runtime, &matrix, true, tolerance),
        plain = fit_by(runtime, &matrix, false, tolerance);
    Fit alone = fit_by(host_begin(&single, 1), &matrix, true, tolerance);

    /* Either fit now and then puts two topics in one component, which costs 0.2%. */
    check(quick.error <= 1.003 * plain.error, "%s: the error is %.5f of a plain fit's", name,
          quick.error / plain.error);
    check((quick.objectives[0] < 0.999 * plain.objectives[0]) == is_rehearsed,
          "%s: the first iteration ends at %.4f of a plain fit's", name,
          quick.objectives[0] / plain.objectives[0]);
    check(never_rises(&quick) &&
              fabs(quick.objectives[quick.iterations - 1] / quick.objective - 1) < 1e-3,
          "%s: the history falls to the objective of the whole matrix", name);
    check(factors_identical(&quick.learned.basis.values, &alone.learned.basis.values),
          "%s: one thread gives the same bits", name);
    host_end(&single);
    host_end(&host);
}

int main(void)
{
    compare("dense", 0, 5e-4, true);
    compare("sparse", 1, 1e-5, true);
    compare("sparse, past what narrow rows can tell", 1, 1e-9, true);
    compare("a topic of light words", 2, 1e-5, false);
    return checks_done();
}
