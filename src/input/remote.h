/* Finds out from a source's plan whether its rows lie on other servers. */
#pragma once

#include "input/source.h"

/* The plan's ForeignScan nodes that belong to postgres_fdw. */
List *foreign_scans_of(const Source *source);

/* Whether Citus plans the source, and so sends a query over it to its workers. */
bool reads_citus_tables(const Source *source);
