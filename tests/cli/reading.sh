#!/usr/bin/env bash
# read, kernel, let and when.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

reads() { cuwhy "${@:2}" read - < <(printf '%s\n' "$1"); }

test_settings_keep_their_expressions() {
    script --json --gpu=t4 'let n=1000 m=n*2' 'check grid=cdiv(n,256),m block=256 smem=n*4' 'smem=8' 'let n=100000' check \
        'let n=n+1' 'check grid=2 block=n' 'let m=1' check
    count_is 5 '"command"'
    has '"grid": [4, 2000, 1], "block": [256, 1, 1], "smem": 4000' '"grid": [391, 200000, 1], "block": [256, 1, 1], "smem": 8}'
    count_is 2 '"grid": [2, 1, 1], "block": [100001, 1, 1]'
    script --gpu=t4 'let n=2' 'check grid=8/n' 'let n=0' 'let n=8'
    status_is 2
    complains 'divides by zero'
    has 'grid=1 '
}

test_when() {
    script --json --gpu=h100 'let B=1' 'when B grid=1,1,B*6' 'let B=256' 'when B grid=B/256 block=256 size=B' \
        'when B grid=cdiv(B,256)' 'when B grid=8 size=none' 'when nobody'
    has '"when": {"name": "B", "first_bad": 10923' '"first_bad": 257' '"first_bad": 2147483649' '"first_bad": null' 'has no value'
    printf '#define ROWS 1080\nk<<<dim3(1, (ROWS + 15) / 16), dim3(16, 16)>>>();\n' >a.cu
    script --gpu=t4 'read a.cu' 'when ROWS'
    status_is 0
    has 'first breaks at ROWS = 1048561' 'ROWS = 1048560: LEGAL'
}

test_code_shows_how_each_number_arose() {
    printf '#define T 16\nint h = 1080;\ndim3 b(T, T);\nblur<<<dim3(1, h / b.y), b>>>();\n' >a.cu
    cuwhy read a.cu gpu=t4 regs=32
    status_is 1
    has 'a.cu:4: a launch of blur' 'line 3    b(T, T) = 16 × 16' '1080 / 16 drops a remainder of 8' 'hazard[uncovered]' regs=32
}

test_the_comma_operator_is_a_hazard_that_fix_cures() {
    echo 'dim3 b = (32, 8); k<<<1, b>>>();' >a.cu
    script --gpu=t4 'read a.cu' fix
    status_is 1
    has 'hazard[comma-operator]: block is 8 × 1 × 1, not 32 × 8' 'now     grid=1 block=32,8'
}

test_a_missing_name_stops_only_its_own_launch() {
    echo 'a<<<rows, 1>>>(); b<<<1, 2048>>>();' >a.cu
    cuwhy --gpu=t4 read a.cu
    status_is 2
    complains 'rows has no value' "let rows=VALUE"
    has 'error[block-limit]'
    echo 'a<<<rows, 1>>>();' >a.cu
    script --json --gpu=t4 'read a.cu' 'let rows=7' check 'let rows=9' check
    [[ $(wc -l <<<"$out") == 3 ]] || fail "let printed something"
    has '"grid": [7, 1, 1]' '"grid": [9, 1, 1]'
}

test_an_earlier_let_does_not_override_code() {
    reads 'int n = 5; k<<<n, 1>>>();' --json --gpu=t4 -e 'let n=9'
    has '"grid": [5, 1, 1]'
}

test_an_error_beside_a_legal_launch() {
    reads $'k<<<70000, 1024>>>();\nCUDA error: invalid configuration argument\nCUDA error 701' --gpu=h100
    status_is 1
    has 'Likely causes' 'earlier launch' 'is legal on NVIDIA H100' 'compute capability 1.0 to 2.1' 'more than 64 registers'
    reads $'k<<<1, 1025>>>();\nCUDA error: invalid configuration argument' --gpu=h100
    has 'is what this launch gives'
}

test_triton_names_the_gpu_when_nothing_else_does() {
    local line='out of resource: shared memory, Required: 120000, Hardware limit: 101376.'
    reads "$line"
    has '8.6, 8.8, 8.9, 12.0, 12.1' 'error[smem-limit]'
    reads "$line" --gpu=a100
    status_is 0
}

test_nothing_to_read() {
    reads $'hello \e[2J $(touch executed)' --gpu=t4
    status_is 2
    complains 'no launch, no CUDA error'
    [[ ! -e executed ]] || fail "the text was executed"
    cuwhy read /dev/zero
    complains binary
}

