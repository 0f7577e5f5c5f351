#include "postgres.h"

#include "input/compressed.h"

#include "access/detoast.h"
#include "access/toast_compression.h"
#include "common/pg_lzcompress.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

struct varlena *fetch_compressed(Datum value)
{
    struct varlena *stored = (struct varlena *)DatumGetPointer(value);

    if (VARATT_IS_EXTERNAL(stored))
        stored = detoast_external_attr(stored);
    if (VARATT_IS_COMPRESSED(stored) &&
        VARDATA_COMPRESSED_GET_COMPRESS_METHOD(stored) != TOAST_PGLZ_COMPRESSION_ID)
        return detoast_attr(stored);
    return stored;
}

int32 decompressed_length(const struct varlena *value)
{
    return (int32)(VARATT_IS_COMPRESSED(value) ? VARDATA_COMPRESSED_GET_EXTSIZE(value)
                                               : VARSIZE_ANY_EXHDR(value));
}

bool decompress(const struct varlena *value, char *out)
{
    if (!VARATT_IS_COMPRESSED(value)) {
        memcpy(out, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
        return true;
    }
    /* This function of the server uses no global, and neither allocates nor raises an error. */
    return pglz_decompress((const char *)value + VARHDRSZ_COMPRESSED,
                           (int32)(VARSIZE(value) - VARHDRSZ_COMPRESSED), out,
                           decompressed_length(value), true) >= 0;
}
