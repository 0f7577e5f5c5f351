\ir prelude.psql
SELECT plan(13);

-- Four classes, one class of two, a sample whose only word is its own, and some without a label.
CREATE TABLE docs AS
SELECT doc, CASE WHEN doc <= 2 THEN 'rare' WHEN doc <= 500 THEN (doc % 4)::text END AS label,
       CASE doc WHEN 3 THEN 'zebra' ELSE string_agg(repeat(term || ' ', n), '') END AS body
FROM counts GROUP BY doc;
CREATE TABLE predictions AS SELECT * FROM nnmf.cross_predict('docs');

SELECT is(count(DISTINCT id), 500::bigint, 'each labelled sample is predicted once') FROM predictions;
SELECT is_empty($$SELECT label FROM (SELECT label, fold, count(*) FROM predictions GROUP BY 1, 2) f
                  GROUP BY label HAVING max(count) - min(count) > 1 OR count(*) <> least(5, sum(count))$$,
                'the folds are stratified, also for a class smaller than their number');
SELECT results_eq($$SELECT * FROM nnmf.cross_predict('SELECT * FROM docs ORDER BY noise(doc)')$$, 'TABLE predictions',
                  'row order changes nothing');
SELECT results_ne($$SELECT fold FROM nnmf.cross_predict('docs', options => '{"seed": 1}')$$,
                  'SELECT fold FROM predictions', 'the seed changes the folds');

SELECT results_eq($$SELECT round(error::numeric, 12), round(stddev::numeric, 12), abstained
                    FROM nnmf.cross_validate('docs') WHERE neighbors = 10 AND metric = 'cosine'$$,
                  $$SELECT round(avg(error), 12), round(stddev(error), 12), sum(abstained)::bigint FROM (
                        SELECT avg((predicted IS DISTINCT FROM label)::int) AS error, count(*) - count(predicted) AS abstained
                        FROM predictions GROUP BY fold) folds$$,
                  'cross_validate sums up cross_predict');
SELECT is(predicted, NULL, 'a word of the test fold alone is unknown') FROM predictions WHERE id = '3';

CREATE FUNCTION by_hand(rank int, options jsonb) RETURNS TABLE (id text, label text, share float8) LANGUAGE sql AS $f$
    SELECT p.* FROM generate_series(1, 5) f, nnmf.predict(
        nnmf.fit(format('SELECT * FROM docs WHERE doc::text NOT IN (SELECT id FROM predictions WHERE fold = %s)', f),
                 rank, NULL, options),
        format('SELECT docs.* FROM docs JOIN predictions ON id = doc::text WHERE fold = %s', f)) p $f$;
SELECT bag_eq(format('SELECT id, predicted, share FROM nnmf.cross_predict(%L, %L, NULL, %L)', 'docs', rank, options),
              format('SELECT * FROM by_hand(%L, %L)', rank, options),
              format('each fold equals a fit without it: rank %L, %s', rank, options))
FROM (VALUES (NULL, '{}'), (NULL, '{"neighbors": 0}'), (4, '{"metric": "l2", "max_features": 40, "neighbors": 3}'))
     cases(rank, options);

SELECT cmp_ok(max(error), '<', 0.1::float8, 'true labels are learned') FROM nnmf.cross_validate('docs', neighbors => '{0,5}');
-- Each sample gets words of its own, by which a leak would give its label away.
SELECT ok(min(error) > 0.68 AND max(error) < 0.82 AND count(*) = 7, 'shuffled labels are at chance')
FROM nnmf.cross_validate($$SELECT doc, row_number() OVER (ORDER BY noise(doc)) % 4 AS label,
                                  body || repeat(' own' || doc, 50) FROM docs$$, options => '{"min_df": 1}');

CREATE FUNCTION count_reads() RETURNS bool LANGUAGE sql
RETURN set_config('test.reads', (current_setting('test.reads')::int + 1)::text, true) IS NOT NULL;
SET LOCAL test.reads = 0;
SELECT is(count(*), 7::bigint, 'dense data') FROM nnmf.cross_validate('SELECT id, id / 3 AS label, x FROM b WHERE count_reads()', folds => 2);
SELECT is(current_setting('test.reads'), '4', 'the source is read once');

SELECT * FROM finish();
