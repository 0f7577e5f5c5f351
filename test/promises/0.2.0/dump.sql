SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS nnmf WITH SCHEMA pg_catalog;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.samples (
    id integer,
    label text,
    x integer[],
    object jsonb,
    body text
);
CREATE TABLE public.topics (
    version integer NOT NULL,
    active boolean NOT NULL,
    model nnmf.model NOT NULL,
    fitted_at timestamp with time zone NOT NULL,
    seconds double precision,
    CONSTRAINT nnmf_settings CHECK (nnmf._settings('{"rank": 2, "method": "hals", "source": "SELECT id, body FROM samples", "options": {"seed": 5}, "TimeZone": "Etc/UTC", "DateStyle": "ISO, MDY", "xmloption": "content", "array_nulls": "on", "lc_monetary": "C", "search_path": "public", "IntervalStyle": "postgres", "keep_versions": 2, "backslash_quote": "safe_encoding", "transform_null_equals": "off", "timezone_abbreviations": "Default", "default_text_search_config": "pg_catalog.english", "standard_conforming_strings": "on"}'::jsonb))
);
ALTER TABLE public.topics ALTER COLUMN version ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.topics_version_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.samples VALUES (1, 'class 1', '{3,1,1,1}', '{"w1": 1, "w4": 2}', 'Late parcels invoice');
INSERT INTO public.samples VALUES (2, 'class 0', '{0,2,1,2}', '{"w2": 2, "w3": 2}', 'Refunds of cards parcel');
INSERT INTO public.samples VALUES (3, 'class 1', '{3,0,1,3}', '{"w0": 3, "w4": 2}', 'Late parcels café');
INSERT INTO public.samples VALUES (4, 'class 0', '{0,1,1,4}', '{"w1": 4, "w3": 2}', 'Refunds of cards invoice');
INSERT INTO public.samples VALUES (5, 'class 1', '{3,2,1,0}', '{"w2": 5, "w4": 2}', 'Late parcels parcel');
INSERT INTO public.samples VALUES (6, 'class 0', '{0,0,1,1}', '{"w0": 6, "w3": 2}', 'Refunds of cards café');
INSERT INTO public.samples VALUES (7, 'class 1', '{3,1,1,2}', '{"w1": 7, "w4": 2}', 'Late parcels invoice');
INSERT INTO public.samples VALUES (8, 'class 0', '{0,2,1,3}', '{"w2": 8, "w3": 2}', 'Refunds of cards parcel');
INSERT INTO public.topics OVERRIDING SYSTEM VALUE VALUES (1, false, 'Tk5NRgAAAAKyc7vEDluWGyXFXi5y4POEstRDBj6N7UD1yR9VXeM0xQAAAAxzdW1tAAACZHJ1bGUAAABlY29tcAAAABpoaXN0AAAAYGZlYXQAAABXc3BlbAAAACRmcmVxAAAAEmxhYmwAAAAJZXhhbQAAAAFleGlkAAAAAGJhc2UAAABCbGVybgAAACloYWxzAAAAAAIAAAACAAAABgAAAAABAAAAAAAAAAgAAAAAAAAAAAAAAAAAAAAXP+x2OKJg+R8/9Vb/1ueTLT/eLdkJtjGWAAAAAQAAAAx7InNlZWQiOjUsImluaXQiOiJubmRzdmQiLCJ0b2xlcmFuY2UiOjFlLTA1LCJtYXhfaXRlcmF0aW9ucyI6MjAwMCwicmVzdGFydHMiOjEsIm5lZ2F0aXZlcyI6ImVycm9yIiwid2VpZ2h0aW5nIjoibG9nX3RmaWRmIiwic2FtcGxlX3dlaWdodGluZyI6Im5vbmUiLCJzYW1wbGVfd2VpZ2h0IjpudWxsLCJzZWVkX3dvcmRzIjpudWxsLCJmaXhlZCI6bnVsbCwibWluX3NhbXBsZXMiOjEsImxhbmd1YWdlIjoicGdfY2F0YWxvZy5lbmdsaXNoIiwic3RvcF93b3JkcyI6W10sImtlZXBfd29yZHMiOltdLCJrZWVwX3N0b3Bfd29yZHMiOmZhbHNlLCJrZWVwX2FkZHJlc3NlcyI6ZmFsc2UsIm5ncmFtcyI6MSwicGllY2VzIjpmYWxzZSwibWluX2RmIjoxLCJtYXhfZGYiOjEsIm1heF9mZWF0dXJlcyI6bnVsbCwibG9zcyI6ImZyb2Jlbml1cyIsImwxX2Jhc2lzIjowLCJsMV9zY29yZXMiOjAsImwyX3Njb3JlcyI6MCwibmVpZ2hib3JzIjowLCJtZXRyaWMiOiJjb3NpbmUiLCJleGVjdXRpb24iOiJtZW1vcnkiLCJzaGFyZCI6bnVsbH0AeyJzZWVkIjo1fQAAAAAAAAAAAAAAAAIAAAACAAAAAAAAAAFwZ19jYXRhbG9nLmVuZ2xpc2gAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFiaWxsaW5nAAA/4FO9DnKwJj/fWIXjGp+1P/AKYV4zvYg/7PUlk4W5Zj/ss6404lMtP+yfHuMGiQA/7IzRhfWuhT/se7OvkWKzP+x55enEyaU/7Hc5nmbH+T/sdldqPN2hP+x2RB/bFJE/7HY7HpgwVj/sdjhRZu8GAWNhZsOpAGNhcmQAaW52b2ljAGxhdGUAcGFyY2VsAHJlZnVuZAABQADJ9T1WgYY/+WeS/Wx44j/8+ZH2X8wmP/lnkv1seOI/9AViRyervj/5Z5L9bHjiAAFjYXJkcwABaW52b2ljZQAAAXBhcmNlbHMAAXJlZnVuZHMAQCAAAAAAAAAAAAABAgQDBAYEAAAAAAAAAAAAAAAAAAQAAAAAAAAACT/wAAAAAAAAP/AAAAAAAAB7Cz4b0hc+QeQyPympnT7SNpM+CFnmPygK7T8dRDs+hXijPympnQFABqCeZn87zT/YoDhngEGCP56fKPMwJpE/np8o8zAmkT/YNfB178HB', '2026-12-27 13:33:50.192976+00', 0.000879771);
INSERT INTO public.topics OVERRIDING SYSTEM VALUE VALUES (2, true, 'Tk5NRgAAAAKHuvylM7l+dsontUMAp856glQivpWmzy/MuMaOixqMswAAAAxzdW1tAAACZHJ1bGUAAABlY29tcAAAABpoaXN0AAAAIGZlYXQAAABXc3BlbAAAACRmcmVxAAAAEmxhYmwAAAAJZXhhbQAAAAFleGlkAAAAAGJhc2UAAABCbGVybgAAACloYWxzAAAAAAIAAAACAAAABgAAAAABAAAAAAAAAAgAAAAAAAAAAAAAAAAAAAAXP+x2OCheNQM/9Vb/qSob5j/eLdjJBoIYAAAAAQAAAAR7InNlZWQiOjUsImluaXQiOiJubmRzdmQiLCJ0b2xlcmFuY2UiOjFlLTA1LCJtYXhfaXRlcmF0aW9ucyI6MjAwMCwicmVzdGFydHMiOjEsIm5lZ2F0aXZlcyI6ImVycm9yIiwid2VpZ2h0aW5nIjoibG9nX3RmaWRmIiwic2FtcGxlX3dlaWdodGluZyI6Im5vbmUiLCJzYW1wbGVfd2VpZ2h0IjpudWxsLCJzZWVkX3dvcmRzIjpudWxsLCJmaXhlZCI6bnVsbCwibWluX3NhbXBsZXMiOjEsImxhbmd1YWdlIjoicGdfY2F0YWxvZy5lbmdsaXNoIiwic3RvcF93b3JkcyI6W10sImtlZXBfd29yZHMiOltdLCJrZWVwX3N0b3Bfd29yZHMiOmZhbHNlLCJrZWVwX2FkZHJlc3NlcyI6ZmFsc2UsIm5ncmFtcyI6MSwicGllY2VzIjpmYWxzZSwibWluX2RmIjoxLCJtYXhfZGYiOjEsIm1heF9mZWF0dXJlcyI6bnVsbCwibG9zcyI6ImZyb2Jlbml1cyIsImwxX2Jhc2lzIjowLCJsMV9zY29yZXMiOjAsImwyX3Njb3JlcyI6MCwibmVpZ2hib3JzIjowLCJtZXRyaWMiOiJjb3NpbmUiLCJleGVjdXRpb24iOiJtZW1vcnkiLCJzaGFyZCI6bnVsbH0AeyJzZWVkIjo1fQAAAAAAAAAAAAAAAAIAAAACAAAAAAAAAAFwZ19jYXRhbG9nLmVuZ2xpc2gAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFiaWxsaW5nAAA/4FRFhh4ekD/fV3Tzw8LhP+x2OHpibxQ/7HY3/2/u3T/sdjf/b+7dP+x2N/9v7t0BY2Fmw6kAY2FyZABpbnZvaWMAbGF0ZQBwYXJjZWwAcmVmdW5kAAFAAMn1PVaBhj/5Z5L9bHjiP/z5kfZfzCY/+WeS/Wx44j/0BWJHJ6u+P/lnkv1seOIAAWNhcmRzAAFpbnZvaWNlAAABcGFyY2VscwABcmVmdW5kcwBAIAAAAAAAAAAAAAECBAMEBgQAAAAAAAAAAAAAAAAABAAAAAAAAAAJP/AAAAAAAAA/8AAAAAAAAHsLPhuhlD5CAiE/Ka5yPtI/0z4IFVg/KAhSPx1G7T6FThM/Ka5yAUAGoJ5mfzvNP9igY+hIwBQ/nr8vOeCOBT+evy854I4FP9g1GDbqYeQ=', '2026-12-27 13:33:50.195835+00', 0.000537439);
SELECT pg_catalog.setval('public.topics_version_seq', 2, true);
ALTER TABLE ONLY public.topics
    ADD CONSTRAINT topics_pkey PRIMARY KEY (version);
CREATE UNIQUE INDEX topics_active_idx ON public.topics USING btree (active) WHERE active;
