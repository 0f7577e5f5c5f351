-- The numbers of the factorizations: exact fits, extreme scales, errors and starts.
\ir prelude.psql
SELECT plan(90);

SELECT ok(relative_error < 1e-6 AND converged AND n_samples = 3 AND n_empty_samples = 1
          AND nnmf.project(m, '{0,0,0}') = '{0}', method || ' fits exactly and keeps an empty sample')
FROM (SELECT method AS name FROM factorizations) t, nnmf.fit(arrays('{1,2,0}', '{3,6,0}', '{0,0,0}'), 1, name) m,
     nnmf.info(m);

SELECT is(nnmf.project(nnmf.fit(arrays('{5}'), 1, method), '{5}'), '{5}', method || ' fits a 1 x 1 matrix')
FROM factorizations;

SELECT ok(i.relative_error < 1e-6
          AND (SELECT abs(sum(share) - 1) < 1e-12 FROM nnmf.components(m))
          AND (SELECT bool_and(abs(weight) <= 1) FROM nnmf.basis(m)),
          format('%s from %s survives a rank above the data''s', t.method, init))
FROM factorizations t, unnest('{nndsvd,random}'::text[]) init,
     nnmf.fit(arrays('{1,2,3}', '{2,4,6}', '{3,6,9}'), 3, t.method, jsonb_build_object('init', init)) m,
     nnmf.info(m) i;

SELECT is(nnmf.project(nnmf.from_basis(arrays('{1,0,0}', '{0,1,0}')), '{0,0,1}'), '{0,0}',
          'an empty passive set');
SELECT near(nnmf.residual(nnmf.from_basis(arrays('{1,1}', '{1,1.000000001}')), '{1,1}'), 0,
            'nearly equal components', 1e-8);
SELECT is(nnmf.project(nnmf.from_basis(arrays('{1,0}', '{1,1}')), '{0,1}'), '{0,0.5}',
          'NNLS is not clipped least squares');
SELECT is(nnmf.project(m, '{2e-200,0}') || nnmf.project(m, '{0,4e200}'), '{2,0,0,0,4,0}',
          'components of very different scales')
FROM nnmf.from_basis(arrays('{1e-200,0}', '{0,1e200}', '{0,0}')) m;
SELECT refuses($$SELECT nnmf.project(nnmf.from_basis(arrays('{1e-200}')), '{1e200}')$$, '22003',
               '%too large%', 'a score beyond double precision');

SELECT ok(worst_match(scaled, plain) > 1 - 1e-6 AND abs(s.relative_error - p.relative_error) < 1e-6
          AND s.error < 'Infinity' AND s.error <= factor * (p.error + 1e-5),
          format('%s on B times %s', t.method, factor))
FROM factorizations t, unnest('{1e-170,1e-12,1e12,1e170}'::float8[]) factor,
     nnmf.fit('b', 2, t.method) plain, nnmf.info(plain) p,
     nnmf.fit(format('SELECT id, ARRAY(SELECT unnest(x) * %s) FROM b', factor), 2, t.method) scaled,
     nnmf.info(scaled) s;

SELECT ok(i.error >= 0 AND i.relative_error < 1e-6 AND i.converged, t.method || ' fits B as a term table')
FROM factorizations t, nnmf.fit('b_terms', 2, t.method) m, nnmf.info(m) i WHERE t.method <> 'mu';
SELECT ok(error >= 0 AND relative_error < 1e-3, 'mu fits B as a term table, less closely')
FROM nnmf.info(nnmf.fit('b_terms', 2, 'mu'));

CREATE TABLE stopped AS SELECT nnmf.fit('b', 2, 'mu', '{"max_iterations": 1}') AS m;
SELECT ok(NOT converged AND iterations = 1, 'max_iterations ends a fit') FROM stopped, nnmf.info(m);
SELECT results_eq($$SELECT array_agg(score ORDER BY component) FROM stopped, nnmf.scores(m, 'b') GROUP BY id ORDER BY id$$,
                  'SELECT nnmf.project(m, x) FROM stopped, b ORDER BY id',
                  'the scores of a fit that was stopped early equal project');

CREATE TABLE long_fit AS SELECT nnmf.fit('counts', 8, 'mu', '{"tolerance": 0, "max_iterations": 3000}') AS m;
SELECT is(iterations, 3000::bigint, 'a tolerance of 0 never stops early') FROM long_fit, nnmf.info(m);
SELECT lives_ok($$SELECT (SELECT sum(weight::real * weight::real) FROM nnmf.basis(m)),
                         (SELECT sum(score * score * score::real) FROM nnmf.scores(m, 'counts'))
                  FROM long_fit$$, 'a long mu fit leaves nothing that underflows');

