//! How nested functions reach the variables around them.
//!
//! The environment is an array with the address of each variable that any of them uses. A function
//! with nested ones keeps a copy of the one that it was given, with its own variables filled in.

use rustc_hash::FxHashMap;
use svc_ir::{Mode, Op, Operand, SlotData, Temp, Ty, Width};

use super::Lowerer;
use super::place::Place;
use crate::hir::Local;

pub struct Environment {
    pub address: Operand,
    offsets: FxHashMap<Local, u32>,
}

impl Lowerer<'_, '_> {
    /// `chain` is the hidden parameter.
    pub(super) fn begin_environment(&mut self, chain: Option<Temp>) {
        let source = self.source;
        if source.frame.chained.is_empty() || (chain.is_none() && !source.encloses) {
            return;
        }
        let captured = source.frame.locals.iter().filter(|(_, data)| data.is_captured.get());
        let captured: Vec<Local> = captured.map(|(local, _)| local).collect();
        let size = 8 * captured.len() as u64;
        let address = match chain {
            Some(chain) if !source.encloses => chain.into(),
            _ => Operand::from(self.func.slots.push(SlotData { size, align: 8, name: None })),
        };
        if let Some(chain) = chain.filter(|_| source.encloses) {
            self.copy(address.into(), chain.into(), size);
        }
        let offsets = captured.iter().copied().zip((0..).step_by(8)).collect();
        self.environment = Some(Environment { address, offsets });
        for local in captured {
            let data = &source.frame.locals[local];
            if data.owner == source.owner && !self.types.has_variable_size(data.ty) {
                self.publish(local);
            }
        }
    }

    /// Puts the address of one of this function's variables in the environment, if it belongs
    /// there.
    pub(super) fn publish(&mut self, local: Local) {
        if let Some((environment, offset)) = self.entry_of(local)
            && let Place::Memory(address) = self.home(local)
        {
            let entry = self.access(environment.into(), offset, Width::I64, Mode::Plain);
            let address = self.operand_of(address);
            self.push(None, Op::Store(entry, address));
        }
    }

    /// Where a variable of a function around this one is.
    pub(super) fn captured_home(&mut self, local: Local) -> Place {
        let (environment, offset) = self.entry_of(local).expect("the checker noted the capture");
        let entry = self.access(environment.into(), offset, Width::I64, Mode::Plain);
        Place::Memory(self.emit(Ty::I64, Op::Load(entry)).into())
    }

    fn entry_of(&self, local: Local) -> Option<(Operand, u32)> {
        let environment = self.environment.as_ref()?;
        Some((environment.address, *environment.offsets.get(&local)?))
    }

    /// The hidden first argument of a call of `callee`, if it takes one.
    pub(super) fn chain_for(&self, callee: &crate::hir::Expr) -> Option<Operand> {
        callee.as_callee().filter(|&sym| self.source.frame.is_chained(sym))?;
        self.environment.as_ref().map(|environment| environment.address)
    }
}
