-- Text as people write it, and the options that say which of its words count.
\ir prelude.psql
SELECT plan(55);

SELECT is(words(body, options::jsonb), want, description)
FROM (VALUES
    ('ฉันทำงานที่สำนักงานตำรวจ', '{"language": "simple"}', 'ฉัน:1 ตำรวจ:1 ทำงาน:1 ที่:1 สำนักงาน:1', 'Thai is split as it is written'),
    (U&'\0E19\0E49\0E33 \0E19\0E4D\0E49\0E32 \0E19\0E49\0E4D\0E32', '{"language": "simple"}', 'น้ำ:3', 'however its vowel was typed'),
    ('ışık IŞIK Işık NASIL', '{"language": "turkish"}', 'ışık:3', 'Turkish capitals'),
    ('Ankara''dan Ankara’ya', '{"language": "turkish"}', 'ankar:2', 'and the endings of names'),
    ('C++ C# C c++17', '{}', 'c:1 c#:1 c++:2', 'names with symbols stay apart'),
    ('F# A+ R&D R&amp;D .NET ASP.NET net', '{}', '.net:2 a+:1 asp:1 f#:1 net:1 r&d:2', 'others of that kind'),
    ('red+blue red#blue red&blue', '{}', 'blue:3 red:3', 'but a symbol between words separates them'),
    (E'govern-\nment govern\u00AD\r\n  ment govern-<br>ment', '{}', 'govern:3', 'a hyphen at the end of a line'),
    (E'red-\n\nblue red -\nblue red-blue', '{}', 'blue:3 red:3', 'but not before a paragraph, or after a space'),
    ('un<b>believ</b>able un<span class="x">believable</span>', '{}', 'unbeliev:2', 'inline tags join'),
    ('red<p>red<td>red<br>red', '{}', 'red:4', 'and others separate'),
    ('new update😍😍 😡', '{}', 'new:1 updat:1 😍:2 😡:1', 'an emoji is a word'),
    (U&'👍 👍🏽 ❤ ❤\FE0F 🇩🇪🇫🇷 👩\200D💻 © ™', '{}', U&'❤:2 🇩🇪:1 🇫🇷:1 👍:2 👩\200D💻:1', 'whatever its tone, with flags and joined ones whole'),
    ('See [manual](https://example.com/doc),printer jams', '{}', 'jam:1 manual:1 printer:1', 'only the address goes'),
    ('<https://a.org/x>red "www.a.org/x"red https://a.org/x,red https://a.org/wiki/A_(blue) red', '{}', 'red:4', 'wherever it ends'),
    ('modem. Router', '{"ngrams": 2}', 'modem:1 router:1', 'no pair across sentences'),
    (E'red! blue? red\n\nblue… red<p>blue。red', '{"ngrams": 2}', 'blue:3 red:4', 'or other ends, or paragraphs'),
    (E'red\nblue, node.js', '{"ngrams": 2}', 'blue:1 blue node:1 js:1 node:1 node js:1 red:1 red blue:1', 'but across a wrapped line'),
    ('customer service slow, service fee', '{"stop_words": ["customer service"]}', 'fee:1 servic:1 slow:1', 'a stop phrase'),
    ('Customers'' SERVICES. Customer. Service', '{"stop_words": ["customer service"]}', 'custom:1 servic:1', 'is stemmed, and within a sentence'),
    ('Sent from my iPhone, iPhone sent', '{"stop_words": ["sent from my iphone"]}', 'iphon:1 sent:1', 'may have stop words'),
    ('red blue green blue', '{"stop_words": ["red blue", "blue green"]}', 'blue:1', 'and may overlap another'),
    ('hepatitis B, HTTP 404, not good', '{}', 'hepat:1 http:1', 'by default, letters, numbers and fillers go'),
    ('hepatitis B, HTTP 404, not good', '{"keep_stop_words": true}', '404:1 b:1 good:1 hepat:1 http:1 not:1', 'keep_stop_words'),
    ('it is not good', '{"keep_stop_words": true, "stop_words": ["is", "it"]}', 'good:1 not:1', 'but not those of stop_words'),
    ('the hepatitis B, HTTP 404 500, not good', '{"keep_words": ["B", "404", "not good"]}', '404:1 b:1 good:1 hepat:1 http:1 not:1', 'keep_words'),
    ('red cards', '{"keep_words": ["card"], "stop_words": ["cards", "red"]}', 'card:1', 'which beats stop_words'),
    ('我的手机坏了，但是这个电池也坏了', '{}', '坏:2 手机:1 电池:1', 'Chinese function words'),
    ('私は電池が好きですが、画面に傷があります', '{}', '傷:1 好き:1 画面:1 電池:1', 'Japanese ones'),
    ('jusqu''à aujourd''hui, lorsqu''elle, les, cette carte', '{"language": "french"}', 'cart:1', 'French ones'),
    ('aunque usted puede, también según tarjeta', '{"language": "spanish"}', 'tarjet:1', 'Spanish ones'),
    ('então você pode, porém nao d''água', '{"language": "portuguese"}', 'águ:1', 'Portuguese ones'),
    ('quest''anno però può, dell''altro, un po'' anno', '{"language": "italian"}', 'anno:2', 'Italian ones'),
    ('cards', '{"pieces": true}', '[ car]:1 [ards]:1 [card]:1 [rds ]:1 card:1', 'pieces are cut from the word as written'),
    ('北京', '{"pieces": true}', '[京]:1 [北]:1 [北京]:1 北京:1', 'and are shorter in Chinese'))
    cases(body, options, want, description);

