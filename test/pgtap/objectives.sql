-- Missing values, the Kullback-Leibler loss and penalties, against the objectives in the docs.
\ir prelude.psql
SELECT plan(177);

-- 40 samples of 24 features near rank 3. A fifth of the values are zero, and a fourth are hidden.
CREATE TABLE cells AS
SELECT id, feature, noise(id, feature, 9) < 0.25 AS hidden,
       CASE WHEN noise(id, feature, 8) < 0.2 THEN 0
            ELSE sum(noise(id, c, 1) ^ 2 * noise(feature, c, 2) ^ 2) + 0.05 * noise(id, feature) END AS a
FROM generate_series(1, 40) id, generate_series(1, 24) feature, generate_series(1, 3) c GROUP BY 1, 2;
CREATE VIEW dense AS SELECT id, array_agg(a ORDER BY feature) AS x FROM cells GROUP BY id;
CREATE VIEW sparse AS SELECT id, jsonb_object_agg(feature, a) FILTER (WHERE a > 0) AS x FROM cells GROUP BY id;
CREATE VIEW dense_gaps AS
SELECT id, array_agg(CASE WHEN NOT hidden THEN a END ORDER BY feature) AS x FROM cells GROUP BY id;
CREATE VIEW sparse_gaps AS
SELECT id, jsonb_object_agg(feature, CASE WHEN NOT hidden THEN a END) FILTER (WHERE hidden OR a > 0) AS x
FROM cells GROUP BY id;
CREATE VIEW listed AS SELECT id, jsonb_object_agg(feature, a) AS x FROM cells WHERE NOT hidden GROUP BY id;

CREATE TABLE fits AS
SELECT format('%s, %s, %s', source, method, options) AS name, source, method, options,
       nnmf.fit(source, 3, method, options || '{"tolerance": 1e-13, "max_iterations": 20000}') AS model,
       options ? 'loss' AS kl, options ? 'missing' AS gaps,
       coalesce(options->>'l1_basis', '0')::float8 AS l1_basis,
       coalesce(options->>'l1_scores', '0')::float8 AS l1_scores,
       0::float8 AS l2_scores
FROM (SELECT * FROM unnest('{dense,sparse}'::text[]) source,
                    (VALUES ('hals', '{"loss": "kl"}'::jsonb), ('mu', '{"loss": "kl"}'),
                            ('hals', '{"l1_basis": 0.02}'), ('hals', '{"l1_scores": 0.1}'),
                            ('hals', '{"l2_scores": 0.1}'),
                            ('hals', '{"l1_basis": 0.01, "l1_scores": 0.05, "l2_scores": 0.02}')) v(method, options)
      UNION ALL
      SELECT source, method, options || jsonb_build_object('missing', missing)
      FROM (VALUES ('dense_gaps', 'ignore'), ('sparse_gaps', 'ignore'), ('listed', 'absent')) s(source, missing),
           (VALUES ('hals', '{}'::jsonb), ('anls', '{}'),
                   ('hals', '{"l1_basis": 0.01, "l1_scores": 0.05, "l2_scores": 0.02}')) v(method, options)) cases;

UPDATE fits SET l2_scores = coalesce((SELECT i.options->>'l2_scores' FROM nnmf.info(model) i), '0')::float8;

-- Every known entry with each component's weight and score, by the obvious joins.
CREATE TABLE w AS SELECT name, feature::int, component, weight AS w FROM fits, nnmf.basis(model);
CREATE TABLE h AS SELECT name, id, component, score AS h FROM fits, nnmf.scores_as(model, source, 0);
CREATE TABLE terms AS
SELECT name, kl, l1_basis, l1_scores, l2_scores, id, feature, component, a, h, coalesce(w, 0) AS w,
       sum(coalesce(w, 0) * h) OVER (PARTITION BY name, id, feature) AS y,
       sqrt(sum(a * a) OVER (PARTITION BY name, id, component)) AS norm,
       sum(a * a) OVER (PARTITION BY name, component) / (3 * sqrt(24)) * l1_basis AS lambda
FROM fits JOIN h USING (name) JOIN cells USING (id) LEFT JOIN w USING (name, feature, component)
WHERE NOT (gaps AND hidden);
ALTER TABLE terms ADD slope float8;
UPDATE terms SET slope = CASE WHEN NOT kl THEN y - a WHEN a > 0 THEN 1 - a / y ELSE 1 END;

