CREATE FUNCTION nnmf.clear_cache()
RETURNS void AS 'MODULE_PATHNAME', 'nnmf_clear_cache'
LANGUAGE c VOLATILE PARALLEL RESTRICTED;
COMMENT ON FUNCTION nnmf.clear_cache IS 'Gives back the models and words that the session keeps';

