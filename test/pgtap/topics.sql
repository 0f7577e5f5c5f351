-- The topics of a table from one call: their number, titles and tree, and rows that have none.
\ir prelude.psql
SELECT plan(85);

CREATE VIEW texts AS SELECT id, body FROM messages;
CREATE TABLE fitted AS SELECT nnmf.fit('texts') AS m;
CREATE FUNCTION titles(m nnmf.model) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT title FROM nnmf.tree(m) WHERE component IS NOT NULL ORDER BY component);

SELECT is((method, rank, pairings(m))::text, '(mixture,4,4)', 'text without a rank gives a mixture that finds it') FROM fitted, nnmf.info(m);
SELECT is((rank, pairings(m))::text, '(4,4)', 'a scan finds the rank') FROM nnmf.fit('texts', options => '{"execution": "scan"}') m, nnmf.info(m);
SELECT is(method, 'hals', 'a rank still gives a factorization') FROM nnmf.info(nnmf.fit('texts', 4));
SELECT is((method, rank)::text, '(hals,1)', 'seed words still give one component each')
FROM nnmf.info(nnmf.fit('texts', options => '{"seed_words": {"post": ["parcel"]}}'));
SELECT fit_refuses('b', '22023', '%needs a rank%hals or mixture%', 'other methods need a rank', NULL, 'mu');
SELECT is(array_agg(samples), ARRAY[n], description || ' gives one topic')
FROM (VALUES (1::bigint, 'one row'), (200, 'a table of equal rows')) v(n, description),
     nnmf.topics(format('SELECT generate_series(1, %s), %L', n, 'My card was stolen')) GROUP BY n, description;
SELECT is(count(*)::int, 1, 'words drawn at random are one topic')
FROM nnmf.topics($$SELECT i, string_agg('w' || floor(80 * noise(i, j)), ' ') FROM generate_series(1, 800) i, generate_series(1, 10) j GROUP BY i$$);
SELECT is(array_agg(samples), '{800,100,100,100}', 'a large theme stays whole, and comes first')
FROM nnmf.topics($$SELECT id + 1000 * copy, body FROM messages, generate_series(0, CASE theme WHEN 'parcel' THEN 7 ELSE 0 END) copy$$);
SELECT is(count(*)::int, 6, 'the wordings of a theme are one topic')
FROM nnmf.topics($$SELECT i, format('a%1$s b%1$sx%2$s c%1$sx%2$s d%1$sy%3$s e%1$sy%3$s f%1$s', i % 6, floor(4 * noise(i, 1)), floor(4 * noise(i, 2)))
                   FROM generate_series(1, 900) i$$);
CREATE TABLE chain AS
SELECT id, string_agg('w' || id % 6 * 30 + abs(hashint4(id * 40 + i) % (20 + 5 * i)), ' ') AS body
FROM generate_series(1, 6000) id, generate_series(1, 30) i GROUP BY id;
SELECT cmp_ok(nnmf.nmi(nnmf.assign(m, body), id % 6), '>', 0.95::float8, 'stray samples do not cost overlapping themes a component')
FROM nnmf.fit('chain', 6, 'mixture') m, chain;
SELECT results_eq($$SELECT * FROM nnmf.topics('texts', 3, '{"seed": 2}')$$,
                  $$SELECT * FROM nnmf.summarize(nnmf.fit('texts', 3, 'mixture', '{"seed": 2}'), 'texts') ORDER BY samples DESC, component$$,
                  'topics is summarize of a mixture');

-- Planted factors with noise.
CREATE FUNCTION planted(rank int) RETURNS text LANGUAGE sql
RETURN format($$SELECT j, array_agg(x + 0.1 * noise(i, j, 9) ORDER BY i)
                FROM (SELECT i, j, sum(w * h) AS x
                      FROM (SELECT i, c, noise(i, c, 1) ^ 3 AS w FROM generate_series(1, 40) i, generate_series(1, %1$s) c OFFSET 0) w
                      JOIN (SELECT j, c, noise(j, c, 2) ^ 3 AS h FROM generate_series(1, 150) j, generate_series(1, %1$s) c OFFSET 0) h USING (c)
                      GROUP BY i, j) entries GROUP BY j$$, rank);
SELECT is((method, rank)::text, format('(hals,%s)', wanted), format('hals finds the rank %s with the execution %s', wanted, execution))
FROM (VALUES (3, 'memory'), (7, 'memory'), (5, 'scan')) v(wanted, execution),
     nnmf.info(nnmf.fit(planted(wanted), options => jsonb_build_object('execution', execution)));
