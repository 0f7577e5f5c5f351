# The requests and states of a scan cross the network, so any damage to them must be harmless.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('states', conf => "log_min_error_statement = panic\nnnmf.max_memory = 64MB");
my ($host, $port) = ($node->host, $node->port);

# The server is its own shard, and its log shows the requests.
$node->safe_psql('postgres', qq{
    CREATE TABLE docs AS
    SELECT id, 'c' || id % 2 AS label, 'Refunds parcel w' || id % 3 AS body, ARRAY[id, 1, id % 3] AS x, 1 AS part
    FROM generate_series(1, 4) id;
    CREATE EXTENSION postgres_fdw;
    CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host '$host', port '$port', dbname 'postgres', extensions 'nnmf');
    CREATE USER MAPPING FOR CURRENT_USER SERVER self;
    CREATE FOREIGN TABLE remote (id int, label text, body text, x int[], part int)
    SERVER self OPTIONS (table_name 'docs');
    CREATE AGGREGATE merged(bytea) (SFUNC = nnmf._scan_combine, STYPE = bytea)} . q{;
    CREATE FUNCTION fate(query text, message bytea) RETURNS text LANGUAGE plpgsql AS $$
    BEGIN
        EXECUTE query USING message;
        RETURN 'works';
    EXCEPTION WHEN data_exception OR out_of_memory OR program_limit_exceeded OR datatype_mismatch OR undefined_object
                   OR invalid_name OR invalid_schema_name OR feature_not_supported THEN
        RETURN 'refused';
    END $$});

my @crc_table = map { my $crc = $_; $crc = $crc >> 1 ^ ($crc & 1 ? 0x82f63b78 : 0) for 1 .. 8; $crc } 0 .. 255;

sub resigned
{
    my ($message) = @_;
    my $crc = 0xffffffff;

    $crc = $crc >> 8 ^ $crc_table[ ($crc ^ $_) & 255 ] for unpack 'x12 C*', $message;
    substr($message, 8, 4) = pack 'N', $crc ^ 0xffffffff;
    return $message;
}

sub fates
{
    my ($query, @messages) = @_;
    my $rows = join "\n", map { unpack 'H*', $_ } @messages;

    return $node->safe_psql('postgres', qq{
        CREATE TEMP TABLE messages (hex text);
        COPY messages FROM STDIN;\n$rows\n\\.
        SELECT string_agg(DISTINCT fate(\$q\$$query\$q\$, decode(hex, 'hex')), ' or ') FROM messages});
}

sub check_damage
{
    my ($name, $query, $message) = @_;
    my @places = 0 .. length($message) - 1;
    my @flipped = map { my $place = $_; map { $message ^ ("\0" x $place . chr) } 1, 64, 128, 255 } @places;
    my @resized = ("$message\0", map { substr $message, 0, $_ } @places);

    is(fates($query, resigned($message)), 'works', "$name is accepted");
    is(fates($query, @flipped, @resized, map { resigned($_) } grep { length >= 12 } @resized),
        'refused', "$name is refused with a changed byte or length");
    is(fates($query, map { resigned($_) } @flipped), 'refused or works', "$name does no harm with a changed byte and a matching checksum");
}

my $dense_overview;
my %stages_of = (hals => [qw(overview counting solving)], centroid => [qw(overview counting classes measuring)], linear => [qw(overview counting measuring)]);
for my $case ([ 'id, label, body', 'NULL', 'centroid' ], [ 'id, label, x', 'NULL', 'linear' ], [ 'id, x', 2, 'hals' ])
{
    my ($columns, $rank, $method) = @$case;
    my $offset = -s $node->logfile;

    $node->safe_psql('postgres', qq{
        SELECT nnmf.fit('SELECT $columns, part FROM remote', $rank, '$method', '{"execution": "scan", "shard": "part"}')});

    my @requests = slurp_file($node->logfile, $offset) =~ /\$1 = '\\x(\w+)'/g;
    my $scan = "SELECT nnmf._scan(\$1, $columns) FROM docs";
    my @states;

    $dense_overview = $requests[0];

    for my $stage (@{ $stages_of{$method} })
    {
        my $request = shift @requests;

        push @states, $node->safe_psql('postgres', $scan =~ s/\$1/'\\x$request'/r);
        check_damage("the request for the $stage of $columns", $scan, pack 'H*', $request);
        check_damage('its state', 'SELECT merged($1) FROM generate_series(1, 2)', pack 'H*', substr $states[-1], 2);
    }
    like(($node->psql('postgres', "SELECT merged(state) FROM unnest(ARRAY['$states[0]'::bytea, '$states[1]']) state"))[2],
        qr/belongs to another pass/, 'states of two passes do not merge');
}

my $twice = q{
    CREATE FUNCTION twice(state bytea) RETURNS text LANGUAGE plpgsql AS $$
    BEGIN
        RETURN md5(state);
    EXCEPTION WHEN data_exception THEN
        RETURN md5(state);
    END $$;
    CREATE AGGREGATE retrying(bytea, VARIADIC "any") (SFUNC = nnmf._scan_add, STYPE = bytea, FINALFUNC = twice)};
like(($node->psql('postgres', "$twice; SELECT retrying('\\x$dense_overview', i, ARRAY[-i, 1, 1]) FROM generate_series(1, 9) i"))[2],
    qr/unusable after an earlier error/, 'a state is not used again after an error');

done_testing();
