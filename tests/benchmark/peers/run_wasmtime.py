"""usage: run_wasmtime.py FILE.wasm [ARG...]

Runs a WASI program on wasmtime, and ends standard error with the CPU seconds of the run alone.
The machine code is kept beside the file, so only the first run compiles it.
"""

import sys
import time
from pathlib import Path

import wasmtime


def compiled(engine: wasmtime.Engine, wasm: Path) -> wasmtime.Module:
    kept = wasm.with_suffix(".cwasm")
    if kept.exists():
        try:
            return wasmtime.Module.deserialize_file(engine, str(kept))
        except wasmtime.WasmtimeError:
            print(f"{kept} is another version's; compiling again", file=sys.stderr)
    module = wasmtime.Module.from_file(engine, wasm)
    kept.write_bytes(module.serialize())
    return module


def main() -> int:
    engine = wasmtime.Engine()
    module = compiled(engine, Path(sys.argv[1]))
    linker, store, wasi = wasmtime.Linker(engine), wasmtime.Store(engine), wasmtime.WasiConfig()
    linker.define_wasi()
    wasi.argv = sys.argv[1:]
    wasi.inherit_stdout()
    store.set_wasi(wasi)
    status = 0
    start = time.process_time()
    try:
        entry = linker.instantiate(store, module).exports(store)["_start"]
        assert isinstance(entry, wasmtime.Func)
        entry(store)
    except wasmtime.ExitTrap as trap:
        status = trap.code
    print(time.process_time() - start, file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
