//! What a function pass may know about the rest of the module.

use rayon::prelude::*;
use svc_ir::flow::Cfg;
use svc_ir::{
    Access, Arch, Body, Call, Content, Data, Linkage, Mode, Module, Op, Operand, Sym, Table, Ty,
    UnOp, Width, eval,
};

use crate::analysis::library::Library;
use crate::analysis::objects::{Object, Objects};

pub struct Context<'a> {
    /// The target whose costs guide the choices.
    pub arch: Arch,
    pub module: &'a Module,
    pub facts: &'a Facts,
    /// The function being optimized.
    pub this: Sym,
}

/// The most that a call does to memory that its caller can see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    Reads,
    Writes,
}

/// Facts about each symbol, which stay true while function passes run.
pub struct Facts {
    effect: Table<Sym, Effect>,
    library: Table<Sym, Option<Library>>,
    /// Whether a pointer of unknown origin may point into it.
    pub escapes: Table<Sym, bool>,
    /// Whether a quad stores into it by name.
    pub is_written: Table<Sym, bool>,
}

/// What one function does, not counting what its callees do.
struct Summary {
    effect: Effect,
    callees: Vec<Sym>,
    escaped: Vec<Sym>,
    written: Vec<Sym>,
}

impl Facts {
    pub fn new(module: &Module) -> Facts {
        let symbols = &module.symbols;
        let library = symbols.values().map(Library::of).collect();
        let effect = symbols.table(Effect::Writes);
        let escapes = symbols
            .values()
            .map(|symbol| symbol.linkage != Linkage::Internal || symbol.used)
            .collect();
        let mut facts = Facts { effect, library, escapes, is_written: symbols.table(false) };

        let summaries: Vec<_> = symbols
            .as_slice()
            .par_iter()
            .map(|symbol| Some(summarize(module, &facts, symbol.as_func()?)))
            .collect();
        let mut callers = symbols.table(Vec::new());
        for ((sym, symbol), summary) in symbols.iter().zip(summaries) {
            let Some(summary) = summary else {
                symbol.for_each_reference(|target| facts.escapes[target] = true);
                continue;
            };
            for &escaped in &summary.escaped {
                facts.escapes[escaped] = true;
            }
            for &written in &summary.written {
                facts.is_written[written] = true;
            }
            if symbol.is_final() && symbol.is_defined() {
                facts.effect[sym] = summary.effect;
                for &callee in &summary.callees {
                    callers[callee].push(sym);
                }
            }
        }
        let mut pending: Vec<Sym> = symbols.indices().collect();
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                if facts.effect[caller] < facts.effect[callee] {
                    facts.effect[caller] = facts.effect[callee];
                    pending.push(caller);
                }
            }
        }
        facts
    }

    pub fn library(&self, call: &Call) -> Option<Library> {
        self.library[direct_callee(call)?]
            .filter(|library| !call.no_builtin && library.accepts(&call.signature))
    }
}

fn summarize(module: &Module, facts: &Facts, func: &svc_ir::Func) -> Summary {
    let objects = Objects::new(module, facts, func, &Cfg::new(func));
    let escaped = objects.escaped_globals().collect();
    let mut summary =
        Summary { effect: Effect::None, callees: Vec::new(), escaped, written: Vec::new() };
    let is_hidden = |address: Operand| matches!(objects.of(address), Object::Slot(_));
    for quad in func.quads() {
        let (read, written) = match quad.op {
            Op::Load(access) => (Some(access.base), None),
            Op::Store(Access { base: to, .. }, _) | Op::FillMemory { to, .. } => (None, Some(to)),
            Op::CopyMemory { to, from, .. } => (Some(from), Some(to)),
            _ => (None, None),
        };
        if let Some(Object::Global(sym)) = written.map(|address| objects.of(address)) {
            summary.written.push(sym);
        }
        let effect = match &quad.op {
            Op::Load(access) | Op::Store(access, _) if access.mode != Mode::Plain => Effect::Writes,
            Op::Call(call) if let Some(library) = facts.library(call) => library.effect(),
            Op::Call(call) => {
                summary.callees.extend(direct_callee(call));
                effect_of_passing(call)
            }
            Op::VaArg(_) | Op::Intrinsic(..) | Op::Asm(_) if !quad.op.is_pure() => Effect::Writes,
            _ if written.is_some_and(|address| !is_hidden(address)) => Effect::Writes,
            _ if read.is_some_and(|address| !is_hidden(address)) => Effect::Reads,
            _ => Effect::None,
        };
        summary.effect = summary.effect.max(effect);
    }
    // Returning an aggregate reads it, wherever it is.
    if func.signature.result.as_ref().is_some_and(|result| result.layout().is_some()) {
        summary.effect = summary.effect.max(Effect::Reads);
    }
    summary
}

