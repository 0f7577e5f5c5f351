/*
 * How one version of a named model follows another. There are two rules.
 *
 * The rank, the seed words and the fixed components describe a version's components. Where an edit
 * lies between two versions, those settings change as the components do. No other setting ever
 * does.
 *
 * A model is out of date if the active version has learned something since the model was made from
 * an earlier one. It cannot become active, since that would be lost.
 */
#pragma once

#include "catalog/versions.h"

/* These change the recipe for the model that is about to become the active version. */

/* For adopt. A model that the caller has fitted brings all of its own settings. */
void settings_for_adopted(Job *job, const NamedModel *named, Datum model, Recipe *recipe);

/* For activate. A version that has been active before is never out of date. */
void settings_for_version(Job *job, const NamedModel *named, Version version, Recipe *recipe);

/* For save and set_name, which take any model. */
void settings_for_saved(Job *job, const NamedModel *named, Datum model, Recipe *recipe);

/* For create_model, when it replaces a named model by a fit that starts afresh. */
void settings_for_replacement(Job *job, const NamedModel *named, Recipe *recipe);
