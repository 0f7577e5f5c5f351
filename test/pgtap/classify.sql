\ir prelude.psql
SELECT plan(61);

CREATE VIEW two AS SELECT * FROM (VALUES (1, 'a', '{1,0}'::float8[]), (2, 'b', '{0,1}')) t(id, label, x);
CREATE TABLE small AS SELECT nnmf.fit('two', options => '{"neighbors": 2}') AS m;

SELECT is(ARRAY[nnmf.classify(m, '{1,2}', metric => metric), nnmf.classify(m, '{1,0}', metric => metric),
                nnmf.classify(m, '{1,1}', metric => metric), nnmf.classify(m, '{1,2}', 99, metric)],
          '{b,a,a,b}', metric || ': a tie goes to the nearest, and then to the first label')
FROM small, unnest('{cosine,l2}'::text[]) metric;
SELECT results_eq($$SELECT v.* FROM small, nnmf.votes(m, '{1,0}') v$$,
                  $$VALUES ('a', 1::float8, 0::float8)$$, 'a distance of 0 is no NaN');
SELECT results_eq($$SELECT v.* FROM small, nnmf.votes(m, '{1,3}', 0) v$$,
                  $$VALUES ('b', 0.75::float8, NULL::float8), ('a', 0.25, NULL)$$, 'with 0 neighbours the centroids vote');
SELECT ok(nnmf.classify(m, '{0,0}') IS NULL AND nnmf.classify(m, NULL) IS NULL AND nnmf.classify(NULL, '{1}') IS NULL
          AND NOT EXISTS (SELECT nnmf.votes(m, '{0,0}')) AND NOT EXISTS (SELECT nnmf.neighbors(m, '{0,0}'))
          AND NOT EXISTS (SELECT nnmf.neighbors(m, '{1,0}', 0)) AND NOT EXISTS (SELECT nnmf.predict(NULL, 'two')),
          'no scores, no guess') FROM small;
SELECT is(nnmf.classify(nnmf.fit('SELECT id, 7 AS label, x FROM b', method => 'centroid'), '{1,1,1}'), '7', 'one class');

SELECT results_eq($$SELECT component, name, array_agg(weight ORDER BY feature)
                    FROM nnmf.fit('SELECT id, (ARRAY[10, 10, 9])[id] AS label, x FROM b', method => 'centroid') m,
                         nnmf.basis(m) JOIN nnmf.components(m) USING (component) GROUP BY 1, 2 ORDER BY 1$$,
                  $$VALUES (1, '9', '{1,4}'::float8[]), (2, '10', '{2,4}')$$,
                  'centroids are class means, in label order, without the unlabelled rows');
SELECT ok(method = 'centroid' AND rank = 3 AND n_features = 2 AND relative_error < 1e-12 AND converged
          AND nnmf.classify(m, '{2,4}', 1) = 'a', 'classes may share a centroid, and outnumber the features')
FROM nnmf.fit($$SELECT * FROM (VALUES (1, 'a', 1, 2), (2, 'b', 1, 2), (3, 'c', 1, 0)) t(id, label, x, y)$$, method => 'centroid') m, nnmf.info(m);

-- A fifth of the labels are missing, and some of the others are wrong.
CREATE TABLE docs AS
SELECT doc, CASE WHEN doc % 5 > 0 THEN 'class ' || (doc + (doc % 7 = 0)::int) % 4 END AS label, jsonb_object_agg(term, n) AS x
FROM counts GROUP BY doc;
CREATE TABLE fits AS
SELECT method, fit_by(method, 'docs', 5, '{"neighbors": 10}') AS m FROM methods;
CREATE TABLE points AS SELECT method, doc, label, x, nnmf.project(m, x) AS h FROM fits, docs;

CREATE TABLE nearest AS
SELECT q.method, metric, q.doc AS query, n.* FROM points q, unnest('{cosine,l2}'::text[]) metric, LATERAL (
    SELECT p.doc, p.label,
           CASE metric WHEN 'l2' THEN (SELECT sqrt(sum((a - b) ^ 2)) FROM unnest(p.h, q.h) u(a, b))
                       ELSE 1 - nnmf.similarity(p.h, q.h) END AS distance
    FROM points p WHERE p.method = q.method AND p.label IS NOT NULL
    ORDER BY distance LIMIT 7) n
