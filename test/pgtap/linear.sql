\ir prelude.psql
SELECT plan(52);

CREATE TABLE docs AS
SELECT doc, 'class ' || (doc + (doc % 9 = 0)::int) % 4 AS label, string_agg(repeat(term || ' ', n), '' ORDER BY noise(doc, n), term) AS body,
       jsonb_object_agg(term, n - 2) AS signed, ARRAY[1e9 + doc % 4 / 2 + noise(doc, 1), 1e-9 * (doc % 2 - noise(doc, 2)), 7] AS x
FROM counts GROUP BY doc;
CREATE TABLE routers AS
SELECT sample, source, nnmf.fit(source, method => 'linear') AS m
FROM unnest('{body,signed,x}'::text[]) sample, format('SELECT doc, label, %s FROM docs', sample) source;
CREATE VIEW router AS SELECT m FROM routers WHERE sample = 'body';

SELECT cmp_ok(error, '<', 0.3::float8, sample || ': linear learns the labels, whatever the signs and units')
FROM routers, nnmf.cross_validate(source, method => 'linear', neighbors => '{0}') WHERE metric = 'l2';
SELECT ok(options @> '{"keep_stop_words": true, "keep_addresses": true, "pieces": true, "ngrams": 2, "neighbors": 0, "regularization": 1}'
          AND rank = 4 AND converged AND objective > 0 AND error IS NULL AND relative_error IS NULL, 'info')
FROM router, nnmf.info(m);
SELECT is(array_agg(name ORDER BY component), '{class 0,class 1,class 2,class 3}', 'components are named and ordered by label')
FROM router, nnmf.components(m);
SELECT is_empty($$SELECT word FROM router, nnmf.components(m, 3), unnest(top_features) word WHERE word !~ '^w\d+( w\d+)?$'$$,
                'top features list no pieces');
SET LOCAL nnmf.threads = 3;
SELECT ok(bool_and(m::text::nnmf.model = nnmf.fit(source || ' ORDER BY noise(doc)', method => 'linear')),
          'a model survives I/O, and depends on neither the row order nor the threads') FROM routers;

SELECT is_empty($$SELECT doc FROM router, docs, LATERAL (SELECT sum(share), (array_agg(label))[1] AS best, max(share) FROM nnmf.votes(m, body)) v,
                       nnmf.explain(m, body, 1) e
                  WHERE abs(sum - 1) > 1e-12 OR best <> nnmf.classify(m, body) OR best <> 'class ' || nnmf.assign(m, body) - 1
                     OR e.component <> nnmf.assign(m, body) OR e.share <> max OR cardinality(features) = 0$$,
                'shares sum to 1, and votes, classify, assign and explain agree');
SELECT is_empty($$SELECT doc FROM router, nnmf.scores_as(m, 'SELECT doc, body FROM docs', NULL::int) s JOIN docs ON doc = id
                  WHERE score <> (nnmf.project(m, body))[component]$$, 'a batch has the bits of a single sample');
SELECT cmp_ok(max(spread), '<', 1e-12::float8, 'scores are weights times features, plus an intercept') FROM (
    SELECT max(gap) - min(gap) AS spread FROM (
        SELECT component, min((nnmf.project(m, body))[component]) - sum(f.weight * w.weight) AS gap
        FROM router, docs, nnmf.features(m, body) f JOIN nnmf.basis(m) w USING (feature) WHERE doc <= 5 GROUP BY doc, component) g
    GROUP BY component) s;
SELECT ok(nnmf.classify(m, 'zzz') IS NULL AND nnmf.assign(m, '') IS NULL AND nnmf.labels(m, 'zzz') IS NULL
          AND nnmf.project(m, 'zzz') = '{0,0,0,0}' AND NOT EXISTS (SELECT nnmf.votes(m, 'zzz')), 'no known feature, no guess') FROM router;

