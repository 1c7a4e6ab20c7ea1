//! Tells whether sources that are joined into one native module could clash in the assembler.

use svc_ir::{Module, Op};

/// The directives that give a name a meaning for the rest of the assembly file.
const DEFINING_DIRECTIVES: [&str; 8] =
    [".macro", ".set", ".equ", ".equiv", ".eqv", ".local", ".lcomm", ".symver"];

/// Whether an `asm` statement defines a label, a symbol or a macro, which another source is free to
/// define too.
pub(crate) fn defines_assembly_names(module: &Module) -> bool {
    for (_, func) in module.funcs() {
        for quad in func.quads() {
            if let Op::Asm(asm) = &quad.op
                && asm.template.split(['\n', ';']).any(defines_name)
            {
                return true;
            }
        }
    }
    false
}

fn defines_name(statement: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    let statement = statement.trim_start();
    let (word, rest) = statement.split_at(statement.find(|c| !is_in_name(c)).unwrap_or(0));
    let rest = rest.trim_start();
    match rest.strip_prefix(':') {
        _ if word.is_empty() => false,
        // A numeric label may be defined any number of times.
        Some(after_label) if word.parse::<u32>().is_ok() => defines_name(after_label),
        Some(_) => true,
        None => rest.starts_with('=') || DEFINING_DIRECTIVES.contains(&word),
    }
}
