CREATE TABLE messages (id int, body text);
COPY messages FROM :'file' (FORMAT csv, ENCODING 'UTF8');
