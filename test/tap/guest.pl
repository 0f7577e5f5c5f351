# A good guest in the backend: progress, cancellation, threads, signals and memory.
use strict;
use warnings;

use NnmfTest;
use POSIX qw(SIGINT SIGTERM SIGUSR1 SIGALRM);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('guest', conf => 'nnmf.threads = 3');
$node->safe_psql('postgres', q{
    CREATE TABLE terms AS
    SELECT doc, hashint4(doc * 100 + i) % 4000 AS term, 1 + i % 3 AS n
    FROM generate_series(1, 5000) doc, generate_series(1, 40) i;
    CREATE TABLE images AS
    SELECT id, ARRAY(SELECT abs(hashint4(id * 1000 + i) % 256) FROM generate_series(1, 300) i)
    FROM generate_series(1, 1500) id;
    CREATE ROLE other LOGIN;
});
my @methods = create_method_helpers($node);

sub endless
{
    my ($source, $method) = @_;
    return "SELECT nnmf.fit('$source', 40, '$method', '{\"tolerance\": 0, \"max_iterations\": 1000000}')";
}

sub wait_for
{
    my ($session, $condition) = @_;
    $node->poll_query_until('postgres',
        "SELECT count(*) = 1 FROM nnmf.progress WHERE pid = $session->{pid} AND $condition")
      or die "never saw $condition";
}

my $session = open_session($node);
$session->run("SELECT nnmf.fit('images', 5) IS NULL");
is($session->status('Threads'), 1, 'no thread outlives a fit, not even one of OpenBLAS');

$session->begin(endless('images', 'hals'));
wait_for($session, "phase = 'solving' AND iteration > 1 AND samples = 1500 AND relative_error BETWEEN 0.1 AND 1");
is($session->status('Threads'), 3, 'a fit runs on nnmf.threads threads');

my @helpers = grep { !m{task/$session->{pid}/} } glob "/proc/$session->{pid}/task/*/status";
my @masks = map { hex substr((slurp_file($_) =~ /^SigBlk:\s*(\w+)/m)[0], -8) } @helpers;
for my $signal (SIGINT, SIGTERM, SIGUSR1, SIGALRM)
{
    is(scalar(grep { $_ >> ($signal - 1) & 1 } @masks), 2, "both helpers block signal $signal");
}
is($node->safe_psql('postgres', 'SET ROLE other; SELECT count(*) FROM nnmf.progress'),
    0, 'other roles do not see the progress');

my $iteration = $node->safe_psql('postgres',
    "SELECT iteration FROM nnmf.progress, pg_log_backend_memory_contexts(pid)");
wait_for($session, "iteration > $iteration + 20");
$node->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
like($session->result, qr/canceling statement due to user request/,
    'a fit goes on after a harmless interrupt, and stops on a cancel');
is($node->safe_psql('postgres', 'SELECT count(*) FROM nnmf.progress'), 0, 'a cancelled fit leaves nnmf.progress');

$session->begin("SELECT nnmf.fit('SELECT i, 1 FROM generate_series(1, 9) i WHERE i < 3 OR pg_sleep(999 + i) IS NULL', 1)");
wait_for($session, "phase = 'reading' AND samples = 2 AND relative_error IS NULL");
$node->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
like($session->result, qr/canceling statement/, 'reading shows, and can be cancelled');
is($session->run('SHOW transaction_read_only'), 'off', 'the session can write after its reading was cancelled');

# A method without iterations ends by itself, so each fit is repeated until the timeout comes.
sub repeated
{
    my ($source, $id, $method) = @_;
    return qq{DO \$\$ BEGIN LOOP
        PERFORM fit_by('$method', 'SELECT *, $id % 40 AS label FROM $source', 40, '{"tolerance": 0, "max_iterations": 1000000}');
    END LOOP; END \$\$};
}

