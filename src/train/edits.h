/* Changes to a model's components by hand. Seed words and the option fixed follow them. */
#pragma once

#include "input/source.h"
#include "score/open_model.h"

/* Components are counted from 1, as users give them. Each function returns a new value. */
Datum merge_components(OpenModel *open, const List *components);
Datum drop_components(OpenModel *open, const List *components);
Datum split_component(OpenModel *open, int32 component, Source *source, int32 parts);

/* The model must have all its sections. Without a name, a component has no seed words either. */
Datum model_with_name(Runtime *runtime, const Model *model, int32 component, const char *name);
