#!/usr/bin/env bash
# Where a value came from, the debugger in scripts, and the contents that users give.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

# after [OPTION] FIRST LINE...; runs the lines after "FIRST values.cu".
after() {
    local options=(--gpu=t4)
    needs_nvcc
    [[ $1 != --* ]] || { options+=("$1") && shift; }
    cp "$ROOT/tests/data/wrong/values.cu" .
    script "${options[@]}" "$1 values.cu" "${@:2}"
}

# each_is FILTER VALUE, for the list of what the filter gives for each object.
each_is() { [[ $(jq -cs "[.[] | $1 | values]" <<<"$out") == "$2" ]] || fail "$1 is not $2: $(jq -cs "[.[] | $1 | values]" <<<"$out")"; }

# npy TYPE ORDER SHAPE NUMBER...; the numbers are below 256, and the type is <i4 or >i4.
npy() {
    local number byte
    printf '\x93NUMPY\1\0\x76\0%-117s\n' "{'descr': '$1', 'fortran_order': $2, 'shape': ($3), }"
    for number in "${@:4}"; do
        byte=$(printf '\\%03o' "$number")
        if [[ $1 == '>'* ]]; then printf '\0\0\0%b' "$byte"; else printf '%b\0\0\0' "$byte"; fi
    done
}

test_a_value_is_followed_through_launches_and_shared_memory() {
    after --json simulate 'why d_sums[33]' 'why a[34]' 'why tile[3][5]' 'why in[61]'
    status_is 0
    each_is '.origin | values | [.value, .line, .block[0], .thread[0], .launch.kernel]' \
        '[[-646,26,1,1,"add"],[322,16,1,2,"mirror"],[161,13,1,29,"mirror"],[161,null,null,null,null]]'
    each_is '.origin.reads | values | map([.buffer, .index, .value]) | sort' '[[["a",33,324],["a",34,322]],[["tile",29,161]],[["in",61,161]],[]]'
    each_is .origin.values.other '["29"]'
    has 'copied from the host at values.cu:41'
}

test_an_unwritten_element_names_its_guard() {
    after simulate 'why host[62]' 'debug sums[62]' 'print i'
    has 'set by the cudaMemset at values.cu:42' 'thread 30 of block 1, which was turned away' 'where i = 62, n = 64' 'before values.cu:20' $'\ni = 62'
}

test_a_struct_has_the_loads_of_all_its_members() {
    after simulate 'why points[3]'
    has 'points[3] = {at = {x = 1.5, y = 2}, weight = 1.5, tags = {-510, 7}}' 'sums[3] = -510'
    lacks times
}

test_a_write_that_the_optimiser_has_joined_keeps_its_line_and_turn() {
    needs_nvcc
    printf '%s\n' '__global__ void k(const int *__restrict__ a, int *__restrict__ y, int *__restrict__ z, int unused) {' 'y[0] = 0;' \
        'for (int j = 0; j < 4; j++) y[0] += a[j];' 'if (a[1] < a[2])' 'z[0] = a[1] + 1;' 'else' 'z[0] = a[2] + 2;' '}' >k.cu
    script --gpu=t4 --json 'let a[4]=10*i y[1] z[1] unused=5' 'simulate k.cu grid=1 block=1' 'why z[0]' 'debug y[0]' 'print j' 'print unused'
    each_is '.origin.line, .print.value' '[5,3,5]'
}

test_print_follows_a_buffer_into_later_launches() {
    needs_nvcc
    { echo '__global__ void more(int *other) { other[0] += 2; }' && program 'data[0] = 5;' 'work<<<1, 1>>>(data); more<<<1, 1>>>(data); cudaDeviceSynchronize();'; } >a.cu
    script --gpu=t4 'simulate a.cu' 'p data[0]' 'p/x data[0] + 10'
    has 'data[0] = 7' '= 0x11'
}

test_a_condition_with_no_value_says_so() {
    after debug 'break 26 if a[i + 100]' continue delete 'break 22 if sum' run
    has 'could not be computed: a[1' 'not yet set before its line'
}

test_print_knows_the_types_of_c() {
    after --json debug next next 'print p' 'print to' 'print p.at.y * 3 + (int)p.weight' 'print sums[1]@3' 'p N / 2 - blockDim.x' 'print to->tags[0]'
    each_is '.print | values | [.value]' '[[{"at":{"x":0,"y":2},"weight":1.5,"tags":[522,7]}],["&points[0]"],[7],[[-518,514,-510]],[24],[null]]'
}

test_motions_follow_one_thread() {
    after --json debug 'break 23 if k == 1 && i == 35' continue 'print sum' next next next 'print sum' back back 'print sum' 'thread 0 2' next 'thread 1 31' \
        delete 'break twice' run finish
    status_is 0
    each_is '.stop | values | "\(.line):\(.block[0]):\(.thread[0])"' \
        '["29:0:0","23:1:3","24:1:3","25:1:3","26:1:3","25:1:3","24:1:3","24:0:2","26:0:2","21:1:31","7:0:0","17:0:0"]'
    each_is .print.value '[320,-638,638]'
}

