-- The manual's and the demo's support messages. They are generated from the model-written phrases
-- below, and are no real customers' words.
CREATE TEMP TABLE kinds (kind, queue, subjects, troubles) AS VALUES
    (0, 'cards', '{"I lost my card", "My card was stolen", "Someone stole my card", "I think I lost my card"}'::text[],
        '{"on the train. Block the card", "with my wallet. Freeze it", "and need it blocked", "last night, so freeze the card"}'::text[]),
    (1, 'cards', '{"I forgot my PIN", "How do I change my PIN", "My PIN is locked", "I need to reset my PIN"}',
        '{"after three wrong tries", "for the cash machine", "after a wrong code at the till", "and the code is refused"}'),
    (2, 'billing', '{"I was charged twice", "You charged me twice", "There is a duplicate charge", "I got charged twice"}',
        '{"for one purchase", "on my statement", "for the same purchase", "in the latest statement"}'),
    (3, 'billing', '{"Where is my refund", "I am waiting for a refund", "The refund is missing", "I never got the refund"}',
        '{"for the returned shoes", "from the seller", "that the seller promised", "for the item I returned"}'),
    (4, 'delivery', '{"My parcel is late", "The parcel has not arrived", "Where is my parcel", "The delivery is late"}',
        '{"and tracking shows nothing", "though the courier has it", "and the tracking number fails", "since the courier missed me"}'),
    (5, 'delivery', '{"The box was damaged", "My order came damaged", "The box arrived crushed", "I got a damaged box"}',
        '{"and the glass is broken", "with a broken lamp inside", "and the packaging is torn", "with broken glass inside"}'),
    (6, 'account', '{"I cannot log in", "My password is rejected", "I forgot my password", "I cannot log in with my password"}',
        '{"on the website", "and no login email comes", "with my usual username", "and the login link has expired"}'),
    (7, 'account', '{"The app crashes", "Your app keeps crashing", "The app freezes", "The mobile app crashes"}',
        '{"since the update", "on my Android phone", "after the new update", "at the start screen"}'),
    (8, 'billing', '{"My voucher code fails", "The gift voucher is invalid", "I cannot redeem my voucher", "The voucher is invalid"}',
        '{"at checkout", "for the discount", "when I redeem it at checkout", "and gives no discount"}');

CREATE FUNCTION pg_temp.pick(choices text[], id int, turn int) RETURNS text LANGUAGE sql
RETURN choices[1 + abs(hashint4(id * 8 + turn) % cardinality(choices))];

-- Crashes of the app rise in the last weeks, and vouchers come only after them. Double charges and
-- missing refunds get the fewest stars, and the first are commonest in the business plan.
CREATE TEMP TABLE generated AS
SELECT id, date '2025-01-06' + (id - 1) / 15 AS day, queue,
       pg_temp.pick('{"", "", "Hello. ", "Hi, team. ", "Good morning. "}', id, 0) ||
       pg_temp.pick(subjects, id, 1) || ' ' || pg_temp.pick(troubles, id, 2) || '.' ||
       pg_temp.pick('{"", "", " Please help.", " Thanks.", " It is urgent.", " What can I do?"}', id, 3) ||
       pg_temp.pick(ARRAY['', '', '', '', '', '', E'\nSent from my Android phone',
                          E'\nThis email is confidential. If it is not meant for you, delete it.',
                          E'\n--\nOrder desk, wholesale lamps and glass'], id, 4) AS body,
       pg_temp.pick(CASE kind WHEN 2 THEN '{free, plus, business, business}' ELSE '{free, free, free, plus, plus, business}'::text[] END, id, 5) AS plan,
       pg_temp.pick(CASE kind WHEN 2 THEN '{1,1,2,2,4}' WHEN 3 THEN '{1,2,3,4}' ELSE '{2,3,4,4,5,5}'::text[] END, id, 6)::int AS stars
FROM generate_series(1, 2820) id,
     LATERAL (SELECT abs(hashint4(id) % 100) AS draw) d,
     LATERAL (SELECT CASE WHEN id > 2520 AND draw >= 85 THEN 8
                          WHEN draw < 3 + greatest(0, least(id, 2520) - 1700) / 35 THEN 7
                          ELSE width_bucket(abs(hashint4(-id) % 100), '{30,37,57,67,88,92}'::int[]) END AS kind) k
JOIN kinds USING (kind);

CREATE TABLE messages AS SELECT * FROM generated WHERE id <= 2520 ORDER BY id;
CREATE TABLE new_messages AS SELECT * FROM generated WHERE id > 2520 ORDER BY id;
DROP TABLE kinds, generated;
