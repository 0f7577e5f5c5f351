-- Text as it arrives: with boilerplate, handles and codes, and in any language.
\ir prelude.psql
SELECT plan(65);

CREATE FUNCTION seen(m nnmf.model, body text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(display, ' ' ORDER BY display COLLATE "C") FROM nnmf.features(m, body));
CREATE FUNCTION knows(m nnmf.model, pattern text) RETURNS bool LANGUAGE sql RETURN EXISTS (SELECT FROM nnmf.vocabulary(m) WHERE display ~ pattern);
CREATE FUNCTION language(m nnmf.model) RETURNS text LANGUAGE sql RETURN (SELECT substr(options ->> 'language', 12) FROM nnmf.info(m));

CREATE TABLE mail AS
SELECT id, theme, concat_ws(E'\n', 'Greetings ' || name || ',', body, CASE WHEN theme = 'password' AND id % 2 = 0 THEN 'Fatal: session token expired' END,
                            (ARRAY[format(E'On %s, %s Q. %2$sson replied:\n> Our advisers answer within %s hours.', to_char(date '2024-01-01' + id, 'Dy DD Mon'), name, id),
                                   name || ' has forwarded this conversation', '<p>Confidential<br>Example Trading</p>'])[1 + floor(4 * noise(id, 7))]) AS body
FROM messages, initcap(translate(left(md5((id % 150)::text), 5), '0123456789', 'ghijklmnop')) name;
CREATE TABLE models AS
SELECT execution, nnmf.fit('SELECT id, body FROM mail', 4, 'mixture', jsonb_build_object('execution', execution)) AS m FROM unnest('{memory,scan}'::text[]) execution;

SELECT ok(NOT knows(m, 'greet|repl|advis|forward|confiden|trading|jan'), execution || ': lines that recur go, whatever names, dates and numbers they have') FROM models;
SELECT ok(knows(m, 'token'), execution || ': a line whose documents share a subject stays') FROM models;
SELECT is(pairings(m), 4, execution || ': the topics follow the messages') FROM models;
DELETE FROM models WHERE execution = 'scan';
SELECT ok(position('advis'::bytea IN decode(m::text, 'base64')) = 0, 'the model does not keep the text of boilerplate') FROM models;
SELECT ok(m = nnmf.fit('SELECT id, body FROM mail ORDER BY noise(id)', 4, 'mixture', '{"execution": "memory"}'), 'boilerplate is learned in any order of rows') FROM models;
SELECT ok(knows(nnmf.fit('SELECT id, body FROM mail', 4, 'mixture', '{"boilerplate": "keep"}'), 'advis'), 'boilerplate can be kept');
SELECT ok(knows(nnmf.fit('SELECT id, body, theme AS label FROM mail'), '^advisers$'), 'a router keeps boilerplate by default');

CREATE TABLE footed AS SELECT nnmf.fit($$SELECT id, body || E'\ntrack a parcel today' FROM messages$$, 4) AS m;
SELECT is(seen(m::text::nnmf.model, E'stolen\r\n  Track a parcel, today! '), 'stolen', 'one row is read as the fit read it') FROM footed;
SELECT is(seen(m, E'stolen\n> track my parcel'), 'parcel stolen tracking', 'quoted text that does not recur stays') FROM footed;
SELECT is(seen(m, 'track a parcel today'), 'parcel today tracking', 'a document that is nothing else keeps its text') FROM footed;
SELECT ok(knows(nnmf.fit($$SELECT id, 'enquiry', body FROM messages$$, 4), 'enquiry'), 'a whole column is never boilerplate');
SELECT ok(NOT knows(m, 'tablet') AND seen(m, E'stolen\ntrack a parcel today') = 'stolen', 'an update learns more boilerplate, and keeps the old')
FROM (SELECT nnmf.update(m, $$SELECT id, body || E'\nsent from a tablet' FROM messages$$) AS m FROM footed) updated;
SELECT ok(knows(nnmf.fit($$SELECT id, E'Subject: ' || initcap(split_part(body, ' ', 1)) || E' Zebra\n' || body FROM messages$$, 4), 'zebra'),
          'capitalised words that the documents are about are not taken for names');