CREATE VIEW moods AS
SELECT * FROM (VALUES (1, 'good', 'works and I am happy'), (2, 'bad', 'does not work and I am not happy')) t(id, label, body);
SELECT results_eq($$SELECT label FROM nnmf.predict(nnmf.fit('moods', method => 'linear'), 'moods')$$, 'SELECT label FROM moods', '"not" counts');
SELECT is(nnmf.classify(nnmf.fit('moods', method => 'linear'), 'it doesnt wrok, nott hapy, doess'), 'bad', 'pieces catch typos');
SELECT is(words('mail bob@acme.org', '{"keep_addresses": true}'), 'acm:1 mail:1 org:1', 'keep_addresses');

SELECT ok(avg((predicted = label)::int) BETWEEN 0.19 AND 0.31 AND avg(share) < 0.33, 'shuffled labels give chance, with honest shares')
FROM nnmf.cross_predict('SELECT doc, row_number() OVER (ORDER BY noise(doc)) % 4 AS label, body FROM docs', method => 'linear');
SELECT near(avg(share), avg((predicted = label)::int), 'true labels give honest shares', 0.05)
FROM nnmf.cross_predict('SELECT doc, label, body FROM docs', method => 'linear');

CREATE VIEW lopsided AS
SELECT id, CASE WHEN id <= 2 THEN 'rare' WHEN id = 3 THEN 'alone' ELSE 'common' END AS label,
       CASE WHEN id <= 2 OR id % 100 = 0 THEN 'fraud' ELSE 'hello' END AS body FROM generate_series(1, 2003) id;
SELECT ok(count(*) = 3 AND min(share) > 0 AND max(share) < 1, 'rare labels have finite shares')
FROM nnmf.votes(nnmf.fit('lopsided', method => 'linear'), 'fraud');
SELECT is(array_agg(nnmf.classify(nnmf.fit('lopsided', NULL, 'linear', jsonb_build_object('class_weight', w)), 'fraud')),
          '{common,rare}', 'class_weight lifts rare labels') FROM unnest('{none,balanced}'::text[]) w;
SELECT is(array_agg(r ORDER BY norm), '{100,1,0.01}', 'regularization shrinks the weights') FROM (
    SELECT r, sum(weight ^ 2) AS norm FROM unnest('{0.01,1,100}'::numeric[]) r,
         nnmf.basis(nnmf.fit('moods', NULL, 'linear', jsonb_build_object('regularization', r))) GROUP BY r) n;
SELECT is(nnmf.classify(nnmf.fit('SELECT i, i > 2 AS label, i - 1 FROM generate_series(1, 4) i', method => 'linear'), '{0}'),
          'false', 'a dense zero is a value like any other');

SELECT is(array_agg(DISTINCT neighbors), '{0,1,5,10}', 'cross_validate adds the row for 0')
FROM nnmf.cross_validate('SELECT doc, label, x FROM docs', method => 'linear');
SELECT is((nnmf.classify(m, body), n.distance)::text, '("class 1",0)', 'with neighbors, samples vote by their margins')
FROM nnmf.fit('SELECT doc, label, body FROM docs', NULL, 'linear', '{"neighbors": 3}') m, docs, nnmf.neighbors(m, body, 1) n WHERE doc = 1;

SELECT version FROM nnmf.create_model('named', 'SELECT doc, label, body FROM docs', method => 'linear') \gset
UPDATE docs SET label = 'a new class' WHERE doc % 4 = 0;
SELECT is((version, relative_error)::text, '(2,)', 'a named model refreshes') FROM nnmf.refresh('named');
SELECT is(array_agg(name ORDER BY component), '{class 0,class 1,class 2,class 3,a new class}', 'a refresh keeps the labels'' numbers')
FROM nnmf.components(nnmf.load('named'));
SELECT results_eq($$SELECT id, label, round(share::numeric, 9) FROM nnmf.predict(nnmf.load('named'), 'SELECT doc, body FROM docs')$$,
                  $$SELECT id, label, round(share::numeric, 9) FROM nnmf.predict(nnmf.fit('SELECT doc, label, body FROM docs', method => 'linear'),
                                                                                 'SELECT doc, body FROM docs')$$, 'a refreshed model gives the answers of a fresh fit');
