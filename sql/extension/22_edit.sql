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

