#include "postgres.h"

#include "catalog/namespace.h"

#include "util/utf8.h"

const char *try_from_utf8(const char *string)
{
    int encoding = GetDatabaseEncoding();

    if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII || pg_is_ascii(string))
        return string;

    int length = (int)strlen(string), room = length * MAX_CONVERSION_GROWTH + 1;
    Oid conversion = FindDefaultConversionProc(PG_UTF8, encoding);
    unsigned char *converted = palloc(room);

    if (!OidIsValid(conversion) ||
        pg_do_encoding_conversion_buf(conversion, PG_UTF8, encoding, (unsigned char *)string,
                                      length, converted, room, true) != length)
        return NULL;
    return (char *)converted;
}