SELECT near(max(CASE WHEN h > 0 THEN abs(gradient) ELSE -gradient END), 0, name || ': the scores are optimal')
FROM (SELECT name, h, sum(slope * w) + max(l1_scores * norm + l2_scores * h) AS gradient
      FROM terms GROUP BY name, id, component, h) g GROUP BY name;

-- A component has unit norm, so its gradient need only be parallel to it. mu can rest at a zero.
SELECT near(max(abs(least(100 * w, gradient - along * w))), 0,
            name || ': the basis is stationary', 2e-3)
FROM (SELECT *, sum(gradient * w) OVER (PARTITION BY name, component) AS along
      FROM (SELECT name, component, w, sum(slope * h) + max(lambda) AS gradient
            FROM terms WHERE name NOT LIKE '%, mu,%' GROUP BY name, feature, component, w) g) g GROUP BY name;

SELECT ok(abs(objective / (loss + on_scores + on_basis) - 1) < 1e-6 AND abs(error / naive_error - 1) < 1e-6
          AND abs((SELECT min(objective) FROM nnmf.history(model)) / objective - 1) < 1e-4,
          name || ': info and history give the documented objective, and info the error')
FROM fits CROSS JOIN nnmf.info(model)
JOIN (SELECT name, sqrt(sum((a - y) ^ 2)) AS naive_error,
             sum(CASE WHEN NOT kl THEN (a - y) ^ 2 / 2 WHEN a > 0 THEN a * ln(a / y) - a + y ELSE y END) AS loss
      FROM terms WHERE component = 1 GROUP BY name) l USING (name)
JOIN (SELECT name, sum(l1_scores * norm * h + l2_scores * h * h / 2) AS on_scores
      FROM (SELECT DISTINCT ON (name, id, component) * FROM terms) t GROUP BY name) s USING (name)
JOIN (SELECT name, sum(lambda * w) AS on_basis
      FROM (SELECT DISTINCT ON (name, feature, component) * FROM terms) t GROUP BY name) b USING (name);

SELECT is_empty($$
    SELECT name FROM (SELECT name, objective / lag(objective) OVER (PARTITION BY name ORDER BY iteration) AS ratio
                      FROM fits, nnmf.history(model)) steps WHERE ratio > 1 + 1e-5$$, 'every objective descends');

SELECT is_empty(format($$
    SELECT name FROM fits, %I, unnest(nnmf.project(model, x)) WITH ORDINALITY AS u(score, component)
    WHERE source = %1$L AND NOT EXISTS (
        SELECT FROM h WHERE (h.name, h.id, h.component, h) = (fits.name, %1$I.id, u.component, score))$$, source),
    source || ': project equals scores, bit for bit')
FROM (SELECT DISTINCT source FROM fits) sources;

SELECT ok(bool_and(model::text::nnmf.model = model), 'the models pass validation') FROM fits;

CREATE FUNCTION objective_of(model nnmf.model) RETURNS float8 LANGUAGE sql
RETURN (SELECT objective FROM nnmf.info(model));
SELECT ok(objective_of(nnmf.refit(model, source, options => '{"tolerance": null}')) < objective_of(model) * 1.003
          AND objective_of(nnmf.fit(source, 3, method, options || '{"restarts": 3}'))
              <= objective_of(nnmf.fit(source, 3, method, options)) * (1 + 1e-3)
          AND (method <> 'hals' OR objective_of(nnmf.fit(source, 3, 'ganmf', options || '{"generations": 3}'))
                                   <= objective_of(nnmf.fit(source, 3, method, options)) * (1 + 1e-3))
          AND objective_of(nnmf.refit(model, source, 4, '{"tolerance": null}')) < objective_of(model) * 1.01,
          name || ': refit, restarts and ganmf minimise the same')
FROM fits;

CREATE FUNCTION with_threads(threads int, source text, method text, options jsonb) RETURNS nnmf.model
LANGUAGE sql AS $$
    SELECT set_config('nnmf.threads', threads::text, true);
    SELECT nnmf.fit(source, 4, method, options || '{"max_iterations": 8}') $$;
SELECT ok(with_threads(1, 'counts', method, options) = with_threads(3, 'TABLE counts ORDER BY n', method, options),
          format('%s, %s: neither threads nor row order change the model', method, options))
FROM (SELECT DISTINCT method, options FROM fits) cases;

SELECT count(*) AS created FROM nnmf.create_model('rated', 'listed', 3, options => '{"missing": "absent", "l2_scores": 0.01}') \gset
SELECT is(version, 2, 'a named model refreshes') FROM nnmf.refresh('rated');
SELECT ok(options @> '{"missing": "absent", "l2_scores": 0.01}', 'a refresh keeps the options of the objective') FROM nnmf.info(nnmf.load('rated'));

