-- What a report says of groups, measures and periods.
\ir prelude.psql
SELECT plan(41);

CREATE TABLE topics AS SELECT nnmf.fit('SELECT id, body FROM messages', 4, 'mixture') AS m;

CREATE FUNCTION page(source text, options jsonb) RETURNS text LANGUAGE sql
RETURN (SELECT nnmf.report_on(m, source, options) FROM topics);
CREATE FUNCTION topic(theme text) RETURNS int LANGUAGE sql RETURN (SELECT nnmf.assign(m, theme) FROM topics);
CREATE FUNCTION cards(page text, kind text) RETURNS int[] LANGUAGE sql
RETURN ARRAY(SELECT (regexp_matches(page, format('class="%s"><h4><a href="#c(\d+)', kind), 'g'))[1]::int);
CREATE FUNCTION plain(page text) RETURNS text LANGUAGE sql
RETURN regexp_replace(regexp_replace(page, '<a href="#c(\d+)">(?:(?!</a>).)*</a>', '[\1]', 'g'), '(?:<[^>]*>|\s)+', ' ', 'g');

-- Parcels get about two stars, and all else about four. Most rows of the shop are about refunds.
-- No two means are equal and none ends in half a digit, where rounding would decide.
CREATE TABLE rated AS
SELECT id, body, theme, CASE theme WHEN 'parcel' THEN 1 ELSE 3 END + floor(3 * noise(id, 3))::int AS stars,
       CASE WHEN noise(id, 8) < CASE theme WHEN 'refund' THEN 0.7 ELSE 0.1 END THEN 'Shop' ELSE 'Bank' END AS product,
       noise(id, 9) AS chance, floor(5 * noise(id, 10))::int AS lot
FROM messages;
CREATE TABLE pages AS SELECT page('SELECT id, body, stars, product FROM rated', '{"by": "product", "measure": "stars"}');

SELECT is(cards(page, 'pulling'), ARRAY[topic('parcel')], 'only the topic with few stars pulls the mean down') FROM pages;
SELECT alike(plain(page), format('%%%s on average in 100 rows. Without them the mean would be %s, not %s.%%',
                                 round(avg(stars) FILTER (WHERE theme = 'parcel'), 2),
                                 round(avg(stars) FILTER (WHERE theme <> 'parcel'), 2), round(avg(stars), 2)),
             'its figures are those of avg')
FROM pages, rated GROUP BY page;
SELECT near(substring(plain(page), format('\[%s\] 100 %s &plusmn;([\d.]+)', topic(theme), round(avg(stars), 2)))::float8,
            1.984 * stddev(stars) / 10, theme || ' has its mean and Student''s interval', 0.012)
FROM pages, rated GROUP BY page, theme;
SELECT alike(plain(page), format('%%Shop %s rows, with a mean of %s %%Elsewhere [%s] %s\%% %%', count(*), round(avg(stars), 2),
                                 topic('refund'), round(100 * avg((theme = 'refund')::int)::float8)),
             'a group has its mean, and the topic that is commoner in it')
FROM pages, rated WHERE product = 'Shop' GROUP BY page;
SELECT alike(plain(page), format('%%Pulled down most by [%s]: %s in %s rows%%', topic('parcel'), round(avg(stars), 2), count(*)),
             'a group has the topic that pulls it down, with the mean that it has there')
FROM pages, rated WHERE product = 'Bank' AND theme = 'parcel' GROUP BY page;
SELECT ok(page NOT LIKE '%class="pulling"%' AND page NOT LIKE '%class="group"%' AND page LIKE '%none of 5%', 'chance is no finding')
FROM page('SELECT id, body, chance, lot FROM rated', '{"by": "lot", "measure": "chance"}');
SELECT is((SELECT count(*) FROM regexp_matches(page, 'class="pull(?:ed|ing)"', 'g')), 0::bigint, 'nor is chance in ' || description)
FROM (VALUES ('a rare failure', 'noise(id * 30 + i, 11) > 0.005'), ('a long tail', '-1 / (0.0001 + noise(id * 30 + i, 11))')) v(description, x),
     page(format($$SELECT id * 30 + i AS id, body, id %% 20 AS lot, %s AS x
                   FROM messages, generate_series(0, 29) i WHERE theme = 'card' OR i < 1$$, x), '{"by": "lot", "measure": "x"}');
SELECT is(cards(page($$SELECT id, body, theme <> 'parcel' OR id % 5 > 0 AS ok FROM rated$$, '{"measure": "ok"}'), 'pulling'),
          ARRAY[topic('parcel')], 'a rare failure that keeps to one topic is a finding');
SELECT alike(page($$SELECT id, body, round(lot, id % 2) AS lot FROM rated$$, '{"by": "lot"}'), '%none of 5.%', '1.0 and 1 are one group');

SELECT is(page(source, '{"by": "product", "measure": "stars"}'), page, description)
FROM pages, (VALUES
    ('the columns may come in any order', 'SELECT id, product, stars::numeric, body FROM rated'),
    ('groups are read as people type them',
     $$SELECT id, body, stars, CASE id % 9 WHEN 1 THEN upper(product) WHEN 2 THEN product || ' ' ELSE product END AS product FROM rated$$)
) v(description, source);
SELECT alike(plain(page($$SELECT id, body, CASE id WHEN 1 THEN 'NaN' WHEN 2 THEN NULL WHEN 3 THEN 'Infinity' ELSE stars::float8 END AS stars,
                                 CASE WHEN id > 4 THEN product END AS product FROM rated$$, '{"by": "product", "measure": "stars"}')),
             '%Rows with no product 4 Rows with no stars 3 %', 'rows with no value are counted, and left out');
