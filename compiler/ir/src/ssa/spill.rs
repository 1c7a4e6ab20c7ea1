//! Moves temporaries to stack slots, as a simple compiler keeps every variable.
//!
//! Each assignment becomes a store and each read a load, through new temporaries that are assigned
//! once and never leave their block. Costs O(quads).

use crate::{Access, Func, Loc, Op, Operand, Quad, Slot, SlotData, Table, Temp, Ty};

/// Gives each of `temps` a slot. They need not be in SSA form, and nothing mentions them afterwards.
pub fn spill(func: &mut Func, temps: &[Temp]) {
    if temps.is_empty() {
        return;
    }
    let mut homes = func.temps.table(None);
    for &temp in temps {
        let size = func.temps[temp].bytes();
        let name = func.names.remove(&temp);
        let slot = func.slots.push(SlotData { size: size.into(), align: size, name });
        homes[temp] = Some(Home { slot, known: None });
    }
    let mut spiller = Spiller { homes, temps: &mut func.temps, quads: Vec::new(), stretch: 0 };
    for block in func.blocks.values_mut() {
        spiller.stretch += 1;
        for param in &mut block.params {
            let variable = *param;
            if spiller.is_spilled(variable) {
                *param = spiller.temps.push(spiller.temps[variable]);
                spiller.store(variable, Operand::Temp(*param), Loc::default());
            }
        }
        for quad in block.quads.drain(..) {
            spiller.rewrite(quad);
        }
        block.exit.for_each_operand_mut(|operand| spiller.load(operand, block.exit_loc));
        block.quads.append(&mut spiller.quads);
    }
}

#[derive(Clone, Copy)]
struct Home {
    slot: Slot,
    /// An operand with the value that the slot holds, and the stretch in which that is so.
    known: Option<(u32, Operand)>,
}

struct Spiller<'a> {
    homes: Table<Temp, Option<Home>>,
    temps: &'a mut Table<Temp, Ty>,
    /// The new quads of the current block.
    quads: Vec<Quad>,
    /// Counts the stretches of code within which a value is loaded only once. One ends with its
    /// block, and at a call, across which the value would have to be saved a second time.
    stretch: u32,
}

impl Spiller<'_> {
    fn is_spilled(&self, temp: Temp) -> bool {
        self.homes[temp].is_some()
    }

    fn rewrite(&mut self, mut quad: Quad) {
        let loc = quad.loc;
        quad.op.for_each_operand_mut(|operand| self.load(operand, loc));
        if let Op::Call(_) = quad.op {
            self.stretch += 1;
        }
        let Some(variable) = quad.dest.filter(|&dest| self.is_spilled(dest)) else {
            return self.quads.push(quad);
        };
        match quad.op {
            Op::Copy(constant) if constant.as_temp().is_none() => {
                self.store(variable, constant, loc);
            }
            _ => {
                let value = self.temps.push(self.temps[variable]);
                self.quads.push(Quad { dest: Some(value), ..quad });
                self.store(variable, value.into(), loc);
            }
        }
    }

    fn store(&mut self, variable: Temp, value: Operand, loc: Loc) {
        let Some(home) = &mut self.homes[variable] else { return };
        let access = Access::plain(home.slot.into(), 0, self.temps[variable].width());
        self.quads.push(Quad { dest: None, op: Op::Store(access, value), loc });
        home.known = Some((self.stretch, value));
    }

    /// Replaces an operand that was spilled by its value.
    #[inline]
    fn load(&mut self, operand: &mut Operand, loc: Loc) {
        let Operand::Temp(variable) = *operand else { return };
        let Some(home) = &mut self.homes[variable] else { return };
        *operand = match home.known {
            Some((stretch, value)) if stretch == self.stretch => value,
            _ => {
                let ty = self.temps[variable];
                let value = self.temps.push(ty);
                let access = Access::plain(home.slot.into(), 0, ty.width());
                self.quads.push(Quad { dest: Some(value), op: Op::Load(access), loc });
                home.known = Some((self.stretch, value.into()));
                value.into()
            }
        };
    }
}