test_a_long_log_loses_no_launch() {
    cuwhy --json --gpu=t4 read - < <(seq 2500 | sed 's/.*/grid=(1,&,1) block=(32,1,1)/; p' && echo 'grid=(1,70000) block=(32)')
    status_is 1
    count_is 2500 '"times": 2'
    count_is 1 grid-limit
}

test_kernels_from_a_compiler_log() {
    printf "ptxas info : Compiling entry function '%s' for 'sm_90'\nptxas info : Used %s registers\n" _Z4tileILi8EEvPf 162 _Z4tilePf 24 plain 8 >log
    script --gpu=h100 'read log' 'kernel tile' 'kernel 1' 'check block=400' 'kernel none' 'check block=400'
    has '162 registers, 0 bytes shared; blocks up to 384'
    count_is 1 'error[registers]'
    complains 'fits 2 kernels'
    command -v c++filt >/dev/null || skip "there is no c++filt"
    has 'void tile<8>(float*)'
}

test_a_binary() {
    use_toolkit
    if ! command -v cuobjdump >/dev/null; then
        cuwhy read "$CUWHY"
        status_is 2
        complains cuda-cuobjdump
        skip "there is no cuobjdump, which cuwhy says"
    fi
    needs_tool nvcc
    echo '__global__ void __launch_bounds__(128) k(float *p) { __shared__ float t[1024]; t[threadIdx.x] = *p; *p = t[(int)*p]; }' >k.cu
    nvcc -arch=sm_90 -c -o ./-k.o k.cu
    script --json --gpu=h100 'read -k.o' 'kernel k block=256' 'check gpu=t4' "read $CUWHY"
    has '"static": 4096' '"bounds": 128' '"arch": ["sm_90", "compute_90"]' launch-bounds no-image 'finds no CUDA kernels'
}

test_device_query_with_several_devices() {
    printf 'Device %d: "GPU %d"\n CUDA Capability Major/Minor version number: %s\n (%d) Multiprocessors, (64) CUDA Cores/MP\n' \
        0 0 7.5 40 1 1 8.6 84 >query.txt
    cuwhy read - <query.txt
    has 'GPU 0 · CC 7.5 · 40 SMs (from a file)' 'from the built-in table' 'pasted:1'
    cuwhy --json limits gpu=query.txt:1
    has '"name": "GPU 1", "cc": "8.6", "source": "file"' '"sm_count": 84'
    cuwhy read - --json < <(echo '```' && "$CUWHY" limits a100 --json && echo '```')
    has A100 '"source": "file"'
}

