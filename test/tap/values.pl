# Models as stored values: the cache, COPY, dumps, standbys and other encodings.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('primary', allows_streaming => 1);
my $tables = q{
    CREATE TABLE docs AS
    SELECT doc, jsonb_object_agg(U&'caf\00E9' || abs(hashint4(doc * 100 + i) % 900), 1 + i % 3) AS x
    FROM generate_series(1, 300) doc, generate_series(1, 30) i GROUP BY doc;
    CREATE TABLE models AS SELECT nnmf.fit('docs', 6) AS m;
};
my $scores = 'SELECT md5(string_agg(nnmf.project(m, x)::text, $$,$$ ORDER BY doc)) FROM models, docs';
$node->safe_psql('postgres', $tables);
my $expected = $node->safe_psql('postgres', $scores);

my $session = open_session($node);
$session->run('SET client_min_messages = debug1; SET max_parallel_workers_per_gather = 0');
for my $case ([ toasted => 'models' ], [ flat => "nnmf.fit('docs', 5) m" ])
{
    my $said = $session->run("SELECT count(nnmf.assign(m, x)) FROM $case->[1], docs");
    is(scalar(() = $said =~ /parsed a model/g), 1, "a $case->[0] model is parsed once for 300 rows");
}
$session->run(q{SELECT nnmf.create_model('named', 'SELECT doc, x, doc % 2 AS label FROM docs', 3); SET client_min_messages = debug2});
for my $case (
    [ 'TABLE nnmf.models', 'summ' ],
    [ "SELECT nnmf.info(nnmf.load('named'))", 'summ' ],
    [ "SELECT nnmf.assign(nnmf.load('named'), '{}')", 'rule feat labl base' ],
    [ "SELECT nnmf.classify(nnmf.load('named'), '{}')", 'exam' ])
{
    is(join(' ', $session->run($case->[0]) =~ /read the section (\w+)/g), $case->[1], "$case->[0] reads $case->[1]");
}
$session->run('RESET client_min_messages');

my $words = "SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'nnmf word'";
my $score_texts = q{
    SELECT count(nnmf.assign(nnmf.fit(format('SELECT 1, %L::text', 'parcel w' || i), 1, NULL, 'OPTIONS'), 'parcels'))
    FROM generate_series(1, 5) i};
is($session->run($score_texts =~ s/OPTIONS/{}/r . "; $words"), "5\n1", 'models of one language share their words');
is($session->run($score_texts =~ s/OPTIONS/{"stop_words": ["parcel"]}/r . "; $words"), "0\n2", 'models with other stop words do not share their words');
is( $session->run(q{
        SELECT count(*) FROM generate_series(1, 12000) i, nnmf.from_basis('SELECT 1, ' || i) m
        WHERE nnmf.project(m, ARRAY[i]) = '{1}';
        SELECT sum(total_bytes) <= 256 << 20 FROM pg_backend_memory_contexts WHERE name = 'nnmf'}),
    "12000\nt", 'the cache tells models apart, and is bounded');
is( $session->run(q{
        SELECT count(*) FROM models, nnmf.scores(m, $$
            SELECT doc, x FROM docs, LATERAL (
                SELECT count(nnmf.assign(other, '{1}')) AS n
                FROM generate_series(1, 20) i, nnmf.from_basis('SELECT 1, 0.5 + ' || doc * 20 + i) other) opened
            WHERE n = 20$$)}),
    1800, 'a model in use is not evicted');

my $folder = PostgreSQL::Test::Utils::tempdir;
is( $session->run(qq{
        COPY (SELECT nnmf.fit('docs', 6)) TO '$folder/model' (FORMAT binary);
        CREATE TEMP TABLE copied (m nnmf.model);
        COPY copied FROM '$folder/model' (FORMAT binary);
        SELECT count(*) FROM copied JOIN models USING (m)}),
    1, 'a model survives binary COPY, and a fit inside COPY works');
$session->quit;

$node->safe_psql('postgres', "CREATE DATABASE restored; ALTER DATABASE restored SET nnmf.max_memory = 64");
system_or_bail('pg_dump', '-Fc', '-f', "$folder/dump", '-d', $node->connstr('postgres'));
system_or_bail('pg_restore', '--exit-on-error', '-d', $node->connstr('restored'), "$folder/dump");
is($node->safe_psql('restored', "SET nnmf.max_memory = '1GB'; $scores"),
    $expected, 'a dump restores under any memory limit, with the same scores');

$node->safe_psql('postgres', "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
$node->safe_psql('latin', "CREATE EXTENSION nnmf; $tables");
my $digest = 'SELECT digest FROM models, nnmf.info(m)';
is($node->safe_psql('latin', $digest), $node->safe_psql('postgres', $digest),
    'a LATIN1 database gives the same model');
is($node->safe_psql('latin', $scores), $expected, 'a LATIN1 database gives the same scores');
is($node->safe_psql('latin', q{SELECT bool_and(feature LIKE U&'caf\00E9%') FROM models, nnmf.basis(m)}),
    't', 'a LATIN1 database gets names in its own encoding');

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
is($standby->safe_psql('postgres', $scores), $expected, 'a standby scores');
is($standby->safe_psql('postgres', "SELECT nnmf.fit('docs', 6) = m FROM models"), 't', 'a standby fits the same model');

done_testing();
