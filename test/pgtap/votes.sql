-- Who votes, and with what weight. The stored models of 0.1.0 vote by the same rules.
\ir prelude.psql
SELECT plan(14);

CREATE TABLE reviews AS
SELECT id, CASE WHEN id BETWEEN 11 AND 510 THEN 'angry' ELSE 'happy' END AS label,
       CASE WHEN id <= 510 THEN 'cold late' ELSE 'tasty quick' END AS body
FROM generate_series(1, 1000) id;
SELECT results_eq(format($$SELECT label, round(share::numeric, 9) FROM nnmf.votes(nnmf.fit('reviews', method => 'centroid'), 'cold late', 10, %L)$$, metric),
                  $$VALUES ('angry', round(500 / 510.0, 9)), ('happy', round(10 / 510.0, 9))$$,
                  metric || ': samples that tie for the last places share them')
FROM unnest('{cosine,l2}'::text[]) metric;

CREATE VIEW apart AS
SELECT * FROM (VALUES (1, 'billing', 'refund'), (2, 'billing', 'invoice'), (3, 'billing', 'charge'),
                      (4, 'shipping', 'parcel'), (5, 'shipping', 'courier')) t(id, label, body);
SELECT results_eq(format($$SELECT label, share FROM nnmf.votes(nnmf.fit('apart', %L, NULL, '{"neighbors": 10}'), 'parcel', 10, %L)$$, rank, metric),
                  $$VALUES ('shipping', 1::float8)$$, format('%s, rank %L: a sample with nothing in common does not vote', metric, rank))
FROM unnest('{cosine,l2}'::text[]) metric, unnest('{NULL,5}'::int[]) rank;
SELECT is(count(*), 5::bigint, 'a sample with nothing in common is still a neighbour') FROM nnmf.neighbors(nnmf.fit('apart', options => '{"neighbors": 10}'), 'parcel');

-- Points on a small grid tie all the time, and each label's centroid is one axis.
CREATE TABLE grid AS
SELECT id, floor(3 * noise(id, 1))::int AS label, 1 + floor(3 * noise(id, 2)) AS n,
       ARRAY[floor(3 * noise(id, 3)), floor(3 * noise(id, 4)), floor(3 * noise(id, 5))] AS x
FROM generate_series(1, 90) id;
CREATE TABLE models AS
SELECT weighted, nnmf.fit(format('SELECT id, label, x %s FROM grid', CASE WHEN weighted THEN ', n' END), 3, NULL,
                          jsonb_build_object('neighbors', 10, 'sample_weight', CASE WHEN weighted THEN 'n' END)) AS m
FROM unnest('{f,t}'::bool[]) weighted;

CREATE FUNCTION naive_votes(m nnmf.model, weighted bool, sample float8[], places int)
RETURNS TABLE (label text, share numeric) LANGUAGE sql AS $$
    SELECT label, round((sum(taken) / sum(sum(taken)) OVER ())::numeric, 9) FROM (
        SELECT label, w * least(1, (places - (sum(w) OVER (ORDER BY distance) - equals)) / equals) AS taken FROM (
            SELECT *, sum(w) OVER (PARTITION BY distance) AS equals FROM (
                SELECT v.label, distance, CASE WHEN weighted THEN n ELSE 1 END AS w
                FROM nnmf.neighbors_as(m, sample, NULL::int, 999) v JOIN grid USING (id) WHERE distance < 1 - 1e-6) a) b) c
    WHERE taken > 0 GROUP BY label $$;
SELECT bag_eq(format('SELECT id, v.label, round(share::numeric, 9) FROM models, grid, nnmf.votes(m, x, %s) v WHERE weighted = %L', places, weighted),
              format('SELECT id, v.* FROM models, grid, naive_votes(m, weighted, x, %s) v WHERE weighted = %L', places, weighted),
              format('%s places, weighted %s: the shares are those of a vote in SQL', places, weighted))
FROM models, unnest('{1,7}'::int[]) places;

SELECT results_eq($$SELECT label, round(share::numeric, 9) FROM nnmf.predict(nnmf.fit('SELECT id, label, x FROM grid', NULL, 'centroid'), 'SELECT id, x FROM grid', 4)$$,
                  $$SELECT label, round(share::numeric, 9) FROM nnmf.predict(nnmf.fit('SELECT -id, label, x FROM grid', NULL, 'centroid'), 'SELECT id, x FROM grid', 4)$$,
                  'ids never decide a vote');

SELECT is(nnmf.labels(m, 'cold late', 0.01) || nnmf.labels(m, 'cold late'), '{angry,happy,angry}', 'labels() takes any vote')
FROM nnmf.fit('reviews', method => 'centroid') m;
SELECT is(provolatile, 's', 'neighbors_as is stable, as it runs any input function')
FROM pg_proc WHERE oid = 'nnmf.neighbors_as'::regproc;

SELECT * FROM finish();
