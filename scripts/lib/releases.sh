# shellcheck shell=bash
# Takes the releases from git history. A folder in test/promises is one if it has the file "commit".

releases() {
    find test/promises -name commit | cut -d/ -f3 | sort --version-sort
}

last_release() {
    releases | tail -n 1
}

# Prints the folder that holds the sources of this release. Fails if git history lacks them.
release_sources() {
    local commit
    commit=$(cat "test/promises/$1/commit")
    if [ ! -d "build/$commit" ]; then
        git cat-file -e "$commit^{commit}" 2>/dev/null || return
        mkdir -p "build/$commit"
        git archive "$commit" | tar -x -C "build/$commit"
    fi
    echo "build/$commit"
}

# Gives each release a PostgreSQL of its own in $scratch/releases, and puts today's files beside them.
# shellcheck disable=SC2154 # cluster.sh sets scratch.
stage_releases() {
    local version sources
    # Optimisation is most of a build's time. Only the kernels need it, to round as they did when released.
    # shellcheck disable=SC2016 # make expands these variables.
    local compile='$(CC) $(CFLAGS) $(CPPFLAGS) -g0 $(if $(findstring /kernels/,$<),,-O0) -c'
    for version in $(releases); do
        sources=$(release_sources "$version") || continue
        copy_installation "$scratch/releases/$version"
        make --silent --directory="$sources" --jobs="$(nproc)" install COMPILE.c="$compile" \
            DESTDIR="$scratch/releases/$version" >&2
    done
    make --silent install DESTDIR="$scratch/current" >&2
}

# Puts the manual of the last release in $scratch/released_manual.
stage_released_manual() {
    local sources
    sources=$(release_sources "$(last_release)") || return 0
    mkdir "$scratch/released_manual"
    cp -R "$sources"/{README.md,docs} "$scratch/released_manual"
}