SELECT is(rank, 1, 'hals takes 1 where no rank helps') FROM nnmf.info(nnmf.fit('SELECT i, jsonb_build_object(i, 1) FROM generate_series(1, 50) i'));
SELECT is(array_agg(rank), '{3,5}', 'a refit of hals adds only what has come since')
FROM nnmf.fit(planted(3)) m, unnest('{3,5}'::int[]) later, nnmf.info(nnmf.refit(m, planted(later)));

-- None of these.
\set foreign '$$The volcano erupted and villagers fled the lava through burning olive groves with a parcel$$'
SELECT is((nnmf.assign(m, :foreign), nnmf.classify(m, :foreign))::text, '(,)', 'foreign text has no topic') FROM fitted;
SELECT ok(sum(share) < 0.5 AND bool_or(features = '{parcel}'), 'explain gives its nearest topics with low shares') FROM fitted, nnmf.explain(m, :foreign);
SELECT ok(sum(score) < 0.5, 'its scores are as low') FROM fitted, unnest(nnmf.project(m, :foreign)) score;
SELECT near(sum(score), 1, 'the shares of a familiar text sum to 1') FROM fitted, unnest(nnmf.project(m, 'my parcel is damaged at the depot, sadly')) score;
SELECT is(nnmf.assign(changed, :foreign), NULL, 'foreign text has no topic after ' || step)
FROM fitted, LATERAL (VALUES ('a scan', nnmf.fit('texts', 4, 'mixture', '{"execution": "scan"}')), ('an update', nnmf.update(m, 'texts')),
                             ('a merge', nnmf.merge_components(m, '{1,2}'))) v(step, changed);

-- Titles.
SELECT is(array_agg(title ORDER BY component), (SELECT titles(m) FROM fitted), 'titles do not change with the source')
FROM fitted, nnmf.summarize(m, 'SELECT * FROM texts WHERE id % 50 = 0');
SELECT is(count(*)::int, 4, 'each title has a word of its theme, in a fit by ' || execution)
FROM unnest('{memory,scan}'::text[]) execution, nnmf.fit('texts', 4, 'mixture', jsonb_build_object('execution', execution)) m, themes
WHERE nnmf.classify(m, array_to_string(words, ' ')) ~ words[1] GROUP BY execution;
SELECT is_empty($$SELECT id FROM fitted, titles(m), nnmf.predict_as(m, 'texts', 0) p JOIN texts USING (id)
                  WHERE label IS DISTINCT FROM titles[nnmf.assign(m, body)]$$, 'predict gives the title of the topic');
SELECT is((SELECT label FROM nnmf.votes(nnmf.with_name(m, nnmf.assign(m, 'parcel'), 'Post'), 'parcel') LIMIT 1), 'Post', 'a name is the title') FROM fitted;
SELECT is(nnmf.classify(m, 'parcel'), array_to_string(top_features, ', '), 'a factorization is titled by its top features')
FROM nnmf.fit('texts', 4) m, nnmf.components(m, 3) WHERE component = nnmf.assign(m, 'parcel');
SELECT ok(bool_and(strpos(nnmf.report(m), title) > 0 AND strpos(nnmf.report_on(m, 'texts'), title) > 0), 'both reports show the titles')
FROM fitted, unnest(titles(m)) title;
SELECT is(titles(nnmf.refit(m, 'SELECT * FROM texts WHERE id % 5 <> 0')), titles(m), 'a refit keeps titles that are still true') FROM fitted;
SELECT ok(array_to_string(titles(nnmf.refit(m, $$SELECT id, replace(body, 'parcel', 'package') FROM texts$$)), ' ') !~ 'parcel',
          'a refit replaces a title that is no longer true') FROM fitted;
SELECT unalike(title, '%zebra%', 'a repeated text does not make the title')
FROM nnmf.topics($$SELECT id, body FROM messages WHERE theme = 'parcel' UNION ALL SELECT -i, 'zebra crossing parcel' FROM generate_series(1, 60) i$$, 1);
SELECT unalike(title, '%4111%', 'a title has no long number')
FROM nnmf.topics($$SELECT i, 'charge 4111111111111111 refused, x' || i % 30 FROM generate_series(1, 60) i$$, 1, '{"boilerplate": "keep"}');
SELECT is(count(DISTINCT title) FILTER (WHERE title ~ 'parcel|card')::int, 2, 'the parts of a split get titles of their own')
FROM fitted, nnmf.merge_components(m, ARRAY[nnmf.assign(m, 'parcel'), nnmf.assign(m, 'card')]) merged,
     unnest(titles(nnmf.split_component(merged, nnmf.assign(merged, 'card'), 'texts'))) title;

