\ir prelude.psql
SELECT plan(102);

CREATE TABLE "Odd; --" AS TABLE b;
CREATE SCHEMA other;
CREATE VIEW other.v AS TABLE b;
SELECT ok(nnmf.fit(source, 2) = nnmf.fit('b', 2), 'the source ' || source)
FROM unnest(ARRAY['B', ' public.b ', '"Odd; --"', 'other.v', 'TABLE b', 'SELECT * FROM b;',
                  'WITH c AS (TABLE b) TABLE c -- note', 'SELECT id, x::int[] FROM b',
                  'SELECT id, x::int2[] FROM b', 'SELECT id, x::int8[] FROM b', 'SELECT id, x::real[] FROM b',
                  'SELECT id, x::numeric[] FROM b ORDER BY id DESC']) source;
SELECT lives_ok($$SELECT nnmf.fit('VALUES(1,2)', 1)$$, 'a query without a space');
SELECT throws_ok($$SELECT nnmf.fit('missing', 1)$$, '42P01');
SELECT throws_ok($$SELECT nnmf.fit('SELEC 1', 1)$$, '42601');
SELECT fit_refuses(source, '22023', 'source must be one read-only query%', format('the source %L', source))
FROM unnest(ARRAY['', 'DELETE FROM b RETURNING *', 'TABLE b; TABLE b', 'SELECT * INTO c FROM b',
                  'WITH d AS (DELETE FROM b RETURNING *) TABLE d', 'SELECT * FROM b FOR UPDATE',
                  'EXPLAIN TABLE b', 'DROP TABLE b', 'COMMIT AND CHAIN']) source;
SELECT fit_refuses(NULL, '22023', 'source must not be NULL%', 'a NULL source');

CREATE FUNCTION erase() RETURNS int LANGUAGE sql AS 'DELETE FROM b RETURNING 1';
SELECT throws_ok($$SELECT nnmf.fit('SELECT 1, erase()', 1)$$, '25006', NULL, 'a function in a source cannot write');
SELECT lives_ok('UPDATE b SET id = id', 'the caller can write again after a source was refused');
SELECT lives_ok($q$SELECT nnmf.fit($$SELECT id, nnmf.project(m, x) FROM b, nnmf.fit('b', 2) m$$, 1)$q$,
                'a source may fit a model itself');

SELECT fit_refuses(source, '42804', '%no known form%word AS feature%', 'the columns of ' || source)
FROM unnest(ARRAY['SELECT 1', 'SELECT 1, 2 AS label', $$SELECT 1 AS id, 'text' AS body, now() AS due$$,
                  'SELECT id, x, x FROM b', 'SELECT 1, 2 AS term, 3, 4', 'SELECT 1, 2 AS term, 3 AS feature',
                  'SELECT 1, now()', 'SELECT 1, ARRAY[true]']) source;
SELECT fit_refuses('SELECT doc, length(term) AS word_id, n FROM counts', '22000',
                   'sample "1" is in the source more than once%word AS feature%', 'an unnamed term table');
SELECT fit_refuses('SELECT id, id + 1, id + 2 FROM b', '42804', '%two columns named "?column?"%', 'twin columns');
SELECT fit_refuses('SELECT NULL::int AS key, 1', '22004', '%NULL id%"key"%', 'a NULL id');
SELECT fit_refuses('SELECT doc, term, n AS label FROM counts', '22000', 'sample "1" has two labels%', 'two labels');
SELECT fit_refuses('SELECT * FROM b WHERE false', '22000', 'source returned no rows%', 'an empty source');
SELECT fit_refuses(source, '22000', 'no features are left%', 'nothing but zeros in ' || source)
FROM unnest(ARRAY[arrays('{0,0}'), arrays(NULL, '{}'), 'SELECT 1, 2 AS term, 0', $$SELECT 1, '{}'::jsonb$$]) source;
SELECT fit_refuses(arrays('{1,2}', '{1,2,3}'), '2202E', 'sample "2" has shape 3, but sample "1" has shape 2%', 'two lengths');
SELECT fit_refuses(arrays('{{1,2},{3,4}}', '{1,2,3,4}'), '2202E', '%shape 4, but%2 x 2%', 'two shapes');

SELECT fit_refuses(format(source, value), state, format('sample "7" has %s %s%%', words, place),
                   format('%s in %s', coalesce(value, 'NULL'), form))
FROM (VALUES (NULL, '22004', 'a NULL value'), ('NaN', '22003', 'the value NaN'),
             ('Infinity', '22003', 'the value Infinity'), ('-Infinity', '22003', 'the value -Infinity'),
             ('1e300', '22003', 'the value 1e+300'), ('-1', '22003', 'the negative value -1')) bad(value, state, words),
     (VALUES ('an array', 'SELECT 7, ARRAY[1, %L::float8]', 'at position 2'),
             ('a numeric array', 'SELECT 7, ARRAY[1, %L::numeric]', 'at position 2'),
             ('columns', 'SELECT 7, 1 AS a, %L::float8 AS b', 'for feature "b"'),
             ('a term table', $$SELECT 7, 'b' AS term, %L::float8$$, 'for feature "b"')) forms(form, source, place);
