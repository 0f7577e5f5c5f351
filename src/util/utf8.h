/* Models hold UTF-8, whatever the database's encoding. */
#pragma once

#include "common/string.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

/* Each returns its argument where no conversion is needed. */
static inline const char *to_utf8(const char *string)
{
    return pg_server_to_any(string, (int)strlen(string), PG_UTF8);
}

static inline const char *from_utf8(const char *string)
{
    if (GetDatabaseEncoding() == PG_UTF8)
        return string;
    return pg_any_to_server(string, (int)strlen(string), PG_UTF8);
}

/* Converts bytes that need not end in a zero, and updates the length. */
static inline const char *bytes_to_utf8(const char *bytes, int32 *length)
{
    const char *converted = pg_server_to_any(bytes, *length, PG_UTF8);

    if (converted != bytes)
        *length = (int32)strlen(converted);
    return converted;
}

/* Converts a document. In an SQL_ASCII database it may hold any bytes, and is left as it is. */
static inline const char *text_to_utf8(const char *bytes, int32 *length)
{
    return GetDatabaseEncoding() == PG_SQL_ASCII ? bytes : bytes_to_utf8(bytes, length);
}

/* Returns NULL, not an error, if the database's encoding cannot hold the string. */
const char *try_from_utf8(const char *string);

static inline Datum utf8_to_text(const char *string)
{
    return CStringGetTextDatum(from_utf8(string));
}