-- Missing values.
SELECT near((nnmf.reconstruct(m, nnmf.project(m, '{2,NULL}')))[2], 4, method || ' fills a gap', 1e-3)
FROM unnest('{hals,anls,ganmf}'::text[]) method,
     nnmf.fit(arrays('{1,2}', '{2,NULL}'), 1, method, '{"missing": "ignore"}') m;
SELECT is((nnmf.project(m, '{NULL,NULL,NULL}'), (SELECT count(*) FROM nnmf.basis(m) WHERE position = 2))::text,
          '({0},0)', method || ': a sample or feature with nothing known scores zero')
FROM unnest('{hals,anls}'::text[]) method,
     nnmf.fit(arrays('{1,NULL,2}', '{2,NULL,4}', '{NULL,NULL,NULL}'), 1, method, '{"missing": "ignore"}') m;
SELECT ok(nnmf.residual(m, '{"1": 1, "2": 2}') < 1e-6 AND nnmf.residual(m, '{"1": 1, "2": 2, "3": 0}') > 0.1,
          'with absent, a listed zero is known and a pair left out is not')
FROM nnmf.from_basis($$SELECT 1, '{"1": 1, "2": 2, "3": 3}'::jsonb$$, '{"missing": "absent"}') m;
SELECT cmp_ok(error, '<', 0.5::float8, 'cross-validation takes gaps')
FROM nnmf.cross_validate('SELECT *, noise(id, 1, 1) > 0.5 AS label FROM dense_gaps', 3,
                         options => '{"missing": "ignore"}', neighbors => '{3}') WHERE metric = 'l2';
SELECT fit_refuses(arrays('{1,NaN}'), '22003', '%NaN at position 2%', 'NaN is not a gap', options => '{"missing": "ignore"}');
SELECT refuses($$SELECT nnmf.project(nnmf.fit('b', 1), '{1,NULL,0}')$$, '22004', '%"missing"%',
               'the model''s option applies when scoring');

SELECT is(n_features, 3::bigint, 'with absent, a feature whose values are all zero is known')
FROM nnmf.info(nnmf.fit($$VALUES (1, '{"a": 1, "b": 2, "c": 0}'::jsonb), (2, '{"a": 2, "b": 4, "c": 0}')$$,
                        1, NULL, '{"missing": "absent", "min_df": 2}'));

CREATE VIEW scarce AS
SELECT id, (id * 7 + n * n * 13) % 1000 AS feature, 3 AS stars
FROM generate_series(1, 2000) id, generate_series(1, 10) n;
SELECT near(avg(weight * score), 3 * 0.01 / (0.01 + l2), format('at 1%% known, l2_scores %s shrinks as documented', l2), 0.1)
FROM unnest('{0.0001,0.001}'::float8[]) l2,
     nnmf.fit('scarce', 1, NULL, jsonb_build_object('missing', 'absent', 'l2_scores', l2)) m,
     LATERAL (SELECT avg(weight) AS weight FROM nnmf.basis(m)) b,
     LATERAL (SELECT avg(score) AS score FROM nnmf.scores(m, 'scarce')) s
GROUP BY l2;

SET nnmf.max_memory = '48MB';
SELECT lives_ok(format($$SELECT nnmf.fit('SELECT i, i AS feature, 1 FROM generate_series(1, sized(50000, 6000)) i', 2, %L, %L)$$,
                       method, options || '{"max_iterations": 3}'),
                format('%s, %s: memory follows the listed entries', method, options))
FROM (SELECT DISTINCT method, options FROM fits) cases;
RESET nnmf.max_memory;

-- The divergence.
SELECT near(relative_error, 0, format('kl by %s fits %s exactly', solver, source), 1e-3)
FROM unnest('{hals,mu,ganmf}'::text[]) solver,
     (VALUES ('b', 2), (arrays('{5}'), 1), (arrays('{1,2,0}', '{3,6,0}', '{0,0,0}'), 1)) v(source, k),
     nnmf.info(nnmf.fit(source, k, solver, '{"loss": "kl"}'));
SELECT is(nnmf.project(nnmf.from_basis(arrays('{1,1,0}'), '{"loss": "kl"}'), '{1,3,7}')::real[], '{2}',
          'kl leaves out a feature that no component has');
SELECT near(worst_match(nnmf.fit('b', 2, NULL, options),
                        nnmf.fit(format('SELECT id, feature, value * %s::float8 FROM b_terms', scale), 2, NULL, options)),
            1, format('%s: the same basis at a scale of %s', options, scale))
