-- The text of reports about rows. test/report looks at them in a browser.
\ir prelude.psql
SELECT plan(25);

CREATE FUNCTION occurrences(page text, pattern text) RETURNS int LANGUAGE sql
RETURN (SELECT count(*) FROM regexp_matches(page, pattern, 'g'));

-- Three themes are spread evenly over 100 days, and all refunds come in the last ten.
CREATE TABLE dated AS
SELECT id, body, date '2025-01-01' + CASE theme WHEN 'refund' THEN 90 + id % 10 ELSE id % 100 END AS day FROM messages;
CREATE TABLE topics AS SELECT nnmf.fit('SELECT id, body FROM messages', 4, 'mixture') AS m;
CREATE TABLE pages AS SELECT nnmf.report_on(m, 'dated', '{"time": "day", "title": "Q1 <b>"}') AS page FROM topics;

SELECT is(occurrences(page, '<article id'), 4, 'a card for each topic') FROM pages;
SELECT is(occurrences(page, '100 rows, 25.0% of all'), 4, 'each card has its count of rows') FROM pages;
SELECT ok(bool_and(strpos(page, title) > 0 AND strpos(page, examples[1]) > 0), 'each card has its title and examples')
FROM pages, topics, nnmf.summarize(m, 'SELECT id, body FROM dated');
SELECT is(ARRAY(SELECT (regexp_matches(page, 'class="rising"><h4><a href="#c(\d+)', 'g'))[1]::int), ARRAY[nnmf.assign(m, 'refund')],
          'only the topic that rises is listed as rising') FROM pages, topics;
SELECT ok(page LIKE '%<title>Q1 &#60;b&#62;</title>%' AND page NOT LIKE '%Q1 <b>%', 'a title stays text') FROM pages;
SELECT alike(nnmf.report(m, '{"title": "Q1"}'), '%<title>Q1</title>%', 'report takes a title') FROM topics;
SELECT is(nnmf.report_on(m, 'SELECT id, body, day::timestamp + ''5h'' AS day FROM dated ORDER BY id DESC', '{"time": "day", "title": "Q1 <b>"}'), page,
          'timestamps count by their day, in any order') FROM topics, pages;
SET LOCAL nnmf.max_memory = '8MB';
SELECT alike(nnmf.report_on(m, 'SELECT id * 1000 + i, body FROM dated, generate_series(1, 200) i'), '%<dd>80,000</dd>%',
             'report_on works in batches') FROM topics;
RESET nnmf.max_memory;

SELECT ok(page ~ '</html>$' AND page !~* '[^a-z](nan|inf(inity)?)[%", ]', description || ': a whole page with finite coordinates')
FROM topics, (VALUES ('no rows', 'SELECT * FROM dated WHERE false'), ('one day', 'SELECT id, body, current_date AS day FROM dated'),
                     ('no known word', 'SELECT id, ''zzz'', day FROM dated'), ('no dates', 'SELECT id, body, NULL::date AS day FROM dated'),
                     ('far dates', 'SELECT id, body, (''{infinity,0001-01-01,9999-01-01}''::date[])[1 + id % 3] AS day FROM dated')) v(description, source),
     nnmf.report_on(m, source, '{"time": "day"}') page;

-- Ten rows about cards are labelled as parcels.
CREATE TABLE routers AS
SELECT nnmf.report_on(nnmf.fit('SELECT id, body, theme AS label FROM messages', NULL, method),
                      $$SELECT id, body, CASE WHEN id <= 10 THEN 'parcel' ELSE theme END AS label FROM messages$$) AS page, method
FROM unnest('{linear,centroid}'::text[]) method;
SELECT alike(page, '%Rows classified rightly</dt><dd>97.5_</dd>%', method || ': the share of right answers') FROM routers;
SELECT matches(page, 'parcel</bdi> <small>taken for</small> <bdi[^>]*>card</bdi></h4><p>10 rows', method || ': the confusion') FROM routers;

SELECT is(nnmf.report_on(NULL, 'dated'), NULL, 'no model has no report');
SELECT refuses(format('SELECT nnmf.report_on(m, %L, %L) FROM topics', 'dated', options), state, pattern, options)
FROM (VALUES ('{"time": "when"}', '22023', '%no column "when"%'), ('{"time": "id"}', '42804', '%"id"%'),
             ('{"title": 1}', '22023', '%"title"%'), ('{"tim": "day"}', '22023', 'unknown option "tim"%')) v(options, state, pattern);

SELECT ok(page LIKE '%class="rising"%' AND page LIKE '%<dt>To</dt><dd>10&nbsp;Apr&nbsp;2025%' AND page LIKE '%another date or none</dt><dd>8<%',
          'rows dated ' || stray || ' are counted, and hide no rise')
FROM topics, unnest('{2025-09-01,9999-12-31,1970-01-01}'::date[]) stray,
     nnmf.report_on(m, format('SELECT id, body, CASE WHEN id <= 8 THEN %L ELSE day END AS day FROM dated', stray), '{"time": "day"}') page;

SELECT * FROM finish();
