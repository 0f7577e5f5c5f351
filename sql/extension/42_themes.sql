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

