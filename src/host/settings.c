#include "postgres.h"

#include <limits.h>
#include <sched.h>
#include <unistd.h>

#include "miscadmin.h"
#include "utils/guc.h"

#include "host/pool.h"
#include "host/settings.h"
#include "host/workarounds/configured.h"

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved EmitWarningsOnPlaceholders
#endif

#define MOST_DEFAULT_THREADS 4
#define DEFAULT_MAX_MEMORY (2 * 1024 * 1024)
#define DEFAULT_CACHE_SIZE (256 * 1024)

static int threads_setting, max_threads_setting;
int max_memory_setting, cache_size_setting;

static int usable_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return (int)larger(1, sysconf(_SC_NPROCESSORS_ONLN));
}

typedef struct Range {
    int least, usual, most, unit;
} Range;

/*
 * Defines a setting that only superusers may change. A client may have overwritten its placeholder
 * before the library loaded, and then the value that the administrator gave is restored.
 */
static void define_limit(const char *name, const char *description, int *setting, Range range)
{
    bool was_set = GetConfigOption(name, true, false) != NULL;

    *setting = range.usual;
    DefineCustomIntVariable(name, description, NULL, setting, range.usual, range.least, range.most,
                            PGC_SUSET, range.unit, NULL, NULL, NULL);
    if (was_set && *setting == range.usual && OidIsValid(MyDatabaseId))
        restore_configured_value(name);
}

void settings_define(void)
{
    DefineCustomIntVariable("nnmf.threads",
                            "Sets the number of threads that one nnmf call may use.",
                            "The backend's own thread is one of them.", &threads_setting,
                            (int)smaller(usable_cores(), MOST_DEFAULT_THREADS), 1, MAX_THREADS,
                            PGC_USERSET, 0, NULL, NULL, NULL);
    define_limit("nnmf.max_threads", "Sets the most threads that nnmf.threads can give.",
                 &max_threads_setting, (Range){1, MAX_THREADS, MAX_THREADS});
    define_limit("nnmf.max_memory", "Sets the memory that one nnmf call may use.",
                 &max_memory_setting, (Range){64, DEFAULT_MAX_MEMORY, MAX_KILOBYTES, GUC_UNIT_KB});
    define_limit("nnmf.cache_size", "Sets the memory that nnmf keeps in a session between calls.",
                 &cache_size_setting, (Range){0, DEFAULT_CACHE_SIZE, MAX_KILOBYTES, GUC_UNIT_KB});
    MarkGUCPrefixReserved("nnmf");
}

int allowed_threads(void)
{
    return Min(threads_setting, max_threads_setting);
}

void set_for_now(const char *name, const char *value)
{
    (void)set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                            false);
}

int fix_text_settings(void)
{
    static const char *const settings[][2] = {
        {"DateStyle", "ISO, YMD"},     {"IntervalStyle", "postgres"},    {"TimeZone", "UTC"},
        {"extra_float_digits", "1"},   {"bytea_output", "hex"},          {"lc_monetary", "C"},
        {"search_path", "pg_catalog"}, {"quote_all_identifiers", "off"},
    };
    int level = NewGUCNestLevel();

    for (size_t i = 0; i < lengthof(settings); i++)
        set_for_now(settings[i][0], settings[i][1]);
    return level;
}
