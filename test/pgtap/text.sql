\ir prelude.psql
SELECT plan(70);

SELECT is(words(body), want, description)
FROM (VALUES
    ('Refunds were REFUNDED to the card', 'card:1 refund:2', 'case, stems and stop words'),
    (U&'Caf\00E9 Cafe\0301 CAF\00C9 caf&eacute; CAF&Eacute; caf&#233; caf&#xC9; caf&amp;eacute;', U&'caf\00E9:8', 'accents in every form'),
    (U&'John''s John\2019s John\02BCs \201Cjohn\201D doesn\2019t', 'john:4', 'apostrophes and quotes'),
    (U&'\FEFFred\000D\000Ared\0009red\00A0red\200Bred\2014red\3000red&nbsp;red_red', 'red:9', 'separators'),
    (U&'tele\00ADphone tele&shy;phone \FF54elephone \FB01sh fish\2122', 'fish:2 telephon:3', 'soft hyphens and compatibility forms'),
    ('error 404 in mp3, 3.14 and ١٢٣', 'error:1 mp3:1', 'numbers'),
    ('red https://example.com/blue?green=1 www.example.org/pink jo.doe+x@mail.example.com red', 'red:2', 'URLs and addresses'),
    ('red @blue meet@noon', 'meet:1 noon:1 red:1', 'a handle, but not every at sign'),
    ('<!DOCTYPE html><P class="intro">red<br/>red</P><!-- blue > green --><td nowrap>', 'red:2', 'tags and comments'),
    ('<style>p { color: blue }</style>red<script src=x>if (a<b) alert()</script >', 'red:1', 'styles and scripts'),
    ('<script async defer src="a.js">var blue</script><input required disabled checked type="text">red', 'red:1', 'bare attributes'),
    ('<a title="Home > Shop" *if="a<b" class=nav>red</a><![if !lists]><![CDATA[red]]> re<wbr>d', 'red:3', 'odd tags'),
    ('&lt;div class=&quot;row&quot;&gt;red&nbspred', 'red:2', 'escaped HTML'),
    ('red https://de.wikipedia.org/wiki/Köln?a=blue mailto:jürgen.groß@example.de github.com/acme', 'red:1', 'more URLs'),
    (E'red<blue pink=grey and green is lost\n> red', 'blue:1 green:1 grey:1 lost:1 pink:1 red:2', 'nor is prose before a quote'),
    ('if red<blue then green and pink>grey', 'blue:1 green:1 grey:1 pink:1 red:1', 'comparisons are no tags'),
    ('red <!-- blue <script> green & pink; &#0; &#99999999999;', 'blue:1 green:1 pink:1 red:1', 'broken markup'),
    ('red ' || repeat('x', 64) || ' ' || repeat('y', 65), 'red:1 ' || repeat('x', 64) || ':1', 'the longest word'),
    ('red ' || repeat('x', 1000000) || ' ' || repeat('é', 500003), 'red:1', 'words of 1 MB'),
    (repeat(U&'caf\00E9\00A0', 5000), U&'caf\00E9:5000', 'a long run without ASCII separators'))
    cases(body, want, description);

SELECT matches(words('我喜欢北京，北京很大'), '北京:2 喜欢:1', 'Chinese splits into words');
SELECT matches(words('東京で寿司を食べる。東京ラーメン'), 'ラーメン:1 寿司:1 東京:2', 'and Japanese');
SELECT is(words('Die STRASSE, daß Straßen und Häuser', '{"language": "german"}'), 'haus:1 strass:2', 'German');
SELECT is(words('L’homme et aux hommes', '{"language": "French"}'), 'homm:2', 'French');
SELECT is(words('ΟΔΟΣ οδος İstanbul istanbul the', '{"language": "simple"}'), 'istanbul:2 the:1 οδοσ:2', 'simple');
SELECT is(words('Refunded cards in New York', '{"stop_words": ["REFUNDS", "new york"]}'), 'card:1', 'stop_words are stemmed');
SELECT is(words('peoples experiments experimental', '{"stop_words": ["people", "experiment"]}'), 'experiment:1',
          'also fillers, and they drop no more than their stem');
SELECT is(words('credit cards of credit card', '{"ngrams": 2}'),
          'card:2 card credit:1 credit:2 credit card:2', 'pairs skip stop words');

CREATE TABLE long_document AS
SELECT 1 AS id, string_agg('w' || i, ' ') || repeat(' needle', 1000) AS body FROM generate_series(1, 20000) i;
SELECT is(weight, 1000::float8, 'counts are true counts')
FROM nnmf.basis(nnmf.from_basis('long_document')) WHERE feature = 'needl';
SELECT is(weight, sized(2500000, 300000)::float8, 'also in a document of many megabytes')
FROM nnmf.basis(nnmf.from_basis($$SELECT 1, repeat('<b>refund</b> café ', sized(2500000, 300000))$$)) WHERE feature = 'refund';
SELECT lives_ok($q$SELECT nnmf.fit($$SELECT i, 'red ' || repeat(part, 200000)
                                     FROM unnest(ARRAY['<', '<a ', '<a x="', '&lt;', '<!--', '<script>', '&', '&amp;', 'a@', 'a.', '://', U&'\0301', U&'\FDFA'])
                                          WITH ORDINALITY u(part, i)$$, 1)$q$, 'long runs of half-made markup');