CREATE TABLE sentences (language, body) AS VALUES
    ('german', 'Die Karte ist nicht da, und der Automat hat sie'), ('spanish', 'No puedo pagar con la tarjeta porque el banco la ha bloqueado'),
    ('french', 'Je ne peux pas payer avec ma carte, et le colis est en retard'), ('russian', 'Пожалуйста, верните деньги за этот заказ'),
    ('arabic', 'لم يصل الطرد حتى الآن'), ('turkish', 'Bu kart ile neden bir ödeme yapamıyorum ama çok denedim'),
    ('english', 'Soldiers die in the war, and the man had a hat'), ('english', 'mp3 usb hdmi'), ('english', '包裹还没有到');
SELECT is(language(nnmf.fit(format('SELECT i, %L FROM generate_series(1, 3) i', body), 1, NULL, jsonb_build_object('execution', execution))),
          language, format('%s: "%s" is %s', execution, body, language))
FROM sentences, unnest('{memory,scan}'::text[]) execution;
SELECT ok(language(m) = 'german' AND NOT knows(m, '^the$'), 'a refit keeps the language, and still drops the function words of another')
FROM nnmf.refit(nnmf.fit(documents('Der Bote ist nicht da und hat es'), 1),
                $$SELECT i, 'where is the parcel that they have sent ' || i FROM generate_series(1, 9) i$$) m;
CREATE TABLE bilingual AS
SELECT n, nnmf.fit(format($$SELECT i, CASE WHEN i <= %s THEN 'Soldiers die in the war of their king' ELSE 'Das war nicht die Karte, und ich habe es' END || i
                             FROM generate_series(1, 20) i$$, n), 2, NULL, '{"min_df": 1}') AS m
FROM unnest('{5,15}'::int[]) n;
SELECT is(seen(m, 'Soldiers die in the war') || ', ' || seen(m, 'Die Karte war nicht da, und ich habe es'), 'die soldiers war, karte',
          format('with %s English rows of 20, "war" is a word only in English', n)) FROM bilingual;

SELECT is(words(body, options::jsonb), wanted, what)
FROM (VALUES ('배송이 배송을 배송은 배송에서는 고양이 고양이가 그리고', '{}', '고양:2 배송:4', 'Korean particles make no difference'),
             ('@Acme_Help: #refund for @jo.doe, a@b', '{}', 'refund:1', 'handles go, and a hashtag''s word stays'),
             ('@acme', '{"keep_addresses": true}', 'acm:1', 'keep_addresses keeps handles'),
             (E'\x1b[1;31mERROR\x1b[0m \\u001b[33mtimeout', '{}', 'error:1 timeout:1', 'terminal codes go'),
             ('Wroc&lstrok;aw c&#156;ur caf&eacute of&filig;ce', '{"language": "simple"}', 'café:1 cœur:1 office:1 wrocław:1', 'all of HTML''s entities'),
             ('<video controls autoplay muted>film</video> <a href="x"">link</a>', '{}', 'film:1 link:1', 'attributes do not leak'),
             ('red <script>var blue = 1', '{}', 'red:1', 'a script that was cut off goes'),
             ('card 4000000000000002, 4000 0000 0000 0002 or DE89370400440532013000: 404', '{"keep_stop_words": true}', '404:1 card:1 or:1', 'long numbers are no features'),
             ('jo.doe@mail.org 12345678', '{"keep_addresses": true, "keep_words": ["doe", "12345678"]}', '12345678:1 doe:1 mail:1 org:1', 'keep_words keeps a name or a long number'))
     v(body, options, wanted, what);
SELECT is(string_agg(feature, ' ' ORDER BY feature), 'blue red', 'a script goes though a column ends within its tag')
FROM nnmf.basis(nnmf.from_basis($$SELECT 1, 'red <script>var green</scr', 'ipt> blue'$$));
SELECT is(top_features[1], '404', 'no word of a seed phrase is dropped')
FROM nnmf.components(nnmf.fit($$SELECT id, CASE WHEN id % 10 = 0 THEN '404' ELSE body || ' error' END FROM messages$$, 5, 'mixture',
                              '{"seed_words": {"outage": ["the 404"]}}')) WHERE name = 'outage';

