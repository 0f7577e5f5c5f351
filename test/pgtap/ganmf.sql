\ir prelude.psql
SELECT plan(39);

CREATE TABLE schemes AS SELECT jsonb_build_object('scheme', unnest('{components,rows}'::text[])) AS o;
CREATE TABLE images AS
SELECT id, ARRAY(SELECT floor(9 * noise(id, i) ^ 3) FROM generate_series(1, 30) i) FROM generate_series(1, 80) id;

SELECT is(nnmf.project(nnmf.fit(arrays('{5}'), 1, 'ganmf', o), '{5}'), '{5}', o::text || ' on a 1 x 1 matrix') FROM schemes;
SELECT ok(relative_error < 1e-6 AND converged AND n_empty_samples = 1, o::text || ' at rank 1')
FROM schemes, nnmf.info(nnmf.fit(arrays('{1,2,0}', '{3,6,0}', '{0,0,0}'), 1, 'ganmf', o));
SELECT ok(relative_error < 1e-3, o::text || ' above the data''s rank')
FROM schemes, nnmf.info(nnmf.fit(arrays('{1,2,3}', '{2,4,6}', '{3,6,9}'), 3, 'ganmf', o));

SET LOCAL nnmf.threads = 1;
CREATE TABLE fits AS SELECT source, o, nnmf.fit(source, 9, 'ganmf', o) AS m FROM schemes, unnest('{counts,images}'::text[]) source;
SET LOCAL nnmf.threads = 3;
SELECT ok(m = nnmf.fit(source, 9, 'ganmf', o) AND m <> nnmf.fit(source, 9, 'ganmf', o || '{"seed": 1}'),
          format('%s on %s depends on the seed, and not on the threads', o, source)) FROM fits;
SELECT ok(bool_and(objective <= before) AND min(objective) < max(objective), format('%s on %s: the best improves, and never worsens', o, source))
FROM fits, LATERAL (SELECT objective, lag(objective) OVER (ORDER BY iteration) AS before FROM nnmf.history(m)) h
GROUP BY o, source;
SELECT is(count(*), 3::bigint, o::text || ': history has a row for each generation')
FROM schemes, nnmf.history(nnmf.fit('counts', 9, 'ganmf', o || '{"generations": 3, "population": 2}')) GROUP BY o;

SELECT ok(bool_and(g.error <= h.error) AND avg(g.error) < avg(h.error), 'on ' || source || ' it beats hals, and never loses to it')
FROM unnest('{counts,images}'::text[]) source, generate_series(1, 6) seed, jsonb_build_object('seed', seed) o,
     nnmf.info(nnmf.fit(source, 3 * seed, 'ganmf', o)) g, nnmf.info(nnmf.fit(source, 3 * seed, 'hals', o)) h
GROUP BY source;
SELECT ok(NOT converged AND iterations = 2, o::text || ': max_iterations bounds it too')
FROM schemes, nnmf.info(nnmf.fit('counts', 9, 'ganmf', o || '{"max_iterations": 2}'));

SELECT fit_refuses('b', '22023', pattern, method || ' with ' || options, 1, method, options)
FROM (VALUES ('ganmf', '{"population": 1}', 'option "population" must be an integer from 2%'),
             ('ganmf', '{"generations": 0}', 'option "generations" must be%'),
             ('ganmf', '{"scheme": "columns"}', '%"components" or "rows"%'),
             ('ganmf', '{"scheme": "rows", "negatives": "allow"}', '%"negatives"%"scheme"%'),
             ('ganmf', '{"scheme": "rows", "init": "nndsvd"}', '%"init"%"scheme"%'),
             ('hals', '{"scheme": "rows"}', 'option "scheme" does not apply to method "hals"%'),
             ('mu', '{"generations": 3}', 'option "generations" does not apply to method "mu"%'),
             ('hals', '{"sample_weighting": "ncw", "negatives": "allow"}', '%"negatives"%"sample_weighting"%'))
     cases(method, options, pattern);

-- ncw equals a plain fit of samples that SQL has divided.
CREATE TABLE divided AS
SELECT doc, term, n / sqrt(sum(n * total) OVER (PARTITION BY doc))::float8 AS value
FROM (SELECT *, sum(n) OVER (PARTITION BY term) AS total FROM counts) t;
SELECT ok(worst_match(ncw, plain) > 1 - 1e-5 AND abs(a.objective / b.objective - 1) < 1e-5 AND a.error > 10 * b.error,
          t.method || ': ncw shapes the basis and the objective, but not the error')
FROM factorizations t, nnmf.fit('counts', 4, t.method, '{"sample_weighting": "ncw"}') ncw, nnmf.info(ncw) a,
     nnmf.fit('divided', 4, t.method) plain, nnmf.info(plain) b;
SELECT near(relative_error, 0, 'ncw on tiny dense data with an empty sample')
FROM nnmf.info(nnmf.fit(arrays('{1e-170,2e-170}', NULL, '{3e-170,6e-170}'), 1, NULL, '{"sample_weighting": "ncw"}'));

SET LOCAL nnmf.max_memory = '8MB';
SELECT lives_ok($$SELECT nnmf.fit('counts', 9, 'ganmf')$$, 'a small population fits the memory limit');
SELECT fit_refuses('counts', '53200', '%max_memory%', o::text || ': a large one does not', 9, 'ganmf', (o || '{"population": 1000}')::text)
FROM schemes;

SELECT ok(converged, 'an exact search has converged, even if its founder had not')
FROM nnmf.info(nnmf.fit('b', 2, 'ganmf', '{"max_iterations": 5, "init": "random"}'));

SELECT * FROM finish();
