# Scans and scoring on a Citus coordinator with two workers, set up as the docs say.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my ($libraries) = run_command([ 'pg_config', '--pkglibdir' ]);
plan skip_all => 'Citus is not installed' unless -e "$libraries/citus.so";

my ($coordinator, @workers) = map {
    start_node($_, conf => "shared_preload_libraries = 'citus, pg_stat_statements'\ncitus.shard_count = 4\nmax_prepared_transactions = 10")
} qw(coordinator first second);
$_->safe_psql('postgres', 'CREATE EXTENSION citus; CREATE EXTENSION pg_stat_statements') for $coordinator, @workers;
$coordinator->safe_psql('postgres', sprintf "SELECT citus_set_coordinator_host('%s', %d)", $coordinator->host, $coordinator->port);
$coordinator->safe_psql('postgres', sprintf "SELECT citus_add_node('%s', %d)", $_->host, $_->port) for @workers;

my ($section) = slurp_file('docs/large-tables.md') =~ /^## Citus\n(.*?)^## /ms;
my ($distribute, $fit, $score) = $section =~ /^```pgsql\n(.*?)^```$/msg;
$coordinator->safe_psql('postgres', q{
    CREATE TABLE local_docs AS
    SELECT id, id % 50 AS tenant, string_agg('w' || id % 6 * 30 + abs(hashint4(id * 40 + i) % (20 + 5 * i)), ' ') AS body
    FROM generate_series(1, 12000) id, generate_series(1, 30) i GROUP BY id;
    CREATE TABLE docs AS SELECT *, NULL::int AS topic FROM local_docs;
    CREATE TABLE by_tenant AS TABLE local_docs;
    SELECT create_distributed_table('by_tenant', 'tenant');} . $distribute);

my $session = open_session($coordinator);
my $captured = 'SELECT (error / relative_error) ^ 2 - error ^ 2, iterations, n_samples FROM nnmf.info';
my ($in_memory) = split /\|/, $session->run("$captured(nnmf.fit('SELECT id, body FROM local_docs', 6))");

# Too little to start from all rows, so that the passes have work to do.
$session->run("SET nnmf.max_memory = '16MB'");
for my $case ([ 'id, body FROM docs', '' ], [ 'id, tenant, body FROM by_tenant', ', "shard": "tenant"' ])
{
    $_->safe_psql('postgres', 'SELECT pg_stat_statements_reset()') for @workers;

    my ($own, $iterations, $n_samples) = split /\|/, $session->run(qq{$captured(nnmf.fit('SELECT $case->[0]', 6, NULL, '{"execution": "scan"$case->[1]}'))});
    my $rows = 2 * (2 + $iterations);

    is($n_samples, 12000, "a scan of $case->[0] reads every row, without a warning");
    cmp_ok($own, '>=', 0.98 * $in_memory, "a scan of $case->[0] captures what the fit in memory does");
    is($_->safe_psql('postgres', q{SELECT sum(calls), sum(rows), bool_and(query LIKE '%worker_partial_agg%') FROM pg_stat_statements WHERE query ~ '(docs|by_tenant)_\d'}),
        "$rows|$rows|t", 'each shard of ' . $_->name . ' returns one summary in a pass') for @workers;
}
is($session->run(q{SELECT rank, n_samples FROM nnmf.info(nnmf.fit('SELECT id, id % 6 AS label, body, tenant AS n FROM docs', NULL, NULL,
                                                       '{"execution": "scan", "neighbors": 0, "sample_weight": "n"}'))}),
    '6|12000', 'weighted centroids are summed on the workers');
is( $session->run(q{
        BEGIN; SET LOCAL nnmf.max_memory = '32MB';
        SELECT iterations > 3, recall FROM nnmf.fit('SELECT id, id % 6 AS label, body FROM docs', options => '{"execution": "scan"}') m,
               nnmf.info(m), nnmf.evaluate(m, 'SELECT id, id % 6 AS label, body FROM local_docs') WHERE label IS NULL;
        COMMIT}),
    't|1', 'a router takes its steps from sums on the workers');
