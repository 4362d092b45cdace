#!/usr/bin/env bash
# Times `audit`, `when` and the reading of compiler output, on generated text. Each figure is the
# median of three runs.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$folder" || exit

# Twenty lines for each kernel and its launch, half of which have a condition.
write_code() {
    awk -v count=$(($1 / 20)) 'BEGIN { print "const int B = 8;"; for (i = 0; i < count; i++) printf "\
__global__ void scale%d(float *data, int n, float by)\n{\n    __shared__ float tile[256];\n\
    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n    tile[threadIdx.x] = i < n ? data[i] : 0;\n\
    __syncthreads();\n    if (i < n)\n        data[i] = tile[255 - threadIdx.x] * by;\n}\n\n\
// Scales each row.\nvoid start%d(float *data, int n, int rows)\n{\n    if (n < 1)\n        return;\n\
    const dim3 block(256);\n    const dim3 grid((n + block.x - 1) / block.x, %s, B * %d);\n\
    scale%d<<<grid, block>>>(data, n, 0.5f);\n}\n\n", i, i, i % 2 ? "rows" : "min(rows, 65535)", 1 + i % 999, i }'
}

write_ptxas() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "ptxas info    : Compiling entry function \047_Z1kILi%dEEvPf\047 for \047sm_90\047\n\
ptxas info    : Used %d registers, 4096 bytes smem\n", i, 16 + i % 40 }'
}

# shellcheck disable=SC2317 # the timer calls it
cuwhy() { "$CUWHY" --gpu=h100 "$@" || (($? == 2)); }
seconds() { for _ in 1 2 3; do seconds_of cuwhy "$@"; done | median; }

for lines in 20000 100000 1000000; do
    write_code $lines >$lines.cu
done
small=$(seconds audit 100000.cu)
grep -q '^5000 launches' output
report 'audit of 100000 lines' "$small" s '<' 1
report '  ten times the lines: time' "$(seconds audit 1000000.cu) / $small" times '<' 13

report '  its peak memory' "$(env time -f %M "$CUWHY" --gpu=h100 audit 1000000.cu 2>&1 >/dev/null) / 1024" MB

mkdir project
awk 'BEGIN { print "#pragma once"; for (i = 0; i < 250; i++) printf "#define SIDE%d %d\nconstexpr int rows%d = SIDE%d * 2;\n\
inline int blocks%d(int n)\n{\n    const int rest = n %% rows%d;\n    return n / rows%d + (rest > 0);\n}\n\n", i, 1 + i % 32, i, i, i, i, i }' >project/common.h
for i in {0..999}; do
    printf '#include "common.h"\n__global__ void k(float *p) {}\nvoid f(float *p, int n) { k<<<dim3(1, blocks%d(n)), SIDE%d>>>(p); }\n' $((i % 250)) $((i % 250)) >"project/$i.cu"
done
report 'audit of 1000 files that share 2000 lines' "$(seconds audit project)" s '<' 1
grep -q '^0 errors, 1000 warnings' output

both=$(seconds -e 'read 20000.cu' -e 'when B')
grep -q 'first breaks at B = 66' output
report 'when, on 20000 lines with 1000 launches' "$both - $(seconds read 20000.cu)" s '<' 0.2

write_ptxas 20000 >few.txt
write_ptxas 200000 >many.txt
many=$(seconds read many.txt)
grep -q '^200000 kernels' output
report 'reading 200000 kernels of ptxas output' "$many" s
report '  against a tenth of them: time' "$many / $(seconds read few.txt)" times '<' 13
exit $missed
