-- The report's text. test/report looks at it in a browser.
\ir prelude.psql
SELECT plan(32);

CREATE FUNCTION occurrences(page text, pattern text) RETURNS int LANGUAGE sql
RETURN (SELECT count(*) FROM regexp_matches(page, pattern, 'g'));

SELECT is((occurrences(page, '<article'), occurrences(page, '<li '), occurrences(page, '<polyline'), occurrences(page, 'components are alike'))::text,
          (4, 40, (SELECT count(*) > 1 FROM nnmf.history(m))::int, 1)::text, method || ': four cards of ten bars, a map, and a curve if it iterated')
FROM methods, fit_by(method, 'SELECT *, doc % 4 AS label FROM counts', 4) m, nnmf.report(m) page;

SELECT ok(page ~ '</html>$' AND page !~* '[^a-z](nan|inf(inity)?)[%", ]', name || ': a whole page with finite coordinates')
FROM (VALUES ('one value', nnmf.fit(arrays('{5}'), 1)),
             ('empty components', nnmf.fit('b', 2, NULL, '{"l1_scores": 1}')),
             ('a known basis', nnmf.from_basis(arrays('{1e290,0}', '{1e-290,1e-300}', '{0,0}'))),
             ('centroids', nnmf.fit('SELECT *, id AS label FROM b')),
             ('huge values', nnmf.fit('SELECT id, feature, value * 1e170 FROM b_terms', 2, 'mu')),
             ('tiny values', nnmf.fit('SELECT id, feature, value * 1e-170 FROM b_terms', 2, 'mu')),
             ('a long history', nnmf.fit('b', 1, 'mu', '{"tolerance": 0, "max_iterations": 5000}'))) v(name, m),
     nnmf.report(m) page;

SELECT is(occurrences(nnmf.report(nnmf.fit('SELECT id, ARRAY[x, x] FROM b', 2)), '<img'), 2, 'two dimensions make images');
SELECT is(occurrences(nnmf.report(nnmf.fit('b', 2), '{"shape": [3, 1]}'), '<img'), 2, 'the option shape makes images');
SELECT is(nnmf.report(m, '{"shape": null}'), nnmf.report(m, NULL), 'a null is the default') FROM nnmf.fit('b', 2) m;
SELECT is(nnmf.report(NULL), NULL, 'no model has no report');
SELECT cmp_ok(length(nnmf.report(nnmf.from_basis($$SELECT 1, array_fill(1, '{1000,1001}')$$))), '<', 40000,
              'a large image is scaled down');
SELECT cmp_ok(length(nnmf.report(nnmf.fit($$SELECT 1, repeat('<', 1000000) AS feature$$, 1))), '<', 20000,
              'a long name is cut short');
SELECT alike(nnmf.report(nnmf.fit($$SELECT 1, U&'<é\+01F600"\0001' AS feature$$, 1)), '%&#60;&#233;&#128512;&#34;&#65533;%',
             'all but plain ASCII becomes a character reference');

SELECT refuses(format('SELECT nnmf.report(nnmf.fit(%L, 1), %L)', source, options), '22023', pattern, options)
FROM (VALUES ('b', '{"shape": [2, 2]}', '%4 pixels, but the model has 3%'), ('b', '{"shape": [1e400, 1]}', '%pixels%'),
             ('b', '{"shape": [3]}', '%two positive%'), ('b', '{"shape": [-1, -3]}', '%two positive%'),
             ('b', '{"shape": [1.5, 2]}', '%two positive%'), ('b', '{"shape": "1x3"}', '%two positive%'),
             ('b', '{"shap": [1, 3]}', 'unknown option "shap"%"shape"%'), ('b', '[]', '%JSON object%'),
             ('b_terms', '{"shape": [1, 3]}', '%sparse data%')) v(source, options, pattern);

SELECT * FROM finish();
