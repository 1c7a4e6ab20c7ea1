//! Reports the calls that the attributes `error` and `warning` speak against, once the optimizer
//! has removed those that never happen.

use svc_front::Diagnostic;
use svc_ir::{Content, Func, Intrinsic, Loc, Module, Op, Operand, Quad};

use crate::{Build, Error, Result, lock};

impl Build {
    pub(crate) fn voice_complaints(&self, module: &mut Module) -> Result<()> {
        let (mut diagnostics, mut has_any) = (Vec::new(), false);
        for (sym, func) in module.funcs() {
            for quad in func.quads() {
                let Op::Intrinsic(Intrinsic::Complain, _, args) = &quad.op else { continue };
                has_any = true;
                let text = format!(
                    "{}{}",
                    place(func, quad.loc),
                    message(module, args[0]).unwrap_or_default()
                );
                let diagnostic = if args[1].as_int() == Some(0) {
                    Diagnostic::warning(text)
                } else {
                    Diagnostic::error(text)
                };
                if module.symbols[sym].is_defined() && diagnostics.last() != Some(&diagnostic) {
                    diagnostics.push(diagnostic);
                }
            }
        }
        if has_any {
            let is_complaint =
                |quad: &Quad| matches!(quad.op, Op::Intrinsic(Intrinsic::Complain, ..));
            for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
                for block in func.blocks.values_mut() {
                    block.quads.retain(|quad| !is_complaint(quad));
                }
            }
            svc_opt::prune(module);
        }
        let has_failed = diagnostics.iter().any(Diagnostic::is_error);
        lock(&self.diagnostics).extend(diagnostics);
        if has_failed { Err(Error::Diagnosed) } else { Ok(()) }
    }
}

/// Where the outermost call is, since the inner ones are often in the system's headers.
fn place(func: &Func, mut loc: Loc) -> String {
    while let Some(scope) = func.scopes.get(loc.scope).filter(|_| loc.line != 0) {
        match scope.called_from {
            Some(call) => loc = call,
            None => return format!("{}:{}: ", scope.file, loc.line),
        }
    }
    String::new()
}

fn message(module: &Module, text: Operand) -> Option<String> {
    let Operand::Sym(sym, _) = text else { return None };
    let Content::Bytes(bytes) = &module.symbols[sym].as_data()?.pieces.first()?.content else {
        return None;
    };
    Some(String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned())
}
