-- Keywords, json, other string types, booleans, and types that cast to real[].
\ir prelude.psql
SELECT plan(39);
CREATE EXTENSION citext;

CREATE TYPE pair AS (a real, b real);
CREATE FUNCTION reals(p pair) RETURNS real[] IMMUTABLE LANGUAGE sql RETURN CASE WHEN p.a > 0 THEN ARRAY[p.a, p.b] ELSE '{}' END;
CREATE CAST (pair AS real[]) WITH FUNCTION reals;
CREATE DOMAIN tag AS varchar(20);
CREATE TABLE given AS
SELECT id, body, tags, (SELECT jsonb_object_agg(t, n) FROM (SELECT t, count(*) AS n FROM unnest(tags) t GROUP BY t) c) AS object,
       (id % 7, id % 3)::pair AS p
FROM messages, string_to_array(body, ' ') tags;

CREATE TABLE alike (new, plain) AS
VALUES ('tags', 'object'), ('tags::tag[]', 'object'), ('tags::citext[]', 'object'), ('tags::char(20)[]', 'object'),
       ('tags || NULL::text', 'object'), ('object::json', 'object'), ('body::citext', 'body'), ('body::name', 'body'),
       ('p', 'p::real[]');
SELECT ok(nnmf.fit(format('SELECT id, %s FROM given', new), 2) = nnmf.fit(format('SELECT id, %s FROM given', plain), 2),
          format('%s fits as %s does', new, plain)) FROM alike;
SELECT near(worst_match(nnmf.fit(format('SELECT id, %s FROM given', new), 2, NULL, '{"execution": "scan"}'),
                        nnmf.fit(format('SELECT id, %s FROM given', plain), 2, NULL, '{"execution": "scan"}')), 1, 'a scan fits the form as it fits the plain one: ' || new, 1e-5) FROM alike;
SELECT results_eq(format('SELECT nnmf.project(m, %s) FROM nnmf.fit(%L, 2) m, given ORDER BY id', new, source),
                  format('SELECT array_agg(score ORDER BY component) FROM nnmf.scores_as(nnmf.fit(%1$L, 2), %1$L, 0) GROUP BY id ORDER BY id', source),
                  'one sample scores as its row in a source does: ' || new)
FROM alike, format('SELECT id, %s FROM given', plain) source;
SELECT ok(nnmf.fit('SELECT id, id % 2 = 0 AS a, id AS b FROM given', 2, NULL, options) = nnmf.fit('SELECT id, 1 - id % 2 AS a, id AS b FROM given', 2, NULL, options),
          'a boolean is 0 or 1, with ' || options::text) FROM (VALUES ('{}'::jsonb), ('{"execution": "scan"}')) v(options);

CREATE TABLE keywords AS SELECT nnmf.fit($$VALUES(1,'{C++,c++,"New York","a\":"}'::text[]), (2,'{C++}'), (3,'{}'), (4,NULL)$$, 1) AS m;
SELECT is(ARRAY(SELECT feature FROM nnmf.vocabulary(m)), '{C++,"New York","a\":",c++}', 'keywords count as they are') FROM keywords;
SELECT is((SELECT string_agg(feature || '=' || weight, ' ') FROM nnmf.features(m, literal)), want, 'the literal ' || literal)
FROM keywords, (VALUES ('{C++,C++}', 'C++=2'), (' {"New York"}', 'New York=1'), ('{"a\":", c++}', 'a":=1 c++=1'),
                       ('{ "C++" : 3}', 'C++=3'), ('{}', NULL), ('null', NULL)) v(literal, want);
SELECT refuses($$SELECT nnmf.assign(m, 'New York') FROM keywords$$, '42804', 'a sparse model cannot score plain text%JSON object%keywords%',
               'text given to a sparse model');

ALTER FUNCTION reals STABLE;
SELECT fit_refuses('SELECT id, p FROM given', '42804', '%no known form%', 'a cast that is not immutable');
ALTER FUNCTION reals IMMUTABLE;
CREATE ROLE forms_user;
REVOKE EXECUTE ON FUNCTION reals FROM PUBLIC;
SET LOCAL ROLE forms_user;
SELECT throws_ok($$SELECT nnmf.fit('SELECT 1, (1, 2)::pair', 1)$$, '42501', NULL, 'a cast that the caller may not run');
RESET ROLE;

SELECT * FROM finish();
