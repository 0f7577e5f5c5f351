-- What each input is put through, and the first inputs. The variable "library" names the build.
SET client_min_messages = error;
CREATE EXTENSION nnmf;
\i test/methods.psql
\i test/promises/load.psql
\i test/pgtap/sections.psql

-- A call that refuses a model must not keep it from the calls after it.
CREATE FUNCTION try_model(bytes bytea) RETURNS void STABLE LANGUAGE plpgsql AS $$
DECLARE
    -- PL/pgSQL's own cast would leak whenever it fails.
    m nnmf.model := replace(encode(bytes, 'base64'), E'\n', '')::nnmf.model;
    kind text := (nnmf.info(m)).kind;
    sample text := CASE kind WHEN 'dense' THEN '{1,2,0,3}' WHEN 'sparse' THEN '{"w1": 1, "w2": 2}'
                             WHEN 'mixed' THEN '{"body": "Refunds", "n": 2, "odd": true, "x": [1, -2, 0]}'
                             ELSE 'Refunds of parcels' END;
    source text := format('SELECT id, label, %s FROM rows',
                          CASE kind WHEN 'dense' THEN 'x || 1' WHEN 'sparse' THEN 'object'
                                    WHEN 'mixed' THEN 'body, n, odd, x' ELSE 'body' END);
    call text;
BEGIN
    FOREACH call IN ARRAY ARRAY[
        'basis($1)', 'components($1)', 'history($1)', 'report($1)', 'with_name($1, 1, ''x'')',
        'project($1, $2)', 'explain($1, $2)', 'features($1, $2)', 'vocabulary($1)', 'similar_features($1, ''w1'')',
        'residual($1, $2)', 'recommend($1, $2)', 'votes($1, $2)', 'votes($1, $2, 2, ''l2'')', 'labels($1, $2)',
        'neighbors($1, $2)', 'neighbors($1, $2, metric => ''l2'')', 'evaluate($1, $3)', 'summarize($1, $3)',
        'emerging($1, $3)', 'compare($1, nnmf.refit($1, $3))', 'merge_components($1, ''{1,2}'')',
        'drop_components($1, ''{1}'')', 'split_component($1, 1, $3)', 'update($1, $3)', 'report_on($1, $3)',
        'tree($1)', 'assign($1, $2)', 'classify($1, $2)', 'predict($1, $3)'] LOOP
        BEGIN
            EXECUTE 'SELECT nnmf.' || call USING m, sample, source;
        EXCEPTION
            WHEN SQLSTATE 'XX000' THEN RAISE;
            WHEN OTHERS THEN NULL;
        END;
    END LOOP;
END $$;

CREATE TABLE rows AS
SELECT id, 'c' || id % 2 AS label, 'Refunds parcel w' || id % 3 AS body, ARRAY[id, 1, id % 3] AS x,
       jsonb_build_object('w' || id % 3, id, 'w', 1) AS object, id AS n, id % 2 = 1 AS odd
FROM generate_series(1, 4) id;
CREATE AGGREGATE merged(bytea) (SFUNC = nnmf._scan_combine, STYPE = bytea);

CREATE TABLE samples (sample) AS VALUES ('x'), ('object'), ('body'), ('body, x'), ('body, odd, n, x');

-- A request fits at most one list of columns, and refuses the others.
CREATE FUNCTION try_state(bytes bytea) RETURNS void STABLE LANGUAGE plpgsql AS $$
DECLARE
    sample text;
BEGIN
    IF substr(bytes, 1, 4) <> 'NNRQ' THEN
        PERFORM merged(bytes) FROM generate_series(1, 2);
        RETURN;
    END IF;
    FOR sample IN TABLE samples LOOP
        BEGIN
            EXECUTE format('SELECT merged(state) FROM (SELECT nnmf._scan($1, id, label, %s) AS state FROM rows) s', sample) USING bytes;
            RETURN;
        EXCEPTION
            WHEN SQLSTATE 'XX000' THEN RAISE;
            WHEN OTHERS THEN NULL;
        END;
    END LOOP;
END $$;

