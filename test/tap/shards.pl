# Scans in parallel workers, and on a coordinator with two shards, set up as the docs say.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $coordinator = start_node('coordinator');
my @shards = map {
    start_node("shard_$_", conf => "shared_preload_libraries = 'pg_stat_statements'")
} 0, 1;
my ($on_shard, $on_coordinator, $fit) = slurp_file('docs/large-tables.md') =~ /^```pgsql\n(.*?)^```$/msg;

for my $i (0, 1)
{
    my $address = sprintf "host '%s', port '%d', dbname 'postgres'", $shards[$i]->host, $shards[$i]->port;

    $shards[$i]->safe_psql('postgres', "DROP EXTENSION nnmf; CREATE EXTENSION pg_stat_statements; $on_shard");
    $on_coordinator =~ s/host '\w+\.example', dbname '\w+'/$address/ or die 'the page names no host';
}
$on_coordinator =~ s/ OPTIONS \(user .*?\)//g;
$coordinator->safe_psql('postgres', $on_coordinator . q{
    CREATE TABLE local_docs AS
    SELECT id, (ARRAY['east', 'west'])[1 + id % 3 % 2] AS region,
           string_agg('w' || id % 6 * 30 + abs(hashint4(id * 40 + i) % (20 + 5 * i)), ' ') AS body
    FROM generate_series(1, 12000) id, generate_series(1, 30) i GROUP BY id;
    INSERT INTO docs SELECT * FROM local_docs;
    ANALYZE local_docs});
$fit =~ s/rank => \d+/rank => 6/;

my $session = open_session($coordinator);
my $single = $session->run("SELECT error FROM nnmf.info(nnmf.fit('SELECT id, body FROM local_docs', 6))");

# Too little to start from all rows, so that the passes have work to do.
$session->run("SET nnmf.max_memory = '16MB'");
$_->safe_psql('postgres', 'SELECT pg_stat_statements_reset()') for @shards;
like($session->run($fit), qr/^1\|t\|12000\|[^\n]*\z/, 'the fit over shards reads every row, without a warning');

my ($error, $iterations) = split /\|/, $session->run("SELECT error, iterations FROM nnmf.info(nnmf.load('topics'))");
my $passes = 2 + $iterations;
cmp_ok(abs($error / $single - 1), '<', 0.005, "the error over shards is within 0.5% of a single server's");
for my $shard (@shards)
{
    is( $shard->safe_psql('postgres', q{
            SELECT sum(calls), bool_and(query LIKE '%nnmf._scan(%GROUP BY%') FROM pg_stat_statements WHERE query LIKE 'DECLARE%';
            SELECT sum(rows) FROM pg_stat_statements WHERE query LIKE 'FETCH%'}),
        "$passes|t\n$passes", $shard->name . " ran only the aggregate, and returned one row for each of $passes passes");
}
is( $session->run(q{
        SELECT n_samples, rank FROM nnmf.info(nnmf.fit('SELECT id, id % 6 AS label, body, region FROM docs',
                                                       options => '{"execution": "scan", "shard": "region", "neighbors": 0}'))}),
    '12000|6', 'centroids are summed on the shards too');
is( $session->run(q{
        BEGIN; SET LOCAL nnmf.max_memory = '32MB';
        SELECT iterations > 3, recall FROM nnmf.fit('SELECT id, id % 6 AS label, body, region FROM docs', options => '{"execution": "scan", "shard": "region"}') m,
               nnmf.info(m), nnmf.evaluate(m, 'SELECT id, id % 6 AS label, body FROM local_docs') WHERE label IS NULL;
        COMMIT}),
    't|1', 'a router takes its steps from sums on the shards');
like($session->run(q{SELECT nnmf.fit('SELECT *, id % 6 AS label FROM local_docs', NULL, 'centroid', '{"execution": "scan"}') IS NULL}),
    qr/NOTICE:  the model keeps \d+ of 12000 labelled samples/, 'a model that keeps only some neighbours says so');

my $quick = q{SELECT nnmf.refresh('topics', '{"tolerance": 0.5}', false)};
for my $case (
    [ 'ALTER SERVER west OPTIONS (DROP extensions)', $quick, qr/fetch all rows from server "west".*"extensions"/s ],
    [ 'ALTER SERVER east OPTIONS (DROP async_capable)', $quick, qr/take turns.*"async_capable"/s ],
    [ 'SET LOCAL enable_async_append = off', $quick, qr/take turns.*enable_async_append/s ],
    [ "ALTER TABLE docs DETACH PARTITION docs_west; CREATE FOREIGN TABLE twin PARTITION OF docs DEFAULT SERVER east OPTIONS (table_name 'docs'); ANALYZE twin",
        $quick, qr/take turns.*server "east"/s ],
    [ 'SELECT', q{SELECT nnmf.fit('SELECT id, body FROM docs', 2, NULL, '{"execution": "scan"}') IS NULL}, qr/fetch all rows.*"shard"/s ])
{
    like($session->run("BEGIN; $case->[0]; $case->[1]; ROLLBACK"), qr/WARNING:.*$case->[2]/s, "a warning names what is missing: $case->[2]");
}

