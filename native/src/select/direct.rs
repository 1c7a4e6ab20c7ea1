//! Keeps small aggregates out of memory, where a slot is only filled to be sent, or only received
//! to be read.
//!
//! Such a slot is left with one access for each register that carries it, and selection takes the
//! values of those accesses for the registers themselves. Costs O(quads).

use rustc_hash::FxHashSet;
use svc_ir::flow::Cfg;
use svc_ir::{
    Access, BinOp, Block, Builder, Exit, Func, Loc, Mode, Op, Operand, Quad, Slot, Table, Temp, Ty,
    Width,
};

use super::FrameNeeds;
use super::calls::carried_as;
use crate::convention::{Carrier, Convention, Part, Passing};
use crate::target::Isa;

/// What has been seen of a slot, in reverse postorder.
#[derive(Clone)]
enum Life {
    Unseen,
    Filling(Block, Vec<Access>),
    Sent(Vec<Part>),
    /// It may be read in this block; a parameter, in any.
    Received(Option<Block>, Vec<Part>),
    InMemory,
}

/// Gives the slots that stand for registers. `homes` are those of the parameters.
pub(super) fn bypass_memory<I: Isa>(
    func: &mut Func,
    frame: &FrameNeeds,
    own: &Convention,
    homes: &[Option<Slot>],
) -> FxHashSet<Slot> {
    let lives = survey::<I>(func, frame, own, homes);
    let is_direct = |slot: &Slot| matches!(lives[*slot], Life::Sent(_) | Life::Received(..));
    let direct: FxHashSet<Slot> = lives.indices().filter(is_direct).collect();
    if direct.is_empty() {
        return direct;
    }
    let (temps, words) = (&mut func.temps, lives.table(Vec::new()));
    let mut rewriter =
        Rewriter { lives: &lives, words, temps, quads: Vec::new(), loc: Loc::default() };
    for &home in homes.iter().flatten() {
        rewriter.hand_over(home.into());
    }
    for block in func.blocks.values_mut() {
        for quad in std::mem::take(&mut block.quads) {
            rewriter.rewrite(quad);
        }
        block.exit.for_each_own_operand(|result| rewriter.hand_over(result));
        block.quads = std::mem::take(&mut rewriter.quads);
    }
    direct
}

fn survey<I: Isa>(
    func: &Func,
    frame: &FrameNeeds,
    own: &Convention,
    homes: &[Option<Slot>],
) -> Table<Slot, Life> {
    let mut lives = Lives(frame.slots.table(Life::Unseen));
    // The caller has filled it, so the stores here are not all that it holds.
    lives.lose(frame.incoming.into());
    for (home, passing) in homes.iter().zip(&own.params) {
        if let &Some(home) = home {
            lives.receive(home.into(), None, Some(passing));
        }
    }
    for &block in Cfg::new(func).order() {
        let data = &func.blocks[block];
        for quad in &data.quads {
            match &quad.op {
                Op::Load(access) | Op::Store(access, _) if access.width.ty().is_vector() => {
                    lives.lose(access.base);
                }
                Op::Load(access) => lives.load(block, access),
                Op::Store(access, value) => {
                    lives.store(block, access);
                    lives.lose(*value);
                }
                Op::Call(call) if call.signature.has_aggregate() => {
                    let convention = I::convention(&call.signature);
                    for ((&arg, passed), passing) in
                        call.args.iter().zip(&call.signature.params).zip(&convention.params)
                    {
                        lives.send(arg, block, passed.layout().and(Some(passing)));
                    }
                    if let Some(into) = call.into {
                        lives.receive(into, Some(block), convention.result.as_ref());
                    }
                    lives.lose(call.callee);
                }
                op => op.for_each_operand(|operand| lives.lose(operand)),
            }
        }
        match (&data.exit, func.signature.result.as_ref().and_then(|result| result.layout())) {
            (&Exit::Return(Some(result)), Some(_)) => {
                lives.send(result, block, own.result.as_ref());
            }
            (exit, _) => exit.for_each_operand(|operand| lives.lose(operand)),
        }
    }
    lives.0
}

struct Lives(Table<Slot, Life>);

impl Lives {
    /// Moves a slot on to its next state or, without one, to memory.
    fn advance(&mut self, address: Operand, next: impl FnOnce(Life) -> Option<Life>) {
        if let Operand::Slot(slot, _) = address {
            self.0[slot] = next(std::mem::replace(&mut self.0[slot], Life::InMemory))
                .unwrap_or(Life::InMemory);
        }
    }

    fn lose(&mut self, address: Operand) {
        self.advance(address, |_| None);
    }

    fn store(&mut self, block: Block, access: &Access) {
        const MOST_STORES: usize = 16;
        self.advance(access.base, |life| match life {
            Life::Unseen => Some(Life::Filling(block, vec![*access])),
            Life::Filling(home, mut stores) if home == block && stores.len() < MOST_STORES => {
                let is_apart = |other: &Access| {
                    bytes(other).end <= bytes(access).start
                        || bytes(access).end <= bytes(other).start
                };
                if !stores.iter().all(is_apart) {
                    return None;
                }
                stores.push(*access);
                Some(Life::Filling(home, stores))
            }
            _ => None,
        });
    }

    fn send(&mut self, address: Operand, block: Block, passing: Option<&Passing>) {
        self.advance(address, |life| {
            let Life::Filling(home, stores) = life else { return None };
            let parts = register_parts(address, passing?)?;
            let are_in_parts = stores.iter().all(|store| part_of(&parts, store).is_some());
            if home == block && are_in_parts { Some(Life::Sent(parts)) } else { None }
        });
    }

