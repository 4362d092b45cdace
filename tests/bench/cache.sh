#!/usr/bin/env bash
# How much of its first run's time an unchanged program takes again, and what keeping it costs.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
PROGRAMS=$(realpath "$(dirname "$0")/../data/simulate")

run() { seconds_of "$CUWHY" --gpu=h100 simulate "$PROGRAMS/$1"; }
first_run() { rm -rf "$XDG_CACHE_HOME" && run "$1"; }

# measure NAME PROGRAM FIRST-RUNS
measure() {
    local uncached first again
    uncached=$(for _ in $(seq "$3"); do CUWHY_CACHE_MB=0 run "$2"; done | median)
    first=$(for _ in $(seq "$3"); do first_run "$2"; done | median)
    again=$(for _ in {1..5}; do run "$2"; done | median)
    report "$1, with no cache" "$uncached" s
    report "$1, first run" "$first" s
    report "$1, again" "$again" s
    report "$1, again / first run" "$again / $first" '' '<' 0.1
}

if [[ ! -e ${CUWHY%/*}/libcuwhy-cudart.so ]]; then
    echo 'cache: skipped, since there is no nvcc'
    exit
fi
measure saxpy faulty/saxpy.good.cu 5
measure 'Thrust sort and scan' correct/thrust-sort-scan.cu 1
exit $missed