test_published_device_queries() {
    local folder=$ROOT/../shared/data/devicequery file names ccs name cc sms number
    [[ -d $folder ]] || skip "the published outputs are not at hand"
    while IFS=$'\t' read -r file _ names ccs _; do
        cuwhy --json limits "gpu=$folder/$file"
        if [[ $file == *emulation* ]]; then
            status_is 2
            has 'CPU emulation'
            continue
        fi
        sms=$(grep -m 1 -iE 'multiprocessors( x|,|:)' "$folder/$file" | sed -E 's/^ *[0-9]+\. //; s/[^0-9]*0*([0-9]+).*/\1/')
        has "\"sm_count\": $sms,"
        number=$(grep -m 1 -oP 'Device \K[0-9]+(?=:)' "$folder/$file" || echo 0)
        while [[ $ccs ]]; do
            name=${names%%; *} cc=${ccs%%; *} names=${names#"$name"} ccs=${ccs#"$cc"}
            names=${names#; } ccs=${ccs#; }
            [[ $file == *no-device-line* ]] && name=${name##* }
            cuwhy --json limits "gpu=$folder/$file:$((number++))"
            has "\"name\": \"$name\", \"cc\": \"$cc\""
        done
    done < <(tail -n +2 "$folder/index.tsv")
}

# Each is defined in C: no divisor is 0, and no shift is too far.
random_expressions() {
    awk 'function pick(list, parts) { return parts[1 + int(rand() * split(list, parts, " "))] }
         function leaf() { return rand() < 0.5 ? int(rand() * 1000) pick("+0 +0 u L ULL") \
             : pick("2147483647 2147483648 4294967295u 0x7fffffff 0xffffffff 0x100000000 65536 017 9223372036854775807 0xffffffffffffffff sizeof(double)") }
         function expr(depth, r) { r = rand()
             if (depth == 0) return leaf()
             if (r < 0.45) return expr(depth - 1) " " pick("+ - * + - * & | ^ < >= == && ||") " " expr(depth - 1)
             if (r < 0.55) return "(" expr(depth - 1) ") " pick("/ %") " ((" expr(depth - 1) ") & 1023 | 2)"
             if (r < 0.65) return "((" expr(depth - 1) ") " pick("<< >>") " " int(rand() * 32) ")"
             if (r < 0.75) return pick("- ~ ! (int) (unsigned) (long) (size_t) (short) (uint8_t)") "(" expr(depth - 1) ")"
             if (r < 0.80) return "(" expr(depth - 1) " ? " expr(depth - 1) " : " expr(depth - 1) ")"
             if (r < 0.85) return "(int)" pick("ceil floor") "(" int(rand() * 1e8) " / " pick("(float) (double) (int)") (1 + int(rand() * 99)) ")"
             return "(" expr(depth - 1) ")" }
         BEGIN { srand(3); for (i = 0; i < 4000; i++) print expr(1 + i % 4) }'
}

test_c_arithmetic_equals_the_compilers() {
    random_expressions >expressions
    {
        printf '#include <%s.h>\n' math stdint stdio
        printf '%s\n' '#define SHOW(e) ((e) < 0 ? printf("%lld\n", (long long)(e)) : printf("%llu\n", (unsigned long long)(e)))'
        echo 'int main(void) {' && sed 's/.*/SHOW(&);/' expressions && echo '}'
    } >oracle.c
    cc -w -fwrapv -o oracle oracle.c -lm
    sed 's/.*/k<<<(&), 1>>>();/' expressions >launches.cu
    cuwhy --json --gpu=t4 read launches.cu
    out=$(paste <(./oracle) <(grep -oP '"launch": \{"grid": \["?\K-?[0-9]+' <<<"$out") expressions | awk -F '\t' '$1 "" != $2 ""' | head)
    [[ -z $out ]] || fail "they differ"
}

test_long_names_are_kept_whole() {
    local long
    long=$(printf 'name%.0s' {1..40})
    echo "int ${long}a = 64, ${long}b = 2048; kernel_$long<<<${long}c, ${long}a>>>();" >a.cu
    script --json 'read a.cu gpu=t4' "let ${long}c=3" check
    has "launch of kernel_$long cannot" "${long}c=VALUE" '"grid": [3, 1, 1], "block": [64, 1, 1]'
    script --json 'read a.cu gpu=t4' "let ${long:0:63}=5" check
    status_is 2
    lacks '"grid": [5, 1, 1]'
    echo "k<<<$long$long, 1>>>();" >b.cu
    script --json 'read b.cu gpu=t4' 'let value@1:5=7' check
    has '"grid": [7, 1, 1]'

    cuwhy --json limits t4
    echo "${out/Tesla T4/$long$long}" >"$long.json"
    cuwhy check "gpu=./$long.json" block=2048
    has "on $long$long (" "gpu=./$long.json"
    cuwhy doctor merge - < <(printf '{"host": "%s", "ok": true}\n' "${long}1" "${long}2")
    has '2 hosts'
    cuwhy read "$long/$long/$long/$long"
    complains "$long/$long/$long/$long: No such file"
}

test_a_kernel_is_found_by_the_parts_of_its_name() {
    command -v c++filt >/dev/null || skip "there is no c++filt"
    printf "Compiling entry function '%s' for 'sm_90'\nUsed %d registers\n" _ZN7tile_ns4tileILi4EEEvPfi 40 \
        _ZN12_GLOBAL__N_14blurEPf 50 _Z5tilesPf 60 >ptxas.txt
    echo 'tile<4><<<1, 1>>>(); blur<<<2, 1>>>(); iles<<<3, 1>>>();' >a.cu
    script --json 'read ptxas.txt gpu=h100' 'read a.cu'
    has '[1, 1, 1], "regs": 40}' '[2, 1, 1], "block": [1, 1, 1], "regs": 50}' '[3, 1, 1], "block": [1, 1, 1]}'
}

test_a_long_log_is_judged_in_batches() {
    seq 2500 | sed 's/.*/grid=(&,1,1), block=(32,1,1)/' >log
    cuwhy --json read log gpu=t4
    [[ $(grep -oP '"grid": \[\K\d+' <<<"$out") == "$(seq 2500)" ]] || fail "not each launch once, in order"
}

run_tests
