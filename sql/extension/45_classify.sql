CREATE FUNCTION nnmf.classify(
    model nnmf.model,
    sample anycompatible,
    neighbors int DEFAULT NULL,
    metric text DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME', 'nnmf_classify'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION nnmf.classify IS
    'The label that wins the vote of a sample''s neighbours; NULL if all its scores are zero';

CREATE TYPE nnmf.vote AS (label text, share float8, distance float8);
COMMENT ON TYPE nnmf.vote IS 'A row of nnmf.votes()';

CREATE FUNCTION nnmf.votes(
    model nnmf.model,
    sample anycompatible,
    neighbors int DEFAULT NULL,
    metric text DEFAULT NULL)
RETURNS SETOF nnmf.vote AS 'MODULE_PATHNAME', 'nnmf_votes'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 ROWS 3;
COMMENT ON FUNCTION nnmf.votes IS 'Each label''s part of the vote, winner first';

CREATE FUNCTION nnmf.labels(model nnmf.model, sample anycompatible, min_share float8 DEFAULT 0.5)
RETURNS text[] AS 'MODULE_PATHNAME', 'nnmf_labels'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION nnmf.labels IS 'The labels whose share reaches min_share, best first';

CREATE TYPE nnmf.neighbor AS (id text, label text, distance float8);
COMMENT ON TYPE nnmf.neighbor IS 'A row of nnmf.neighbors()';

CREATE FUNCTION nnmf.neighbors(
    model nnmf.model,
    sample anycompatible,
    top int DEFAULT 10,
    metric text DEFAULT NULL)
RETURNS SETOF nnmf.neighbor AS 'MODULE_PATHNAME', 'nnmf_neighbors'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 ROWS 10;
COMMENT ON FUNCTION nnmf.neighbors IS 'The labelled samples nearest to a sample, nearest first';

-- neighbors_as runs the input function of any type, which may read the catalog or check a domain.
CREATE FUNCTION nnmf.neighbors_as(
    model nnmf.model,
    sample anycompatible,
    id_type anyelement,
    top int DEFAULT 10,
    metric text DEFAULT NULL)
RETURNS TABLE (id anyelement, label text, distance float8)
AS 'MODULE_PATHNAME', 'nnmf_neighbors_as'
LANGUAGE c STABLE PARALLEL RESTRICTED COST 5000 ROWS 10;
COMMENT ON FUNCTION nnmf.neighbors_as IS 'nnmf.neighbors(), with ids in the type of id_type';

CREATE TYPE nnmf.prediction AS (id text, label text, share float8);
COMMENT ON TYPE nnmf.prediction IS 'A row of nnmf.predict()';

CREATE FUNCTION nnmf.predict(
    model nnmf.model,
    source text,
    neighbors int DEFAULT NULL,
    metric text DEFAULT NULL)
RETURNS SETOF nnmf.prediction AS 'MODULE_PATHNAME', 'nnmf_predict'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION nnmf.predict IS 'Classifies every sample of a query or table';

CREATE FUNCTION nnmf.predict_as(
    model nnmf.model,
    source text,
    id_type anyelement,
    neighbors int DEFAULT NULL,
    metric text DEFAULT NULL)
RETURNS TABLE (id anyelement, label text, share float8)
AS 'MODULE_PATHNAME', 'nnmf_predict_as'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION nnmf.predict_as IS 'nnmf.predict(), with ids in the type of id_type';

