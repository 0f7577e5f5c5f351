\ir prelude.psql
SELECT plan(7);

CREATE TABLE pairs AS
SELECT cluster, label FROM (VALUES (1, 'a', 5), (1, 'b', 4), (2, 'a', 4), (3, 'c', 1), (NULL, 'a', 9), (1, NULL, 9))
    cells(cluster, label, n), generate_series(1, n);

SELECT near(nnmf.clustering_accuracy(cluster, label), 9 / 14.0, 'the best map is not the greedy one', 1e-15) FROM pairs;
SELECT near(nnmf.clustering_accuracy(label, cluster % 2), 8 / 14.0, 'more clusters than labels', 1e-15) FROM pairs;

WITH known AS (SELECT * FROM pairs WHERE pairs IS NOT NULL),
     c AS (SELECT cluster, count(*) / 14.0 AS p FROM known GROUP BY 1),
     l AS (SELECT label, count(*) / 14.0 AS p FROM known GROUP BY 1),
     cl AS (SELECT cluster, label, count(*) / 14.0 AS p FROM known GROUP BY 1, 2)
SELECT near((SELECT nnmf.nmi(cluster, label) FROM pairs),
            sum(cl.p * ln(cl.p / c.p / l.p)) / greatest((SELECT -sum(p * ln(p)) FROM c), (SELECT -sum(p * ln(p)) FROM l)),
            'nmi by its definition', 1e-12)
FROM cl JOIN c USING (cluster) JOIN l USING (label);

SELECT is(ARRAY[nnmf.nmi(i % 3, md5((i % 3)::text)::uuid), round(nnmf.nmi(i % 2, i % 3)::numeric, 12), nnmf.nmi(1, 'a'),
                nnmf.nmi(i, NULL::int), nnmf.clustering_accuracy(i, i) FILTER (WHERE false)],
          '{1,0,1,NULL,NULL}', 'agreement is measured on equal, independent, constant and empty input') FROM generate_series(1, 12) i;
SELECT is(array_agg(accuracy), '{1,0.5,0.6666666666666666,0.5}', 'agreement can be measured in a window')
FROM (SELECT nnmf.clustering_accuracy(1, i % 2) OVER (ORDER BY i) AS accuracy FROM generate_series(1, 4) i) w;

SELECT is(nnmf.nmi(hashint4(i) % 17, hashint4(-i) % 13 ORDER BY i), nnmf.nmi(hashint4(i) % 17, hashint4(-i) % 13 ORDER BY -i),
          'row order changes no bit') FROM generate_series(1, 5000) i;
SELECT near(nnmf.clustering_accuracy(greatest(i - 2000, 0), least(i, 2000)), 2 / 4001.0, 'thousands of ties', 1e-15)
FROM generate_series(0, 4000) i;

SELECT * FROM finish();
