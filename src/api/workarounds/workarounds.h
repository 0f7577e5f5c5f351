/* What the planner's support functions in this folder have decided for a call. */
#pragma once

#include "fmgr.h"

/*
 * The support functions leave these marks in a call's location. That field only serves error
 * messages, and no statement can give it these values.
 */
enum { MARK_BY_REFERENCE = -2, MARK_MUST_HOLD = -3 };

/* Returns a pointer to a copy of the model if the planner has allowed it, and else the model. */
Datum new_model_result(FunctionCallInfo fcinfo, Datum model);

/* Whether load's result may be used after its table is gone, so that a pointer will not do. */
bool load_must_hold(FunctionCallInfo fcinfo);