SELECT ok(nnmf.report(m) ~ 'class 3' AND nnmf.report(m) !~* '\mnan\M' AND (SELECT count(*) FROM nnmf.compare(m, nnmf.load('named'))) = 5
          AND (SELECT objective FROM nnmf.history(m) ORDER BY iteration DESC LIMIT 1) = (SELECT objective FROM nnmf.info(m)),
          'report, compare and history') FROM router;

-- Sets of labels.
CREATE TABLE tagged AS
SELECT id, CASE id % 5 WHEN 0 THEN '{billing,shipping}' WHEN 1 THEN '{shipping,billing,billing}' WHEN 2 THEN '{billing,NULL}'
                       WHEN 3 THEN '{shipping}' ELSE CASE WHEN id > 20 THEN '{}' END END::text[] AS label,
       (ARRAY['refund parcel', 'parcel and refund', 'refund please', 'late parcel', 'hello there'])[id % 5 + 1] AS body
FROM generate_series(1, 100) id;
CREATE TABLE tagger AS SELECT nnmf.fit('tagged', method => 'linear') AS m;

SELECT is(array_agg(name), '{billing,shipping}', 'an array is a set of labels') FROM tagger, nnmf.components(m);
SELECT ok(nnmf.labels(m, 'refund parcel') @> '{billing,shipping}' AND nnmf.labels(m, 'late parcel') = '{shipping}'
          AND nnmf.labels(m, 'hello there') = '{}' AND nnmf.labels(m, 'late parcel', 0) = '{shipping,billing}'
          AND nnmf.classify(m, 'refund please') = 'billing', 'each label of a set is decided by itself, best first') FROM tagger;
SELECT cmp_ok(sum(share), '>', 1.8::float8, 'the shares of a set of labels need not sum to 1') FROM tagger, nnmf.votes(m, 'refund parcel');
SELECT ok(m::text::nnmf.model = nnmf.fit('SELECT * FROM tagged ORDER BY id DESC', method => 'linear'), 'sets of labels give the same model in any row order') FROM tagger;
SELECT bag_eq($$SELECT label, predicted, count(*) FROM nnmf.cross_predict('tagged', method => 'linear') GROUP BY 1, 2$$,
              $$SELECT s, s AS same, n FROM (VALUES ('{billing,shipping}', 40), ('{billing}', 20), ('{shipping}', 20), ('{}', 16)) t(s, n)$$,
              'cross_predict gives sets, and leaves out the unlabelled');
SELECT results_eq($$SELECT DISTINCT neighbors, error FROM nnmf.cross_validate(
                        'SELECT id, CASE id WHEN 5 THEN ''{billing}'' ELSE label END AS label, body FROM tagged', method => 'linear')$$,
                  'VALUES (0, 1 / 96::float8)', 'cross_validate counts exact sets');
SELECT fit_refuses('tagged', '42804', '%one label for each sample%linear%', 'centroid refuses an array of labels', NULL, 'centroid');
SELECT is(array_agg(name), '{9,10}', 'labels in arrays order by their type')
FROM nnmf.components(nnmf.fit('SELECT id, ARRAY[9 + id % 2] AS label, x FROM b', method => 'linear'));

SELECT results_eq($$SELECT * FROM nnmf.evaluate(nnmf.fit('moods', method => 'linear'), $s$
                        SELECT * FROM (VALUES (1, 'good', 'works and I am happy'), (2, 'good', 'does not work'), (3, 'bad', 'does not work'),
                                              (4, 'bad', 'zzz'), (5, 'angry', 'does not'), (6, NULL, 'works')) t(id, label, body)$s$)$$,
                  $$VALUES ('bad', 2::bigint, 1 / 3::float8, 0.5::float8, 0.4::float8), ('good', 2, 1, 0.5, 2 / 3::float8),
                           ('angry', 1, NULL, 0, 0), (NULL, 5, 0.4, 0.4, 0.4)$$,
                  'evaluate, with an abstention, an unknown label and an unlabelled row');
