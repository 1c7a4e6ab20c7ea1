//! `bind MODULE FOLDER` does the job of the `wasm-bindgen` command. That command must have the very
//! version of the library, which sharing a lock file ensures.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: bind MODULE FOLDER") };
    Bindgen::new()
        .input_path(module)
        .out_name("svc")
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .generate(folder)
}
