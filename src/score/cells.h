/* Counts for those combinations of a few numbers that occur, which are far fewer than all. */
#pragma once

#include "util/arena.h"
#include "util/interner.h"

typedef struct CellKey {
    int32 group, component, day;
} CellKey;

typedef struct Cell {
    CellKey key;
    int64 count;
} Cell;

typedef struct Cells {
    Runtime *runtime;
    Interner *keys;
    Cell *items;
    int32 count;
    int64_t room;
} Cells;

Cells cells_create(Runtime *runtime);

/* Returns the cell's place among the items. */
int32 cells_add(Cells *self, CellKey key, int64 count);
int64 cells_get(const Cells *self, CellKey key);
