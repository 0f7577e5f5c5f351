# Every SQL example in the last release's manual runs on today's code. Its output may differ.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'the released manual is not here, because there is no git history' unless -d 'released_manual';

my $node = start_node('released_manual');
my $address = sprintf "host '%s', port '%d'", $node->host, $node->port;

$node->safe_psql('postgres', 'CREATE ROLE analyst; CREATE DATABASE east; CREATE DATABASE west');
chdir 'released_manual' or die "released_manual: $!";

# The examples that import a model read the files that scikit-learn would write.
append_to_file('idf.csv', "card,1.5\n");
append_to_file('basis.csv', "1,card,1\n");

# Supplies what the examples need beside nnmf. The shards are databases of the test's own server,
# pg_cron runs its job at once, and Citus leaves its table where it is.
sub with_stand_ins
{
    my ($example, $database) = @_;

    return "\\connect east\n$example\\connect west\n$example\\connect $database\n" if $example =~ /^-- On each shard/;
    if ($example =~ s/host '(east|west)\.example', dbname '\w+'/$address, dbname '$1'/g)
    {
        $example =~ s/ OPTIONS \(user .*?\)//g;
        $example .= "INSERT INTO docs SELECT id, (ARRAY['east', 'west'])[1 + id % 2], body FROM messages;\n";
    }
    die 'an example names a host that has no stand-in' if $example =~ /host '(?!\Q@{[ $node->host ]}\E')/;

    $example =~ s{CREATE EXTENSION pg_cron;}{
        CREATE SCHEMA cron;
        CREATE FUNCTION cron.schedule(times text, job text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE job; END';};
    $example =~ s{SELECT create_distributed_table\('docs', 'id'\);}{
        DROP TABLE docs, topics;
        CREATE TABLE docs AS SELECT id, body, NULL::int AS topic FROM messages;};
    return $example;
}

# The page on pgvector needs another server, so test/pgvector/run has it.
for my $page (grep { !/pgvector/ } 'README.md', glob 'docs/*.md')
{
    my $database = lc $page =~ s/\W/_/gr;
    my @examples = slurp_file($page) =~ /^```(?:pg)?sql\n(.*?)^```$/msg or next;
    my $sql = join '', map { with_stand_ins($_, $database) } @examples;

    $sql = "CREATE EXTENSION nnmf;\n\\i docs/messages.sql\n$sql" if $examples[0] !~ /CREATE EXTENSION nnmf/;
    $node->safe_psql('postgres', "CREATE DATABASE $database");

    my ($status, undef, $messages) = $node->psql($database, $sql);

    is($status, 0, 'the ' . @examples . " examples of the released $page run without an error") or diag($messages);
}

# The test's own modules find their folders from where it began.
chdir '..' or die "..: $!";
done_testing();
