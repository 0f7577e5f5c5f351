\ir prelude.psql
SELECT plan(45);

-- Topic t has the words 't<t>w1' to 't<t>w6'.
CREATE FUNCTION topics(VARIADIC sizes int[]) RETURNS text LANGUAGE sql
RETURN format($$SELECT t * 1000 + d AS id, format('t%%sw%%s', t, w) AS term, 1 + floor(3 * noise(t::int, d, w)) AS n
                FROM unnest(%L::int[]) WITH ORDINALITY u(size, t), generate_series(1, size) d, generate_series(1, 6) w$$, sizes);
CREATE FUNCTION lineup(m nnmf.model) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(concat_ws('=', left(top_features[1], 2), name), ' ' ORDER BY component) FROM nnmf.components(m));

CREATE TABLE first AS
SELECT method, nnmf.with_name(nnmf.with_name(nnmf.fit(topics(30, 20, 10), 3, method, '{"restarts": 5}'), 1, 'billing'), 3, 'login') AS m
FROM methods WHERE takes(method, 'init') AND method NOT LIKE 'onmf%';

SELECT is(lineup(nnmf.refit(m, source, rank, '{"restarts": null}')), want, method || ': ' || description)
FROM first, (VALUES (topics(30, 200, 90), NULL, 't1=billing t2 t3=login', 'numbers and names outlast the shares'),
                    (topics(30, 20, 10, 80), 4, 't1=billing t2 t3=login t4', 'a higher rank adds a component'),
                    (topics(30, 0, 10, 80), NULL, 't1=billing t4 t3=login', 'a new topic takes the free number'),
                    (topics(30, 0, 10), 2, 't1=billing t3=login', 'at a lower rank the last moves into the gap'))
     cases(source, rank, want, description);

CREATE TABLE fits AS
SELECT method, o, nnmf.fit('SELECT * FROM counts WHERE doc <= 540', 4, method, o) AS m
FROM (SELECT method, '{}'::jsonb AS o FROM factorizations UNION ALL VALUES ('ganmf', '{"scheme": "rows"}'::jsonb), ('hals', '{"sample_weighting": "ncw"}')) t;
SELECT ok(warm.method = f.method AND warm.error < 1.002 * fresh.error AND (warm.iterations < fresh.iterations OR f.method = 'ganmf')
          AND (SELECT bool_and(component = previous AND similarity > 0.95) FROM nnmf.compare(m, next)),
          format('%s %s: a warm start is as good, sooner, and keeps its components', f.method, o))
FROM fits f, nnmf.refit(m, 'counts') next, nnmf.info(next) warm, nnmf.info(nnmf.fit('counts', 4, f.method, o)) fresh;

SELECT cmp_ok(max(weight), '>', 0.3::float8, 'under mu, a new word gains weight')
FROM first, nnmf.basis(nnmf.refit(m, topics(30, 20, 10) || $$ UNION ALL SELECT 1000 + d, 'new', 3 FROM generate_series(1, 30) d$$))
WHERE method = 'mu' AND feature = 'new';

SELECT is((SELECT array_agg(name ORDER BY component) FROM nnmf.components(nnmf.refit(m, topics(30, 20, 80), 3))),
          '{billing,NULL,NULL}', method || ': a name outlasts a new rank and new features')
FROM unnest('{onmf_l,onmf_r}'::text[]) method, nnmf.with_name(nnmf.fit(topics(30), 1, method), 1, 'billing') m;

SELECT ok(options @> '{"seed": 2, "restarts": 1, "weighting": "tfidf"}', 'options are kept, overridden and reset')
FROM nnmf.info(nnmf.refit(nnmf.fit('counts', 2, NULL, '{"seed": 1, "restarts": 2, "weighting": "tfidf"}'), 'counts',
                          options => '{"seed": 2, "restarts": null}'));
SELECT is(options -> 'min_df', '2', 'defaults are worked out afresh')
FROM nnmf.info(nnmf.refit(nnmf.fit($$SELECT 1, 'w1 w2'$$, 1), $$SELECT doc, string_agg(term, ' ') FROM counts GROUP BY doc$$));
SELECT ok(method = 'hals' AND relative_error < 1e-6 AND (SELECT array_agg(name) FROM nnmf.components(m)) = '{1,2}'
          AND nnmf.assign(m, '{1,2,0}') = 1, 'a known basis is a start for hals')
FROM nnmf.refit(nnmf.from_basis(arrays('{1e100,1e100,0}', '{0,0,1e-100}')), 'b') m, nnmf.info(m);
SELECT is(nnmf.project(nnmf.refit(nnmf.fit('SELECT 1, 1 AS a, 0 AS b', 1), 'SELECT 1, 0 AS c, 0 AS b, 7 AS a'), '{0,0,7}'), '{7}',
          'number columns go by name');

CREATE VIEW before AS SELECT * FROM (VALUES (1, 'b', 'red'), (2, 'c', 'green'), (3, 'd', 'blue')) t(id, label, body);
CREATE VIEW after AS SELECT * FROM (VALUES (1, 'a', 'red'), (2, 'b', 'pink'), (3, 'd', 'blue grey')) t(id, label, body);
CREATE TABLE router AS SELECT m, nnmf.refit(m, 'after') AS next FROM nnmf.with_name(nnmf.fit('before', method => 'centroid'), 1, 'first') m;
SELECT ok(lineup(next) = 'pi=first re=a bl=d' AND nnmf.classify(next, 'red', 0) = 'a' AND nnmf.classify(next, 'pink', 1) = 'b',
          'centroids go by label') FROM router;
SELECT results_eq('SELECT component, previous, status, round(similarity::numeric, 3), gained, lost FROM router, nnmf.compare(m, next)',
                  $$VALUES (1, 1, 'kept', 0.0, '{pink}'::text[], '{red}'::text[]), (2, NULL, 'new', NULL, '{red}', '{}'),
                           (3, 3, 'kept', 0.707, '{grey}', '{}'), (NULL, 2, 'dropped', NULL, '{}', '{green}')$$, 'compare');
SELECT is(array_agg(status), '{new,dropped}', 'a feature that is gone still counts against the cosine')
FROM nnmf.compare(nnmf.from_basis($$SELECT 1, '{"a": 1, "b": 3}'::jsonb$$), nnmf.from_basis($$SELECT 1, '{"a": 1}'::jsonb$$));

SELECT refuses('SELECT ' || call, state, pattern, call)
FROM (VALUES ($$nnmf.refit(nnmf.fit('b', 1), 'counts')$$, '42804', 'a dense model with 3 features cannot be matched%'),
             ($$nnmf.refit(nnmf.fit('b', 1), arrays('{1,2}'))$$, '42804', '%dense data with 2%'),
             ($$nnmf.compare(nnmf.fit('b', 1), nnmf.fit('counts', 1))$$, '42804', '%cannot be matched%'),
             ($$nnmf.refit(nnmf.fit('b', 1), 'b', 9)$$, '22023', '%largest valid rank is 3%'),
             ($$nnmf.refit(nnmf.fit('b', 1), 'b', options => '[]')$$, '22023', 'options must be a JSON object%'),
             ($$nnmf.refit(nnmf.fit('b', 1), 'b', options => '{"sed": null}')$$, '22023', 'unknown option%'),
             ($$nnmf.refit(m, 'after', 2) FROM router$$, '22023', '%takes no rank%')) cases(call, state, pattern);

SELECT * FROM finish();
