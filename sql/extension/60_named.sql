CREATE FUNCTION nnmf._settings(jsonb)
RETURNS bool AS 'MODULE_PATHNAME', 'nnmf_settings'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION nnmf._settings IS
    'Holds a named model''s settings in a CHECK constraint; always true';

CREATE TYPE nnmf.model_version AS (
    version int,
    active bool,
    n_samples bigint,
    n_features bigint,
    iterations bigint,
    converged bool,
    relative_error float8,
    seconds float8);
COMMENT ON TYPE nnmf.model_version IS 'A version of a named model';

CREATE FUNCTION nnmf.create_model(
    name text,
    source text,
    rank int DEFAULT NULL,
    method text DEFAULT NULL,
    options jsonb DEFAULT '{}',
    keep_versions int DEFAULT 3,
    if_exists text DEFAULT 'error')
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_create_model'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION nnmf.create_model IS
    'Creates a named model: a table of versions that remembers its source';

CREATE FUNCTION nnmf.refresh(name regclass, options jsonb DEFAULT '{}', activate bool DEFAULT true)
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_refresh'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION nnmf.refresh IS
    'Fits a new version from the active one, as the model''s owner';

CREATE FUNCTION nnmf.update_model(
    name regclass,
    source text,
    options jsonb DEFAULT '{}',
    activate bool DEFAULT true)
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_update_model'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION nnmf.update_model IS
    'Makes a new version that has also learned these rows, as the model''s owner';

CREATE FUNCTION nnmf.save(name text, model nnmf.model, activate bool DEFAULT true)
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_save'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION nnmf.save IS
    'Stores a model as a new version, creating the named model if need be';

CREATE FUNCTION nnmf.adopt(name regclass, model nnmf.model)
RETURNS SETOF nnmf.model_version AS 'MODULE_PATHNAME', 'nnmf_adopt'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION nnmf.adopt IS
    'Stores a model as the active version, and makes its method, rank and options the settings';

CREATE FUNCTION nnmf.alter_model(
    name regclass,
    source text DEFAULT NULL,
    rank int DEFAULT NULL,
    options jsonb DEFAULT NULL,
    keep_versions int DEFAULT NULL)
RETURNS void AS 'MODULE_PATHNAME', 'nnmf_alter_model'
LANGUAGE c VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION nnmf.alter_model IS
    'Changes the settings for the next refresh; NULL changes nothing';

CREATE FUNCTION nnmf._load_support(internal)
RETURNS internal AS 'MODULE_PATHNAME', 'nnmf_load_support'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION nnmf._load_support IS
    'Lets a loaded model outlive its table, and keeps row security out of parallel workers';

CREATE FUNCTION nnmf.load(name regclass, version int DEFAULT NULL)
RETURNS nnmf.model AS 'MODULE_PATHNAME', 'nnmf_load'
LANGUAGE c STABLE PARALLEL SAFE COST 10 SUPPORT nnmf._load_support;
COMMENT ON FUNCTION nnmf.load IS 'The active version of a named model, or the given one';

CREATE FUNCTION nnmf.activate(name regclass, version int)
RETURNS void AS 'MODULE_PATHNAME', 'nnmf_activate'
LANGUAGE c VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION nnmf.activate IS 'Makes a kept version the active one';

CREATE FUNCTION nnmf.set_name(name regclass, component int, new_name text)
RETURNS void AS 'MODULE_PATHNAME', 'nnmf_set_name'
LANGUAGE c VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION nnmf.set_name IS 'Names a component of the active version';

CREATE FUNCTION nnmf.drop_model(name regclass)
RETURNS void AS 'MODULE_PATHNAME', 'nnmf_drop_model'
LANGUAGE c VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION nnmf.drop_model IS 'Drops a named model with all its versions';

CREATE TYPE nnmf._description AS (
    version int,
    method text,
    rank int,
    n_samples bigint,
    n_features bigint,
    fitted_at timestamptz,
    seconds float8,
    source text,
    options jsonb,
    keep_versions int);
COMMENT ON TYPE nnmf._description IS 'Most of a row of nnmf.models';

CREATE FUNCTION nnmf._describe(regclass)
RETURNS SETOF nnmf._description AS 'MODULE_PATHNAME', 'nnmf_describe'
LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION nnmf._describe IS 'A named model''s active version and settings';

-- OFFSET 0 keeps the planner from describing a model before it has checked the grants.
CREATE VIEW nnmf.models AS
SELECT readable.*, d.*
FROM (SELECT t.oid::regclass AS name, t.relowner::regrole AS owner
      FROM pg_catalog.pg_constraint c JOIN pg_catalog.pg_class t ON t.oid = c.conrelid
      WHERE c.conname = 'nnmf_settings' AND NOT pg_catalog.pg_is_other_temp_schema(t.relnamespace)
        AND pg_catalog.has_schema_privilege(t.relnamespace, 'USAGE')
        AND pg_catalog.has_table_privilege(t.oid, 'SELECT')
      OFFSET 0) readable,
     nnmf._describe(readable.name) d;
COMMENT ON VIEW nnmf.models IS 'The named models that the caller may read';
GRANT SELECT ON nnmf.models TO PUBLIC;