SELECT results_eq($$SELECT e.* FROM tagger, nnmf.evaluate(m, $s$
                        SELECT id, label::text[], body FROM (VALUES (1, '{billing}', 'refund parcel'), (2, '{shipping,billing}', 'late parcel'),
                                                                    (3, '{}', 'hello there')) t(id, label, body)$s$) e$$,
                  $$VALUES ('billing', 2::bigint, 1::float8, 0.5::float8, 2 / 3::float8), ('shipping', 1, 0.5, 1, 2 / 3::float8),
                           (NULL, 3, 2 / 3::float8, 2 / 3::float8, 2 / 3::float8)$$, 'evaluate on sets');

SELECT refuses('SELECT ' || call, '22023', pattern, call)
FROM (VALUES ($$nnmf.fit('SELECT id, 1 AS label, x FROM b', method => 'linear')$$, '%at least two labels, but the only one is "1"%'),
             ($$nnmf.fit('b', method => 'linear')$$, '%needs labels%'),
             ($$nnmf.fit('SELECT id, ''{}''::int[] AS label, x FROM b', method => 'linear')$$, '%needs labels%'),
             ($$nnmf.fit('moods', 2, 'linear')$$, '%takes no rank%'),
             ($$nnmf.fit('moods', NULL, 'linear', '{"regularization": 0}')$$, '%"regularization" must be a number from 1e-06%'),
             ($$nnmf.fit('moods', NULL, 'centroid', '{"class_weight": "balanced"}')$$, '%does not apply to method "centroid"%'),
             ($$nnmf.fit('tagged', NULL, 'linear', '{"neighbors": 1}')$$, '%"neighbors" above 0%sets of labels%'),
             ($$nnmf.cross_validate('tagged', NULL, 'linear', neighbors => '{3}')$$, '%sets of labels%'),
             ($$nnmf.classify(m, 'refund', 1) FROM tagger$$, '%sets of labels%'),
             ($$nnmf.neighbors(m, 'w1') FROM router$$, 'the model stores no samples%'),
             ($$nnmf.residual(m, 'w1') FROM router$$, 'residual does not apply to method "linear"%'),
             ($$nnmf.reconstruct(m, '{1,1,1,1}') FROM routers WHERE sample = 'x'$$, 'reconstruct does not apply%'),
             ($$nnmf.labels(m, 'w1', 'NaN') FROM router$$, 'min_share must be from 0 to 1%'),
             ($$nnmf.evaluate(m, 'SELECT doc, body FROM docs') FROM router$$, 'source has no column "label"%'),
             ($$nnmf.choose_rank('moods', '{1}', 'linear')$$, '%"linear"%choose_rank%')) cases(call, pattern);
SELECT fit_refuses('SELECT *, ARRAY[feature] AS label FROM b_terms', '22000', 'sample "1" has two labels, "{1}" and "{2}"%',
                   'rows of a sample with two sets', NULL, 'linear');

SELECT cmp_ok(max(error), '<', 0.1::float8, 'samples vote in the folds of a linear model')
FROM nnmf.cross_validate('SELECT id, body, theme AS label FROM messages', NULL, 'linear', neighbors => '{3}');
SELECT cmp_ok(min(share), '>', 0.9::float8, 'a row that stands for many is not held out whole')
FROM nnmf.fit($$SELECT i, 'w' || i AS body, i % 2 AS label, 500 AS n FROM generate_series(1, 30) i$$, NULL, 'linear',
              '{"sample_weight": "n", "pieces": false}') m, LATERAL (SELECT * FROM nnmf.votes(m, 'w7') LIMIT 1) v;
SELECT is(recall, 1::float8, 'a sparse feature that all samples have may be far from zero')
FROM format('SELECT i, jsonb_build_object(%L, 2000 + i %% 10), i %% 10 < 5 AS label FROM generate_series(1, 200) i', 'year') source,
     nnmf.evaluate(nnmf.fit(source, NULL, 'linear'), source) WHERE label IS NULL;

SELECT * FROM finish();
