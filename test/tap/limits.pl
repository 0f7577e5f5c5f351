# What an administrator sets holds for every role, and the docs' recipe lets a role score but not fit.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('limits');
create_tickets($node, 'postgres');
$node->safe_psql('postgres', q{
    CREATE ROLE capped LOGIN;
    SELECT nnmf.create_model('topics', 'tickets', 4);
    GRANT SELECT ON tickets, topics TO capped;
    CREATE FUNCTION first_call() RETURNS text PARALLEL SAFE LANGUAGE plpgsql
    AS $$ BEGIN EXECUTE 'SELECT nnmf.similarity(''{1}'', ''{1}'')'; RETURN current_setting('nnmf.max_memory'); END $$});

sub as_capped
{
    my ($sql, $options) = @_;
    local $ENV{PGOPTIONS} = $options // '';
    return join ' ', grep { length } ($node->psql('postgres', "SET client_min_messages = error; $sql", extra_params => [ '-U', 'capped' ]))[ 1, 2 ];
}

my $greedy = '-c nnmf.max_memory=9GB -c nnmf.max_threads=60 -c nnmf.cache_size=9GB';
my $limits = q{SELECT FROM nnmf.options LIMIT 0; SELECT string_agg(current_setting('nnmf.' || s), ' ') FROM unnest('{max_memory,max_threads,cache_size}'::text[]) s};
my $parallel = q{SELECT set_config(name, 'on', false) AS forced FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \gset
};

is(as_capped($limits, $greedy), '2GB 64 256MB', 'start-up options do not raise the defaults');
$node->append_conf('postgresql.conf', "nnmf.max_memory = 11MB\nnnmf.max_threads = 2\nnnmf.cache_size = 3MB");
$node->restart;
is(as_capped($limits, $greedy), '11MB 2 3MB', 'start-up options do not raise the limits in postgresql.conf');
is(as_capped("SET nnmf.max_memory = '9GB'; $limits"), '11MB 2 3MB', 'SET does not raise the limits in postgresql.conf');
is(as_capped("${parallel}SELECT first_call()", $greedy), '11MB', 'the limits hold if the library loads in a parallel worker');

$node->stop;
system_or_bail('pg_ctl', 'start', '--silent', '--wait', '-D', $node->data_dir, '-l', $node->logfile, '-o', '-c nnmf.max_memory=12MB --nnmf.max-threads=3');
$node->_update_pid(1);
is(as_capped($limits, $greedy), '12MB 3 3MB', "the server's command line holds");
$node->stop;
$node->start;

for my $case ([ 'SYSTEM', 13 ], [ 'ROLE ALL', 14 ], [ 'DATABASE postgres', 15 ], [ 'ROLE capped', 16 ], [ 'ROLE capped IN DATABASE postgres', 1 ])
{
    $node->safe_psql('postgres', "LOAD 'nnmf'; ALTER $case->[0] SET nnmf.max_memory = '$case->[1]MB'");
    $node->restart if $case->[0] eq 'SYSTEM';
    is(as_capped($limits, $greedy), "$case->[1]MB 2 3MB", "ALTER $case->[0] holds");
}
for my $preloading (qw(session_preload_libraries shared_preload_libraries))
{
    $node->append_conf('postgresql.conf', "$preloading = nnmf");
    $node->restart;
    like(as_capped("SELECT nnmf.fit('SELECT generate_series(1, 99999), 1', 1)", $greedy), qr/max_memory allows 1024 kB|permission denied to set/, "the memory limit holds with $preloading");
}
$node->safe_psql('postgres', 'ALTER ROLE capped IN DATABASE postgres RESET ALL');

my $session = open_session($node, '-U', 'capped');
$session->begin(q{SET nnmf.threads = 64; SELECT nnmf.fit('SELECT i, hashint4(i * 9 + j) % 999 AS term FROM generate_series(1, 4000) i, generate_series(1, 9) j',
                                                       20, NULL, '{"tolerance": 0, "max_iterations": 100000}')});
$node->poll_query_until('postgres', 'SELECT count(*) = 1 FROM nnmf.progress WHERE iteration > 1') or die 'the fit never began';
is($session->status('Threads'), 2, 'nnmf.max_threads bounds nnmf.threads');
$node->safe_psql('postgres', "SELECT pg_cancel_backend($session->{pid})");
$session->result;
$session->quit;

