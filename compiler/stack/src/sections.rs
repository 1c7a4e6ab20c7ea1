//! Named sections. A program reaches the objects in one through `__start_NAME` and `__stop_NAME`,
//! which a native linker defines, as registries of tests and commands do.

use rustc_hash::FxHashSet;
use svc_ir::{Body, Module, Symbol};

#[derive(Clone, Copy)]
pub(crate) enum Bound {
    Start,
    Stop,
}

/// The section, and the end of it, that an undefined symbol asks for.
pub(crate) fn bound_named_by(symbol: &Symbol) -> Option<(&str, Bound)> {
    if !matches!(symbol.body, Body::ExternData) {
        return None;
    }
    if let Some(section) = symbol.name.strip_prefix("__start_") {
        return Some((section, Bound::Start));
    }
    Some((symbol.name.strip_prefix("__stop_")?, Bound::Stop))
}

/// Marks as used each object in a section whose bounds the program asks for, since nothing else
/// need refer to it.
pub fn keep_bounded_sections(module: &mut Module) {
    let bounds = module.symbols.values().filter_map(bound_named_by);
    let bounded: FxHashSet<String> = bounds.map(|(section, _)| section.to_owned()).collect();
    for symbol in module.symbols.values_mut() {
        if symbol.section.as_ref().is_some_and(|section| bounded.contains(section)) {
            symbol.used = true;
        }
    }
}
