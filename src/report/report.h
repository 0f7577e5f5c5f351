/* A model as one HTML page, which needs no network and no script. */
#pragma once

#include "model/model.h"

/* The page is ASCII. With a shape of two dimensions, the components are images. */
char *report_page(Runtime *runtime, Unpacked model, const Shape *shape);
