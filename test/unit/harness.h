/* A host for the core without a server, seeded test data, and results in TAP. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <string.h>

#include "core/kernels/kernels.h"
#include "host/pool.h"

typedef struct TestHost {
    Runtime runtime;
    Pool pool;
    struct Allocation *allocations;
    size_t used, peak;
    int64_t polls;
    int64_t cancel_at_poll; /* 0 for never */
    jmp_buf unwind;         /* where a cancel goes */
} TestHost;

Runtime *host_begin(TestHost *host, int workers);

/* Joins the threads, and frees what is still allocated. */
void host_end(TestHost *host);

void check(bool passed, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the plan, and returns the exit status. */
int checks_done(void);

/* The next of a fixed sequence, uniform on (low, high]. */
double draw(double low, double high);

/* Values from (low, 1], each of which is zero with this probability. */
Factor draw_factor(Runtime *runtime, int32_t count, int rank, double low, double zeros);

/* W·H, plus noise from (0, noise] on the entries that are not zero. */
Matrix matrix_of_product(Runtime *runtime, const Factors *factors, bool dense, double noise);

/* ‖A − WH‖ by the obvious loops. */
double naive_error(const Matrix *matrix, const Factor *basis, const Factor *scores);

bool factors_identical(const Factor *a, const Factor *b);

/* The cosine of component c of a and component d of b. */
double component_cosine(const Factor *a, int c, const Factor *b, int d);

/* The lowest, over a's components, of the best cosine with one of b's. */
double worst_match(const Factor *a, const Factor *b);
