#!/usr/bin/env bash
# Installs the C API outside the checkout, and tests both of its libraries there: test.sh [CARGO_PROFILE]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$here/install.sh" "$work/prefix" "$@"
cp "$here/test.c" "$here/example.c" "$here/../../tests/compatibility/v2/host.c" "$work"
cd "$work"
export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig
read -ra shared <<<"$(pkg-config --cflags --libs svc)"
read -ra static <<<"$(pkg-config --cflags --libs --static svc)"

gcc -std=c99 -Wall -Wextra -Wno-unused-parameter -pedantic -Werror test.c -o shared "${shared[@]}"
LD_LIBRARY_PATH=prefix/lib ./shared
rm prefix/lib/libsvc.so*
gcc test.c -o static "${static[@]}"
./static
gcc host.c -o host "${static[@]}"
./host
gcc example.c -o example "${static[@]}"
test "$(./example)" = 42
echo "the shared and the static library pass"