my @resident;
for my $round (1 .. 3)
{
    my $timeout = 30 * $round * $round;
    my @unstopped = grep { $session->run("SET statement_timeout = $timeout; $_; RESET statement_timeout") !~ /statement timeout/ }
      map { repeated('terms', 'doc', $_), repeated('images', 'id', $_) } @methods;

    is_deeply(\@unstopped, [], "round $round: statement_timeout stops every method");
    is($session->status('Threads'), 1, "round $round: a fit that timed out joins its threads");
    push @resident, $session->status('RssAnon');
}

$session->run("SET nnmf.max_memory = '6MB'");
is(scalar(grep { $session->run(endless('terms', $_ % 2 ? 'hals' : 'mixture')) =~ /max_memory allows 6144 kB/ } 1 .. 20),
    20, 'the memory limit stops a fit');
cmp_ok($session->status('RssAnon') - $resident[0], '<', 30_000, 'memory comes back after errors');
is($session->run("SELECT count(*) FROM pg_backend_memory_contexts WHERE name LIKE 'nnmf%'"),
    0, 'no memory context is left after errors');
$session->run('RESET nnmf.max_memory');

is( $session->run(qq{DO \$\$ BEGIN PERFORM nnmf.fit('terms', 9999); EXCEPTION WHEN OTHERS THEN END \$\$;
                     SELECT count(*) FROM pg_backend_memory_contexts WHERE name LIKE 'nnmf%'}),
    0, 'no memory context is left after an error that is caught');

my $forever = '"tolerance": 0, "max_iterations": 1000000';
my $labelled = 'SELECT *, doc % 7 AS label FROM terms';
$session->run("CREATE TEMP TABLE voters AS SELECT nnmf.fit('$labelled', NULL, 'centroid') AS model");
for my $call (
    qq{fit('terms', 40, NULL, '{$forever, "loss": "kl"}')},
    qq{fit('terms', 40, 'anls', '{$forever, "missing": "absent"}')},
    qq{fit('$labelled', NULL, 'linear', '{$forever}')},
    qq{fit('terms', 40, 'mixture', '{$forever}')},
    qq{update(nnmf.fit('$labelled LIMIT 999'), 'SELECT i, i % 4000 AS term, i % 900 AS label FROM generate_series(1, 100000) i')},
    qq{fit('terms', 40, 'mixture', '{$forever, "execution": "scan"}')},
    qq{choose_rank('images', '{40}', NULL, '{$forever}')},
    qq{cross_validate('$labelled', 40, NULL, '{$forever}')},
    qq{predict(model, 'SELECT i, i % 4000 AS term FROM generate_series(1, 300000) i', 5000) FROM voters})
{
    like($session->run("SET statement_timeout = 400; SELECT nnmf.$call; RESET statement_timeout"),
        qr/statement timeout/, "statement_timeout stops $call");
}

