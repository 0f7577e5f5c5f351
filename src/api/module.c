#include "postgres.h"

#include "fmgr.h"

#include "api/call.h"
#include "host/job.h"
#include "host/settings.h"
#include "score/cache.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void); /* NOLINT(bugprone-reserved-identifier) */

void _PG_init(void) /* NOLINT(bugprone-reserved-identifier) */
{
    settings_define();
    jobs_init();
}

SQL_ENTRY_POINT(nnmf_clear_cache)
{
    cache_clear();
    PG_RETURN_VOID();
}
