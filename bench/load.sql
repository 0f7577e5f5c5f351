-- Loads the data sets. psql runs this in their folder.
SET client_min_messages = warning;

CREATE TABLE tdt2 (doc_id int, term int, count int);
\copy tdt2 FROM PROGRAM 'gzip -dc tdt2/terms.csv.gz' CSV HEADER
CREATE TABLE tdt2_labels (doc_id int, label int);
\copy tdt2_labels FROM PROGRAM 'gzip -dc tdt2/labels.csv.gz' CSV HEADER
CREATE TABLE medline_terms (doc_id int, term text, count int);
\copy medline_terms FROM PROGRAM 'gzip -dc medline_terms/terms.csv.gz' CSV HEADER
CREATE TABLE medline_labels (doc_id int, label int);
\copy medline_labels FROM PROGRAM 'gzip -dc medline_terms/labels.csv.gz' CSV HEADER

CREATE TABLE news (doc_id int, label text, body text);
\copy news FROM PROGRAM 'gzip -dc 20news/docs.csv.gz' CSV HEADER
CREATE TABLE news_split (doc_id int, split text, file text);
\copy news_split FROM PROGRAM 'gzip -dc 20news/split.csv.gz' CSV HEADER
CREATE TABLE medline (LIKE news);
\copy medline FROM PROGRAM 'gzip -dc medline/docs.csv.gz' CSV HEADER
CREATE TABLE gnad_de (LIKE news);
\copy gnad_de FROM PROGRAM 'gzip -dc gnad_de/docs.csv.gz' CSV HEADER
CREATE TABLE banking77 (LIKE news);
\copy banking77 FROM PROGRAM 'gzip -dc banking77/docs.csv.gz' CSV HEADER
CREATE TABLE banking77_split (LIKE news_split);
\copy banking77_split FROM PROGRAM 'gzip -dc banking77/split.csv.gz' CSV HEADER
CREATE TABLE stackoverflow (LIKE news);
\copy stackoverflow FROM PROGRAM 'gzip -dc stackoverflow/docs.csv.gz' CSV HEADER
CREATE TABLE nlupp (doc_id int, label text[], body text);
\copy nlupp FROM PROGRAM 'gzip -dc nlupp/docs.csv.gz' CSV HEADER
CREATE TABLE nlupp_split (LIKE news_split);
\copy nlupp_split FROM PROGRAM 'gzip -dc nlupp/split.csv.gz' CSV HEADER

CREATE TABLE ratings (person int, film int, stars int, split text);
\copy ratings FROM PROGRAM 'gzip -dc movielens/ratings.csv.gz' CSV HEADER
CREATE TABLE plays (LIKE ratings);
\copy plays FROM PROGRAM 'gzip -dc lastfm/ratings.csv.gz' CSV HEADER

CREATE TABLE cbcl (id int, label int, pixels float8[]);
\copy cbcl FROM PROGRAM 'gzip -dc cbcl/images.csv.gz' CSV HEADER
CREATE TABLE orl (LIKE cbcl);
\copy orl FROM PROGRAM 'gzip -dc orl/images.csv.gz' CSV HEADER
CREATE TABLE orl_56x46 (LIKE cbcl);
\copy orl_56x46 FROM PROGRAM 'gzip -dc orl_56x46/images.csv.gz' CSV HEADER
CREATE TABLE swimmer (LIKE cbcl);
\copy swimmer FROM PROGRAM 'gzip -dc swimmer/images.csv.gz' CSV HEADER

-- On raw grey levels scikit-learn's default stops at once with a poor fit.
CREATE TABLE cbcl_scaled AS SELECT id, ARRAY(SELECT unnest(pixels) / 255) AS pixels FROM cbcl;
CREATE TABLE orl_scaled AS SELECT id, ARRAY(SELECT unnest(pixels) / 255) AS pixels FROM orl;

VACUUM (FREEZE, ANALYZE);
