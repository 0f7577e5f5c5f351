CREATE TYPE nnmf.vocabulary_entry AS (feature text, display text, samples bigint, idf float8);
COMMENT ON TYPE nnmf.vocabulary_entry IS 'A row of nnmf.vocabulary()';

CREATE FUNCTION nnmf.vocabulary(model nnmf.model)
RETURNS SETOF nnmf.vocabulary_entry AS 'MODULE_PATHNAME', 'nnmf_vocabulary'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 10000;
COMMENT ON FUNCTION nnmf.vocabulary IS 'Every feature, with the number of samples that had it';

CREATE TYPE nnmf.similar_feature AS (feature text, display text, similarity float8);
COMMENT ON TYPE nnmf.similar_feature IS 'A row of nnmf.similar_features()';

CREATE FUNCTION nnmf.similar_features(model nnmf.model, feature text, top int DEFAULT 10)
RETURNS SETOF nnmf.similar_feature AS 'MODULE_PATHNAME', 'nnmf_similar_features'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 10;
COMMENT ON FUNCTION nnmf.similar_features IS 'The features whose rows of W are nearest to this one''s';

CREATE TYPE nnmf.recommendation AS (feature text, display text, score float8);
COMMENT ON TYPE nnmf.recommendation IS 'A row of nnmf.recommend()';

CREATE FUNCTION nnmf.recommend(model nnmf.model, sample anycompatible, top int DEFAULT 10)
RETURNS SETOF nnmf.recommendation AS 'MODULE_PATHNAME', 'nnmf_recommend'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000 ROWS 10;
COMMENT ON FUNCTION nnmf.recommend IS 'The features that a sample lacks and would most likely have';

