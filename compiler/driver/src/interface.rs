//! What a module for the VM shows its host: the names that `export_name` and `import_name` choose,
//! and the C types of its exports and imports.

use svc_check::Interface;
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

fn host_name(symbol: &str) -> &str {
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

/// The types of those of the symbols that are described, and the types that those mention.
pub(crate) fn describe(module: &Module, names: &[String]) -> Interface {
    let (mut interface, mut numbers, mut reached) =
        (Interface::default(), module.types.table(None), Vec::new());
    let mut reach = |ty, reached: &mut Vec<_>| {
        *numbers[ty].get_or_insert_with(|| {
            reached.push(ty);
            reached.len() as u32 - 1
        })
    };
    for name in names {
        let symbol = module.find(name).map(|sym| &module.symbols[module.resolve_alias(sym)]);
        if let Some(declaration) = symbol.and_then(|symbol| symbol.declaration.as_ref()) {
            interface
                .symbols
                .push((host_name(name).to_owned(), reach(declaration.ty, &mut reached)));
        }
    }
    interface.symbols.sort();
    interface.symbols.dedup();
    let mut next = 0;
    while let Some(&ty) = reached.get(next) {
        let mut data = module.types[ty].clone();
        data.for_each_type_mut(|inner| inner.0 = reach(*inner, &mut reached));
        interface.description.types.push(svc_instrument::describe_type(&data, &|inner| inner.0));
        next += 1;
    }
    interface
}
