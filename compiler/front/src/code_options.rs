//! The options that shape a unit's quadruples without changing what its C means.

use svc_ir::{Protector, TlsModel};

use crate::features::FeatureChoices;

/// What the optimizer will aim for. Headers ask this of the predefined macros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aim {
    #[default]
    Nothing,
    Speed,
    Size,
}

#[derive(Clone, Debug, Default)]
pub struct CodeOptions {
    pub aim: Aim,
    /// Whether the quadruples describe variables and types, for a debugger.
    pub describes_variables: bool,
    /// The functions and variables whose types are described even so, for a host of the VM.
    pub described_names: Vec<String>,
    /// Whether they have the marks that checked mode needs. That implies the descriptions.
    pub marks_checks: bool,
    /// Whether they also mark where each statement begins.
    pub marks_statements: bool,
    /// `-ftrivial-auto-var-init=`: the byte that fills a variable without an initializer.
    pub fill: Option<u8>,
    pub fast_math: bool,
    pub no_vectorize: bool,
    /// Whether `-fstrict-aliasing` was given, which no level implies.
    pub strict_aliasing: bool,
    /// `-fliteral`: each variable lives in memory, arithmetic on constants is left for run time, and
    /// dead code stays, so that the passes can be watched doing that work.
    pub is_literal: bool,

    // Only the native targets have the rest.
    pub protector: Protector,
    /// `-fcf-protection=` or `-mbranch-protection=`: the bits [`Self::BRANCHES`] and [`Self::RETURNS`].
    pub flow_protection: u8,
    /// `-fexceptions`: `cleanup` functions also run when their frame is unwound.
    pub exceptions: bool,
    /// `-pg`.
    pub profiles: bool,
    /// `-mstackrealign`.
    pub realigns: bool,
    pub features: FeatureChoices,
    pub tls_model: Option<TlsModel>,
    /// `-ffixed-REGISTER`.
    pub fixed_registers: Vec<String>,
}

impl CodeOptions {
    pub const BRANCHES: u8 = 1;
    pub const RETURNS: u8 = 2;

    /// Applies a flag that every target obeys, and tells whether it is one.
    pub(crate) fn apply_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-ftrivial-auto-var-init=uninitialized" => self.fill = None,
            "-ftrivial-auto-var-init=zero" => self.fill = Some(0),
            "-ftrivial-auto-var-init=pattern" => self.fill = Some(0xfe),
            "-ffast-math" => self.fast_math = true,
            "-fno-fast-math"
            | "-fno-associative-math"
            | "-fno-unsafe-math-optimizations"
            | "-fno-finite-math-only"
            | "-ffp-contract=off" => {
                self.fast_math = false;
            }
            "-ftree-vectorize" => self.no_vectorize = false,
            "-fno-tree-vectorize" => self.no_vectorize = true,
            "-fstrict-aliasing" => self.strict_aliasing = true,
            "-fno-strict-aliasing" => self.strict_aliasing = false,
            "-fliteral" => self.is_literal = true,
            "-fno-literal" => self.is_literal = false,
            _ => return false,
        }
        true
    }

    /// Applies a flag that all native targets obey, and tells whether it is one.
    pub fn apply_native_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-fno-stack-protector" | "-fstack-protector-explicit" => {
                self.protector = Protector::Never;
            }
            "-fstack-protector" => self.protector = Protector::Buffers,
            "-fstack-protector-strong" => self.protector = Protector::Slots,
            "-fstack-protector-all" => self.protector = Protector::Always,
            "-fexceptions" => self.exceptions = true,
            "-fno-exceptions" => self.exceptions = false,
            _ if let Some(model) = flag.strip_prefix("-ftls-model=").and_then(tls_model_named) => {
                self.tls_model = Some(model);
            }
            _ if let Some(name) = flag.strip_prefix("-ffixed-") => {
                self.fixed_registers.push(name.to_owned());
            }
            _ => return false,
        }
        true
    }

    /// Applies a flag that only AArch64 obeys, and tells whether it is one.
    pub fn apply_aarch64_flag(&mut self, flag: &str) -> bool {
        self.flow_protection = match flag.strip_prefix("-mbranch-protection=") {
            Some("none") => 0,
            Some("bti") => Self::BRANCHES,
            Some("pac-ret") => Self::RETURNS,
            Some("standard" | "bti+pac-ret" | "pac-ret+bti") => Self::BRANCHES | Self::RETURNS,
            _ => return false,
        };
        true
    }

    /// Applies a flag that only x86-64 obeys, and tells whether it is one.
    pub fn apply_x86_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-fcf-protection" | "-fcf-protection=full" => {
                self.flow_protection = Self::BRANCHES | Self::RETURNS;
            }
            "-fcf-protection=branch" => self.flow_protection = Self::BRANCHES,
            "-fcf-protection=return" => self.flow_protection = Self::RETURNS,
            "-fcf-protection=none" => self.flow_protection = 0,
            "-mstackrealign" => self.realigns = true,
            "-mno-stackrealign" => self.realigns = false,
            _ => return flag.strip_prefix("-m").is_some_and(|word| self.features.apply(word)),
        }
        true
    }
}

/// The general dynamic model is right wherever the local dynamic one is.
pub fn tls_model_named(name: &str) -> Option<TlsModel> {
    match name {
        "global-dynamic" | "local-dynamic" => Some(TlsModel::Dynamic),
        "initial-exec" => Some(TlsModel::InitialExec),
        "local-exec" => Some(TlsModel::LocalExec),
        _ => None,
    }
}
