#!/usr/bin/env bash
# Builds the playground into dist/. It needs npm, and Rust with the target wasm32-unknown-unknown.
set -euo pipefail
cd "$(dirname "$0")"

npm ci --no-audit --no-fund

# The report's script and style are kept in the repository, so that building svc needs no npm.
banner='/* Generated from compiler/playground/page by its build.sh. */'
npx esbuild page/report/main.ts --bundle --log-level=warning --banner:js="$banner" --outfile=../inspect/src/report/page.js
npx esbuild page/views/views.css --log-level=warning --banner:css="$banner" --outfile=../inspect/src/report/page.css

# The front end recurses as deeply as the program nests, so it gets 16 MiB of stack.
RUSTFLAGS=-Clink-arg=-zstack-size=16777216 cargo build --locked --release --target wasm32-unknown-unknown --target-dir target
cargo run --locked --target-dir target -p bind target/wasm32-unknown-unknown/release/svc_playground.wasm generated

rm -rf dist
npx esbuild page/main.ts page/worker.ts page/offline.ts --bundle --minify --format=esm --log-level=warning \
    --loader:.c=text --loader:.h=text --outdir=dist
cp page/index.html generated/svc_bg.wasm dist
echo "The playground is in $PWD/dist"
