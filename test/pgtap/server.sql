-- The cache, the view of models, and what a named model checks and remembers.
\ir prelude.psql
SELECT plan(19);

CREATE TABLE texts AS SELECT id, body || ' x' || id % 200 AS body FROM messages;
CREATE TABLE shelf AS SELECT i, nnmf.with_name(m, 1, i::text) AS model FROM nnmf.fit('texts', 20) m, generate_series(1, 40) i;
CREATE VIEW cached AS SELECT coalesce(sum(total_bytes), 0) AS bytes FROM pg_backend_memory_contexts WHERE (name, ident) = ('nnmf', 'cached');

SELECT count(nnmf.assign(model, 'card')) AS scored FROM shelf \gset
SELECT cmp_ok(bytes, '>', 2e6, 'the server can show what the cache holds') FROM cached;
SELECT nnmf.clear_cache() AS cleared \gset
SELECT is(bytes, 0::numeric, 'clear_cache gives the cache''s memory back') FROM cached;
SET LOCAL nnmf.cache_size = '1MB';
SELECT count(nnmf.assign(model, 'card')) AS scored FROM shelf \gset
SELECT ok(bytes BETWEEN 5e5 AND 2 ^ 20, 'nnmf.cache_size bounds the cache') FROM cached;
SET LOCAL nnmf.cache_size = 0;
SELECT is(count(nnmf.assign(model, body))::int, 400, 'a statement works with no cache') FROM shelf, texts WHERE i = 1;
SELECT is(bytes, 0::numeric, 'a statement with no cache leaves no model behind') FROM cached;
RESET nnmf.cache_size;
SELECT is(count(*)::int, 3, 'clearing the cache in the middle of a call does no harm')
FROM shelf, nnmf.scores(model, 'SELECT id, body || nnmf.clear_cache() FROM texts LIMIT 3') WHERE i = 1 AND component = 1;

SELECT count(*) AS saved FROM shelf, nnmf.save('model_' || i, model) WHERE i <= 4 \gset
CREATE FUNCTION move() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    m nnmf.model := nnmf.load('model_1');
BEGIN
    PERFORM nnmf.drop_model('model_1'), nnmf.clear_cache();
    PERFORM nnmf.assign(m, 'card'), nnmf.save('moved_1', m);
END $$;
CREATE FUNCTION move_argument(m nnmf.model) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE model_2;
    PERFORM nnmf.save('moved_2', m);
END $$;
SELECT lives_ok(statement, 'a loaded model outlives its table: ' || statement)
FROM unnest(ARRAY['SELECT move()', $$SELECT move_argument(nnmf.load('model_2'))$$,
                  $$SELECT count(*) FROM (SELECT m, nnmf.drop_model('model_3') FROM nnmf.load('model_3') m) s, nnmf.save('moved_3', m)$$]) statement;
SELECT is(count(*)::int, 3, 'a loaded model that outlived its table is whole') FROM shelf WHERE i <= 3 AND model = nnmf.load(('moved_' || least(i, 3))::regclass);

CREATE TABLE forged (LIKE model_4, CONSTRAINT nnmf_settings CHECK (nnmf._settings('{"rank": 1e20, "keep_versions": -1e400, "options": []}')));
SELECT version FROM nnmf.save('wordy', nnmf.fit('texts', 2, NULL, jsonb_build_object('stop_words', ARRAY(SELECT 's' || generate_series(1, 20000))))) \gset
SET LOCAL nnmf.max_memory = '64kB';
SELECT is((count(*), count(version))::text, '(6,5)', 'no table hides the others in nnmf.models') FROM nnmf.models;
RESET nnmf.max_memory;

CREATE TABLE points AS SELECT id, ARRAY(SELECT (id % 60 = i)::int FROM generate_series(0, 59) i) AS x, id % 60 AS label FROM generate_series(1, 20000) id;
CREATE TABLE big AS SELECT nnmf.fit('points', method => 'centroid') AS m;
SELECT version FROM nnmf.create_model('router', 'SELECT * FROM points WHERE id <= 600') \gset
SET LOCAL nnmf.max_memory = '12MB';
SELECT refuses($$SELECT nnmf.save('router', m) FROM big$$, '53200', '%fewer stored neighbors%', 'a model that could not score does not become active');
SELECT is(nnmf.classify(nnmf.load('router'), x), '7', 'the old version serves after a refresh was refused') FROM points WHERE id = 7;
RESET nnmf.max_memory;

SET LOCAL DateStyle = 'ISO, DMY';
SET LOCAL TimeZone = 'Asia/Tokyo';
SELECT n_samples AS created FROM nnmf.create_model('dated', $$SELECT id, body FROM texts
    WHERE timestamptz '2024-01-01 00:00Z' + id * interval '5 hours' >= '01/02/2024'$$, 2) \gset
SET LOCAL DateStyle = 'ISO, MDY';
SET LOCAL TimeZone = 'America/Lima';
SELECT is(n_samples, :created::bigint, 'a refresh parses its source as its creation did') FROM nnmf.refresh('dated');
SELECT is(current_setting('DateStyle'), 'ISO, MDY', 'a refresh leaves the session its settings');

ALTER TABLE dated ALTER version RESTART;
SELECT is(version, 3, 'a copy of the rows without the sequence, as on a logical replica, numbers on') FROM nnmf.refresh('dated');
SELECT refuses($$SELECT nnmf.refresh('dated', '{"min_samples": 400}')$$, '22000', '%min_samples is 400%', 'min_samples refuses a half-loaded table');
SELECT fit_refuses('texts', '22000', '%400 samples, but min_samples is 401%', 'min_samples refuses a half-loaded table in a scan', 2, NULL, '{"min_samples": 401, "execution": "scan"}');

SELECT nnmf.alter_model('dated', keep_versions => 7) AS altered \gset
SELECT alike(pg_get_constraintdef(oid), '%"keep_versions": 7%', 'a dump has the changed settings') FROM pg_constraint WHERE conrelid = 'dated'::regclass AND contype = 'c';

SELECT * FROM finish();
