-- The checks that every method must pass, on every kind of sample.
\ir prelude.psql
SELECT plan(463);

-- 200 samples with four labels, and an empty one. Each kind is a table with the same columns.
CREATE TABLE terms AS SELECT doc AS id, term, n, 'class ' || doc % 4 AS label FROM counts WHERE doc <= 200;
INSERT INTO terms VALUES (201, NULL, NULL, 'class 1');
CREATE TABLE dense AS
SELECT id, label, array_agg(coalesce(n, 0) ORDER BY word) AS sample
FROM (SELECT DISTINCT id, label FROM terms) s CROSS JOIN generate_series(1, 60) word
     LEFT JOIN (SELECT id, substr(term, 2)::int AS word, n FROM terms) t USING (id, word)
GROUP BY id, label;
CREATE TABLE sparse AS SELECT id, label, jsonb_object_agg(term, n) FILTER (WHERE n > 0) AS sample FROM terms GROUP BY id, label;
CREATE TABLE document AS SELECT id, label, string_agg(repeat(term || ' ', n), '' ORDER BY term) AS sample FROM terms GROUP BY id, label;

-- The samples of all kinds as the literals that a function of one sample takes.
CREATE TABLE literals AS
SELECT 'dense' AS source, id, label, sample::text FROM dense
UNION ALL SELECT 'sparse', id, label, coalesce(sample::text, '{}') FROM sparse
UNION ALL SELECT 'document', id, label, coalesce(sample, '') FROM document;

SET LOCAL nnmf.threads = 1;
CREATE TABLE fits AS
SELECT format('%s, %s: ', method, source) AS subject, method AS by_method, source, fit_by(method, source, 4) AS m
FROM methods, unnest('{dense,sparse,document}'::text[]) source;
SET LOCAL nnmf.threads = 3;

SELECT set_has('TABLE methods', $$VALUES ('hals'), ('centroid'), ('mixture'), ('linear')$$, 'the loops reach every family of methods');

SELECT is((method, kind, rank, n_samples, n_features >= 60, n_empty_samples, converged)::text,
          (by_method, source, 4, 201, true, 1, true)::text, subject || 'info describes the fit')
FROM fits, nnmf.info(m);
SELECT ok(m::text::nnmf.model = m, subject || 'the model survives text output and input') FROM fits;
SELECT ok(m = fit_by(by_method, format('TABLE %s ORDER BY noise(id)', source), 4, '{"verbose": true}'),
          subject || 'row order, threads and verbose change no byte') FROM fits;
SELECT ok(m = fit_by(by_method, 'terms', 4), subject || 'a term table gives the model of its objects') FROM fits WHERE source = 'sparse';
SELECT is(ARRAY(SELECT b FROM nnmf.basis(fit_by(by_method, source, 4, options)) b), ARRAY(SELECT b FROM nnmf.basis(m) b),
          subject || 'the options that info shows give the same basis')
FROM fits, nnmf.info(m);

SELECT is(ARRAY(SELECT score FROM nnmf.scores_as(m, source, 0) ORDER BY id, component),
          ARRAY(SELECT unnest(nnmf.project(m, sample)) FROM (SELECT * FROM literals l WHERE l.source = fits.source ORDER BY id) l),
          subject || 'scores equals project, bit for bit') FROM fits;
SELECT is(ARRAY(SELECT label FROM nnmf.predict_as(m, source, 0) ORDER BY id),
          ARRAY(SELECT nnmf.classify(m, sample) FROM literals l WHERE l.source = fits.source ORDER BY id),
          subject || 'predict equals classify') FROM fits;
SELECT cmp_ok(recall, '>', 0.9::float8, subject || 'the model tells the labels apart') FROM fits, nnmf.evaluate(m, source) WHERE label IS NULL;
SELECT is(count(*) FILTER (WHERE nnmf.assign(m, sample) IS DISTINCT FROM (SELECT component FROM nnmf.explain(m, sample, 1))), 0::bigint,
          subject || 'explain begins with the component of assign')
FROM fits JOIN literals USING (source) GROUP BY subject;
SELECT is((nnmf.project(m, sample), nnmf.assign(m, sample), nnmf.classify(m, sample))::text, '("{0,0,0,0}",,)',
          subject || 'an empty sample has no score, component or label')
