#!/usr/bin/env bash
# Installs the package outside the checkout, and tests it there: test.sh [CARGO_PROFILE]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/venv"
"$work/venv/bin/pip" install -q maturin==1.17.3 pytest==9.2.0
"$work/venv/bin/maturin" build --locked --manifest-path "$here/Cargo.toml" --profile "${1:-release}" --out "$work/wheels"
cp "$here/test_svc.py" "$here"/../../tests/compatibility/v2/{test_host.py,faulty.*} "$work"
cd "$work"
venv/bin/pip install -q wheels/*.whl
venv/bin/pytest -q test_svc.py test_host.py
