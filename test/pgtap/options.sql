\ir prelude.psql
SELECT plan(48);

SELECT fit_refuses('b', '22023', pattern, 'the options ' || options, 1, method, options)
FROM (VALUES ('{"max_iteration": 5}', NULL, 'unknown option "max_iteration"%Did you mean "max_iterations"?'),
             ('{"colour": null}', NULL, 'unknown option "colour"%nnmf.options%'),
             ('{"rank": 2}', NULL, '%rank => ...'),
             ('{"population": 8}', 'anls', '%"population"%'),
             ('[]', NULL, 'options must be a JSON object%'), ('1', NULL, 'options must be a JSON object%'),
             ('{"seed": "1"}', NULL, 'option "seed" must be an integer%'),
             ('{"seed": 1.5}', NULL, 'option "seed" must be an integer%'),
             ('{"seed": 1e400}', NULL, 'option "seed" must be an integer%'),
             ('{"restarts": 0}', NULL, 'option "restarts" must be an integer from 1%'),
             ('{"max_iterations": 1e9}', NULL, 'option "max_iterations" must be an integer from 1 to 1000000%'),
             ('{"tolerance": -1}', NULL, 'option "tolerance" must be a number%'),
             ('{"verbose": 1}', NULL, 'option "verbose" must be true or false%'),
             ('{"init": {}}', NULL, 'option "init" must be "nndsvd" or "random"%'),
             ('{"weighting": "idf"}', NULL, 'invalid value for option "weighting"%"tfidf"%'),
             ('{"min_df": 2}', NULL, 'option "min_df" does not apply to dense data%'),
             ('{"negatives": "allow"}', 'mu', '%"negatives"%"mu"%'),
             ('{}', 'als', 'invalid value for method: "als"%"hals", "anls"%')) cases(options, method, pattern);
SELECT refuses($$SELECT nnmf.from_basis('b', '{"seed": 1}')$$, '22023', 'option "seed" does not apply%', 'from_basis has no seed');
SELECT refuses($$SELECT nnmf.from_basis('b', '{"weighting": "tfidf"}')$$, '22023', '%"weighting"%', 'from_basis has no weighting');

SELECT fit_refuses('b', '22023', pattern, format('rank %L', rank), rank)
FROM (VALUES (0, 'rank must be at least 1, not 0%'), (-1, 'rank must be at least 1, not -1%'),
             (4, '%largest valid rank is 3%'),
             (1000, '%largest valid rank is 3%')) cases(rank, pattern);
SELECT fit_refuses('SELECT id, 1 / (id - 1) FROM b', '54000', '%at most 1000 components%', 'a rank past the limit, before any row', 2147483647);
SELECT fit_refuses('b_terms', '22023', '%largest valid rank is 1%', 'the rank after pruning', 2, NULL, '{"min_df": 3}');
SELECT fit_refuses('SELECT i, i AS term FROM generate_series(1, 1001) i', '54000', '%at most 1000 components%',
                   'the limit on the rank', 1001);

SELECT ok(options @> '{"seed": 3, "init": "random", "tolerance": 0.0001, "restarts": 1, "max_features": null}'
          AND NOT options ? 'verbose', 'info fills in the defaults')
FROM nnmf.info(nnmf.fit('b_terms', 1, 'ANLS', '{"seed": 3.0, "restarts": null, "verbose": false}'));
SELECT lives_ok(format('SELECT nnmf.fit(%L, 1, NULL, %L)', source, options), 'the options in info can be given back for ' || source)
FROM unnest('{b,b_terms}'::text[]) source, nnmf.info(nnmf.fit(source, 1));
SELECT ok(nnmf.fit('b', 1, NULL, NULL) = nnmf.fit('b', 1), 'NULL options are none');
SELECT is_empty($$SELECT * FROM nnmf.options WHERE description = '' OR methods = '{}' OR type IS NULL$$,
                'the view describes every option');

CREATE VIEW signed AS VALUES (1, '{1,-2,2}'::float8[]), (2, '{2,-4,4}');
SELECT near(nnmf.residual(nnmf.fit('signed', 1, NULL, '{"negatives": "clip"}'), '{1,-9,2}'), 0,
            'clip applies when fitting and scoring');
SELECT near(relative_error, 2 / 3.0, 'allow leaves negative values in the error')
FROM nnmf.info(nnmf.fit('signed', 1, NULL, '{"negatives": "allow"}'));
SELECT near(relative_error, 0, 'a free basis fits negative values that are allowed')
FROM nnmf.info(nnmf.fit('signed', 1, 'onmf_r', '{"negatives": "allow"}'));
SELECT ok(i.relative_error = 1 AND c.share = 0 AND c.top_features = '{}', t.method || ' on nothing but negatives')
FROM unnest('{hals,anls}'::text[]) t(method), nnmf.fit(arrays('{-1,-2}'), 1, t.method, '{"negatives": "allow"}') m, nnmf.info(m) i, nnmf.components(m) c;
SELECT is(n_nonzeros, 1::bigint, 'a negative row may be outweighed within its pair')
FROM nnmf.info(nnmf.fit('SELECT 1, 1 AS term, unnest(ARRAY[-1, 3])', 1));

-- Feature 2 is in all four samples, and features 1 and 3 are in two each.
SELECT results_eq(format('SELECT feature FROM nnmf.basis(nnmf.fit(%L, 1, NULL, %L)) ORDER BY 1', source, options),
                  format('SELECT unnest(%L::text[])', want), 'pruning by ' || options)
FROM (VALUES ('b_terms', '{"min_df": 3}', '{2}'), ('b_terms', '{"max_features": 2}', '{1,2}'),
             ('b_terms', '{"max_df": 0.5, "max_features": 1}', '{1}'), ('b_terms', '{"min_df": 2}', '{1,2,3}'))
     cases(source, options, want);
SELECT fit_refuses('b_terms', '22000', '%min_df = 3 removed 2, and max_df = 0.9 removed 1%',
                   'pruning everything', 1, NULL, '{"min_df": 3, "max_df": 0.9}');

SELECT near(weight, ratio / sqrt(1 + ratio ^ 2), format('%s on %s', weighting, source), 1e-12)
FROM (VALUES ('tfidf', 3 * (ln(5 / 3.0) + 1) / 6), ('log_tfidf', (1 + ln(3)) * (ln(5 / 3.0) + 1) / (1 + ln(6))))
     weightings(weighting, ratio),
     (VALUES ('b', '{3,6,0}'), ('b_terms', '{"1": 3, "2": 6, "unknown": 9}')) sources(source, sample),
     nnmf.fit(source, 1, NULL, jsonb_build_object('weighting', weighting)) m, nnmf.features(m, sample)
WHERE feature = '1';
SELECT fit_refuses(arrays('{2,0.5}'), '22003', 'sample "1" has the value 0.5 at position 2, but%"log_tfidf"%',
                   'log_tfidf of a fraction', 1, NULL, '{"weighting": "log_tfidf"}');

SELECT * FROM finish();
