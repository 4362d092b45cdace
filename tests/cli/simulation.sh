#!/usr/bin/env bash
# `run` on a profile, where the CPU stands in.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_the_three_kernels_verify() {
    script --json --gpu=t4 'run grid=4,4,8 block=32,4' 'run copy3D pitch=130' 'run pitch=none LOOPTEST' \
        'run loopTest grid=2,8 fold=4 size=100,50,20' 'run size=none empty'
    status_is 0
    count_is 5 '"ran_on": "cpu"'
    count_is 5 '"error": "cudaSuccess", "verified": true, "as_predicted": true'
    has '"size": [130, 18, 10]'
    count_is 2 '"index": "stride"'
}

test_it_says_that_it_is_simulated() {
    cuwhy run copy3D gpu=t4 grid=2 block=32
    has SIMULATED 'all 64 bytes verified'
    lacks gpu=0
    use_worker one
    cuwhy run gpu=t4
    has SIMULATED 'gpu=0 runs it on your Scripted GPU'
}

test_a_refusal_follows_the_profile() {
    script --json 'run gpu=gtx275 grid=1,1,2' 'run gpu=t4 grid=1 block=1025' 'run block=1 static=64K'
    status_is 1
    has '"error": "cudaErrorInvalidConfiguration"' '"error": "cudaErrorInvalidValue"' '"not-compiled"'
    count_is 3 '"verified": null, "as_predicted": true'
}

test_faults_are_predicted_and_still_fail() {
    cuwhy run trap gpu=t4
    status_is 1
    has '"unspecified launch failure"' 'at synchronisation, as predicted'
}

test_an_overrun_meets_the_fence_or_the_guard_bytes() {
    script --gpu=t4 'run copy3D grid=33,33 block=16,16 size=514,514 guard=off' 'run copy3D fence=off'
    status_is 1
    has 'cudaErrorIllegalAddress, 700' '7210 guard bytes'
    count_is 2 '0 elements missed, 14588 extra threads, 7406 writes past the end; cuwhy predicted the same'
}

test_missed_and_repeated_writes_are_found() {
    script --gpu=t4 'run copy3D grid=3 block=32 size=100' 'run loopTest grid=1,5 block=8 fold=2 size=8,8,8'
    status_is 1
    has '4 bytes never written' "writes onto another thread's data"
    lacks verified
}

test_a_long_launch_is_accepted_but_not_run() {
    cuwhy --json run gpu=h100 grid=10000,10000,10000 block=256
    status_is 0
    has '"ran_on": null' '"verified": null'
}

test_data_too_large_is_refused() {
    cuwhy run copy3D gpu=h100 index=stride size=1e6,1e6,1e6
    status_is 1
    has 'too large'
}

test_random_volumes_are_counted_as_computed() {
    cuwhy --json --gpu t4 < <(random_volumes 150)
    count_is 120 '"agrees": true'
    [[ $(grep -c '"wide": true.*"verified": true' <<<"$out") == 30 ]] || fail "a wide kernel went wrong"
    count_is 150 '"as_predicted": true'
}

run_tests
