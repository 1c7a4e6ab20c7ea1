//! The routines, written in C, behind the operations that are too long to expand in place.
//!
//! A module gets a private copy of those that it calls, so no target needs a run-time library.

use svc_ir::{Arch, Linkage, Linker, Module};

use crate::globals::SUPPORT_PREFIX;
use crate::{Input, Options, Output, Stage};

/// Each file defines the routines whose names begin with its own.
const FILES: [(&str, &str); 6] = [
    ("atomic", include_str!("../support/atomic.c")),
    ("complex", include_str!("../support/complex.c")),
    ("int128", include_str!("../support/int128.c")),
    ("jump", include_str!("../support/jump.c")),
    ("unwind", include_str!("../support/unwind.c")),
    ("overflow", include_str!("../support/overflow.c")),
];

/// With `uses_fenv`, the routines obey the rounding mode even where they are inlined.
pub fn link(module: Module, arch: Arch, uses_fenv: bool) -> Module {
    let wanted: Vec<(&str, &str)> =
        FILES.into_iter().filter(|(file, _)| calls_into(&module, file)).collect();
    if wanted.is_empty() {
        return module;
    }
    let options = Options { rounding_math: uses_fenv, ..Options::new(arch) };
    let own = module.symbols.len();
    let mut linker = Linker::default();
    linker.add("", module).expect("the first module clashes with nothing");
    for (file, text) in wanted {
        let routines = compile_weakly(file, text, &options);
        linker.add(file, routines).expect("weak symbols clash with nothing");
    }
    let mut module = linker.finish();
    for symbol in module.symbols.values_mut() {
        let is_routine = symbol.as_func().is_some() && symbol.name.starts_with(SUPPORT_PREFIX);
        if is_routine && symbol.linkage == Linkage::Weak {
            symbol.linkage = Linkage::Internal;
        }
    }
    let needed = module.reachable_from(module.symbols.indices().take(own));
    module.retain_symbols(&needed);
    module
}

/// Whether `module` lacks a routine that `file` defines.
fn calls_into(module: &Module, file: &str) -> bool {
    module.symbols.values().any(|symbol| {
        let routine = symbol.name.strip_prefix(SUPPORT_PREFIX);
        !symbol.is_defined() && routine.is_some_and(|routine| routine.starts_with(file))
    })
}

/// The routines of one file, which yield to any that the program defines.
fn compile_weakly(file: &str, text: &str, options: &Options) -> Module {
    let input = Input::Memory { name: &format!("<support>/{file}.c"), text: text.as_bytes() };
    let Some(Output::Module(mut routines)) = crate::compile(input, Stage::Ir, options).output
    else {
        unreachable!("support/{file}.c compiles");
    };
    for routine in routines.symbols.values_mut() {
        if routine.is_defined() && routine.linkage == Linkage::External {
            routine.linkage = Linkage::Weak;
        }
    }
    routines
}
