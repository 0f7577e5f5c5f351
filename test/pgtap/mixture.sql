-- The method mixture.
\ir prelude.psql
SELECT plan(37);

CREATE TABLE texts AS SELECT id, body FROM messages;
CREATE TABLE fitted AS SELECT nnmf.fit('texts', 4, 'mixture') AS m;

SELECT is(pairings(m), 4, 'each theme is one component') FROM fitted;
SELECT is((method, rank, n_samples, converged)::text, '(mixture,4,400,t)', 'info') FROM fitted, nnmf.info(m);
SELECT is(method, 'hals', 'the default stays hals') FROM nnmf.info(nnmf.fit('texts', 4));
SELECT near(max(abs(total - 1)), 0, 'scores are probabilities', 1e-12)
FROM (SELECT sum(score) AS total FROM fitted, nnmf.scores(m, 'texts') GROUP BY id) s;
SELECT is(nnmf.project(m, 'zebra'), '{0,0,0,0}', 'a sample with no known word scores all zero') FROM fitted;
SELECT is(nnmf.assign(m, 'zebra'), NULL, 'a sample with no known word is not assigned') FROM fitted;
SELECT is((component, share)::text, (nnmf.assign(m, 'stolen card'), (nnmf.project(m, 'stolen card'))[component])::text,
          'the first row of explain is the decision and its probability')
FROM fitted, nnmf.explain(m, 'stolen card', 1);
SELECT is_empty($$SELECT c.* FROM fitted, nnmf.components(m, 4) c WHERE top_features && '{please,today,account,urgent,help,week}'$$,
                'words that all themes share do not lead a component');
SELECT is_empty($$SELECT id FROM fitted, nnmf.scores_as(m, 'texts', 0) s JOIN texts USING (id)
                  WHERE score <> (nnmf.project(m, body))[component]$$, 'a batch gives the bits of one row');
SELECT is_empty($$SELECT * FROM (SELECT objective - lag(objective) OVER (ORDER BY iteration) AS rise FROM fitted, nnmf.history(m)) h
                  WHERE rise > 1e-3$$, 'the objective falls');

-- A naive loop: each component is the mean of the samples, weighted by their probabilities.
CREATE TABLE soft AS SELECT nnmf.fit('counts', 4, 'mixture') AS m;
SELECT near(max(abs(coalesce(weight, 0) - mean)), 0, 'a component is the mean of its members, at their scale', 0.01)
FROM (SELECT component, term AS feature, sum(score * n) / max(size) AS mean
      FROM (SELECT *, sum(score) OVER (PARTITION BY component) AS size
            FROM (SELECT id, component, score / sum(score) OVER (PARTITION BY id) AS score FROM soft, nnmf.scores(m, 'counts')) s) members
      JOIN counts ON doc::text = id GROUP BY 1, 2) means
LEFT JOIN (SELECT b.* FROM soft, nnmf.basis(m) b) b USING (component, feature);

SELECT cmp_ok(nnmf.nmi(component, id::int % 4), '>', 0.97::float8, 'sparse samples') FROM soft, nnmf.scores(m, 'counts') WHERE score > 0.5;
SELECT is(nnmf.nmi(nnmf.assign(m, x), id > 2), 1::float8, 'dense samples times ' || unit)
FROM unnest('{1,1e-200,1e200}'::float8[]) unit,
     format('SELECT id, ARRAY(SELECT unnest(x) * %s::float8) AS x FROM b', unit) source, nnmf.fit(source, 2, 'mixture') m,
     (SELECT id, x AS given FROM b) b, LATERAL (SELECT ARRAY(SELECT unnest(given) * unit) AS x) scaled GROUP BY unit;
SELECT is(nnmf.project(nnmf.fit('b', 1, 'mixture'), '{1,1,1}'), '{1}', 'rank 1');
SELECT lives_ok($$SELECT nnmf.report(nnmf.fit('SELECT i, ARRAY[1, 2, 3] FROM generate_series(1, 9) i', 3, 'mixture'))$$, 'equal samples');

SELECT ok(m = nnmf.fit('SELECT * FROM texts ORDER BY noise(id)', 4, 'mixture'), 'the order of the rows makes no difference') FROM fitted;
CREATE TABLE many AS SELECT id + 1000 * n AS id, body || ' x' || id * n % 977 AS body FROM texts, generate_series(0, 29) n;
SET LOCAL nnmf.threads = 1;
SELECT nnmf.fit('many', 9, 'mixture') AS alone \gset
SET LOCAL nnmf.threads = 3;
SELECT ok(:'alone' = nnmf.fit('many', 9, 'mixture'), 'the number of threads makes no difference');

SELECT is(count(*)::int, 4, 'a refit keeps the numbers')
FROM fitted, nnmf.compare(m, nnmf.refit(m, 'SELECT * FROM texts WHERE id % 5 > 0')) WHERE component = previous AND similarity > 0.95;
SELECT is(rank, wanted, 'a refit takes the rank ' || wanted) FROM fitted, unnest('{3,6}'::int[]) wanted, nnmf.info(nnmf.refit(m, 'texts', wanted));
SELECT is(nnmf.classify(nnmf.fit('SELECT id, body, theme AS label FROM messages', 4, 'mixture'), 'my courier'), 'parcel', 'the stored samples of a mixture vote');

