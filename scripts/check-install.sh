#!/bin/sh
# Installs the last commit as a user would, from a wheel and from git, and runs the demo from an
# empty folder with empty caches. Each install takes a minute or two, and 2 GB under TMPDIR.
#
# usage: sh scripts/check-install.sh PYTHON...    (the oldest and the newest that we support)
# KEEP_VIDEO=/path/demo.mp4 keeps the last video, to look at.
set -eu
[ $# -gt 0 ] || { echo "usage: $0 PYTHON..." >&2; exit 2; }
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
unset PYTHONPATH HANDSPACE_HAND_NETWORKS NUMBA_CACHE_DIR

git clone --quiet "$repository" "$scratch/clone"
"$1" -m pip wheel --quiet --no-deps --wheel-dir "$scratch" "$scratch/clone"
rm -rf "$scratch/clone"

for python in "$@"; do
    for package in "$scratch"/handspace-*.whl "git+file://$repository"; do
        user=$scratch/user
        mkdir -p "$user/empty"
        "$python" -m venv "$user/venv"
        "$user/venv/bin/pip" install --quiet "$package"
        (
            cd "$user/empty"
            export HANDSPACE_CACHE="$user/cache" HANDSPACE_CONFIG="$user/config"
            ../venv/bin/handspace demo --headless --seconds 4 --video demo.mp4 --out run
            [ -s demo.mp4 ] && [ -s run/events.jsonl ] || { echo "No video, or no gesture" >&2; exit 1; }
            # Each Python gets other releases of the libraries, and the demo reads no video.
            ../venv/bin/handspace detect demo.mp4
            [ -z "${KEEP_VIDEO:-}" ] || cp demo.mp4 "$KEEP_VIDEO"
        )
        echo "ok: $("$python" --version), ${package#"$scratch"/}"
        rm -rf "$user"
    done
done
