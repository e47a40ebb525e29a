#!/bin/sh
# Installs whichever of the named Debian or Ubuntu packages are missing.
set -eu
command -v apt-get >/dev/null || { echo "Not Debian or Ubuntu: make sure that you have $*"; exit 0; }
missing=
for package in "$@"; do
    # Ubuntu 24.04 and Debian 13 gave some libraries the suffix t64.
    dpkg-query -W -f '${db:Status-Status}\n' "$package" "${package}t64" 2>/dev/null |
        grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
echo "Installing$missing"
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
