CREATE FUNCTION nnmf._load_support(internal)
RETURNS internal AS 'MODULE_PATHNAME', 'nnmf_load_support'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION nnmf._load_support IS
    'Lets a loaded model outlive its table, and keeps row security out of parallel workers';

ALTER FUNCTION nnmf.load SUPPORT nnmf._load_support;

CREATE FUNCTION nnmf.adopt(name regclass, model nnmf.model)
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_adopt'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION nnmf.adopt IS
    'Stores a model as the active version, and makes its method, rank and options the settings';

CREATE FUNCTION nnmf.update_model(
    name regclass,
    source text,
    options jsonb DEFAULT '{}',
    activate bool DEFAULT true)
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_update_model'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION nnmf.update_model IS
    'Makes a new version that has also learned these rows, as the model''s owner';

CREATE FUNCTION nnmf.clear_cache()
RETURNS void AS 'MODULE_PATHNAME', 'nnmf_clear_cache'
LANGUAGE c VOLATILE PARALLEL RESTRICTED;
COMMENT ON FUNCTION nnmf.clear_cache IS 'Gives back the models and words that the session keeps';