SELECT near(max(abs(a.weight - b.weight)), 0, 'a whole weight gives the basis of that many copies', 1e-3)
FROM nnmf.basis(nnmf.fit('SELECT id, x, id AS n FROM b', 2, 'mixture', '{"sample_weight": "n"}')) a
JOIN nnmf.basis(nnmf.fit('SELECT 10 * id + i, x FROM b, generate_series(1, id) i', 2, 'mixture')) b USING (component, feature);

CREATE TABLE answers AS TABLE texts UNION ALL
SELECT 1000 + i, (ARRAY['No comment', 'nothing else', 'all fine'])[1 + i % 3] FROM generate_series(1, 6000) i;
CREATE FUNCTION n_topics(m nnmf.model) RETURNS int LANGUAGE sql RETURN (SELECT count(DISTINCT nnmf.assign(m, body)) FROM texts);
SELECT cmp_ok(n_topics(nnmf.fit('answers', 5, 'mixture')), '<', 4, 'repeated answers take topics over');
SELECT cmp_ok(n_topics(nnmf.fit('SELECT min(id), body, 1 + ln(count(*)) AS n FROM answers GROUP BY body', 5, 'mixture', '{"sample_weight": "n"}')),
              '>=', 4, 'repeated answers leave the topics alone if grouped and weighed by their logarithm');

SELECT is(rank, 4, 'choose_rank finds the themes by held-out words')
FROM nnmf.choose_rank('counts', '{2,4,12}', 'mixture') WHERE best;

SELECT fit_refuses(arrays('{1,-1}', '{1,2}'), '22003', '%negative value%', 'a negative value', 1, 'mixture', '{"negatives": "error"}');
SELECT fit_refuses('b', '22023', pattern, 'the options ' || options, 1, 'mixture', options)
FROM (VALUES ('{"negatives": "allow"}', '%needs non-negative data%'), ('{"loss": "kl"}', '%does not apply%'),
             ('{"missing": "ignore"}', '%does not apply%')) v(options, pattern);

-- A random start gives some themes two components, and lets others share one.
CREATE TABLE planted AS
SELECT id, id % 12 AS theme, (SELECT string_agg('t' || id % 12 || 'w' || floor(12 * noise(id, i)), ' ') FROM generate_series(1, 6) i) AS body
FROM generate_series(1, 1200) id;
SELECT cmp_ok(min(nmi), '>', 0.99::float8, 'merging the spares gives each theme a component')
FROM generate_series(1, 8) seed, nnmf.fit('SELECT id, body FROM planted', 12, 'mixture', jsonb_build_object('init', 'random', 'seed', seed)) m,
     LATERAL (SELECT nnmf.nmi(nnmf.assign(m, body), theme) FROM planted) measured;
SELECT refuses($$SELECT nnmf.refit(nnmf.fit('SELECT id, string_to_array(body, '' '') FROM messages', 2, 'mixture', '{"execution": "scan"}'),
                                   'SELECT id, ''{}''::text[] FROM messages', NULL, '{"fixed": [1]}')$$,
               '22000', 'no features are left%', 'a scan of empty samples with a fixed component');

CREATE TABLE skewed AS
SELECT id, theme, (SELECT string_agg('t' || theme || 'w' || floor(CASE theme WHEN 0 THEN 16 ELSE 8 END * noise(id, i)), ' ') FROM generate_series(1, 4) i) AS body
FROM generate_series(1, 2000) id, LATERAL (SELECT CASE WHEN id <= 1700 THEN 0 ELSE 1 + id % 3 END AS theme) t;
SELECT cmp_ok(min(nmi), '>', 0.99::float8, execution || ': a theme with most rows stays whole, and the small ones apart')
FROM unnest('{memory,scan}'::text[]) execution, generate_series(1, 3) seed,
     nnmf.fit('SELECT id, body FROM skewed', 4, 'mixture', jsonb_build_object('execution', execution, 'seed', seed)) m,
     LATERAL (SELECT nnmf.nmi(nnmf.assign(m, body), theme) FROM skewed) measured GROUP BY execution;
CREATE TABLE unequal AS SELECT nnmf.fit('SELECT id, body FROM skewed', 4, 'mixture') AS m;
SELECT cmp_ok((SELECT nnmf.nmi(nnmf.assign(later, body), theme) FROM skewed), '>', 0.99::float8, how || ' keeps themes of unequal sizes')
FROM unequal, LATERAL (VALUES ('a refit', nnmf.refit(m, 'SELECT id, body FROM skewed WHERE id % 4 > 0')),
                              ('an update', nnmf.update(m, 'SELECT id, body FROM skewed WHERE theme = 0'))) v(how, later);

SELECT * FROM finish();
