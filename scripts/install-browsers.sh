#!/bin/sh
# Installs what the tests need on Debian: Chromium, Firefox, Chinese fonts, strace and geckodriver.
# Does nothing for what is already there.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

have() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }

packages=""
have chromium || have chromium-browser || packages="$packages chromium chromium-l10n"
have firefox-esr || have firefox || packages="$packages firefox-esr"
have strace || packages="$packages strace"
[ -n "$(fc-list :lang=zh 2>/dev/null)" ] || packages="$packages fontconfig fonts-noto-cjk"

if [ -n "$packages" ]; then
    if have apt-get; then
        as_root apt-get update -qq
        # shellcheck disable=SC2086
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages
    else
        echo "No apt-get here. The browser tests need:$packages" >&2
    fi
fi

# Debian has no geckodriver. The tests look on PATH, then here.
driver_home="$root/build/geckodriver"
if ! have geckodriver && [ ! -x "$driver_home/bin/geckodriver" ]; then
    if have micromamba; then
        micromamba create --quiet --yes --prefix "$driver_home" --channel conda-forge geckodriver
    else
        echo "No geckodriver, and no micromamba to install it: the Firefox tests will be skipped." >&2
    fi
fi
