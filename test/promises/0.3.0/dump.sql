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
INSERT INTO public.topics OVERRIDING SYSTEM VALUE VALUES (1, false, 'Tk5NRgAAAAJ2x/B4C1VPS0sKw7aepGUQinzC2qXvMWpjNEpDEYr/WQAAAA1zdW1tAAACeXJ1bGUAAACGY21wdAAAACFoaXN0AAAAYGZlYXQAAABXc3BlbAAAACRmcmVxAAAAEmxhYmwAAAAJZXhhbQAAAAFiYXNlAAAAQmxlcm4AAAApc3JjZQAAABhhbmNzAAAALGhhbHMAAAAAAgAAAAIAAAAGAAAAAAEAAAAAAAAACAAAAAAAAAAAAAAAAAAAABc/7HY4omD5Hz/1Vv/W55MtP94t2Qm2MZYAAAABAAAADHsic2VlZCI6NSwiaW5pdCI6Im5uZHN2ZCIsInRvbGVyYW5jZSI6MWUtMDUsIm1heF9pdGVyYXRpb25zIjoyMDAwLCJyZXN0YXJ0cyI6MSwibmVnYXRpdmVzIjoiZXJyb3IiLCJ3ZWlnaHRpbmciOiJsb2dfdGZpZGYiLCJzYW1wbGVfd2VpZ2h0aW5nIjoibm9uZSIsInNhbXBsZV93ZWlnaHQiOm51bGwsInNlZWRfd29yZHMiOm51bGwsImZpeGVkIjpudWxsLCJtaW5fc2FtcGxlcyI6MSwibGFuZ3VhZ2UiOiJwZ19jYXRhbG9nLmVuZ2xpc2giLCJib2lsZXJwbGF0ZSI6ImRyb3AiLCJzdG9wX3dvcmRzIjpbXSwia2VlcF93b3JkcyI6W10sImtlZXBfc3RvcF93b3JkcyI6ZmFsc2UsImtlZXBfYWRkcmVzc2VzIjpmYWxzZSwibmdyYW1zIjoxLCJwaWVjZXMiOmZhbHNlLCJtaW5fZGYiOjEsIm1heF9kZiI6MSwibWF4X2ZlYXR1cmVzIjpudWxsLCJsb3NzIjoiZnJvYmVuaXVzIiwibDFfYmFzaXMiOjAsImwxX3Njb3JlcyI6MCwibDJfc2NvcmVzIjowLCJuZWlnaGJvcnMiOjAsIm1ldHJpYyI6ImNvc2luZSIsImV4ZWN1dGlvbiI6Im1lbW9yeSIsInNoYXJkIjpudWxsfQB7InNlZWQiOjV9AAAAAAAAAAAAAAAAAgAAAAMAAAAAAAAAAXBnX2NhdGFsb2cuZW5nbGlzaAAAAAAAAAAAAAAAAAAAAAAAAAABAAAADgAAAAAAAAAAAD/V1BBjPvkpAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFiaWxsaW5nAAA/4FO9DnKwJgAAAAA/31iF4xqftQAAP/AKYV4zvYg/7PUlk4W5Zj/ss6404lMtP+yfHuMGiQA/7IzRhfWuhT/se7OvkWKzP+x55enEyaU/7Hc5nmbH+T/sdldqPN2hP+x2RB/bFJE/7HY7HpgwVj/sdjhRZu8GAWNhZsOpAGNhcmQAaW52b2ljAGxhdGUAcGFyY2VsAHJlZnVuZAABQADJ9T1WgYY/+WeS/Wx44j/8+ZH2X8wmP/lnkv1seOI/9AViRyervj/5Z5L9bHjiAAFjYXJkcwABaW52b2ljZQAAAXBhcmNlbHMAAXJlZnVuZHMAQCAAAAAAAAAAAAABAgQDBAYEAAAAAAAAAAAAAAAAAAQAAAAAAAAACT/wAAAAAAAAP/AAAAAAAAB7Cz4b0hc+QeQyPympnT7SNpM+CFnmPygK7T8dRDs+hXijPympnQFABqCeZn87zT/YoDhngEGCP56fKPMwJpE/np8o8zAmkT/YNfB178HBP/AAAAAAAAAAAAAAAAAACAAAAAAAAAAAVuLjuzzlpFVW4uO7POWkVVbi47s85aRVVuLjuzzlpFUAAAABVuLjuzzlpFU=', '2026-12-31 13:38:49.091324+00', 0.001789297);
INSERT INTO public.topics OVERRIDING SYSTEM VALUE VALUES (2, true, 'Tk5NRgAAAAIv79Mm7yM+ngC74hXgjG5358uak/ZGudg+t4hw7wCa1QAAAA1zdW1tAAACeXJ1bGUAAACGY21wdAAAACFoaXN0AAAAIGZlYXQAAABXc3BlbAAAACRmcmVxAAAAEmxhYmwAAAAJZXhhbQAAAAFiYXNlAAAAQmxlcm4AAAApc3JjZQAAABhhbmNzAAAANGhhbHMAAAAAAgAAAAIAAAAGAAAAAAEAAAAAAAAACAAAAAAAAAAAAAAAAAAAABc/7HY4KF41Az/1Vv+pKhvmP94t2MkGghgAAAABAAAABHsic2VlZCI6NSwiaW5pdCI6Im5uZHN2ZCIsInRvbGVyYW5jZSI6MWUtMDUsIm1heF9pdGVyYXRpb25zIjoyMDAwLCJyZXN0YXJ0cyI6MSwibmVnYXRpdmVzIjoiZXJyb3IiLCJ3ZWlnaHRpbmciOiJsb2dfdGZpZGYiLCJzYW1wbGVfd2VpZ2h0aW5nIjoibm9uZSIsInNhbXBsZV93ZWlnaHQiOm51bGwsInNlZWRfd29yZHMiOm51bGwsImZpeGVkIjpudWxsLCJtaW5fc2FtcGxlcyI6MSwibGFuZ3VhZ2UiOiJwZ19jYXRhbG9nLmVuZ2xpc2giLCJib2lsZXJwbGF0ZSI6ImRyb3AiLCJzdG9wX3dvcmRzIjpbXSwia2VlcF93b3JkcyI6W10sImtlZXBfc3RvcF93b3JkcyI6ZmFsc2UsImtlZXBfYWRkcmVzc2VzIjpmYWxzZSwibmdyYW1zIjoxLCJwaWVjZXMiOmZhbHNlLCJtaW5fZGYiOjEsIm1heF9kZiI6MSwibWF4X2ZlYXR1cmVzIjpudWxsLCJsb3NzIjoiZnJvYmVuaXVzIiwibDFfYmFzaXMiOjAsImwxX3Njb3JlcyI6MCwibDJfc2NvcmVzIjowLCJuZWlnaGJvcnMiOjAsIm1ldHJpYyI6ImNvc2luZSIsImV4ZWN1dGlvbiI6Im1lbW9yeSIsInNoYXJkIjpudWxsfQB7InNlZWQiOjV9AAAAAAAAAAAAAAAAAgAAAAMAAAAAAAAAAXBnX2NhdGFsb2cuZW5nbGlzaAAAAAAAAAAAAAAAAAAAAAAAAAABAAAADgAAAAAAAAAAAD/V1BBjPvkpAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFiaWxsaW5nAAA/4FRFhh4ekAAAAAA/31d088PC4QAAP+x2OHpibxQ/7HY3/2/u3T/sdjf/b+7dP+x2N/9v7t0BY2Fmw6kAY2FyZABpbnZvaWMAbGF0ZQBwYXJjZWwAcmVmdW5kAAFAAMn1PVaBhj/5Z5L9bHjiP/z5kfZfzCY/+WeS/Wx44j/0BWJHJ6u+P/lnkv1seOIAAWNhcmRzAAFpbnZvaWNlAAABcGFyY2VscwABcmVmdW5kcwBAIAAAAAAAAAAAAAECBAMEBgQAAAAAAAAAAAAAAAAABAAAAAAAAAAJP/AAAAAAAAA/8AAAAAAAAHsLPhuhlD5CAiE/Ka5yPtI/0z4IFVg/KAhSPx1G7T6FThM/Ka5yAUAGoJ5mfzvNP9igY+hIwBQ/nr8vOeCOBT+evy854I4FP9g1GDbqYeQ/8AAAAAAAAAAAAAAAAAAIAAAAAAAAAABW4uO7POWkVQAAAAAAAAAAVuLjuzzlpFVW4uO7POWkVQAAAAJ2x/B4C1VPS1bi47s85aRV', '2026-12-31 13:38:49.094787+00', 0.001470552);
SELECT pg_catalog.setval('public.topics_version_seq', 2, true);
ALTER TABLE ONLY public.topics
    ADD CONSTRAINT topics_pkey PRIMARY KEY (version);
CREATE UNIQUE INDEX topics_active_idx ON public.topics USING btree (active) WHERE active;