sub wait_until
{
    my ($node, $query) = @_;
    $node->poll_query_until('postgres', $query) or die "never saw $query";
}

my @lockers = map { open_session($_) } @shards;
$_->run('BEGIN; LOCK docs') for @lockers;
$session->begin($quick);
wait_until($shards[0], "SELECT count(*) = 1 FROM pg_locks WHERE NOT granted");
is($coordinator->safe_psql('postgres', 'SELECT phase, iteration FROM nnmf.progress'), 'reading|1', 'progress shows the first pass');
$_->run('COMMIT') for @lockers;
$_->quit for @lockers;
$session->result;

# Each shard's rows wait for a lock there, so both wait only if both have begun.
for my $shard (@shards)
{
    $shard->safe_psql('postgres', q{
        CREATE FUNCTION gate() RETURNS bool LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL';
        ALTER TABLE docs RENAME TO stored;
        CREATE VIEW docs AS SELECT * FROM stored WHERE (SELECT gate())});
}
@lockers = map { open_session($_) } @shards;
$_->run('SELECT pg_advisory_lock(1)') for @lockers;
$session->begin($quick);
ok($_->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted'), $_->name . ' works at the same time')
  for @shards;
$_->quit for @lockers;
$session->result;

my $endless = q{SELECT nnmf.refresh('topics', '{"tolerance": 0, "max_iterations": 100000}')};
my $solving = "SELECT count(*) = 1 FROM nnmf.progress WHERE phase = 'solving' AND iteration > 1 AND samples = 12000";
my $serving = "SELECT version, nnmf.assign(nnmf.load(name), 'w1 w2') IS NOT NULL FROM nnmf.models";

$session->begin($endless);
wait_until($coordinator, $solving);
$coordinator->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
like($session->result, qr/canceling statement due to user request/, 'a cancel ends the fit');
is($session->run($serving), '1|t', 'the active version serves after a cancel');

$session->begin($endless);
wait_until($coordinator, $solving);
$shards[1]->stop('immediate');
like($session->result, qr/ERROR:.*(connection|server).*pass \d+ of an nnmf scan/s, 'a shard that dies ends the fit');
is($session->run($serving), '1|t', 'the active version serves after a shard died');

$session->begin(q{RESET nnmf.max_memory; SET nnmf.threads = 2; SET max_parallel_workers_per_gather = 0;
                  SELECT nnmf.fit('SELECT id, id % 12 AS part, body FROM local_docs', 6, NULL,
                                  '{"execution": "scan", "shard": "part", "tolerance": 0, "max_iterations": 100000}')});
my %thread_counts;
$thread_counts{ $session->status('Threads') }++ until $coordinator->safe_psql('postgres', $solving) eq 't';
$coordinator->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
$session->result;
is(join(' ', grep { $_ > 1 } keys %thread_counts), 2, 'interleaved shard values share nnmf.threads threads');
$session->run("SET nnmf.max_memory = '16MB'; RESET max_parallel_workers_per_gather");

# The function notes in the log which processes call it.
$coordinator->safe_psql('postgres', q{
    CREATE FUNCTION noted(id int) RETURNS int PARALLEL SAFE LANGUAGE plpgsql AS $$
    BEGIN
        IF id % 500 = 0 THEN RAISE LOG 'read by %', pg_backend_pid(); END IF;
        RETURN id;
    END $$;
    CREATE TABLE parted (LIKE local_docs) PARTITION BY LIST (region);
    CREATE TABLE parted_east PARTITION OF parted FOR VALUES IN ('east');
    CREATE TABLE parted_west PARTITION OF parted FOR VALUES IN ('west');
    INSERT INTO parted TABLE local_docs;
    ANALYZE parted});
$session->run("SET min_parallel_table_scan_size = '512kB'");
for my $table (qw(local_docs parted))
{
    my $offset = -s $coordinator->logfile;
    my $parallel = $session->run(qq{SELECT error FROM nnmf.info(nnmf.fit('SELECT noted(id), body FROM $table', 6, NULL, '{"execution": "scan"}'))});

    ok(scalar(grep { $_ != $session->{pid} } slurp_file($coordinator->logfile, $offset) =~ /read by (\d+)/g), "workers read $table");
    cmp_ok(abs($parallel / $single - 1), '<', 0.005, "a parallel scan of $table has the error of a single process");
}
$session->quit;

done_testing();
