#!/usr/bin/env bash
# Builds the playground, lints it, and uses it and the report in headless Chromium.
set -euo pipefail
cd "$(dirname "$0")"

cargo fmt --check -p svc-playground -p bind

source ../../.ci/toolchain.sh
use_toolchain_for wasm32-unknown-unknown

report_files() { cat ../inspect/src/report/page.{js,css}; }
before=$(report_files)
./build.sh
if [ "$before" != "$(report_files)" ]; then
    echo "compiler/inspect/src/report was out of date. It has been rebuilt: commit it." >&2
    exit 1
fi

cargo clippy --locked --target-dir target --no-deps -p svc-playground --target wasm32-unknown-unknown -- -D warnings
cargo clippy --locked --target-dir target --no-deps -p bind -- -D warnings
npx tsc
npx eslint --max-warnings 0 .
node --test --test-concurrency=1 tests/*.test.js
