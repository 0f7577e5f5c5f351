
-- Find the topics, their number and the language. A model is a value, which any table can hold.
CREATE TABLE topics AS
SELECT nnmf.fit('SELECT id, body FROM messages', nullif(:'rank', '')::int, 'mixture',
                jsonb_build_object('language', nullif(:'language', ''))) AS model;

SELECT rank, options->>'language' AS language FROM topics, nnmf.info(model);

SELECT title, samples, left(split_part(examples[1], E'\n', 1), 70) AS example
FROM topics, nnmf.summarize(model, 'SELECT id, body FROM messages');
