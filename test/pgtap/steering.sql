-- Seed words, fixed components, and the edits.
\ir prelude.psql
SELECT plan(48);

CREATE TABLE texts AS SELECT id, body FROM messages;
CREATE TABLE steerable AS SELECT method FROM methods WHERE takes(method, 'seed_words');
CREATE FUNCTION names(m nnmf.model) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(coalesce(name, '-'), ' ' ORDER BY component) FROM nnmf.components(m));
CREATE FUNCTION weights(m nnmf.model, c int) RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_object_agg(feature, weight) FROM nnmf.basis(m) WHERE component = c);
CREATE FUNCTION option(m nnmf.model, key text) RETURNS text LANGUAGE sql RETURN (SELECT options ->> key FROM nnmf.info(m));

CREATE TABLE seeded AS
SELECT method, nnmf.fit('texts', 4, method, '{"seed_words": {"post": ["Couriers"], "Theft": ["stolen", "wallet"]}}') AS m FROM steerable;
SELECT is(names(m), 'Theft post - -', method || ': seeded components come first, by the bytes of their names') FROM seeded;
SELECT is((nnmf.assign(m, 'blocked card'), nnmf.assign(m, 'parcel depot'))::text, '(1,2)',
          method || ': seeded components take in the words that go with their seeds') FROM seeded;
SELECT is(rank, 2, 'the rank defaults to the number of seeded topics')
FROM nnmf.info(nnmf.fit('texts', NULL, 'mixture', '{"seed_words": {"a": ["card"], "b": ["refund"]}}'));
SELECT is(nnmf.assign(nnmf.fit('counts', 4, 'mixture', '{"seed_words": {"third": ["w3", "w7"]}}'), '{"w11": 1, "w15": 1}'), 1,
          'features seed a sparse model');
SELECT matches(names(later) || nnmf.assign(later, 'login'), '^Theft post (Access -3|- Access4)$', method || ': a later seed takes a free number')
FROM seeded, nnmf.refit(m, 'texts', NULL, '{"seed_words": {"Access": ["login"], "post": ["courier"], "Theft": ["stolen"]}}') later;
SELECT fit_refuses(source, '22023', pattern, 'seeds: ' || pattern, rank, method, options)
FROM (VALUES ('texts', 1, 'mixture', '{"seed_words": {"a": ["card"], "b": ["refund"]}}', '%Raise the rank%'),
             ('b', 1, 'hals', '{"seed_words": {"a": ["1"]}}', '%does not apply to dense data%'),
             ('texts', 2, 'anls', '{"seed_words": {"a": ["card"]}}', '%does not apply to method%'),
             ('texts', 2, 'hals', '{"seed_words": ["card"]}', '%must be an object%'),
             ('texts', 2, 'hals', '{"fixed": [1]}', '%starts afresh%')) v(source, rank, method, options, pattern);

SELECT is((weights(m, 1) = weights(known, 1), error < 1e-4)::text, '(t,t)', 'a fixed component is unchanged, and the rest fit exactly')
FROM nnmf.from_basis(arrays('{1,1,0,0}')) known,
     nnmf.refit(known, arrays('{1,1,0,0}', '{1,2,1,0}', '{0,1,2,1}', '{0,0,1,1}'), 3, '{"fixed": [1]}') m, nnmf.info(m);
CREATE TABLE pinned AS
SELECT method, m AS before, nnmf.refit(m, 'SELECT * FROM texts WHERE id > 100', NULL, '{"fixed": [1, 4]}') AS m FROM seeded;
SELECT is(weights(m, 1), weights(before, 1), method || ': a fixed component stays, though its words have left the source') FROM pinned;
SELECT is(weights(nnmf.refit(m, 'texts'), 4), weights(before, 4), method || ': a refit inherits the option fixed') FROM pinned;
SELECT refuses($$SELECT nnmf.refit(m, 'texts', 3) FROM pinned$$, '22023', '%"fixed" has the component 4%', 'a fixed component above the rank');

CREATE TABLE edited AS
SELECT method, m AS before, nnmf.merge_components(m, '{2,1}') AS merged, nnmf.drop_components(m, '{2}') AS dropped FROM pinned;
SELECT is((names(merged), option(merged, 'seed_words'), option(merged, 'fixed'))::text,
          ('Theft - -', '{"Theft": ["stolen", "wallet", "Couriers"]}', '[1, 2]')::text,
          method || ': a merge keeps the lowest name, unites seeds, and fixed follows') FROM edited;
SELECT is((weights(merged, 2), weights(merged, 3))::text, (weights(before, 4), weights(before, 3))::text,
          method || ': the last moves into the gap, and no other changes') FROM edited;
