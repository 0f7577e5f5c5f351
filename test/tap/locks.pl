# Every pair of writers of a named model, beside a reader, at each isolation level.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes 'usleep';

my $node = start_node('locks', conf => "deadlock_timeout = 50ms\nautovacuum = off\nclient_min_messages = error");
create_tickets($node, 'postgres');
$node->safe_psql('postgres', "DELETE FROM tickets WHERE id > 40; CREATE TABLE spare AS SELECT nnmf.fit('tickets', 3) AS model");

my ($first, $second, $reader, $watcher) = map { open_session($node, '-v', 'VERBOSITY=sqlstate') } 1 .. 4;
my %writers = (
    refresh => "SELECT nnmf.refresh('m')",
    update_model => "SELECT nnmf.update_model('m', 'tickets')",
    replace => "SELECT nnmf.create_model('m', 'tickets', 3, keep_versions => 0, if_exists => 'replace')",
    save => "SELECT nnmf.save('m', model) FROM spare",
    adopt => "SELECT nnmf.adopt('m', nnmf.drop_components(nnmf.load('m'), '{1}'))",
    alter_model => "SELECT nnmf.alter_model('m', keep_versions => 9)",
    activate => "SELECT nnmf.activate('m', 1)",
    set_name => "SELECT nnmf.set_name('m', nnmf.assign(nnmf.load('m'), 'w1 w2'), 'one')",
    drop_model => "SELECT nnmf.drop_model('m')");
my $reading = "SELECT nnmf.assign(nnmf.load('m'), 'w1 w2') > 0; SELECT count(version) FROM nnmf.models";

sub reset_model
{
    $watcher->run("DROP TABLE IF EXISTS m; SELECT nnmf.create_model('m', 'SELECT * FROM tickets WHERE pass_gate()', 4, keep_versions => 0); SELECT nnmf.refresh('m')");
}

sub wait_for_lock
{
    my ($session) = @_;

    for (1 .. 100 * $PostgreSQL::Test::Utils::timeout_default)
    {
        return if $watcher->run("SELECT cardinality(pg_blocking_pids($session->{pid}))");
        usleep(10_000);
    }
    die 'never waited for a lock';
}

for my $level ('READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE')
{
    for my $one (sort keys %writers)
    {
        my @faults;

        for my $other (sort keys %writers)
        {
            reset_model();

            my $outcome = $first->run("BEGIN ISOLATION LEVEL $level; $writers{$one}");

            $second->begin("BEGIN ISOLATION LEVEL $level; $writers{$other}; COMMIT");
            wait_for_lock($second);

            # The first goes on to a whole fit, with the second queued behind it.
            if ($one ne 'drop_model')
            {
                $outcome .= $first->run($writers{refresh});

                my $read = $reader->run("SET lock_timeout = 1; $reading");

                push @faults, "the reader got $read behind $other" if $read ne "t\n1";
            }
            $outcome .= $first->run('COMMIT; SELECT 1');
            push @faults, "the first got $outcome beside $other" if $outcome =~ /ERROR/;

            my ($state) = $second->result =~ /ERROR: +(\w+)/;
            my $wanted = $one eq 'drop_model' ? ($other =~ /save|replace/ ? '' : '42P01')
              : $level eq 'READ COMMITTED' && $other eq 'adopt' && $one ne 'activate' ? '55000'
              : $level eq 'READ COMMITTED' || $other =~ /alter_model|drop_model/ ? '' : '40001';

            push @faults, "$other got '" . ($state // '') . "'" if ($state // '') ne $wanted;
        }
        is_deeply(\@faults, [], "$level: every writer queues behind $one, and no reader does") or diag(join "\n", @faults);
    }
}

reset_model();
$first->run("BEGIN; SELECT FROM nnmf.models");
is($second->run("SET lock_timeout = 1000; $writers{drop_model}; RESET lock_timeout"), '', 'listing the models keeps no lock');
$first->run('COMMIT; SELECT 1');

reset_model();
$first->run('BEGIN; LOCK m');
is($reader->run('SELECT name, version FROM nnmf.models'), 'm|', 'listing the models waits for no lock');
$first->run('COMMIT; SELECT 1');

$first->run("BEGIN; $reading");
is($second->run("SET lock_timeout = 100; $writers{drop_model}; RESET lock_timeout"), 'ERROR:  55P03', "a drop obeys the caller's lock_timeout");
$first->run('COMMIT; SELECT 1');

$first->run("BEGIN; $reading");
$second->begin($writers{drop_model});
wait_for_lock($second);
is($reader->run("SET lock_timeout = 1; $reading; RESET lock_timeout"), "t\n1", 'a reader passes a drop that waits for a long transaction');
$first->run('COMMIT; SELECT 1');
is($second->result, '', 'a drop goes ahead once its readers have ended');
reset_model();

$watcher->run(q{
    ALTER TABLE tickets ADD topic int;
    SELECT nnmf.alter_model('m', 'SELECT id, body FROM tickets WHERE id > 1 OR pass_gate()');
    SELECT pg_advisory_lock(1)});
$first->begin("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT active FROM nnmf.refresh('m'); COMMIT");
wait_for_lock($first);
is($second->run("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO tickets SELECT 99, 'w1', nnmf.assign(nnmf.load('m'), 'w1') RETURNING id; COMMIT"),
    99, 'under SERIALIZABLE, a row is scored and inserted');
$watcher->run('SELECT pg_advisory_unlock(1)');
is($first->result, 't', 'under SERIALIZABLE, a refresh succeeds beside a row that is scored and inserted');

$_->quit for $first, $second, $reader, $watcher;
done_testing();
