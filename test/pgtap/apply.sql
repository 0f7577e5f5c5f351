\ir prelude.psql
SELECT plan(57);

CREATE TABLE models AS SELECT
    nnmf.from_basis(arrays('{1,0}', '{0,2}')) AS dense,
    nnmf.from_basis(arrays('{{1,0,0},{0,0,1}}', '{{0,3,0},{0,4,0}}')) AS image,
    nnmf.from_basis('SELECT * FROM (VALUES (1, 1, 0), (2, 0, 2)) t(id, red, green)') AS named,
    nnmf.from_basis($$VALUES ('shipping', '{"parcel": 3, "late": 4}'::jsonb), ('billing', '{"refund": 1}')$$) AS sparse;

SELECT is(nnmf.project(dense, ARRAY[1.5, 2]), '{1.5,1}', 'a numeric array') FROM models;
SELECT is(nnmf.project(dense, ARRAY[1, 2]), '{1,1}', 'an integer array') FROM models;
SELECT is(nnmf.project(dense, '{1,2}'), '{1,1}', 'a quoted literal') FROM models;
SELECT is(nnmf.project(dense, '[0:1]={1,2}'::float8[]), '{1,1}', 'other bounds') FROM models;
SELECT is(nnmf.project(dense, '{}'), '{0,0}', 'an empty array') FROM models;
SELECT is(nnmf.project(image, '{2,3,0,0,4,2}'), '{2,1}', 'a flat image') FROM models;
SELECT is(nnmf.project(sparse, '{"refund": 2, "zebra": -5}'), '{2,0}', 'unknown features are ignored') FROM models;
SELECT is(nnmf.project(sparse, '{"parcel": 3, "late": 4}'::json), '{0,1}', 'json does for jsonb') FROM models;

SELECT refuses(format('SELECT %s FROM models', call), state, pattern, call)
FROM (VALUES ('nnmf.project(dense, ARRAY[1,2,3])', '2202E', 'the sample has 3 values, but the model expects 2%'),
             ('nnmf.project(image, ARRAY[[1,2],[3,4],[5,6]])', '2202E', '%3 x 2 values, but the model expects 2 x 3%'),
             ('nnmf.project(dense, ARRAY[1,NULL])', '22004', 'the sample has a NULL value at position 2%'),
             ('nnmf.project(named, ARRAY[1,-1])', '22003', '%negative value -1 for feature "green"%'),
             ($$nnmf.project(sparse, '{"late": -1}')$$, '22003', '%for feature "late"%'),
             ($$nnmf.project(dense, '{}'::jsonb)$$, '42804', 'a dense model cannot score a sample of type jsonb%'),
             ('nnmf.assign(sparse, ARRAY[1])', '42804', 'a sparse model cannot score%'),
             ($$nnmf.scores(sparse, 'b')$$, '42804', 'a sparse model cannot score a dense source%'),
             ($$nnmf.scores(dense, 'b')$$, '2202E', '%3 values, but the model expects 2%'),
             ($$nnmf.scores(named, 'SELECT 1, 2 AS red, 3 AS blue')$$, '42804', '%feature "green"%'),
             ($$nnmf.reconstruct(sparse, '{1,1}')$$, '22023', 'reconstruct needs a dense model%'),
             ($$nnmf.reconstruct(dense, '{1}')$$, '22023', 'there are 1 scores, but the model has rank 2%'),
             ($$nnmf.reconstruct(dense, '{1,NaN}')$$, '22003', '%position 2%'),
             ('nnmf.components(dense, -1)', '22023', 'top must be at least 0%'),
             ($$nnmf.similarity('{1}', '{1,2}')$$, '22023', '%1 values, but "b" has 2%'),
             ($$nnmf.similarity('{1,NULL}', '{1,2}')$$, '22004', '%position 2%'),
             ($$nnmf.nnls('{1,2}', '{1}')$$, '22023', '%must have 2 dimensions%'),
             ($$nnmf.nnls('{{1,2}}', '{1,2}')$$, '22023', '%1 rows, but "b" has 2 values%'),
             ($$nnmf.nnls('{{1,2}}', '{}')$$, '22023', '%has no values%'),
             ($$nnmf.nnls('{{1,Infinity}}', '{1}')$$, '22003', '%position 2%'),
             ($$nnmf.nnls(array_fill(1, '{1,1001}'), '{1}')$$, '54000', '%at most 1000 columns%'),
             ($$nnmf.factorize('{}', 1)$$, '22023', '%must have 2 dimensions%'),
             ($$nnmf.factorize('{{1,2,3},{4,5,NULL}}', 1)$$, '22004', 'sample "3" has a NULL value at position 2%'),
             ($$nnmf.factorize('{{1,2,3},{-4,5,6}}', 1)$$, '22003', 'sample "1" has % at position 2%'),
             ($$nnmf.factorize('{{1}}', 1, NULL, '{"weighting": "tfidf"}')$$, '22023', '%"weighting"%'),
             ($$nnmf.factorize('{{1}}', 1, NULL, '{"min_df": 1}')$$, '22023', '%"min_df"%'))
     cases(call, state, pattern);

SELECT results_eq($$SELECT s.* FROM models, nnmf.scores(named, 'SELECT 9, 4 AS green, 7 AS blue, 3 AS red') s$$,
                  $$VALUES ('9', 1, 3::float8), ('9', 2, 2)$$, 'number columns go by name');
