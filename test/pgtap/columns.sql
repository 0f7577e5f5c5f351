-- Sources with columns of several kinds: numbers, categories, keywords and embeddings beside text.
\ir prelude.psql
SELECT plan(85);

CREATE FUNCTION embed(theme int, id int) RETURNS real[] IMMUTABLE LANGUAGE sql
RETURN ARRAY(SELECT noise(theme, i, 7) + 0.4 * noise(id, i, 8) - 0.7 FROM generate_series(1, 24) i);
CREATE TYPE plan AS ENUM ('free', 'team', 'firm');
-- A ticket is urgent if it is about a card, or if its amount is large for its plan.
CREATE TABLE tickets AS
SELECT id, theme, body, amount, plan, id % 5 = 0 AS is_new, 'r' || id % 7 AS region, ARRAY['t' || id % 3, theme] AS tags,
       embed((id - 1) / 100, id) AS embedding, embed(id + 10, id) AS random,
       CASE WHEN theme = 'card' OR amount > CASE plan WHEN 'free' THEN 1000 ELSE 100 END THEN 'urgent' ELSE 'calm' END AS label
FROM messages, LATERAL (SELECT round(10 ^ (5 * noise(id, 4))) AS amount, (enum_range(NULL::plan))[1 + floor(3 * noise(id, 5))::int] AS plan) v;
CREATE FUNCTION recall(m nnmf.model, source text) RETURNS float8 LANGUAGE sql
RETURN (SELECT recall FROM nnmf.evaluate(m, source) WHERE label IS NULL);
CREATE FUNCTION held_recall(columns text, options jsonb DEFAULT '{}') RETURNS float8 LANGUAGE sql
RETURN recall(nnmf.fit(format('SELECT id, label, %s FROM tickets WHERE id %% 4 > 0', columns), options => options),
              format('SELECT id, label, %s FROM tickets WHERE id %% 4 = 0', columns));
CREATE VIEW routed AS SELECT id, label, body, amount, plan, is_new, region, tags, embedding FROM tickets;
CREATE TABLE router AS SELECT nnmf.fit('routed', options => '{"categories": ["region"]}') AS m;

-- Routers.
SELECT cmp_ok(held_recall('body'), '<', 0.75::float8, 'the text alone does not tell the label');
SELECT cmp_ok(held_recall('body, amount, plan'), '>', 0.9::float8, 'a router learns from a number and a category beside it');
SELECT cmp_ok(held_recall('body, amount, plan', '{"execution": "scan"}'), '>', 0.9::float8, 'so does a scan');
SELECT is(held_recall('body, amount * 1024 AS amount, plan'), held_recall('body, amount, plan'), 'a number''s unit makes no difference');
SELECT cmp_ok(held_recall('body, CASE id WHEN 1 THEN 1e300 ELSE amount END AS amount, plan'), '>', 0.9::float8, 'nor does a stray value');
SELECT cmp_ok(held_recall('body, amount, plan, random, noise(id, 9) AS dice'), '>=', held_recall('body, amount, plan') - 0.02, 'useless columns do no harm');
SELECT cmp_ok(held_recall('embedding, amount, plan'), '>', 0.88::float8, 'a router needs no text');
SELECT cmp_ok(held_recall('tags, amount, plan'), '>', 0.9::float8, 'keywords count');
SELECT is(held_recall($$body, nullif(1, (label = 'calm')::int) AS known$$), 1::float8, 'NULL is a value of a number');
SELECT results_eq($$SELECT * FROM nnmf.basis(nnmf.fit('SELECT * FROM routed ORDER BY id DESC', options => '{"categories": ["region"]}'))$$,
                  'SELECT b.* FROM router, nnmf.basis(m) b', 'the order of the rows makes no difference');
SELECT cmp_ok(min(error), '<', 0.12::float8, 'cross-validation sees all columns') FROM nnmf.cross_validate('SELECT id, label, body, amount, plan FROM tickets');
SELECT cmp_ok(recall(nnmf.update(nnmf.fit('SELECT * FROM routed WHERE id % 8 = 0'), 'SELECT * FROM routed WHERE id % 8 > 0'), 'routed'), '>', 0.9::float8,
              'a router is updated');
SELECT cmp_ok(recall(nnmf.refit(m, 'routed'), 'routed'), '>', 0.9::float8, 'and fitted again') FROM router;

-- One sample.
SELECT results_eq('SELECT id::text, c::int, s FROM router, tickets t, unnest(nnmf.project(m, t)) WITH ORDINALITY u(s, c) ORDER BY t.id, 2',
                  $$SELECT s.* FROM router, nnmf.scores(m, 'routed') s$$, 'a row, with further columns, has the bits of a batch');
