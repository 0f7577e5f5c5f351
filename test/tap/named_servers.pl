# Named models across servers: pg_cron, system cron, dumps and a standby.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('servers', allows_streaming => 1,
    conf => "shared_preload_libraries = 'pg_cron'\ncron.use_background_workers = on\ncron.database_name = 'scheduled'");
my $page = slurp_file('docs/named-models.md') =~ s/public\.topics/public.ticket_topics/gr;
my $create = q{
    SELECT nnmf.create_model('ticket_topics', 'SELECT id, body FROM tickets', 4, options => '{"seed": 5}');
    SELECT nnmf.set_name('ticket_topics', 2, 'billing')};
my $refresh = "SELECT version FROM nnmf.refresh('ticket_topics')";
my $scores = q{SELECT md5(string_agg(nnmf.project(nnmf.load('ticket_topics'), body)::text, '' ORDER BY id)) FROM tickets};

# Scheduled first, since pg_cron fires at most once a minute.
$node->safe_psql('postgres', 'CREATE DATABASE scheduled; CREATE ROLE team LOGIN');
$node->safe_psql('scheduled', 'CREATE EXTENSION nnmf');
create_tickets($node, 'scheduled');
my ($schedule) = $page =~ /^```pgsql\n(.*?)^```$/ms;
my $tutorial = slurp_file('docs/tutorial.md');
my ($nightly) = $tutorial =~ /^(SELECT cron.schedule.*)/m;
$node->safe_psql('scheduled', "$create; " . $schedule =~ s/15 3 \* \* \*/* * * * */r);
$node->safe_psql('scheduled', join('', $tutorial =~ /^```sql\n(.*?)^```$/msg) =~ s/CREATE EXTENSION nnmf;//r);
$node->safe_psql('scheduled', "INSERT INTO messages VALUES (5000, NULL, NULL, 'I lost my card'); " . $nightly =~ s/15 3/* */r);

sub empty_database
{
    my ($name) = @_;
    $node->safe_psql('postgres', "CREATE DATABASE $name OWNER team");
    $node->safe_psql($name, 'CREATE EXTENSION nnmf');
    return $name;
}

create_tickets($node, empty_database('original'), 'SET ROLE team');
$node->safe_psql('original', "SET ROLE team; $create; $refresh");
my $expected = $node->safe_psql('original', $scores);
my $folder = PostgreSQL::Test::Utils::tempdir;

for my $role ($node->safe_psql('postgres', 'SELECT current_user'), 'team')
{
    for my $format (qw(plain custom))
    {
        my $copy = empty_database("${role}_$format");
        my @target = ('-U', $role, '-d', $node->connstr($copy));

        system_or_bail('pg_dump', '--no-comments', "--format=$format", '-U', $role, '-f', "$folder/dump", $node->connstr('original'));
        system_or_bail($format eq 'plain' ? ('psql', '-Xq', '-vON_ERROR_STOP=1', @target, '-f') : ('pg_restore', '--exit-on-error', @target), "$folder/dump");
        is($node->safe_psql($copy, "SET ROLE team; $scores; $refresh; SELECT options ->> 'seed' FROM nnmf.models"),
            "$expected\n3\n5", "a $format dump by $role gives the same scores, and refreshes");
    }
}

my ($command) = $page =~ /^15 3 \* \* \* (psql .*)$/m;
{
    local @ENV{qw(PGHOST PGPORT)} = ($node->host, $node->port);
    system_or_bail('sh', '-c', $command =~ s/--dbname=\w+/--dbname=original/r);
}
is($node->safe_psql('original', 'SELECT version FROM nnmf.models'), 3, "the crontab's command refreshes");

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
is($standby->safe_psql('original', $scores), $node->safe_psql('original', $scores), 'a standby scores');
is($standby->safe_psql('original', "SELECT rank FROM nnmf.info(nnmf.refit(nnmf.load('ticket_topics'), 'tickets', 5))"), 5, 'a standby fits values');

my $reader = open_session($standby, '-d', $standby->connstr('original'));
my $rank = "SELECT rank FROM nnmf.info(nnmf.load('ticket_topics'))";
is($reader->run($rank), 4, 'a session on a standby loads');
$node->safe_psql('original', "SELECT nnmf.alter_model('ticket_topics', rank => 3); $refresh");
$node->wait_for_catchup($standby);
is($reader->run($rank), 3, 'a session on a standby sees a new version');
like($reader->run($refresh), qr/read-only transaction/, 'a standby cannot refresh');
$node->safe_psql('original', 'ALTER TABLE ticket_topics SET UNLOGGED');
$node->wait_for_catchup($standby);
like($reader->run("SELECT count(*) FROM nnmf.models; $rank"), qr/^1\n.*unlogged relations during recovery/s,
    'a standby lists an unlogged model, but cannot load it');
$reader->quit;

ok($node->poll_query_until('scheduled', 'SELECT version > 1 FROM ticket_topics WHERE active'), 'pg_cron fires a refresh, and its version becomes active');
ok($node->poll_query_until('scheduled', "SELECT n_samples = (SELECT count(*) FROM messages) FROM nnmf.info(nnmf.load('topics'))"), "pg_cron fires the tutorial's nightly job");

done_testing();
