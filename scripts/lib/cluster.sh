# shellcheck shell=bash
# A throw-away PostgreSQL on a private socket. The extension goes into a temporary copy of the
# installation, so neither the system's PostgreSQL nor any of its clusters sees it.

make_options=()
private_installation= # set where nobody else uses the chosen PostgreSQL, so that it needs no copy

# Chooses the PostgreSQL in this conda environment, and a compiler. Its objects go apart.
use_conda_postgres() {
    export PG_CONFIG=$1/bin/pg_config
    private_installation=yes
    make_options=(--directory="build/$(basename "$1")" --file="$PWD/Makefile" CC="$2")
    mkdir -p "build/$(basename "$1")"
}

# PostgreSQL refuses to run as root.
as_server_user() {
    if [ "$(id -u)" = 0 ]; then
        (cd "$scratch" && HOME=$scratch USER=nobody \
            setpriv --reuid=nobody --regid=nogroup --clear-groups "$@")
    else
        (cd "$scratch" && "$@")
    fi
}

give_to_server_user() {
    [ "$(id -u)" != 0 ] || chown -R --no-dereference nobody:nogroup "$@"
}

remove_scratch() {
    local data
    for data in "$scratch/data" "$scratch/release/data"; do
        [ ! -f "$data/postmaster.pid" ] ||
            as_server_user pg_ctl stop --silent --mode=immediate --pgdata="$data" || true
    done
    rm -rf "$scratch"
}

# The programs find their other files relative to themselves, so they alone must be real copies.
copy_installation() {
    local bindir directory
    bindir=$("$PG_CONFIG" --bindir)
    mkdir -p "$1$bindir"
    cp "$bindir"/{postgres,initdb,psql,pgbench,pg_*} "$1$bindir"
    for directory in "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
        mkdir -p "$1$directory"
        cp -R --symbolic-link --no-clobber "$directory/." "$1$directory"
    done
    find "$1" -type l -name 'nnmf*' -delete
}

# A folder that goes when the script ends, with any server in it. No other server is addressed.
make_scratch() {
    local variable
    for variable in $(compgen -e PG); do
        [[ $variable = PG_* ]] || unset "$variable"
    done
    scratch=$(mktemp -d "${TMPDIR:-/tmp}/nnmf.XXXXXX")
    trap remove_scratch EXIT
    trap 'exit 130' INT TERM
}

# Makes these targets, installs the extension, and puts that PostgreSQL first on the PATH.
stage_installation() {
    local root=
    make_scratch
    if [ -z "$private_installation" ]; then
        root=$scratch/root
        copy_installation "$root"
    fi
    make --silent "${make_options[@]}" --jobs="$(nproc)" "$@" >&2
    make --silent "${make_options[@]}" install DESTDIR="$root" >&2
    give_to_server_user "$scratch"
    PATH=$root$("$PG_CONFIG" --bindir):$PATH
}

create_cluster() {
    as_server_user initdb --pgdata="$scratch/data" --username=postgres --auth=trust \
        --encoding=UTF8 --no-locale --no-sync --data-checksums >/dev/null
    printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$scratch'" "fsync = off" \
        >>"$scratch/data/postgresql.conf"
}

# Takes more options for pg_ctl. Afterwards psql connects to the server.
# shellcheck disable=SC2120
start_server() {
    as_server_user pg_ctl start --silent --wait --pgdata="$scratch/data" --log="$scratch/server.log" "$@"
    export PGHOST=$scratch PGUSER=postgres PGDATABASE=postgres PGCLIENTENCODING=UTF8
}

start_cluster() {
    create_cluster
    start_server
}

# Runs pg_regress and pgTAP on the server, which the argument names.
run_sql_suites() {
    echo "The SQL suites on $1:"
    make --silent "${make_options[@]}" installcheck bindir="$(dirname "$(command -v psql)")"
    prove --jobs="$(nproc)" --timer --failures --comments --exec=test/pgtap/run test/pgtap/*.sql
}