# One task of this fit runs for minutes, so only an interrupt that is served inside it gets through.
$node->safe_psql('postgres', 'CREATE DATABASE unrelated');
$session->run(q{CREATE TEMP TABLE wide AS SELECT nnmf.from_basis('SELECT i, ARRAY(SELECT (hashint4(i * 2000 + j) & 255) + 500 FROM generate_series(1, 1500) j)
                                                                  FROM generate_series(1, 1000) i', '{"loss": "kl"}') AS model});
$session->begin("SELECT count(*) FROM wide, nnmf.scores(model, 'SELECT i, ARRAY(SELECT 600 + i * j % 50 FROM generate_series(1, 1500) j) FROM generate_series(1, 3000) i')");
wait_for($session, "phase = 'reading'");
$node->poll_query_until('postgres', "SELECT state = 'active' AND clock_timestamp() > query_start + '3 s' FROM pg_stat_activity WHERE pid = $session->{pid}");
$node->safe_psql('postgres', 'DROP DATABASE unrelated');
is($node->safe_psql('postgres', "SELECT pg_cancel_backend(pid) FROM nnmf.progress"), 't', 'DROP DATABASE does not wait for a long task');
like($session->result, qr/canceling statement/, 'a long task goes on after DROP DATABASE, until it is cancelled');
is($session->run("SELECT 1e-300::float8 / 1e15 > 0"), 't', 'the processor keeps its denormals after a cancelled task');

$session->begin(qq{SELECT nnmf.choose_rank('terms', '{9}', NULL, '{$forever}')});
wait_for($session, "phase = 'solving' AND samples = 5000 AND iteration > 1");
$node->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
like($session->result, qr/canceling statement/, 'choose_rank shows its progress');

$session->begin(endless('terms', 'anls'));
wait_for($session, "phase = 'solving'");
$node->safe_psql('postgres', "SELECT pg_terminate_backend($session->{pid})");
like($session->result, qr/terminating connection due to administrator command/, 'terminate ends a fit');
unlike(slurp_file($node->logfile), qr/terminated by signal|leak/, 'the server never crashed or reported a leak');

$session = open_session($node);
$session->run("SELECT count(*) FROM nnmf.options");
my $allowed = ($session->status('VmSize') + 100_000) * 1024;
system_or_bail('prlimit', "--pid=$session->{pid}", "--as=$allowed");
like($session->run("SELECT nnmf.fit('images', 5)"), qr/OpenBLAS needs .* of address space/,
    'too little address space is an error, not a hang');
$session->quit;

# Room for OpenBLAS and its buffer, or for the solver's blocks, but not for both.
$session = open_session($node);
$session->run("SET nnmf.threads = 1; SELECT count(*) FROM nnmf.options");
system_or_bail('prlimit', "--pid=$session->{pid}", '--as=' . ($session->status('VmSize') + 230_000) * 1024);
like($session->run("SELECT nnmf.fit('SELECT i, i % 9999 AS term FROM generate_series(1, 60000) i', 200)"),
    qr/out of memory/, 'a solver that would take the address space of OpenBLAS is an error, not a hang');
$session->quit;

my ($openmp) = glob '/usr/lib/*/openblas-openmp';
my ($pthread) = glob '/usr/lib/*/openblas-pthread/libopenblas.so.0';
SKIP:
{
    skip "OpenBLAS's OpenMP build is not installed", 2 unless $openmp;
    local $ENV{LD_LIBRARY_PATH} = $openmp;
    $node->restart;
    $session = open_session($node);
    $session->run("SELECT count(*) FROM nnmf.options");
    system_or_bail('prlimit', "--pid=$session->{pid}", '--as=' . ($session->status('VmSize') + 100_000) * 1024);
    like($session->run("SELECT nnmf.fit('images', 5)"), qr/OpenBLAS needs .* of address space/, 'too little address space to load the OpenMP build is an error, not a hang');
    $session->quit;
    is($node->safe_psql('postgres', "SELECT rank FROM nnmf.info(nnmf.fit('images', 300, NULL, '{\"tolerance\": 0.5}'))"), 300, 'the OpenMP build fits when it has room');
}

for my $name (qw(libopenblasp.so.0 libopenblas.so.3))
{
    local $ENV{LD_LIBRARY_PATH} = PostgreSQL::Test::Utils::tempdir;
    append_to_file("$ENV{LD_LIBRARY_PATH}/libopenblas.so.0", '');
    symlink $pthread, "$ENV{LD_LIBRARY_PATH}/$name";
    $node->restart;
    is($node->safe_psql('postgres', "SELECT rank FROM nnmf.info(nnmf.fit('images', 5))"), 5, "OpenBLAS is found as $name");
}

# An empty file comes first in the loader's path.
for my $case ([ 'libopenblas.so.0', 'OpenBLAS.*libopenblas0' ], [ 'liblapacke.so.3', 'LAPACKE.*liblapacke' ])
{
    local $ENV{LD_LIBRARY_PATH} = PostgreSQL::Test::Utils::tempdir;
    append_to_file("$ENV{LD_LIBRARY_PATH}/$case->[0]", '');
    $node->restart;
    like(($node->psql('postgres', "SELECT nnmf.fit('images', 5)"))[2], qr/could not load $case->[1]/s,
        "without $case->[0], a fit names the package");
}

done_testing();