SELECT is(count(*) FILTER (WHERE nnmf.project(m, t) = nnmf.project(m::text::nnmf.model, to_jsonb(t))), 20::bigint, 'so has an object, after the model was stored')
FROM router, tickets t WHERE id % 20 = 0;
SELECT is(nnmf.project(m, 'card stolen'), nnmf.project(m, to_jsonb(jsonb_populate_record(NULL::tickets, '{"body": "card stolen"}'))),
          'text alone is a row whose other columns are NULL') FROM router;
SELECT is(nnmf.classify(m, to_jsonb(t) || '{"body": null, "tags": null, "amount": 1}'), 'urgent', 'a row without text is scored from the rest') FROM router, tickets t WHERE id = 1;
SELECT is(nnmf.project(m, to_jsonb(t) || '{"region": "mars"}'), nnmf.project(m, to_jsonb(t) || '{"region": null}'), 'a new category is ignored')
FROM router, tickets t WHERE id = 1;
SELECT is(nnmf.project(m, to_jsonb(t) || jsonb_build_object('plan', ' ' || plan || ' ', 'amount', amount::text)), nnmf.project(m, t), 'padded and quoted values are the same')
FROM router, tickets t WHERE id = 1;
SELECT ok(bool_or(feature = 'plan=team') AND bool_or(feature = 'is_new=true') AND bool_or(feature = 'region=r3') AND bool_or(feature = 'tags=card'),
          'features are named by column and value') FROM router, nnmf.basis(m);
SELECT ok(bool_or(f LIKE 'amount=%') AND NOT bool_or(f LIKE 'embedding%'), 'explain names columns, and no position of an embedding')
FROM router, tickets t, nnmf.explain(m, t) e, unnest(e.features) f WHERE id % 20 = 0;
SELECT is(nnmf.project(m, '[1,2,0]'), nnmf.project(m, '{1,2,0}'), 'a quoted vector is an array') FROM nnmf.fit('b', 2) m;

-- Errors.
SELECT refuses($$SELECT nnmf.classify(m, to_jsonb(t) - 'amount') FROM router, tickets t$$, '42804', '%no column "amount"%', 'a missing column');
SELECT refuses($$SELECT nnmf.predict(m, 'SELECT id, body FROM tickets') FROM router$$, '42804', '%source has no column%', 'in a source too');
SELECT refuses($$SELECT nnmf.classify(m, to_jsonb(t) || '{"embedding": [1, 2]}') FROM router, tickets t$$, '2202E', '%2 values in column "embedding"%24%', 'a wrong length');
SELECT fit_refuses(format('SELECT id, label, body, CASE id WHEN 7 THEN %s ELSE embedding END AS e FROM tickets', bad), state, pattern, description, NULL, NULL, options)
FROM (VALUES ('embedding[:3]', '2202E', '%"7"%3 values in column "e"%', 'a short embedding'),
             ($$embedding[2:] || 'NaN'::real$$, '22003', '%"7"%NaN in column "e"%', 'NaN in an embedding')) v(bad, state, pattern, description),
     unnest('{"{}", "{\"execution\": \"scan\"}"}'::text[]) options;
SELECT fit_refuses('SELECT id, body, amount FROM tickets', '42804', '%"amount"%linear%', 'a mixture takes no number', 4, 'mixture');
SELECT fit_refuses('SELECT id, body, embedding FROM tickets', '42804', '%"embedding"%mixture%', 'a factorization takes no embedding', 4, 'hals');
SELECT fit_refuses('SELECT id, embedding FROM tickets', '22003', '%negative%mixture%', 'nor a lone array with signs', 4, 'hals');
SELECT fit_refuses('routed', '42804', '%no column "nowhere"%', 'a category must be a column', NULL, NULL, '{"categories": ["nowhere"]}');

-- Topics. The text tells only cards from the rest, and some rows lack one of the two.
CREATE TABLE posts AS
SELECT id, theme, CASE WHEN id % 10 = 1 THEN NULL WHEN theme = 'card' THEN body ELSE 'general question' END AS body,
       CASE WHEN id % 10 <> 2 OR theme <> 'card' THEN embedding END AS embedding FROM tickets;
CREATE VIEW both_kinds AS SELECT id, body, embedding FROM posts;
CREATE FUNCTION agreement(m nnmf.model) RETURNS float8 LANGUAGE sql RETURN (SELECT nnmf.nmi(coalesce(nnmf.assign(m, p), 0), theme) FROM posts p);
CREATE TABLE topics AS SELECT nnmf.fit('both_kinds', 4, 'mixture') AS m;

