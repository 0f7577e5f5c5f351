# shellcheck shell=bash
# Builds the releases in test/promises from git history, for the tests of upgrading.

# Gives each one a PostgreSQL of its own in $scratch/releases, and puts today's files beside them.
# shellcheck disable=SC2154 # cluster.sh sets scratch.
stage_releases() {
    local folder version commit
    for folder in test/promises/*/; do
        version=$(basename "$folder")
        [ -f "$folder/commit" ] || continue
        commit=$(cat "$folder/commit")
        git cat-file -e "$commit^{commit}" 2>/dev/null || continue
        if [ ! -d "build/$commit" ]; then
            mkdir -p "build/$commit"
            git archive "$commit" | tar -x -C "build/$commit"
        fi
        copy_installation "$scratch/releases/$version"
        make --silent --directory="build/$commit" --jobs="$(nproc)" install \
            DESTDIR="$scratch/releases/$version" >&2
    done
    make --silent install DESTDIR="$scratch/current" >&2
}
