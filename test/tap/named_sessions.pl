# Named models among several sessions: readers, queues, cancels and a crash.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('sessions', conf => 'restart_after_crash = on');
create_tickets($node, 'postgres');
$node->safe_psql('postgres', q{
    CREATE ROLE reader;
    SELECT nnmf.create_model('m', 'SELECT id, body FROM tickets WHERE pass_gate()', 4);
    GRANT SELECT ON m TO reader});

my $version = 'SELECT version FROM m WHERE active';
my $loaded = "SELECT version FROM m WHERE model = nnmf.load('m') AND active";
my ($gate, $first, $second, $reader) = map { open_session($node) } 1 .. 4;

sub wait_for_lock
{
    my ($session, $kind) = @_;
    $node->poll_query_until('postgres', "SELECT wait_event = '$kind' FROM pg_stat_activity WHERE pid = $session->{pid}")
      or die "never waited for $kind";
}

# Holds a refresh in the middle of reading its source.
sub begin_held_refresh
{
    my ($session) = @_;
    $gate->run('SELECT pg_advisory_lock(1)');
    $session->begin("SELECT version, n_samples FROM nnmf.refresh('m')");
    wait_for_lock($session, 'advisory');
}

$reader->run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT nnmf.load('m') IS NULL");
begin_held_refresh($first);
$second->begin("SELECT version, n_samples FROM nnmf.refresh('m')");
wait_for_lock($second, 'relation');
is($node->safe_psql('postgres', "SET lock_timeout = 1; $loaded; SELECT version FROM nnmf.models"),
    "1\n1", 'readers do not wait for a refresh');
$node->safe_psql('postgres', "INSERT INTO tickets VALUES (0, 'w1 w2')");
$gate->run('SELECT pg_advisory_unlock(1)');
is($first->result . ' ' . $second->result, '2|400 3|401', 'two refreshes queue up, and the second sees newer data');
is($reader->run("$loaded; COMMIT; $loaded"), "1\n3", 'one snapshot sees one version');

is($first->run("BEGIN; SELECT version FROM nnmf.refresh('m'); $loaded"), "4\n4", 'a transaction sees its own refresh');
is($reader->run("SET lock_timeout = 1; $loaded"), 3, 'other sessions neither see an uncommitted refresh nor wait for it');
is($first->run("ROLLBACK; $loaded"), 3, 'a rollback takes a refresh back');

$first->run(q{CREATE FUNCTION loads() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RETURN nnmf.load('m') IS NOT NULL; END $$});
is($reader->run('SET ROLE reader; BEGIN; SELECT loads()'), 't', 'a granted role loads');
$first->run('REVOKE SELECT ON m FROM reader');
like($reader->run('SELECT count(*) FROM pg_am; SELECT loads(); ROLLBACK'), qr/permission denied/, 'a revoke stops a role from loading, even within a transaction');
like($reader->run("RESET ROLE; BEGIN READ ONLY; SELECT nnmf.refresh('m'); ROLLBACK"), qr/read-only transaction/, 'a read-only refresh is refused');

begin_held_refresh($first);
$gate->run("SELECT pg_cancel_backend($first->{pid})");
like($first->result, qr/canceling statement/, 'a refresh can be cancelled');
$gate->run('SELECT pg_advisory_unlock(1)');
is($reader->run($loaded), 3, 'a cancelled refresh leaves the active version');

$reader->run("BEGIN; $loaded");
is($second->run("SELECT nnmf.alter_model('m', keep_versions => 6)") . $reader->run("SELECT active FROM nnmf.refresh('m'); ROLLBACK"), 't',
    'alter_model does not wait for a reader, which can go on to refresh');

$gate->run('BEGIN; CREATE TEMPORARY TABLE kept AS TABLE tickets; TRUNCATE tickets');
$first->begin("BEGIN; SELECT n_samples FROM nnmf.refresh('m'); ROLLBACK");
wait_for_lock($first, 'relation');
$gate->run('INSERT INTO tickets TABLE kept; COMMIT');
is($first->result, 401, 'a refresh that waits for a reload of its source sees the new rows');

$gate->run('BEGIN; TRUNCATE tickets');
$first->begin("SELECT count(*) FROM nnmf.scores(nnmf.load('m'), 'tickets') WHERE component = 1");
wait_for_lock($first, 'relation');
$gate->run('INSERT INTO tickets TABLE kept; COMMIT');
is($first->result, 401, 'a source that waits for a reload sees the rows that a plain SELECT would');

my $creation = "SELECT version FROM nnmf.create_model('twice', 'tickets', 2, if_exists => 'skip')";
$first->run("BEGIN; $creation");
$second->begin($creation);
wait_for_lock($second, 'object');
$first->run('COMMIT; SELECT 1');
is($second->result, 1, 'of two sessions that create one model, the second can skip');

is( $reader->run(q{BEGIN; SET LOCAL parallel_setup_cost = 0; SET LOCAL min_parallel_table_scan_size = 0;
                   SET LOCAL parallel_leader_participation = off;
                   SELECT count(nnmf.assign(nnmf.load('m'), body)) FROM tickets; COMMIT}),
    401, 'parallel workers load');

my $script = PostgreSQL::Test::Utils::tempdir . '/score.sql';
append_to_file($script, "SELECT 1 / (nnmf.assign(nnmf.load('m'), 'w1 w2') IS NOT NULL)::int;\n");
my ($report, $errors) = ('', '');
my $clients = IPC::Run::start([ 'pgbench', '-n', '-c8', '-T120', '-f', $script, $node->connstr('postgres') ], '>', \$report, '2>', \$errors);
my $n_clients = "SELECT count(*) = 8 FROM pg_stat_activity WHERE query LIKE 'SELECT 1 /%'";
$node->poll_query_until('postgres', $n_clients) or die 'the clients never started';
is(scalar(grep { $first->run("SELECT active FROM nnmf.refresh('m', '{\"seed\": $_}'); VACUUM m") eq 't' } 1 .. 20), 20, '20 refreshes run');
is($node->safe_psql('postgres', $n_clients), 't', '8 clients go on scoring through 20 refreshes');
unlike(slurp_file($node->logfile), qr/STATEMENT:  SELECT 1 \//, 'no client gets an error while the refreshes run');
$clients->kill_kill;

my $state = "SELECT version, md5(model::text) FROM m ORDER BY 1; $version";
my $before = $node->safe_psql('postgres', $state);
$first->run("BEGIN; SELECT nnmf.refresh('m')");
begin_held_refresh($first);
kill 'KILL', $first->{pid};
$node->wait_for_log(qr/all server processes terminated.*ready to accept connections/s);
is($node->safe_psql('postgres', $state), $before, 'kill -9 of a refreshing backend loses nothing');
is($node->safe_psql('postgres', "SELECT active FROM nnmf.refresh('m')"), 't', 'the next refresh after kill -9 works');

done_testing();
