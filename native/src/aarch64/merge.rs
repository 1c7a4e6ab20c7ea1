//! Makes one instruction of two that are near each other: of two neighbouring accesses, or of an
//! access and a step of its base. Costs O(items).

use svc_ir::{Effort, Mode, Op};
use svc_isa::aarch64::{Access, Address, Alu, Inst, SP, Size};
use svc_isa::{Operands, Reg};

use super::Writer;
use crate::output::Item;

/// How many instructions ahead a partner is looked for.
const WINDOW: usize = 10;

pub(super) fn run(writer: &mut Writer) {
    let func = writer.func();
    if func.effort == Effort::Quick {
        return;
    }
    // An instruction does not say whether its access is volatile, and one that is must stay whole.
    let is_volatile = |op: &Op| match op {
        Op::Load(access) | Op::Store(access, _) => access.mode == Mode::Volatile,
        _ => false,
    };
    let may_pair = !func.quads().any(|quad| is_volatile(&quad.op));

    let mut items: Vec<Option<Item<Inst>>> =
        std::mem::take(&mut writer.items).into_iter().map(Some).collect();
    for position in 0..items.len() {
        // A pair may still take in a step.
        while let Some(merged) = find_partner(&items, position, may_pair) {
            items[merged.gone] = None;
            items[merged.kept] = Some(Item::Inst(merged.inst));
        }
    }
    writer.items = items.into_iter().flatten().collect();
}

/// The positions of two instructions, and what takes the place of one.
struct Merged {
    inst: Inst,
    kept: usize,
    gone: usize,
}

/// What the instructions between two others do.
#[derive(Default)]
struct Between {
    read: u64,
    written: u64,
    loads: bool,
    stores: bool,
}

impl Operands<Reg> for Between {
    type Reg = Reg;

    fn register(&mut self, reg: Reg, access: svc_isa::Access) -> Reg {
        self.implicit(reg, access);
        reg
    }

    fn implicit(&mut self, reg: Reg, access: svc_isa::Access) {
        match access {
            svc_isa::Access::Read => self.read |= reg.bit(),
            _ => self.written |= reg.bit(),
        }
    }
}

impl Between {
    fn changes(&self, reg: Reg) -> bool {
        self.written & reg.bit() != 0
    }

    fn touches(&self, reg: Reg) -> bool {
        (self.read | self.written) & reg.bit() != 0
    }
}

fn find_partner(items: &[Option<Item<Inst>>], position: usize, may_pair: bool) -> Option<Merged> {
    let Some(Item::Inst(first)) = items[position] else { return None };
    if step_of(first).is_none() && place_of(first).is_none() {
        return None;
    }

    let (mut between, mut count) = (Between::default(), 0);
    for (later, item) in items.iter().enumerate().skip(position + 1) {
        let second = match item {
            None | Some(Item::Line { .. } | Item::Point(_)) => continue,
            &Some(Item::Inst(inst)) if count < WINDOW => inst,
            _ => return None,
        };
        if let Some(inst) = with_step(first, second, &between, true) {
            return Some(Merged { inst, kept: position, gone: later });
        }
        if let Some(inst) = with_step(second, first, &between, false) {
            return Some(Merged { inst, kept: later, gone: position });
        }
        if may_pair && let Some((inst, stays_first)) = paired(first, second, &between) {
            let (kept, gone) = if stays_first { (position, later) } else { (later, position) };
            return Some(Merged { inst, kept, gone });
        }
        match second {
            Inst::Access { op, .. } | Inst::Pair { op, .. } if op.is_load() => between.loads = true,
            Inst::Access { .. } | Inst::Pair { .. } => between.stores = true,
            Inst::Plain(_)
            | Inst::Ordered { .. }
            | Inst::StoreExclusive { .. }
            | Inst::LocateDynamically { .. }
            | Inst::Jump { .. }
            | Inst::Call { .. }
            | Inst::Indirect { .. } => return None,
            _ => {}
        }
        second.map(&mut between);
        count += 1;
    }
    None
}

/// The register that an instruction moves by a constant, and how far.
fn step_of(inst: Inst) -> Option<(Reg, i32)> {
    match inst {
        Inst::Immediate {
            op: op @ (Alu::Add | Alu::Sub),
            size: Size::Double,
            dest,
            source,
            value,
        } if dest == source && dest != SP => {
            Some((dest, if op == Alu::Add { value as i32 } else { -(value as i32) }))
        }
        _ => None,
    }
}

/// The base and the offset of an access.
fn place_of(inst: Inst) -> Option<(Reg, i32)> {
    match inst {
        Inst::Access { address: Address::Offset { base, offset }, .. }
        | Inst::Pair { address: Address::Offset { base, offset }, .. } => Some((base, offset)),
        _ => None,
    }
}

/// An access that also takes the step of its base, which comes after it or else before.
fn with_step(access: Inst, stepping: Inst, between: &Between, is_step_later: bool) -> Option<Inst> {
    let ((base, offset), (stepped, step)) = (place_of(access)?, step_of(stepping)?);
    if base != stepped || between.touches(base) {
        return None;
    }
    let address = match if is_step_later { offset } else { offset + step } {
        0 => Address::After { base, step },
        from_old_base if from_old_base == step => Address::Before { base, step },
        _ => return None,
    };
    match access {
        Inst::Access { op, reg, .. } if Access::fits_step(step) && reg != base => {
            Some(Inst::Access { op, reg, address })
        }
        Inst::Pair { op, first, second, .. }
            if op.fits_pair(step) && first != base && second != base =>
        {
            Some(Inst::Pair { op, first, second, address })
        }
        _ => None,
    }
}

/// One instruction for two accesses, and whether it belongs in the place of the first.
fn paired(first: Inst, second: Inst, between: &Between) -> Option<(Inst, bool)> {
    let (Inst::Access { op, reg: early, .. }, Inst::Access { op: other, reg: late, .. }) =
        (first, second)
    else {
        return None;
    };
    let ((base, early_offset), (other_base, late_offset)) = (place_of(first)?, place_of(second)?);
    let are_neighbours =
        op == other && base == other_base && (early_offset - late_offset).abs() == op.bytes();
    let offset = early_offset.min(late_offset);
    // A comparison counts as a change of register 31, which then only costs a pair.
    if !are_neighbours || !op.fits_pair(offset) || between.changes(base) || between.stores {
        return None;
    }
    let stays_first = if op.is_load() {
        if early == base || early == late || between.touches(late) {
            return None;
        }
        true
    } else if between.loads || (between.changes(early) && between.changes(late)) {
        return None;
    } else {
        between.changes(early)
    };
    let (first, second) = if early_offset < late_offset { (early, late) } else { (late, early) };
    Some((Inst::Pair { op, first, second, address: Address::at(base, offset) }, stays_first))
}