CREATE FUNCTION features_of(source text, options jsonb) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(feature, ',' ORDER BY feature COLLATE "C") FROM nnmf.basis(nnmf.from_basis(source, options)));

SELECT is(features_of($$SELECT 1, 'modem', 'router'$$, '{"ngrams": 2}'), 'modem,router', 'no pair across columns');
SELECT is(features_of($$SELECT 1, to_tsvector('english', 'sent from my iphone: red sent')$$, '{"stop_words": ["sent from my iphone"]}'),
          'red,sent', 'a stop phrase in a tsvector');
SELECT is(array_agg(DISTINCT feature), '{rare,red}', 'keep_words holds against min_df')
FROM nnmf.basis(nnmf.fit(documents('red rare', 'red blue'), 1, NULL, '{"min_df": 2, "keep_words": ["rare"]}'));

CREATE TABLE pieces AS
SELECT nnmf.fit(documents('refund my card', 'refunded card', 'parcel delivery', 'late delivery'), 2, NULL, '{"pieces": true, "ngrams": 2}') AS m;
SELECT is(nnmf.assign(m, 'delivrey'), nnmf.assign(m, 'delivery'), 'pieces find a misspelled word') FROM pieces;
SELECT is((SELECT array_agg(feature ORDER BY feature) FROM nnmf.features(m, repeat('late ', n) || 'card') WHERE feature ~ 'card'), want,
          format('a word after %s others has %s', n, want))
FROM pieces, (VALUES (99, '{[card],card}'::text[]), (100, '{card}')) v(n, want);
SELECT is_empty($$SELECT FROM nnmf.basis(nnmf.fit(documents('their card', 'their parcel'), 1, NULL, '{"pieces": true, "keep_stop_words": true}'))
                  WHERE feature = '[thei]'$$, 'a stop word has no pieces');
SELECT is(bool_and((display IS NULL) = (feature LIKE '[%')), true, 'they have no display') FROM pieces, nnmf.basis(m);
SELECT is_empty($$SELECT word FROM pieces, nnmf.components(m, 100), unnest(top_features) word WHERE word IS NULL OR word LIKE '[%'
                  UNION ALL SELECT word FROM pieces, nnmf.explain(m, 'card'), unnest(features) word WHERE word IS DISTINCT FROM 'card'$$,
                'and lists of words leave them out');
