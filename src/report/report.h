/* A model, or rows as it sees them, as one ASCII page of HTML that needs no network or script. */
#pragma once

#include "score/sources.h"

/* With a shape of two dimensions, the components are images. A title is UTF-8, and may be NULL. */
char *report_page(OpenModel *open, const Shape *shape, const char *title);

/* The names of the facets' columns are UTF-8, and may be NULL. */
char *report_on_rows(OpenModel *open, Source *source, const char *title,
                     const char *const facets[N_FACETS]);
