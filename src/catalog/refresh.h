/* New versions from rows. Sources run as the owner, on the data as it is now that the lock is held.
 */
#pragma once

#include "catalog/versions.h"

/* The fit continues the earlier version, if that exists. */
Version version_fit(Job *job, const NamedModel *named, Recipe recipe, Version earlier,
                    bool activate);

/* The recipe gives the source and the options. With no rows, it returns the earlier version. */
Version version_update(Job *job, const NamedModel *named, Recipe recipe, Version earlier,
                       bool activate);
