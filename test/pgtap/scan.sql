-- "execution": "scan" on one server, against the fit in memory.
\ir prelude.psql
SELECT plan(131);

CREATE TABLE samples AS
SELECT doc AS id, 'class ' || doc % 4 AS label, jsonb_object_agg(term, n) AS object,
       string_agg(repeat(term || ' ', n), '') AS body,
       ARRAY(SELECT coalesce(c.n, 0) FROM generate_series(1, 60) word
             LEFT JOIN counts c ON (c.doc, c.term) = (counts.doc, 'w' || word) ORDER BY word) AS x
FROM counts GROUP BY doc;
INSERT INTO samples VALUES (601), (602);

CREATE TABLE forms AS
SELECT format('SELECT id, %s FROM samples', columns) AS source,
       format('SELECT id, label, %s FROM samples', columns) AS labelled
FROM unnest(ARRAY['body', 'body, ''Title''::varchar', 'to_tsvector(''simple'', body)', 'object', 'x',
                  'x[1] a, x[2]::numeric b, x[3]::real c, x[4] d, x[5] e, x[6] f']) columns
UNION ALL VALUES ('TABLE counts ORDER BY n', 'SELECT *, doc % 4 AS label FROM counts');

CREATE FUNCTION scan(source text, rank int, options jsonb DEFAULT '{}') RETURNS nnmf.model LANGUAGE sql
RETURN nnmf.fit(source, rank, CASE WHEN rank IS NULL THEN 'centroid' END, options || '{"execution": "scan"}');
CREATE FUNCTION facts(m nnmf.model) RETURNS text LANGUAGE sql
RETURN (SELECT (method, kind, shape, rank, n_samples, n_features, n_nonzeros, n_empty_samples)::text FROM nnmf.info(m));
CREATE FUNCTION error(m nnmf.model) RETURNS float8 LANGUAGE sql RETURN (SELECT error FROM nnmf.info(m));

CREATE TABLE pairs AS
SELECT source AS name, nnmf.fit(source, 4) AS held, scan(source, 4) AS scanned FROM forms
UNION ALL
SELECT labelled, nnmf.fit(labelled, method => 'centroid'), scan(labelled, NULL) FROM forms
UNION ALL
SELECT options::text, nnmf.fit(source, 4, NULL, options), scan(source, 4, options)
FROM (VALUES ('counts', '{"weighting": "tfidf", "max_features": 40}'::jsonb), ('counts', '{"min_df": 110, "max_df": 0.21}'),
             ('counts', '{"sample_weighting": "ncw"}'), ('counts', '{"l1_basis": 0.01, "l1_scores": 0.05, "l2_scores": 0.02}'),
             ('SELECT id, body FROM samples', '{"ngrams": 2, "stop_words": ["w1"]}'),
             ('SELECT doc, term, n - 2 FROM counts', '{"negatives": "allow"}'),
             ('SELECT doc, term, n - 2 FROM counts', '{"negatives": "clip"}')) v(source, options);

SELECT is(facts(scanned), facts(held), name || ': the same matrix') FROM pairs;
SELECT near(error(scanned) / error(held), 1, name || ': the same error', 0.002) FROM pairs;
SELECT ok(scanned::text::nnmf.model = scanned, name || ': a valid model') FROM pairs;
SELECT near(max(abs(coalesce(s.weight - h.weight, 1))), 0, name || ': the same centroids')
FROM pairs, nnmf.basis(held) h LEFT JOIN nnmf.basis(scanned) s USING (feature, component)
WHERE name ~ 'label' GROUP BY name;

SELECT near(sqrt(sum((coalesce(n, 0) - y) ^ 2)), error(m), 'the error is that of the stored factors')
FROM scan('counts', 4) m,
     LATERAL (SELECT id::int AS doc, feature AS term, sum(weight * score) AS y
              FROM nnmf.basis(m) JOIN nnmf.scores(m, 'counts') USING (component) GROUP BY 1, 2) fitted
     LEFT JOIN counts USING (doc, term)
GROUP BY m;
SELECT is(ARRAY(SELECT DISTINCT display FROM nnmf.basis(m) ORDER BY 1), '{parcels,refunded}', 'the commonest spelling shows')
FROM scan($$VALUES (1, 'Refunded parcels'), (2, 'refunded parcel'), (3, 'refunds parcels')$$, 1) m;
SELECT is(nnmf.classify(scanned, 'w1 w5 w9'), 'class 1', 'a labelled model classifies')
FROM pairs WHERE name = 'SELECT id, label, body FROM samples';

