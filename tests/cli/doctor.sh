#!/usr/bin/env bash
# doctor, its merging, selftest and sweep, against a scripted GPU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# record HOST OK DRIVER GBPS [UUID]
record() {
    printf '{"command": "doctor", "host": "%s", "ok": %s, "driver": "%s", "problems": [], "gpus": [' "$1" "$2" "$3"
    printf '{"device": 0, "name": "Card", "uuid": "%s", "ok": %s, "gbps": %s, "problems": []}]}\n' "${5-GPU-$1}" "$2" "$4"
}

test_a_healthy_gpu_passes() {
    use_worker two gpu
    cuwhy doctor expect=2
    status_is 0
    has 'PASSED: 2 of 2 GPUs verified' 'verified cell by cell' '268 GB/s copying, 52% of the rated 512'
    [[ $(wc -l <workers) == 2 ]] || fail "not a worker for each GPU"
    cuwhy doctor expect=8 --json
    status_is 1
    has '"ok": false, "driver"' '2 GPUs, where 8 were expected' '"uuid": "GPU-1"'
}

test_wrong_kernel_output_fails() {
    use_worker one corrupt
    cuwhy doctor
    status_is 1
    has 'wrong results from run copy3D' FAILED
}

test_a_gpu_that_verifies_nothing_fails() {
    use_worker one finish
    cuwhy doctor
    status_is 1
}

test_a_hung_gpu_does_not_hide_the_next() {
    use_worker two first-hangs
    CUWHY_PATIENCE=1.5 cuwhy doctor
    status_is 1
    has 'does not answer' '1 of 2 GPUs verified'
}

test_what_nvml_adds() {
    use_worker one gpu
    HEALTH=',"has_nvml":1,"has_ecc":1,"throttling":64' cuwhy doctor
    status_is 0
    has 'too hot' 'with warnings'
    HEALTH=',"has_nvml":1,"has_ecc":1,"uncorrected":2' cuwhy doctor
    status_is 1
    has '2 uncorrected'
}

test_without_a_gpu_nothing_is_simulated() {
    local line
    for line in doctor selftest 'sweep copy3D size=64'; do
        cuwhy --gpu t4 -e "$line"
        status_is 3
    done
    cuwhy --json doctor
    has '"ok": false' '"gpus": []'
    [[ $out =~ no-driver|hidden-devices|no-answer ]] || fail "no cause"
}

test_the_real_stub_is_named() {
    local stub=/usr/local/cuda/lib64/stubs/libcuda.so
    [[ -e $stub && -e $CUWHY-gpu ]] || skip "there is no toolkit"
    ln -s "$stub" libcuda.so.1
    LD_LIBRARY_PATH=$PWD cuwhy doctor
    status_is 3
    has "stubs/libcuda.so is the toolkit's stub" 'off the library path'
    LD_LIBRARY_PATH=$PWD cuwhy check
    complains "is the toolkit's stub; take its folder off"
}

test_merge_marks_what_stands_out() {
    {
        record node10 true 580.1 3000 && record node2 true 580.1 1500 && record node3 true 570.9 3010
        echo 'a remark of the launcher' && record node4 false 580.1 null | sed 's/^/[1,3]<stdout>:/; s/$/\r/'
        record node10 true 580.1 2990 && record node10 true 580.1 2990 GPU-second
    } >records
    cuwhy doctor merge records expect=5
    status_is 1
    has 'slow, 1500 GB/s' 'odd driver: most hosts have 580.1' 'FAILED  node4' '4 hosts with 5 GPUs' '1 host of 5 silent'
    [[ $out == *node2*node10* ]] || fail "not in the order of their numbers"
    cuwhy --json doctor merge - < <(head -n 3 records)
    status_is 0
    has '"ok": true, "records": 3' '"slow": 1'
    cuwhy doctor merge - < <(head -n 1 records && head -c 40 records)
    status_is 1
    has '1 record unreadable'
    split -n l/2 records part
    cuwhy doctor merge partaa partab
    has '4 hosts with 5 GPUs'
    cuwhy doctor merge records absent
    status_is 2
    cuwhy doctor merge /dev/null
    status_is 2
}

