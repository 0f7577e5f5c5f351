/* Documents as they came, still compressed. They wait until their language and boilerplate are
 * known. */
#pragma once

#include "input/keys.h"
#include "input/layout.h"
#include "input/text/batches.h"
#include "input/text/text_sample.h"

typedef struct HeldDocuments HeldDocuments;

HeldDocuments *held_documents_create(Job *job, const BlockColumns *block);
void held_documents_add(HeldDocuments *self, const Datum *values, const bool *nulls);

/* Each document's id is at its position. */
TextSample held_documents_sample(const HeldDocuments *self, const SortedKeys *ids);

/* Hands the documents over in the order in which they came, and frees them as it goes. */
void held_documents_drain(HeldDocuments *self,
                          void (*take)(void *argument, int32 number, Columns columns),
                          void *argument);
