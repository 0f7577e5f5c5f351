\ir prelude.psql
SELECT plan(37);

-- W·H plus noise of 5% of its norm. In sparse data each item has one or two components.
CREATE FUNCTION plant(k int, seed int, sparse bool, size int DEFAULT sized(150, 90)) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS planted;
    CREATE TABLE planted AS
    WITH factors AS MATERIALIZED (
        SELECT side, i, c, 0.2 + noise(seed, side, i, c) AS v
        FROM generate_series(1, 2) side, generate_series(1, size) i, generate_series(0, k - 1) c
        WHERE CASE WHEN sparse THEN i % k = c OR noise(seed, side, i, c, 1) < 0.3 / k
                   ELSE c = 0 OR noise(seed, side, i, c, 1) < 0.5 END)
    SELECT h.i AS id, w.i AS feature,
           sum(w.v * h.v) * (1 + 0.05 * sqrt(12) * (noise(seed, 3, h.i, w.i) - 0.5)) AS value
    FROM factors w JOIN factors h USING (c) WHERE w.side = 1 AND h.side = 2 GROUP BY 1, 2;
    RETURN CASE WHEN sparse THEN 'planted'
                ELSE 'SELECT id, array_agg(value ORDER BY feature) FROM planted GROUP BY id' END;
END $$;

CREATE FUNCTION marks_planted(k int, seed int, sparse bool) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    source text := plant(k, seed, sparse);
BEGIN
    RETURN rank = k FROM nnmf.choose_rank(source, ARRAY[k - 2, k - 1, k, k + 1, k + 2, 2 * k],
                                          options => jsonb_build_object('seed', seed)) WHERE best;
END $$;

SELECT ok(hits >= 0.9 * sized(10, 1), format('rank %s is marked in %s of %s %s tables', k, hits, sized(10, 1), kind))
FROM (SELECT k, kind, sum(marks_planted(k, seed, kind = 'sparse')::int) AS hits
      FROM unnest('{3,8,15}'::int[]) k, unnest('{dense,sparse}'::text[]) kind, generate_series(1, sized(10, 1)) seed
      GROUP BY k, kind) trials;

SELECT plant(3, 1, false, 60) AS dense \gset
CREATE TABLE trials AS SELECT * FROM nnmf.choose_rank(:'dense', '{6,3,1,3}');
SELECT is(array_agg(rank), '{1,3,6}', 'ranks come back in order, once each') FROM trials;
SELECT near(heldout_error, 0.053, 'the true rank leaves the noise', 0.005) FROM trials WHERE best;
SELECT ok(bool_and(CASE WHEN rank <= 3 THEN stability > 0.98 ELSE stability < 0.97 END),
          'spare components are unstable') FROM trials;
SELECT near(t.heldout_error, s.heldout_error, 'a term table gives what its arrays give', 1e-3)
FROM trials t, nnmf.choose_rank('planted', '{3}') s WHERE t.rank = 3;
SET nnmf.threads = 1;
SELECT results_eq(format('SELECT * FROM nnmf.choose_rank(%L, ''{1,3,6}'')', :'dense' || ' ORDER BY id DESC'),
                  'TABLE trials', 'neither row order nor threads change the result');
RESET nnmf.threads;

SELECT is(rank, 3, format('%s with %s finds the rank', method, options))
FROM (VALUES ('anls', '{}'::jsonb), ('mu', '{}'), ('onmf_l', '{}'), ('onmf_r', '{}'),
             ('ganmf', '{"generations": 2}'), ('hals', '{"loss": "kl"}'), ('mu', '{"loss": "kl"}'),
             ('hals', '{"restarts": 5}'), ('hals', '{"l2_scores": 0.0001}'),
             ('hals', '{"sample_weighting": "ncw"}')) v(method, options),
     nnmf.choose_rank(:'dense', ARRAY[1, 2, 3, sized(12, 5)], method, options)
WHERE best;

SELECT is(rank, 3, 'with gaps, missing: ' || missing)
FROM (VALUES ('absent', 'SELECT * FROM planted WHERE noise(id, feature) < 0.6'),
             ('ignore', 'SELECT id, feature, CASE WHEN noise(id, feature) < 0.6 THEN value END FROM planted'))
         v(missing, source),
     nnmf.choose_rank(source, '{1,2,3,5}', options => jsonb_build_object('missing', missing))
WHERE best;

-- If only non-zeros were held out, one component of ones would predict them all.
SELECT is(rank, 3, 'zeros are held out too')
FROM nnmf.choose_rank('SELECT i, j AS feature FROM generate_series(1, 90) i, generate_series(1, 90) j
                       WHERE i % 3 = j % 3', '{1,2,3,4}') WHERE best;

SELECT cmp_ok(max(heldout_error), '<', 1.5::float8, 'a component of one feature does not drown the error')
FROM nnmf.choose_rank('SELECT * FROM counts WHERE doc <= sized(600, 120)', '{4,30,50}');

SET nnmf.max_memory = '64MB';
SELECT is(count(*), 1::bigint, 'sparse data is not made dense')
FROM nnmf.choose_rank('SELECT i, i AS feature, 1 FROM generate_series(1, sized(50000, 6000)) i', '{2}',
                      options => '{"max_iterations": 5}');
RESET nnmf.max_memory;

CREATE FUNCTION counted() RETURNS bool LANGUAGE sql
RETURN set_config('test.reads', current_setting('test.reads') || 'x', true) IS NOT NULL;
SET test.reads = '';
SELECT count(*) AS ranks FROM nnmf.choose_rank('SELECT * FROM counts WHERE (SELECT counted())', '{2,4}') \gset
SELECT is(current_setting('test.reads'), 'x', 'the source is read once');

SELECT refuses(format('SELECT nnmf.choose_rank(%s)', arguments), state, pattern, arguments)
FROM (VALUES ($$'counts', '{}'$$, '22023', 'ranks must list%'),
             ($$'counts', '{2,NULL}'$$, '22023', 'ranks must list%'),
             ($$'counts', '{0}'$$, '22023', 'ranks must list%'),
             ($$'counts', NULL$$, '22023', 'ranks must not be NULL%'),
             ($$'counts', '{2,61}'$$, '22023', '%largest valid rank is 60%'),
             ($$'counts', '{1001}'$$, '54000', '%at most 1000%'),
             ($$'counts', '{2}', 'centroid'$$, '22023', '%"centroid" cannot be used with choose_rank%'),
             ($$'counts', '{2}', 'ganmf', '{"scheme": "rows"}'$$, '22023', '%"rows"%choose_rank%'),
             ($$'counts', '{2}', NULL, '{"neighbors": 3}'$$, '22023', '%"neighbors"%choose_rank%'),
             ($$'SELECT 1, 5', '{1}'$$, '22000', '%too few values%')) v(arguments, state, pattern);

SELECT * FROM finish();
