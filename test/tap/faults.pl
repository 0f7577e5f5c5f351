# Makes each allocation fail in turn: in fits, in scoring and in the named models.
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
my @methods = create_method_helpers($node);
$node->safe_psql('postgres', qq{
    UPDATE pg_proc SET probin = '$library' WHERE probin = '\$libdir/nnmf';
    CREATE FUNCTION plan_failure(int) RETURNS bool AS '$library' LANGUAGE c;
    CREATE FUNCTION bytes_held() RETURNS bigint AS '$library' LANGUAGE c} . q{;
    CREATE TABLE docs AS SELECT id, body || U&' Caf\00E9s \5317\4EAC' AS body, id % 4 AS label FROM tickets WHERE id <= 24;
    CREATE TABLE terms AS SELECT id, string_to_table(body, ' ') AS term FROM docs;
    CREATE TABLE images AS SELECT id, ARRAY[id % 5, id % 3, 1, id % 7] AS x FROM docs;
    CREATE VIEW labelled_images AS SELECT *, id % 2 AS label FROM images;
    CREATE TABLE wide AS SELECT id, array_fill(id, '{70000}') FROM generate_series(1, 3) id;
    CREATE TABLE earlier AS SELECT nnmf.fit('terms', 3) AS model, nnmf.fit('docs', 3, 'mixture') AS topics, nnmf.fit('docs', method => 'linear') AS router;
    CREATE TABLE novel AS SELECT id, 'never seen ' || body AS body FROM docs;
    SELECT nnmf.create_model('named', 'terms', 2, options => '{"max_iterations": 2}');

    -- A fit may do without a thread, but must then give the same result. Each call is rolled back.
    CREATE FUNCTION fail_each(call text, is_cold bool, OUT errors int, OUT wrong int) LANGUAGE plpgsql AS $$
    DECLARE
        expected text;
        made text;
    BEGIN
        errors := 0;
        wrong := 0;
        FOR allocation IN 0 .. 100000 LOOP
            BEGIN
                PERFORM nnmf.clear_cache() WHERE is_cold;
                PERFORM plan_failure(allocation);
                EXECUTE call INTO made;
                RAISE SQLSTATE 'DONE0';
            EXCEPTION
                WHEN out_of_memory THEN
                    errors := errors + 1;
                WHEN SQLSTATE 'DONE0' THEN
                    expected := coalesce(expected, made);
                    wrong := wrong + (made IS DISTINCT FROM expected)::int;
                    EXIT WHEN plan_failure(0);
            END;
        END LOOP;
    END $$});

my $session = open_session($node);

# The server's catalog cache and its list of sequences grow with each table that is created and rolled back.
my $held = q{SELECT bytes_held() - sum(total_bytes) FROM nnmf.clear_cache(), pg_backend_memory_contexts
             WHERE name IN ('CacheMemoryContext', 'Sequence values')};
my $few = '"max_iterations": 2';
for my $call (
    qq{fit('docs', 2, 'hals', '{$few, "ngrams": 2, "pieces": true, "stop_words": ["w1", "w2 w3"], "keep_words": ["w4"]}')},
    q{fit('docs')},
    q{fit('labelled_images', options => '{"execution": "scan"}')},
    q{update(router, 'SELECT id, body, label + 1 AS label FROM docs', '{"decay": 0.5}') FROM earlier},
    q{fit('SELECT id, body, ARRAY[label, id % 3] AS label, id AS n FROM docs', NULL, 'linear', '{"sample_weight": "n"}')},
    q{fit('labelled_images', NULL, 'linear', '{"neighbors": 3}')},
    (map { qq{fit_by('$_', 'labelled_images', 2, '{$few, "population": 2, "generations": 1}')} } @methods),
    qq{fit('wide', 1, NULL, '{$few}')},
    qq{fit('terms', 2, 'ganmf', '{$few, "population": 2, "generations": 1}')},
    qq{fit('terms', 2, NULL, '{$few, "loss": "kl"}')},
    qq{fit('terms', 2, NULL, '{$few, "missing": "absent", "l1_scores": 0.01}')},
    qq{refit(model, 'terms', 4, '{$few}') FROM earlier},
    qq{fit('docs', 2, NULL, '{$few, "execution": "scan"}')},
    qq{fit('terms', 2, NULL, '{$few, "execution": "scan"}')},
    qq{fit('docs', 3, 'mixture', '{$few, "seed_words": {"a": ["w1"]}}')},
    qq{fit('docs', 2, 'mixture', '{$few, "execution": "scan"}')},
    (map { "$_ FROM earlier" } "update(topics, 'novel')", "update(model, 'terms')", "merge_components(topics, '{1,2}')", "split_component(model, 1, 'terms')",
        "project(router, 'w1 w2 Cafés')", "classify(topics, 'w1 w2')", "report(topics)",
        "report_on(topics, 'SELECT id, body, current_date + id AS day FROM docs', '{\"time\": \"day\"}')", "report_on(router, 'docs')"),
    (map { "(SELECT array_agg(r) FROM nnmf.$_ r) FROM earlier" } "scores(model, 'terms')", "predict(topics, 'docs')", "evaluate(router, 'docs')",
        "summarize(topics, 'docs')", "emerging(topics, 'novel')", "recommend(model, '{w1}')", "explain(topics, 'w1')"),
    (map { "(SELECT array_agg(active) FROM nnmf.$_)" } "refresh('named')", "update_model('named', 'terms')",
        "adopt('named', (SELECT topics FROM earlier))", "save('other', (SELECT topics FROM earlier))", "create_model('other', 'images', 2)"),
    "set_name('named', 1, 'one')")
{
    my $query = $call =~ /^(\(|fit_by)/ ? "SELECT $call" : "SELECT nnmf.$call";

    # The second round keeps the cache, which must survive every failure.
    my @rounds = map { [ split /[|\n]/, $session->run("SELECT * FROM fail_each(\$\$$query\$\$, $_); $held") ] } qw(true false true);
    my ($errors, $wrong) = @{ $rounds[0] };

    ok($errors > 20 && $wrong eq '0' && $rounds[1][1] eq '0', "$call: each of $errors failures is an ordinary error");

    # The server's own caches may grow in some round, but a leak would show in each.
    cmp_ok(min(map { $rounds[$_][2] - $rounds[ $_ - 1 ][2] } 1, 2), '<', 1000, "$call: failures leak nothing");
}
is($session->status('Threads'), 1, 'no thread is left');
$session->quit;

is( $node->safe_psql('postgres', qq{
        CREATE FUNCTION other_threads(int) RETURNS int AS '$library' LANGUAGE c;
        SELECT other_threads(2); SELECT rank FROM nnmf.info(nnmf.fit('images', 3)); SELECT other_threads(0)}),
    "2\n3\n2", "another extension gets OpenBLAS's thread count back");

done_testing();