SELECT near(relative_error, 0, 'an exact fit of ' || source, 1e-5)
FROM (VALUES ('b', 2), ('TABLE b_terms;', 2), ('TABLE b -- all', 2), (arrays('{5}'), 1),
             (arrays('{1,2,0}', '{3,6,0}', '{0,0,0}'), 1), (arrays('{1,2,3}', '{2,4,6}', '{3,6,9}'), 3)) v(source, k),
     nnmf.info(scan(source, k));
SELECT near(worst_match(scan('b', 2), scan(format('SELECT id, feature, value * %s::float8 FROM b_terms', scale), 2)),
            1, 'the same basis at a scale of ' || scale)
FROM unnest('{1e-170,1e-12,1e12,1e170}'::text[]) scale;

-- More than fits: the start has only a part of the samples, and a pass has many batches.
CREATE TABLE large AS
SELECT id, CASE WHEN id % 10000 = 0 THEN 'rare' ELSE 'class ' || id % 4 END AS label,
       (SELECT jsonb_object_agg(CASE WHEN i < 10 THEN id % 4 * 15 + abs(hashint4(id * 16 + i) % 20) ELSE -id END, 1 + i % 3)
        FROM generate_series(1, 10) i) AS x
FROM generate_series(1, 90000) id;
CREATE TABLE parted (LIKE large) PARTITION BY HASH (id);
CREATE TABLE part_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE large;
ANALYZE large, parted;
CREATE TABLE whole AS SELECT nnmf.fit('SELECT id, x FROM large', 4, NULL, '{"max_features": 65}') AS held;

SET nnmf.max_memory = '32MB';
SELECT fit_refuses('SELECT id, x FROM large', '53200', '%"execution": "scan"%', 'the memory limit hints at scan', 4);
CREATE TABLE bounded AS
SELECT source, scan(source, 4, '{"max_features": 65}') AS scanned
FROM unnest(ARRAY['SELECT id, x FROM large', 'SELECT id, x FROM parted',
                  'SELECT id, key AS feature, value::int FROM large, jsonb_each(x)']) source;
SELECT lives_ok($$SELECT scan('SELECT repeat(md5(id::text), 6), id % 3 AS a, id % 5 AS b FROM large', 2)$$, 'long ids count against the limit');
CREATE TABLE stratified AS SELECT scan('large', NULL, '{"max_features": 65, "neighbors": 10}') AS m;
SET nnmf.max_memory = '64MB';
SELECT lives_ok($$SELECT scan('SELECT id, id % 4 AS part, array_fill(id % 7, ''{100}'') FROM large', 1, '{"shard": "part"}')$$,
                'the batches of shard values that take turns count against the limit');
RESET nnmf.max_memory;
SELECT near(count(*), 50000, 'with more labels than room, some keep a neighbour', 1)
FROM scan('SELECT id, id AS label, 1 + id % 3 AS a, id % 5 AS b FROM large WHERE id <= 60000', 1, '{"neighbors": 10}') m,
     nnmf.neighbors(m, '{1,1}', 100000);
SELECT near(relative_error, 0, 'a pruned feature does not set the scale', 1e-5)
FROM nnmf.info(scan($$VALUES (1, '{"big": 1e170, "a": 1}'::jsonb), (2, '{"big": 1e170, "b": 2}')$$, 2, '{"max_df": 0.9}'));

SELECT is(facts(scanned), facts(held), source || ': of 90,000 features, the common ones are found') FROM bounded, whole;
SELECT near(error(scanned) / error(held), 1, source || ': within the limit, the same error', 0.002) FROM bounded, whole;

CREATE TABLE kept AS
SELECT label, count(*) AS n FROM stratified, nnmf.neighbors(m, '{"1": 1}', 100000) GROUP BY label;
SELECT cmp_ok(sum(n), '<=', 50000::numeric, 'a labelled model keeps a bounded sample') FROM kept;
SELECT is((SELECT n FROM kept WHERE label = 'rare'), 9::bigint, 'the bounded sample has all of a rare label');
SELECT cmp_ok(max(n) - min(n), '<', 10::bigint, 'the bounded sample has the common labels in proportion') FROM kept WHERE label <> 'rare';

-- Lineage.
SELECT count(*) AS created FROM nnmf.create_model('scanned', 'counts', 4, options => '{"execution": "scan"}') \gset
SELECT nnmf.set_name('scanned', 2, 'billing') \gset
DELETE FROM counts WHERE doc % 4 = 1 AND doc > 200;
SELECT is(n_samples, 500::bigint, 'a named model refreshes by scan') FROM nnmf.refresh('scanned');
SELECT ok(bool_and(component = previous AND status = 'kept'), 'a refresh by scan keeps the components'' numbers')
FROM nnmf.compare(nnmf.load('scanned', 1), nnmf.load('scanned'));
SELECT is(name, 'billing', 'a refresh by scan keeps the components'' names') FROM nnmf.components(nnmf.load('scanned')) WHERE component = 2;
SELECT is((rank, options ->> 'execution')::text, '(5,scan)', 'a model from memory can be refitted by scan')
FROM nnmf.info(nnmf.refit(nnmf.fit('counts', 4), 'counts', 5, '{"execution": "scan"}'));
SELECT is((iterations, converged)::text, '(3,f)', 'max_iterations counts the solving passes')
FROM nnmf.info(scan('counts', 4, '{"tolerance": 0, "max_iterations": 3}'));