CREATE TABLE tickets (id int, subject varchar(20), body text);
INSERT INTO tickets VALUES (1, 'Refunds', 'refunds, refund my card'), (2, NULL, 'parcel late'), (3, '', NULL);
CREATE TABLE topics AS SELECT nnmf.fit('tickets', 2) AS m;

SELECT ok(kind = 'document' AND n_empty_samples = 1
          AND options @> '{"weighting": "log_tfidf", "language": "pg_catalog.english", "min_df": 1}',
          'the defaults for a few documents') FROM topics, nnmf.info(m);
SELECT is(options -> 'min_df', '2', 'and for many')
FROM nnmf.info(nnmf.fit($$SELECT doc, string_agg(term, ' ') FROM counts GROUP BY doc$$, 2));
SELECT ok(m = nnmf.fit($$SELECT id, upper(concat(subject, E'\r\n', body)) FROM tickets ORDER BY id DESC$$, 2),
          'columns are joined; case and order change no byte') FROM topics;
SELECT results_eq($$SELECT feature, display FROM topics, nnmf.features(m, 'Refunded zebra')$$,
                  $$VALUES ('refund', 'refunds')$$, 'a stem shows as its commonest spelling');
SELECT is((SELECT top_features[1:2] FROM nnmf.components(m) WHERE component = nnmf.assign(m, 'refund zebra')),
          '{refunds,card}', 'an unknown word is ignored') FROM topics;
SELECT is(nnmf.assign(m, 'zebra'), NULL, 'and alone gives no topic') FROM topics;
SELECT is(ARRAY[nnmf.residual(m, 'zebra'), nnmf.residual(m, 'the'), nnmf.residual(m, '')], '{1,NULL,NULL}',
          'residuals of unknown words and of none') FROM topics;
SELECT results_eq($$SELECT array_agg(score ORDER BY component) FROM topics, nnmf.scores(m, 'tickets') GROUP BY id ORDER BY id$$,
                  $$SELECT nnmf.project(m, concat(subject, ' ', body)) FROM topics, tickets ORDER BY id$$,
                  'a row is read as the fit read it');
SELECT is(nnmf.project(m, to_tsvector('english', 'refund late refunds')), nnmf.project(m, 'refund late refunds'::varchar),
          'a tsvector scores like its text') FROM topics;
SELECT results_eq($q$SELECT feature, weight FROM nnmf.basis(nnmf.from_basis(
                         $$SELECT 1, 'Red:1,4 blue:2 the:3 green'::tsvector$$, '{"ngrams": 2, "stop_words": ["the"]}'))$q$,
                  $$VALUES ('blue', 1::float8), ('blue red', 1), ('green', 1), ('red', 2), ('red blue', 1)$$,
                  'a lexeme counts once per position, and at least once');

SELECT results_eq($q$SELECT component, round(share::numeric, 2), features FROM nnmf.explain(nnmf.from_basis(
                         documents('refunds card card', 'parcel late', 'password')), 'parcel card refund zebra')$q$,
                  $$VALUES (1, 0.65, '{card,refunds}'::text[]), (2, 0.35, '{parcel}')$$, 'explain');
SELECT is(count(*), 1::bigint, 'explain keeps to top') FROM topics, nnmf.explain(m, 'refund parcel', 1);
SELECT is_empty($$SELECT nnmf.explain(m, 'zebra') FROM topics$$, 'and has nothing to say of unknown words');

SELECT is(array_agg(name), '{NULL,"<é>"}', 'with_name') FROM topics, nnmf.components(nnmf.with_name(m, 2, '<é>')::text::nnmf.model);
SELECT ok((SELECT count(name) = 0 FROM nnmf.components(nnmf.with_name(nnmf.with_name(m, 1, 'x'), 1, NULL))) AND nnmf.with_name(NULL, 1, 'x') IS NULL,
          'a NULL name removes it') FROM topics;
SELECT refuses(format('SELECT nnmf.with_name(m, %L, $$x$$) FROM topics', component), '22023', '%component%',
               format('naming component %L', component))
FROM unnest('{0,3,NULL}'::int[]) component;

SELECT fit_refuses(documents('it is not the', '', NULL, '42 red'), '22000',
                   'no words are left%4 stop words of language pg_catalog.english, 1 words from stop_words, 1 numbers%',
                   'only stop words', 1, NULL, '{"stop_words": ["red"]}');
