\echo Use "ALTER EXTENSION nnmf UPDATE" to load this file. \quit

-- Changes to released objects go here. Never drop one: users' views and columns depend on them.
-- The build appends the new objects, from sql/extension/0.2.0.

CREATE FUNCTION nnmf._fit_support(internal)
RETURNS internal AS 'MODULE_PATHNAME', 'nnmf_fit_support'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION nnmf._fit_support IS 'Spares a join from copying a new model for every row';

ALTER FUNCTION nnmf.fit SUPPORT nnmf._fit_support;
ALTER FUNCTION nnmf.refit SUPPORT nnmf._fit_support;
ALTER FUNCTION nnmf.from_basis SUPPORT nnmf._fit_support;

CREATE FUNCTION nnmf.merge_components(model nnmf.model, components int[])
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_merge_components'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION nnmf.merge_components IS
    'The model with these components as one, under the lowest of their numbers';

CREATE FUNCTION nnmf.drop_components(model nnmf.model, components int[])
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_drop_components'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION nnmf.drop_components IS 'The model without these components';

CREATE FUNCTION nnmf.split_component(model nnmf.model, component int, source text, parts int DEFAULT 2)
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_split_component'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 SUPPORT nnmf._fit_support;
COMMENT ON FUNCTION nnmf.split_component IS
    'The model with one component divided by its samples in a query or table';

CREATE FUNCTION nnmf.update(model nnmf.model, source text, options jsonb DEFAULT '{}')
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_update'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 SUPPORT nnmf._fit_support;
COMMENT ON FUNCTION nnmf.update IS 'A model that has also learned these rows, without reading the old ones';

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

CREATE FUNCTION nnmf.report_on(model nnmf.model, source text, options jsonb DEFAULT '{}')
RETURNS text AS 'MODULE_PATHNAME', 'nnmf_report_on'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000;
COMMENT ON FUNCTION nnmf.report_on IS
    'The topics of a query or table, or how well it is classified, as one HTML page';

CREATE TYPE nnmf.topic_summary AS (
    component int,
    title text,
    samples bigint,
    phrases text[],
    example_ids text[],
    examples text[],
    coherence float8);
COMMENT ON TYPE nnmf.topic_summary IS 'A row of nnmf.summarize()';

CREATE FUNCTION nnmf.summarize(model nnmf.model, source text, top int DEFAULT 3)
RETURNS SETOF nnmf.topic_summary AS 'MODULE_PATHNAME', 'nnmf_summarize'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 20;
COMMENT ON FUNCTION nnmf.summarize IS
    'Each component''s title, count, phrases and examples in a query or table';

CREATE TYPE nnmf.emerging_theme AS (
    phrases text[],
    samples bigint,
    lift float8,
    example_ids text[],
    examples text[]);
COMMENT ON TYPE nnmf.emerging_theme IS 'A row of nnmf.emerging()';

CREATE FUNCTION nnmf.emerging(model nnmf.model, source text, top int DEFAULT 5)
RETURNS SETOF nnmf.emerging_theme AS 'MODULE_PATHNAME', 'nnmf_emerging'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 3;
COMMENT ON FUNCTION nnmf.emerging IS
    'Themes that are far commoner in a query or table than in what the model has learned';

-- It runs the input function of any type, which may read the catalog or check a domain.
ALTER FUNCTION nnmf.neighbors_as STABLE PARALLEL RESTRICTED;

CREATE FUNCTION nnmf.labels(model nnmf.model, sample anycompatible, min_share float8 DEFAULT 0.5)
RETURNS text[] AS 'MODULE_PATHNAME', 'nnmf_labels'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION nnmf.labels IS 'The labels whose share reaches min_share, best first';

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

