/* The titles that a model of topics stores. They are phrases that are typical of each one's texts.
 */
#pragma once

#include "input/dataset.h"
#include "input/text/text_sample.h"

bool wants_titles(const MethodSpec *method, const Layout *layout);

/* Copies the starts of as many of these texts as there is room for, in the database's encoding. */
Strings starts_for_titles(Job *job, const TextSample *sample);

/*
 * Titles the components of a finished model, by the texts that its dataset has or by others. A
 * component keeps the title that it has while that is still true.
 */
void title_components(Job *job, Model *model, const Dataset *dataset, Strings others);

/* The same for only those components that have no title. */
void title_untitled(Job *job, Model *model, const Dataset *dataset);

/* The title of two components that are merged, the larger first. Either may be NULL. */
const char *joint_title(const char *larger, const char *smaller);
