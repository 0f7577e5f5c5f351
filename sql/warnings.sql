-- Fits that succeed, but have something to say.
SELECT rank FROM nnmf.info(nnmf.fit('SELECT i, 1.7e9 + 60 * i AS time, i % 3 AS a, i % 7 AS b FROM generate_series(1, 3000) i', 3));
SELECT rank FROM nnmf.info(nnmf.fit('SELECT i, ARRAY[i % 3, 1e9 + i, i % 7] FROM generate_series(1, 3000) i', 2, NULL, '{"execution": "scan"}'));

CREATE TABLE notes AS SELECT i, 'w' || i % 97 || ' v' || i % 89 || ' u' || i % 83 AS body FROM generate_series(1, 1033) i;
SELECT count(*) FROM nnmf.choose_rank('notes', '{5,10}');

SELECT version FROM nnmf.create_model('topics', 'notes', 2);
SELECT version FROM nnmf.update_model('topics', 'SELECT * FROM notes LIMIT 0');
DROP TABLE notes, topics;