SELECT is((nnmf.assign(e, 'stolen wallet'), nnmf.assign(e, 'courier depot'))::text, '(1,1)', method || ': a merged component gets the samples of both')
FROM seeded, nnmf.merge_components(m, '{1,2}') e;
SELECT is((names(dropped), option(dropped, 'seed_words'), weights(dropped, 2) = weights(before, 4))::text,
          ('Theft - -', '{"Theft": ["stolen", "wallet"]}', true)::text, method || ': a dropped component takes its seeds along') FROM edited;
SELECT is((nnmf.assign(parts, 'card') * nnmf.assign(parts, 'parcel'), names(parts), weights(parts, 3) = weights(m, 3))::text,
          '(4,"Theft - - -",t)', method || ': a split undoes a merge')
FROM seeded, nnmf.split_component(nnmf.merge_components(m, '{1,2}'), 1, 'texts') parts;
SELECT is(nnmf.assign(nnmf.split_component(nnmf.merge_components(m, '{1,2}'), 1, 'SELECT * FROM texts WHERE id > 85'), 'parcel'), 1,
          method || ': the largest part keeps the number') FROM seeded;
SELECT is(option(nnmf.with_name(m, 2, 'mail'), 'seed_words'), '{"mail": ["Couriers"], "Theft": ["stolen", "wallet"]}', 'seeds follow a new name')
FROM seeded WHERE method = 'mixture';
SELECT is(nnmf.classify(nnmf.merge_components(m, ARRAY[nnmf.assign(m, 'card'), nnmf.assign(m, 'login')]), 'courier'), 'parcel', 'stored samples still vote after a merge')
FROM nnmf.fit('SELECT id, body, theme AS label FROM messages', 4, 'mixture') m;
SELECT refuses(format('SELECT nnmf.%s FROM seeded', call), state, pattern, call)
FROM (VALUES ($$merge_components(m, '{1,1}')$$, '22023', '%two or more%'), ($$merge_components(m, '{1,5}')$$, '22023', '%no component 5%'),
             ($$merge_components(m, '{1,NULL}')$$, '22023', '%NULL%'), ($$drop_components(m, '{1,2,3,4}')$$, '22023', '%cannot drop all%'),
             ($$drop_components(nnmf.fit('b', 2, 'mu'), '{1}')$$, '22023', '%does not apply to method "mu"%'),
             ($$split_component(m, 1, 'texts', 1)$$, '22023', 'parts must be at least 2%'),
             ($$split_component(m, 1, 'texts', 2000)$$, '54000', '%at most 1000%'),
             ($$split_component(m, 1, 'SELECT * FROM texts WHERE id > 200')$$, '22000', '%cannot be split%'),
             ($$with_name(m, 3, 'post')$$, '22023', '%both be named%')) v(call, state, pattern);

\i test/promises/load.psql
SELECT is((get_byte(nnmf._model_send(edit), 7), ARRAY(SELECT f FROM nnmf.features(edit, sample) f) = ARRAY(SELECT f FROM nnmf.features(model, sample) f))::text,
          '(2,t)', 'an edit of format 1 writes format 2, and reads text as before')
FROM format_1, nnmf.drop_components(model, '{2}') edit WHERE name = 'document hals';

SELECT version FROM nnmf.create_model('topics', 'texts', 4, 'hals') \gset
SELECT is((version, active)::text, '(2,t)', 'adopt stores an active version')
FROM seeded, nnmf.adopt('topics', nnmf.merge_components(m, '{3,4}')) WHERE method = 'mixture';
SELECT nnmf.set_name('topics', 2, 'mail') AS renamed, nnmf.set_name('topics', 1, 'fraud') AS too \gset
SELECT count(*) AS refreshed FROM generate_series(1, 10) i, nnmf.refresh('topics', jsonb_build_object('seed', i)) \gset
SELECT is((method, rank, names(nnmf.load(name)), nnmf.assign(nnmf.load(name), 'stolen'), nnmf.assign(nnmf.load(name), 'depot'))::text,
          '(mixture,3,"fraud mail -",1,2)', 'refreshes keep the method, rank and renamed seeds of an adopted model') FROM nnmf.models;
SELECT is((iterations, (SELECT count(*) FROM nnmf.compare(edit, later) WHERE component = previous AND similarity > 0.85))::text, '(2,3)',
          method || ': the first refit after an edit takes two steps, and keeps it')
FROM seeded, nnmf.merge_components(m, '{3,4}') edit, nnmf.refit(edit, 'texts') later, LATERAL (SELECT iterations FROM nnmf.info(later)) i;
CREATE ROLE steering_stranger;
SET LOCAL ROLE steering_stranger;
SELECT refuses($$SELECT nnmf.adopt('topics', nnmf.fit('SELECT 1, 2', 1))$$, '42501', 'must be owner%', 'only the owner adopts');
RESET ROLE;

SELECT * FROM finish();
