-- The default router: what it keeps, how sure it is, and how it is updated and scanned.
\ir prelude.psql
SELECT plan(55);

CREATE TABLE routed AS SELECT id, body, theme AS label FROM messages;
CREATE TABLE router AS SELECT nnmf.fit('routed') AS m;
CREATE FUNCTION recall(m nnmf.model, source text) RETURNS float8 LANGUAGE sql RETURN (SELECT recall FROM nnmf.evaluate(m, source) WHERE label IS NULL);
CREATE FUNCTION share(m nnmf.model, body text) RETURNS float8 LANGUAGE sql RETURN (SELECT max(share) FROM nnmf.votes(m, body));

SELECT is(method, wanted, format('labels and the options %s give %s', given, wanted))
FROM (VALUES ('{}', 'linear'), ('{"neighbors": 3}', 'centroid'), ('{"metric": "l2"}', 'centroid')) v(given, wanted),
     nnmf.info(nnmf.fit('routed', options => given::jsonb));
SELECT results_eq($$SELECT metric FROM nnmf.cross_validate('routed') WHERE neighbors = 0$$, 'VALUES (NULL::text)', 'cross_validate shows a router''s error once');
SELECT refuses(format('SELECT %s FROM router', call), '22023', word, call || ' names what to add')
FROM (VALUES ($$nnmf.neighbors(m, 'card')$$, '%"neighbors"%'), ($$nnmf.classify(m, 'card', 5)$$, '%"neighbors"%'),
             ($$nnmf.residual(m, 'card')$$, '%centroid%')) v(call, word);

CREATE TABLE private AS
SELECT rank, nnmf.fit($$SELECT 'person' || id, body, label FROM routed$$, rank, CASE WHEN rank IS NULL THEN 'centroid' END) AS m FROM unnest('{NULL,4}'::int[]) rank;
SELECT ok(position('person'::bytea IN decode(m::text, 'base64')) = 0 AND recall(m, 'routed') = 1, format('rank %L: samples vote without their ids', rank)) FROM private;
SELECT refuses($$SELECT nnmf.neighbors(m, 'card') FROM private$$, '22023', '%does not store the ids%"neighbors"%', 'without ids, neighbors names the option');

SELECT cmp_ok(share(m, 'my cat is asleep on a card'), '<', 0.5::float8, 'text of mostly unknown words gets a low share') FROM router;
SELECT is(nnmf.classify(m, 'my cat is asleep on a card'), 'card', 'such text still gets its best label') FROM router;
SELECT cmp_ok(avg((share(m, body) >= 0.9)::int), '>', 0.95, 'a router is sure of its own subjects') FROM router, routed;
CREATE VIEW strange AS SELECT id, body || repeat(' zebra', id % 4) || repeat(' yak', id % 3) AS body FROM routed;
SELECT is_empty($$SELECT FROM router, nnmf.predict_as(m, 'strange', 0) JOIN strange USING (id) WHERE share <> share(m, body)$$,
                'one row and a batch count unknown words alike');
CREATE TABLE keyed AS SELECT nnmf.fit($$SELECT id, string_to_array(body, ' '), label FROM routed$$) AS m;
SELECT is(p.share, v.share, 'one row and a batch count unknown keywords alike')
FROM keyed, nnmf.predict(m, $$VALUES (1, '{card,yak,zebra}'::text[]), (2, '{}')$$) p JOIN nnmf.votes(m, '{card,yak,zebra}'::text[]) v USING (label) WHERE v.share < 0.5;

CREATE TABLE copied AS
SELECT i * 3 + copy AS id, translate(md5(i::text) || ' ' || md5((-i)::text), '0123456789', 'ghijklmnop') AS body, noise(i) < 0.5 AS label FROM generate_series(1, 200) i, generate_series(0, 2) copy;
SELECT is(count(DISTINCT (id::int / 3, fold)), 200::bigint, 'equal samples share a fold') FROM nnmf.cross_predict('copied');
SELECT cmp_ok(max(share), '<', 0.8::float8, 'copies do not make a router sure of labels that are random')
FROM nnmf.predict(nnmf.fit('copied'), $$SELECT id, split_part(body, ' ', 1) FROM copied$$);

CREATE TABLE measured AS SELECT i AS id, noise(i) AS x, noise(i, 1) AS y, noise(i) > 0.5 AS label FROM generate_series(1, 2000) i;
SELECT cmp_ok(recall(nnmf.fit(format('SELECT id, CASE WHEN id %% %s = 7 THEN %s ELSE x END AS x, y, label FROM measured', every, stray)), 'measured'),
              '>', 0.97::float8, format('%s in one row of %s costs little', stray, every))
