#include "postgres.h"

#include "input/conversion.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#if PG_VERSION_NUM < 160000
#define object_aclcheck(catalog, function, role, mode) pg_proc_aclcheck(function, role, mode)
#endif

bool is_number_type(Oid type)
{
    return type == FLOAT8OID || type == FLOAT4OID || type == INT2OID || type == INT4OID ||
           type == INT8OID || type == NUMERICOID || type == BOOLOID;
}

bool is_number_array_type(Oid type)
{
    Oid element = get_element_type(type);

    return OidIsValid(element) && is_number_type(getBaseType(element)) &&
           getBaseType(element) != BOOLOID;
}

bool is_plain_text(Oid type)
{
    return type == TEXTOID || type == VARCHAROID || type == BPCHAROID;
}

bool is_text_type(Oid type)
{
    return is_plain_text(type) || (type != CHAROID && TypeCategory(type) == TYPCATEGORY_STRING);
}

bool is_keywords_type(Oid type)
{
    Oid element = get_element_type(type);

    return OidIsValid(element) && is_text_type(getBaseType(element));
}

bool is_json_type(Oid type)
{
    return type == JSONBOID || type == JSONOID;
}

/* Only an immutable cast will do, since functions of one sample are immutable. */
static bool find_cast_to_reals(Oid type, Oid *function)
{
    HeapTuple row =
        SearchSysCache2(CASTSOURCETARGET, ObjectIdGetDatum(type), ObjectIdGetDatum(FLOAT4ARRAYOID));

    if (!row)
        return false;

    char method = ((Form_pg_cast)GETSTRUCT(row))->castmethod;

    *function = ((Form_pg_cast)GETSTRUCT(row))->castfunc;
    ReleaseSysCache(row);
    return method == COERCION_METHOD_FUNCTION && func_volatile(*function) == PROVOLATILE_IMMUTABLE;
}

bool casts_to_reals(Oid type)
{
    return find_cast_to_reals(type, &(Oid){0});
}

struct varlena *as_text(Datum value, Oid type)
{
    Oid output;
    bool is_varlena;

    if (is_plain_text(type))
        return PG_DETOAST_DATUM_PACKED(value);
    getTypeOutputInfo(type, &output, &is_varlena);
    return cstring_to_text(OidOutputFunctionCall(output, value));
}

Jsonb *as_jsonb(Datum value, Oid type)
{
    if (type == JSONBOID)
        return DatumGetJsonbP(value);
    return DatumGetJsonbP(DirectFunctionCall1(
        jsonb_in,
        CStringGetDatum(text_to_cstring(as_text(value, type == JSONOID ? TEXTOID : type)))));
}

ArrayType *as_numbers(Datum value, Oid type)
{
    LOCAL_FCINFO(call, 3);
    FmgrInfo cast;
    Oid function;

    if (type == FLOAT8ARRAYOID || is_number_array_type(type) ||
        !find_cast_to_reals(type, &function))
        return DatumGetArrayTypeP(value);
    if (object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) != ACLCHECK_OK)
        aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(function));

    /* A cast may also take the type modifier, and whether it is explicit. */
    fmgr_info(function, &cast);
    InitFunctionCallInfoData(*call, &cast, cast.fn_nargs, InvalidOid, NULL, NULL);
    call->args[0] = (NullableDatum){value};
    call->args[1] = (NullableDatum){Int32GetDatum(-1)};
    call->args[2] = (NullableDatum){BoolGetDatum(true)};
    value = FunctionCallInvoke(call);
    return call->isnull ? construct_empty_array(FLOAT4OID) : DatumGetArrayTypeP(value);
}

double as_day(Datum value, Oid type)
{
    DateADT day = DatumGetDateADT(
        type == DATEOID
            ? value
            : DirectFunctionCall1(type == TIMESTAMPOID ? timestamp_date : timestamptz_date, value));

    return DATE_NOT_FINITE(day) ? NAN : (double)day;
}