pub fn direct_callee(call: &Call) -> Option<Sym> {
    if let Operand::Sym(sym, 0) = call.callee { Some(sym) } else { None }
}

/// The effect that a call has whatever a known callee does.
fn effect_of_passing(call: &Call) -> Effect {
    if call.into.is_some() || direct_callee(call).is_none() {
        Effect::Writes
    } else if call.signature.params.iter().any(|param| param.layout().is_some()) {
        Effect::Reads
    } else {
        Effect::None
    }
}

impl Context<'_> {
    pub fn effect(&self, call: &Call) -> Effect {
        let own = || direct_callee(call).map_or(Effect::Writes, |sym| self.facts.effect[sym]);
        effect_of_passing(call).max(self.library(call).map_or_else(own, Library::effect))
    }

    /// The C library function that `call` calls, if it passes what that function takes.
    pub fn library(&self, call: &Call) -> Option<Library> {
        self.facts.library(call)
    }

    /// The symbol's contents, if nothing can change them.
    pub fn constant_data(&self, sym: Sym) -> Option<&Data> {
        let symbol = &self.module.symbols[sym];
        symbol.as_data().filter(|data| data.read_only && symbol.is_final())
    }

    /// Whether an operand is an address that cannot be null.
    pub fn is_object_address(&self, operand: Operand) -> bool {
        match operand {
            Operand::Sym(sym, offset) => {
                let symbol = &self.module.symbols[sym];
                let may_be_absent = matches!(symbol.body, Body::ExternFunc | Body::ExternData)
                    && symbol.linkage == Linkage::Weak;
                offset >= 0 && !may_be_absent
            }
            Operand::Slot(_, offset) => offset >= 0,
            _ => false,
        }
    }

    /// What a load of read-only data gives, as a value of type `ty`.
    pub fn constant_load(&self, access: Access, ty: Ty) -> Option<Operand> {
        let (Operand::Sym(sym, displacement), Mode::Plain, false) =
            (access.base, access.mode, ty.is_vector())
        else {
            return None;
        };
        let data = self.constant_data(sym)?;
        let start = u64::try_from(i64::from(displacement) + i64::from(access.offset)).ok()?;
        let end = Some(start + u64::from(access.width.bytes())).filter(|&end| end <= data.size)?;
        let mut bytes = [0; 8];
        let overlapping =
            data.pieces[data.pieces.partition_point(|piece| piece.end() <= start)..].iter();
        for piece in overlapping.take_while(|piece| piece.offset < end) {
            match &piece.content {
                Content::Address(target, addend)
                    if piece.offset == start && access.width == Width::I64 =>
                {
                    return Operand::from(*target).displaced(*addend);
                }
                Content::Address(..) => return None,
                Content::Bytes(content) => {
                    for at in start.max(piece.offset)..end.min(piece.end()) {
                        bytes[(at - start) as usize] = content[(at - piece.offset) as usize];
                    }
                }
            }
        }
        let raw = Operand::from_bits(ty, i64::from_le_bytes(bytes));
        match (access.width, ty) {
            (Width::I8, _) => eval::unary(UnOp::Sext8, raw, ty),
            (Width::I16, _) => eval::unary(UnOp::Sext16, raw, ty),
            (Width::I32, Ty::I64) => eval::unary(UnOp::Sext, raw, ty),
            _ => Some(raw),
        }
    }
}