SELECT fit_refuses(source, state, pattern, 'a scan refuses ' || source, rank, NULL, '{"execution": "scan"}')
FROM (VALUES (arrays('{1,2}', '{1,NULL}'), 1, '22004', '%sample "2"%position 2%'),
             (arrays('{1,2}', '{NaN,1}'), 1, '22003', '%sample "2"%NaN%'),
             (arrays('{1,2}', '{-1,1}'), 1, '22003', '%sample "2"%negative%'),
             (arrays('{1,2}', '{1,2,3}'), 1, '2202E', '%sample "2"%'),
             (arrays('{0,0}'), 1, '22000', 'no features%'),
             ('SELECT NULL::int, 1', 1, '22004', '%id%'),
             ('SELECT * FROM b WHERE false', 1, '22000', '%no rows%'),
             ($$VALUES (1, 'it is not the'), (2, ''), (3, NULL)$$, 1, '22000', '%4 stop words%'),
             ('b', 4, '22023', '%largest valid rank is 3%'),
             ('b', 1001, '54000', '%at most 1000%'),
             ('SELECT *, NULL::text AS label FROM b', NULL, '22023', '%needs labels%'),
             ('SELECT id, x FROM large TABLESAMPLE bernoulli (20)', 1, '22000', '%changed between passes%'),
             ('SELECT 1' || repeat($$, text 'word'$$, 97), 1, '54000', '%96 text columns%'),
             ('DELETE FROM b RETURNING *', 1, '22023', '%read-only%')) v(source, rank, state, pattern);

CREATE SCHEMA other;
CREATE TABLE other.counts AS SELECT 1 AS doc, 2 AS term, 3 AS n;
SELECT fit_refuses($$SELECT * FROM counts WHERE set_config('search_path', 'other, public', true) IS NOT NULL$$, '42804',
                   '%changed its columns%', 'a source that is planned anew with other types', options => '{"execution": "scan"}');

SELECT fit_refuses(source, '22023', pattern, format('%s refuses %s', method, options), 1, method, options)
FROM (VALUES ('b', 'anls', '{"execution": "scan"}', '%"scan"%"anls"%'),
             ('b', 'hals', '{"execution": "scan", "loss": "kl"}', '%"scan"%"kl"%'),
             ('b', 'hals', '{"execution": "scan", "missing": "ignore"}', '%"scan"%"missing"%'),
             ('SELECT *, 1 AS s FROM b', 'hals', '{"shard": "s"}', '%"shard"%"execution"%'),
             ('b', 'hals', '{"execution": "scan", "shard": "s"}', '%no column "s"%'),
             ('SELECT *, 1 AS s FROM b_terms', 'hals', '{"execution": "scan", "shard": "s"}', '%term table%jsonb%'))
    v(source, method, options, pattern);
SELECT refuses(format($$SELECT nnmf.%s, options => '{"execution": "scan"}')$$, call), '22023', '%"scan"%', call)
FROM unnest(ARRAY[$$choose_rank('b', '{1}'$$, $$cross_validate('SELECT id, label, x FROM samples'$$,
                  $$cross_predict('SELECT id, label, x FROM samples'$$, $$factorize(ARRAY[[1, 2]], 1$$]) call;

SELECT is(facts(scan('SELECT id, x, id % 3 AS "a ""b""; --" FROM b', 2, '{"shard": "a \"b\"; --"}')),
          facts(nnmf.fit('b', 2)), 'the shard column is set aside, whatever its name');
CREATE TABLE twins AS SELECT round(doc % 2, doc % 4 / 2) AS id, term, n FROM counts;
SELECT is(facts(scan('twins', 2)), facts(nnmf.fit('twins', 2)), 'ids such as 1 and 1.0 are told apart as in memory');
SELECT refuses($$SELECT nnmf._scan('\x00', 1, 'text'::text)$$, '22P03', 'nnmf scan state is damaged%', 'a request that is none');
SELECT refuses($$SELECT nnmf._scan_combine('\x00', '\x00')$$, '0A000', '%part of the aggregate%', 'a part of the aggregate alone');

SELECT * FROM finish();