-- A statement cannot export the large objects that it makes.
CREATE FUNCTION export_models(folder text, models bytea[]) RETURNS void LANGUAGE sql AS $$
    SELECT lo_from_bytea(0, model) FROM unnest(models) model;
    SELECT count(lo_export(oid, folder || '/' || oid)) FROM pg_largeobject_metadata $$;

CREATE FUNCTION seed_format_1(folder text) RETURNS void LANGUAGE sql AS $$
    SELECT export_models(folder, array_agg(bytes(model))) FROM stored WHERE get_byte(bytes(model), 7) = 1 $$;

CREATE TABLE fitted AS
SELECT sample, method, fit_by(method, format('SELECT id, label, %s FROM rows', sample), 2, options || '{"max_iterations": 5}') AS model
FROM unnest('{x || 1,object,body}'::text[]) sample,
     (SELECT method, '{}'::jsonb AS options FROM methods UNION ALL VALUES ('hals', '{"loss": "kl"}'::jsonb)) cases
UNION ALL
SELECT 'mixed', method, fit_by(method, format('SELECT id, label, %s FROM rows', sample), 2, '{}')
FROM (VALUES ('linear', 'body, n, odd, x'), ('mixture', 'body, x')) v(method, sample);

-- A section that no seed has would hardly ever be reached. The fuzzer cuts inputs at 4096 bytes.
\set tags `grep -oP '= \{"\K\w{4}' src/model/sections/sections.c`
CREATE TABLE unseeded (tag text CONSTRAINT a_stored_model_has_each_section CHECK (false));
INSERT INTO unseeded
SELECT string_to_table(:'tags', E'\n')
EXCEPT SELECT tag FROM (SELECT model FROM stored WHERE get_byte(bytes(model), 7) > 1 AND length(bytes(model)) < 4000 OFFSET 0) s, sections(model);

-- Changing bytes seldom makes a whole section that is sound but foreign, so the seeds have those.
-- The factorizations have the same sections, so hals gives them for all.
CREATE FUNCTION seed_format_2(folder text) RETURNS void LANGUAGE sql AS $$
    SELECT export_models(folder, array_agg(bytes(nnmf.with_name(model, 1, 'x')))) FROM stored;
    SELECT export_models(folder, array_agg(DISTINCT with_section(host.model, tag, section(donor.model, tag))))
    FROM fitted host JOIN fitted donor USING (sample), (SELECT DISTINCT tag FROM fitted, sections(model)) tags
    WHERE donor.method = 'hals' OR donor.method NOT IN (TABLE factorizations) $$;

CREATE FUNCTION seed_states(folder text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM keep_messages(folder);
    PERFORM fit_by(method, format('SELECT id, label, %s FROM rows', sample), 2, options || '{"execution": "scan"}')
    FROM methods, unnest('{x,object,body}'::text[]) sample,
         (VALUES ('{"sample_weighting": "ncw", "l1_scores": 0.01}'::jsonb), ('{"sample_weight": "id"}')) v(options)
    WHERE takes(method, 'shard');
    PERFORM fit_by(method, format('SELECT id, label, %s FROM rows', sample), 2, '{"execution": "scan"}')
    FROM (VALUES ('linear', 'body, odd, n, x'), ('mixture', 'body, x')) v(method, sample);
    PERFORM nnmf.fit($q$SELECT id, label, body || E' ist nicht da\nVon meinem Telefon gesendet' FROM rows$q$, NULL, 'mixture', '{"execution": "scan"}');
    PERFORM keep_messages(NULL);
END $$;

-- Only a backend that starts with the sanitizers can load the library, so none checks these.
UPDATE pg_proc SET probin = :'library' WHERE probin = '$libdir/nnmf';
CREATE FUNCTION fuzz(query text, arguments text) RETURNS void AS 'int4pl' LANGUAGE internal;
CREATE FUNCTION keep_messages(folder text) RETURNS void AS 'int4pl' LANGUAGE internal;
UPDATE pg_proc SET probin = :'library', prosrc = proname, prolang = (SELECT oid FROM pg_language WHERE lanname = 'c')
WHERE proname IN ('fuzz', 'keep_messages');
