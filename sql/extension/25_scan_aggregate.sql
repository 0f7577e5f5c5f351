-- postgres_fdw sends only what is IMMUTABLE. The cost is what makes the planner use workers.
CREATE FUNCTION nnmf._scan_add(state bytea, request bytea, VARIADIC "any")
RETURNS bytea AS 'MODULE_PATHNAME', 'nnmf_scan_add'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION nnmf._scan_add IS 'Adds one row to a state of nnmf._scan()';

CREATE FUNCTION nnmf._scan_combine(state bytea, other bytea)
RETURNS bytea AS 'MODULE_PATHNAME', 'nnmf_scan_combine'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION nnmf._scan_combine IS 'Merges two states of nnmf._scan()';

CREATE AGGREGATE nnmf._scan(request bytea, VARIADIC "any") (
    SFUNC = nnmf._scan_add, STYPE = bytea, COMBINEFUNC = nnmf._scan_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE nnmf._scan(bytea, VARIADIC "any") IS
    'One pass of a fit with the option "execution": "scan"';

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

