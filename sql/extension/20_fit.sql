CREATE FUNCTION nnmf.fit(
    source text,
    rank int DEFAULT NULL,
    method text DEFAULT NULL,
    options jsonb DEFAULT '{}')
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_fit'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 SUPPORT nnmf._fit_support;
COMMENT ON FUNCTION nnmf.fit IS 'Factorizes the samples of a query or table';

CREATE FUNCTION nnmf.refit(
    model nnmf.model,
    source text,
    rank int DEFAULT NULL,
    options jsonb DEFAULT '{}')
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_refit'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 SUPPORT nnmf._fit_support;
COMMENT ON FUNCTION nnmf.refit IS
    'Fits again from a model''s basis, keeping its components'' numbers and names';

CREATE FUNCTION nnmf.from_basis(source text, options jsonb DEFAULT '{}')
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_from_basis'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 100000 SUPPORT nnmf._fit_support;
COMMENT ON FUNCTION nnmf.from_basis IS
    'Makes a model in which each sample of the source is one component';

CREATE TYPE nnmf.factor_entry AS (factor text, i int, j int, value float8);
COMMENT ON TYPE nnmf.factor_entry IS 'A row of nnmf.factorize()';

CREATE FUNCTION nnmf.factorize(
    a float8[],
    rank int DEFAULT NULL,
    method text DEFAULT NULL,
    options jsonb DEFAULT '{}')
RETURNS SETOF nnmf.factor_entry AS 'MODULE_PATHNAME', 'nnmf_factorize'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION nnmf.factorize IS
    'Every entry of W and H, such that the matrix a is about W times H';

CREATE FUNCTION nnmf.nnls(a float8[], b float8[])
RETURNS float8[] AS 'MODULE_PATHNAME', 'nnmf_nnls'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION nnmf.nnls IS 'The x >= 0 for which a times x is nearest to b';

