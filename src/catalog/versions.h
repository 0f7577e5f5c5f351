/* The rows of a named model. Readers run as the caller, and writers as the owner. */
#pragma once

#include "catalog/table.h"
#include "train/pipeline.h"

/* This stands in for a version's number. */
#define ACTIVE_VERSION ((NullableDatum){.isnull = true})

typedef struct Version {
    bool exists, active;
    int32 number;
    Datum model; /* as it is stored, so mostly a mere pointer */
    NullableDatum fitted_at, seconds;
} Version;

/*
 * Whether only a query can tell what the caller may read: with row security, with no grant on the
 * whole table, or if it is unlogged on a standby. A query runs the owner's code as the caller.
 */
bool versions_need_query(const NamedModel *named);

/* Reads under the calling query's snapshot. */
Version version_read(const NamedModel *named, NullableDatum number);

/* Reads under a new snapshot, which has what the last writer committed. */
Version version_read_latest(const NamedModel *named, NullableDatum number);

void require_version(const NamedModel *named, Version version, NullableDatum number);

/* Also prunes the versions that are no longer to be kept. */
Version version_add(Job *job, NamedModel *named, Datum model, NullableDatum seconds, bool activate);

/* Above READ COMMITTED, refuses a snapshot that misses another writer's change. */
void require_current_snapshot(const NamedModel *named);

void version_activate(const NamedModel *named, int32 number);
void version_replace_model(NamedModel *named, int32 number, Datum model);

/*
 * These two, in refresh.c, make a new version from rows. The source runs as the owner, on the data
 * as it is now that the lock is held.
 */

/* The fit continues the earlier version, if that exists. */
Version version_fit(Job *job, NamedModel *named, Recipe recipe, Version earlier, bool activate);

/* The recipe gives the source and the options. With no rows, it returns the earlier version. */
Version version_update(Job *job, NamedModel *named, Recipe recipe, Version earlier, bool activate);
