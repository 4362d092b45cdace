#!/usr/bin/env bash
# make install and make uninstall.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_an_installed_cuwhy_finds_its_worker_and_uninstalls_cleanly() {
    local built place=(DESTDIR="$PWD/stage" PREFIX='/opt/my tools')
    built=$(dirname "$CUWHY")
    MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="$built" "${place[@]}" install
    CUWHY='stage/opt/my tools/bin/cuwhy' cuwhy check
    has LEGAL
    [[ ! -e $built/cuwhy-gpu || $err != *'cuwhy-gpu is missing'* ]] || fail "no worker"
    [[ -s 'stage/opt/my tools/share/man/man7/cuwhy-rules.7' ]] || fail "no manual"
    MAKEFLAGS='' make -s -C "$ROOT" "${place[@]}" uninstall
    [[ -z $(find stage -type f) ]] || fail "files are left"
}

run_tests
