#include "postgres.h"

#include "lib/stringinfo.h"

#include "core/families/centroid/centroid.h"
#include "core/families/factors/factors.h"
#include "core/families/linear/linear.h"
#include "core/families/mixture/mixture.h"
#include "model/methods.h"
#include "util/names.h"

enum { HALS, ANLS, MU, ONMF_L, ONMF_R, CENTROID, GANMF, MIXTURE, LINEAR };

#define DESCENDS (TAKES_SAMPLES | TAKES_STOPPING | TAKES_STARTS | TAKES_NCW)
#define ANY_OBJECTIVE (TAKES_MISSING | TAKES_LOSS | TAKES_PENALTIES | TAKES_RIDGE)
#define ADDS_UP (TAKES_WEIGHTS | TAKES_SHARDS | TAKES_DECAY)

/* clang-format off */
const MethodSpec methods[] = {
    [HALS] = {"hals", &hals_family, DESCENDS | ANY_OBJECTIVE | ADDS_UP | TAKES_STEERING,
              {&hals_method, &kl_coordinate_method}, NAMES("init", "nndsvd")},
    [ANLS] = {"anls", &factors_family, DESCENDS | TAKES_MISSING | TAKES_RIDGE, {&anls_method}},
    [MU] = {"mu", &factors_family, DESCENDS | TAKES_LOSS, {&mu_method, &kl_multiplicative_method}},
    [ONMF_L] = {"onmf_l", &factors_family, DESCENDS, {&onmf_l_method}},
    [ONMF_R] = {"onmf_r", &factors_family, DESCENDS, {&onmf_r_method}},
    [CENTROID] = {"centroid", &centroid_family, TAKES_SAMPLES | ADDS_UP},
    [GANMF] = {"ganmf", &factors_family, DESCENDS | ANY_OBJECTIVE | TAKES_BREEDING,
               {&hals_method, &kl_coordinate_method}, NAMES("init", "nndsvd"), &methods[MU]},
    [MIXTURE] = {"mixture", &mixture_family, (DESCENDS & ~TAKES_NCW) | ADDS_UP | TAKES_STEERING,
                 {&hals_method}, NAMES("init", "nndsvd", "tolerance", "0.00002")},
    [LINEAR] = {"linear", &linear_family,
                TAKES_SAMPLES | TAKES_STOPPING | ADDS_UP | TAKES_COSTS,
                .defaults = NAMES("tolerance", "0.2", "negatives", "allow", "neighbors", "0",
                                  "keep_stop_words", "true", "keep_addresses", "true",
                                  "ngrams", "2", "pieces", "true", "boilerplate", "keep")},
};
/* clang-format on */

const int n_methods = lengthof(methods);

const MethodSpec given_basis = {
    "from_basis", &given_basis_family, TAKES_MISSING | TAKES_LOSS,
    .defaults = NAMES("weighting", "none", "min_df", "1", "boilerplate", "keep")};

const MethodSpec *method_by_name(const char *name)
{
    const char *names[lengthof(methods) + 1] = {0};

    for (int i = 0; i < n_methods; i++)
        names[i] = methods[i].name;
    return &methods[choice_by_name("method", names, name)];
}

const MethodSpec *stored_method(const char *name)
{
    for (int i = 0; i < n_methods; i++)
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    return strcmp(given_basis.name, name) == 0 ? &given_basis : NULL;
}

const MethodSpec *default_method(Purpose purpose)
{
    static const int by_purpose[] = {[FOR_FACTORS] = HALS,
                                     [FOR_TOPICS] = MIXTURE,
                                     [FOR_ROUTER] = LINEAR,
                                     [FOR_NEIGHBORS] = CENTROID};

    return &methods[by_purpose[purpose]];
}

const char *list_methods_with(size_t entry)
{
    StringInfo list = makeStringInfo();
    const char *last = NULL;

    for (int i = 0; i < n_methods; i++) {
        if (!*(void (*const *)(void))((const char *)methods[i].family + entry))
            continue;
        if (last)
            appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", last);
        last = methods[i].name;
    }
    return list->len > 0 ? psprintf("%s or %s", list->data, last) : last;
}
