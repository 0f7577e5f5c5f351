-- What each input is put through, and the first inputs. The variable "library" names the build.
CREATE EXTENSION nnmf;
\i test/promises/load.psql

CREATE FUNCTION try_model(bytes bytea) RETURNS void STABLE LANGUAGE plpgsql AS $$
DECLARE
    -- PL/pgSQL's own cast would leak whenever it fails.
    m nnmf.model := replace(encode(bytes, 'base64'), E'\n', '')::nnmf.model;
    sample text := (SELECT CASE kind WHEN 'dense' THEN '{1,2,0,3}' WHEN 'sparse' THEN '{"w1": 1, "w2": 2}'
                                     ELSE 'Refunds of parcels' END FROM nnmf.info(m));
BEGIN
    PERFORM nnmf.basis(m), nnmf.components(m), nnmf.history(m), nnmf.report(m), nnmf.with_name(m, 1, 'x');
    PERFORM nnmf.project(m, sample), nnmf.explain(m, sample), nnmf.features(m, sample);
    PERFORM nnmf.vocabulary(m), nnmf.similar_features(m, 'w1');
    IF (nnmf.info(m)).method IS DISTINCT FROM 'linear' THEN
        PERFORM nnmf.residual(m, sample), nnmf.recommend(m, sample);
    END IF;
    IF (nnmf.info(m)).method IN ('hals', 'mixture') THEN
        PERFORM nnmf.merge_components(m, '{1,2}');
    END IF;
    PERFORM nnmf.votes(m, sample), nnmf.neighbors(m, sample, metric => 'l2');
    PERFORM nnmf.update(m, format('SELECT id, label, %s FROM rows', (SELECT CASE kind WHEN 'dense' THEN 'x || 1' WHEN 'sparse' THEN 'object' ELSE 'body' END FROM nnmf.info(m))));
END $$;

CREATE TABLE rows AS
SELECT id, 'c' || id % 2 AS label, 'Refunds parcel w' || id % 3 AS body, ARRAY[id, 1, id % 3] AS x,
       jsonb_build_object('w' || id % 3, id, 'w', 1) AS object
FROM generate_series(1, 4) id;
CREATE AGGREGATE merged(bytea) (SFUNC = nnmf._scan_combine, STYPE = bytea);

-- The byte at 19 is the kind of the samples.
CREATE FUNCTION try_state(bytes bytea) RETURNS void STABLE LANGUAGE plpgsql AS $$
BEGIN
    IF length(bytes) < 20 OR substr(bytes, 1, 4) <> 'NNRQ' THEN
        PERFORM merged(bytes) FROM generate_series(1, 2);
    ELSIF get_byte(bytes, 19) = 0 THEN
        PERFORM merged(state) FROM (SELECT nnmf._scan(bytes, id, label, x) AS state FROM rows) s;
    ELSIF get_byte(bytes, 19) = 1 THEN
        PERFORM merged(state) FROM (SELECT nnmf._scan(bytes, id, label, object) AS state FROM rows) s;
    ELSE
        PERFORM merged(state) FROM (SELECT nnmf._scan(bytes, id, label, body) AS state FROM rows) s;
    END IF;
END $$;

-- A statement cannot export the large objects that it makes.
CREATE FUNCTION export_models(folder text, models nnmf.model[]) RETURNS void LANGUAGE sql AS $$
    SELECT lo_from_bytea(0, decode(model::text, 'base64')) FROM unnest(models) model;
    SELECT count(lo_export(oid, folder || '/' || oid)) FROM pg_largeobject_metadata $$;

CREATE FUNCTION seed_format_1(folder text) RETURNS void LANGUAGE sql AS $$
    SELECT export_models(folder, array_agg(model)) FROM stored WHERE get_byte(decode(model::text, 'base64'), 7) = 1 $$;

CREATE FUNCTION seed_format_2(folder text) RETURNS void LANGUAGE sql AS $$
    SELECT export_models(folder, array_agg(nnmf.with_name(model, 1, 'x'))) FROM stored;
    SELECT export_models(folder, array_agg(nnmf.fit(format('SELECT id, label, %s FROM rows', sample), rank, method)))
    FROM unnest('{x || 1,object,body}'::text[]) sample,
         (VALUES ('centroid', NULL), ('linear', NULL), ('mixture', 2), ('hals', 2)) v(method, rank) $$;

CREATE FUNCTION seed_states(folder text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM keep_messages(folder);
    PERFORM nnmf.fit(format('SELECT id, label, %s FROM rows', sample), rank, method, options || '{"execution": "scan"}')
    FROM unnest('{x,object,body}'::text[]) sample,
         (VALUES (NULL, NULL, '{}'::jsonb), (2, 'hals', '{"sample_weighting": "ncw", "l1_scores": 0.01}'),
                 (2, 'mixture', '{"sample_weight": "id"}')) v(rank, method, options);
    PERFORM keep_messages(NULL);
END $$;

-- Only a backend that starts with the sanitizers can load the library, so none checks these.
UPDATE pg_proc SET probin = :'library' WHERE probin = '$libdir/nnmf';
CREATE FUNCTION fuzz(query text, arguments text) RETURNS void AS 'int4pl' LANGUAGE internal;
CREATE FUNCTION keep_messages(folder text) RETURNS void AS 'int4pl' LANGUAGE internal;
UPDATE pg_proc SET probin = :'library', prosrc = proname, prolang = (SELECT oid FROM pg_language WHERE lanname = 'c')
WHERE proname IN ('fuzz', 'keep_messages');