test_merge_marks_a_host_that_lacks_a_gpu() {
    local card
    for card in full{1,2}:{a,b} short:a large:{a,b,c}; do
        record "${card%:*}" true 580.1 3000 "GPU-${card#*:}"
    done >records
    record other true 580.1 3000 | sed 's/"name": *"[^"]*"/"name": "Another model"/' >>records
    cuwhy doctor merge records
    status_is 0
    has '1 × Another model' '0 failed, 1 with warnings'
    [[ ${out#*short} == *'only 1 GPU, where hosts with this model usually have 2'* ]] || fail "the short host is not marked"
    cuwhy --json doctor merge - < <(grep -e full1 -e large records)
    has '"gpus": 2, "slow": 0, "marks": ["only 2 GPUs, where hosts with this model usually have 3"]'
}

test_every_record_comes_through_open_mpi() {
    command -v mpirun >/dev/null || skip "there is no mpirun"
    use_worker two corrupt
    unset CUDA_VISIBLE_DEVICES
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0
    PATH=$(dirname "$CUWHY"):$PATH mpirun --oversubscribe -n 2 sh -c 'cuwhy doctor --json; true' >records
    out=$(<records)
    has '"rank": 0' '"rank": 1'
    count_is 1 '"uuid": "GPU-1"'
    cuwhy doctor merge records
    status_is 1
    has '1 host with 2 GPUs' 'wrong results'
    cuwhy doctor merge - < <(head -n 1 records)
    has '1 rank of 2 silent'
}

test_selftest_prints_disagreements_that_can_be_typed_back() {
    use_worker one finish
    cuwhy selftest launches=20 csv=launches.csv
    status_is 1
    has FAILED 'run empty gpu=0 grid=1 block=1025  # predicted cudaErrorInvalidValue, got cudaSuccess'
    grep -E '^(run|reset)' <<<"$out" >lines
    cuwhy source lines
    count_is "$(grep -c ^run lines)" 'NOT as predicted'
    grep -q '^1,1,1,1025,1,1,.*,cudaErrorInvalidValue,cudaSuccess,0$' launches.csv || fail "no row"
    cuwhy selftest csv=lines
    status_is 2
}

test_sweep_ranks_and_fails_on_wrong_results() {
    use_worker one gpu
    cuwhy sweep copy3D size=64,64,64
    status_is 0
    has cudaMemcpy '16 bytes' 'z walk' 'fits in the L2' 'best: run copy3D gpu=0'
    cuwhy -e 'sweep copy3D size=64,64,64' check
    status_is 0
    has '✓ elements reached    262144'
    cuwhy --json sweep copy3D size=70,33,20 pitch=75 ghost=1
    grep -oP '"run": "\K[^"]+' <<<"$out" | sed s/gpu=0/gpu=t4/ >lines
    cuwhy source lines
    status_is 0
    count_is "$(wc -l <lines)" 'bytes verified'
    use_worker one corrupt
    cuwhy sweep loopTest size=64,64,64
    status_is 1
    has WRONG
}

test_the_best_launch_of_a_sweep_follows_no_earlier_name() {
    use_worker one gpu
    script --json 'let n=4096' 'size=n' 'sweep copy3D' 'let n=8192' check
    [[ ${out##*$'\n'} == *'"size": [4096, 1, 1]'* ]] || fail "the size changed under the launch"
}

test_every_sm_and_the_copies_to_the_host() {
    use_worker one gpu
    HEALTH=',"sms":10,"sms_verified":10,"to_device_gbps":24.5,"to_host_gbps":25.5,"largest_cluster":4' cuwhy doctor
    status_is 0
    has '10 of 10 ran verified work' '24.5 GB/s to the GPU and 25.5 back' 'up to 4 blocks'
    lacks warnings
    HEALTH=',"sms":10,"sms_verified":6' cuwhy doctor
    has '! SMs' 'with warnings'
    HEALTH=',"sms":10,"sms_verified":9,"wrong_sms":1,"first_wrong_sm":7' cuwhy doctor
    status_is 1
    has 'the first is SM 7'
    HEALTH=',"sms":10,"sms_verified":10,"wrong_copied_bytes":8' cuwhy doctor
    status_is 1
}

test_a_narrowed_link_and_rows_that_wait() {
    use_worker one gpu
    HEALTH=',"has_nvml":1,"link_width":4,"most_link_width":16,"has_remapping":1,"remapping_is_pending":1' cuwhy doctor
    status_is 0
    has '! PCIe link     4 of 16 lanes' '! remapping'
    HEALTH=',"has_nvml":1,"has_remapping":1,"remapping_failed":1' cuwhy doctor
    status_is 1
}

test_the_peak_of_a_gb10() {
    use_worker one gpu
    HEALTH=',"is_integrated":1,"memory_khz":8533000,"bus_bits":256' cuwhy doctor
    has 'of the rated 273'
    lacks warnings
}

test_the_memory_test_names_what_fails() {
    use_worker one gpu
    cuwhy doctor memory
    status_is 0
    has 'held each of 8 patterns'
    MEMORY=',"wrong_words":1,"addresses[0]":4096,"wrong_bits[0]":256' cuwhy --json doctor gpu=0 memory
    status_is 1
    has '8 wrong words in 8 patterns, at 0x1000"' '"failures": [{"address": "0x1000", "bits": "0x100"}]'
}

test_a_host_name_cannot_forge_a_row() {
    record 'a\nok      forged' false 580.1 null >records
    cuwhy doctor merge records
    has 'FAILED  a ok      forged'
}

test_a_job_script_is_one_rank_and_a_step_shares_out_its_gpus() {
    use_worker two gpu
    unset CUDA_VISIBLE_DEVICES
    export SLURM_NTASKS=8 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0
    cuwhy --json doctor
    has '"rank": null, "ranks": null' '"GPU-0"' '"GPU-1"'
    export SLURM_STEP_NUM_TASKS=7 SLURM_PROCID=6 SLURM_LOCALID=1 SLURM_NODEID=2 SLURM_STEP_TASKS_PER_NODE='3,2(x2)'
    cuwhy --json doctor
    has '"rank": 6, "ranks": 7' '"GPU-1"'
    lacks '"GPU-0"'
    SLURMD_TRES_BIND=gpu:per_task:2 cuwhy --json doctor
    has '"GPU-0"' '"GPU-1"'
}

# rank_checks GPUS VARIABLE=VALUE...: the second of two ranks checks these GPUs.
rank_checks() {
    out=$(env "${@:2}" "$CUWHY" --json doctor) || true
    [[ $(jq -r '[.gpus[].uuid] | join(" ")' <<<"$out") == "$1" ]] || fail "with ${*:2}, it does not check $1"
}

test_ranks_share_out_the_gpus_that_slurm_gives_them_all() {
    local step=(SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 SLURM_LOCALID=1 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=2)
    local open_mpi=(OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=2)
    local mpich=(PMI_RANK=1 PMI_SIZE=2 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2)
    use_worker two gpu
    export CUDA_VISIBLE_DEVICES=0,1
    rank_checks 'GPU-0 GPU-1' "${open_mpi[@]}"
    rank_checks GPU-1 "${open_mpi[@]}" SLURM_JOB_GPUS=2,3
    export SLURM_GPUS_ON_NODE=2
    rank_checks GPU-1 "${open_mpi[@]}"
    rank_checks GPU-1 "${mpich[@]}" SLURM_STEP_NUM_TASKS=1 SLURM_LOCALID=0 SLURM_GPUS_PER_TASK=2
    rank_checks 'GPU-0 GPU-1' "${open_mpi[@]}" SLURM_GPUS_ON_NODE=4
    rank_checks 'GPU-0 GPU-1' "${open_mpi[@]}" CUDA_VISIBLE_DEVICES=1,0
    rank_checks GPU-1 "${step[@]}" SLURM_TRES_BIND=gres/gpu:none SLURM_GPUS_PER_TASK=1
    rank_checks GPU-1 "${step[@]}" SLURMD_TRES_BIND=gpu:verbose,none
    rank_checks GPU-1 "${step[@]}" SLURM_TRES_BIND=gres/nic:closest
    rank_checks 'GPU-0 GPU-1' "${step[@]}" SLURM_TRES_BIND=gres/nic:none+gres/gpu:per_task:2
    rank_checks 'GPU-0 GPU-1' "${step[@]}" SLURM_TRES_PER_TASK=gres/gpu=2
}

# Each piece of 1024 bytes of each record in turn, as Slurm may pass them on. Hosts differ in length, so
# some record is cut at every place near its end.
cut_and_mix() {
    awk -v label="$1" '{ records[NR] = $0 "\n" }
        END { for (at = 1; at < 4096; at += 1024) for (i = 1; i <= NR; i++) {
                  piece = substr(records[at % 2048 == 1 ? i : NR + 1 - i], at, 1024)
                  if (piece != "") printf "%s%s%s", label ? sprintf("%3d: ", at % 2048 == 1 ? i : NR + 1 - i) : "", piece, label && piece !~ /\n$/ ? "\n" : "" } }'
}

test_records_that_slurm_has_cut() {
    local i label
    use_worker eight gpu
    cuwhy --json doctor
    for i in {1..300}; do
        printf '{"i": %d, "host": "n%d-%*s", "tag": "%08x"}\n' "$i" "$i" $((i + (3072 - ${#out} + 1024 - 150) % 1024)) x $((i * 2654435761 % 4294967296))
    done | jq -c --argjson record "$out" '. as {$i, $host, $tag} | $record | .host = $host | .tag = $tag | .gpus[].tag = $tag | .gpus[7].ok = ($i != 7)' |
        sed 's/":/": /g; s/,"/, "/g' >records
    for label in 0 1; do
        cuwhy --json doctor merge - < <(cut_and_mix "$label" <records)
        [[ $(jq -c '[.records, .unreadable, ([.hosts[].gpus] | add), [.hosts[] | select(.marks != []) | .host[0:3]]]' <<<"$out") == '[300,0,2400,["n7-"]]' ]] ||
            fail "with label=$label, records were lost"
    done
}

test_a_long_record_that_was_never_cut_needs_no_tags() {
    use_worker eight gpu
    cuwhy --json doctor
    echo "${out//, \"tag\": \"????????\"\}/\}}" >record
    [[ $(grep -o '"tag"' record | wc -l) == 1 ]] || fail "the tags of the GPUs are still there"
    cuwhy doctor merge record
    status_is 0
    has '1 host with 8 GPUs'
}

test_a_selftest_that_is_killed_leaves_the_old_file() {
    use_worker one finish
    cuwhy selftest launches=0 csv=launches.csv
    cp launches.csv old
    : >workers
    "$CUWHY" selftest launches=1000000 csv=launches.csv >output &
    eventually grep -q . workers
    sleep 1
    kill $!
    wait $! || true
    cmp old launches.csv || fail "the file has changed"
    [[ $(echo launches.csv*) == launches.csv ]] || fail "a draft was left"
}

run_tests
