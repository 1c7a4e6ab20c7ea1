//! The pragmas that the checker obeys, and the `optimize` options that one of them shares with an
//! attribute.

use svc_ir::{Arch, Protector};

use super::Checker;
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::features::FeatureChoices;
use crate::names::Symbol;
use crate::preprocess::{Neglect, Pragma};
use crate::source::Pos;

/// The beginnings of the `optimize` options without which the program would be wrong.
const REFUSED_OPTIONS: [&str; 4] =
    ["pack-struct", "short-enums", "single-precision-constant", "pcc-struct-return"];
/// The beginnings of those that ask for checks or protection that svc does not give.
const MISSING_OPTIONS: [&str; 8] = [
    "trapv",
    "trapping-math",
    "signaling-nans",
    "stack-clash-protection",
    "stack-check",
    "trivial-auto-var-init",
    "zero-call-used-regs",
    "non-call-exceptions",
];

impl Checker<'_, '_> {
    pub(super) fn pragma(&mut self, pragma: Pragma) {
        match pragma {
            // The parser obeys it.
            Pragma::Pack(_) => {}
            Pragma::Weak { .. } | Pragma::Rename { .. } => self.scope.symbol_pragmas.push(pragma),
            Pragma::PushVisibility(visibility) => self.scope.visibilities.push(visibility),
            Pragma::PopVisibility => _ = self.scope.visibilities.pop(),
            Pragma::Warnings(pragma) => self.cx.reporter.warnings.obey(pragma, &self.cx.names),
            Pragma::FenvAccess(is_on) if self.is_at_file_scope() => self.scope.fenv_access = is_on,
            // Keeping the access until the function ends is never wrong, only slower.
            Pragma::FenvAccess(is_on) => self.frame.uses_fenv |= is_on,
            Pragma::Optimize(options, pos) => {
                let mut attributes = self.scope.optimize;
                self.read_optimize_options(&self.cx.text(options), pos, &mut attributes);
                self.scope.optimize = attributes;
            }
            Pragma::Target(words, pos) => {
                let earlier = self.scope.optimize.target_of_pragmas;
                self.scope.optimize.target_of_pragmas = Some(self.read_target(words, earlier, pos));
            }
            Pragma::PushOptions => self.scope.saved_optimize.push(self.scope.optimize),
            Pragma::PopOptions => {
                self.scope.optimize = self.scope.saved_optimize.pop().unwrap_or_default();
            }
            Pragma::ResetOptions => self.scope.optimize = Attributes::default(),
            Pragma::Ignored(neglect, name, pos) => {
                let subject = format!("'#pragma {}'", self.cx.text(name));
                self.report_neglect(neglect, &subject, pos);
            }
        }
    }

    /// Adds words that commas part, such as `avx2,bmi`, to the earlier ones.
    pub(super) fn read_target(
        &mut self,
        words: Symbol,
        earlier: Option<Symbol>,
        pos: Pos,
    ) -> Symbol {
        if self.cx.options.arch != Arch::X86_64 {
            self.warn_of_unsupported(
                pos,
                &format!("on {}, a choice of 'target'", self.cx.options.arch),
            );
            return self.cx.names.intern(b"");
        }
        let words = self.cx.text(words);
        for word in words.split(',').map(str::trim) {
            if !FeatureChoices::default().apply(word) && !word.starts_with("no-") {
                self.warn_of_unsupported(pos, &format!("the target '{word}'"));
            }
        }
        let all =
            earlier.map_or(words.clone(), |earlier| format!("{},{words}", self.cx.text(earlier)));
        self.cx.names.intern(all.as_bytes())
    }

    /// Reads options that commas part, such as `O0,-fwrapv`. Those that only tune gcc are skipped.
    pub(super) fn read_optimize_options(&mut self, options: &str, pos: Pos, into: &mut Attributes) {
        for option in options.split(',').map(str::trim) {
            let name = option.strip_prefix("-f").unwrap_or(option.trim_start_matches('-'));
            let is_among = |beginnings: &[&str]| beginnings.iter().any(|it| name.starts_with(it));
            let subject = format!("the option '{option}'");
            match name {
                "O0" | "0" => into.is_optnone = true,
                "O" | "O1" | "O2" | "O3" | "Os" | "Og" | "Ofast" | "1" | "2" | "3" => {
                    into.is_optnone = false;
                }
                "wrapv" | "no-strict-overflow" => into.wrapv = Some(true),
                "no-wrapv" | "strict-overflow" => into.wrapv = Some(false),
                "no-stack-protector" => into.protector = Some(Protector::Never),
                _ if name.starts_with("stack-protector") && self.cx.options.arch.is_native() => {
                    into.protector = Some(Protector::Always);
                }
                _ if name.starts_with("stack-protector") => self.warn_of_unsupported(pos, &subject),
                "fast-math" => into.fast_math = Some(true),
                "no-fast-math" => into.fast_math = Some(false),
                "no-strict-aliasing" => self.cx.has_punning = true,
                "rounding-math" => into.rounding_math = Some(true),
                "no-rounding-math" => into.rounding_math = Some(false),
                _ if is_among(&REFUSED_OPTIONS) => {
                    self.report_neglect(Neglect::Refused, &subject, pos);
                }
                _ if is_among(&MISSING_OPTIONS) => self.warn_of_unsupported(pos, &subject),
                _ => {}
            }
        }
    }

    fn report_neglect(&mut self, neglect: Neglect, subject: &str, pos: Pos) {
        match neglect {
            Neglect::Unknown => {
                let message = format!("{subject} is unknown, and is ignored");
                self.cx.warn(Warning::UnknownPragmas, pos, message);
            }
            Neglect::Missing => self.warn_of_unsupported(pos, subject),
            Neglect::Refused => {
                self.cx.error(pos, format!("{subject} is not supported"));
            }
        }
    }

    pub(super) fn warn_of_unsupported(&mut self, pos: Pos, subject: &str) {
        let message = format!("{subject} is not supported, and is ignored");
        self.cx.warn(Warning::Unsupported, pos, message);
    }
}
