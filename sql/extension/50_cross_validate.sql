CREATE TYPE nnmf.validation AS (
    neighbors int,
    metric text,
    error float8,
    stddev float8,
    abstained bigint);
COMMENT ON TYPE nnmf.validation IS 'A row of nnmf.cross_validate()';

CREATE FUNCTION nnmf.cross_validate(
    source text,
    rank int DEFAULT NULL,
    method text DEFAULT NULL,
    options jsonb DEFAULT '{}',
    folds int DEFAULT 5,
    neighbors int[] DEFAULT '{1,5,10}')
RETURNS SETOF nnmf.validation AS 'MODULE_PATHNAME', 'nnmf_cross_validate'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 6;
COMMENT ON FUNCTION nnmf.cross_validate IS
    'The error of classification on held-out folds, by neighbours and metric';

CREATE TYPE nnmf.fold_prediction AS (id text, fold int, label text, predicted text, share float8);
COMMENT ON TYPE nnmf.fold_prediction IS 'A row of nnmf.cross_predict()';

CREATE FUNCTION nnmf.cross_predict(
    source text,
    rank int DEFAULT NULL,
    method text DEFAULT NULL,
    options jsonb DEFAULT '{}',
    folds int DEFAULT 5)
RETURNS SETOF nnmf.fold_prediction AS 'MODULE_PATHNAME', 'nnmf_cross_predict'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1000;
COMMENT ON FUNCTION nnmf.cross_predict IS
    'Each labelled sample''s prediction by a model that has not seen it';

