# Each release, built from git history, is upgraded to today's code as a package manager would.
use strict;
use warnings;

use File::Basename;
use NnmfTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my @releases = glob 'releases/*';
plan skip_all => 'the released commits are not here, because there is no git history' unless @releases;

# Weights, neighbours and the text rules are all in use, in models that are large enough for TOAST.
my $stored = q{
    CREATE TABLE docs AS
    SELECT id, 'c' || id % 4 AS label, body || ' Refunds w' || id || U&' C++ un<b>real</b> pay-\000Ament. \+01F60D \0E17\0E33 \7684 [a](http://b.org),jam' AS body,
           jsonb_build_object('w' || id % 7, 1 + id % 3, 'v' || id, 2) AS object, ARRAY[id % 5, id % 3, 1, id % 7] AS x
    FROM tickets;
    CREATE TABLE models AS
    SELECT row_number() OVER () AS number, sample,
           nnmf.fit(format('SELECT id, label, %s FROM docs', sample), rank, method, options::jsonb) AS model
    FROM (VALUES ('body', 4, 'hals', '{"min_df": 1, "ngrams": 2, "stop_words": ["w3"]}'), ('body', NULL, NULL, '{}'),
                 ('object', 3, 'hals', '{"loss": "kl"}'), ('object', 3, 'anls', '{"missing": "absent"}'),
                 ('object', 3, 'onmf_l', '{"metric": "l2"}'), ('x', 2, 'hals', '{"l1_scores": 0.02}')) v(sample, rank, method, options);
    CREATE TABLE samples AS
    SELECT id, sample, to_jsonb(docs) ->> sample AS value FROM docs, unnest('{body,object}'::text[]) sample
    UNION ALL SELECT id, 'x', x::text FROM docs;

    SELECT nnmf.create_model('topics', 'SELECT id, body FROM docs', 4);
    SELECT nnmf.set_name('topics', 2, 'billing');
    CREATE VIEW summaries AS SELECT number, i.* FROM models, nnmf.info(model) i;
    CREATE VIEW nearest AS SELECT n.* FROM models, nnmf.neighbors_as(model, 'w1', NULL::int) n WHERE number = 2;
    SELECT format('CREATE TABLE routed (body text, topic int GENERATED ALWAYS AS (nnmf.assign(%L, body)) STORED)',
                  nnmf.fit('SELECT id, body FROM tickets', 4)) \gexec
    INSERT INTO routed SELECT body FROM docs};

my $answers = q{
    SELECT number, md5(model::text) FROM models ORDER BY 1;
    SELECT number, md5(string_agg(concat(nnmf.project(model, value), nnmf.residual(model, value)), ',' ORDER BY id))
    FROM models JOIN samples USING (sample) GROUP BY 1 ORDER BY 1;
    SELECT md5(string_agg(s::text, ',')) FROM models, nnmf.scores(model, format('SELECT id, %s FROM docs', sample)) s;
    SELECT md5(string_agg(b::text, ',')) FROM models, nnmf.basis(model) b;
    SELECT md5(string_agg(f::text, ',' ORDER BY number, id, feature)) FROM models JOIN samples USING (sample), nnmf.features(model, value) f;
    SELECT * FROM summaries ORDER BY 1;
    SELECT count(*) FROM nearest;
    SELECT name, version, source FROM nnmf.models;
    SELECT md5(string_agg(topic::text, ',' ORDER BY body)) FROM routed};

my $recomputed = 'UPDATE routed SET body = body';
my $refresh = q{
    SELECT version FROM nnmf.refresh('topics');
    SELECT name FROM nnmf.components(nnmf.load('topics')) WHERE component = 2;
    SELECT get_byte(decode(nnmf.load('topics')::text, 'base64'), 7)};

# The definitions of all that belongs to the extension, without the OIDs.
sub catalog
{
    my ($node, $database) = @_;
    my ($dump) = run_command([ 'pg_dump', '--binary-upgrade', '--schema-only', '-d', $node->connstr($database) ]);

    return join "\n", grep { !/^--|binary_upgrade_set_next|^\\(un)?restrict|frozenxid/ } split /\n/, $dump;
}

for my $root (@releases)
{
    my $release = basename $root;
    my $node = start_node("release_$release" =~ tr/./_/r, install_path => "$ENV{TESTDIR}/$root$ENV{PREFIX}");
    my $dump = $node->basedir . '/dump.sql';

    create_tickets($node, 'postgres');
    $node->safe_psql('postgres', $stored);
    $node->safe_psql('postgres', 'CREATE DATABASE bare; CREATE DATABASE fresh; CREATE DATABASE restored');
    $node->safe_psql('bare', 'CREATE EXTENSION nnmf');
    is($node->safe_psql('bare', q{SELECT extversion FROM pg_extension WHERE extname = 'nnmf'}), $release, "$release is installed");

    my $expected = $node->safe_psql('postgres', $answers);

    system_or_bail('pg_dump', '-f', $dump, '-d', $node->connstr('postgres'));
    $node->stop;
    system_or_bail('find', $root, '-name', 'nnmf*', '-delete');
    system_or_bail('cp', '-R', 'current/.', $root);
    $node->start;

    $node->safe_psql('postgres', $recomputed);
    is($node->safe_psql('postgres', $answers), $expected, 'the new library gives the same answers under the old SQL');
    is($node->safe_psql('postgres', "BEGIN; $refresh; ROLLBACK"), "2\nbilling\n2", 'and refreshes a named model');

    $node->safe_psql($_, 'ALTER EXTENSION nnmf UPDATE') for qw(postgres bare);
    $node->safe_psql('fresh', 'CREATE EXTENSION nnmf');
    like(catalog($node, 'bare'), qr/FUNCTION nnmf\._fit_support/, 'the update adds the new objects');
    is(catalog($node, 'bare'), catalog($node, 'fresh'), 'and gives the catalog of a fresh install');
    $node->safe_psql('postgres', $recomputed);
    is($node->safe_psql('postgres', $answers), $expected, 'views and generated columns survive it');

    $node->safe_psql('restored', slurp_file($dump));
    is($node->safe_psql('restored', $answers), $expected, 'a dump restores, with the same bytes and scores');
    is($node->safe_psql('restored', $refresh), "2\nbilling\n2", 'its named model refreshes with its names, into format 2');
    is( $node->safe_psql('restored', q{
            SELECT bool_and(nnmf.project(renamed, value) = nnmf.project(model, value)), bool_and(renamed <> model)
            FROM (SELECT *, nnmf.with_name(model, 1, 'x') AS renamed FROM models OFFSET 0) m JOIN samples USING (sample)}),
        't|t', 'a renamed model has the same scores');
    $node->stop;
}

done_testing();
