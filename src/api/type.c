/* The type nnmf.model: input, output and equality. */
#include "postgres.h"

#include "common/base64.h"
#include "common/hashfn.h"

#include "api/call.h"
#include "model/format.h"
#include "utils/builtins.h"

/* A multiple of both 3 and 4, so that base64 can be cut there. */
#define BYTES_BETWEEN_POLLS (12 << 20)

/* A schema and a table, both in quotes. */
#define LONGEST_NAME (2 * (NAMEDATALEN + 2))

static Datum accept_model(Job *job, bytea *value)
{
    /* A dump must restore under any setting. The check needs a few times the value's size. */
    job->heap.limit = SIZE_MAX;
    model_validate(job, value);
    PG_RETURN_BYTEA_P(value);
}

/* A model's text begins with its magic bytes in base64, and is longer than any qualified name. */
static void refuse_name(const char *given)
{
    if (*given && strnlen(given, LONGEST_NAME + 1) <= LONGEST_NAME &&
        strncmp(given, "Tk5NR", strlen("Tk5NR")) != 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
                errmsg("invalid input syntax for type nnmf.model: \"%s\"", given),
                errdetail("A model's value is needed here, and not its name."),
                errhint("For a named model, write nnmf.load(%s).", quote_literal_cstr(given)));
}

SQL_FUNCTION(nnmf_model_in)
{
    const char *encoded = PG_GETARG_CSTRING(0);

    refuse_name(encoded);

    int64 length = (int64)strlen(encoded), size = 0, room = length / 4 * 3 + 3;
    bytea *value = palloc(VARHDRSZ + room);

    for (int64 done = 0; done < length; done += BYTES_BETWEEN_POLLS) {
        int decoded =
            pg_b64_decode(encoded + done, (int)smaller(BYTES_BETWEEN_POLLS, length - done),
                          (void *)(VARDATA(value) + size), (int)(room - size));

        if (decoded < 0)
            ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
                    errmsg("invalid input syntax for type nnmf.model"),
                    errdetail("A model's text is base64, without spaces or line breaks."),
                    errhint("Make a model with nnmf.fit()."));
        size += decoded;
        job->runtime.poll(&job->runtime);
    }
    SET_VARSIZE(value, VARHDRSZ + size);
    return accept_model(job, value);
}

SQL_FUNCTION(nnmf_model_out)
{
    bytea *value = PG_GETARG_BYTEA_PP(0);
    int64 size = VARSIZE_ANY_EXHDR(value), length = 0, room = (size + 2) / 3 * 4;
    char *encoded = palloc(room + 1);

    for (int64 done = 0; done < size; done += BYTES_BETWEEN_POLLS) {
        length += pg_b64_encode((void *)(VARDATA_ANY(value) + done),
                                (int)smaller(BYTES_BETWEEN_POLLS, size - done), encoded + length,
                                (int)(room - length));
        job->runtime.poll(&job->runtime);
    }
    encoded[length] = '\0';
    PG_RETURN_CSTRING(encoded);
}

SQL_FUNCTION(nnmf_model_recv)
{
    return accept_model(job, DatumGetByteaP(DirectFunctionCall1(bytearecv, PG_GETARG_DATUM(0))));
}

SQL_ENTRY_POINT(nnmf_model_send)
{
    PG_RETURN_BYTEA_P(PG_GETARG_BYTEA_P_COPY(0));
}

static bool arguments_equal(FunctionCallInfo fcinfo)
{
    ModelHeader a = model_header(PG_GETARG_DATUM(0)), b = model_header(PG_GETARG_DATUM(1));

    return memcmp(a.digest, b.digest, DIGEST_BYTES) == 0;
}

SQL_ENTRY_POINT(nnmf_model_eq)
{
    PG_RETURN_BOOL(arguments_equal(fcinfo));
}

SQL_ENTRY_POINT(nnmf_model_ne)
{
    PG_RETURN_BOOL(!arguments_equal(fcinfo));
}

SQL_ENTRY_POINT(nnmf_model_hash)
{
    ModelHeader header = model_header(PG_GETARG_DATUM(0));

    return hash_any(header.digest, DIGEST_BYTES);
}
