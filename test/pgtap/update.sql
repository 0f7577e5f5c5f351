-- update, update_model and vocabulary.
\ir prelude.psql
SELECT plan(55);

CREATE TABLE early AS SELECT id, body, theme AS label FROM messages WHERE id % 2 = 0 AND theme <> 'refund';
CREATE TABLE late AS SELECT id, body, theme AS label FROM messages WHERE id NOT IN (SELECT id FROM early);
CREATE TABLE models AS
SELECT method, m AS before, nnmf.update(m, 'late') AS m
FROM (SELECT method FROM methods WHERE takes(method, 'decay')) updatable, nnmf.with_name(fit_by(method, 'early', 3), 2, 'second') m;
CREATE TABLE whole AS SELECT nnmf.fit('TABLE early UNION ALL TABLE late', method => 'centroid') AS m;

SELECT set_eq($$SELECT feature, samples, round(idf::numeric, 9) FROM whole, nnmf.vocabulary(m)$$,
              $$SELECT feature, count(*), round((ln(401.0 / (1 + count(*))) + 1), 9) FROM whole, messages, nnmf.features(m, body) GROUP BY 1$$,
              'vocabulary has the counts and the idf');
SELECT set_eq(format('SELECT v.* FROM models, nnmf.vocabulary(m) v WHERE method = %L', method), 'SELECT v.* FROM whole, nnmf.vocabulary(m) v',
              method || ': an update has the words, counts and idf of a fit of all rows') FROM models WHERE method <> 'linear';
SELECT is((n_samples, error, (SELECT name FROM nnmf.components(m) WHERE component = 2))::text, '(400,,second)',
          models.method || ': an update counts all samples, and keeps names') FROM models, nnmf.info(m);
SELECT is(nnmf.assign(m, 'courier depot'), nnmf.assign(before, 'courier depot'), method || ': an update keeps the components'' numbers') FROM models;
SELECT is(nnmf.classify(m, 'invoice from the seller'), 'refund', method || ': a new label is learned') FROM models WHERE method IN ('centroid', 'linear');
SELECT cmp_ok(min(similarity), '>', 0.99::float8, 'centroids are those of a fit of all rows')
FROM models, whole, nnmf.compare(whole.m, models.m) WHERE method = 'centroid';
SELECT near(weight, want, 'unweighted centroids are exact means, with decay ' || decay)
FROM (VALUES (1, 4), (0.5, 5.5), (0, 10)) v(decay, want),
     nnmf.basis(nnmf.update(nnmf.fit($$SELECT i, 1 AS x, 'a' AS label FROM generate_series(1, 2) i$$, method => 'centroid'),
                            $$SELECT 9, 10 AS x, 'a' AS label$$, jsonb_build_object('decay', decay)));
SELECT ok(NOT options ? 'decay', 'decay is never stored') FROM whole, nnmf.info(nnmf.update(m, 'late', '{"decay": 0.5}'));
SELECT ok(m = nnmf.update(before, 'SELECT * FROM late ORDER BY noise(id)'), method || ': the order of the rows makes no difference') FROM models;
SELECT ok(m = nnmf.update(m, 'SELECT * FROM late LIMIT 0'), method || ': no rows change nothing') FROM models;
SELECT is(n_samples::int, 401, models.method || ': a row with no word counts') FROM models, nnmf.info(nnmf.update(m, $$SELECT 0, 'the', 'card' AS label$$));
SELECT near(avg(nnmf.residual(m, x)), 0, 'hals stays exact on dense samples of its rank', 1e-3)
FROM nnmf.update(nnmf.fit('b', 2), arrays('{1,3,4}', '{2,5,4}')) m, b;

CREATE FUNCTION knows(m nnmf.model, word text) RETURNS bool LANGUAGE sql RETURN EXISTS (SELECT FROM nnmf.features(m, word));
CREATE FUNCTION first_weights(m nnmf.model) RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_object_agg(feature, weight) FROM nnmf.basis(m) WHERE component = 1);
SELECT is((knows(once, 'zebra'), knows(twice, 'zebra'), knows(nnmf.update(twice, source), 'zebra'))::text, '(f,f,t)', 'a rare word gets in once it has recurred')
FROM (VALUES ($$SELECT 1, 'card zebra'$$)) v(source), nnmf.fit('SELECT id, body FROM early', 3, 'mixture', '{"min_df": 3}') m,
     nnmf.update(m, source) once, nnmf.update(once, source) twice;
