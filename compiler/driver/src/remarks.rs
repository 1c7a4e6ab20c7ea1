//! `-fopt-info-vec`: says which loops were vectorized, and why the others were not.

use svc_front::Diagnostic;
use svc_ir::Module;

use crate::{Build, lock};

/// Which of the vectorizer's remarks are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remarks {
    pub successes: bool,
    pub failures: bool,
}

impl Remarks {
    /// Applies `flag`, and says whether it was one that asks for these remarks.
    pub(crate) fn apply_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-fopt-info-vec" | "-fopt-info-vec-all" => {
                (self.successes, self.failures) = (true, true);
            }
            "-fopt-info-vec-optimized" => self.successes = true,
            "-fopt-info-vec-missed" => self.failures = true,
            _ => return false,
        }
        true
    }
}

impl Build {
    pub(crate) fn voice_remarks(&self, module: &Module) {
        let wanted = self.settings.remarks;
        let mut lines = Vec::new();
        for (_, func) in module.funcs() {
            for remark in &func.remarks {
                let is_wanted = if remark.is_success { wanted.successes } else { wanted.failures };
                if is_wanted && let Some(scope) = func.scopes.get(remark.loc.scope) {
                    lines.push((&scope.file, remark.loc.line, remark.to_string()));
                }
            }
        }
        // A loop that is inlined in several places mostly has the same fate in each.
        lines.sort();
        lines.dedup();
        for (file, line, text) in lines {
            lock(&self.diagnostics).push(Diagnostic::remark(format!("{file}:{line}: {text}")));
        }
    }
}
