/* A server with other stemmers than the one that fitted a model would miss some of its words. */
#pragma once

#include "host/job.h"
#include "model/model.h"

/* Makes each feature's commonest spelling lead to it again. The model needs its features and
 * spellings. */
void respell_features(Job *job, Model *model);
