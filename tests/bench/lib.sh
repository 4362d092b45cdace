# shellcheck shell=bash disable=SC2034 # the benchmarks use these
# What the benchmarks of whole commands share.
set -eu
CUWHY=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && realpath "${BUILD:-build}/cuwhy")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export XDG_CACHE_HOME=$folder/cache
missed=0
PATH=$PATH:/usr/local/cuda/bin

# report WHAT EXPRESSION UNIT [SIGN TARGET]
report() {
    awk -v what="$1" -v unit="$3" -v sign="${4-}" -v target="${5-}" "BEGIN { value = $2"'
        met = (sign ~ /</ ? value < target : value > target) || sign ~ /=/ && value == target
        printf "%-44s %9.3f %-9s", what, value, unit
        print sign ? sprintf(" target %s %-6g %s", sign, target, met ? "met" : "MISSED") : ""
        exit sign && !met }' || missed=1
}

median() { sort -g | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'; }

seconds_of() {
    local start=$EPOCHREALTIME
    "$@" >"$folder/output" 2>&1 || { cat "$folder/output" >&2 && exit 1; }
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}