CREATE TEXT SEARCH DICTIONARY exact (TEMPLATE = synonym, SYNONYMS = synonym_sample, CaseSensitive = true);
CREATE TEXT SEARCH CONFIGURATION exact (COPY = english);
ALTER TEXT SEARCH CONFIGURATION exact ALTER MAPPING FOR asciiword WITH exact, english_stem;
SELECT is(words(body, '{"language": "exact"}'), (SELECT string_agg(lexeme || ':' || cardinality(positions), ' ') FROM unnest(to_tsvector('exact', body))),
          'a dictionary that minds case reads as in to_tsvector') FROM (VALUES ('postgres Postgres POSTGRES The Café')) v(body);

CREATE TABLE signed AS
SELECT id, (ARRAY['Please reset my password', 'My parcel is late', 'I want a refund'])[1 + id % 3] || E'\n' || (ARRAY['Alice', 'Bob', 'Carol', 'Dave'])[1 + id % 4]
           || ' ' || initcap(translate(left(md5(id::text), 6), '0123456789', 'ghijklmnop')) AS body FROM generate_series(1, 300) id;
SELECT ok(knows(nnmf.fit('signed', 3), 'parcel'), 'a message is no boilerplate beside a bare name');
SELECT is(seen(nnmf.update(nnmf.fit('SELECT id, body FROM messages', 4, 'mixture'),
                           $$SELECT id, format(E'checkout basket %s (%s)\nGateway timeout', (ARRAY['fails', 'broken', 'stuck'])[1 + id % 3], id) FROM generate_series(1001, 1040) id$$),
               E'checkout\nGateway timeout'), 'checkout gateway timeout', 'an update on one subject keeps its error message');
SELECT ok(NOT knows(nnmf.fit($$SELECT id, body || E'\n如有疑问请拨打客服热线400-820-8820，感谢惠顾' FROM messages$$, 4), '热线|疑问'), 'a number masks no Chinese sentence');
SELECT is(words('Why does <script> fail? I call init() twice'), 'call:1 fail:1 init:1 twice:1', 'prose after an open script stays, though it names a function');
SELECT ok(knows(nnmf.fit($$SELECT 1, 'red <style>p {color' AS subject, 'invoices' AS body$$, 1), 'invoices'), 'a style that was cut off ends with its column');
SELECT is(language(nnmf.fit(documents('Flight delayed Los Angeles', 'Lost bag Las Vegas', 'Refund request El Paso', 'The booking changed'), 1)), 'english',
          'names of places choose no language');
SELECT ok(NOT knows(nnmf.fit(format('SELECT 1, %L AS body, 1 AS label UNION ALL SELECT 2, ''other'', 2', body)), '[0-9۰-۹]|john|ivan'), 'a router does not learn ' || body)
FROM unnest(ARRAY['۶۰۳۷۹۹۱۲۳۴۵۶۷۸۹۰', '۶۰۳۷ ۹۹۱۲ ۳۴۵۶', '4111–1111–2222', '4111/1111_2222  3333', '４１１１　１１１１', 'john.doe&#64;example.com',
                  'john.doe%40example.com', 'ivan.petrov@почта.рф']) body;
SELECT is(seen(m, 'the hay for the dove') || ', ' || seen(m, 'hay una tarjeta para los clientes'), 'dove hay, clientes tarjeta',
          'another language''s function words stay in English text')
FROM nnmf.fit($$SELECT id, CASE WHEN id % 10 = 0 THEN 'hay una tarjeta para los clientes ' ELSE 'it is the hay for the dove ' END || body FROM messages$$, 4) m;

SELECT is(seen(nnmf.update(m, $$SELECT id, body || E'\nFatal: session token expired' FROM messages$$), E'locked\nFatal: session token expired'),
          'expired fatal locked session token', 'an update keeps a line that the fit found to be content')
FROM nnmf.fit('SELECT id, body FROM mail', 4, 'mixture') m;

SELECT * FROM finish();
