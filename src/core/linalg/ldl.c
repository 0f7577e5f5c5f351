#include "core/linalg/ldl.h"

/* The squared sine of the angle below which a column counts as dependent. */
#define DEPENDENT_PIVOT 1e-13

/* Below this squared norm, products with a column lose their digits to underflow. */
#define EMPTY_COLUMN 1e-200

Ldl ldl_create(Runtime *runtime, int rank)
{
    int stride = padded_rank(rank, DOUBLE);

    return (Ldl){
        .members = ALLOCATE(runtime, int, rank),
        .triangles = ALLOCATE(runtime, double, rank *stride),
        .sums = ALLOCATE(runtime, double, stride),
    };
}

void ldl_release(Runtime *runtime, Ldl *ldl)
{
    RELEASE(runtime, ldl->members);
    RELEASE(runtime, ldl->triangles);
    RELEASE(runtime, ldl->sums);
}

void ldl_factor(Ldl *ldl, const Kernels *kernels, const Factor *gram)
{
    const int line = CACHE_LINE / sizeof(double);
    const int *members = ldl->members;
    int count = ldl->count;
    int64_t stride = ldl->stride = padded_rank(count, DOUBLE);
    double *restrict sums = ldl->sums;

    ldl->n_dependent = 0;
    for (int j = 0; j < count; j++) {
        const double *given = factor_row(gram, members[j]);
        double *row = ldl->triangles + j * stride;
        const void *left = row;
        int aligned = j / line * line;

        kernels->dense_product(&(DenseProduct){
            .left = &left,
            .rows = 1,
            .depth = j,
            .right = ldl->triangles + aligned,
            .out = sums + aligned,
            .width = (int)stride - aligned,
            .stride = (int)stride,
        });

        double diagonal = given[members[j]], pivot = diagonal - sums[j];
        bool independent = pivot > DEPENDENT_PIVOT * diagonal && diagonal > EMPTY_COLUMN;
        double reciprocal = independent ? 1 / pivot : 0;

        ldl->n_dependent += !independent;
        row[j] = independent ? pivot : 0;
        for (int c = j + 1; c < count; c++) {
            row[c] = given[members[c]] - sums[c];
            ldl->triangles[c * stride + j] = row[c] * reciprocal;
        }
        /* The kernel reads the padding, where leftovers could be slow denormals. */
        for (int c = count; c < stride; c++)
            row[c] = 0;
    }
}

void ldl_solve(const Ldl *ldl, const double *products, double *restrict x)
{
    int count = ldl->count;
    int64_t stride = ldl->stride;

    for (int j = 0; j < count; j++)
        x[j] = products[ldl->members[j]];
    for (int j = 0; j < count; j++) {
        const double *row = ldl->triangles + j * stride;
        double solved = x[j] = row[j] > 0 ? x[j] / row[j] : 0;

        for (int c = j + 1; c < count; c++)
            x[c] -= row[c] * solved;
    }
    for (int j = count - 1; j > 0; j--) {
        const double *row = ldl->triangles + j * stride;
        double solved = x[j];

        for (int c = 0; c < j; c++)
            x[c] -= row[c] * solved;
    }
}
