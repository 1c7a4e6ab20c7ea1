//! What the rewriting of one function needs to know of the rest of the program.

use rustc_hash::FxHashMap;
use svc_check::layout::{STATE_SYMBOL, TAG_SHIFT};
use svc_check::protocol::{FUNCTION_PREFIX, PAUSE_FUNCTION, THREAD_PREFIX, TURN_FUNCTION};
use svc_ir::{
    BinOp, Body, Call, Func, Linkage, Module, Op, Operand, Passed, Signature, Sym, Symbol, Table,
    Temp, Ty,
};

use crate::arrays::{Bounded, bounded_temps};
use crate::describe::Describer;
use crate::statics::Statics;
use crate::{Foreign, Options, Surroundings};

/// The library's functions that the checker has its own versions of, besides the variadic ones.
const REPLACED: &str = "malloc calloc realloc free aligned_alloc memalign malloc_usable_size \
                        memcpy memmove memset strcpy stpcpy";
const ROUTINES: &str =
    "begin leaks fault access variable alloca release unwind arguments argument array race";

#[derive(Clone)]
pub enum Callee {
    /// A function of this module, with its signature before the rewriting, and its number in the
    /// description.
    Checked {
        sym: Sym,
        signature: Signature,
        number: u32,
        /// Present if it takes shadows and bounds as further parameters. It says which of its own have bounds.
        extended: Option<Vec<bool>>,
    },
    /// The name is the one that C knows it by.
    Library {
        name: String,
        named: Option<u32>,
    },
    Import,
    /// It may be any of those.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct ThreadCalls {
    pub acquire: Sym,
    pub release: Sym,
    pub turn: Sym,
}

pub struct Program {
    pub options: Options,
    pub statics: Statics,
    pub bounded: Bounded,
    callees: Table<Sym, Callee>,
    /// Whether a call of it may end an object that its caller can point to.
    may_free: Table<Sym, bool>,
    /// Whether it may be called through a pointer.
    pub is_pointed_to: Table<Sym, bool>,
    /// Tags wrap around after this one.
    pub last_tag: u32,
    routines: FxHashMap<&'static str, Sym>,
    pub pause: Sym,
    /// Present if the program can start threads. The REPL has no whole program that could tell.
    pub threads: Option<ThreadCalls>,
    // `header` defines these four.
    pub state: Sym,
    pub shadows: Sym,
    pub breakpoints: Sym,
    pub classes: Sym,
    /// The classes of the arguments of each variadic call.
    pub class_bytes: Vec<u8>,
    /// In the order of the description.
    pub functions: Vec<Sym>,
}

impl Program {
    pub fn new(
        module: &mut Module,
        statics: Statics,
        mut options: Options,
        surroundings: &Surroundings,
        describer: &mut Describer,
    ) -> Program {
        options.is_open |= statics.has_sections;
        let callees = callees(module, surroundings, describer);
        let functions = module.funcs().map(|(sym, _)| sym).collect();
        let bounded = bounded_temps(module);
        let is_pointed_to = pointed_to(module);
        let last_tag = last_tag(module);
        let routines = ROUTINES
            .split(' ')
            .map(|name| (name, module.routine(&format!("{FUNCTION_PREFIX}{name}"))))
            .collect();
        let pause = module.routine(PAUSE_FUNCTION);
        let mut threads = None;
        if !options.is_live && module.find(&format!("{THREAD_PREFIX}start")).is_some() {
            threads = Some(ThreadCalls {
                acquire: module.routine(&format!("{THREAD_PREFIX}acquire")),
                release: module.routine(&format!("{THREAD_PREFIX}release")),
                turn: module.routine(TURN_FUNCTION),
            });
        }
        let [state, shadows, breakpoints, classes] =
            [STATE_SYMBOL, "check.shadows", "check.breakpoints", "check.classes"].map(|name| {
                module.symbols.push(Symbol::new(name, Linkage::External, Body::ExternData))
            });
        let mut program = Program {
            options,
            statics,
            bounded,
            may_free: callees.table(false),
            callees,
            is_pointed_to,
            last_tag,
            routines,
            pause,
            threads,
            state,
            shadows,
            breakpoints,
            classes,
            class_bytes: Vec::new(),
            functions,
        };
        program.find_freeing_functions(module);
        // The debugger calls functions by their C types.
        if !options.is_for_debugger {
            program.extend_private_functions(module);
        }
        program
    }

    /// Whether only its own calls can change the checker's records. Otherwise another thread or the host
    /// may do so in the middle of a loop, and what was loaded from them must not be kept for long.
    pub fn runs_alone(&self) -> bool {
        let Options { is_for_debugger, is_open, is_live, .. } = self.options;
        self.threads.is_none() && !(is_for_debugger || is_open || is_live)
    }

    pub fn routine(&self, name: &str) -> Sym {
        self.routines[name]
    }

    pub fn callee(&self, operand: Operand) -> &Callee {
        match operand {
            Operand::Sym(sym, 0) => self.callees.get(sym).unwrap_or(&Callee::Unknown),
            _ => &Callee::Unknown,
        }
    }

