-- Columns, labels and numbers as people really have them give the clean result, or an error.
\ir prelude.psql
SELECT plan(56);

CREATE EXTENSION citext;
CREATE VIEW modes AS SELECT jsonb_build_object('execution', mode) AS execution FROM unnest('{memory,scan}'::text[]) mode;
CREATE FUNCTION labels_of(label text, options jsonb DEFAULT '{}') RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(name, '|' ORDER BY name COLLATE "C")
        FROM nnmf.components(nnmf.fit(format('SELECT id, body, %s FROM messages', label), NULL, 'centroid', options)));
CREATE FUNCTION option(m nnmf.model, key text) RETURNS text LANGUAGE sql RETURN (SELECT options ->> key FROM nnmf.info(m));

SELECT is(labels_of(label, execution), wanted, format('%s, with %s', description, execution))
FROM modes,
     (VALUES ($$CASE WHEN id > 200 THEN repeat(' ', id % 2) ELSE theme END AS label$$, 'card|parcel', 'a blank label is NULL'),
             ($$repeat(U&'\00A0', id % 2) || theme || repeat(E' \r', id % 3) AS label$$, 'card|parcel|password|refund', 'spaces around a label go'),
             ($$(CASE WHEN id % 5 = 0 THEN upper(theme) ELSE theme END)::citext AS label$$, 'card|parcel|password|refund', 'citext ignores case'),
             ($$(CASE WHEN id > 50 THEN 'a' ELSE 'A' END) COLLATE "C" AS label$$, 'A|a', 'COLLATE "C" keeps cases apart'),
             ($$theme AS "Label "$$, 'card|parcel|password|refund', 'the column label may have any case')) v(label, wanted, description);
SELECT refuses(format($$SELECT labels_of('CASE WHEN id = 7 THEN ''Card'' ELSE theme END AS label', %L)$$, execution), '22000',
               '%"_ard" and "_ard" differ only in case%COLLATE "C"%', format('labels that differ in case are named, with %s', execution))
FROM modes;
SELECT is(recall, 1::float8, 'evaluate reads labels as a fit does')
FROM nnmf.evaluate(nnmf.fit('SELECT id, body, theme AS label FROM messages'), $$SELECT id, body, theme || ' ' AS label FROM messages$$)
WHERE label IS NULL;
SELECT ok(nnmf.fit('SELECT doc, term AS "Term", n FROM counts', 2) = nnmf.fit('counts', 2), 'the column term may have any case');

CREATE TABLE people AS
SELECT id, 20 + 50 * (id % 2) + noise(id) AS age, 1e4 + 9e4 * noise(id, 1) AS income, 1 + 3 * (1 - id % 2) AS visits
FROM generate_series(1, 200) id;

SELECT fit_refuses(source, '42804', pattern, format('%s, with %s', description, execution), options => execution::text)
FROM modes,
     (VALUES ('SELECT age, income, visits FROM people', '%first column, "age"%', 'a measurement is not taken for the id'),
             ('SELECT id + 1000 AS n, visits, id AS person_id FROM people', '%"person_id"%', 'an id is not taken for a measurement'),
             ('SELECT id, income::text FROM people', '%"income" holds numbers%', 'amounts are not taken for words'),
             ($$SELECT id, body, to_char(id * 17.5, '"€"9G999D99') AS amount FROM messages$$, '%"amount" holds numbers%',
              'amounts beside text are not taken for words')) v(source, pattern, description);

SELECT is((option(m, 'weighting'), (SELECT nnmf.nmi(nnmf.assign(m, ARRAY[age, income, visits]), id % 2) > 0.9 FROM people))::text, '(scale,t)',
          format('income does not drown age, with %s', execution))
FROM modes, nnmf.fit('people', 2, NULL, execution) m;
SELECT near((nnmf.reconstruct(m, nnmf.project(m, '{70,50000,1}')))[2], 50000, 'scaled columns are reconstructed in their own units', 500)
FROM nnmf.fit('people', 3) m;
SELECT is(option(nnmf.refit(nnmf.fit('people', 2), 'SELECT id, age, income / 1000 AS income, visits * 10 AS visits FROM people'), 'weighting'),
          'scale', 'a refit keeps the weighting that was chosen');

CREATE TABLE plays AS SELECT doc, term, ceil(5 / (noise(doc, length(term), ascii(right(term, 1))) + 1e-5) ^ 1.2) AS n FROM counts;

SELECT is(option(nnmf.fit('plays', 4, NULL, execution), 'weighting'), 'log_tfidf', format('long-tailed counts are damped, with %s', execution))
FROM modes;
SELECT is(option(nnmf.fit(source, 2, NULL, options::jsonb), 'weighting'), 'none', format('%s with %s is not weighted', source, options))
FROM (VALUES ('counts', '{}'), ('plays', '{"weighting": "none"}'), ('plays', '{"loss": "kl"}'), ('people', '{"missing": "ignore"}'),
             ('SELECT doc, term, n / 1000 FROM plays', '{}'), ('SELECT id, ARRAY[age, income] FROM people', '{}')) v(source, options);

CREATE TABLE rated AS
SELECT person, film AS feature, 1 + floor(5 * noise(person, film, 1)) AS stars
FROM generate_series(1, 200) person, generate_series(1, 150) film WHERE noise(person, film) < 0.06;

