# Runs the SQL examples of each page in a database of its own, and compares the output that it shows.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('docs');

for my $page ('README.md', glob 'docs/*.md')
{
    my @blocks = slurp_file($page) =~ /^```sql\n(.*?)^```\n(?:```\n(.*?)^```$)?/msg or next;
    my $database = lc $page =~ s/\W/_/gr;
    my (@shown, $sql);

    while (my ($example, $output) = splice @blocks, 0, 2)
    {
        $sql .= "$example\\echo <end>\n";
        push @shown, $output;
    }
    $sql = "CREATE EXTENSION nnmf;\n\\i docs/messages.sql\n$sql" if $sql !~ /CREATE EXTENSION nnmf/;
    $node->safe_psql('postgres', "CREATE DATABASE $database");

    my ($status, $printed, $messages) = $node->psql($database, "\\pset format aligned\n\\pset tuples_only off\n\\pset footer off\n$sql");
    my @printed = split /^<end>\n?/m, $printed =~ s/ +$//mgr, -1;

    is("$status $messages", '0 ', "the examples of $page run without a message");
    is(($printed[$_] // '') =~ s/\n+\z/\n/r, $shown[$_], "$page shows the output of example " . ($_ + 1)) for grep { defined $shown[$_] } 0 .. $#shown;
}

is($node->safe_psql('docs_named_models_md', 'SELECT count(*) FROM messages WHERE topic IS NULL'), 0, 'the recipes for named models label old and new rows');
cmp_ok($node->safe_psql('docs_similar_rows_md', q{
        SELECT max(abs(stars - CASE WHEN person % 3 = film % 3 THEN 5 ELSE 2 END)) FROM predictions
        WHERE person % 3 = film % 3 AND (person, film) NOT IN (SELECT person, film FROM ratings)}),
    '<', 1, 'the recipe for stars predicts the ones that are missing');

# The tutorial's nightly job must learn each row once, also one that commits after a later row.
my $late = open_session($node, '-d', $node->connstr('docs_tutorial_md'));
my $night = q{SET client_min_messages = warning; SELECT FROM learn_new_messages();
              SELECT n_samples - (SELECT count(*) FROM messages) FROM nnmf.info(nnmf.load('topics'))};

$late->run("BEGIN; INSERT INTO messages VALUES (5000, NULL, NULL, 'My parcel is late')");
$node->safe_psql('docs_tutorial_md', "INSERT INTO messages VALUES (5001, NULL, NULL, 'I lost my card')");
is($node->safe_psql('docs_tutorial_md', $night), 0, 'the nightly job learns the rows that are committed');
$late->run('COMMIT');
is($node->safe_psql('docs_tutorial_md', $night), 0, 'the nightly job learns a row that committed late on the next night');
is($node->safe_psql('docs_tutorial_md', $night), 0, 'the nightly job learns no row twice');
$late->run("INSERT INTO messages VALUES (5002, NULL, NULL, 'Where is my refund'); SELECT nnmf.refresh('topics')");
is($node->safe_psql('docs_tutorial_md', $night), 0, 'the nightly job does not learn again what a refresh has read');
$node->safe_psql('docs_tutorial_md', q{
    CREATE ROLE inserter;
    GRANT INSERT ON messages TO inserter;
    SET ROLE inserter;
    INSERT INTO messages VALUES (5003, NULL, NULL, 'My card is blocked');
    RESET ROLE;
    DELETE FROM messages WHERE id = 5003;
    INSERT INTO messages VALUES (5003, NULL, NULL, 'My card is still blocked')});
is($node->safe_psql('docs_tutorial_md', $night), 0, 'the nightly job learns a row that was deleted and inserted again, once');
$late->quit;

done_testing();