SELECT results_eq($q$SELECT s.* FROM models, nnmf.scores(sparse, $$SELECT 9, 'zebra' AS term$$) s$q$,
                  $$VALUES ('9', 1, 0::float8), ('9', 2, 0)$$, 'scores includes zeros');
SELECT is_empty($$SELECT nnmf.scores(image, 'SELECT * FROM b WHERE false') FROM models$$, 'no samples, no scores');

SELECT is(nnmf.assign(dense, '{1.5,2}'), 2, 'strength counts the component''s norm') FROM models;
SELECT is(nnmf.assign(dense, '{2,2}'), 1, 'a tie goes to the lowest number') FROM models;
SELECT is(max(nnmf.assign(m, ARRAY[x, x])), 1, 'a tie goes to the lowest number even where rounding differs')
FROM nnmf.from_basis(arrays('{0.7,0}', '{0,1}')) m, generate_series(1, 200) x;
SELECT is(nnmf.assign(sparse, '{"zebra": 1}'), NULL, 'no score, no component') FROM models;

SELECT is(nnmf.reconstruct(image, '{2,1}'), '{{2,3,0},{0,4,2}}', 'reconstruct keeps the shape') FROM models;
SELECT near(nnmf.residual(sparse, '{"parcel": 1, "zebra": 1}'), 0.8, 'the residual', 1e-12) FROM models;
SELECT is(ARRAY[nnmf.residual(sparse, '{"zebra": 1}'), nnmf.residual(sparse, '{"zebra": 0}'),
                nnmf.residual(sparse, '{}'), nnmf.residual(dense, '{0,0}'), nnmf.residual(dense, '{1e-200,1e-200}')],
          '{1,NULL,NULL,NULL,0}', 'the residual of unknown, empty and tiny samples') FROM models;
SELECT is(ARRAY[nnmf.similarity('{1,2,3}', '{1,2,3}'), nnmf.similarity('{1e200,0}', '{-1e-200,0}'),
                nnmf.similarity('{1,0}', '{0,1}'), nnmf.similarity('{0,0}', '{1,1}'), nnmf.similarity('{}', '{}')],
          '{1,-1,0,NULL,NULL}', 'similarity');
SELECT is(nnmf.nnls('{{1,1},{0,1}}', '{0,1}') || nnmf.nnls('{{-2}}', '{-1}'), '{0,0.5,0.5}', 'nnls');

SELECT results_eq($$SELECT f.* FROM models, nnmf.features(image, '{{0,5,0},{7,0,0}}') f$$,
                  $$VALUES ('2', 5::float8, '2', 2), ('4', 7, '4', 4)$$, 'dense features are positions');
SELECT results_eq('SELECT w.* FROM models, nnmf.basis(sparse) w',
                  $$VALUES ('late', 2, 4::float8, 'late', NULL::int), ('parcel', 2, 3, 'parcel', NULL),
                           ('refund', 1, 1, 'refund', NULL)$$, 'a known basis keeps its scale');
SELECT results_eq('SELECT c.* FROM models, nnmf.components(sparse) c',
                  $$VALUES (1, 'billing', NULL::float8, '{refund}'::text[]), (2, 'shipping', NULL, '{late,parcel}')$$,
                  'the components of a known basis are named and ordered by id');
SELECT ok(num_nonnulls(method, n_samples, n_nonzeros, iterations, converged, objective, error, relative_error) = 0
          AND (kind, shape, rank, n_features) = ('dense', '{2,3}', 2, 6) AND NOT EXISTS (SELECT nnmf.history(image)),
          'a known basis has nothing that only a fit can know') FROM models, nnmf.info(image);

SELECT ok(count(*) = 12 AND max(abs(product - a[i][j])) <= 1e-5, method || ': factorize gives W and H as written')
FROM (SELECT '{{1,3,0,0},{2,6,1,2},{0,0,4,8}}'::float8[] AS a) matrix, factorizations,
     LATERAL (WITH f AS (SELECT * FROM nnmf.factorize(a, 2, method))
              SELECT w.i, h.j, sum(w.value * h.value) AS product FROM f w JOIN f h ON w.j = h.i
              WHERE w.factor = 'W' AND h.factor = 'H' GROUP BY 1, 2) entries
WHERE method <> 'mu' GROUP BY method;

SELECT ok(num_nonnulls(nnmf.project(NULL, '{1}'), nnmf.assign(dense, NULL::int[]), nnmf.residual(dense, NULL)) = 0
          AND NOT EXISTS (SELECT nnmf.info(NULL)) AND NOT EXISTS (SELECT nnmf.factorize(NULL, 1)),
          'NULL gives NULL or no rows') FROM models;

SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL parallel_leader_participation = off;
CREATE FUNCTION process() RETURNS int PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN pg_backend_pid(); END';
SELECT sum(nnmf.assign((SELECT dense FROM models), ARRAY[n, 0])) = count(*) AS right,
       bool_and(process() <> (SELECT pg_backend_pid())) AS in_workers
FROM counts \gset
SELECT ok(:'right'::bool AND :'in_workers'::bool, 'every row is scored in a parallel worker');

SELECT * FROM finish();