SELECT results_eq($$SELECT round((sum(weight ^ 2) * 2.49)::numeric, 9) FROM pieces, nnmf.features(m, 'refund my card')
                    GROUP BY display IS NULL, display LIKE '% %' ORDER BY 1$$,
                  'VALUES (0.49), (1), (1)', 'words, pairs and pieces are scaled by themselves');

CREATE EXTENSION unaccent;
CREATE SCHEMA private;
CREATE TEXT SEARCH CONFIGURATION private.german (COPY = german);
ALTER TEXT SEARCH CONFIGURATION private.german ALTER MAPPING FOR word WITH unaccent, german_stem;
SELECT is(words('für über Zahlen', '{"language": "private.german"}'), 'zahl:1', 'unaccent lets no stop word through');

CREATE TABLE german AS SELECT nnmf.fit(documents('Zahlen für Häuser'), 1, NULL, '{"language": "private.german"}') AS m;
CREATE ROLE reader_of_german;
GRANT SELECT ON german TO reader_of_german;
SET LOCAL ROLE reader_of_german;
SELECT is(nnmf.assign(m, 'Häusern'), 1, 'a grantee needs no right on the configuration''s schema') FROM german;
RESET ROLE;

-- Enough text for several batches, with a document that is too long for one.
CREATE TABLE corpus AS
SELECT id, string_agg((ARRAY['Refunds', 'not', 'C++', '😍', 'ทำงาน', '404.', '<b>', E'pay-\nment', 'late fee', 'w' || (900 * noise(id, i, 1))::int])
                      [1 + floor(10 * noise(id, i))], ' ' ORDER BY i) || repeat(' parcel', CASE id WHEN 7 THEN 50000 ELSE 150 END) AS body
FROM generate_series(1, 1200) id, generate_series(1, 20) i GROUP BY id;
CREATE FUNCTION fit_with(threads int, source text, options jsonb) RETURNS nnmf.model LANGUAGE sql
BEGIN ATOMIC
    SELECT set_config('nnmf.threads', threads::text, true);
    SELECT nnmf.fit(source, 3, NULL, options);
END;
CREATE TABLE fits AS
SELECT sample, source, options, fit_with(1, source, options) AS m
FROM (VALUES ('body'), ($$to_tsvector('english', body)$$)) s(sample), format('SELECT id, %s FROM corpus', sample) source,
     CAST('{"ngrams": 2, "pieces": true, "keep_stop_words": true, "stop_words": ["late fee"]}' AS jsonb) options;
SELECT ok(m = fit_with(4, source || ' ORDER BY noise(id)', options), 'threads and row order change no byte, from ' || sample) FROM fits;
SELECT ok(bool_and(score = (CASE sample WHEN 'body' THEN nnmf.project(m, body) ELSE nnmf.project(m, to_tsvector('english', body)) END)[component]),
          'and a batch counts as single rows do, from ' || sample)
FROM fits, nnmf.scores_as(m, source, 0) JOIN corpus USING (id) WHERE id < 300 GROUP BY sample;

SELECT is(words(body, options::jsonb), want, description)
FROM (VALUES (E'red\n- blue\n* red.[1] blue', '{"ngrams": 2}', 'blue:2 red:2', 'no pair across bullets or footnotes'),
             (E'Anglo-\nSaxon govern-\n\fment', '{}', 'anglo:1 govern:1 saxon:1', 'a name keeps its hyphen, and a page break ends no word'),
             ('https://a.org/x...red **www.a.org/x**red me@a.org.Red blue', '{}', 'blue:1 red:3', 'prose that touches an address stays'),
             ('すし、いぬ、から', '{}', 'いぬ:1 すし:1', 'short Japanese nouns are no particles')) cases(body, options, want, description);

SELECT * FROM finish();
