CREATE EXTENSION nnmf;

-- Four queues, each with words of its own among shared ones.
CREATE TABLE routed AS
SELECT id::bigint, (ARRAY['billing', 'shipping', 'account', 'other'])[id % 4 + 1] AS queue,
       (SELECT string_agg('w' || abs(hashint4(id * 20 + i) % 30) + CASE WHEN i < 4 THEN 30 * (id % 4) ELSE 30 * (i % 4) END, ' ')
        FROM generate_series(1, 12) i) AS body
FROM generate_series(1, 6000) id;

CREATE TABLE notes AS
SELECT id, body, ARRAY(SELECT (hashint4(id::int % 4 * 50 + i) % 16 + hashint4(id::int * 50 + i) % 4) / 4.0 FROM generate_series(1, 32) i)::real[] AS embedding
FROM routed WHERE id <= 400;

\o /dev/null
\i :recipe
\o

CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE 'EXPLAIN ' || query;
END $$;
CREATE FUNCTION tap(passed bool, description text) RETURNS text LANGUAGE sql
RETURN CASE WHEN passed THEN 'ok - ' ELSE 'not ok - ' END || description;

SELECT tap(bool_or(line LIKE '%Index Scan using routed_scores_idx%'), 'a projection can order an index scan')
FROM plan_of($$SELECT id FROM routed
               ORDER BY scores <=> nnmf.project((SELECT model FROM router), 'w1 w2')::vector LIMIT 5$$) line;
SELECT tap(avg((route(body) = nnmf.classify(exact, body))::int) > 0.95, 'the vote agrees with the exact one')
FROM routed, nnmf.fit('SELECT id, body, queue AS label FROM routed') exact WHERE id <= 200;
SELECT tap(route('zebra') IS NULL, 'unknown words give no guess');
SELECT tap(nnmf.fit('SELECT id, scores FROM routed', 2) = nnmf.fit('SELECT id, scores::real[] FROM routed', 2), 'a vector column is a source');
SELECT tap(nnmf.project(m, '[1,2,0,1]'::vector) = nnmf.project(m, '{1,2,0,1}') AND nnmf.project(m, '[1,2,0,1]'::halfvec) = nnmf.project(m, '{1,2,0,1}'), 'a vector or a halfvec is a sample')
FROM nnmf.fit('SELECT id, scores FROM routed', 2) m;

SELECT tap(nnmf.fit(source, 4, 'mixture') = plain AND nnmf.project(plain, embedding::vector::sparsevec) = nnmf.project(plain, embedding),
           'a ' || type || ' is an embedding')
FROM unnest('{vector,halfvec,sparsevec}'::text[]) type, format('SELECT id, body, embedding::vector::%s FROM notes', type) source,
     nnmf.fit('notes', 4, 'mixture') plain, notes WHERE id = 1;
