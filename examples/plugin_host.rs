//! Compiles a plug-in from C, gives it one host function, and survives its bug.
//!
//!     cargo run --release --example plugin_host

use svc_libc::Libc;
use svm::{Caller, Error, Instance, Options};

const PLUGIN: &str = r#"
#include <ctype.h>
#include <stdio.h>
#include "host.h"

int average_word_length(const char *text) {
    int letters = 0, words = 0;
    for (const char *c = text; *c; c++) {
        letters += !isspace(*c);
        words += !isspace(*c) && (c == text || isspace(c[-1]));
    }
    char message[64];
    snprintf(message, sizeof message, "%d letters in %d words", letters, words);
    host_log(message);
    return letters / words;
}
"#;

/// What the host keeps for each instance.
#[derive(Default)]
struct Host {
    libc: Libc,
    log: Vec<String>,
}

impl AsMut<Libc> for Host {
    fn as_mut(&mut self) -> &mut Libc {
        &mut self.libc
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let compiler = svc::Compiler::new()
        .header("host.h", "void host_log(const char *);")
        .source("plugin.c", PLUGIN);
    let module = compiler.export("average_word_length").import("host_log").compile()?.module;

    let mut imports = svc_libc::imports();
    imports.define("host_log", |caller: &mut Caller<'_, Host>, text: u64| {
        let (memory, host) = caller.memory_and_state();
        host.log.push(memory.c_str(text)?.to_string_lossy().into_owned());
        Ok(())
    });
    let limits = Options::default().fuel(1_000_000).max_memory(1 << 20);
    let mut plugin = Instance::new(&module, &imports, Host::default(), &limits)?;

    for text in ["a sandbox for C", "", "still alive"] {
        match plugin.with_bytes(text.as_bytes(), |plugin, text| {
            plugin.call::<i32>("average_word_length", (text,))
        }) {
            Ok(length) => println!("{text:?}: {length}"),
            Err(Error::Trap(trap)) => print!("{text:?}: {trap}\n{}", trap.backtrace()),
            Err(other) => return Err(other.into()),
        }
    }
    println!("the plug-in logged {:?}", plugin.state().log);
    Ok(())
}
