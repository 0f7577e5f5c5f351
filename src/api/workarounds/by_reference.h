/*
 * A join reads a row of a WITH query or of a function back for each row that it joins it to, and a
 * new model in it is copied whole every time. So where a statement gives new models only to our
 * own functions, they are returned as pointers into the query's memory.
 */
#pragma once

#include "fmgr.h"

/* Returns a pointer to a copy of the model if the planner has allowed it, and else the model. */
Datum new_model_result(FunctionCallInfo fcinfo, Datum model);