SELECT cmp_ok((SELECT max(stars) FROM (SELECT sum(weight * score) AS stars FROM nnmf.scores(m, 'rated') JOIN nnmf.basis(m) USING (component)
                                       GROUP BY id, feature) p), '<', 12::float8, method || ' predicts stars near their scale')
FROM unnest('{hals,anls}'::text[]) method, nnmf.fit('rated', 5, method, '{"missing": "absent"}') m;
SELECT is(option(nnmf.fit('rated', 2, NULL, '{"missing": "absent", "l2_scores": 0}'), 'l2_scores'), '0', 'a given l2_scores of 0 holds');

SELECT is(array_agg(rank) FILTER (WHERE best), '{4}', 'three large samples do not decide the rank')
FROM nnmf.choose_rank('SELECT doc, term, n * CASE WHEN doc <= 3 THEN 1000 ELSE 1 END FROM counts', '{1,2,4,8}', options => '{"weighting": "none"}');
SELECT is(count(*) FILTER (WHERE best), 0::bigint, 'of useless ranks, none is best')
FROM nnmf.choose_rank($$SELECT i, 'w' || i % 97 || ' v' || i % 89 || ' u' || i % 83 FROM generate_series(1, 1033) i$$, '{5,10}', 'hals');

SELECT lives_ok($$SELECT nnmf.fit($q$SELECT i, jsonb_build_object('k' || i % 5, 1, 'b', 1e-300, 'c' || i % 2, 1), (i = 1)::int AS w
                                     FROM generate_series(1, 50) i$q$, 2, 'mixture', '{"sample_weight": "w", "execution": "scan"}')$$,
                'a sample that its component dwarfs does not damage a scan');

SELECT is(top_features[1], word, format('the seed word "%s" is not dropped', word))
FROM unnest('{down,404}'::text[]) word,
     nnmf.components(nnmf.fit(format($$SELECT id, CASE WHEN id %% 10 = 0 THEN %L ELSE body END FROM messages$$, word), 5, 'mixture',
                              jsonb_build_object('seed_words', jsonb_build_object('outage', ARRAY[word])))) WHERE name = 'outage';
SELECT fit_refuses('SELECT id, body FROM messages', '22000', '%no sample has a seed word of "pets"%', 'a name whose seeds never occur is refused',
                   4, 'mixture', '{"seed_words": {"pets": ["zebra"]}}');

SELECT lives_ok($$SELECT nnmf.cross_validate('SELECT id, body || repeat('' zebra'', (id = 1)::int), theme AS label FROM messages', 5, 'hals',
                                             '{"seed_words": {"pets": ["zebra"]}}')$$, 'a fold may lack a seed word');

SELECT fit_refuses(format('SELECT id * 7 AS spent, age, id AS %I FROM people', name), '42804', '%does not look like an id%', name || ' is taken for the id')
FROM unnest('{CustomerID,Customer ID,customerId}'::text[]) name;
SELECT fit_refuses('SELECT id / 7.0 AS spent, ARRAY[age, 1] FROM people', '42804', '%does not look like an id%', 'a measurement before an array is refused');
SELECT lives_ok($$SELECT nnmf.fit('SELECT id AS customer, age, age > 40 AS has_id, age AS paid FROM people', 1, NULL, '{"weighting": "none"}')$$,
                'neither has_id nor paid is taken for an id');
SELECT fit_refuses(format('SELECT id, body, %s AS amount FROM messages', amount), '42804', '%"amount" holds numbers%', 'amounts such as ' || amount,
                   2, NULL, '{"keep_words": ["not"]}')
FROM unnest(ARRAY[$$id || ' EUR'$$, $$id || U&',50\00A0\20AC'$$, $$CASE WHEN id % 3 = 0 THEN 'NA' ELSE id::text END$$]) amount;

SELECT is(option(nnmf.fit('SELECT id, age, income * 1e3, income * 2e3 AS b, income * 3e3 AS c, income * 4e3 AS d FROM people', 2), 'weighting'),
          'scale', 'one column that is far smaller than all others is scaled');
SELECT cmp_ok((SELECT max(weight) FROM nnmf.features(nnmf.update(nnmf.fit('SELECT id, age, income, 0 AS bonus FROM people', 2),
                                                                 'SELECT id, age, income, 5000 AS bonus FROM people'), '{0,0,5000}')),
              '<', 2::float8, 'a column that was all zero gets its scale in an update');
SELECT lives_ok($$SELECT nnmf.refit(nnmf.fit('plays', 2), 'SELECT doc, term, n - 0.5 FROM plays')$$, 'a weighting that was chosen takes fractions later');

SELECT is((SELECT array_agg(name ORDER BY name COLLATE "C") FROM nnmf.components(nnmf.fit(
              $$SELECT id, body, (ARRAY['m²', 'm2', 'maße', 'masse', 'café', U&'cafe\0301', 'a b', U&'a\00A0b'])[1 + id % 8] AS label FROM messages$$))),
          '{a b,café,m2,masse,maße,m²}', 'labels that look the same are one, and those that look different stay apart');

SELECT * FROM finish();