FROM (VALUES (2000, 9999), (2000, 1e30), (100, -999)) v(every, stray);
SELECT cmp_ok(recall(nnmf.update(nnmf.fit('measured'), 'SELECT 0, 9999 AS x, 0 AS y, false AS label'), 'measured'), '>', 0.97::float8, 'a stray number in an update costs little');
SELECT cmp_ok(recall(nnmf.fit('SELECT *, 1 / 400.0 AS w FROM routed WHERE label = ''card'' OR id % 9 = 0', options => '{"sample_weight": "w"}'), 'routed'),
              '>', 0.95::float8, 'weights that sum to less than 1 still teach');

CREATE TABLE flooded AS
SELECT nnmf.update(m, $$SELECT -id - 400 * n, body || ' password', label FROM routed, generate_series(1, 50) n WHERE label = 'card'$$) AS m FROM router;
SELECT cmp_ok(recall(m, 'routed'), '>', 0.98::float8, 'a large batch of one label leaves the others') FROM flooded;
SELECT cmp_ok(share(m, 'parcel courier today help'), '>', 0.8::float8, 'such a batch leaves the others high shares') FROM flooded;
CREATE TABLE grown AS
SELECT nnmf.update(nnmf.update(m, some_rows), some_rows) AS m
FROM router, format('SELECT -i, %L || i %% 5, %L AS label FROM generate_series(1, 60) i', 'urgent help voucher coupon', 'gift') some_rows;
SELECT is((nnmf.classify(m, 'coupon3 voucher'), recall(m, 'routed'))::text, '(gift,1)', 'a new label with new words takes no rows of the old ones') FROM grown;
SELECT is(nnmf.classify(nnmf.update(m, $$SELECT id, body, CASE label WHEN 'card' THEN 'parcel' WHEN 'parcel' THEN 'card' ELSE label END AS label
                                         FROM routed WHERE id % 4 = 0$$, jsonb_build_object('decay', decay)), 'stolen wallet'), wanted,
          format('with a decay of %s, %s rows decide', decay, rows))
FROM router, (VALUES (1, 'card', 'the old'), (0.05, 'parcel', 'the new'), (0, 'parcel', 'only the new')) v(decay, wanted, rows);
SELECT ok(nnmf.update(m, 'routed') = nnmf.update(m::text::nnmf.model, 'routed'), 'a stored router has all that an update needs') FROM grown;
SELECT is(recall(nnmf.update(nnmf.refit(m, $$TABLE routed UNION ALL SELECT -i, 'apple pear', 'a' FROM generate_series(1, 9) i$$),
                             $$SELECT * FROM routed WHERE label = 'card'$$), 'routed'), 1::float8, 'a refit that renumbers labels can be updated') FROM router;
SELECT refuses($$SELECT nnmf.update(m, 'SELECT id, body, ARRAY[label] AS label FROM routed') FROM router$$, '42804', '%one label for each%', 'single labels take no sets');

CREATE TABLE tagged AS
SELECT id, body || CASE WHEN id % 3 = 0 THEN ' asap' ELSE '' END AS body, ARRAY[label] || CASE WHEN id % 3 = 0 THEN '{hurry}'::text[] END AS label FROM routed;
SELECT is(ARRAY(SELECT unnest(nnmf.labels(nnmf.update(nnmf.fit($$SELECT * FROM tagged WHERE id % 3 > 0$$), 'tagged'), 'parcel courier today asap')) ORDER BY 1),
          '{hurry,parcel}', 'an update learns a new member of sets');

-- A fifth of these labels are random, and the rows are too many to draw under the limit below.
CREATE TABLE large AS
SELECT i AS id, (CASE WHEN noise(i, 9) < 0.2 THEN floor(4 * noise(i, 8)) ELSE i % 4 END)::int AS label,
       (SELECT jsonb_object_agg((i % 4 * 100 + floor(400 * noise(i, k)))::text, 1) FROM generate_series(1, 6) k) AS keys,
       ARRAY[1e9 + 10 * (i % 2) + 9 * noise(i, 1), i % 4 / 2 + noise(i, 2), CASE WHEN i = 77 THEN 1e12 ELSE noise(i, 3) END] AS x
FROM generate_series(1, 30000) i;
CREATE TABLE scans AS
SELECT source, nnmf.fit(source, options => options::jsonb) AS held, options::jsonb || '{"execution": "scan"}' AS options
FROM (VALUES ('SELECT id, label, keys FROM large', '{"weighting": "tfidf"}'), ('SELECT id, label, keys FROM large', '{"class_weight": "balanced"}'),
             ('SELECT id, label, x FROM large', '{}'), ('SELECT id, ARRAY[label % 2, 2 + label / 2] AS label, x FROM large', '{}')) v(source, options);
