//! Which object each address points into, and which objects escape.
//!
//! An object escapes when its address is used for anything but an access, a comparison, or making
//! another address that is known to point into it. Only then can a pointer of unknown origin, or a
//! callee, reach it. `expose` gives such a pointer.

use rustc_hash::FxHashSet;
use svc_ir::flow::Cfg;
use svc_ir::{BinOp, Body, Exit, Func, Module, Op, Operand, Slot, Sym, Table, Temp, UnOp};

use super::library::Library;
use crate::context::Facts;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    Slot(Slot),
    Global(Sym),
    /// What is reached from the result of this `restrict`.
    Restricted(Temp),
    /// Each block that this call of `malloc` or `calloc` gives.
    Allocated(Temp),
    /// Also what a value that is no address points into.
    Unknown,
}

pub struct Objects<'a> {
    module: &'a Module,
    facts: &'a Facts,
    of_temp: Table<Temp, Option<Object>>,
    escaped: FxHashSet<Object>,
}

impl<'a> Objects<'a> {
    pub fn new(module: &'a Module, facts: &'a Facts, func: &Func, cfg: &Cfg) -> Objects<'a> {
        /// A phi is first assumed to keep its object round a loop. Each round refutes some such
        /// guesses.
        const ROUNDS: usize = 3;
        let mut objects = Objects {
            module,
            facts,
            of_temp: func.temps.table(None),
            escaped: FxHashSet::default(),
        };
        let mut rounds = 1;
        let mut is_consistent = objects.propagate(func, cfg);
        while !is_consistent && rounds < ROUNDS {
            is_consistent = objects.propagate(func, cfg);
            rounds += 1;
        }
        if !is_consistent {
            let phis = func.blocks.values().flat_map(|block| &block.params);
            for &phi in phis {
                objects.of_temp[phi] = Some(Object::Unknown);
            }
            objects.propagate(func, cfg);
        }
        objects.find_escapes(func);
        if !objects.escaped.is_empty() {
            objects.forget_cancelled(func);
        }
        objects
    }

    #[inline]
    pub fn of(&self, address: Operand) -> Object {
        match address {
            Operand::Temp(temp) => {
                self.of_temp.get(temp).copied().flatten().unwrap_or(Object::Unknown)
            }
            Operand::Slot(slot, _) => Object::Slot(slot),
            Operand::Sym(sym, _) => {
                // These can be reached under another name.
                let symbol = &self.module.symbols[sym];
                let is_shared = symbol.section.is_some() || matches!(symbol.body, Body::Alias(_));
                if is_shared { Object::Unknown } else { Object::Global(sym) }
            }
            _ => Object::Unknown,
        }
    }

    /// Whether it escapes in this function.
    pub fn escapes(&self, object: Object) -> bool {
        self.escaped.contains(&object)
    }

    pub fn escaped_globals(&self) -> impl Iterator<Item = Sym> {
        self.escaped
            .iter()
            .filter_map(|object| if let Object::Global(sym) = object { Some(*sym) } else { None })
    }

    /// Goes once through the function, and says whether the result is consistent.
    fn propagate(&mut self, func: &Func, cfg: &Cfg) -> bool {
        let mut is_consistent = true;
        for &block in cfg.order() {
            let data = &func.blocks[block];
            for quad in &data.quads {
                let object = match quad.op {
                    Op::Copy(value) => self.of(value),
                    Op::Unary(UnOp::Restrict, _) if let Some(dest) = quad.dest => {
                        Object::Restricted(dest)
                    }
                    Op::Call(ref call)
                        if let Some(dest) = quad.dest
                            && let Some(Library::Allocator(_)) = self.facts.library(call) =>
                    {
                        Object::Allocated(dest)
                    }
                    Op::Binary { op: BinOp::Add, left, right, .. } => {
                        match (self.of(left), self.of(right)) {
                            (object, Object::Unknown) | (Object::Unknown, object) => object,
                            _ => Object::Unknown,
                        }
                    }
                    _ => continue,
                };
                if let Some(dest) = quad.dest {
                    self.of_temp[dest] = Some(object);
                }
            }
            for edge in data.exit.edges() {
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    let (assumed, object) = (self.of_temp[param], self.of(arg));
                    let merged = Some(if assumed.is_none_or(|assumed| assumed == object) {
                        object
                    } else {
                        Object::Unknown
                    });
                    is_consistent &=
                        merged == assumed || cfg.position(edge.to) > cfg.position(block);
                    self.of_temp[param] = merged;
                }
            }
        }
        is_consistent
    }

    fn find_escapes(&mut self, func: &Func) {
        let mut escaped = FxHashSet::default();
        let mut flows = |value: Operand, into: Option<Temp>| {
            let object = self.of(value);
            if object != Object::Unknown && into.is_none_or(|temp| self.of(temp.into()) != object) {
                escaped.insert(object);
            }
        };
        for block in func.blocks.values() {
            for quad in &block.quads {
                match &quad.op {
                    Op::Load(_)
                    | Op::Compare(_)
                    | Op::CopyMemory { .. }
                    | Op::FillMemory { .. } => {}
                    Op::Store(_, value) => flows(*value, None),
                    op => op.for_each_operand(|operand| flows(operand, quad.dest)),
                }
            }
            if let Exit::Return(Some(value)) = block.exit {
                flows(value, None);
            }
            for edge in block.exit.edges() {
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    flows(arg, Some(param));
                }
            }
        }
        self.escaped = escaped;
    }

    /// As integers, `(other - array) + &array[i]` is an address in `other`. So once an object's
    /// address has been subtracted from a foreign one, which also makes it escape, no sum is known
    /// to stay inside it.
    fn forget_cancelled(&mut self, func: &Func) {
        let subtracted = func.quads().filter_map(|quad| match quad.op {
            Op::Binary { op: BinOp::Sub, left, right, .. } if self.of(left) != self.of(right) => {
                Some(self.of(right))
            }
            Op::Unary(UnOp::Neg, value) => Some(self.of(value)),
            _ => None,
        });
        let cancelled: FxHashSet<Object> =
            subtracted.filter(|&object| object != Object::Unknown).collect();
        if !cancelled.is_empty() {
            for object in self.of_temp.values_mut() {
                object.take_if(|object| cancelled.contains(object));
            }
        }
    }
}
