-- What was released keeps working. Lines and files in test/promises are added, and never changed.
\ir prelude.psql
SELECT plan(252);
\i test/promises/load.psql
\i test/promises/interface.psql

SELECT count(*) AS loads_the_settings FROM nnmf.options \gset
CREATE TABLE listed (line text);
\copy listed FROM 'test/promises/interface.txt'
SELECT set_has('TABLE interface', 'TABLE listed', 'all of the listed interface is there');
SELECT set_has('TABLE listed', 'TABLE interface', 'all that is public is listed');

SELECT set_has('SELECT kind, method FROM stored, nnmf.info(model)',
               $$SELECT unnest('{dense,sparse,document}'::text[]), method
                 FROM (TABLE methods UNION ALL VALUES (NULL)) m$$,
               'there is a stored model of every kind and method');
SELECT near(max(abs(have - want)), 0, name || ': the same scores', 1e-9)
FROM stored, unnest(nnmf.project(model, sample), scores) u(have, want) GROUP BY name, model;
-- 0.1.0 let ids decide a vote that was tied in all else.
SELECT ok(label IN (SELECT v.label FROM nnmf.votes(model, sample) v
                    ORDER BY share DESC, distance FETCH FIRST ROW WITH TIES), name || ': the same label')
FROM stored WHERE label IS NOT NULL;
SELECT is_empty($$SELECT name FROM stored WHERE nnmf.report(model) !~ '</html>$'$$, 'each stored model has a report');

CREATE FUNCTION check_dump(release text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT is((version, source, options, keep_versions)::text, '(2,"SELECT id, body FROM samples","{""seed"": 5}",2)',
                           'a named model that ' || release || ' dumped has its settings')
                 FROM nnmf.models;
    RETURN QUERY SELECT is(version, 3, 'a named model from an old dump refreshes') FROM nnmf.refresh('topics');
    RETURN QUERY SELECT is(name, 'billing', 'a named model from an old dump keeps its names in a refresh') FROM nnmf.components(nnmf.load('topics')) WHERE component = 1;
    DROP TABLE topics, samples;
END $$;

\o /dev/null
\i test/promises/0.1.0/dump.sql
\o
RESET search_path;
SELECT check_dump('0.1.0');

\o /dev/null
\i test/promises/0.2.0/dump.sql
\o
RESET search_path;
SELECT check_dump('0.2.0');

\o /dev/null
\i test/promises/0.3.0/dump.sql
\o
RESET search_path;
SELECT check_dump('0.3.0');

SELECT * FROM finish();