WHERE q.doc <= 10;
SELECT near(max(abs(have - want)), 0, format('%s, %s: the distances are those of a naive search', method, metric), 1e-12)
FROM (SELECT method, metric, query, array_agg(distance ORDER BY distance) AS wanted FROM nearest GROUP BY 1, 2, 3) naive
     JOIN fits USING (method) JOIN docs ON doc = query,
     unnest(wanted, ARRAY(SELECT distance FROM nnmf.neighbors(m, x, 7, metric))) pairs(want, have)
GROUP BY method, metric;
SELECT is_empty($$SELECT * FROM fits, docs, nnmf.neighbors(m, x, 1, 'l2') n WHERE docs.label IS NOT NULL AND distance > 0$$,
                'a labelled sample is at distance 0 from itself');
SELECT is(count(*), 480::bigint, 'unlabelled samples never vote')
FROM fits, docs, nnmf.neighbors(m, x, 9999) WHERE method = 'hals' AND doc = 1;

SET LOCAL nnmf.threads = 3;
SELECT is_empty(format($$SELECT method, doc FROM fits, nnmf.predict_as(m, 'docs', NULL::int, 4, %1$L) p JOIN docs ON doc = p.id
                         WHERE (SELECT count(DISTINCT distance) = 5 FROM nnmf.neighbors(m, x, 5, %1$L))
                           AND (p.label, p.share) IS DISTINCT FROM (
                             SELECT (n.label, count(*) / 4::float8)
                             FROM nnmf.neighbors(m, x, 4, %1$L) WITH ORDINALITY n
                             GROUP BY n.label ORDER BY count(*) DESC, min(ordinality) LIMIT 1)
                            OR p.label <> nnmf.classify(m, x, 4, %1$L)$$, metric),
                metric || ': predict and classify equal a vote in SQL, where nobody ties')
FROM unnest('{cosine,l2}'::text[]) metric;
SELECT ok(m::text::nnmf.model = nnmf.fit('SELECT * FROM docs ORDER BY noise(doc)', options => '{"neighbors": 10}'), 'labels survive I/O and any row order')
FROM fits WHERE method = 'centroid';

CREATE TABLE lean AS SELECT nnmf.with_name(nnmf.fit('docs', options => '{"neighbors": 0}'), 1, 'renamed') AS m;
SELECT is_empty($$SELECT * FROM lean, docs WHERE nnmf.classify(m, x) <> 'class ' || nnmf.assign(m, x) - 1$$,
                'neighbors: 0 picks the strongest centroid, whatever its name');
SELECT cmp_ok(pg_column_size(lean.m), '<', pg_column_size(fits.m) / 3, 'neighbors: 0 stores no samples')
FROM lean, fits WHERE method = 'centroid';

CREATE TABLE routed AS
SELECT md5(body)::uuid AS id, body, queue AS label
FROM (VALUES ('charged twice', true), ('refund the charge', true), ('parcel is late', false)) t(body, queue);
SELECT results_eq($$SELECT p.* FROM nnmf.predict(nnmf.fit('routed', options => '{"neighbors": 10}'), 'VALUES (1, ''a wrong charge''), (2, ''zebra'')', 1) p$$,
                  $$VALUES ('1', 'true', 1::float8), ('2', NULL, NULL)$$, 'text, with labels of any type');
SELECT is(id, md5('parcel is late')::uuid, 'neighbors_as') FROM nnmf.neighbors_as(nnmf.fit('routed', options => '{"neighbors": 10}'), 'late', NULL::uuid, 1);
SELECT is(count(*), 6::bigint, 'scores_as') FROM nnmf.scores_as(nnmf.fit('routed', options => '{"neighbors": 10}'), 'routed', NULL::uuid) JOIN routed USING (id);
SELECT throws_ok($$SELECT nnmf.scores_as(nnmf.fit('routed', options => '{"neighbors": 10}'), 'routed', NULL::int)$$, '22P02', NULL, 'ids of another type');
SELECT is(nnmf.classify(nnmf.fit('SELECT doc, term, n, CASE WHEN n > 1 THEN doc % 4 END AS label FROM counts'),
                        '{"w2": 1, "w6": 1, "w10": 1}'), '2', 'a term table may label only some rows of a sample');

