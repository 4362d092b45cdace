# shellcheck shell=bash
# Twelve submissions to the assignment in tests/data, for its tests and its benchmark.

ASSIGNMENT=$ROOT/tests/data/assignment

# Calls a function with each one's name, the points that it earns, a part of the reason, and its text.
for_each_submission() {
    local name points reason edit
    while IFS='@' read -r -u 3 name points reason edit; do
        "$1" "$name" "$points" "$reason" "$(sed -e "$edit" "$ASSIGNMENT/right.cu")"
    done 3<<'END'
right@15@@
windows@15@@s/$/\r/; 1s/^/\xef\xbb\xbf/; s/const float \*/const float *__restrict__ /
strided@15@@s/^    if (i < n)$/for (; i < n; i += gridDim.x * blockDim.x)/; s/<<<(n.*threads, /<<<3, /
template@15@@s/^__global__ void hist/template <int STEP> &/; s/in\[i\]\], 1/in[i]], STEP/; s/hist<<</hist<1><<</
few-bins@10@of bins are wrong@s/&bins\[in\[i\]\]/\&bins[in[i] % 32]/
rounds-down@10@launched with grid=7 block=128@s/(n + threads - 1)/n/
unguarded@12@past the end of x@s/i < n ? x\[i\] : 0/x[i]/
racy@10@race@/full/d
slow@12.5@coalesced accesses@s/tx = threadIdx.x, ty = threadIdx.y/ty = threadIdx.x, tx = threadIdx.y/
hard-coded@12@total[0] is 32704@s/atomicAdd(total, v)/if (i == 0) *total = 32704/
endless@10@had not ended@s/half > 0; half \/= 2/half >= 0; half \/= 2/
unbuilt@10@"tyle" is undefined (line 29)@s/= tile\[tx\]/= tyle[tx]/
END
}