FROM unnest('{1e-170,1000,1e170}'::text[]) scale,
     (VALUES ('{"loss": "kl", "tolerance": 1e-10}'::jsonb),
             ('{"l1_basis": 0.01, "l1_scores": 0.01, "l2_scores": 0.01, "tolerance": 1e-10}')) v(options);

CREATE TABLE divergent AS
SELECT solver, rank, nnmf.fit('counts', rank, solver, '{"loss": "kl"}') AS model
FROM unnest('{hals,mu}'::text[]) solver, unnest('{4,16}'::int[]) rank;
SELECT is((SELECT count(DISTINCT feature) FROM nnmf.basis(model)), 60::bigint,
          format('kl by %s at rank %s: every feature is in some component', solver, rank))
FROM divergent;
SELECT ok(worst_match(model, again) > 0.95 AND warm.iterations < cold.iterations,
          format('kl by %s at rank %s: a refit keeps every component, in fewer iterations', solver, cold.rank))
FROM divergent, nnmf.refit(model, 'counts') again, nnmf.info(model) cold, nnmf.info(again) warm;

-- Penalties.
SELECT near(worst_match(nnmf.fit(source, rank, NULL, options), nnmf.fit(changed, rank, NULL, options)), 1,
            format('%s: the same basis for %s', penalty, changed))
FROM unnest('{l1_basis,l1_scores,l2_scores}'::text[]) penalty,
     jsonb_build_object(penalty, 0.02, 'tolerance', 1e-13, 'max_iterations', 20000) options,
     (VALUES ('b', 2, 'SELECT id * 1000 + n, x FROM b, generate_series(1, 100) n'),
             ('dense', 3, 'SELECT id * 1000 + n, x FROM dense, generate_series(1, 10) n'),
             ('dense', 3, 'SELECT id, array_agg(1000 * a ORDER BY feature) FROM cells GROUP BY id'))
         v(source, rank, changed);

SELECT ok(bool_and(zeros > fewer), format('raising %s adds zeros: %s', penalty, array_agg(zeros)))
FROM (SELECT *, lag(zeros, 1, -1::bigint) OVER (PARTITION BY penalty ORDER BY size) AS fewer
      FROM (SELECT penalty, size,
                   CASE penalty WHEN 'l1_basis' THEN 4 * 60 - (SELECT count(*) FROM nnmf.basis(m))
                                ELSE (SELECT count(*) FROM nnmf.scores(m, 'counts') WHERE score = 0) END AS zeros
            FROM unnest('{l1_basis,l1_scores}'::text[]) penalty, unnest('{0,0.02,0.05,0.1}'::float8[]) size,
                 nnmf.fit('counts', 4, NULL, jsonb_build_object(penalty, size)) m) z) z
GROUP BY penalty;

SELECT lives_ok(format($$SELECT nnmf.fit('dense', 3, NULL, %L)::text::nnmf.model$$, options), 'the largest ' || options)
FROM unnest(ARRAY['{"l1_basis": 1000}', '{"l1_scores": 1}', '{"l2_scores": 1000}']) options;

SELECT fit_refuses('b', '22023', pattern, format('%s refuses %s', method, options), 1, method, options)
FROM (VALUES ('hals', '{"loss": "kl", "missing": "ignore"}', '%"loss"%"missing"%'),
             ('hals', '{"loss": "kl", "l1_basis": 0.1}', '%"loss"%"l1_basis"%'),
             ('hals', '{"loss": "kl", "negatives": "allow"}', '%"negatives"%"loss"%'),
             ('hals', '{"missing": "ignore", "weighting": "tfidf"}', '%"missing"%"weighting"%'),
             ('hals', '{"missing": "ignore", "sample_weighting": "ncw"}', '%"missing"%"sample_weighting"%'),
             ('ganmf', '{"scheme": "rows", "l2_scores": 0.1}', '%"l2_scores"%"scheme"%'),
             ('ganmf', '{"scheme": "rows", "missing": "ignore"}', '%"missing"%"scheme"%'),
             ('ganmf', '{"scheme": "rows", "loss": "kl"}', '%"loss"%"scheme"%'),
             ('anls', '{"loss": "kl"}', '%"loss"%"anls"%'),
             ('anls', '{"l1_scores": 0.1}', '%"l1_scores"%"anls"%'),
             ('mu', '{"missing": "ignore"}', '%"missing"%"mu"%'),
             ('hals', '{"l1_basis": -1}', '%"l1_basis" must be a number from 0%')) v(method, options, pattern);

SELECT * FROM finish();
