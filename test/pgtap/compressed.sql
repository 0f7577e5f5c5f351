-- Compressed values, which other threads unpack, give what plain ones do.
\ir prelude.psql
SELECT plan(11);
SET nnmf.threads = 2;

CREATE TABLE packed (id int, x float8[], small int2[], body text);
INSERT INTO packed
SELECT id, x, x::int2[], repeat((ARRAY['My <b>card</b> was declined. ', 'The parcel came late. ', 'I want a refund. '])[1 + id % 3], 100 + id) || 'w' || id % 9
FROM generate_series(1, 300) id, LATERAL (SELECT ARRAY(SELECT (id * (i / 50) % 7)::float8 FROM generate_series(1, 1500) i)) a(x);
UPDATE packed SET x = ('[0:1499]=' || x::text)::float8[] WHERE id % 40 = 0;
UPDATE packed SET body = repeat(body, 200) WHERE id = 150;
UPDATE packed SET body = NULL, x = NULL WHERE id = 7;

CREATE VIEW plain AS SELECT id, x || '{}' AS x, small || '{}' AS small, body || '' AS body FROM packed;

SELECT is((SELECT count(*) FROM packed WHERE pg_column_compression(x) = 'pglz' AND pg_column_compression(small) = 'pglz' AND pg_column_compression(body) = 'pglz'),
          299::bigint, 'the values are compressed');
SELECT is(nnmf.fit(format('SELECT id, %s FROM packed', sample), 3, method, options::jsonb)::text,
          nnmf.fit(format('SELECT id, %s FROM plain', sample), 3, method, options::jsonb)::text,
          format('%s of %s with %s gives the model of plain values', method, sample, options))
FROM (VALUES ('x', 'hals', '{}'), ('small', 'hals', '{}'), ('body', 'hals', '{}'), ('body', 'mixture', '{}'),
             ('body', 'hals', '{"language": "english", "boilerplate": "keep"}'),
             ('body', 'hals', '{"execution": "scan"}')) v(sample, method, options);

-- This has as many bytes as the others, so only its thread finds out.
UPDATE packed SET x = array_fill(1.0::float8, ARRAY[1, 1499]) WHERE id = 200;
SELECT throws_like($$SELECT nnmf.fit('SELECT id, x FROM packed', 3)$$, 'sample "200" has shape 1 x 1499, but sample "1" has shape 1500',
                   'an array of another shape is refused by its id');
UPDATE packed SET x = array_fill(-1.0::float8, ARRAY[1500]) WHERE id = 200;
SELECT throws_like($$SELECT nnmf.fit('SELECT id, x FROM packed', 3, 'hals')$$, 'sample "200" has %negative%', 'so is a negative value');
SELECT throws_ok($$SELECT nnmf.fit('SELECT id + 0 / (id - 290), body FROM packed', 3)$$, '22012', NULL,
                 'a source may fail while threads work ahead');

CREATE TABLE uneven AS
SELECT id, repeat((ARRAY['My card was declined. ', 'The parcel came late. ', 'I want a refund. '])[1 + id % 3],
                  CASE WHEN id % 2 = 0 THEN 16000 ELSE 1 END) AS body
FROM generate_series(1, 120) id;
SET nnmf.max_memory = '48MB';
SELECT lives_ok($$SELECT nnmf.fit('SELECT id, body FROM uneven', 3, 'hals')$$, 'short documents between long ones take little memory');

SELECT * FROM finish();