    pub fn may_free(&self, call: &Call) -> bool {
        match self.callee(call.callee) {
            _ if call.returns_twice => true,
            Callee::Checked { sym, .. } => self.may_free[*sym],
            Callee::Library { name, .. } => {
                // Another thread may run meanwhile, and free anything.
                name == "free" || name == "realloc" || name.starts_with(THREAD_PREFIX)
            }
            Callee::Import | Callee::Unknown => true,
        }
    }

    /// A function may get another signature if every use of it is a call that has its present one.
    fn extend_private_functions(&mut self, module: &Module) {
        /// Each may become three.
        const MOST_PARAMETERS: usize = 16;
        let mut is_fixed = self.is_pointed_to.clone();
        for quad in module.funcs().flat_map(|(_, func)| func.quads()) {
            if let Op::Call(call) = &quad.op
                && let Callee::Checked { sym, signature, .. } = self.callee(call.callee)
            {
                is_fixed[*sym] |= *signature != call.signature;
            }
        }
        for (sym, func) in module.funcs().filter(|&(sym, _)| !is_fixed[sym]) {
            if let Callee::Checked { signature, extended, .. } = &mut self.callees[sym]
                && signature.named.is_none()
                && signature.params.len() <= MOST_PARAMETERS
            {
                let has_bounds = |(&param, passed): (&Temp, &Passed)| {
                    self.bounded.contains(&(sym, param)) && *passed == Passed::Scalar(Ty::I64)
                };
                *extended =
                    Some(func.params().iter().zip(&signature.params).map(has_bounds).collect());
            }
        }
    }

    fn find_freeing_functions(&mut self, module: &Module) {
        let (mut callers, mut pending) = (module.symbols.table(Vec::new()), Vec::new());
        for (caller, func) in module.funcs() {
            for call in func.quads().filter_map(|quad| quad.op.as_call()) {
                match self.callee(call.callee) {
                    Callee::Checked { sym, .. } => callers[*sym].push(caller),
                    _ if self.may_free(call) => pending.push(caller),
                    _ => {}
                }
            }
        }
        while let Some(sym) = pending.pop() {
            if !std::mem::replace(&mut self.may_free[sym], true) {
                pending.extend(&callers[sym]);
            }
        }
    }
}

/// Also has the module import the checker's versions of the library's functions.
fn callees(
    module: &mut Module,
    surroundings: &Surroundings,
    describer: &mut Describer,
) -> Table<Sym, Callee> {
    let mut callees = module.symbols.table(Callee::Unknown);
    for (sym, symbol) in module.symbols.iter_mut() {
        let foreign = if symbol.is_defined() || symbol.body == Body::ExternData {
            None
        } else {
            (surroundings.foreign)(&symbol.name)
        };
        if foreign.is_some() {
            // An inline definition yields to the real function.
            (symbol.body, symbol.linkage) = (Body::ExternFunc, Linkage::External);
        }
        match (foreign, symbol.as_func()) {
            (Some(Foreign::Import), _) => callees[sym] = Callee::Import,
            (Some(Foreign::Library { named }), _) => {
                callees[sym] = Callee::Library { name: symbol.name.clone(), named };
                if named.is_some() || REPLACED.split(' ').any(|name| name == symbol.name) {
                    symbol.name.insert_str(0, FUNCTION_PREFIX);
                }
            }
            (None, Some(func)) => {
                let number = describer.add_function(sym, symbol, func);
                // A later entry of the REPL may replace a weak one.
                if symbol.is_final() && symbol.is_defined() {
                    callees[sym] = Callee::Checked {
                        sym,
                        signature: func.signature.clone(),
                        number,
                        extended: None,
                    };
                }
            }
            (None, None) => {}
        }
    }
    module.symbols.indices().map(|sym| callees[module.resolve_alias(sym)].clone()).collect()
}

fn pointed_to(module: &Module) -> Table<Sym, bool> {
    let mut mentions: Table<Sym, i64> = module
        .symbols
        .values()
        .map(|symbol| (symbol.linkage != Linkage::Internal).into())
        .collect();
    for symbol in module.symbols.values() {
        symbol.for_each_reference(|sym| mentions[sym] += 1);
        for quad in symbol.as_func().into_iter().flat_map(Func::quads) {
            if let Some(&Call { callee: Operand::Sym(sym, 0), .. }) = quad.op.as_call() {
                mentions[sym] -= 1;
            }
        }
    }
    mentions.values().map(|&count| count > 0).collect()
}

/// Some programs keep their own bits above those that a native address has, as in NaN boxing. Their
/// masks show how many bits the tags may use.
fn last_tag(module: &Module) -> u32 {
    const USUAL_BITS: u32 = 62;
    const ADDRESS_BITS: [u32; 3] = [47, 48, 50];
    let mut bits = USUAL_BITS;
    for quad in module.funcs().flat_map(|(_, func)| func.quads()) {
        if let Op::Binary { op: BinOp::And, right: Operand::I64(mask), .. } = quad.op {
            // The low bits may be flags, and masked off too.
            let kept = ADDRESS_BITS.into_iter().find(|&kept| mask | 15 == (1 << kept) - 1);
            bits = bits.min(kept.unwrap_or(USUAL_BITS));
        }
    }
    (1 << (bits - TAG_SHIFT)) - 1
}
