/* The blocks of a source or a row whose columns are of several kinds. */
#pragma once

#include "input/layout.h"

/* Returns false if a column is of no known kind, or if there are none or two arrays. */
bool choose_mixed_blocks(Layout *layout, BlockColumns values, Strings categories);

/* Reads a lone array as an embedding from now on. */
void make_embedding(Layout *layout);

/* Gives the layout these blocks, with their columns among the values. The subject is for errors. */
void find_columns_of_blocks(Layout *layout, const InputBlocks *input, BlockColumns values,
                            const char *subject);

/* The one with this name, which is in UTF-8. It is an error if there is none, or several. */
Column column_named(BlockColumns values, const char *name, const char *subject);

/* Such as "a number". */
const char *describe_kind(Kind kind);
