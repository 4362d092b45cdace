#!/usr/bin/env bash
# The targets that need a real GPU. Each sweep times cuwhy's kernels and CUDA's calls side by side.
set -u
cuwhy=${BUILD:-build}/cuwhy
missed=0

# report WHAT VALUE UNIT SIGN TARGET
report() {
    local verdict=met
    awk "BEGIN { exit !(${2:-0} $4 $5) }" || { verdict=MISSED missed=1; }
    printf '%-52s %7.2f %-2s target %-2s %-5s %s\n' "$1" "${2:-0}" "$3" "$4" "$5" "$verdict"
}

member() { grep -oP "$2\"$1\": \\K[0-9.]+" <<<"$json" | head -n 1; }

# against WHAT CALL SIGN TARGET
against() {
    local best call
    best=$(member gbps '') call=$(member gbps "\"$2\", ")
    report "$(printf '%s: %.0f GB/s, %s %.0f' "$1" "$best" "$2" "$call")" "$(awk "BEGIN { print $best / $call }")" x "$3" "$4"
}

"$cuwhy" gpu 0 || exit
json=$("$cuwhy" --json doctor gpu=0) || missed=1
report 'doctor, one GPU' "$(member seconds '')" s '<' 2
json=$("$cuwhy" --json selftest) || missed=1
report "selftest: $(member launches '') launches, $(member disagreements '') disagreements" "$(member seconds '')" s '<' 15

json=$("$cuwhy" --json sweep copy3D size=1024,1024,1024) || missed=1
against 'copy3D 1024^3' cudaMemcpy '>=' 0.98
against 'copy3D 1024^3' cudaMemcpy3D '>' 1
json=$("$cuwhy" --json sweep copy3D size=1000,1000,1000 pitch=1024) || missed=1
against 'copy3D 1000^3' cudaMemcpy3D '>' 1
json=$("$cuwhy" --json sweep loopTest size=640,640,640 ghost=1) || missed=1
against 'loopTest 640^3' cudaMemset '>=' 0.90
json=$("$cuwhy" --json sweep loopTest size=640,640,640 ghost=0,1,1) || missed=1
against '  no ghost in x' cudaMemset '>=' 0.90
exit "$missed"
