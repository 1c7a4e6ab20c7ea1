#!/usr/bin/env bash
# Tries the VM as an AArch64 host has it, under QEMU.
set -euo pipefail
cd "$(dirname "$0")/.."

on_aarch64() { .ci/cross-cargo aarch64-unknown-linux-gnu "$@"; }
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

SVM_FUZZ_PERCENT=25 on_aarch64 test -p svc-vm --test frames --test fuzz

for engine in interpreter jit; do
    on_aarch64 run -q --bin svm -- run --engine "$engine" tests/compatibility/v1/program.bc |
        diff - tests/compatibility/v1/program.out
done

# The example goes on from its last snapshot each time that it runs. Its arguments are the hosts, which take turns.
run_in_turns() {
    rm -f "$scratch/snapshot"
    local hosts=("$@") turn=0 output=
    until [[ $output == *finished* ]]; do
        output=$("${hosts[turn % ${#hosts[@]}]}" run -q --example snapshot -- "$scratch/snapshot")
        echo "$output"
        turn=$((turn + 1))
    done
    [ "$turn" -gt 2 ] || { echo "The snapshot did not travel both ways." >&2 && return 1; }
}
run_in_turns cargo >"$scratch/at-home"
run_in_turns cargo on_aarch64 >"$scratch/travelling"
diff "$scratch/at-home" "$scratch/travelling"
