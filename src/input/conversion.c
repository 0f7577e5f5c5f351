#include "postgres.h"

#include "input/conversion.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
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
static Oid immutable_cast(Oid source, Oid target)
{
    HeapTuple row =
        SearchSysCache2(CASTSOURCETARGET, ObjectIdGetDatum(source), ObjectIdGetDatum(target));

    if (!row)
        return InvalidOid;

    FormData_pg_cast cast = *(Form_pg_cast)GETSTRUCT(row);

    ReleaseSysCache(row);
    return cast.castmethod == COERCION_METHOD_FUNCTION &&
                   func_volatile(cast.castfunc) == PROVOLATILE_IMMUTABLE
               ? cast.castfunc
               : InvalidOid;
}

/* The next type on the way to real[], or InvalidOid. A sparsevec gets there by way of a vector. */
static Oid next_towards_reals(Oid type)
{
    if (OidIsValid(immutable_cast(type, FLOAT4ARRAYOID)))
        return FLOAT4ARRAYOID;
    if (type < FirstNormalObjectId)
        return InvalidOid;

    CatCList *casts = SearchSysCacheList1(CASTSOURCETARGET, ObjectIdGetDatum(type));
    Oid next = InvalidOid;

    for (int i = 0; i < casts->n_members && !OidIsValid(next); i++) {
        Oid target = ((Form_pg_cast)GETSTRUCT(&casts->members[i]->tuple))->casttarget;

        if (OidIsValid(immutable_cast(type, target)) &&
            OidIsValid(immutable_cast(target, FLOAT4ARRAYOID)))
            next = target;
    }
    ReleaseSysCacheList(casts);
    return next;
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
    Oid next = type == FLOAT8ARRAYOID || is_number_array_type(type) ? InvalidOid
                                                                    : next_towards_reals(type);

    if (!OidIsValid(next))
        return DatumGetArrayTypeP(value);

    Oid function = immutable_cast(type, next);

    if (object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) != ACLCHECK_OK)
        aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(function));

    /* A cast may also take the type modifier, and whether it is explicit. */
    fmgr_info(function, &cast);
    InitFunctionCallInfoData(*call, &cast, cast.fn_nargs, InvalidOid, NULL, NULL);
    call->args[0] = (NullableDatum){value};
    call->args[1] = (NullableDatum){Int32GetDatum(-1)};
    call->args[2] = (NullableDatum){BoolGetDatum(true)};
    value = FunctionCallInvoke(call);
    return call->isnull ? construct_empty_array(FLOAT4OID) : as_numbers(value, next);
}

double as_day(Datum value, Oid type)
{
    DateADT day = DatumGetDateADT(
        type == DATEOID
            ? value
            : DirectFunctionCall1(type == TIMESTAMPOID ? timestamp_date : timestamptz_date, value));

    return DATE_NOT_FINITE(day) ? NAN : (double)day;
}

bool is_array_type(Oid type)
{
    return is_number_array_type(type) || OidIsValid(next_towards_reals(type));
}

ArrayType *numbers_of_text(char *text)
{
    char *first = text + strspn(text, " \t\r\n"), *last = strrchr(text, ']');

    /* An array's bounds are in brackets too, but an equals sign follows them. */
    if (*first == '[' && last && !strchr(text, '=')) {
        *first = '{';
        *last = '}';
    }
    return DatumGetArrayTypeP(OidInputFunctionCall(F_ARRAY_IN, text, FLOAT8OID, -1));
}

ArrayType *keywords_of_text(char *text)
{
    if (text[strspn(text, " \t\r\n")] != '[')
        return DatumGetArrayTypeP(OidInputFunctionCall(F_ARRAY_IN, text, TEXTOID, -1));

    Datum list = DirectFunctionCall1(jsonb_in, CStringGetDatum(text));
    ArrayBuildState *keywords = initArrayResult(TEXTOID, CurrentMemoryContext, false);

    for (uint32 i = 0; i < JB_ROOT_COUNT(DatumGetJsonbP(list)); i++) {
        NullableDatum keyword =
            json_as_text(getIthJsonbValueFromContainer(&DatumGetJsonbP(list)->root, i));

        (void)accumArrayResult(keywords, keyword.value, keyword.isnull, TEXTOID,
                               CurrentMemoryContext);
    }
    return DatumGetArrayTypeP(makeArrayResult(keywords, CurrentMemoryContext));
}

NullableDatum json_as_text(JsonbValue *value)
{
    if (value->type == jbvNull)
        return (NullableDatum){.isnull = true};
    if (value->type == jbvString)
        return (NullableDatum){PointerGetDatum(
            cstring_to_text_with_len(value->val.string.val, value->val.string.len))};
    return (NullableDatum){
        CStringGetTextDatum(JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0))};
}

bool begins_as_object(const char *text)
{
    static const char *const spaces = " \t\r\n";

    text += 1 + strspn(text + 1, spaces);
    if (*text != '"')
        return *text == '}';
    for (text++; *text && *text != '"'; text++)
        text += text[0] == '\\' && text[1];
    return *text && text[1 + strspn(text + 1, spaces)] == ':';
}
