# Text gives the same features under every encoding and locale that can hold it.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('encodings');
my $features = q{
    CREATE EXTENSION nnmf;
    CREATE TABLE docs AS
    SELECT 1 AS id, U&'Caf\00E9 CAF\00C9 caf&eacute;\00A0\00DCBER \00FCber Stra\00DFen STRASSE H\00E4user &euro;' AS body;
    SELECT string_agg(encode(convert_to(feature || '/' || display, 'UTF8'), 'escape') || ':' || weight, ' ')
    FROM nnmf.basis(nnmf.from_basis('docs', '{"language": "german"}'))};
my $expected = 'caf\303\251/caf\303\251:3 haus/h\303\244user:1 strass/strasse:2';

for my $case ([ 'UTF8', 'C' ], [ 'UTF8', 'C.UTF-8' ], [ 'LATIN1', 'C' ])
{
    my ($encoding, $locale) = @$case;
    my $database = lc "$encoding$locale" =~ s/\W//gr;

    $node->safe_psql('postgres', "CREATE DATABASE $database ENCODING '$encoding' LOCALE '$locale' TEMPLATE template0");
    is($node->safe_psql($database, $features), $expected, "$encoding under the locale $locale");
}

is( $node->safe_psql('latin1c', q{
        SELECT string_agg(feature, ' ')
        FROM nnmf.basis(nnmf.fit($$SELECT 1, U&'red \00B5g &#21271;&#20140; &oelig;uf'$$, 1))}),
    'red', 'words that LATIN1 cannot hold once they are normalised are dropped');

$node->safe_psql('postgres', "CREATE DATABASE raw ENCODING 'SQL_ASCII' TEMPLATE template0");
is( $node->safe_psql('raw', q{
        CREATE EXTENSION nnmf;
        SELECT string_agg(feature, ' ') FROM nnmf.basis(nnmf.fit($$SELECT 1, E'red\377blue \303'$$, 1))}),
    'blue red', 'stray bytes in SQL_ASCII separate words');

$node->safe_psql('postgres', "CREATE DATABASE windows ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0");
like(
    (   $node->psql('windows', q{
            CREATE EXTENSION nnmf;
            SELECT nnmf.fit($$VALUES (1, 'red'), (27, 'blue' || chr(129))$$, 1)}))[2],
    qr/0x81 in encoding "WIN1252" has no equivalent.*sample "?27/s, 'a byte with no Unicode form is refused with the id of its sample');

# The server reads a dictionary's file from its own installation, which the tests' scripts copy.
my ($shared) = run_command([ 'pg_config', '--sharedir' ]);

append_to_file("$shared/tsearch_data/nnmf_test.syn", "\303\234bung aufgabe\n");
is( $node->safe_psql('utf8c', q{
        CREATE TEXT SEARCH DICTIONARY synonyms (TEMPLATE = synonym, SYNONYMS = nnmf_test);
        CREATE TEXT SEARCH CONFIGURATION school (COPY = german);
        ALTER TEXT SEARCH CONFIGURATION school ALTER MAPPING FOR word WITH synonyms, german_stem;
        SELECT feature, weight FROM nnmf.basis(nnmf.from_basis($$SELECT 1, U&'\00DCbung \00FCbung'$$, '{"language": "school"}'))}),
    'aufgabe|2', 'a synonym with a capital beyond ASCII matches in the locale C');
unlink "$shared/tsearch_data/nnmf_test.syn";

# A restore computes a generated column again, with whatever configurations the dump has.
$node->safe_psql('utf8c', q{
    CREATE EXTENSION unaccent;
    ALTER TEXT SEARCH CONFIGURATION school ALTER MAPPING FOR word WITH unaccent, german_stem;
    DROP TEXT SEARCH DICTIONARY synonyms;
    SELECT format('CREATE TABLE routed (body text, topic int GENERATED ALWAYS AS (nnmf.assign(%L, body)) STORED)',
                  nnmf.fit('docs', 1, NULL, '{"language": "school"}')) \gexec
    INSERT INTO routed VALUES (U&'Caf\00E9s'), ('Haus')});
for my $change ('RENAME TO college', 'DROP')
{
    my $copy = lc $change =~ s/\W//gr;

    $node->safe_psql('utf8c', $change eq 'DROP' ? 'DROP TEXT SEARCH CONFIGURATION college' : "ALTER TEXT SEARCH CONFIGURATION school $change");
    $node->safe_psql('postgres', "CREATE DATABASE after_$copy");
    $node->safe_psql("after_$copy", (run_command([ 'pg_dump', '-d', $node->connstr('utf8c') ]))[0]);
    is($node->safe_psql("after_$copy", 'SELECT sum(topic) FROM routed'), 2, "a dump restores every row after $change");
}

done_testing();
