#!/usr/bin/env bash
# Tries the VM as an AArch64 host has it, under QEMU. Run `cargo test --workspace` first.
set -euo pipefail
cd "$(dirname "$0")/.."

on_aarch64() { .ci/cross-cargo aarch64-unknown-linux-gnu "$@"; }
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

SVM_FUZZ_PERCENT=25 on_aarch64 test -p svc-vm --test frames --test fuzz

# These take in the whole compiler, which builds much sooner without optimization, and has little to do here.
export CARGO_PROFILE_DEV_OPT_LEVEL=0
for engine in interp jit; do
    on_aarch64 run -q --bin svm -- run --engine "$engine" tests/compatibility/v1/program.bc |
        diff - tests/compatibility/v1/program.out
done

# The example goes on from its last snapshot each time that it runs. The tests have built it for this host.
here() { target/debug/examples/snapshot "$scratch/snapshot"; }
there() { on_aarch64 run -q --example snapshot -- "$scratch/snapshot"; }

run_in_turns() {
    rm -f "$scratch/snapshot"
    local hosts=("$@") turn=0 output=
    until [[ $output == *finished* ]]; do
        output=$("${hosts[turn % ${#hosts[@]}]}")
        echo "$output"
        turn=$((turn + 1))
    done
    [ "$turn" -gt 2 ] || { echo "The snapshot did not travel both ways." >&2 && return 1; }
}
run_in_turns here >"$scratch/at-home"
run_in_turns here there >"$scratch/travelling"
diff "$scratch/at-home" "$scratch/travelling"
