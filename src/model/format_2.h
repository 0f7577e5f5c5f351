/* The current format: a table of tags and lengths, and then the sections that it lists. */
#pragma once

#include "model/sections/sections.h"

#define TAG_BYTES 4
#define LARGEST_TABLE_BYTES (sizeof(int32) + N_SECTIONS * (TAG_BYTES + sizeof(int32)))

/* Where a section lies in a value. One that the model lacks has the offset 0. */
typedef struct Extent {
    int32 offset, length;
} Extent;

/* Measures or writes all that follows the header. */
void format_2_write(Codec *codec, Model *model);

/* Reads the table, and checks that its sections fill a value of this size. */
void format_2_read_table(Codec *codec, int64 size, Extent extents[N_SECTIONS]);