is( $session->run(q{
        SELECT rank FROM nnmf.info(nnmf.fit('SELECT id, body, ARRAY[id % 2 - 0.5, id % 3 - 1, 0.1] AS e FROM docs WHERE id <= 2000', 6, 'mixture', '{"execution": "scan"}'));
        SELECT recall > 0.9 FROM nnmf.fit('SELECT id, tenant > 20 AS label, body, tenant, id % 2 = 0 AS even FROM docs WHERE id <= 2000', options => '{"execution": "scan"}') m,
               nnmf.evaluate(m, 'SELECT *, tenant > 20 AS label, id % 2 = 0 AS even FROM local_docs') WHERE label IS NULL}),
    "6\nt", 'columns of several kinds are read on the workers');
for my $source ('id, body FROM docs ORDER BY id LIMIT 500', 'id, tenant, id % 7 AS n FROM docs WHERE id <= 500', 'id, l.body FROM docs JOIN local_docs l USING (id) WHERE id <= 500')
{
    is($session->run(qq{SELECT n_samples FROM nnmf.info(nnmf.fit('SELECT $source', 2, NULL, '{"execution": "scan"}'))}), 500, "a scan reads every row of SELECT $source");
}

like($session->run($fit =~ s/rank => \d+/rank => 6/r), qr/^1\|t\|12000\|/, "the page's named mixture fits");
is($session->run($score) =~ /ERROR/ ? 'error' : $session->run('SELECT nnmf.nmi(topic, id % 6) > 0.95 FROM (SELECT * FROM docs OFFSET 0) d'), 't', 'the named mixture scores on the workers');
is($session->run(q{SELECT count(*) FROM nnmf.scores(nnmf.load('topics'), 'SELECT id, body FROM docs')}), 72000, 'a source scores on the coordinator');
is($session->run(q{SELECT nnmf.set_name('topics', 1, 'first'); SELECT version FROM nnmf.refresh('topics');
                   SELECT nnmf.alter_model('topics', keep_versions => 2); SELECT version, keep_versions FROM nnmf.models}), "\n2\n\n2|2", 'the named model refreshes');

$session->run(q{RESET nnmf.max_memory; SELECT nnmf.create_model('shared', 'SELECT id, body FROM docs', 2); SELECT create_reference_table('shared');
                SELECT nnmf.alter_model('shared', rank => 3); SELECT nnmf.refresh('shared')});
is($session->run(q{SELECT rank FROM nnmf.info(nnmf.load('shared'))}), 3, 'a named model that is a reference table loads its newest version');
$session->run(q{SELECT nnmf.drop_model('shared')});
like($session->run(q{SELECT n_samples FROM nnmf.info(nnmf.fit('SELECT id, string_to_table(body, '' '') AS term FROM docs WHERE id <= 500', 2, NULL, '{"execution": "scan"}'))}),
    qr/every pass will fetch all rows from the workers.*\n500$/s, 'a scan of a term table warns, and works');

my $endless = q{SELECT nnmf.refresh('topics', '{"tolerance": 0, "max_iterations": 100000}')};
my $solving = "SELECT count(*) = 1 FROM nnmf.progress WHERE phase = 'solving' AND iteration > 1";
my $serving = "SELECT version, nnmf.assign(nnmf.load(name), 'w1 w2') IS NOT NULL FROM nnmf.models";

$session->begin($endless);
$coordinator->poll_query_until('postgres', $solving) or die 'the fit never began';
$coordinator->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
like($session->result, qr/canceling statement due to user request/, 'a cancel ends the fit');
is($session->run($serving), '2|t', 'the active version serves after a cancel');

$session->begin($endless);
$coordinator->poll_query_until('postgres', $solving) or die 'the fit never began';
$workers[1]->stop('immediate');
like($session->result, qr/ERROR:.*pass \d+ of an nnmf scan/s, 'a worker that dies ends the fit');
is($session->run($serving), '2|t', 'the active version serves after a worker died');
$session->quit;

done_testing();