SELECT cmp_ok(agreement(m), '>', 0.97::float8, 'an embedding tells apart what the words do not') FROM topics;
SELECT cmp_ok(agreement(nnmf.fit(source, rank, 'mixture', options)), '>', least_agreement, format('%s, with rank %L and %s', source, rank, options))
FROM (VALUES ('both_kinds', 0.97::float8), ('SELECT id, embedding FROM posts', 0.9)) v(source, least_agreement),
     unnest('{4,NULL}'::int[]) rank, unnest(ARRAY['{}', '{"execution": "scan"}']::jsonb[]) options;
SELECT is(pairings(nnmf.fit('SELECT id, body, random FROM tickets', 4, 'mixture')), 4, 'a random embedding does no harm');
SELECT results_eq('SELECT id::text, c::int, s FROM topics, posts p, unnest(nnmf.project(m, p)) WITH ORDINALITY u(s, c) ORDER BY p.id, 2',
                  $$SELECT s.* FROM topics, nnmf.scores(m, 'both_kinds') s$$, 'a row has the bits of a batch');
SET nnmf.threads = 1;
SELECT results_eq($$SELECT * FROM nnmf.basis(nnmf.fit('both_kinds', 4, 'mixture'))$$, 'SELECT b.* FROM topics, nnmf.basis(m) b', 'the number of threads changes no bit');
RESET nnmf.threads;
SELECT cmp_ok(max(abs(weight - mean)), '<', 1e-4::float8, 'a component''s embedding is the mean of its members')
FROM nnmf.fit('SELECT id, body, embedding FROM tickets', 4, 'mixture') m, nnmf.basis(m) b,
     LATERAL (SELECT avg(f.weight) AS mean FROM tickets t, nnmf.features(m, t) f WHERE f.feature = b.feature AND nnmf.assign(m, t) = b.component) own
WHERE feature = 'embedding=[3]';
SELECT is(count(*) FILTER (WHERE title ~ 'card|stolen|wallet|blocked|plastic|parcel|courier|depot|tracking|damaged|password|login|reset|username|locked|refund|invoice|receipt|overcharged|seller'),
          4::bigint, 'titles come from the text') FROM nnmf.topics('SELECT id, body, embedding FROM tickets');
SELECT is(sum(samples)::int, 400, 'topics takes a lone embedding') FROM nnmf.topics('SELECT id, embedding FROM tickets');
SELECT is(nnmf.assign(m, jsonb_build_object('body', 'zebra', 'embedding', embed(99, 1))), NULL, 'a foreign row has no topic') FROM topics;
SELECT cmp_ok(agreement(changed), '>', 0.97::float8, step || ' keeps the topics')
FROM topics, LATERAL (VALUES ('a refit', nnmf.refit(m, 'both_kinds')), ('an update', nnmf.update(m, 'both_kinds')),
                             ('a refit with a fixed one', nnmf.refit(m, 'both_kinds', options => '{"fixed": [1]}')),
                             ('a refit by scan', nnmf.refit(m, 'both_kinds', options => '{"execution": "scan"}')),
                             ('a refit at a larger rank', nnmf.refit(nnmf.fit('SELECT * FROM both_kinds WHERE id <= 300', 3, 'mixture'), 'both_kinds', 4)),
                             ('a merge and a split', nnmf.split_component(nnmf.merge_components(m, '{1,2}'), 1, 'both_kinds'))) v(step, changed);
SELECT is(count(nnmf.assign(nnmf.drop_components(m, ARRAY[nnmf.assign(m, embed(2, 1))]), p))::int, 0, 'a dropped topic stays dropped')
FROM topics, posts p WHERE theme = 'password' AND id % 10 = 0;
SELECT is(nnmf.classify(m, embed(0, 1000)), 'cards', 'seed words steer an embedding')
FROM nnmf.fit('both_kinds', 4, 'mixture', '{"seed_words": {"cards": ["wallet"]}}') m;
SELECT is(count(*)::int, 7, 'a tree needs no words') FROM (SELECT FROM nnmf.tree(nnmf.fit('SELECT id, embedding FROM tickets', 6, 'mixture')) WHERE component IS NOT NULL OR parent IS NULL) nodes;
SELECT ok(page LIKE '%stolen%' AND page NOT LIKE '%embedding=[%', 'a report shows the words')
FROM topics, unnest(ARRAY[nnmf.report(m), nnmf.report_on(m, 'both_kinds')]) page;
SELECT is(count(*)::int, 1, 'equal rows are one topic') FROM nnmf.topics($$SELECT generate_series(1, 50), 'lost card', '{1,-2}'::real[]$$);
SELECT is(count(*)::int, 4, 'an embedding that is always NULL is left out') FROM nnmf.topics('SELECT id, body, NULL::real[] AS e FROM tickets');
SELECT refuses($$SELECT nnmf.choose_rank('both_kinds', '{2,4}', 'mixture')$$, '22023', '%embedding%finds its rank%', 'choose_rank points to the search');
SELECT is(rank, n, format('%s clouds in %s dimensions', n, d))
FROM unnest('{1,3,12}'::int[]) n, unnest('{16,100}'::int[]) d, nnmf.info(nnmf.fit(format(
    'SELECT id, ARRAY(SELECT noise(id %% %s, i, 7) + 0.6 * noise(id, i) - 0.8 FROM generate_series(1, %s) i) FROM generate_series(1, sized(600, 240)) id', n, d), method => 'mixture'));