-- Negations.
CREATE FUNCTION read_by_mixture(body text, options jsonb DEFAULT '{}') RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(feature, ' ' ORDER BY feature COLLATE "C") FROM nnmf.vocabulary(nnmf.fit(documents(body), 1, 'mixture', options)));
SELECT is(read_by_mixture(body, options::jsonb), wanted, 'a mixture reads ' || to_json(body))
FROM (VALUES ('The plug does not work', '{}', 'not_work plug'), ('The plug doesn’t even WORK', '{}', 'not_work plug'),
             ('plug no longer works', '{}', 'not_work plug'), ('Plug? No, it works', '{}', 'plug work'), ('plug not', '{}', 'plug'),
             (E'plug does not\n  work', '{}', 'not_work plug'), ('plug does not "work"', '{}', 'not_work plug'), (E'plug not\n\nworks', '{}', 'plug work'),
             ('a knot works', '{}', 'knot work'), ('plug not working', '{"stop_words": ["work"]}', 'plug'),
             ('works, do not reply', '{"stop_words": ["do not reply"]}', 'work'),
             ('el cable no funciona', '{"language": "spanish"}', 'cabl not_funcion')) v(body, options, wanted);
SELECT is(array_agg(title ~ 'not work' ORDER BY title ~ 'lovely'), '{t,f}', 'a title keeps its negation')
FROM nnmf.topics($$SELECT i, format(CASE i % 2 WHEN 0 THEN 'Lovely sound x%s' ELSE 'It does not work, y%s' END, i % 41) FROM generate_series(1, 200) i$$, 2);

-- The tree.
CREATE TABLE branches AS
SELECT t.* FROM nnmf.fit($$SELECT id, body || CASE WHEN theme IN ('card', 'refund') THEN ' money, money' ELSE '' END FROM messages$$, 4, 'mixture') m, nnmf.tree(m) t;
SELECT is(array_agg((node, title, round(share::numeric, 6))::text), '{"(5,all,1.000000)"}', 'one root has all') FROM branches WHERE parent IS NULL;
SELECT is(array_agg(node ORDER BY node), '{1,2,3,4}', 'the leaves are the components') FROM branches WHERE node = component;
SELECT is(array_agg(groups::text), '{"(money,2,t)"}', 'related topics are grouped under what they share')
FROM (SELECT branch.title, count(*), abs(sum(leaf.share) - branch.share) < 1e-9
      FROM branches branch JOIN branches leaf ON leaf.parent = branch.node WHERE branch.node > 5 GROUP BY branch.title, branch.share) groups;
SELECT is(count(*)::int, 2, 'a model of rank 1 has a root and a leaf') FROM nnmf.tree(nnmf.fit('b', 1));

-- A named model grows with its table.
CREATE TABLE inbox AS TABLE texts;
SELECT version FROM nnmf.create_model('grown', 'inbox') \gset
SELECT nnmf.set_name('grown', nnmf.assign(nnmf.load('grown'), 'parcel'), 'Post') AS named \gset
CREATE TABLE before AS SELECT titles(nnmf.load('grown'));
CREATE VIEW vouchers AS
SELECT 1000 + i AS id, 'voucher ' || ('{coupon,discount,promo,gift}'::text[])[1 + i % 4] || ' ' || ('{expired,invalid,today}'::text[])[1 + i % 3] AS body
FROM generate_series(1, 40) i;
INSERT INTO inbox SELECT id + 2000, body FROM messages WHERE theme = 'card';
SELECT version FROM nnmf.refresh('grown') \gset
SELECT is(titles(nnmf.load('grown')), titles, 'more rows of an old theme add no topic') FROM before;
SELECT is(rank, 5, 'a theme emerges though an update has learned its rows')
FROM nnmf.info(nnmf.refit(nnmf.update(nnmf.load('grown'), 'vouchers'), 'TABLE inbox UNION ALL TABLE vouchers'));
SELECT is((rank, nnmf.classify(later, 'parcel'), nnmf.assign(later, 'voucher'), pairings(later))::text, '(5,Post,5,4)',
          'a theme that an update has put into a named topic leaves it again')
FROM format('SELECT id + 100 * i, body || %L FROM vouchers, generate_series(50, 57) i', ' depot') flood,
     nnmf.refit(nnmf.update(nnmf.load('grown'), flood), 'TABLE inbox UNION ALL ' || flood) later, nnmf.info(later);
