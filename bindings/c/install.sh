#!/usr/bin/env bash
# Builds the C API and installs it, on Linux: install.sh PREFIX [CARGO_PROFILE]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
prefix=$(realpath -m "${1:?usage: install.sh PREFIX [CARGO_PROFILE]}")
profile=${2:-release}

cargo build --locked --manifest-path "$here/Cargo.toml" --profile "$profile"
built=${CARGO_TARGET_DIR:-$here/../../target}/${profile/#dev/debug}
version=$(cargo pkgid --manifest-path "$here/Cargo.toml")

install -D -m 644 "$here/include/svc.h" "$prefix/include/svc.h"
install -D -m 644 "$built/libsvc_c.a" "$prefix/lib/libsvc.a"
install -D -m 755 "$built/libsvc_c.so" "$prefix/lib/libsvc.so.1"
ln -sf libsvc.so.1 "$prefix/lib/libsvc.so"
install -D -m 644 /dev/stdin "$prefix/lib/pkgconfig/svc.pc" <<END
prefix=\${pcfiledir}/../..

Name: svc
Description: Compiles C and runs it in a sandbox
Version: ${version##*[@#]}
Cflags: -I\${prefix}/include
Libs: -L\${prefix}/lib -lsvc
Libs.private: -lm -lpthread -ldl
END
