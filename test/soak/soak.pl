# Long use of one session, and many sessions at once. Run it by: scripts/test test/soak/soak.pl
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

srand 1;
my $node = start_node('soak', conf => "nnmf.threads = 3\nclient_min_messages = error\nlog_statement = none\nlog_min_messages = log");
create_tickets($node, 'postgres');
my @methods = create_method_helpers($node);
$node->safe_psql('postgres', q{
    CREATE VIEW labelled AS SELECT *, id % 4 AS label FROM tickets;
    CREATE TABLE terms AS
    SELECT doc, hashint4(doc * 100 + i) % 1000 AS term, doc % 6 AS label
    FROM generate_series(1, 2000) doc, generate_series(1, 20) i;
    CREATE TABLE images AS
    SELECT id, ARRAY(SELECT abs(hashint4(id * 1000 + i) % 256) FROM generate_series(1, 100) i), id % 6 AS label
    FROM generate_series(1, 500) id});

my @cases = map {
    my $source = $_;
    (map { [ $source, $_, '' ] } @methods),
      map { [ $source, 'hals', ", $_" ] } '"loss": "kl"', '"l1_basis": 0.01', '"execution": "scan"';
} qw(labelled terms images);

# A call of the case with this number, which is also its seed.
sub fit
{
    my ($number, $iterations) = @_;
    my ($source, $method, $more) = @{ $cases[ $number % @cases ] };

    return qq{fit_by('$method', '$source', 6, '{"seed": $number, "tolerance": 0, "max_iterations": $iterations$more}')};
}

my $session = open_session($node);

# The first part warms the caches up. Each takes its number, and returns how many of its steps went right.
sub stays_flat
{
    my ($name, $steps, $part) = @_;
    my ($right, @resident, %threads) = 0;

    for my $number (0 .. 9)
    {
        $right += $part->($number);
        push @resident, $session->status('RssAnon');
        $threads{ $session->status('Threads') } = 1;
    }
    is($right, $steps, "$steps $name");
    diag("kB of private memory during the $name: @resident");
    cmp_ok($resident[-1] - $resident[1], '<', 2000, "memory stays flat during the $name");
    is(join(',', keys %threads), 1, "one thread is left after the $name");
}

stays_flat('fits', 2000, sub { my ($part) = @_; scalar grep { $session->run('SELECT ' . fit($part * 200 + $_, 5) . ' IS NULL') eq 'f' } 1 .. 200 });

# A method without iterations ends by itself, so each fit is repeated until the timeout comes.
stays_flat('cancels', 1000, sub {
    scalar grep {
        my $timeout = 1 + int(rand(9)**2);
        my $call = fit(int rand 1000, 1000000);
        $session->run("SET statement_timeout = $timeout;\nDO \$\$ BEGIN LOOP PERFORM $call; END LOOP; END \$\$; RESET statement_timeout")
          =~ /statement timeout/
    } 1 .. 100;
});

$session->run(q{
    CREATE TABLE models AS
    SELECT nnmf.fit('labelled', 4, NULL, jsonb_build_object('seed', seed)) AS model FROM generate_series(1, 100) seed;
    SET max_parallel_workers_per_gather = 0;
    SET jit = off /* which keeps memory from every query that it inlines */});
stays_flat('per-row calls over 100 models', 1_000_000, sub {
    $session->run(q{
        SELECT count(nnmf.assign(model, body)) + count(nnmf.project(model, body)) + count(nnmf.residual(model, body))
               + count(nnmf.classify(model, body))
        FROM (TABLE tickets LIMIT 250) t, LATERAL (SELECT model FROM models WHERE t.id > 0 OFFSET 0) m});
});
$session->quit;

my @sessions = map { open_session($node) } 1 .. 16;
$sessions[$_]->begin(join ';', map { 'SELECT ' . fit($_, 30) . ' IS NULL' } $_ .. $_ + $#cases) for 0 .. $#sessions;
is(scalar(grep { $_->result =~ /^f(\nf)*\z/ } @sessions), 16, '16 sessions that fit at once all finish');
$_->quit for @sessions;
unlike(slurp_file($node->logfile), qr/terminated by signal|leak/, 'the server never crashed or reported a leak');

done_testing();
