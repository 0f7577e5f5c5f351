\ir prelude.psql
\ir sections.psql
SELECT plan(32);

CREATE TABLE stored AS SELECT nnmf.fit('b_terms', 2, 'anls', '{"weighting": "tfidf"}') AS m;

SELECT ok(m::text::nnmf.model = m AND m <> nnmf.fit('b', 2), 'text I/O and the operators') FROM stored;
SELECT is(array_agg(n ORDER BY n), '{1,4}', 'equal models fall into one group, and others apart')
FROM (SELECT count(*) AS n FROM (SELECT m::text::nnmf.model FROM stored, b UNION ALL SELECT nnmf.fit('b', 2)) models
      GROUP BY m) groups;
SELECT is(oprnamespace, 'pg_catalog'::regnamespace::oid, oprname || ' is found under any search path')
FROM pg_operator WHERE oprleft = 'nnmf.model'::regtype;

CREATE FUNCTION read_model(bytes bytea) RETURNS nnmf.model LANGUAGE sql
RETURN replace(encode(bytes, 'base64'), E'\n', '')::nnmf.model;

-- "works" if the bytes are accepted and can be used, or else the class of the error.
CREATE FUNCTION fate(bytes bytea) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    m nnmf.model;
BEGIN
    m := read_model(bytes);
    PERFORM nnmf.info(m), nnmf.basis(m), nnmf.components(m), nnmf.history(m), nnmf.project(m, '{"1": 1, "3": 2}');
    RETURN 'works';
EXCEPTION WHEN OTHERS THEN
    RETURN left(SQLSTATE, 2);
END $$;

SELECT is(encode(substr(bytes(m), 9, 32), 'hex'), digest, 'info shows the digest') FROM stored, nnmf.info(m);
SELECT is(resigned(bytes(m)), bytes(m), 'the digest is the SHA-256 of the other bytes') FROM stored;
SELECT is(nnmf._model_send(m), bytes(m), 'binary output is the same bytes') FROM stored;

