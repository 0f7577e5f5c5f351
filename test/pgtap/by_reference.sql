-- A join must not read a new model back for every row, and no other code may get a pointer to it.
\ir prelude.psql
SELECT plan(23);

SET LOCAL work_mem = '64kB';
CREATE TABLE wide AS SELECT id, array_fill(id, '{20000}') AS x FROM generate_series(1, 3) id;
CREATE TABLE kept (model nnmf.model);
CREATE TABLE topics (topic int);
CREATE FUNCTION other_code(m nnmf.model) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE FUNCTION inlined_rows() RETURNS SETOF int STABLE LANGUAGE sql
AS $$ SELECT other_code(m) FROM wide LEFT JOIN nnmf.from_basis('wide') m ON true $$;

-- A model that is returned whole does not fit in work_mem, so the executor writes it to disk.
CREATE FUNCTION is_copied(query text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    explained jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO explained;
    RETURN (explained #> '{0,Plan,Temp Read Blocks}')::int > 0;
END $$;

SELECT is(is_copied(format($$WITH m AS (SELECT %s AS model) SELECT %s FROM wide LEFT JOIN m ON true$$, made, used)),
          copied, format('%s of %s is %s', used, made, CASE WHEN copied THEN 'copied' ELSE 'not copied' END))
FROM (VALUES ($$nnmf.fit('wide', 1)$$, 'nnmf.assign(model, x)', false),
             ($$nnmf.from_basis('wide')$$, 'sum(nnmf.residual(sample => x, model => model))', false),
             ($$nnmf.refit(nnmf.fit('wide', 1), 'wide')$$, '(SELECT rank FROM nnmf.info(model))', false),
             ($$nnmf.fit('wide', 1)$$, 'model', true),
             ($$nnmf.fit('wide', 1)$$, 'other_code(model)', true),
             ($$nnmf.fit('wide', 1)$$, 'nnmf.assign(model, x), (SELECT other_code(model) FROM m)', true),
             ($$nnmf.fit('wide', 1)$$, 'ARRAY(SELECT model FROM m) IS NULL, nnmf.assign(model, x)', true),
             ($$nnmf.fit('wide', 1)$$, 'other_code((SELECT (r).model FROM (SELECT m AS r) s))', true),
             ($$nnmf.fit('wide', 1)$$, 'nnmf.assign(model, x), m IS NULL', true),
             ($$nnmf.fit('wide', 1)$$, 'other_code(coalesce(model, NULL))', true),
             ($$nnmf.fit('wide', 1)$$, 'other_code(first_value(model) OVER ())', true)) cases(made, used, copied);

SELECT is(is_copied(query), copied, description)
FROM (VALUES ($$SELECT nnmf.assign(m, x) FROM wide LEFT JOIN nnmf.fit('wide', 1) m ON true$$, false,
              'a function in FROM is not copied'),
             ($$INSERT INTO topics SELECT nnmf.assign(m, x) FROM wide LEFT JOIN nnmf.fit('wide', 1) m ON true$$, false,
              'a model is not copied in INSERT … SELECT'),
             ($$SELECT nnmf.assign(m, x) FROM wide LEFT JOIN (SELECT nnmf.fit('wide', 1) AS m) f ON true$$, false,
              'a model in a subquery is not copied'),
             ($$SELECT other_code(m) FROM wide LEFT JOIN (SELECT nnmf.fit('wide', 1) AS m) f ON true$$, true,
              'a model in a subquery is copied if other code gets it'),
             ($$SELECT m FROM wide LEFT JOIN nnmf.fit('wide', 1) m ON true$$, true, 'a model in FROM is copied if it is a result'),
             ($$INSERT INTO kept SELECT m FROM wide LEFT JOIN nnmf.fit('wide', 1) m ON true$$, true, 'a model in FROM is copied if it is stored'),
             ($$WITH m AS (SELECT nnmf.fit('wide', 1) AS model), n AS (SELECT m AS r FROM m)
                SELECT (r).model FROM wide LEFT JOIN n ON true$$, true, 'a model is copied if it leaves within a whole row'),
             ($$SELECT * FROM inlined_rows()$$, true, 'a model is copied if an inlined function passes it on'),
             ($$WITH m AS (INSERT INTO kept SELECT nnmf.fit('wide', 1) RETURNING model)
                SELECT nnmf.assign(model, x) FROM wide LEFT JOIN m ON true$$, true, 'a model is copied if a trigger could see it'),
             ($$WITH m AS (SELECT nnmf.fit('wide', 1) AS model FROM generate_series(1, 3))
                SELECT nnmf.assign(model, x) FROM wide LEFT JOIN m ON true$$, true, 'only the first of many stays in memory'))
     cases(query, copied, description);

SELECT results_eq($$SELECT nnmf.project(m, x) FROM wide LEFT JOIN nnmf.fit('wide', 1) m ON true ORDER BY id$$,
                  $$SELECT nnmf.project((SELECT model FROM kept LIMIT 1), x) FROM wide ORDER BY id$$, 'a model that is passed by reference scores as a stored one');
SELECT count(*) AS saved FROM nnmf.fit('wide', 1) m, nnmf.save('saved', m) \gset
SELECT ok(nnmf.load('saved') = nnmf.fit('wide', 1), 'a model that was saved from a pointer is whole');

SELECT * FROM finish();