test_a_variable_has_no_value_before_its_declaration() {
    needs_nvcc
    printf '%s\n' '__global__ void k(int *y) {' 'for (int t = 0; t < 2; t++) {' 'for (int j = 0; j < 3; j++) y[t] += j;' '}' '}' >k.cu
    script --gpu=t4 --json 'let y[2]' 'debug k.cu grid=1 block=1' 'break 3 if t == 1' continue 'print j'
    json_is .print.value null
}

test_display_shows_all_threads_and_marks_the_inactive() {
    after debug 'break 25' continue 'display sum' 'display none' 'break 16' run 'display tile'
    has '522~518 514~510' '124 125 126 127'
}

test_bad_input_leaves_the_debugger_where_it_was() {
    after debug next 'print q' 'break 5' 'break 16 if z' 'print sums[99]' 'why sums[64]' 'why sums[' 'print 1/0' 'thread 9 9' 'next -1' 'frame 1' next
    status_is 2
    complains 'no variable q on this line' 'line 5 of values.cu has no code' 'no variable z on line 16' 'sums[99] is outside sums, which has 64' \
        'sums[64] is outside' 'expected a name' 'divides by zero' 'blockIdx.x goes from 0 to 0' 'a number of times' 'no such command'
    [[ $out == *'thread 0 of block 0, before values.cu:31'*'*to = p;' ]] || fail "it has moved"
    script --gpu=t4 next 'why x[1]'
    complains 'not running' 'nothing has been simulated'
}

test_the_debugger_starts_at_the_first_hazard() {
    needs_nvcc
    script --gpu=t4 --json "debug $ROOT/cuda/examples/saxpy.cu" 'print i'
    status_is 1
    each_is '.stop.line, .print.value' '[7,1000]'
}

test_ptx_has_origins_too() {
    needs_nvcc
    needs_tool nvcc
    echo '__global__ void k(const int *x, int *y) { y[threadIdx.x] = x[threadIdx.x + 1] * 3; }' >k.cu
    nvcc -ptx k.cu
    script --gpu=t4 --json 'let param_0[9]=i param_1[8]' 'simulate k.ptx grid=1 block=8' 'why param_1[4]'
    json_is '.origin | [.value, .thread[0], .reads[0].index]' '[15,4,5]'
}

test_let_gives_contents() {
    needs_nvcc
    printf '%s\n' '__constant__ float c[4];' '__global__ void k(int *a, float *b, int *d, int *e, int n) { a[0] += b[0] + d[0] + e[0] + c[0] + n; }' >k.cu
    script --gpu=t4 --json 'let n=4 a[n]=n-i b[n]=0.25 d[64]=sorted(random(3,4)) e[2 * n]=7 c[4]=i/2.0' 'simulate k.cu grid=1 block=1' \
        'print a[1]@3' 'print b[3]' 'print d[0] * 10 + d[63]' 'print e[7]' 'print c'
    status_is 0
    each_is .print.value '[[3,2,1],0.25,34,7,[0,0.5,1,1.5]]'
    script --gpu=t4 'let n=4 a[n]=i*m' 'let n=4 a[n]=1/(i-2)' 'simulate k.cu grid=1 block=1' 'let a[n]=1e30' 'simulate k.cu grid=1 block=1'
    complains 'm has no value' 'divides by zero' 'its type cannot hold'
    lacks 'NO FAULT'
}

test_npy_files_give_inputs_and_results() {
    needs_nvcc
    echo '__global__ void k(const int *x, int *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }' >k.cu
    npy '<i4' False 6, 1 2 3 4 5 6 >x.npy
    npy '>i4' True '2, 3' 2 8 4 10 6 12 >right.npy
    npy '<i4' False 6, 2 4 6 9 10 12 >wrong.npy
    npy '<i4' False 5, 2 4 6 8 10 >short.npy
    npy '<f4' False 6, 0 0 0 0 0 0 >float.npy
    head -c 130 x.npy >cut.npy
    echo 1,2,3 >text.npy
    cuwhy --gpu=t4 -e 'let x=x.npy y[6]' simulate k.cu grid=1 block=6 against=right.npy
    status_is 0
    cuwhy --gpu=t4 -e 'let x=x.npy y[6]' simulate k.cu grid=1 block=6 against=wrong.npy
    has 'hazard[wrong-result]' 'y[3] is 8, and should be 9' 'x[3] = 4'
    script --gpu=t4 'let x=x.npy y[6]' 'simulate k.cu grid=1 block=6' 'simulate against='{short,float,cut,text}.npy 'let x=cut.npy' 'print y[5]'
    complains 'short.npy has 5 elements, but y has 6' 'holds float32, but y holds int32' 'its header promises 24' "not in NumPy's"
    has 'y[5] = 12'
}

run_tests