CREATE TABLE released (name text, sample text, scores float8[], label text, m nnmf.model);
\copy released FROM 'test/promises/0.1.0/models.tsv' (ENCODING 'UTF8')
CREATE VIEW damaged AS
SELECT set_byte(bytes, i, get_byte(bytes, i) # flip) AS flipped, substr(bytes, 1, i) AS cut, i
FROM (TABLE stored UNION ALL SELECT m FROM released WHERE name = 'sparse centroid') both_formats,
     bytes(m), generate_series(0, length(bytes) - 1) i, unnest('{1,64,128,255}'::int[]) flip;
SELECT is(array_agg(DISTINCT fate(flipped)), '{22}', 'any changed byte is refused') FROM damaged;
SELECT is(array_agg(DISTINCT fate(cut)), '{22}', 'any truncation is refused') FROM damaged;
SELECT is(array_agg(DISTINCT fate(resigned(cut))), '{22}', 'a truncation with a matching checksum is refused') FROM damaged WHERE i >= 40;
SELECT is(array_agg(DISTINCT fate(resigned(flipped))), '{22,works}',
          'a changed byte with a matching checksum is refused or harmless') FROM damaged;
SELECT is(fate(resigned(bytes(m) || '\x00')), '22', 'trailing bytes are refused') FROM stored;
SELECT is(fate(with_section(m, 'base', overlay(section(m, 'base') PLACING '\x7fc00000' FROM length(section(m, 'base')) - 3))), '22',
          'a weight of NaN is refused') FROM stored;
SELECT is(fate(with_section(m, 'rule', overlay(rules PLACING int8send(2) FROM position('pg_catalog' IN rules) - 8))), '22',
          'pairs of words are refused in a model of arrays')
FROM nnmf.fit('b', 2) m, section(m, 'rule') rules;
SELECT is(array_agg(DISTINCT get_byte(bytes(m), 7)), '{1}', 'a released value stays in format 1') FROM released;
SELECT is(array_agg(DISTINCT get_byte(bytes(made), 7)), '{2}', 'all that is made from a value of format 1 is in format 2')
FROM released, unnest(ARRAY[nnmf.with_name(m, 1, 'x'), nnmf.refit(m, arrays('{1,2,0,3}', '{0,1,1,1}'))]) made
WHERE name = 'dense hals';
SELECT is(fate(resigned(overlay(bytes(m) PLACING 'sede' FROM position('seed' IN bytes(m))))), 'works',
          'format 1 is not held to the rules of today''s options') FROM released WHERE name = 'sparse hals';
SELECT refuses($$SELECT read_model(resigned(overlay(bytes(m) PLACING 'next' FROM position('freq' IN bytes(m))))) FROM stored$$,
               '22P03', '%later release%', 'a section of a later release');
SELECT ok(position('\x00000001020402'::bytea IN bytes(m)) > 0,
          'a model keeps each feature''s count of samples') FROM stored;
SELECT refuses($$SELECT 'not a model'::nnmf.model$$, '22P02', 'invalid input syntax%', 'text that is no model');
SELECT refuses('SELECT read_model(set_byte(bytes(m), 7, 9)) FROM stored', '22P03', '%later release%', 'a later format');

CREATE VIEW labelled AS SELECT *, 'c' || id % 2 AS label FROM b_terms;
CREATE TABLE pair AS SELECT nnmf.fit('labelled', method => 'centroid') AS centroid, nnmf.fit('labelled', 2) AS hals;
SELECT is(with_section(hals, 'lern', section(hals, 'lern')), bytes(hals), 'a model is its sections') FROM pair;
SELECT refuses(format($$SELECT read_model(with_section(%I, 'lern', section(%I, 'lern'))) FROM pair$$, host, donor),
               '22P03', '%do not suit its method%', format('%s with what %s has learned', host, donor))
FROM (VALUES ('centroid', 'hals'), ('hals', 'centroid')) v(host, donor);
SELECT is(fate(bytes(nnmf.update(read_model(with_section(centroid, 'rule', section(plain, 'rule'))),
                                 $$SELECT 5, 1 AS feature, 9 AS value, 'new' AS label$$))), 'works',
          'stored samples follow an update to a higher rank, even where the rules ask for no neighbors')
FROM pair, nnmf.fit('labelled', options => '{"neighbors": 0}') plain;

-- In this summary, the number of features is at byte 14, and that of samples at 27.
CREATE TABLE tiny AS SELECT nnmf.fit($$SELECT 1, '{1}'::float8[], 'a' AS label$$, 1) AS m;
SELECT refuses(format($$SELECT read_model(with_section(m, 'summ', overlay(section(m, 'summ') PLACING %L FROM %s))) FROM tiny$$,
                      field, place), '22P03', pattern, description)
FROM (VALUES (int4send(1 << 27), 14, '%number of features is out of range%', 'more features than an array holds'),
             (int8send(~(1::int8 << 63)), 27, '%counts%', 'so many samples that one more would overflow'))
     v(field, place, pattern, description);
CREATE FUNCTION packed(value float8, scale float8) RETURNS bytea LANGUAGE sql
RETURN int4send(8) || int8send(1) || float8send(scale) || '\x01' || float8send(value);
SELECT is(nnmf.classify(far, ARRAY[(2 - 2::float8 ^ -52) * 2::float8 ^ 922], 1, 'l2'), 'a',
          'a neighbor votes even if its distance overflows')
FROM tiny, read_model(with_section(m, 'base', packed(1, 2::float8 ^ -100))) steep,
     read_model(with_section(steep, 'exam', '\x0000000000' || packed(-1, 2::float8 ^ 1023))) far;

SELECT is_empty($$SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
                  WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'nnmf') AND deptype = 'e'
                    AND NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) = (classid, objid))
                    AND NOT (classid = 'pg_type'::regclass AND EXISTS (
                        SELECT FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
                        WHERE t.oid = objid AND (typcategory = 'A' OR relkind = 'v')))
                    AND NOT (classid = 'pg_class'::regclass AND (SELECT relkind FROM pg_class WHERE oid = objid) = 'c')$$,
                'every object has a comment');
SELECT is_empty($$SELECT proname FROM pg_proc WHERE pronamespace = 'nnmf'::regnamespace
                  AND (prosecdef OR (provolatile, proparallel) NOT IN (('i', 's'), ('s', 's'), ('v', 'u'))
                       AND (proname, proparallel) NOT IN (('neighbors_as', 'r'), ('clear_cache', 'r'))
                       OR ('source' = ANY (proargnames[1:2]) AND provolatile <> 'v'))$$,
                'functions are labelled honestly, and none runs as its definer');
SELECT is_empty($$SELECT relname FROM pg_class WHERE relnamespace = 'nnmf'::regnamespace AND relkind = 'r'$$,
                'the extension owns no tables');

-- A feature gets another stem, and the model says that other stemmers made it.
CREATE TABLE stemmed AS SELECT nnmf.fit(documents('charged card', 'late parcel'), 2) AS m;
SELECT is((SELECT string_agg(feature, ' ') FROM nnmf.features(other, 'charged')), 'chora', 'other stemmers still reach a feature by its commonest spelling')
FROM stemmed, int8send((1::bigint << 32) | CASE WHEN current_setting('server_version_num')::int < 180000 THEN 14 ELSE current_setting('server_version_num')::int / 10000 END) own,
     read_model(resigned(overlay(overlay(bytes(m) PLACING int8send((1::bigint << 32) | 9) FROM position(own IN bytes(m)))
                                 PLACING 'chora' FROM position('\x636861726700' IN bytes(m))))) other;

SELECT * FROM finish();
