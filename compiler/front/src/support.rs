//! The routines, written in C, behind the operations that are too long to expand in place.
//!
//! A module gets a private copy of those that it calls, so no target needs a run-time library.

use svc_ir::{Arch, Linkage, Linker, Module};

use crate::globals::SUPPORT_PREFIX;
use crate::{Input, Options, Output, Stage};

/// Each file defines the routines whose names begin with its own.
const FILES: [(&str, &str); 4] = [
    ("atomic", include_str!("../support/atomic.c")),
    ("complex", include_str!("../support/complex.c")),
    ("int128", include_str!("../support/int128.c")),
    ("overflow", include_str!("../support/overflow.c")),
];

pub fn link(module: Module, arch: Arch) -> Module {
    let is_routine_of = |name: &str, file: &str| {
        name.strip_prefix(SUPPORT_PREFIX).is_some_and(|name| name.starts_with(file))
    };
    let is_wanted = |(file, _): &(&str, &str)| {
        module.symbols.values().any(|it| !it.is_defined() && is_routine_of(&it.name, file))
    };
    let wanted: Vec<(&str, &str)> = FILES.into_iter().filter(is_wanted).collect();
    if wanted.is_empty() {
        return module;
    }
    let (own, mut linker) = (module.symbols.len(), Linker::default());
    linker.add("", module).expect("the first module clashes with nothing");
    for (file, text) in wanted {
        let input = Input::Memory { name: &format!("<support>/{file}.c"), text: text.as_bytes() };
        let Some(Output::Module(mut routines)) =
            crate::compile(input, Stage::Ir, &Options::new(arch)).output
        else {
            unreachable!("support/{file}.c compiles");
        };
        let exported = routines
            .symbols
            .values_mut()
            .filter(|it| it.is_defined() && it.linkage == Linkage::External);
        exported.for_each(|routine| routine.linkage = Linkage::Weak);
        linker.add(file, routines).expect("weak symbols clash with nothing");
    }
    let mut module = linker.finish();
    let routines = module
        .symbols
        .values_mut()
        .filter(|it| it.as_func().is_some() && it.linkage == Linkage::Weak);
    routines
        .filter(|it| it.name.starts_with(SUPPORT_PREFIX))
        .for_each(|routine| routine.linkage = Linkage::Internal);
    let needed = module.reachable_from(module.symbols.indices().take(own));
    module.retain_symbols(&needed);
    module
}
