/* New samples in a model's terms, one at a time, and their scores. */
#pragma once

#include "score/open_model.h"

Matrix sample_for_model(OpenModel *open, Datum value, Oid type);

Scores model_score(OpenModel *open, const Matrix *matrix, bool with_errors);

/* Errors for samples that do not suit the model. */
void refuse_kind(const Model *model, const char *given);
void check_shape(const Model *model, const Shape *shape, const char *subject);

/* Refuses a model whose scores do not stand for a sample. */
void require_reconstruction(const Model *model, const char *function);
