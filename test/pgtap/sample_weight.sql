\ir prelude.psql
SELECT plan(27);

SELECT results_eq($$SELECT feature, weight FROM nnmf.basis(nnmf.fit(
                        $s$SELECT id, x::int[], n FROM (VALUES (1, '{1,0}', 900), (2, '{0,1}', 10), (3, '{0,1}', 10)) t(id, x, n)$s$,
                        1, NULL, '{"sample_weight": "n"}')) WHERE weight > 1e-6$$,
                  $$VALUES ('1', 1::float8)$$, 'a heavy sample takes the component');

-- Each sample has a word of its own, which only its weight can lift past min_df.
CREATE TABLE docs AS
SELECT doc, doc % 4 AS label, floor(4 * noise(doc))::int AS times, string_agg(repeat(term || ' ', n), '' ORDER BY term) || 'own' || doc AS body
FROM counts WHERE doc <= 80 GROUP BY doc;
CREATE VIEW copies AS SELECT doc * 10 + copy, label, body FROM docs, generate_series(1, times) copy;
CREATE TABLE pairs AS
SELECT method, options, nnmf.fit('docs', rank, method, options::jsonb || '{"sample_weight": "times"}') AS weighted,
       nnmf.fit('copies', rank, method, options::jsonb) AS copied
FROM (VALUES ('hals', 4, '{"tolerance": 1e-12}'), ('hals', 1, '{"tolerance": 1e-12, "loss": "kl"}'),
             ('hals', 4, '{"tolerance": 1e-12, "sample_weighting": "ncw", "l1_scores": 0.02}'),
             ('centroid', NULL, '{"max_df": 0.3}'), ('linear', NULL, '{"tolerance": 1e-8}')) t(method, rank, options);

SELECT near(max(abs(coalesce(a.weight, 0) - coalesce(b.weight, 0))), 0,
            format('%s, %s: a whole weight gives the basis of that many copies', method, options), 1e-4)
FROM pairs, LATERAL (SELECT a, b FROM nnmf.basis(weighted) a FULL JOIN nnmf.basis(copied) b USING (feature, component)) j,
     LATERAL (SELECT (j.a).weight) a, LATERAL (SELECT (j.b).weight) b
GROUP BY method, options;
SELECT is((a.n_samples, a.n_features, round((a.objective / b.objective)::numeric, 4), round((a.relative_error - b.relative_error)::numeric, 4))::text,
          (80, b.n_features, 1.0000, CASE WHEN pairs.method <> 'linear' THEN 0.0000 END)::text,
          pairs.method || ': a whole weight gives the features, objective and error of copies, but not their number')
FROM pairs, nnmf.info(weighted) a, nnmf.info(copied) b;

SELECT bag_eq($$SELECT doc, v.label, round(share::numeric, 9) FROM pairs, docs, nnmf.votes(weighted, body) v WHERE method = 'centroid'$$,
              $$SELECT doc, v.label, round(share::numeric, 9) FROM pairs, docs, nnmf.votes(copied, body) v WHERE method = 'centroid'$$,
              'a whole weight gives the votes of that many copies');
SELECT results_eq($$SELECT s.* FROM pairs, nnmf.scores(weighted, 'SELECT doc, body, NULL::int AS times FROM docs') s$$,
                  $$SELECT s.* FROM pairs, nnmf.scores(weighted, 'SELECT doc, body FROM docs') s$$,
                  'scoring sets the column aside');
SELECT ok(bool_and(weighted::text::nnmf.model = weighted), 'the models survive I/O') FROM pairs;
SELECT results_eq($$SELECT id, fold FROM nnmf.cross_predict('docs', options => '{"sample_weight": "times"}')$$,
                  $$SELECT id, fold FROM nnmf.cross_predict('SELECT doc, label, body FROM docs')$$, 'folds ignore weights');
SELECT is(n_features, 3::bigint, 'a term table, whose small weights prune nothing')
FROM nnmf.info(nnmf.fit('SELECT *, id / 100.0 AS w FROM b_terms', 2, NULL, '{"sample_weight": "w"}'));
SELECT is(count(*), 2::bigint, 'choose_rank takes sample weights')
FROM nnmf.choose_rank('SELECT *, doc % 3 AS w FROM counts', '{2,4}', NULL, '{"sample_weight": "w"}');

SELECT fit_refuses(source, state, pattern, pattern, 1, NULL, '{"sample_weight": "w"}')
FROM (VALUES ('SELECT *, nullif(id, 2) AS w FROM b', '22004', 'sample "2" has a NULL sample_weight%'),
             ('SELECT *, 3 - id AS w FROM b', '22003', 'sample "4" has the negative sample_weight -1%'),
             ($$SELECT *, 'NaN'::float8 AS w FROM b$$, '22003', '%sample_weight NaN%'),
             ('SELECT *, 1e10 AS w FROM b', '22003', '%from 0 to 1000000000%'),
             ('SELECT *, 0 AS w FROM b', '22000', 'every sample has the sample_weight 0%'),
             ('SELECT *, feature AS w FROM b_terms', '22000', 'sample "1" has two weights, 1 and 2%'),
             ('b', '22023', 'source has no column "w" for the option "sample_weight"%'),
             ($$SELECT *, 'x'::text AS w FROM b$$, '42804', '%"w"%of type text%')) cases(source, state, pattern);
SELECT fit_refuses('SELECT *, 1 AS w FROM b', '22023', '%"sample_weight" does not apply to method "mu"%', 'mu refuses sample_weight', 1, 'mu', '{"sample_weight": "w"}');
SELECT refuses($$SELECT nnmf.factorize('{{1,2}}', 1, NULL, '{"sample_weight": "w"}')$$, '22023', '%"sample_weight"%factorize%', 'factorize refuses sample_weight');

SELECT * FROM finish();
