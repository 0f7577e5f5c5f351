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

CREATE FUNCTION nnmf.topics(source text, rank int DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS SETOF nnmf.topic_summary AS 'MODULE_PATHNAME', 'nnmf_topics'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 20;
COMMENT ON FUNCTION nnmf.topics IS 'What a query or table is about: its topics, the largest first';

CREATE TYPE nnmf.tree_node AS (
    node int,
    parent int,
    component int,
    title text,
    share float8);
COMMENT ON TYPE nnmf.tree_node IS 'A row of nnmf.tree()';

CREATE FUNCTION nnmf.tree(model nnmf.model)
RETURNS SETOF nnmf.tree_node AS 'MODULE_PATHNAME', 'nnmf_tree'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 30;
COMMENT ON FUNCTION nnmf.tree IS 'A model''s components, in groups of related ones';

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

