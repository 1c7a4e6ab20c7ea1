//! Whether two accesses can touch the same memory. Types play a part only in a unit that was compiled
//! with `-fstrict-aliasing`.

use svc_ir::flow::Cfg;
use svc_ir::{Access, AccessKind, Block, Func, Intrinsic, Mode, Op, Operand};

use super::library::Library;
use super::objects::{Object, Objects};
use crate::context::{Context, Effect};

/// `size` bytes at `base + offset`. A symbol or slot in `base` has no offset of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region {
    pub base: Operand,
    pub offset: i64,
    pub size: i64,
    pub kind: Option<AccessKind>,
}

impl Region {
    /// The size of a region whose end is not known.
    const UNBOUNDED: u64 = 1 << 48;

    pub fn new(address: Operand, size: u64) -> Region {
        let (base, offset) = match address {
            Operand::Sym(sym, offset) => (sym.into(), offset),
            Operand::Slot(slot, offset) => (slot.into(), offset),
            _ => (address, 0),
        };
        Region { base, offset: offset.into(), size: size as i64, kind: None }
    }

    pub fn of(access: &Access) -> Region {
        let region = Region::new(access.base, access.width.bytes().into());
        Region { offset: region.offset + i64::from(access.offset), kind: access.kind, ..region }
    }

    /// Whatever an access through `base` may touch on any trip of a loop that changes `base`.
    pub fn anywhere_near(base: Operand) -> Region {
        Region { offset: -(Region::UNBOUNDED as i64) / 2, ..Region::new(base, Region::UNBOUNDED) }
    }

    pub fn end(self) -> i64 {
        self.offset + self.size
    }

    fn has_other_kind(self, other: Region) -> bool {
        self.kind.is_some() && other.kind.is_some() && self.kind != other.kind
    }

    /// Whether the two certainly share a byte.
    pub fn overlaps(self, other: Region) -> bool {
        self.base == other.base && self.offset < other.end() && other.offset < self.end()
    }

    pub fn covers(self, inner: Region) -> bool {
        self.base == inner.base && self.offset <= inner.offset && inner.end() <= self.end()
    }
}

/// The memory that a quad may read, or may write.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    Nothing,
    Region(Region),
    /// All but the slots that do not escape, and those too in a function that calls `setjmp`.
    Shared,
}

pub struct Aliases<'a> {
    context: &'a Context<'a>,
    pub objects: Objects<'a>,
    /// A variable must be read anew after `setjmp`: the temporary that was stored to it may have
    /// changed since.
    calls_setjmp: bool,
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Func, cfg: &Cfg, context: &'a Context) -> Aliases<'a> {
        Aliases {
            context,
            objects: Objects::new(context.module, context.facts, func, cfg),
            calls_setjmp: func.calls_setjmp(),
        }
    }

    pub fn writes(&self, op: &Op) -> Reach {
        match op {
            Op::Load(access) | Op::Store(access, _)
                if access.mode == Mode::Atomic && !self.is_private(access.base) =>
            {
                Reach::Shared
            }
            Op::Store(access, _) => Reach::Region(Region::of(access)),
            Op::Intrinsic(Intrinsic::Prefetch, ..) => Reach::Nothing,
            Op::CopyMemory { to, size, .. } | Op::FillMemory { to, size, .. } => {
                Reach::Region(Region::new(*to, *size))
            }
            Op::Call(call) => match self.context.library(call) {
                Some(Library::Memcpy | Library::Memmove | Library::Memset) => {
                    Reach::Region(Region::new(call.args[0], Region::UNBOUNDED))
                }
                _ if self.context.effect(call) == Effect::Writes => Reach::Shared,
                _ => Reach::Nothing,
            },
            Op::VaArg(_) | Op::Intrinsic(..) | Op::Asm(_) if !op.is_pure() => Reach::Shared,
            _ => Reach::Nothing,
        }
    }

    pub fn reads(&self, op: &Op) -> Reach {
        match op {
            Op::Load(access) | Op::Store(access, _)
                if access.mode == Mode::Atomic && !self.is_private(access.base) =>
            {
                Reach::Shared
            }
            Op::Load(access) => Reach::Region(Region::of(access)),
            Op::CopyMemory { from, size, .. } => Reach::Region(Region::new(*from, *size)),
            Op::Call(_) | Op::VaArg(_) | Op::Intrinsic(..) | Op::Asm(_) if !op.is_pure() => {
                Reach::Shared
            }
            _ => Reach::Nothing,
        }
    }

    /// Everything that some blocks may write, or `None` if that is too much to search for each
    /// load.
    pub fn writes_in(
        &self,
        func: &Func,
        blocks: impl Iterator<Item = Block>,
    ) -> Option<Vec<Reach>> {
        const MOST_WRITES: usize = 96;
        const MOST_BLOCKS: usize = 400;
        let mut writes = Vec::new();
        for (count, block) in blocks.enumerate() {
            for quad in &func.blocks[block].quads {
                let reach = self.writes(&quad.op);
                if reach != Reach::Nothing && !writes.contains(&reach) {
                    writes.push(reach);
                }
                if writes.len() > MOST_WRITES {
                    return None;
                }
            }
            if count > MOST_BLOCKS {
                return None;
            }
        }
        Some(writes)
    }

    /// Whether a write to `reach` may change `region`.
    pub fn changes(&self, reach: Reach, region: Region) -> bool {
        self.touches(reach, region) && !self.is_constant(region.base)
    }

    pub fn touches(&self, reach: Reach, region: Region) -> bool {
        match reach {
            Reach::Nothing => false,
            Reach::Shared => self.calls_setjmp || !self.is_private(region.base),
            Reach::Region(other) if other.base == region.base => other.overlaps(region),
            Reach::Region(other) => {
                match (self.objects.of(other.base), self.objects.of(region.base)) {
                    (one, another) if one == another && one != Object::Unknown => true,
                    _ if other.has_other_kind(region) => false,
                    (Object::Unknown, object) | (object, Object::Unknown) => self.escapes(object),
                    _ => false,
                }
            }
        }
    }

    pub fn is_constant(&self, address: Operand) -> bool {
        matches!(self.objects.of(address), Object::Global(sym) if self.context.constant_data(sym).is_some())
    }

    /// Whether `address` is in a slot that only this function's own accesses reach.
    pub fn is_private(&self, address: Operand) -> bool {
        let object = self.objects.of(address);
        matches!(object, Object::Slot(_)) && !self.escapes(object)
    }

    fn escapes(&self, object: Object) -> bool {
        match object {
            Object::Unknown => true,
            Object::Global(sym) if self.context.facts.escapes[sym] => true,
            _ => self.objects.escapes(object),
        }
    }

    /// Whether `region` certainly exists, so that it can be read on a guess.
    pub fn is_allocated(&self, func: &Func, region: Region) -> bool {
        let size = match region.base {
            Operand::Slot(slot, _) => Some(func.slots[slot].size),
            Operand::Sym(sym, _) => {
                self.context.module.symbols[sym].as_data().map(|data| data.size)
            }
            _ => None,
        };
        size.is_some_and(|size| Region::new(region.base, size).covers(region))
    }
}