CREATE TABLE fits AS
SELECT method, nnmf.fit('counts', 4, method, '{"weighting": "tfidf"}') AS m FROM factorizations;
CREATE TABLE objects AS SELECT doc, jsonb_object_agg(term, n) AS x FROM counts GROUP BY doc;
CREATE TABLE fit_scores AS SELECT method, id::int AS doc, component, score FROM fits, nnmf.scores(m, 'counts');

SELECT near(i.error, (
    SELECT sqrt(sum(difference ^ 2)) FROM (
        SELECT sum(value) AS difference FROM (
            SELECT doc, feature, weight AS value FROM objects, nnmf.features(m, x)
            UNION ALL
            SELECT doc, feature, -weight * score
            FROM nnmf.basis(m) JOIN fit_scores s USING (component) WHERE s.method = f.method) terms
        GROUP BY doc, feature) entries), f.method || ': the error is that of the rows', 1e-9)
FROM fits f, nnmf.info(m) i;

SELECT near(c.share, (SELECT sum(abs(score)) FILTER (WHERE component = 1) / sum(abs(score))
                      FROM fit_scores s WHERE s.method = f.method),
            f.method || ': a share is a part of all strength')
FROM fits f, nnmf.components(m) c WHERE component = 1;

SELECT ok(bool_and(h.objective <= before * (1 + 1e-12)) AND count(*) = max(i.iterations)
          AND min(h.objective) >= max(i.objective) * (1 - 1e-6), f.method || ': the history falls')
FROM fits f, nnmf.info(m) i,
     LATERAL (SELECT objective, lag(objective) OVER (ORDER BY iteration) AS before FROM nnmf.history(m)) h
GROUP BY f.method;

SELECT results_eq($$SELECT method, (SELECT min(weight) < 0 FROM nnmf.basis(m)),
                           (SELECT min(score) < 0 FROM fit_scores s WHERE s.method = f.method)
                    FROM fits f ORDER BY 1$$,
                  $$VALUES ('anls', false, false), ('ganmf', false, false), ('hals', false, false), ('mu', false, false),
                           ('onmf_l', false, true), ('onmf_r', true, false)$$,
                  'only the free side of a one-sided method is negative');

SELECT is(count(DISTINCT (doc % 4, nnmf.assign(m, x))), 4::bigint, 'hals finds the planted topics')
FROM fits, objects WHERE method = 'hals';

SELECT is(count(DISTINCT (SELECT digest FROM nnmf.info(nnmf.fit(format(
              'SELECT 1, 1 AS term, unnest(%L::float8[])', parts), 1)))), 1::bigint,
          'repeated pairs add up the same in any order')
FROM unnest(ARRAY['{0.1,0.2,0.3}', '{0.3,0.2,0.1}', '{0.2,0.3,0.1}']) parts;

SELECT isnt((SELECT error FROM nnmf.info(nnmf.fit('counts', 4, 'anls', '{"seed": 1}'))),
            (SELECT error FROM nnmf.info(nnmf.fit('counts', 4, 'anls', '{"seed": 2}'))),
            'the seed changes the start');
SELECT cmp_ok((SELECT error FROM nnmf.info(nnmf.fit('counts', 12, 'hals', '{"restarts": 10, "init": "random"}'))), '<',
              (SELECT error FROM nnmf.info(nnmf.fit('counts', 12, 'hals', '{"init": "random"}'))),
              'restarts find a better minimum');

SELECT is(count(*) FILTER (WHERE relative_error < 1e-6), 10::bigint, 'hals leaves no component idle on equal clusters')
FROM generate_series(1, 10) seed,
     nnmf.info(nnmf.fit('SELECT i, i % 30 * 10 + j AS term FROM generate_series(1, 300) i, generate_series(1, 5) j',
                        30, 'hals', jsonb_build_object('seed', seed)));
SELECT near(relative_error, 0, 'the smallest denormals', 1e-3)
FROM nnmf.info(nnmf.fit(arrays('{5e-324,0}', '{0,1e-323}'), 2, 'mu'));

SET LOCAL nnmf.max_memory = '1MB';
SELECT fit_refuses('SELECT i, i AS term, 1 FROM generate_series(1, 50000) i', '53200',
                   'nnmf needs at least % of memory, but nnmf.max_memory allows 1024 kB%',
                   'the memory limit', 50);
RESET nnmf.max_memory;
SELECT fit_refuses('SELECT i % 1000, i AS term FROM generate_series(1, 110000) i', '54000',
                   'the model would take up to % MB, but the limit is 400 MB%',
                   'a model that pg_dump could not save', 1000);

SELECT * FROM finish();
