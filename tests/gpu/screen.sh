#!/usr/bin/env bash
# The full-screen interface on a real GPU. With TRANSCRIPT set, the session is saved there.
WANTS_GPU=1
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"

open_on_gpu() {
    needs_gpu
    open_cuwhy 110 40
    sees ' detected'
}

# answers LINE TEXT...
answers() {
    enter clear
    loses predicted
    enter "$1"
    sees "${@:2}"
}

test_launches_faults_and_recovery() {
    open_on_gpu
    answers 'run empty grid=4096 block=256' 'no error, as predicted' 'on the GPU'
    answers 'run copy3D grid=8,16,256 block=32,16' 'all 16777216 bytes verified'
    answers 'run loopTest grid=4,16 block=32,4 fold=4 size=200,100,50' 'all 931392 cells verified'
    enter reset
    answers 'run empty block=1025' 'at launch, as predicted'
    answers 'run empty block=400 regs=162' 'refused at launch, as predicted' '701)'
    enter reset
    answers 'run copy3D grid=33,33 block=16,16 size=514,514 guard=off' 'at synchronisation, as predicted' '700)'
    answers 'run copy3D guard=on' 'all 264196 bytes verified'
    answers 'run trap' 'at synchronisation, as predicted' '719)'
    answers 'run copy3D' 'all 264196 bytes verified'
    enter "save ${TRANSCRIPT:-transcript}"
    sees Saved
}

test_ctrl_c_and_a_killed_worker() {
    open_on_gpu
    answers 'run grid=1e9,20 timeout=600' 'running on the GPU'
    sleep 1
    press C-c
    sees 'interrupted by Ctrl-C'
    answers run 'running on the GPU'
    sleep 1
    kill -KILL "$(worker_pid)"
    sees 'died of signal 9'
    answers 'run grid=8' 'no error, as predicted'
}

run_tests
