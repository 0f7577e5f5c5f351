/* Reads as many of a source's samples as there is room for, drawn at random by their ids. */
#pragma once

#include "input/reading.h"

/* Sets the fraction that was drawn. The draw does not depend on the order of the rows. */
Reading *read_drawn(const Source *source, const Layout *layout, const TextRules *text,
                    double most_bytes, double *fraction);
