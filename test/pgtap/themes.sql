-- summarize and emerging.
\ir prelude.psql
SELECT plan(35);

CREATE TABLE texts AS
SELECT i AS id, format((ARRAY['How do I top up? Ref x%s', 'My Top-Up failed, x%s', 'I cannot top up, x%s',
                              'What is the exchange rate for x%s', 'The exchange rate was wrong. x%s', 'Exchange rates: x%s'])[1 + i % 6], i % 47) AS body
FROM generate_series(1, 240) i;
CREATE TABLE fitted AS SELECT nnmf.fit('texts', 2, 'mixture') AS m;
CREATE VIEW summary AS SELECT s.* FROM fitted, nnmf.summarize(m, 'texts') s;

SELECT set_eq('SELECT phrases[1] FROM summary', ARRAY['top up', 'exchange rate'], 'phrases are as people wrote them');
SELECT is_empty($$SELECT * FROM summary WHERE title NOT LIKE phrases[1] || '%'$$, 'a title begins with the first phrase');
SELECT results_eq('SELECT component, samples FROM summary', 'SELECT nnmf.assign(m, body), count(*) FROM fitted, texts GROUP BY 1 ORDER BY 1',
                  'samples are counted by assign');
SELECT is(count(DISTINCT body)::int, 6, 'examples are distinct members, with their ids')
FROM fitted, summary, unnest(example_ids, examples) e(id, body) JOIN (SELECT id::text, body FROM texts) t USING (id, body)
WHERE nnmf.assign(m, body) = component;
SELECT results_eq('TABLE summary', $$SELECT s.* FROM fitted, nnmf.summarize(m, 'SELECT * FROM texts ORDER BY noise(id)') s$$,
                  'the order of the rows makes no difference');
SELECT is(array_agg(title), '{same,"same (2)"}', 'a name is the title, and no two are equal')
FROM fitted, nnmf.summarize(nnmf.with_name(nnmf.with_name(m, 1, 'same'), 2, 'same'), 'texts');
SELECT is(max(length(examples[1])), 300, 'an example is cut at 300 characters')
FROM fitted, nnmf.summarize(m, $$SELECT 1, repeat('top up? é𝔸 ', 900)$$);
SELECT is(array_agg((samples, examples, title <> '')::text), '{"(0,{},t)","(0,{},t)"}', 'no rows')
FROM fitted, nnmf.summarize(m, 'SELECT * FROM texts LIMIT 0');
SELECT is(count(DISTINCT title)::int, rank, method || ' has a summary')
FROM methods, fit_by(method, 'SELECT id, body, theme AS label FROM messages', 3) m,
     LATERAL (SELECT rank FROM nnmf.info(m)) i, nnmf.summarize(m, 'SELECT id, body FROM messages') GROUP BY method, rank;

CREATE TABLE sparse AS SELECT nnmf.fit('counts', 4) AS m;
CREATE TABLE sparse_summary AS SELECT s.* FROM sparse, nnmf.summarize(m, 'counts') s;
SELECT is((phrases, examples, cardinality(example_ids))::text, (top_features, NULL::text[], 3)::text, 'without text, phrases are features')
FROM sparse_summary JOIN (SELECT c.* FROM sparse, nnmf.components(m, 3) c) c USING (component) WHERE component = 1;
SELECT near((SELECT coherence FROM sparse_summary WHERE component = 1), avg(ln(together * 600.0 / one / other) / -ln(together / 600.0))::float8,
            'coherence is the mean NPMI of the ten top features')
FROM sparse, nnmf.components(m, 10), unnest(top_features) a, unnest(top_features) b,
     LATERAL (SELECT count(*) FILTER (WHERE has_a) AS one, count(*) FILTER (WHERE has_b) AS other, count(*) FILTER (WHERE has_a AND has_b) AS together
              FROM (SELECT bool_or(term = a) AS has_a, bool_or(term = b) AS has_b FROM counts GROUP BY doc) docs) n
WHERE component = 1 AND a < b;
SELECT refuses($$SELECT nnmf.summarize(m, 'texts', 1001) FROM fitted$$, '54000', 'top can be at most 1000%', 'too many examples');
SELECT refuses($$SELECT nnmf.summarize(m, 'b') FROM fitted$$, '42804', '%cannot score a dense source%', 'another kind of source');

