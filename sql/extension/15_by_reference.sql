CREATE FUNCTION nnmf._fit_support(internal)
RETURNS internal AS 'MODULE_PATHNAME', 'nnmf_fit_support'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION nnmf._fit_support IS 'Spares a join from copying a new model for every row';

