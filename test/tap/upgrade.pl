# Each release, built from git history, is upgraded to today's code as a package manager would.
use strict;
use warnings;

use File::Basename;
use File::Find;
use NnmfTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my @releases = glob 'releases/*';
plan skip_all => 'the released commits are not here, because there is no git history' unless @releases;

# The update scripts in a copy of the installation, by name.
sub update_scripts
{
    my ($root) = @_;
    my %scripts;

    find(sub { $scripts{$_} = slurp_file($_) if /^nnmf--.+--.+\.sql$/ }, $root);
    return \%scripts;
}

my $todays_scripts = update_scripts('current');

# Every method of the release is in use, with weights, neighbours and the text rules, in models that are large enough for TOAST.
my $stored = q{
    SET client_min_messages = error;
    CREATE TABLE docs AS
    SELECT id, 'c' || id % 4 AS label, body || ' Refunds w' || id || U&' C++ un<b>real</b> pay-\000Ament. \+01F60D \0E17\0E33 \7684 [a](http://b.org),jam' AS body,
           jsonb_build_object('w' || id % 7, 1 + id % 3, 'v' || id, 2) AS object, ARRAY[id % 5, id % 3, 1, id % 7] AS x
    FROM tickets;
    CREATE TABLE models AS
    SELECT row_number() OVER () AS number, sample, method <> 'linear' AS has_residual,
           fit_by(method, format('SELECT id, label, %s FROM docs', sample), 3, options::jsonb) AS model
    FROM (VALUES ('body', 'hals', '{"min_df": 1, "ngrams": 2, "stop_words": ["w3"]}'), ('body', 'centroid', '{"neighbors": 10}'),
                 ('object', 'hals', '{"loss": "kl"}'), ('object', 'anls', '{"missing": "absent"}'),
                 ('object', 'onmf_l', '{"metric": "l2"}'), ('x', 'hals', '{"l1_scores": 0.02}')
          UNION ALL
          SELECT sample, method, '{"max_iterations": 20}' FROM methods, unnest('{body,x}'::text[]) sample) v(sample, method, options);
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

# A user's view on each public function and view, so that the update cannot drop one unseen.
my $views = q{
    CREATE SCHEMA users;
    SELECT format(CASE WHEN proretset THEN 'CREATE VIEW users.%I AS SELECT * FROM nnmf.%1$I(%s)'
                       ELSE 'CREATE VIEW users.%I AS SELECT nnmf.%1$I(%s) IS NULL' END,
                  proname, (SELECT string_agg('NULL::' || regexp_replace(type::text, '^any.*', 'text'), ', ')
                            FROM unnest(proargtypes::regtype[]) type))
    FROM pg_proc WHERE pronamespace = 'nnmf'::regnamespace AND proname !~ '^_'
    UNION ALL
    SELECT format('CREATE VIEW users.%I AS TABLE nnmf.%1$I', viewname) FROM pg_views WHERE schemaname = 'nnmf' \gexec
};
my $view_columns = q{SELECT table_name, column_name, udt_name FROM information_schema.columns WHERE table_schema = 'users' ORDER BY 1, 2};

my $answers = q{
    SELECT number, md5(model::text) FROM models ORDER BY 1;
    SELECT number, md5(string_agg(concat(nnmf.project(model, value), CASE WHEN has_residual THEN nnmf.residual(model, value) END), ',' ORDER BY id))
    FROM models JOIN samples USING (sample) GROUP BY 1 ORDER BY 1;
    SELECT md5(string_agg(s::text, ',')) FROM models, nnmf.scores(model, format('SELECT id, %s FROM docs', sample)) s;
    SELECT md5(string_agg(b::text, ',')) FROM models, nnmf.basis(model) b;
    SELECT md5(string_agg(f::text, ',' ORDER BY number, id, feature)) FROM models JOIN samples USING (sample), nnmf.features(model, value) f;
    SELECT * FROM summaries ORDER BY 1;
    SELECT count(*) FROM nearest;
    SELECT name, version, source FROM nnmf.models;
    SELECT md5(string_agg(topic::text, ',' ORDER BY body)) FROM routed};

my $refresh = q{
    SELECT version FROM nnmf.refresh('topics');
    SELECT name FROM nnmf.components(nnmf.load('topics')) WHERE component = 2;
    SELECT get_byte(decode(nnmf.load('topics')::text, 'base64'), 7)};

# The functions that any role may call, and whether the analyst may call all.
my $rights = q{
    SELECT string_agg(proname, ' ' ORDER BY proname) FILTER (WHERE has_function_privilege('stranger', oid, 'EXECUTE')),
           bool_and(has_function_privilege('analyst', oid, 'EXECUTE'))
    FROM pg_proc WHERE pronamespace = 'nnmf'::regnamespace AND prorettype <> 'internal'::regtype};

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
    create_method_helpers($node);
    $node->safe_psql('postgres', "$stored; $views");
    $node->safe_psql('postgres', 'CREATE DATABASE bare; CREATE DATABASE fresh; CREATE DATABASE restored');
    $node->safe_psql('bare', 'CREATE EXTENSION nnmf');
    $node->safe_psql('postgres', 'CREATE DATABASE closed; CREATE DATABASE reopened; CREATE ROLE analyst; CREATE ROLE stranger');
    $node->safe_psql('closed', q{
        CREATE EXTENSION nnmf;
        REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA nnmf FROM PUBLIC;
        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA nnmf TO analyst;
        GRANT EXECUTE ON FUNCTION nnmf.votes TO PUBLIC});
    is($node->safe_psql('bare', q{SELECT extversion FROM pg_extension WHERE extname = 'nnmf'}), $release, "$release is installed");

    my $expected = $node->safe_psql('postgres', $answers);
    my $expected_columns = $node->safe_psql('postgres', $view_columns);

    like($expected_columns, qr/^info\|digest\|text$/m, "$release has users' views on its functions");

    my $shipped = update_scripts($root);

    is($todays_scripts->{$_}, $shipped->{$_}, "$_ is byte for byte as $release shipped it") for sort keys %$shipped;

    system_or_bail('pg_dump', '-f', $dump, '-d', $node->connstr('postgres'));
    $node->stop;
    system_or_bail('find', $root, '-name', 'nnmf*', '-delete');
    system_or_bail('cp', '-R', 'current/.', $root);
    $node->start;

    $node->safe_psql($_, 'ALTER EXTENSION nnmf UPDATE') for qw(postgres bare closed);
    $node->safe_psql('fresh', 'CREATE EXTENSION nnmf');
    like(catalog($node, 'bare'), qr/CREATE FUNCTION nnmf\.fit\(/, "after the update from $release, the catalog can be listed");
    is(catalog($node, 'bare'), catalog($node, 'fresh'), "the update from $release gives the catalog of a fresh install");
    is($node->safe_psql('postgres', $view_columns), $expected_columns, "users' views survive the update from $release");
    $node->safe_psql('postgres', 'UPDATE routed SET body = body');
    is($node->safe_psql('postgres', $answers), $expected, "models and generated columns answer after the update as in $release");
    is($node->safe_psql('postgres', $refresh), "2\nbilling\n2", "a named model of $release refreshes with its names, into format 2");

    my $open = $release eq '0.1.0' ? 'labels votes|t' : 'votes|t';

    is($node->safe_psql('closed', $rights), $open, "a function that is new since $release gets the rights of its nearest old one");
    $node->safe_psql('reopened', (run_command([ 'pg_dump', '-d', $node->connstr('closed') ]))[0]);
    is($node->safe_psql('reopened', $rights), $open, "a dump keeps the rights that the update from $release gave");

    $node->safe_psql('restored', slurp_file($dump));
    is($node->safe_psql('restored', $answers), $expected, "a dump of $release restores, with the same bytes and scores");
    is($node->safe_psql('restored', $refresh), "2\nbilling\n2", "a named model from a dump of $release refreshes with its names");
    is( $node->safe_psql('restored', q{
            SELECT bool_and(nnmf.project(renamed, value) = nnmf.project(model, value)), bool_and(renamed <> model)
            FROM (SELECT *, nnmf.with_name(model, 1, 'x') AS renamed FROM models OFFSET 0) m JOIN samples USING (sample)}),
        't|t', "a model of $release has the same scores once a component is renamed");
    $node->stop;
}

done_testing();
