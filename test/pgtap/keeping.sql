-- What a model has learned is not lost by an update, an edit or a refresh.
\ir prelude.psql
SELECT plan(27);

CREATE TABLE routed AS SELECT id, body, theme AS label FROM messages;
CREATE VIEW texts AS SELECT id, body FROM routed;
CREATE FUNCTION recall(m nnmf.model) RETURNS float8 LANGUAGE sql RETURN (SELECT recall FROM nnmf.evaluate(m, 'routed') WHERE label IS NULL);
CREATE FUNCTION vocabulary(m nnmf.model) RETURNS text[] LANGUAGE sql RETURN ARRAY(SELECT feature FROM nnmf.vocabulary(m) ORDER BY 1);
CREATE FUNCTION settings(model regclass) RETURNS jsonb LANGUAGE sql RETURN (SELECT options FROM nnmf.models WHERE name = model);

SELECT is(recall(nnmf.update(nnmf.fit('routed', method => 'centroid'),
                             $$SELECT id + 400 * n, body, label FROM routed, generate_series(1, 510) n WHERE label = 'card'$$)),
          1::float8, 'many rows of one label leave the other labels their neighbours');
SELECT is(vocabulary(nnmf.update(nnmf.fit(source, 4, 'mixture', '{"sample_weight": "w"}'), source || ' LIMIT 1')),
          vocabulary(nnmf.fit('texts', 4, 'mixture')), format('weights of %s delete no word', unit))
FROM unnest('{1e-9,0.0025,1e6}'::float8[]) unit, format('SELECT id, body, %s AS w FROM texts', unit) source;

CREATE TABLE waiting AS SELECT nnmf.update(nnmf.fit('texts', 4, 'mixture'), documents('card zanzibar')) AS m;
SELECT is(position('zanzibar' IN decode(m::text, 'base64')), 0, 'a word that waits cannot be read in the model') FROM waiting;
SELECT ok('zanzibar' = ANY (vocabulary(nnmf.update(m, documents('zanzibar')))), 'a word that waits gets in when it comes again') FROM waiting;
UPDATE waiting SET m = nnmf.update(m, $$SELECT i, 'q' || translate((i / 2)::text, '0123456789', 'bcdfghjklm') FROM generate_series(1, 210000) i$$,
                                   '{"min_df": 3}');
UPDATE waiting SET m = nnmf.update(nnmf.update(nnmf.update(m, documents('bitcoin'), o), documents('bitcoin'), o), documents('bitcoin'), o)
FROM (SELECT '{"min_df": 3}'::jsonb) v(o);
SELECT ok('bitcoin' = ANY (vocabulary(m)), 'a word that recurs gets into a full waiting list') FROM waiting;

CREATE TABLE coarse AS SELECT nnmf.merge_components(m, ARRAY[nnmf.assign(m, 'card'), nnmf.assign(m, 'parcel')]) AS m
FROM nnmf.fit('routed', 4, 'mixture', '{"neighbors": 10}') m;
SELECT is(recall(nnmf.split_component(m, nnmf.assign(m, 'card'), 'texts')), 1::float8, 'a split scores the neighbours anew') FROM coarse;
SELECT refuses($$SELECT recall(nnmf.split_component(m, nnmf.assign(m, 'card'), 'SELECT -id, body FROM texts')) FROM coarse$$, '55000',
               '%stored neighbors%Refit%', 'neighbours that a split has not seen do not vote');
SELECT is((SELECT count(DISTINCT nnmf.assign(m, body))::int FROM texts), 4, 'a refit starts empty components again')
FROM nnmf.refit(nnmf.refit(nnmf.fit('texts', 4, 'mixture'), 'SELECT * FROM texts WHERE id IN (1, 2, 3, 4)'), 'texts') m;

SELECT count(*) AS made FROM nnmf.create_model('router', 'routed') \gset
SELECT refuses(format($$%s; SELECT nnmf.refresh('router')$$, change), '22000', pattern, description)
FROM (VALUES ('DELETE FROM routed WHERE id % 3 > 0', '%133 samples%400%', 'a refresh refuses a table that is half loaded'),
             ($$UPDATE routed SET body = '' WHERE id % 3 > 0$$, '%not empty%', 'a refresh refuses a table whose texts are wiped'),
             ('UPDATE routed SET label = NULL WHERE id % 3 > 0', '%labelled%', 'a refresh refuses a table whose labels are wiped'))
     v(change, pattern, description);