SELECT fit_refuses(documents('red', 'blue'), '22000', '%Of the 2 distinct other words, min_df = 2 removed 2%',
                   'only rare words', 1, NULL, '{"min_df": 2}');
SELECT fit_refuses('tickets', '22023', pattern, 'the options ' || options, 1, NULL, options)
FROM (VALUES ('{"language": "germn"}', '%"germn"%Did you mean "german"?'), ('{"language": "de"}', '%pg_ts_config%'),
             ('{"language": "a.b.c; --"}', '%no text search configuration%'), ('{"language": ""}', '%no text search%'),
             ('{"language": 1}', '%must be a string%'), ('{"stop_words": "red"}', '%an array of strings%'),
             ('{"stop_words": [1]}', '%an array of strings%'), ('{"ngrams": 3}', '%from 1 to 2%')) cases(options, pattern);
SELECT fit_refuses('b', '22023', '%"language" does not apply to dense data%', 'a language for numbers', 1, NULL,
                   '{"language": "german"}');
SELECT refuses('SELECT nnmf.assign(m, ARRAY[1]) FROM topics', '42804', 'a document model cannot score%', 'numbers for a text');

CREATE EXTENSION unaccent;
CREATE SCHEMA "My Words";
CREATE TEXT SEARCH CONFIGURATION "My Words".plain (COPY = english);
ALTER TEXT SEARCH CONFIGURATION "My Words".plain ALTER MAPPING FOR word WITH unaccent, english_stem;
SET LOCAL search_path = public, "My Words";
CREATE TABLE own AS SELECT nnmf.fit(documents('Cafés cafe'), 1, NULL, '{"language": "plain"}') AS m;
RESET search_path;
SELECT ok(n_features = 1 AND options ->> 'language' = '"My Words".plain' AND nnmf.assign(m, 'café') = 1,
          'a configuration with unaccent, stored by its qualified name') FROM own, nnmf.info(m);
ALTER TEXT SEARCH CONFIGURATION "My Words".plain ALTER MAPPING FOR word WITH simple;
SELECT is(nnmf.assign(m, 'café'), 1, 'a change to the configuration changes no score') FROM own;

CREATE TEXT SEARCH DICTIONARY compounds (TEMPLATE = ispell, DictFile = ispell_sample, AffFile = ispell_sample);
ALTER TEXT SEARCH CONFIGURATION "My Words".plain ALTER MAPPING FOR asciiword WITH compounds;
SELECT is(words('footballklubber unknown', '{"language": "\"My Words\".plain"}'),
          'ball:1 foot:1 football:1 footballklubber:1 klubber:1', 'a word with several lexemes');
CREATE TEXT SEARCH DICTIONARY phrases (TEMPLATE = thesaurus, DictFile = thesaurus_sample, Dictionary = english_stem);
ALTER TEXT SEARCH CONFIGURATION "My Words".plain ALTER MAPPING FOR asciiword WITH phrases, english_stem;
SELECT fit_refuses('tickets', '22023', '%uses a thesaurus%', 'a thesaurus', 1, NULL, '{"language": "\"My Words\".plain"}');
DROP TEXT SEARCH CONFIGURATION "My Words".plain;
SELECT is(nnmf.assign(m, 'cafés'), 1, 'once the configuration is gone, the model reads by its own copy') FROM own;
SELECT is(nnmf.assign(m::text::nnmf.model, 'cafe'::tsvector), 1, 'and still takes a tsvector') FROM own;

-- This is one test, because the number of languages depends on the server's version.
SELECT ok(bool_and(coalesce(words('Ärger wörter слова λέξεις wordsmith', jsonb_build_object('language', cfgname)), '') <> ''),
          'every built-in language finds words')
FROM pg_ts_config WHERE cfgnamespace = 'pg_catalog'::regnamespace;

-- Enough text for several batches, so that the threads count most of it.
CREATE TABLE long_corpus AS
SELECT id, string_agg((ARRAY['Refunds', 'the', 'café', U&'cafe\0301', '北京大学', '42', '<b>', 'Straße', 'w' || (500 * noise(id, i, 1))::int])
                      [1 + floor(9 * noise(id, i))], ' ' ORDER BY i) || repeat(' parcel', 200) AS body
FROM generate_series(1, 900) id, generate_series(1, 30) i GROUP BY id;
CREATE TABLE long_model AS SELECT nnmf.fit('long_corpus', 3) AS m;
SELECT ok(bool_and(score = (nnmf.project(m, body))[component]), 'batches count as single rows do')
FROM long_model, nnmf.scores_as(m, 'long_corpus', 0) JOIN long_corpus USING (id);
SELECT ok(m = nnmf.fit('TABLE long_corpus ORDER BY id DESC', 3), 'in any order') FROM long_model;

SELECT * FROM finish();
