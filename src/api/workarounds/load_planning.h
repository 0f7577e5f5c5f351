/* What the planner decides for each call of load. */
#pragma once

#include "fmgr.h"

/* Whether the result may be used after its table is gone, so that a pointer into it will not do. */
bool load_must_hold(FunctionCallInfo fcinfo);