    fn receive(&mut self, address: Operand, block: Option<Block>, passing: Option<&Passing>) {
        self.advance(address, |life| {
            let Life::Unseen = life else { return None };
            Some(Life::Received(block, register_parts(address, passing?)?))
        });
    }

    fn load(&mut self, block: Block, access: &Access) {
        self.advance(access.base, |life| {
            let Life::Received(home, parts) = &life else { return None };
            (home.is_none_or(|home| home == block) && part_of(parts, access).is_some())
                .then_some(life)
        });
    }
}

/// The parts of a whole slot, if each is a value in a register.
fn register_parts(address: Operand, passing: &Passing) -> Option<Vec<Part>> {
    let (Operand::Slot(_, 0), Passing::Parts(parts)) = (address, passing) else { return None };
    parts
        .iter()
        .all(|part| part.size <= 8 && matches!(part.carrier, Carrier::Reg(_)))
        .then(|| parts.clone())
}

/// The bytes of its slot that an access touches.
fn bytes(access: &Access) -> std::ops::Range<i64> {
    let displacement =
        if let Operand::Slot(_, displacement) = access.base { displacement } else { 0 };
    let start = i64::from(displacement) + i64::from(access.offset);
    start..start + i64::from(access.width.bytes())
}

/// The position of the part that holds all of a plain access, and the access's first bit within it.
fn part_of(parts: &[Part], access: &Access) -> Option<(usize, i32)> {
    if access.mode != Mode::Plain {
        return None;
    }
    let bytes = bytes(access);
    let at = parts.iter().position(|part| {
        i64::from(part.offset) <= bytes.start && bytes.end <= (part.offset + part.size).into()
    })?;
    Some((at, 8 * (bytes.start as i32 - parts[at].offset as i32)))
}

struct Rewriter<'a> {
    lives: &'a Table<Slot, Life>,
    /// The value so far of each part of each slot.
    words: Table<Slot, Vec<Option<Operand>>>,
    temps: &'a mut Table<Temp, Ty>,
    quads: Vec<Quad>,
    loc: Loc,
}

impl<'a> Rewriter<'a> {
    fn parts(&self, address: Operand) -> Option<(Slot, &'a [Part])> {
        let Operand::Slot(slot, _) = address else { return None };
        let (Life::Sent(parts) | Life::Received(_, parts)) = &self.lives[slot] else { return None };
        Some((slot, parts))
    }

    fn rewrite(&mut self, quad: Quad) {
        self.loc = quad.loc;
        match &quad.op {
            Op::Load(access) | Op::Store(access, _)
                if let Some((slot, parts)) = self.parts(access.base)
                    && let Some((at, shift)) = part_of(parts, access) =>
            {
                self.words[slot].resize(parts.len(), None);
                match (&quad.op, self.words[slot][at], quad.dest) {
                    (&Op::Store(_, value), word, _) => {
                        self.words[slot][at] =
                            Some(self.inserted(word, parts[at], shift, access.width, value));
                    }
                    (_, Some(word), Some(dest)) => self.extract(dest, word, shift, access.width),
                    _ => {}
                }
            }
            Op::Call(call) => {
                let into = call.into;
                for &arg in &call.args {
                    self.hand_over(arg);
                }
                self.quads.push(quad);
                if let Some(into) = into {
                    self.hand_over(into);
                }
            }
            _ => self.quads.push(quad),
        }
    }

    /// Adds the accesses that stand for a slot's registers. They are volatile, so that no
    /// instruction absorbs them.
    fn hand_over(&mut self, address: Operand) {
        let Some((slot, parts)) = self.parts(address) else { return };
        self.words[slot].resize(parts.len(), None);
        for (at, &Part { offset, size, carrier }) in parts.iter().enumerate() {
            let access = |ty: Ty| Access {
                base: address,
                offset: offset as i32,
                width: ty.width(),
                kind: None,
                mode: Mode::Volatile,
            };
            match (&self.lives[slot], carrier) {
                (Life::Received(..), Carrier::Reg(reg)) => {
                    let ty = if reg.is_float() { carried_as(reg, size) } else { Ty::I64 };
                    self.words[slot][at] = Some(self.builder().value(ty, Op::Load(access(ty))));
                }
                _ => {
                    let word = self.words[slot][at].unwrap_or(Operand::zero(integer_of(size)));
                    let store = Op::Store(access(word.ty(self.temps)), word);
                    self.builder().push(None, store);
                }
            }
        }
    }

    fn inserted(
        &mut self,
        word: Option<Operand>,
        part: Part,
        shift: i32,
        width: Width,
        value: Operand,
    ) -> Operand {
        if width.is_float() && width.bytes() == part.size {
            return value;
        }
        let mut builder = self.builder();
        let mut bits = builder.reinterpret(value, integer_of(part.size));
        if width.bytes() < part.size {
            bits = builder.with_constant(bits, BinOp::And, (1 << (8 * width.bytes())) - 1);
        }
        if shift > 0 {
            bits = builder.with_constant(bits, BinOp::Shl, shift.into());
        }
        match word {
            Some(word) => builder.binary(word, BinOp::Or, bits),
            None => bits,
        }
    }

    fn extract(&mut self, dest: Temp, mut word: Operand, shift: i32, width: Width) {
        let mut builder = self.builder();
        if shift > 0 {
            let bits = builder.reinterpret(word, Ty::I64);
            word = builder.with_constant(bits, BinOp::UShr, shift.into());
        }
        let loaded = builder.as_loaded(word, width, builder.temps[dest]);
        builder.push(Some(dest), Op::Copy(loaded));
    }

    fn builder(&mut self) -> Builder<'_> {
        Builder { temps: self.temps, quads: &mut self.quads, loc: self.loc }
    }
}

fn integer_of(size: u32) -> Ty {
    if size <= 4 { Ty::I32 } else { Ty::I64 }
}
