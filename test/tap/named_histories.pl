# Seeded random histories of a named model, from two sessions, against a list of what must survive.
use strict;
use warnings;

use NnmfTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('histories', conf => 'client_min_messages = error');

# Each of eight themes has words of its own. The first three get names and are fixed, and the others are edited.
$node->safe_psql('postgres', q{
    CREATE VIEW arriving AS
    SELECT id, string_agg('w' || id % 8 || 'x' || abs(hashint4(id * 9 + i) % 4), ' ') AS body
    FROM generate_series(1, 1000) id, generate_series(1, 6) i GROUP BY id;
    CREATE TABLE docs (LIKE arriving);
    CREATE FUNCTION topic(theme int, m nnmf.model) RETURNS int LANGUAGE sql RETURN nnmf.assign(m, format('w%sx0 w%1$sx1', theme))});

my @sessions = map { open_session($node, '-v', 'VERBOSITY=sqlstate') } 1, 2;
my $observed = q{
    SELECT n_samples, (SELECT string_agg(coalesce(name, ''), ',' ORDER BY theme)
                       FROM generate_series(0, 2) theme JOIN nnmf.components(nnmf.load('m')) ON component = topic(theme, nnmf.load('m'))),
           (SELECT string_agg((options -> 'fixed' @> to_jsonb(topic(theme, nnmf.load('m'))) IS TRUE)::int::text, '' ORDER BY theme)
            FROM generate_series(0, 2) theme), coalesce(jsonb_array_length(options -> 'fixed'), 0), options - 'fixed'
    FROM nnmf.models};

# What must be there. A version has rows, names and the events that gave them, and the rest are settings.
my ($now, @fixed, $least, $events, @batches, %was_active, %held, @candidates, %outcomes, @lost);

sub any_of { return $_[ rand @_ ] }

sub expected
{
    return join '|', $now->{rows}, join(',', @{ $now->{names} }), join('', @fixed), scalar(grep { $_ } @fixed), qq/{"min_samples": $least}/;
}

sub changed
{
    my ($version, $learned, %changes) = @_;

    return { %$version, %changes, events => { %{ $version->{events} }, map { $_ => 1 } @$learned } };
}

sub refitted { return changed($now, \@batches, rows => 160 + 8 * @batches) }

# A model that the server lets in must have all that the active version has learned.
sub let_in
{
    my ($said, $next) = @_;

    return $said if $said =~ /ERROR/;
    push @lost, grep { !$next->{events}{$_} } keys %{ $now->{events} };
    $now = $next;
    return $said;
}

# Each operation returns what the server said.
my %operations = (
    refresh => sub { return let_in(shift->run(q{SELECT FROM nnmf.refresh('m', '{"seed": 5}')}), refitted()) },
    candidate => sub {
        push @candidates, [ shift->run(q{SELECT version FROM nnmf.refresh('m', activate => false)}), refitted() ];
        return $candidates[-1][0];
    },
    update => sub {
        my $first = 161 + 8 * @batches;
        push @batches, "rows from $first";
        return let_in(
            shift->run("INSERT INTO docs SELECT * FROM arriving WHERE id BETWEEN $first AND $first + 7;
                        SELECT FROM nnmf.update_model('m', 'SELECT * FROM docs WHERE id >= $first')"),
            changed($now, [ $batches[-1] ], rows => $now->{rows} + 8));
    },
    name => sub {
        my ($theme, @names) = (int rand 3, @{ $now->{names} });
        $names[$theme] = 'name' . ++$events;
        return let_in(shift->run("SELECT FROM nnmf.set_name('m', topic($theme, nnmf.load('m')), '$names[$theme]')"),
            changed($now, [ $names[$theme] ], names => \@names));
    },
    alter => sub {
        $fixed[ rand 3 ] = 1;
        $least++;
        my $numbers = join ',', map { "topic($_, nnmf.load('m'))" } grep { $fixed[$_] } 0 .. 2;
        return shift->run("SELECT FROM nnmf.alter_model('m', options => jsonb_build_object('min_samples', $least, 'fixed', ARRAY[$numbers]))");
    },
    edit => sub {
        $held{ $_[0] } = $now;
        return shift->run(q{
            WITH free AS (SELECT ARRAY(SELECT generate_series(1, rank) FROM nnmf.models
                                       EXCEPT SELECT topic(t, nnmf.load('m')) FROM generate_series(0, 2) t ORDER BY 1) AS c)
            UPDATE held SET m = CASE WHEN cardinality(c) > 4 THEN nnmf.merge_components(nnmf.load('m'), c[1:2])
                                     ELSE nnmf.split_component(nnmf.load('m'), c[1], 'docs') END FROM free});
    },
    adopt => sub {
        my $next = $held{ $_[0] } // return '';
        return let_in(shift->run(q{SELECT FROM held, nnmf.adopt('m', m)}), $next);
    },
    activate => sub {
        my ($version, $next) = @{ pop(@candidates) // return '' };
        return let_in(shift->run("SELECT FROM nnmf.activate('m', $version)"), $next);
    },
    roll_back => sub {
        my $version = any_of(sort keys %was_active);
        $now = $was_active{$version};
        return shift->run("SELECT FROM nnmf.activate('m', $version)");
    });

for my $seed (1 .. 12)
{
    my (@history, $found);

    srand $seed;
    ($now, $least, @fixed[ 0 .. 2 ]) = ({ rows => 160, names => [ ('') x 3 ], events => {} }, 1, (0) x 3);
    %was_active = %held = @candidates = @batches = @lost = ();
    $_->run('DROP TABLE IF EXISTS held; CREATE TEMP TABLE held AS SELECT NULL::nnmf.model AS m') for @sessions;
    $sessions[0]->run(q{DROP TABLE IF EXISTS m; TRUNCATE docs; INSERT INTO docs SELECT * FROM arriving WHERE id <= 160;
                        SELECT nnmf.create_model('m', 'docs', 8, 'hals', '{"min_samples": 1}', keep_versions => 0)});
    for (1 .. 40)
    {
        my ($name, $session) = (any_of(sort(keys %operations), qw(edit adopt activate)), any_of(@sessions));

        $was_active{ $session->run('SELECT version FROM m WHERE active') } = $now;

        my ($state) = $operations{$name}->($session) =~ /ERROR: +(\w+)/;

        push @history, $name . ($state ? " ($state)" : '');
        $outcomes{ $history[-1] }++;
        $found = any_of(@sessions)->run($observed) . join ',', @lost;
        last if $found ne expected();
    }
    is($found, expected(), "history $seed loses no row, name, fixed topic or setting") or diag(join ', ', @history);
}
is(join(', ', grep { /\(/ } sort keys %outcomes), 'activate (55000), adopt (55000)', 'only what is out of date is refused');
cmp_ok($outcomes{$_}, '>', 20, "$_ often succeeds") for qw(activate adopt);

$_->quit for @sessions;
done_testing();