FROM fits JOIN literals USING (source) WHERE id = 201 AND source <> 'dense';
SELECT near(sum(share), 1, subject || 'the components'' shares sum to 1') FROM fits, nnmf.components(m) GROUP BY subject;

SELECT is((SELECT count(*) FROM nnmf.history(m)), iterations, subject || 'history has a row for each iteration')
FROM fits, nnmf.info(m) WHERE takes(by_method, 'max_iterations');
SELECT is((iterations, converged)::text, '(2,f)', subject || 'max_iterations ends a fit')
FROM fits, nnmf.info(fit_by(by_method, source, 4, '{"tolerance": 0, "max_iterations": 2}'))
WHERE takes(by_method, 'max_iterations') AND source = 'sparse';

SELECT is((SELECT (count(*) FILTER (WHERE component = previous), max(name) FILTER (WHERE component = 2))::text
           FROM nnmf.compare(m, later) JOIN nnmf.components(later) USING (component)),
          '(4,second)', subject || 'a refit keeps the numbers and the names')
FROM fits, nnmf.refit(nnmf.with_name(m, 2, 'second'), format('SELECT * FROM %s WHERE id > 20', source)) later;
SELECT count(*) AS created FROM methods, nnmf.create_model('by_' || method, 'sparse', rank_for(method, 4), method) \gset
SELECT is((version, (SELECT i.method FROM nnmf.info(nnmf.load(('by_' || t.method)::regclass)) i))::text, (2, method)::text,
          method || ': a named model refreshes by its method')
FROM methods t, nnmf.refresh(('by_' || method)::regclass);
SELECT cmp_ok(min(error), '<', 0.1::float8, method || ': cross-validation finds that the labels can be learned')
FROM methods, nnmf.cross_validate('sparse', rank_for(method, 4), method, folds => 2) GROUP BY method;

SELECT is(ARRAY(SELECT label FROM nnmf.predict(fit_by(by_method, scaled, 4), scaled)), ARRAY(SELECT label FROM nnmf.predict(m, source)),
          subject || 'the labels are the same at a scale of ' || scale)
FROM fits, unnest('{1e-170,1e170}'::text[]) scale,
     format('SELECT id, label, ARRAY(SELECT unnest(sample) * %s::float8) FROM dense', scale) scaled
WHERE source = 'dense';
SELECT refuses(format('SELECT fit_by(%L, %L, 1)', method, format('SELECT i, i AS label, ARRAY[1, %L::float8] FROM generate_series(1, 2) i', value)),
               state, 'sample "1" has % at position 2%', format('%s: the value %L is refused', method, value))
FROM methods, (VALUES (NULL, '22004'), ('NaN', '22003'), ('Infinity', '22003')) v(value, state);

-- A call that depends on an option works by the methods that take it, and the others say so.
CREATE FUNCTION works_or_refuses(method text, option text, call text) RETURNS text LANGUAGE sql
RETURN (SELECT CASE WHEN takes(method, option) THEN lives_ok(statement, method || ' allows ' || call)
                    ELSE refuses(statement, '22023', format('%%"%s"%%', method), method || ' refuses ' || call) END
        FROM format($$SELECT nnmf.%s::text::nnmf.model FROM fits WHERE (by_method, source) = (%L, 'sparse')$$, call, method) statement);
SELECT works_or_refuses(method, option, call)
FROM methods, (VALUES ('decay', 'update(m, source)'), ('fixed', $$merge_components(m, '{1,2}')$$),
                      ('fixed', $$drop_components(m, '{1}')$$), ('fixed', 'split_component(m, 1, source)'),
                      ('shard', $$refit(m, source, NULL, '{"execution": "scan"}')$$),
                      ('sample_weight', $$refit(m, 'SELECT *, id % 3 AS n FROM sparse', NULL, '{"sample_weight": "n"}')$$)) v(option, call);

SET LOCAL nnmf.max_memory = '128MB';
SELECT is(n_features, sized(50000, 6000)::bigint, format('%s from %s keeps sparse data sparse', t.method, init))
FROM methods t, unnest('{nndsvd,random}'::text[]) init,
     nnmf.info(fit_by(t.method, 'SELECT i, i AS term, 1, i % 2 AS label FROM generate_series(1, sized(50000, 6000)) i', 2, jsonb_build_object('init', init)))
WHERE takes(t.method, 'init') OR init = 'random';

SELECT * FROM finish();
