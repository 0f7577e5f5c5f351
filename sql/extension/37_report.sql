CREATE FUNCTION nnmf.report(model nnmf.model, options jsonb DEFAULT '{}')
RETURNS text AS 'MODULE_PATHNAME', 'nnmf_report'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION nnmf.report IS 'The model as one HTML page, which needs no network and no script';

CREATE FUNCTION nnmf.report_on(model nnmf.model, source text, options jsonb DEFAULT '{}')
RETURNS text AS 'MODULE_PATHNAME', 'nnmf_report_on'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000;
COMMENT ON FUNCTION nnmf.report_on IS
    'The topics of a query or table, or how well it is classified, as one HTML page';