SELECT is(n_samples, 160::bigint, 'a given min_samples decides instead')
FROM nnmf.alter_model('router', 'SELECT * FROM routed WHERE id % 5 < 2') a, nnmf.refresh('router', '{"min_samples": 100}');

\o /dev/null
SELECT nnmf.create_model('m', 'texts', 4, 'hals', keep_versions => 0);
SELECT nnmf.alter_model('m', options => '{"fixed": [4], "stop_words": ["help"], "seed_words": {"cards": ["stolen"]}}');
SELECT nnmf.refresh('m', '{"max_features": 24}');
SELECT settings('m') AS before, min(c) AS free FROM generate_series(1, 3) c WHERE c <> nnmf.assign(nnmf.load('m'), 'stolen') \gset
SELECT nnmf.adopt('m', nnmf.merge_components(nnmf.load('m'), ARRAY(SELECT generate_series(1, 3) EXCEPT SELECT nnmf.assign(nnmf.load('m'), 'stolen') LIMIT 2)));
\o
SELECT is(settings('m') - 'fixed', :'before'::jsonb - 'fixed', 'adopting an edit changes no other setting');
SELECT isnt(settings('m') -> 'fixed', '[4]', 'adopting an edit renumbers a fixed component');
SELECT is(settings('m'), :'before', 'undoing an edit takes its changes back') FROM nnmf.activate('m', 2);
SELECT is(settings('m'), :'before', 'going back past an edit keeps what was asked for since') FROM nnmf.activate('m', 3) a, nnmf.activate('m', 1) b;

CREATE TABLE edited AS SELECT nnmf.drop_components(nnmf.load('m'), ARRAY[:free]) AS m;
SELECT version AS candidate FROM nnmf.refresh('m', activate => false) \gset
SELECT version AS updated FROM nnmf.update_model('m', documents('card stolen')) \gset
SELECT refuses($$SELECT nnmf.adopt('m', m) FROM edited$$, '55000', '%out of date%', 'an edit from before an update is refused');
SELECT refuses(format($$SELECT nnmf.activate('m', %s)$$, :candidate), '55000', '%out of date%', 'a candidate from before an update is refused');
SELECT lives_ok($$SELECT nnmf.activate('m', 1)$$, 'a version that has been active can always come back');

SELECT is(recall(nnmf.split_component(nnmf.fit('routed', 4, NULL, '{"neighbors": 10}'), 1, 'SELECT (id + 200) % 400, body FROM routed')),
          1::float8, 'other rows with the same ids do not pass for the stored neighbours');

SELECT FROM nnmf.create_model('replaced', 'texts', 4);
CREATE TABLE stale AS SELECT nnmf.merge_components(nnmf.load('replaced'), '{1,2}') AS edit, nnmf.refit(nnmf.load('replaced'), 'texts') AS refit;
SELECT FROM nnmf.update_model('replaced', 'texts');
SELECT refuses($$SELECT nnmf.activate('replaced', version) FROM stale, nnmf.save('replaced', refit, false)$$,
               '55000', '%out of date%', 'a refit that was saved as a candidate cannot undo a later update');
SELECT FROM nnmf.create_model('replaced', 'texts', 5, if_exists => 'replace');
SELECT refuses($$SELECT nnmf.adopt('replaced', edit) FROM stale$$, '55000', '%out of date%', 'an edit cannot undo a later replacement');

CREATE TABLE wiped AS SELECT *, 1 AS w FROM routed;
SELECT FROM nnmf.create_model('guarded', 'SELECT id, body, label FROM wiped', options => '{"min_samples": 200}');
SELECT FROM unnest('{memory,scan}'::text[]) execution,
            nnmf.create_model('by_' || execution, 'SELECT id, body, w FROM wiped', 2, options => jsonb_build_object('sample_weight', 'w', 'execution', execution));
UPDATE wiped SET label = NULL, w = 0 WHERE id > 8;
SELECT refuses($$SELECT nnmf.refresh('guarded')$$, '22000', '%8 labelled samples%', 'min_samples guards the labels of a refresh too');
SELECT refuses(format('SELECT nnmf.refresh(%L)', name), '22000', '%8 samples that are not empty%', name || ' counts no row of weight 0 in a refresh')
FROM unnest('{by_memory,by_scan}'::text[]) name;

SELECT * FROM finish();
