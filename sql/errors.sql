-- Errors as users see them. The session goes on after each.
SELECT nnmf.fit($$SELECT 1 AS id, 'text' AS body, 2 AS priority$$, 1);
SELECT nnmf.fit($$SELECT 1 AS id, 'text' AS body, now() AS due$$, 1);
SELECT nnmf.fit('SELECT * FROM (VALUES (1, 7, 1), (1, 8, 2)) t(doc, word_id, n)', 1);
SELECT nnmf.fit($$SELECT 7, '{1,NaN}'::float8[]$$, 1);
SELECT nnmf.fit($$SELECT 7, 'refund' AS term, -2$$, 1);
SELECT nnmf.fit('SELECT 1, ARRAY[1,2]', 2);
SELECT nnmf.fit('SELECT 1, ARRAY[1,2]', method => 'mu');
SELECT nnmf.fit('SELECT 1, ARRAY[1,2]', 1, options => '{"max_iteration": 5}');
SELECT nnmf.fit('SELECT 1, 2 AS term', 1, options => '{"min_df": 2}');
SELECT nnmf.project(nnmf.fit('SELECT 1, ARRAY[1,2]', 1), ARRAY[1,2,3]);
SELECT nnmf.project(nnmf.fit('SELECT 1, ARRAY[1,0]', 1), ARRAY[3,4]);