CREATE TABLE usual AS SELECT nnmf.fit('SELECT id, body FROM messages WHERE id % 2 = 0', 4, 'mixture') AS m;
CREATE TABLE week AS
SELECT id, body FROM messages WHERE id % 2 = 1 UNION ALL
SELECT 1000 + i, 'The app crashes. ' || (ARRAY['today', 'please help', 'this week', 'urgent'])[1 + i % 4] FROM generate_series(1, 30) i UNION ALL
SELECT 2000 + i, 'Voucher expired, ' || (ARRAY['today', 'please', 'help'])[1 + i % 3] FROM generate_series(1, 22) i;
SELECT results_eq($$SELECT phrases[1], samples, lift > 10, left(example_ids[1], 1) FROM usual, nnmf.emerging(m, 'week')$$,
                  $$VALUES ('app crashes', 30::bigint, true, '1'), ('voucher expired', 22, true, '2')$$, 'themes of unknown words emerge, the most marked first');
SELECT is(count(*)::int, 1, 'top limits the emerging themes') FROM usual, nnmf.emerging(m, 'week', 1);
SELECT is_empty(format('SELECT e.* FROM usual, nnmf.emerging(m, %L) e', source), description)
FROM (VALUES ('SELECT * FROM week WHERE id < 1000', 'usual rows give nothing'), ('SELECT * FROM week LIMIT 0', 'an empty source gives nothing')) v(source, description);
SELECT is(count(*)::int, 0, 'what has been learned is no longer new') FROM usual, nnmf.emerging(nnmf.update(m, 'week'), 'week');
SELECT is((phrases, samples, examples)::text, '({novel},100,)', 'a sparse model')
FROM sparse, nnmf.emerging(m, $$TABLE counts UNION ALL SELECT generate_series(1, 100), 'novel', 1$$);

\i test/promises/load.psql
SELECT is(phrases[1], 'voucher', 'format 1 tells its counts by its idf')
FROM format_1, nnmf.emerging(model, $$SELECT generate_series(1, 50), 'voucher'$$) WHERE name = 'document hals';
SELECT refuses($$SELECT nnmf.emerging(model, 'counts') FROM format_1 WHERE name = 'sparse hals'$$,
               '55000', '%Refit or refresh it once%', 'format 1 without an idf cannot tell what emerges');
SELECT refuses($$SELECT nnmf.emerging(nnmf.fit('b', 1), 'b')$$, '22023', '%not a dense one%', 'a dense model');

SELECT is(phrases[1], 'lost card', 'the end of a text is never part of a phrase')
FROM format('SELECT i, CASE i %% 2 WHEN 0 THEN %L ELSE %L END FROM generate_series(1, 20) i', 'card: lost card', 'card: lost') source,
     nnmf.summarize(nnmf.fit(source, 1), source) WHERE title !~ '\s$';
SELECT is_empty(format($$SELECT * FROM nnmf.emerging(%s, 'SELECT id, body FROM messages')$$, model), 'nothing emerges from old rows ' || description)
FROM (VALUES ($$nnmf.update(nnmf.fit('SELECT id, body FROM messages', 2, NULL, '{"max_features": 4}'), 'SELECT id, body FROM messages WHERE id % 40 = 0')$$, 'after an update'),
             ($$nnmf.fit('SELECT id, body FROM messages UNION ALL SELECT 0, ''salary''', 2, NULL, '{"max_features": 4, "keep_words": ["salary"]}')$$,
              'where a rare word was kept')) cases(model, description);
SET LOCAL nnmf.max_memory = '16MB';
SELECT lives_ok($$SELECT nnmf.emerging(nnmf.fit('SELECT id, body FROM messages', 2), 'SELECT i, ''card '' || md5(i::text) FROM generate_series(1, 60000) i')$$,
                'short rows of rare words are drawn within the limit');
SELECT refuses($$SELECT nnmf.emerging(nnmf.fit('SELECT id, body FROM messages', 2), 'SELECT least(i, 5000), repeat(''card '', 400) FROM generate_series(1, 5001) i')$$,
               '22000', '%"5000"%more than once%', 'a repeated id is found among rows that were not drawn');
RESET nnmf.max_memory;

SELECT * FROM finish();
