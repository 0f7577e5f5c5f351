-- Sources are scored in batches, and scans take mixtures and weights.
\ir prelude.psql
SELECT plan(32);

CREATE TABLE once AS TABLE messages;
CREATE TABLE many AS
SELECT id + 400 * n AS id, body || ' x' || (id + 400 * n) % 9001 AS body, theme AS label FROM once, generate_series(0, 149) n
ORDER BY hashint4(id + 400 * n);
CREATE TABLE terms AS SELECT id, string_to_table(body, ' ') AS term FROM many ORDER BY 2;
CREATE TABLE fitted AS
SELECT nnmf.fit('SELECT id, body, theme AS label FROM messages', options => '{"neighbors": 0}') AS words,
       nnmf.fit('SELECT * FROM terms WHERE id <= 400', 2) AS sparse, nnmf.fit('b', 2) AS dense;

CREATE FUNCTION digest(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format('SELECT md5(array_agg(r)::text) FROM fitted, nnmf.%s r', call) INTO result;
    RETURN result;
END $$;
CREATE TABLE calls AS
SELECT call, digest(call) AS whole
FROM unnest(ARRAY[$$scores(words, 'many')$$, $$predict(words, 'many')$$, $$evaluate(words, 'many')$$, $$summarize(words, 'many')$$,
                  $$scores(sparse, 'terms')$$, $$scores(sparse, 'SELECT point(id, 0), term FROM terms')$$,
                  $$scores(dense, 'SELECT id::text, ARRAY[id % 7, 1, id % 3] FROM many')$$]) call;

SET LOCAL nnmf.max_memory = '8MB';
SET LOCAL work_mem = '256kB';
SELECT is(digest(call), whole, 'the same rows in the same order, within 8MB: ' || call) FROM calls;
SELECT is(count(*)::int, 0, 'ids come in their order')
FROM fitted, nnmf.predict_as(words, 'many', 0) WITH ORDINALITY p(id, label, share, place) WHERE id <> place;
SELECT is(phrases[1], 'voucher', 'emerging draws what there is room for')
FROM (SELECT nnmf.fit('SELECT id, body FROM messages', 2) AS m) f,
     nnmf.emerging(m, $$SELECT id, CASE WHEN id % 9 = 0 THEN 'voucher' ELSE regexp_replace(body, ' x\d+', '') END FROM many$$, 1);
SELECT refuses(format($$SELECT count(*) FROM fitted, nnmf.%s(words, 'TABLE many UNION ALL (TABLE many LIMIT 1)')$$, name),
               '22000', 'sample "%" is in the source more than once%', name || ' finds an id that two batches have')
FROM unnest('{scores,predict,evaluate,summarize}'::text[]) name;

-- Too little for a start from the subsample, so that a mixture starts from passes of a factorization.
CREATE TABLE plain AS SELECT id, regexp_replace(body, ' x\d+', '') AS body FROM many WHERE id <= 20000;
SET LOCAL nnmf.max_memory = '4MB';
CREATE TABLE scanned AS
SELECT nnmf.fit('plain', 4, 'mixture', '{"execution": "scan", "seed_words": {"post": ["courier"]}}') AS m;
SELECT is((pairings(m), nnmf.assign(m, 'depot'), n_samples, converged)::text, '(4,1,20000,t)', 'a mixture fits by scan, with its seeds')
FROM scanned, nnmf.info(m);
SELECT is(count(*)::int, 4, 'a refit of a scanned mixture keeps its components') FROM scanned, nnmf.compare(m, nnmf.refit(m, 'plain', NULL, '{"fixed": [2]}')) WHERE component = previous AND similarity > 0.99;
RESET nnmf.max_memory;
SELECT is(pairings(nnmf.update(m, 'SELECT id, body FROM messages')), 4, 'an update of a scanned mixture keeps its themes') FROM scanned;
SELECT near(max(abs(a.weight - b.weight)), 0, 'a scanned mixture has the components of the fit in memory', 0.01)
FROM scanned, nnmf.basis(m) a JOIN nnmf.basis(nnmf.fit('plain', 4, 'mixture', '{"seed_words": {"post": ["courier"]}}')) b USING (component, feature)
WHERE component = 1;
SELECT near(scan.objective / memory.objective, 1, 'a scanned mixture has the objective of the fit in memory', 1e-3)
FROM nnmf.info(nnmf.fit('counts', 4, 'mixture')) memory, nnmf.info(nnmf.fit('counts', 4, 'mixture', '{"execution": "scan"}')) scan;

SELECT is(((SELECT count(*) FROM nnmf.compare(memory, scan) WHERE similarity > 0.9999),
           ARRAY(SELECT (feature, samples, idf)::text FROM nnmf.vocabulary(scan)) = ARRAY(SELECT (feature, samples, idf)::text FROM nnmf.vocabulary(memory)))::text,
          '(4,t)', format('%s takes weights by scan: %s', method, left(source, 20)))
FROM (SELECT method FROM methods WHERE takes(method, 'shard')) scanning,
     unnest(ARRAY['SELECT id, body, theme AS label, id % 5 * 2.5 AS n FROM messages', 'SELECT doc, term, doc % 4 AS label, doc % 3 AS n FROM counts']) source,
     fit_by(method, source, 4, '{"sample_weight": "n"}') memory,
     fit_by(method, source, 4, '{"sample_weight": "n", "execution": "scan"}') scan;
SELECT near(weight, 1, 'the heavy row decides the component', 1e-4)
FROM nnmf.basis(nnmf.fit('SELECT * FROM (VALUES (1, 1, 0, 900), (2, 0, 1, 10), (3, 0, 1, 10)) v(id, a, b, numbers)', 1, NULL,
                         '{"sample_weight": "numbers", "execution": "scan"}')) WHERE feature = 'a';
SELECT fit_refuses(format('SELECT id, x, %s AS n FROM b', weight), state, pattern, 'a scan refuses the weight ' || weight, 1, NULL,
                   '{"sample_weight": "n", "execution": "scan"}')
FROM (VALUES ('NULL::int', '22004', '%NULL sample_weight%'), ('-1', '22003', '%negative sample_weight%'), ('0', '22000', '%sample_weight 0%')) v(weight, state, pattern);

SELECT refuses($$SELECT nnmf._scan_row('', 1)::text$$, '0A000', '%must go straight%', 'the argument for Citus is no value');
SELECT refuses($$SELECT nnmf._scan_rows('x')$$, '0A000', '%must go straight%', 'the aggregate for Citus refuses any argument but its own');

SELECT * FROM finish();
