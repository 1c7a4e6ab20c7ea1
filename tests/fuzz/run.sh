#!/usr/bin/env bash
# Runs a coverage-guided fuzzer: run.sh c|quadruples|objects|bytecode|ucode|snapshots SECONDS [LIBFUZZER_OPTION]...
# It needs g++. The corpus and the inputs that fail are kept in target/fuzz.
# SVC may name the compiler that makes the first corpus.
set -euo pipefail
cd "$(dirname "$0")/../.."
export SVC_FUZZER=$1
seconds=$2
shift 2
corpus=target/fuzz/corpus/$SVC_FUZZER

# With a target named, the build scripts do without these flags.
host=$(rustc --print host-tuple)
flags=(-Cpasses=sancov-module)
for option in level=3 inline-8bit-counters pc-table trace-compares; do
    flags+=("-Cllvm-args=-sanitizer-coverage-$option")
done
RUSTFLAGS="${flags[*]}" cargo build -q --locked --manifest-path tests/fuzz/Cargo.toml --target "$host" --target-dir target/fuzz

# Makes an input of each test program that builds alone: seed EXTENSION SVC_OPTION...
seed() {
    local extension=$1 source
    shift
    [ -n "${SVC:-}" ] || cargo build -q --release --bin svc
    for source in $(find tests/programs tests/checked -name '*.c' -size -6k); do
        "${SVC:-target/release/svc}" "$@" -w "$source" -o "$corpus/$(basename "$source").$extension" 2>/dev/null || true
    done
}

if [ ! -d "$corpus" ]; then
    mkdir -p "$corpus"
    case $SVC_FUZZER in
    c) find tests/programs -name '*.c' -size -6k -exec cp {} "$corpus" \; ;;
    quadruples) for target in vm x86_64 aarch64 riscv64; do seed "$target" build -t "$target" -O1 --emit ir; done ;;
    objects)
        seed o cc --target=vm -g -c
        cp --backup=numbered tests/compatibility/v*/*.o "$corpus"
        ar rc "$corpus/archive.a" tests/compatibility/v*/program.o
        ;;
    bytecode) seed bc build && seed checked build --check ;;
    ucode) seed uc build --emit asm ;;
    snapshots) cp tests/compatibility/v*/*.snapshot "$corpus" ;;
    esac
fi
longest=16000
[ "$SVC_FUZZER" != snapshots ] || longest=400000
exec "target/fuzz/$host/debug/fuzz" -max_total_time="$seconds" -max_len=$longest -timeout=25 -rss_limit_mb=4000 \
    -artifact_prefix="target/fuzz/$SVC_FUZZER-" "$@" "$corpus"
