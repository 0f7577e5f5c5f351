CREATE FUNCTION nnmf._scan_row(request bytea, VARIADIC "any")
RETURNS bytea AS 'MODULE_PATHNAME', 'nnmf_scan_row'
LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION nnmf._scan_row IS 'The argument of nnmf._scan_rows()';

CREATE FUNCTION nnmf._scan_add_row(state bytea, "row" bytea)
RETURNS bytea AS 'MODULE_PATHNAME', 'nnmf_scan_add_row'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION nnmf._scan_add_row IS 'Adds one row to a state of nnmf._scan_rows()';

CREATE AGGREGATE nnmf._scan_rows("row" bytea) (
    SFUNC = nnmf._scan_add_row, STYPE = bytea, COMBINEFUNC = nnmf._scan_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE nnmf._scan_rows(bytea) IS 'nnmf._scan(), in the form that Citus can send to its workers';

