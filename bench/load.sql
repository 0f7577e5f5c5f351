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
CREATE TABLE clinc (LIKE news);
\copy clinc FROM PROGRAM 'gzip -dc clinc/docs.csv.gz' CSV HEADER
CREATE TABLE clinc_split (LIKE news_split);
\copy clinc_split FROM PROGRAM 'gzip -dc clinc/split.csv.gz' CSV HEADER
CREATE TABLE massive_en (LIKE news);
\copy massive_en FROM PROGRAM 'gzip -dc massive_en/docs.csv.gz' CSV HEADER
CREATE TABLE massive_en_split (LIKE news_split);
\copy massive_en_split FROM PROGRAM 'gzip -dc massive_en/split.csv.gz' CSV HEADER
CREATE TABLE massive_es (LIKE news);
\copy massive_es FROM PROGRAM 'gzip -dc massive_es/docs.csv.gz' CSV HEADER
CREATE TABLE massive_es_split (LIKE news_split);
\copy massive_es_split FROM PROGRAM 'gzip -dc massive_es/split.csv.gz' CSV HEADER
CREATE TABLE massive_ru (LIKE news);
\copy massive_ru FROM PROGRAM 'gzip -dc massive_ru/docs.csv.gz' CSV HEADER
CREATE TABLE massive_ru_split (LIKE news_split);
\copy massive_ru_split FROM PROGRAM 'gzip -dc massive_ru/split.csv.gz' CSV HEADER
CREATE TABLE massive_ar (LIKE news);
\copy massive_ar FROM PROGRAM 'gzip -dc massive_ar/docs.csv.gz' CSV HEADER
CREATE TABLE massive_ar_split (LIKE news_split);
\copy massive_ar_split FROM PROGRAM 'gzip -dc massive_ar/split.csv.gz' CSV HEADER
CREATE TABLE agnews (LIKE news);
\copy agnews FROM PROGRAM 'gzip -dc agnews/docs.csv.gz' CSV HEADER
CREATE TABLE bbc (LIKE news);
\copy bbc FROM PROGRAM 'gzip -dc bbc/docs.csv.gz' CSV HEADER
CREATE TABLE biomedical (LIKE news);
\copy biomedical FROM PROGRAM 'gzip -dc biomedical/docs.csv.gz' CSV HEADER
CREATE TABLE cfpb (LIKE news);
\copy cfpb FROM PROGRAM 'gzip -dc cfpb/docs.csv.gz' CSV HEADER
CREATE TABLE googlenews (LIKE news);
\copy googlenews FROM PROGRAM 'gzip -dc googlenews/docs.csv.gz' CSV HEADER
CREATE TABLE ohsumed (LIKE news);
\copy ohsumed FROM PROGRAM 'gzip -dc ohsumed/docs.csv.gz' CSV HEADER
CREATE TABLE reuters (LIKE news);
\copy reuters FROM PROGRAM 'gzip -dc reuters/docs.csv.gz' CSV HEADER
CREATE TABLE snippets (LIKE news);
\copy snippets FROM PROGRAM 'gzip -dc snippets/docs.csv.gz' CSV HEADER
CREATE TABLE tweet89 (LIKE news);
\copy tweet89 FROM PROGRAM 'gzip -dc tweet89/docs.csv.gz' CSV HEADER
CREATE TABLE ynat_ko (LIKE news);
\copy ynat_ko FROM PROGRAM 'gzip -dc ynat_ko/docs.csv.gz' CSV HEADER
CREATE TABLE airline (LIKE news);
\copy airline FROM PROGRAM 'gzip -dc airline/docs.csv.gz' CSV HEADER
CREATE TABLE clothing (LIKE news);
\copy clothing FROM PROGRAM 'gzip -dc clothing/docs.csv.gz' CSV HEADER
CREATE TABLE wine (LIKE news);
\copy wine FROM PROGRAM 'gzip -dc wine/docs.csv.gz' CSV HEADER

CREATE TABLE news_skewed (doc_id int);
\copy news_skewed FROM PROGRAM 'gzip -dc 20news/skewed.csv.gz' CSV HEADER
CREATE TABLE banking77_skewed (doc_id int);
\copy banking77_skewed FROM PROGRAM 'gzip -dc banking77/skewed.csv.gz' CSV HEADER
CREATE TABLE bbc_skewed (doc_id int);
\copy bbc_skewed FROM PROGRAM 'gzip -dc bbc/skewed.csv.gz' CSV HEADER
CREATE TABLE biomedical_skewed (doc_id int);
\copy biomedical_skewed FROM PROGRAM 'gzip -dc biomedical/skewed.csv.gz' CSV HEADER
CREATE TABLE snippets_skewed (doc_id int);
\copy snippets_skewed FROM PROGRAM 'gzip -dc snippets/skewed.csv.gz' CSV HEADER
CREATE TABLE stackoverflow_skewed (doc_id int);
\copy stackoverflow_skewed FROM PROGRAM 'gzip -dc stackoverflow/skewed.csv.gz' CSV HEADER

CREATE TABLE airline_extra (doc_id int, airline text, created_at timestamptz, retweet_count int, sentiment text);
\copy airline_extra FROM PROGRAM 'gzip -dc airline/extra.csv.gz' CSV HEADER
CREATE TABLE clothing_extra (doc_id int, title text, age int, rating int, recommended int, positive_feedback_count int, division text);
\copy clothing_extra FROM PROGRAM 'gzip -dc clothing/extra.csv.gz' CSV HEADER
CREATE TABLE wine_extra (doc_id int, country text, province text, region_1 text, winery text, points int, price float8);
\copy wine_extra FROM PROGRAM 'gzip -dc wine/extra.csv.gz' CSV HEADER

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