SELECT refuses('SELECT ' || call, '22023', pattern, call)
FROM (VALUES ($$nnmf.classify(nnmf.fit('b', 1), '{1,1,1}', 3)$$, 'the model has no labels%'),
             ($$nnmf.neighbors(nnmf.fit('SELECT *, NULL AS label FROM b', 1), '{1,1,1}')$$, 'the model has no labels%'),
             ($$nnmf.fit('SELECT *, NULL AS label FROM b')$$, '%needs labels%'),
             ($$nnmf.fit('b', method => 'centroid')$$, '%needs labels%'),
             ($$nnmf.fit('two', 2, 'centroid')$$, '%takes no rank%'),
             ($$nnmf.fit('two', NULL, 'centroid', '{"tolerance": 0.1}')$$, '%"tolerance" does not apply to method "centroid"%'),
             ($$nnmf.fit('two', options => '{"metric": "l1"}')$$, '%"metric"%"cosine" or "l2"%'),
             ($$nnmf.fit('two', 1, options => '{"neighbors": 0}')$$, '%"neighbors"%"hals"%'),
             ($$nnmf.classify(m, '{1,1}', 1, 'manhattan') FROM small$$, 'invalid value for metric: "manhattan"%'),
             ($$nnmf.classify(m, '{1,1}', -1) FROM small$$, 'neighbors must be at least 0%'),
             ($$nnmf.classify(nnmf.fit('two', 1), '{1,1}', 0)$$, '%"neighbors"%"hals"%'),
             ($$nnmf.classify(m, '{}', 1) FROM lean$$, 'the model stores no samples%'),
             ($$nnmf.cross_validate('b', 1)$$, 'cross-validation needs labels%'),
             ($$nnmf.cross_predict('SELECT *, NULL AS label FROM b', 1)$$, 'cross-validation needs labels%'),
             ($$nnmf.cross_validate('two')$$, '5 folds need as many labelled samples, but there are 2%'),
             ($$nnmf.cross_validate('docs', folds => 1)$$, 'folds must be at least 2%'),
             ($$nnmf.cross_validate('docs', neighbors => '{1,NULL}')$$, 'neighbors must list%'),
             ($$nnmf.cross_validate('docs', neighbors => '{}')$$, 'neighbors must list%'),
             ($$nnmf.cross_validate('docs', 2, neighbors => '{0}')$$, '%"neighbors"%"hals"%')) cases(call, pattern);
SELECT fit_refuses('SELECT i, i AS label, 1 FROM generate_series(1, 1001) i', '54000', '%at most 1000 components%',
                   'too many classes for centroids', NULL);

SELECT is(nnmf.classify(nnmf.fit($$SELECT * FROM (VALUES (1, 'billing', 'refund card'), (2, 'shipping', 'parcel late'),
                                                         (3, 'spam', ''), (4, 'spam', NULL)) t(id, label, body)$$), 'refund card'),
          'billing', 'empty samples do not vote');
SELECT is(min(error), 1::float8, 'folds in which nobody can vote abstain')
FROM nnmf.cross_validate($$SELECT * FROM (VALUES (1, 'a', 0), (2, 'b', 0), (3, NULL, 1)) t(id, label, x)$$, 1, folds => 2);

SELECT fit_refuses($$SELECT id, label, x::float8[] FROM (VALUES (1, 'a', '{1e290,0}'), (2, 'a', '{0,1e290}'),
                                                                (3, 'b', '{1e-290,0}')) t(id, label, x)$$,
                   '22003', '%too large for double precision%', 'centroids whose scores overflow', NULL, NULL, '{"neighbors": 0}');

SELECT * FROM finish();