SET nnmf.max_memory = '16MB';
ALTER TABLE scans ADD scanned nnmf.model;
UPDATE scans SET scanned = nnmf.fit(source, options => options);
RESET nnmf.max_memory;
SELECT near(recall(scanned, source), recall(held, source), format('a scan of %s with %s errs as the fit in memory', source, options), 0.01) FROM scans;
SELECT near((SELECT avg(share) FROM nnmf.predict(scanned, source)), (SELECT avg(share) FROM nnmf.predict(held, source)),
            format('a scan of %s with %s is as sure', source, options), 0.05) FROM scans;
SELECT ok(bool_and(s.iterations > 3 AND s.objective / h.objective BETWEEN 0.9 AND 1.01), 'the passes reach the objective of the samples that they learn')
FROM scans, nnmf.info(scanned) s, nnmf.info(held) h WHERE source ~ 'keys';
SELECT near(recall(nnmf.update(scanned, source || ' WHERE label = 0 AND id < 2000'), source), recall(scanned, source),
            format('a scan of %s with %s can be updated', source, options), 0.01) FROM scans;

CREATE TABLE blobs AS
SELECT i AS id, (ARRAY[0, 3, 6, 0])[1 + i % 4] + noise(i, 1) AS x, (ARRAY[0, 0, 0, 3])[1 + i % 4] + noise(i, 2) AS y, i % 4 AS label FROM generate_series(1, 2000) i;
SELECT cmp_ok(recall(nnmf.update(nnmf.fit('SELECT * FROM blobs WHERE label <> ' || last), 'SELECT * FROM blobs WHERE label = ' || last), 'blobs'), '>', 0.9::float8,
              format('label %s comes last, and takes no other''s place', last)) FROM generate_series(0, 3) last;
CREATE VIEW flagged AS SELECT id, noise(id) AS x, (id > 1500)::int AS z, CASE WHEN id > 1500 THEN 2 ELSE (noise(id) > 0.5)::int END AS label FROM blobs;
SELECT cmp_ok(recall(nnmf.update(nnmf.fit('SELECT * FROM flagged WHERE z = 0'), 'SELECT * FROM flagged WHERE z = 1'), 'flagged'), '>', 0.9::float8,
              'an update learns from a column that is constant in each batch');
SELECT cmp_ok(recall(nnmf.fit(source), source), '>', 0.9::float8, 'strays in one row of 25 cost little')
FROM format('SELECT id, CASE WHEN id %% 25 = 0 THEN 9999 ELSE noise(id) END AS x, y, noise(id) > 0.5 AS label FROM blobs') source;
SELECT set_config('nnmf.max_memory', sized(16, 8) || 'MB', true) \gset
CREATE VIEW many AS SELECT i AS id, (i * 0.618034 % 1)::float8 AS x, (i * 0.414214 % 1)::float8 AS y FROM generate_series(1, sized(120000, 50000)) i;
SELECT cmp_ok((SELECT min(recall) FROM nnmf.evaluate(nnmf.fit(source, options => '{"execution": "scan"}'), source)), '>', 0.8::float8, 'a scan learns ' || what)
FROM (VALUES ('SELECT *, CASE WHEN id % 2000 = 0 THEN sin(id) > 0 END AS label, sin(id) AS z FROM many', 'from few labelled rows'),
             ('SELECT *, (id < 5)::int AS flag, CASE WHEN id < 5 THEN 2 ELSE (x > 0.5)::int END AS label FROM many', 'a rare label by its own column')) v(source, what);
RESET nnmf.max_memory;
CREATE VIEW wide AS SELECT i % sized(1000, 20) AS id, i AS term, i % sized(1000, 20) AS label FROM generate_series(1, sized(53000, 2000)) i;
CREATE FUNCTION fills_its_room(m nnmf.model) RETURNS bool LANGUAGE sql
RETURN (SELECT n_features > 0.8 * sized(53000, 2000) AND n_features <= sized(50000, 2000) AND rank = sized(1000, 20) FROM nnmf.info(m));
SELECT ok(fills_its_room(nnmf.fit('wide')), 'a router of many labels keeps the features that a model has room for');
SET LOCAL nnmf.max_memory = '3GB';
SELECT ok(fills_its_room(nnmf.update(nnmf.fit('SELECT * FROM wide WHERE term <= 10'), 'wide')), 'so does an update that brings the labels');

SELECT * FROM finish();
