-- Similar rows and features, and recommendations.
\ir prelude.psql
SELECT plan(29);

CREATE TABLE texts AS SELECT id, body FROM messages;
CREATE TABLE fitted AS SELECT nnmf.fit('texts', 4, 'mixture', '{"neighbors": 10}') AS m;

SELECT is((count(*), count(label), max(id) <= 100)::text, '(10,0,t)', 'an unlabelled model finds similar rows, with no label')
FROM fitted, nnmf.neighbors_as(m, 'stolen wallet', NULL::int);
SELECT refuses($$SELECT nnmf.neighbors(nnmf.fit('texts', 4), 'card')$$, '22023', '%"neighbors": 10%', 'a model that keeps no samples finds no similar rows');
SELECT refuses($$SELECT nnmf.classify(m, 'card', 5) FROM fitted$$, '22023', 'the model has no labels%', 'samples without labels do not vote');
SELECT is(id, '0', 'an update adds rows') FROM fitted, nnmf.neighbors(nnmf.update(m, $$SELECT 0, 'depot login'$$), 'depot login', 1);

SELECT set_eq($$SELECT display FROM fitted, nnmf.similar_features(m, 'Couriers', 4)$$, '{parcel,depot,tracking,damaged}'::text[],
              'a word is read as the model reads text, and is left out itself');
SELECT is_empty($$SELECT s.* FROM fitted, nnmf.similar_features(m, 'zebra') s$$, 'an unknown word has no similar features');

-- Naive sums over the basis, for a model that is larger than one tile of features.
CREATE TABLE wide AS
SELECT doc, (word * 37 + doc % 30 * 41) % 1300 AS term, n FROM (SELECT doc, substr(term, 2)::int AS word, n FROM counts) c;
CREATE TABLE searched AS
SELECT method, m, sample, (SELECT min(jsonb_object_keys) FROM jsonb_object_keys(sample)) AS word
FROM methods, fit_by(method, 'SELECT *, doc % 5 AS label FROM wide', 7) m,
     (SELECT jsonb_object_agg(term, n) AS sample FROM wide WHERE doc = 7) s;
SELECT is(ARRAY(SELECT round(score::numeric, 10) FROM nnmf.recommend(m, sample, 25)),
          ARRAY(SELECT round(sum(weight * (nnmf.project(m, sample))[component])::numeric, 10) FROM nnmf.basis(m)
                WHERE NOT sample ? feature GROUP BY feature ORDER BY 1 DESC LIMIT 25),
          method || ': recommend has the largest entries of W·h that the sample lacks')
FROM searched WHERE method <> 'linear';
SELECT is(ARRAY(SELECT round(similarity::numeric, 8) FROM nnmf.similar_features(m, word, 5)),
          ARRAY(SELECT round((sum(a.weight * b.weight) / sqrt(sum(a.weight ^ 2)) / (SELECT sqrt(sum(weight ^ 2)) FROM nnmf.basis(m) WHERE feature = word))::numeric, 8)
                FROM nnmf.basis(m) a LEFT JOIN (SELECT * FROM nnmf.basis(m) WHERE feature = word) b USING (component)
                WHERE a.feature <> word GROUP BY a.feature ORDER BY 1 DESC NULLS LAST LIMIT 5),
          method || ': similarity is the cosine of rows of W') FROM searched;
SELECT is(ARRAY(SELECT round(600 * score) FROM nnmf.recommend(m, '{}', 3)),
          ARRAY(SELECT count(*)::float8 FROM wide GROUP BY term ORDER BY 1 DESC LIMIT 3), 'an empty sample gets the commonest features')
FROM searched WHERE method = 'hals';
SELECT is(feature, '2', 'a dense sample lacks its zeros') FROM nnmf.recommend(nnmf.fit('b', 2), '{1,0,0}', 1);
SELECT is(feature, '2', 'the similar features of a dense model are positions') FROM nnmf.similar_features(nnmf.fit('b', 2), '1', 1);
SELECT is((count(*) > 9, count(*) - count(display))::text, '(t,0)', 'pieces are never listed')
FROM nnmf.fit('texts', 4, options => '{"pieces": true}') m,
     LATERAL (SELECT display FROM nnmf.recommend(m, 'card', 99) UNION ALL SELECT display FROM nnmf.similar_features(m, 'card', 99)) both_lists;
SELECT refuses($$SELECT nnmf.recommend(nnmf.fit('SELECT id, body, theme AS label FROM messages', method => 'linear'), 'card')$$,
               '22023', 'recommend does not apply to method "linear"%', 'linear reconstructs nothing');
SELECT refuses($$SELECT nnmf.recommend(m, 'card', -1) FROM fitted$$, '22023', 'top must be at least 0%', 'a negative top');

SELECT * FROM finish();
