#!/bin/sh
# Unpacks Debian 13's Monado and Mesa into a folder, for the OpenXR tests: Debian 12 has no
# Monado. Needs no root, and changes nothing outside the folder. Usage: unpack-monado.sh [FOLDER]
set -eu
packages=$(sed -n 's/^# monado: //p' "$(dirname "$0")/../../scripts/system-packages.txt")
root=$(realpath -m "${1:-${HANDSPACE_MONADO:-$HOME/.cache/handspace-monado}}")
if command -v monado-service > /dev/null || [ -x "$root/usr/bin/monado-service" ]; then
    exit 0
fi

mkdir -p "$root"
work=$(mktemp -d "$root/.work.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"
touch "$work/status"
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') || {
    echo "This is not Debian. Install these with its package manager:" $packages >&2
    exit 1
}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb [signed-by=$keyring] $mirror trixie main" > "$work/sources.list"
private_apt() {
    apt-get -qq -o Dir::State="$work" -o Dir::State::status="$work/status" -o Dir::Cache="$work" \
        -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
        -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update
private_apt install --yes --download-only --no-install-recommends $packages
for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$work/root"
done
# PyOpenGL asks for these names first, and would get a second copy of each from the system.
for library in "$work"/root/usr/lib/*/lib*GL*.so.[01]; do
    ln -sf "$(basename "$library")" "${library%.?}"
done
mv "$work/root/usr" "$root/usr"
echo "Monado is in $root"