SELECT is(n_features::int, 12, 'max_features holds') FROM nnmf.info(nnmf.update(nnmf.fit('early', 3, 'hals', '{"max_features": 12}'), 'late'));
SELECT is((first_weights(later) = first_weights(m), nnmf.assign(later, 'courier'), (SELECT options #>> '{seed_words,b,0}' FROM nnmf.info(later)))::text,
          '(t,2,courier)', method || ': fixed and seeded components stay')
FROM (SELECT method FROM methods WHERE takes(method, 'fixed')) steerable,
     nnmf.refit(nnmf.fit('early', 3, method, '{"seed_words": {"a": ["stolen"], "b": ["courier"]}}'), 'early', NULL, '{"fixed": [1]}') m,
     nnmf.update(m, 'late') later;
SELECT lives_ok($$SELECT nnmf.update(nnmf.fit('early', NULL, NULL, '{"min_samples": 100}'), 'SELECT * FROM late LIMIT 1')$$, 'min_samples is not inherited');

\i test/promises/load.psql
SELECT refuses('SELECT nnmf.' || call, state, pattern, call)
FROM (VALUES ($$update(model, 'late') FROM format_1 WHERE name = 'document hals'$$, '55000', '%Refit or refresh it once%'),
             ($$update(nnmf.fit('early', 2, 'anls'), 'late')$$, '22023', '%does not apply to method "anls"%'),
             ($$update(nnmf.fit('b', 1, NULL, '{"loss": "kl"}'), 'b')$$, '55000', '%no plain least-squares fit%'),
             ($$update(m, 'late', '{"ngrams": 2}') FROM whole$$, '22023', '%"ngrams" does not apply to an update%'),
             ($$update(m, 'late', '{"decay": 2}') FROM whole$$, '22023', '%from 0 to 1%'),
             ($$update(m, 'late', '{"min_samples": 999}') FROM whole$$, '22000', '%min_samples is 999%'),
             ($$update(m, 'SELECT id, body FROM late') FROM whole$$, '22023', '%needs labels%'),
             ($$update(m, 'b') FROM whole$$, '42804', '%cannot score a dense source%'),
             ($$update(nnmf.fit('b', 1), 'SELECT 1, ARRAY[1, 2]')$$, '2202E', '%model expects 3%'),
             ($$fit('b', 1, NULL, '{"decay": 0.5}')$$, '22023', '%nnmf.update()%')) v(call, state, pattern);

CREATE ROLE update_owner;
CREATE SCHEMA AUTHORIZATION update_owner;
GRANT SELECT ON early, late TO update_owner;
SET LOCAL ROLE update_owner;
SELECT version FROM nnmf.create_model('update_owner.m', 'early', 3, 'mixture') \gset
RESET ROLE;
SELECT is((version, active, n_samples)::text, '(2,f,400)', 'update_model can leave its version inactive')
FROM nnmf.update_model('update_owner.m', 'late', activate => false);
SELECT is((version, active, n_samples)::text, '(3,t,400)', 'update_model builds on the active version') FROM nnmf.update_model('update_owner.m', 'late');
SELECT is(version, 3, 'a quiet night gives the active version') FROM nnmf.update_model('update_owner.m', 'SELECT * FROM late LIMIT 0');
SELECT throws_ok($$SELECT nnmf.update_model('update_owner.m', 'SELECT id, body FROM messages')$$, '42501', NULL, 'the source runs as the owner');
SELECT throws_ok($$SELECT nnmf.update_model('update_owner.m', 'SELECT id + 0 / (id - 399), body FROM late')$$, '22012', NULL, 'a source may fail');
SELECT is((version, source)::text, '(3,early)', 'a failed update changes neither the version nor the source') FROM nnmf.models;

SELECT is(iterations::int, 2, 'a refit keeps an edit that an update came after')
FROM nnmf.info(nnmf.refit(nnmf.update(nnmf.drop_components(nnmf.fit('SELECT id, body FROM messages', 4), '{1}'), 'SELECT id, body FROM messages LIMIT 1'),
                          'SELECT id, body FROM messages'));
SELECT is(count(DISTINCT nnmf.assign(m, body)), 4::bigint, 'topics whose members were forgotten win new ones')
FROM nnmf.update(nnmf.fit('SELECT id, body FROM messages', 4, 'mixture'), 'SELECT id, body FROM messages WHERE id < 9', '{"decay": 0}') forgetful,
     nnmf.update(forgetful, 'SELECT id, body FROM messages') m, messages;

SELECT * FROM finish();