CREATE TABLE inbox AS SELECT id, body, embedding FROM tickets WHERE id <= 300;
SELECT version FROM nnmf.create_model('words', 'inbox') \gset
SELECT version FROM nnmf.create_model('vectors', 'SELECT id, embedding FROM inbox', method => 'mixture') \gset
INSERT INTO inbox SELECT id, body, embedding FROM tickets WHERE id > 300;
SELECT count(*) FROM unnest('{words,vectors}'::text[]) name, nnmf.refresh(name) \gset
SELECT is(count(DISTINCT (theme, nnmf.assign(nnmf.load(name), t))) || ' ' || count(DISTINCT nnmf.assign(nnmf.load(name), t)), '4 4',
          'a refresh adds a new theme to ' || name) FROM nnmf.models, tickets t GROUP BY name;

SELECT results_eq(format(features, 'scan'), format(features, 'memory'), 'a scan counts the values of categories and keywords')
FROM (VALUES ($$SELECT feature, samples FROM nnmf.vocabulary(nnmf.fit('SELECT id, label, body, tags, id %% 60 AS c FROM tickets',
                options => '{"execution": "%s", "categories": ["c"]}')) ORDER BY 1$$)) v(features);
SELECT refuses($$SELECT nnmf.predict(m, 'SELECT id % 2 AS id, body, amount, plan, is_new, region, tags, embedding, 1 AS term FROM tickets') FROM router$$,
               '22000', '%id%', 'a column named term does not admit repeated ids');
SELECT cmp_ok(held_recall('body, amount AS term, plan'), '>', 0.9::float8, 'and can be a quantity');
SELECT is(held_recall(format('body, %s AS amount, plan', amount)), held_recall('body, amount, plan'), amount || ' tells as much as the amount')
FROM unnest('{amount + 1e12, amount * 1e60, amount * 1e-60}'::text[]) amount;
SELECT cmp_ok(min(error), '<', 0.05::float8, 'cross-validation takes a lone embedding') FROM nnmf.cross_validate('SELECT id, theme AS label, embedding FROM tickets', 4, 'mixture');
SELECT is(rank, 1, 'equal embeddings give one topic: ' || given::text)
FROM unnest(ARRAY['{}', '{"execution": "scan"}']::jsonb[]) given, nnmf.info(nnmf.fit($$SELECT id, '{1,-1}'::real[] FROM tickets$$, NULL, 'mixture', given));
SELECT is(count(DISTINCT ((id::int - 1) / 100, label)) || ' ' || count(DISTINCT label), '4 4', 'a large table starts from a part of its rows')
FROM nnmf.predict(nnmf.fit('SELECT id + 400 * n AS id, embedding FROM tickets, generate_series(0, 34) n', 4, 'mixture'), 'SELECT id, embedding FROM tickets');
SELECT fit_refuses('SELECT id, label, body, 1 AS "a=b" FROM tickets', '42804', '%"a=b"%', 'a column''s name must not look like a feature''s', NULL);
SET DateStyle = German;
SELECT ok(bool_or(feature = 'day=2020-01-02'), 'a date is the same category in any DateStyle')
FROM nnmf.basis(nnmf.fit($$SELECT id, label, date '2020-01-01' + (label = 'calm')::int AS day FROM tickets$$, options => '{"categories": ["day"]}'));

SELECT is(nnmf.project(m, jsonb_build_object('c', typed)), nnmf.project(m, jsonb_build_object('c', U&'caf\00E9 bar')), 'a category with ' || description)
FROM nnmf.fit($$SELECT id, label, CASE label WHEN 'calm' THEN U&'caf\00E9 bar' ELSE 'x' END AS c FROM tickets$$, options => '{"categories": ["c"]}') m,
     (VALUES (U&'\FEFFcaf\00E9\00A0bar\00A0', 'invisible spaces'), (U&'cafe\0301 bar', 'a combining accent')) v(typed, description);

SELECT * FROM finish();
