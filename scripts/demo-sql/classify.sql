-- Learn which queue each message went to, and route a new one.
CREATE TABLE router AS
SELECT nnmf.fit('SELECT id, body, queue AS label FROM messages') AS model;

SELECT label, round(share::numeric, 2) AS share
FROM router, nnmf.votes(model, 'My parcle still has not arrived');

-- What is new in the messages that came after the fit?
SELECT phrases, samples FROM topics, nnmf.emerging(model, 'SELECT id, body FROM new_messages');