SELECT is((rank, pairings(later))::text, '(4,4)', 'a model of a few rows catches up with its table')
FROM nnmf.refit(nnmf.fit('SELECT * FROM texts WHERE id % 130 = 1'), 'texts') later, nnmf.info(later);
DO $$
BEGIN
    FOR night IN 0..9 LOOP
        INSERT INTO inbox SELECT * FROM vouchers WHERE (id - 1001) / 4 = night;
        PERFORM nnmf.refresh('grown');
    END LOOP;
END $$;
SELECT is((grown[1:4] = titles, cardinality(grown), grown[5] ~ 'voucher')::text, '(t,5,t)', 'a theme that creeps in gets one topic, and the others stay')
FROM before, titles(nnmf.load('grown')) grown;
SELECT is(rank, 3, 'a given rank holds') FROM nnmf.info(nnmf.refit(nnmf.refit(nnmf.load('grown'), 'texts', 3), 'inbox'));
SELECT is(rank, 4, 'a refit does not undo a merge')
FROM nnmf.info(nnmf.refit(nnmf.refit(nnmf.merge_components(nnmf.load('grown'), '{1,5}'), 'inbox'), 'inbox'));

-- Dropped components.
CREATE TABLE dropped AS
SELECT method, step, CASE step WHEN 'the drop' THEN d WHEN 'an update' THEN nnmf.update(d, 'texts')
                               WHEN 'two refits' THEN nnmf.refit(nnmf.refit(d, 'texts'), 'texts')
                               WHEN 'a scan' THEN nnmf.refit(d, 'texts', options => '{"execution": "scan"}')
                               ELSE nnmf.refit(nnmf.refit(d, $$SELECT id, body FROM messages WHERE theme <> 'card'$$), 'texts') END AS m
FROM unnest('{mixture,hals}'::text[]) method, nnmf.fit('texts', 4, method) whole,
     nnmf.drop_components(whole, ARRAY[nnmf.assign(whole, 'card')]) d,
     unnest('{the drop,an update,two refits,a scan,its rows were away}'::text[]) step;
SELECT is((rank, nnmf.assign(m, 'stolen card'), nnmf.classify(m, 'stolen card'),
           (SELECT array_agg(nnmf.assign(m, words[1]) ORDER BY nnmf.assign(m, words[1])) FROM themes))::text,
          '(3,,,"{1,2,3,NULL}")', format('%s: a dropped component takes its rows after %s', dropped.method, step))
FROM dropped, nnmf.info(m);
SELECT is(ARRAY[cardinality(nnmf.project(m, 'card')), (SELECT max(component) FROM nnmf.scores(m, 'texts')),
                (SELECT max(component) FROM nnmf.basis(m)), (SELECT max(component) FROM nnmf.components(m)),
                (SELECT max(component) FROM nnmf.summarize(m, 'texts')), (SELECT max(component) FROM nnmf.tree(m)),
                (SELECT max(greatest(component, previous)) FROM nnmf.compare(m, m)),
                (SELECT greatest(3, max(component)) FROM nnmf.explain(m, 'card'))], array_fill(3, '{8}'), method || ': nothing shows a dropped component')
FROM dropped WHERE step = 'the drop';
SELECT is((rank, nnmf.assign(later, 'stolen card'))::text, format('(%s,)', wanted), format('%s: a component stays dropped after %s', method, change))
FROM (SELECT method, m FROM dropped WHERE step = 'the drop') d,
     LATERAL (VALUES ('a split', 4, nnmf.split_component(m, 1, 'texts')), ('a merge', 2, nnmf.merge_components(m, '{1,3}')),
                     ('a higher rank', 5, nnmf.refit(m, 'texts', 5)), ('a lower rank', 2, nnmf.refit(m, 'texts', 2)),
                     ('a round trip as text', 3, m::text::nnmf.model)) v(change, wanted, later),
     LATERAL (SELECT rank FROM nnmf.info(later)) i;
SELECT is_empty($$SELECT * FROM dropped, nnmf.recommend(m, 'card', 3) WHERE step = 'the drop' AND display ~ 'stolen|wallet|blocked|plastic'$$,
                'a dropped component recommends nothing');
SELECT is(min(rank), 2, 'a dropped component does not count against the highest rank')
FROM dropped, nnmf.info(nnmf.refit(m, 'SELECT * FROM texts WHERE id IN (101, 201)', 2)) WHERE step = 'the drop';
SELECT refuses($$SELECT nnmf.with_name(m, 4, 'x') FROM dropped$$, '22023', '%from 1 to 3%', 'a dropped component has no number');

SELECT * FROM finish();