# There is room for three of these models and their words, but not for four.
my $cached = q{SET client_min_messages = debug1; SET jit = off};
$session = open_session($node);
$session->run(q{
    CREATE TABLE wide AS SELECT nnmf.fit('SELECT i, array_fill(i, ''{50000}'') FROM generate_series(1, 2) i', 1) AS model;
    SELECT nnmf.save(name, nnmf.with_name(model, 1, name)) FROM wide, unnest('{a,b,c}'::text[]) name;
    CREATE FUNCTION use(name regclass) RETURNS int LANGUAGE sql AS $$ SELECT nnmf.assign(nnmf.load(name), '{}') $$;
    SET nnmf.cache_size = '1GB'});
my $one = $session->run("SELECT use('a'); SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE (name, ident) = ('nnmf', 'cached')");
$session->run(sprintf "SET nnmf.cache_size = %d; SELECT use('b'); SELECT nnmf.set_name('b', 1, 'new'); SELECT use('b'); SELECT use('c'); $cached", 3.5 * $one / 1024);
unlike($session->run("SELECT use('a')"), qr/parsed a model/, 'a superseded version leaves the cache before an older model');
$session->quit;

$node->safe_psql('postgres', q{
    CREATE FUNCTION unsafe() RETURNS bool LANGUAGE plpgsql AS $$
    BEGIN
        RAISE LOG 'policy in % of %', pg_backend_pid(), current_setting('my.leader');
        RETURN true;
    END $$;
    CREATE FUNCTION loads() RETURNS int PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN RETURN nnmf.assign(nnmf.load('topics'), 'w1'); END $$;
    ALTER TABLE topics ENABLE ROW LEVEL SECURITY;
    CREATE POLICY open ON topics USING (unsafe())});
my $in_workers = "SELECT set_config('my.leader', pg_backend_pid()::text, false) AS leader \\gset\n$parallel";
is(as_capped("${in_workers}SELECT count(nnmf.assign(nnmf.load('topics'), body)) FROM tickets"), 400, 'a model with row security loads where workers would be used');
like(as_capped("${in_workers}SELECT loads()"), qr/policy is not parallel safe/, 'a model with row security is refused in a worker that the planner could not spare');
is(scalar(grep { /policy in (\d+) of (\d+)/ && $1 != $2 } split /\n/, slurp_file($node->logfile)), 0, 'no worker runs a policy that is parallel unsafe');
$node->safe_psql('postgres', 'ALTER FUNCTION unsafe PARALLEL SAFE');
like(as_capped("${in_workers}SELECT loads()"), qr/^\d$/, 'a worker loads a model whose policy is parallel safe');

my ($recipe) = slurp_file('docs/operations.md') =~ /^## Let a role score but not fit\n.*?^```pgsql\n(.*?)^```$/ms;
my @fitting = qw(activate adopt alter_model choose_rank create_model cross_predict cross_validate drop_components drop_model factorize fit
  from_basis merge_components nnls refit refresh save set_name split_component topics update update_model with_name
  _scan _scan_add _scan_add_row _scan_combine _scan_row _scan_rows);
$node->safe_psql('postgres', "ALTER TABLE topics DISABLE ROW LEVEL SECURITY; CREATE ROLE analyst; $recipe");
is( $node->safe_psql('postgres', q{
        SELECT string_agg(proname, ' ' ORDER BY proname) FROM pg_proc
        WHERE pronamespace = 'nnmf'::regnamespace AND NOT has_function_privilege('capped', oid, 'EXECUTE')}),
    join(' ', sort @fitting), 'the recipe allows every function but those that make or change models');
is(as_capped(q{SELECT count(*) FROM nnmf.models, nnmf.summarize(nnmf.load(name), 'tickets') WHERE nnmf.load(name) = nnmf.load(name)}), 4, 'under the recipe, an ordinary role scores');
like(as_capped("SELECT nnmf.choose_rank('tickets', '{2}')"), qr/permission denied/, 'under the recipe, an ordinary role does not fit');
is($node->safe_psql('postgres', "SET ROLE analyst; SELECT rank FROM nnmf.info(nnmf.fit('SELECT 1, 2', 1, NULL, '{\"execution\": \"scan\"}'))"), 1, 'under the recipe, the chosen role fits');

done_testing();
