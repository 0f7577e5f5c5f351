-- Fits that succeed, but say that they may mislead.
SELECT rank FROM nnmf.info(nnmf.fit('SELECT i, 1.7e9 + 60 * i AS time, i % 3 AS a, i % 7 AS b FROM generate_series(1, 3000) i', 3));
SELECT rank FROM nnmf.info(nnmf.fit('SELECT i, ARRAY[i % 3, 1e9 + i, i % 7] FROM generate_series(1, 3000) i', 2, NULL, '{"execution": "scan"}'));

CREATE TABLE stars AS SELECT i % 20 AS person, i % 23 AS feature, 1 + i % 5 AS stars FROM generate_series(1, 200) i;
SELECT rank FROM nnmf.info(nnmf.fit('stars', 2, NULL, '{"missing": "absent"}'));
SELECT rank FROM nnmf.info(nnmf.fit('stars', 2, NULL, '{"missing": "absent", "l2_scores": 0.01}'));

CREATE TABLE notes AS SELECT i, 'w' || i % 97 || ' v' || i % 89 || ' u' || i % 83 AS body FROM generate_series(1, 1033) i;
SELECT count(*) FROM nnmf.choose_rank('notes', '{5,10}');
SELECT rank FROM nnmf.info(nnmf.fit('notes', 2, 'mixture', '{"seed_words": {"pets": ["w1", "zebra"]}}'));

SELECT version FROM nnmf.create_model('shrinking', 'notes', 2);
SELECT version FROM nnmf.update_model('shrinking', 'SELECT * FROM notes LIMIT 0');
DELETE FROM notes WHERE i > 12;
SELECT version, active FROM nnmf.refresh('shrinking');
DROP TABLE stars, notes, shrinking;
