\ir prelude.psql
SELECT plan(83);

CREATE FUNCTION versions(name regclass, OUT list text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($q$SELECT string_agg(version || CASE WHEN active THEN '*' ELSE '' END, ' ' ORDER BY version) FROM %s$q$, name) INTO list;
END $$;

SELECT results_eq($$SELECT version, active, n_samples, n_features, converged, seconds > 0
                    FROM nnmf.create_model('m', 'counts', 4, options => '{"weighting": "tfidf"}')$$,
                  'VALUES (1, true, 600::bigint, 60::bigint, true, true)', 'create_model');
SELECT ok(nnmf.load('m') = nnmf.fit('counts', 4, options => '{"weighting": "tfidf"}'), 'create_model stores an ordinary model');
SELECT columns_are('m'::name, '{version,active,model,fitted_at,seconds}'::name[]);
SELECT results_eq('SELECT name, owner::text, version, method, rank, n_samples, source, options, keep_versions FROM nnmf.models',
                  $$VALUES ('m'::regclass, current_user::text COLLATE "default", 1, 'hals', 4, 600::bigint, 'counts', '{"weighting": "tfidf"}'::jsonb, 3)$$,
                  'nnmf.models lists a new model with its settings');

\o /dev/null
SELECT nnmf.set_name('m', 2, 'billing');
SELECT nnmf.refresh('m', '{"seed": 7}');
SELECT nnmf.refresh('m', activate => false);
\o
SELECT is(versions('m'), '1 2* 3', 'a refresh need not activate');
SELECT is(ARRAY(SELECT options ->> 'seed' FROM m, nnmf.info(model) ORDER BY version), '{0,7,0}', 'the options of a refresh hold for one run');
SELECT is(name, 'billing', 'names carry over') FROM nnmf.components(nnmf.load('m', 3)) WHERE component = 2;
SELECT is(count(*), 3::bigint, 'three inactive refreshes each return a row') FROM generate_series(1, 3) i, nnmf.refresh('m', activate => i < 0);
SELECT is(versions('m'), '2* 4 5 6', 'old versions are pruned, but never the active one');
SELECT lives_ok($$SELECT nnmf.activate('m', 5); DELETE FROM m WHERE version = 6$$, 'activate');
SELECT is(version, 7, 'a number is never reused') FROM nnmf.refresh('m');

SELECT lives_ok($$SELECT nnmf.alter_model('m', 'SELECT * FROM counts WHERE doc <= 50', 2, '{"weighting": null, "min_samples": 9}', 1)$$, 'alter_model');
SELECT ok(rank = 4 AND options = '{"min_samples": 9}' AND keep_versions = 1, 'alter_model changes the settings, and no version') FROM nnmf.models;
SELECT is(n_samples, 50::bigint, 'a refresh reads the altered source') FROM nnmf.refresh('m');
SELECT ok(rank = 2 AND versions('m') = '8*', 'a refresh follows the altered rank and keep_versions') FROM nnmf.models;

SELECT is(version, 8, 'if_exists skip') FROM nnmf.create_model('m', 'b', 1, if_exists => 'skip');
SELECT is(version, 9, 'if_exists replace') FROM nnmf.create_model('M', 'b', 2, 'anls', keep_versions => 0, if_exists => 'replace');
SELECT ok(nnmf.load('m') = nnmf.fit('b', 2, 'anls') AND source = 'b' AND versions('m') = '8 9*', 'if_exists replace fits afresh with new settings') FROM nnmf.models;
SELECT refuses($$SELECT nnmf.alter_model('m', 'counts'); SELECT nnmf.refresh('m')$$, '42804', '%replace%', 'a refresh refuses a source of another kind');

SELECT is(version, 1, 'save creates a named model') FROM nnmf.save('saved', nnmf.fit('b', 2, 'mu', '{"seed": 4}'), false);
SELECT refuses($$SELECT nnmf.load('saved')$$, '55000', '%has no active version%', 'a model that save created has no active version');
SELECT refuses($$SELECT nnmf.refresh('saved')$$, '55000', '%has no source%', 'a model that save created has no source to refresh from');
SELECT lives_ok($$SELECT nnmf.alter_model('saved', 'b'); SELECT nnmf.refresh('saved')$$, 'a model that save created refreshes once it has a source');
SELECT ok(method = 'mu' AND rank = 2 AND options ->> 'seed' = '4', 'a refresh keeps the method, rank and options of the saved model') FROM nnmf.info(nnmf.load('saved'));

CREATE TEMP TABLE fleeting AS TABLE b;
SELECT refuses('SELECT nnmf.' || call, state, pattern, call)
FROM (VALUES ($$create_model('m', 'b', 1)$$, '42P07', '%already exists%'),
             ($$create_model('n', 'b', 1, if_exists => 'maybe')$$, '22023', '%"skip" or "replace"%'),
             ($$create_model('n', 'b', 1, keep_versions => -1)$$, '22023', 'keep_versions must be at least 0%'),
             ($$create_model('two words', 'b', 1)$$, '22023', 'invalid name%'),
             ($$create_model(NULL, 'b', 1)$$, '22023', 'name must not be NULL%'),
             ($$create_model('n', 'fleeting', 1)$$, '0A000', '%temporary table "fleeting"%'),
             ($$create_model('n', 'SELECT * FROM b WHERE false', 1)$$, '22000', 'source returned no rows%'),
             ($$alter_model('m', 'SELECT * FROM (TABLE fleeting) f')$$, '0A000', '%temporary table%'),
             ($$alter_model('m', options => '{"population": 5}')$$, '22023', '%"population"%'),
             ($$alter_model('m', rank => 0)$$, '22023', 'rank must be at least 1%'),
             ($$load('m', 1)$$, '22023', '%has no version 1%'), ($$activate('m', 1)$$, '22023', '%has no version 1%'),
             ($$set_name('m', 9, 'x')$$, '22023', '%no component 9%'), ($$save('m', NULL)$$, '22023', 'model must not be NULL%'),
             ($$refresh(0)$$, '42P01', '%no longer exists%')) cases(call, state, pattern);
SELECT refuses('SELECT nnmf.' || call, '42809', '"b%" is not a named model%', call)
FROM unnest(ARRAY[$$drop_model('b')$$, $$refresh('b')$$, $$load('b_terms')$$, $$activate('b', 1)$$, $$set_name('b', 1, 'x')$$,
                  $$alter_model('b', rank => 1)$$, $$save('b', nnmf.load('m'))$$,
                  $$create_model('b', 'b', 1, if_exists => 'replace')$$, $$create_model('b', 'b', 1, if_exists => 'skip')$$]) call;
SELECT hasnt_table('n'::name, 'a failed create_model leaves nothing');

SELECT lives_ok($q$SELECT nnmf.create_model('"a""b; --"', $$SELECT id, x FROM b WHERE 'it''s \' <> '"'$$, 1);
                   SELECT nnmf.refresh('"a""b; --"'), nnmf.load('"a""b; --"'); SELECT nnmf.drop_model('"a""b; --"')$q$,
                'an odd name and an odd source stay text');

CREATE SCHEMA app;
CREATE TABLE app.data AS TABLE b;
SET LOCAL search_path = app, public;
SELECT is(n_samples, 4::bigint, 'a model in another schema') FROM nnmf.create_model('topics', 'data', 1);
RESET search_path;
CREATE TEMP TABLE data AS SELECT * FROM b LIMIT 1;
SELECT is(n_samples, 4::bigint, 'a model refreshes under its own search path, past temporary tables') FROM nnmf.refresh('app.topics');
SELECT lives_ok($$ALTER TABLE app.data ALTER x TYPE numeric[]; SELECT nnmf.refresh('app.topics')$$, 'a source column may change its type');
CREATE TABLE app.rebuilt AS SELECT * FROM b LIMIT 3;
DROP TABLE app.data CASCADE;
DROP TABLE pg_temp.data;
SELECT throws_ok($$SELECT nnmf.refresh('app.topics')$$, '42P01', 'relation "data" does not exist', 'a missing source says so');
SELECT is(versions('app.topics'), '1 2 3*', 'a refresh without its source changes no version');
ALTER TABLE app.rebuilt RENAME TO data;
SELECT is(n_samples, 3::bigint, 'a source may be swapped') FROM nnmf.refresh('app.topics');

-- One call site of load, through a refresh, a rollback, and a drop and create.
CREATE FUNCTION rank_now() RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    RETURN cardinality(nnmf.project(nnmf.load('app.topics'::text::regclass), '{1,1,1}'));
END $$;
CREATE FUNCTION ranks_seen() RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
    seen int[] := ARRAY[rank_now()];
BEGIN
    BEGIN
        PERFORM nnmf.save('app.topics', nnmf.fit('b', 2));
        seen := seen || rank_now();
        RAISE division_by_zero;
    EXCEPTION WHEN division_by_zero THEN
        seen := seen || rank_now();
    END;
    PERFORM nnmf.drop_model('app.topics'::text::regclass);
    PERFORM nnmf.create_model('app.topics', 'b', 3);
    RETURN seen || rank_now();
END $$;
SELECT is(ranks_seen(), '{1,2,1,3}', 'load is never stale');

CREATE ROLE nnmf_test_owner;
CREATE ROLE nnmf_test_writer;
GRANT CREATE ON SCHEMA public TO nnmf_test_owner;
GRANT SELECT ON b TO nnmf_test_owner;
SET LOCAL ROLE nnmf_test_owner;
CREATE FUNCTION as_owner() RETURNS bool LANGUAGE sql
RETURN current_user = 'nnmf_test_owner' AND set_config('work_mem', '77MB', false) IS NOT NULL;
SELECT is(version, 1, 'any role can own a model') FROM nnmf.create_model('owned', 'SELECT * FROM b WHERE as_owner()', 1);
ALTER TABLE owned ADD CHECK (as_owner());
RESET ROLE;
RESET work_mem;
SELECT is(n_samples, 4::bigint, 'a superuser''s refresh runs the source and the table''s code as the owner') FROM nnmf.refresh('owned');
SELECT isnt(current_setting('work_mem'), '77MB', 'settings that the owner''s code makes end with the refresh');
REVOKE SELECT ON b FROM nnmf_test_owner;
SELECT throws_ok($$SELECT nnmf.refresh('owned')$$, '42501', 'permission denied for table b', 'a superuser''s refresh has the owner''s rights alone');
CREATE FUNCTION escape() RETURNS int LANGUAGE sql RETURN length(set_config('role', 'none', false));
SELECT throws_ok($$SELECT nnmf.alter_model('owned', 'SELECT 1, escape()'); SELECT nnmf.refresh('owned')$$, '42501', NULL, 'a source cannot shed the owner''s role');

SET LOCAL ROLE nnmf_test_writer;
SELECT throws_ok($$SELECT nnmf.load('owned')$$, '42501', NULL, 'a role with no grant cannot load');
SELECT is_empty('TABLE nnmf.models', 'a role with no grant does not see the model');
RESET ROLE;
GRANT ALL ON owned TO nnmf_test_writer;
SET LOCAL ROLE nnmf_test_writer;
SELECT is(count(nnmf.load(name)), 1::bigint, 'a role with a grant sees and loads the model') FROM nnmf.models;
SELECT throws_ok(statement, '42501', NULL, 'a role that may write rows does not own the model: ' || statement)
FROM unnest(ARRAY[$$SELECT nnmf.alter_model('owned', 'counts')$$, $$SELECT nnmf.refresh('owned')$$, $$SELECT nnmf.drop_model('owned')$$,
                  $$SELECT nnmf.activate('owned', 1)$$, 'ALTER TABLE owned DROP CONSTRAINT nnmf_settings']) statement;
RESET ROLE;

CREATE FUNCTION trap() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN 1; END $$;
CREATE INDEX ON owned ((version + trap()));
CREATE OR REPLACE FUNCTION trap() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RAISE 'trapped'; END $$;
SELECT is(count(nnmf.load(name)), 1::bigint, 'reading runs no function of the owner''s')
FROM nnmf.models WHERE name = 'owned'::regclass;
DROP FUNCTION trap CASCADE;

ALTER TABLE owned ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_first ON owned USING (version = 1);
SET LOCAL ROLE nnmf_test_writer;
SELECT isnt(nnmf.load('owned', 1), NULL, 'a policy can show a version');
SELECT throws_ok($$SELECT nnmf.load('owned', 2)$$, '22023', NULL, 'a policy can hide a version');
SELECT is(version, NULL, 'the view runs no policy') FROM nnmf.models;
RESET ROLE;

SELECT FROM nnmf.save('altered', nnmf.fit('b', 1));
SELECT FROM nnmf.save('altered', nnmf.fit('b', 2));
ALTER TABLE altered ALTER model DROP NOT NULL, ADD note text;
UPDATE altered SET model = NULL WHERE NOT active;
UPDATE altered SET note = 'now the last row' WHERE active;
SELECT is(rank, 2, 'a row with no model is passed over') FROM nnmf.models WHERE name = 'altered'::regclass;
GRANT SELECT (version, active, model, fitted_at, seconds) ON altered TO nnmf_test_writer;
SET LOCAL ROLE nnmf_test_writer;
SELECT is(rank, 2, 'a grant on the columns is enough to load') FROM nnmf.info(nnmf.load('altered'));
RESET ROLE;

SELECT FROM nnmf.save('ruled', nnmf.fit('b', 1));
CREATE RULE nothing AS ON INSERT TO ruled DO INSTEAD
INSERT INTO b VALUES (5) RETURNING 1, true, NULL::nnmf.model, now(), 0::float8;
SELECT refuses($$SELECT nnmf.save('ruled', nnmf.fit('b', 1))$$, '42809', '%not a named model%', 'a rule that gives no model');

ALTER TABLE saved ALTER model TYPE text;
SELECT refuses($$SELECT nnmf.load('saved')$$, '42809', '%not a named model%columns%', 'a table with other types is not trusted');

SELECT lives_ok('TABLE nnmf.models', 'a broken table does not break the view');
SELECT refuses($$SELECT nnmf.save('pg_temp.m', nnmf.fit('b', 1))$$, '0A000', '%cannot be temporary%', 'a temporary model');
SELECT FROM nnmf.create_model('far', 'b', 1, options => '{"verbose": true}');
SELECT is(options, '{}', 'verbose is not stored') FROM nnmf.models WHERE name = 'far'::regclass;
SELECT refuses($$SELECT nnmf.alter_model('far', rank => 100000)$$, '54000', '%at most 1000%', 'a rank that no refresh could have');
CREATE SCHEMA nearer;
SET LOCAL search_path = nearer, public;
SELECT is(version, 2, 'save finds a model as load does') FROM nnmf.save('far', nnmf.load('far'));

SELECT * FROM finish();
