//! Carries out each access to memory, and the same access to its shadow.

use svc_check::Kind;
use svc_check::protocol::Check;
use svc_ir::{Access, Asm, BinOp, Cond, Intrinsic, Op, Operand, Temp, Test, Ty, Width};

use super::Rewriter;
use super::emit::{Address, long};
use super::pointers::{Reached, Request};
use super::unset::{shadow_type, shadow_width};

fn request(access: Access, is_write: bool) -> Request {
    Request {
        address: access.base,
        offset: access.offset.into(),
        size: access.width.bytes().into(),
        is_write,
    }
}

/// The one access that moves so many bytes, which the optimizer can see through.
fn single_width(size: u64) -> Option<Width> {
    matches!(size, 1 | 2 | 4 | 8).then(|| Width::int(size as u32, false))
}

impl Rewriter<'_> {
    pub(super) fn rewrite_load(&mut self, dest: Option<Temp>, access: Access) {
        let reached = self.reach(request(access, false));
        let plain = self.access(reached.data, access.width);
        self.push(dest, Op::Load(Access { mode: access.mode, ..plain }));
        if let Some(dest) = dest {
            self.facts[dest].shadow =
                Some(self.load_shadow(reached, access.width, self.func.temps[dest]));
            self.facts[dest].bits =
                Some(8 * access.width.bytes() + u32::from(!access.width.is_signed()));
        }
    }

    fn load_shadow(&mut self, reached: Reached, width: Width, ty: Ty) -> Operand {
        if reached.is_constant || !self.checks(Kind::Uninitialized) {
            return Operand::zero(shadow_type(ty));
        }
        self.load(reached.shadow, shadow_width(width), shadow_type(ty))
    }

    pub(super) fn rewrite_store(&mut self, access: Access, value: Operand) {
        let stored = self.value(value);
        let reached = self.reach(request(access, true));
        let plain = self.access(reached.data, access.width);
        self.push(None, Op::Store(Access { mode: access.mode, ..plain }, stored));
        self.store_shadow(reached.shadow, access.width, self.shadow(value));
    }

    pub(super) fn store_shadow(&mut self, address: Address, width: Width, shadow: Operand) {
        if self.checks(Kind::Uninitialized) {
            self.store(address, shadow_width(width), shadow);
        }
    }

    pub(super) fn rewrite_copy(&mut self, to: Operand, from: Operand, size: u64) {
        let (from, to) =
            (self.reach(Request::read(from, size)), self.reach(Request::write(to, size)));
        let is_apart = (to.root.is_some() && from.root.is_some() && to.root != from.root)
            || self.is_private(to)
            || self.is_private(from);
        if self.checks(Kind::Overlap) && !is_apart {
            self.forbid_overlap(to.data, from.data, size);
        }
        self.copy(to.data, from.data, size);
        self.copy_shadow(to.shadow, from.shadow, size);
    }

    /// Whether it is in a slot that the source has no name for.
    fn is_private(&self, reached: Reached) -> bool {
        matches!(reached.root, Some(Operand::Slot(slot, _)) if self.func.slots[slot].name.is_none())
    }

    /// A copy of an object onto itself is allowed.
    fn forbid_overlap(&mut self, to: Address, from: Address, size: u64) {
        let (to, from) = (self.operand(to), self.operand(from));
        let distance = self.binary(to, BinOp::Sub, from);
        let shifted = self.binary(distance, BinOp::Add, long(size.saturating_sub(1)));
        self.rarely(&[Test::new(shifted, Cond::ULt, long((2 * size).saturating_sub(1)))], |this| {
            this.rarely(&[this.is_not_zero(distance)], |this| {
                this.fail(Check::Overlap, long(size), [to, from]);
            });
        });
    }

    pub(super) fn copy(&mut self, to: Address, from: Address, size: u64) {
        if let Some(width) = single_width(size) {
            let value = self.load(from, width, width.ty());
            self.store(to, width, value);
        } else if size > 0 {
            let (to, from) = (self.operand(to), self.operand(from));
            self.push(None, Op::CopyMemory { to, from, size });
        }
    }

    pub(super) fn copy_shadow(&mut self, to: Address, from: Address, size: u64) {
        if self.checks(Kind::Uninitialized) {
            self.copy(to, from, size);
        }
    }

    pub(super) fn rewrite_fill(&mut self, to: Operand, byte: u8, size: u64) {
        let to = self.reach(Request::write(to, size));
        self.fill(to.data, byte, size);
        self.fill_shadow(to.shadow, 0, size);
    }

    pub(super) fn fill(&mut self, to: Address, byte: u8, size: u64) {
        if let Some(width) = single_width(size) {
            self.store(to, width, Operand::from_bits(width.ty(), i64::from_le_bytes([byte; 8])));
        } else if size > 0 {
            let to = self.operand(to);
            self.push(None, Op::FillMemory { to, byte, size });
        }
    }

    pub(super) fn fill_shadow(&mut self, to: Address, byte: u8, size: u64) {
        if self.checks(Kind::Uninitialized) {
            self.fill(to, byte, size);
        }
    }

    /// What an atomic operation stores counts as set.
    pub(super) fn rewrite_atomic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        mut args: Vec<Operand>,
    ) {
        for arg in &mut args[1..] {
            *arg = self.value(*arg);
        }
        let reached = self.reach(Request::write(args[0], width.bytes().into()));
        args[0] = self.operand(reached.data);
        self.push(dest, Op::Intrinsic(intrinsic, width, args));
        if let Some(dest) = dest {
            self.facts[dest].shadow = Some(self.load_shadow(reached, width, width.ty()));
        }
        self.fill_shadow(reached.shadow, 0, width.bytes().into());
    }

    /// The VM only has `asm` without instructions. Its outputs count as set.
    pub(super) fn rewrite_asm(&mut self, mut asm: Asm) {
        for operand in &mut asm.operands {
            if !operand.indirect {
                operand.value = self.value(operand.value);
                continue;
            }
            // One that stays in memory may be smaller than its width says, and is not touched.
            let size = if operand.constraint.contains('m') {
                0
            } else if operand.is_wide {
                16
            } else {
                operand.width.bytes().into()
            };
            let is_write = operand.constraint.starts_with(['=', '+']);
            let reached = self.reach(Request { is_write, ..Request::read(operand.value, size) });
            operand.value = self.operand(reached.data);
            self.fill_shadow(reached.shadow, 0, if is_write { size } else { 0 });
        }
        self.push(None, Op::Asm(Box::new(asm)));
    }
}
