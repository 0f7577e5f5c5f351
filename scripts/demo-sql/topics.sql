
-- Find the topics. A model is a value, which any table can hold.
CREATE TABLE topics AS
SELECT nnmf.fit('SELECT id, body FROM messages', least(:'rank', count(DISTINCT body))::int, 'mixture',
                jsonb_build_object('language', :'language')) AS model
FROM messages;

SELECT title, samples, left(examples[1], 70) AS example
FROM topics, nnmf.summarize(model, 'SELECT id, body FROM messages');
