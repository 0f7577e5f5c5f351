CREATE TYPE nnmf.label_quality AS (
    label text,
    samples bigint,
    "precision" float8,
    recall float8,
    f1 float8);
COMMENT ON TYPE nnmf.label_quality IS 'A row of nnmf.evaluate()';

CREATE FUNCTION nnmf.evaluate(model nnmf.model, source text)
RETURNS SETOF nnmf.label_quality AS 'MODULE_PATHNAME', 'nnmf_evaluate'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 100000 ROWS 20;
COMMENT ON FUNCTION nnmf.evaluate IS
    'Precision and recall for each label of a query or table, and then for all';

