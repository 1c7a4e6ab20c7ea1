//! What a module for the VM shows its host: the names that `export_name` and `import_name` choose,
//! and the C types of its exports and imports.

use std::collections::HashMap;

use svc_check::Interface;
use svc_ir::debug::SourceType;
use svc_ir::{EXPORT_PREFIX, IMPORT_PREFIX, Module};

/// The symbols that one of the two attributes has made.
pub(crate) fn named_with<'a>(
    module: &'a Module,
    prefix: &'a str,
) -> impl Iterator<Item = String> + 'a {
    module
        .symbols
        .values()
        .filter(move |symbol| symbol.name.starts_with(prefix))
        .map(|symbol| symbol.name.clone())
}

pub(crate) fn host_name(symbol: &str) -> &str {
    symbol.strip_prefix(EXPORT_PREFIX).or(symbol.strip_prefix(IMPORT_PREFIX)).unwrap_or(symbol)
}

pub(crate) fn use_host_names(module: &mut svc_bytecode::Module) {
    for import in &mut module.imports {
        import.name = host_name(&import.name).to_owned();
    }
    for export in &mut module.exports {
        export.name = host_name(&export.name).to_owned();
    }
    // An attribute and an option may ask for the same export.
    module.exports.sort_by(|a, b| a.name.cmp(&b.name));
    module.exports.dedup();
}

/// The types of those of the symbols that are described.
pub(crate) fn describe(module: &Module, names: &[String]) -> Interface {
    let mut symbols = Vec::new();
    for name in names {
        let symbol = module.find(name).map(|sym| &module.symbols[module.resolve_alias(sym)]);
        if let Some(declaration) = symbol.and_then(|symbol| symbol.declaration.as_ref()) {
            symbols.push((host_name(name).to_owned(), declaration.ty));
        }
    }
    symbols.sort();
    symbols.dedup();
    describe_types(module, symbols)
}

/// These types and those that they mention, numbered in the order in which they are reached. So the
/// result does not depend on the rest of the module.
pub(crate) fn describe_types(module: &Module, symbols: Vec<(String, SourceType)>) -> Interface {
    let (mut interface, mut numbers, mut reached) =
        (Interface::default(), HashMap::new(), Vec::new());
    let mut reach = |ty: SourceType, reached: &mut Vec<_>| {
        *numbers.entry(ty).or_insert_with(|| {
            reached.push(ty);
            reached.len() as u32 - 1
        })
    };
    for (name, ty) in symbols {
        interface.symbols.push((name, reach(ty, &mut reached)));
    }
    let mut next = 0;
    while let Some(&ty) = reached.get(next) {
        let mut data = module.types[ty].clone();
        data.for_each_type_mut(|inner| inner.0 = reach(*inner, &mut reached));
        interface.description.types.push(svc_instrument::describe_type(&data, &|inner| inner.0));
        next += 1;
    }
    interface
}
