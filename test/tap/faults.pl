# Makes each allocation of a fit fail in turn.
use strict;
use warnings;

use Cwd 'abs_path';
use List::Util 'min';
use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('faults', conf => "nnmf.threads = 2\njit = off\nclient_min_messages = error\nlog_min_messages = fatal");
my $library = abs_path('build/nnmf_faults.so');

create_tickets($node, 'postgres');
$node->safe_psql('postgres', qq{
    UPDATE pg_proc SET probin = '$library' WHERE probin = '\$libdir/nnmf';
    CREATE FUNCTION plan_failure(int) RETURNS bool AS '$library' LANGUAGE c;
    CREATE FUNCTION bytes_held() RETURNS bigint AS '$library' LANGUAGE c} . q{;
    CREATE TABLE docs AS SELECT id, body || U&' Caf\00E9s \5317\4EAC' AS body, id % 4 AS label FROM tickets WHERE id <= 24;
    CREATE TABLE terms AS SELECT id, string_to_table(body, ' ') AS term FROM docs;
    CREATE TABLE images AS SELECT id, ARRAY[id % 5, id % 3, 1, id % 7] AS x FROM docs;
    CREATE TABLE wide AS SELECT id, array_fill(id, '{70000}') FROM generate_series(1, 3) id;
    CREATE TABLE earlier AS SELECT nnmf.fit('terms', 3) AS model;

    -- A fit may do without a thread, but must then give the same model.
    CREATE FUNCTION fail_each(call text, OUT errors int, OUT wrong int) LANGUAGE plpgsql AS $$
    DECLARE
        expected nnmf.model;
        made nnmf.model;
    BEGIN
        errors := 0;
        wrong := 0;
        EXECUTE call INTO expected;
        FOR allocation IN 1 .. 100000 LOOP
            BEGIN
                PERFORM plan_failure(allocation);
                EXECUTE call INTO made;
                EXIT WHEN plan_failure(0);
                wrong := wrong + (made <> expected)::int;
            EXCEPTION WHEN out_of_memory THEN
                errors := errors + 1;
            END;
        END LOOP;
        wrong := wrong + (made <> expected)::int;
    END $$});

my $session = open_session($node);
my $few = '"max_iterations": 2';
for my $call (
    qq{fit('docs', 2, 'hals', '{$few, "ngrams": 2, "pieces": true, "stop_words": ["w1", "w2 w3"], "keep_words": ["w4"]}')},
    q{fit('docs')},
    q{fit('SELECT id, body, ARRAY[label, id % 3] AS label, id AS n FROM docs', NULL, 'linear', '{"sample_weight": "n"}')},
    q{fit('SELECT *, id % 2 AS label FROM images', NULL, 'linear', '{"neighbors": 3}')},
    (map { qq{fit('images', 2, '$_', '{$few}')} } qw(anls mu onmf_l onmf_r)),
    qq{fit('wide', 1, NULL, '{$few}')},
    qq{fit('terms', 2, 'ganmf', '{$few, "population": 2, "generations": 1}')},
    qq{fit('terms', 2, NULL, '{$few, "loss": "kl"}')},
    qq{fit('terms', 2, NULL, '{$few, "missing": "absent", "l1_scores": 0.01}')},
    qq{refit(model, 'terms', 4, '{$few}') FROM earlier},
    qq{fit('docs', 2, NULL, '{$few, "execution": "scan"}')},
    qq{fit('terms', 2, NULL, '{$few, "execution": "scan"}')})
{
    my $round = "SELECT * FROM fail_each(\$\$SELECT nnmf.$call\$\$); SELECT bytes_held()";
    my @rounds = map { [ split /[|\n]/, $session->run($round) ] } 1 .. 3;
    my ($errors, $wrong) = @{ $rounds[0] };

    ok($errors > 50 && $wrong eq '0', "$call: each of $errors failures is an ordinary error");

    # The server's own caches may grow in some round, but a leak would show in each.
    cmp_ok(min(map { $rounds[$_][2] - $rounds[ $_ - 1 ][2] } 1, 2), '<', 1000, 'and leaks nothing');
}
is($session->status('Threads'), 1, 'no thread is left');
$session->quit;

done_testing();
