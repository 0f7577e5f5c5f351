#include "postgres.h"

#include "score/cells.h"

#include "miscadmin.h"

Cells cells_create(Runtime *runtime)
{
    return (Cells){runtime, interner_create(runtime, 0)};
}

int32 cells_add(Cells *self, CellKey key, int64 count)
{
    int32 number = interner_add(self->keys, (char *)&key, sizeof(key));

    RESERVE(self->runtime, self->items, self->room, number + 1);
    self->count = interner_count(self->keys);
    self->items[number] = (Cell){key, self->items[number].count + count};
    CHECK_FOR_INTERRUPTS();
    return number;
}

int64 cells_get(const Cells *self, CellKey key)
{
    int32 number = interner_find(self->keys, (char *)&key, sizeof(key));

    return number == NOT_FOUND ? 0 : self->items[number].count;
}