SELECT fit_refuses(format('SELECT 7, %L::jsonb', object), state, 'sample "7" ' || words || '%', 'the jsonb ' || object)
FROM (VALUES ('{"b": null}', '22004', 'has a NULL value for feature "b"'),
             ('{"b": "1"}', '2203B', 'has a value that is not a number for feature "b"'),
             ('{"b": {"c": 1}}', '2203B', 'has a value that is not a number'),
             ('{"b": 1e999}', '22003', 'has the value Infinity for feature "b"'),
             ('{"b": -1}', '22003', 'has the negative value'),
             ('[1]', '2203C', 'is not a JSON object'), ('1', '2203C', 'is not a JSON object')) bad(object, state, words);
SELECT fit_refuses('SELECT 7, NULL::text AS term, 1', '22004', 'sample "7" has a value for a NULL feature%', 'a NULL feature');

SELECT results_eq(format('SELECT n_samples, n_empty_samples, n_nonzeros FROM nnmf.info(nnmf.fit(%L, 1))', source),
                  'VALUES (3::bigint, 2::bigint, 2::bigint)', 'empty samples in ' || split_part(source, E'\n', 1))
FROM unnest(ARRAY[arrays(NULL, '{}', '{1,2}'),
                  $$VALUES (1, 'null'::jsonb), (2, NULL), (3, '{"a": 1, "b": 2, "c": 0}')$$,
                  'SELECT * FROM (VALUES (1, NULL, NULL), (2, 0, 0), (3, 1, 2)) t',
                  'SELECT id, term, n FROM generate_series(1, 3) id
                   LEFT JOIN (VALUES (3, 1, 1), (3, 2, 1), (3, 2, 1)) t(id, term, n) USING (id)']) source;
SELECT ok(nnmf.fit('SELECT doc, term FROM counts, generate_series(1, n)', 3) = nnmf.fit('counts', 3),
          'without a number, each row counts 1');

CREATE DOMAIN amount AS numeric CHECK (VALUE >= 0);
CREATE DOMAIN amounts AS amount[];
SELECT ok(nnmf.fit('SELECT id + 2 ^ 40::numeric, feature, value::amount FROM b_terms', 2) = nnmf.fit('b_terms', 2)
          AND nnmf.fit('SELECT id, x::amounts FROM b', 2) = nnmf.fit('b', 2), 'domains over numbers and arrays');
SELECT results_eq(format($$SELECT id FROM nnmf.scores(nnmf.fit(%1$L, 1), %1$L)$$,
                         format('SELECT unnest(%L::%s[]) AS id, 1 AS x', ids, type)),
                  format('SELECT unnest(%L::text[])', want), format('ids of type %s', type))
FROM (VALUES ('bigint', '{1099511627776,9,-3,10}', '{-3,9,10,1099511627776}'),
             ('int2', '{9,-3,10}', '{-3,9,10}'),
             ('text', '{é,9,10,B,a,"",a long name 2,a long name 1}', '{"",10,9,B,a,a long name 1,a long name 2,é}'),
             ('char(3)', '{b,a}', '{a,b}'), ('bool', '{t,f}', '{false,true}'), ('float8', '{0.1,1e30}', '{0.1,1e+30}'),
             ('uuid', '{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'))
     cases(type, ids, want);
SELECT is(id, '(1,a)', 'an id of several columns')
FROM nnmf.scores(nnmf.fit('b', 1), $$SELECT (id, 'a'::text), x FROM b WHERE id = 1$$);
SELECT fit_refuses($$VALUES ('a'::bpchar, 1), ('a ', 2)$$, '22000', 'sample "a" is in the source more%',
                   'ids that differ only in padding');

CREATE TABLE events AS
SELECT '2024-02-01 23:30+00'::timestamptz + id * interval '11 days' AS id,
       '2024-03-01 01:00+00'::timestamptz + feature * interval '1 day' AS feature, value FROM b_terms;
CREATE TABLE in_utc AS SELECT nnmf.fit('events', 2) AS m;
SET LOCAL TimeZone = 'Asia/Tokyo';
SET LOCAL DateStyle = 'German';
SET LOCAL extra_float_digits = -10;
SELECT ok(nnmf.fit('events', 2) = m, 'time zone and date style do not change a model') FROM in_utc;
SELECT is(min(feature), '2024-03-02 01:00:00+00', 'timestamps name features in ISO and UTC') FROM in_utc, nnmf.basis(m);
SELECT is(min(id), '13.02.2024', 'a source runs under the caller''s time zone and date style')
FROM in_utc, nnmf.scores(m, 'SELECT id::date::text, feature, value FROM events WHERE id = (SELECT min(id) FROM events)');
SELECT is(current_setting('TimeZone'), 'Asia/Tokyo', 'a fit leaves the caller''s time zone as it was');

SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT ok(nnmf.fit('SELECT * FROM counts WHERE sqrt(n) > 0', 3) = nnmf.fit('SELECT * FROM counts OFFSET 0', 3),
          'a source with a parallel plan');

CREATE ROLE nnmf_test_reader;
GRANT SELECT ON b TO nnmf_test_reader;
SET LOCAL ROLE nnmf_test_reader;
SELECT lives_ok($$SELECT nnmf.scores(nnmf.fit('b', 2), 'b') FROM nnmf.options LEFT JOIN nnmf.progress ON true$$,
                'any role can fit what it can read');
SELECT throws_ok($$SELECT nnmf.fit('counts', 2)$$, '42501', NULL, 'a role cannot fit what it cannot read');
SELECT throws_ok($$SET nnmf.max_memory = '9GB'$$, '42501', NULL, 'an ordinary role cannot raise the memory limit');

SELECT * FROM finish();
