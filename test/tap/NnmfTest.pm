# What the tests with their own servers share.
package NnmfTest;

use strict;
use warnings;

use Exporter 'import';
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;

our @EXPORT = qw(start_node create_tickets create_method_helpers open_session);

# A running server with the extension. Takes the arguments of init, lines of configuration, and
# the installation if it is not the usual one.
sub start_node
{
    my ($name, %settings) = @_;
    my $conf = delete $settings{conf};
    my $node = PostgreSQL::Test::Cluster->new($name, install_path => delete $settings{install_path});

    $node->init(extra => [ '--encoding=UTF8', '--no-locale' ], %settings);
    $node->append_conf('postgresql.conf', $conf) if $conf;
    $node->start;
    $node->safe_psql('postgres', 'CREATE EXTENSION nnmf');
    return $node;
}

# 400 documents on four topics, and a function that waits while someone holds advisory lock 1.
sub create_tickets
{
    my ($node, $database, $first) = @_;

    $node->safe_psql($database, ($first // '') . q{;
        CREATE TABLE tickets AS
        SELECT id, string_agg('w' || id % 4 * 10 + abs(hashint4(id * 9 + i) % 12), ' ') AS body
        FROM generate_series(1, 400) id, generate_series(1, 8) i GROUP BY id;
        CREATE FUNCTION pass_gate() RETURNS bool LANGUAGE sql
        AS 'SELECT pg_advisory_lock_shared(1); SELECT pg_advisory_unlock_shared(1)'});
}

# Creates the helpers of test/methods.psql, such as fit_by, and returns the names of all methods.
sub create_method_helpers
{
    my ($node) = @_;

    return split /\n/, $node->safe_psql('postgres', "\\i test/methods.psql\nTABLE methods");
}

# A psql that stays connected, and goes on after errors.
sub open_session
{
    my ($node, @arguments) = @_;
    my $self = bless { in => '', out => '' };

    $self->{psql} = IPC::Run::start(
        [ 'psql', '-XAtq', '-d', $node->connstr('postgres'), @arguments ],
        '<', \$self->{in}, '>', \$self->{out}, '2>&1',
        $self->{timeout} = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
    $self->{pid} = $self->run('SELECT pg_backend_pid()');
    return $self;
}

# Sends statements without waiting for them.
sub begin
{
    my ($self, $sql) = @_;

    $self->{timeout}->start;
    $self->{in} .= "$sql;\n\\echo <done>\n";
    $self->{psql}->pump_nb while length $self->{in};
}

# What they printed, messages included.
sub result
{
    my ($self) = @_;

    $self->{psql}->pump while $self->{out} !~ /<done>\n/ && $self->{psql}->pumpable;
    (my $result = $self->{out}) =~ s/\n?(<done>\n)?\z//;
    $self->{out} = '';
    return $result;
}

sub run
{
    my ($self, $sql) = @_;

    $self->begin($sql);
    return $self->result;
}

# A field of the backend's status in /proc.
sub status
{
    my ($self, $field) = @_;

    return (slurp_file("/proc/$self->{pid}/status") =~ /^$field:\s*(\w+)/m)[0];
}

sub quit
{
    my ($self) = @_;

    $self->{psql}->finish;
}

1;