SELECT alike(plain(page('SELECT id, body, stars > 2 AS happy FROM rated', '{"measure": "happy"}')),
             format('%%Mean happy %s\%%%%', round(100 * avg((stars > 2)::int), 1)), 'a boolean is measured as a percentage')
FROM rated;
SELECT ok(page LIKE '%&#60;i&#62;Shop%' AND page LIKE '%&#60;u&#62;%' AND page NOT LIKE '%<i>%' AND page NOT LIKE '%<u>%',
          'groups and the names of columns stay text')
FROM page($$SELECT id, body, CASE WHEN id > 1 THEN '<i>' || product END AS "<u>", nullif(stars, 5) AS "<u>s" FROM rated$$,
          '{"by": "<u>", "measure": "<u>s"}');

CREATE VIEW many AS SELECT id * 1000 + i AS id, body, stars, product FROM rated, generate_series(1, 200) i;
CREATE TABLE whole AS SELECT page('many', '{"by": "product", "measure": "stars"}');
SET LOCAL nnmf.max_memory = '8MB';
SELECT is(substring(page('many', '{"by": "product", "measure": "stars"}'), '^.*In their own words'),
          substring(page, '^.*In their own words'), 'batches change no figure') FROM whole;
RESET nnmf.max_memory;
SELECT ok(page NOT LIKE '%class="pulling"%', 'rounding is no finding: ' || fee)
FROM unnest('{0.1, "0.1::float8 * (1 + id % 7) / (1 + id % 7)", "CASE id WHEN 1002 THEN 0.3 ELSE 0.1::float8 + 0.2 END"}'::text[]) fee,
     page(format('SELECT id, body, %s AS fee FROM many WHERE id %% 1000 < 30 ORDER BY id', fee), '{"measure": "fee"}');

-- Valgrind gives a long double only the range of a double.
SELECT ok(page ~ '</html>$' AND page !~* '[^a-z](nan|inf(inity)?)[%", <;]', description || ': a whole page with finite figures')
FROM (VALUES ('no rows', 'stars', 'product', 'false'), ('one row', 'stars', 'product', 'id = 1'),
             ('one topic', 'stars', 'product', 'id <= 100'), ('no values', 'NULL::int', 'NULL::text', 'true'),
             ('one value', '3', 'true', 'true'), ('a group for each row', 'stars', 'id', 'true'),
             ('huge values', '(stars - 3) * 8 * 10::float8 ^ sized(307, 100)', 'product', 'true'), ('tiny values', 'stars * 1e-300::float8', 'product', 'true'))
         v(description, measure, by, condition),
     page(format('SELECT id, body, %s AS x, %s AS g FROM rated WHERE %s', measure, by, condition), '{"by": "g", "measure": "x"}');

SELECT refuses(format('SELECT page(%L, %L)', 'SELECT id, body, product, stars FROM rated', options), state, pattern, options)
FROM (VALUES ('{"by": "shop"}', '22023', '%no column "shop"%'), ('{"measure": "product"}', '42804', '%"product"%'),
             ('{"by": 1}', '22023', '%"by"%')) v(options, state, pattern);
SELECT refuses($$SELECT nnmf.report_on(nnmf.fit('counts', 2), 'SELECT *, n AS stars FROM counts', '{"measure": "stars"}')$$,
               '22000', '%two values in column "stars"%', 'the rows of one sample must agree on its measure');

-- The bank's themes never change. The shop opens in the last ten days, with nothing but refunds.
CREATE TABLE dated AS
SELECT id * 10 + i AS id, body, 'Bank' AS product, date '2025-01-01' + (id * 10 + i) % 40 AS day FROM messages, generate_series(0, 9) i
UNION ALL
SELECT -id * 10 - i, body, 'Shop', date '2025-01-31' + i FROM messages, generate_series(0, 9) i WHERE theme = 'refund';

SELECT is(cards(page('SELECT id, body, day FROM dated', '{"time": "day"}'), 'rising'), ARRAY[topic('refund')], 'refunds rise overall');
SELECT ok(cards(page, 'rising') = '{}' AND plain(page) LIKE format('%%a change in the mix: [%s]%%', topic('refund')),
          'what a new group brings is not rising, and the page says why')
FROM page('dated', '{"time": "day", "by": "product"}');
SELECT is(cards(page($$SELECT * FROM dated WHERE day >= '2025-01-31' OR id > 1009 OR id % 3 = 0$$, '{"time": "day", "by": "product"}'), 'rising'),
          ARRAY[topic('card')], 'a rise within a group is found beside a new group');

CREATE TABLE thin AS
SELECT page($$SELECT id, body, day FROM dated WHERE product = 'Bank' UNION ALL SELECT -i, 'refund', '2024-12-31' FROM generate_series(1, 3) i$$,
            '{"time": "day"}');
SELECT ok(page LIKE '%leave out 1 day with%' AND page NOT LIKE '%>100.0\%<%', 'three rows in a day set no scale') FROM thin;

SELECT alike(plain(page($$SELECT id, body FROM messages UNION ALL VALUES (-1, 'A volcano erupted'), (-2, '')$$, '{}')),
             '%Rows with no topic They are 2,%The empty ones among them are 1.%A volcano erupted%', 'rows with no topic are shown');
SELECT is((SELECT count(*) FROM regexp_matches(nnmf.report_on(m, 'SELECT id, body FROM messages'), 'class="branch"', 'g')),
          (SELECT nullif(count(*), 0) FROM nnmf.tree(m) WHERE node > 12 AND parent IS NOT NULL), 'each branch of the tree is shown')
FROM nnmf.fit('SELECT id, body FROM messages', 12, 'mixture') m;

SELECT refuses($$SELECT nnmf.report_on('topics', 'messages')$$, '22P02', '%nnmf.load(''topics'')%', 'a name in the place of a model');

SELECT * FROM finish();
