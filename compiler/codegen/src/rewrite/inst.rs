//! One instruction: gives each operand a place, and rescues the values that are in its way.
//!
//! All that this takes is one set of simultaneous moves before the instruction.

use svc_ir::Temp;

use super::state::{Resident, Residents};
use super::{Birth, Gap, NEVER, Place, Rewriter, Transfer};
use crate::{Constraint, Inst, MachineOperand, Reg, RegSet, Role};

/// How many instructions ahead a borrower looks for registers that are about to be needed.
const LOOKAHEAD: usize = 6;

/// What has been decided about the registers at one instruction.
#[derive(Default)]
pub(super) struct Claims {
    pub position: usize,
    read: RegSet,
    read_late: RegSet,
    /// By definitions and clobbers.
    written: RegSet,
    written_early: RegSet,
    /// The values that are moved into registers first.
    arrivals: Residents,
    arriving: RegSet,
}

impl Claims {
    fn claim(&mut self, reg: Reg, role: Role) {
        match role {
            Role::Use => self.read |= reg,
            Role::LateUse => {
                self.read |= reg;
                self.read_late |= reg;
            }
            Role::Def => self.written |= reg,
            Role::EarlyDef => {
                self.written |= reg;
                self.written_early |= reg;
            }
        }
    }

    /// Has a value moved into a register before the instruction.
    pub fn bring(&mut self, value: Temp, reg: Reg) {
        self.arrivals.push(Resident { reg, value, is_stored: false });
        self.arriving |= reg;
    }

    /// The registers that an operand cannot be in, whatever they hold.
    fn barred(&self, role: Role) -> RegSet {
        match role {
            Role::Use => self.written_early,
            Role::LateUse => self.written,
            Role::Def => self.written | self.read_late,
            Role::EarlyDef => self.written | self.read,
        }
    }

    pub fn all(&self) -> RegSet {
        self.read | self.written | self.arriving
    }
}

impl Rewriter<'_> {
    /// Finds a place for each operand of the block's instruction at `position`.
    #[inline]
    pub(super) fn satisfy(&mut self, position: usize) -> Claims {
        let inst = self.body.blocks[self.block].insts[position];
        let operands = self.body.operand_positions(inst).zip(self.body.operands(inst));
        let mut claims =
            Claims { position, written: self.body.clobbers(inst), ..Claims::default() };
        for (at, operand) in operands.clone() {
            self.next_use[operand.value] = self.following_use[at];
            if let Constraint::Fixed(reg) = operand.constraint {
                self.place(at, reg, &mut claims);
            }
        }
        // Uses that are in a register keep it, before any other use is allowed to take one.
        let (mut has_unplaced_use, mut has_unplaced_def) = (false, false);
        for (at, &operand) in operands {
            if let Constraint::Fixed(_) = operand.constraint {
                continue;
            }
            if operand.role.is_def() {
                has_unplaced_def = true;
            } else if let Some(reg) = self.present_register(operand, &claims) {
                self.place(at, reg, &mut claims);
            } else {
                has_unplaced_use = true;
            }
        }
        if has_unplaced_use {
            self.place_rest(inst, |role| !role.is_def(), &mut claims);
        }
        if has_unplaced_def {
            self.place_rest(inst, Role::is_def, &mut claims);
        }
        self.rescue(inst, &mut claims);
        claims
    }

    /// Gives a register to each operand of a `wanted` role that needs one and has none yet.
    fn place_rest(&mut self, inst: Inst, wanted: impl Fn(Role) -> bool, claims: &mut Claims) {
        for (at, &operand) in self.body.operand_positions(inst).zip(self.body.operands(inst)) {
            if wanted(operand.role)
                && matches!(self.draft.places[at], Place::Memory(_))
                && !self.may_stay_in_memory(operand)
            {
                self.place(at, self.choose_register(inst, operand, claims), claims);
            }
        }
    }

    fn place(&mut self, at: usize, reg: Reg, claims: &mut Claims) {
        let MachineOperand { value, role, .. } = self.body.operands[at];
        self.draft.places[at] = Place::Reg(reg);
        claims.claim(reg, role);
        if !role.is_def() && !self.registers_after_moves(value, claims).contains(reg) {
            claims.bring(value, reg);
        }
    }

    /// The registers that will hold a value when the instruction starts.
    fn registers_after_moves(&self, value: Temp, claims: &Claims) -> RegSet {
        let mut registers = self.registers.holding(value) - claims.arriving;
        for arrival in &claims.arrivals {
            if arrival.value == value {
                registers |= arrival.reg;
            }
        }
        registers
    }

    /// The registers that will still hold it afterwards.
    fn surviving_registers(&self, value: Temp, claims: &Claims) -> RegSet {
        self.registers_after_moves(value, claims) - claims.written
    }

    fn present_register(&self, operand: MachineOperand, claims: &Claims) -> Option<Reg> {
        let present =
            self.registers_after_moves(operand.value, claims) - claims.barred(operand.role);
        let home = if present.len() > 1 { self.home(operand.value) } else { None };
        home.filter(|&home| present.contains(home)).or(present.first())
    }

    fn may_stay_in_memory(&self, operand: MachineOperand) -> bool {
        if operand.constraint != Constraint::Any {
            false
        } else if operand.role.is_def() {
            self.home(operand.value).is_none()
        } else {
            self.is_in_memory(operand.value)
        }
    }

    fn choose_register(&self, inst: Inst, operand: MachineOperand, claims: &Claims) -> Reg {
        let class = self.body.values[operand.value].class as usize;
        let mut open = self.allocatable[class] - claims.barred(operand.role);
        if !operand.role.is_def() {
            if let Some(reg) = self.present_register(operand, claims) {
                return reg;
            }
            open -= claims.read;
        }
        if let Some(home) = self.home(operand.value).filter(|&home| open.contains(home)) {
            return home;
        }
        if !(open & self.borrowable[class]).is_empty() {
            open = open & self.borrowable[class];
        }
        let mut free = open;
        for reg in (open & (self.registers.occupied() | claims.arriving)).iter() {
            if !self.is_vacant(reg, claims) {
                free -= reg;
            }
        }
        let tied = self.tied_register(inst, operand, free);
        let chosen = tied.or_else(|| self.least_wanted(free, claims.position));
        let victim = || open.iter().max_by_key(|&reg| self.dispensability(reg, claims));
        chosen
            .or_else(victim)
            .expect("an instruction has fewer operands than the machine has registers")
    }

    /// The register among `free` that would spare the instruction a copy of a tied operand.
    fn tied_register(&self, inst: Inst, operand: MachineOperand, free: RegSet) -> Option<Reg> {
        let operands = self.body.operands(inst);
        if operand.tied {
            return self.home(operands[0].value).filter(|&home| free.contains(home));
        }
        let tied = self
            .body
            .operand_positions(inst)
            .filter(|&at| self.body.operands[at].tied && operand == operands[0]);
        tied.map(|at| self.draft.places[at]).find_map(|place| match place {
            Place::Reg(reg) if free.contains(reg) => Some(reg),
            _ => None,
        })
    }

    /// The value that a register will hold when the instruction starts.
    fn holder_after_moves(&self, reg: Reg, claims: &Claims) -> Option<Temp> {
        let arrival = claims.arrivals.iter().find(|arrival| arrival.reg == reg);
        arrival.map(|arrival| arrival.value).or_else(|| self.registers.holder(reg))
    }

    /// Whether nothing that a register holds is needed after the instruction.
    fn is_vacant(&self, reg: Reg, claims: &Claims) -> bool {
        self.holder_after_moves(reg, claims).is_none_or(|value| self.next_use[value] == NEVER)
    }

    /// The register among `free` that the next few instructions leave alone longest.
    fn least_wanted(&self, mut free: RegSet, position: usize) -> Option<Reg> {
        for &inst in self.body.blocks[self.block].insts[position..].iter().take(LOOKAHEAD) {
            let wanted =
                self.body.operands(inst).iter().filter_map(|operand| match operand.constraint {
                    Constraint::Fixed(reg) => Some(reg),
                    _ => self.home(operand.value),
                });
            let remaining = free - wanted.collect::<RegSet>();
            if remaining.is_empty() {
                break;
            }
            free = remaining;
        }
        free.first()
    }

    /// How little it would hurt to take a register from its holder.
    fn dispensability(&self, reg: Reg, claims: &Claims) -> u64 {
        let Some(value) = self.holder_after_moves(reg, claims) else { return u64::MAX };
        if !(self.surviving_registers(value, claims) - reg).is_empty() {
            return u64::MAX;
        }
        let block_length = self.body.blocks[self.block].insts.len();
        let distance =
            (self.next_use[value] as usize).min(block_length + LOOKAHEAD) - claims.position;
        let is_guest = self.home(value).is_none();
        distance as u64
            * if is_guest { 4 } else { 1 }
            * if self.is_in_memory(value) { 2 } else { 1 }
    }

    /// Finds another place for each value that is still needed and would lose its last register.
    fn rescue(&mut self, inst: Inst, claims: &mut Claims) {
        let mut seen = RegSet::EMPTY;
        while let Some(reg) =
            (((claims.written | claims.arriving) & self.registers.occupied()) - seen).first()
        {
            seen |= reg;
            let Some(value) = self.registers.holder(reg) else { continue };
            if self.next_use[value] == NEVER || !self.surviving_registers(value, claims).is_empty()
            {
                continue;
            }
            if let Some(refuge) = self.refuge(inst, value, claims) {
                claims.bring(value, refuge);
            } else if !self.is_in_memory(value) {
                let transfer = Transfer {
                    gap: Gap::Before(inst),
                    value,
                    from: Place::Reg(reg),
                    to: Place::Memory(value),
                };
                self.draft.transfers.push(transfer);
                self.registers.mark_stored(value);
            }
        }
    }

    /// Where a displaced value can go: home, even if a guest has to leave, or else aside for a
    /// moment.
    fn refuge(&self, inst: Inst, value: Temp, claims: &Claims) -> Option<Reg> {
        let home = self.home(value)?;
        if !claims.all().contains(home) {
            return Some(home);
        }
        let is_worth_a_move = !self.body.insts[inst].effects.is_call && !self.is_in_memory(value);
        if !is_worth_a_move {
            return None;
        }
        let open = self.borrowable[self.body.values[value].class as usize]
            - claims.all()
            - self.registers.occupied();
        self.least_wanted(open, claims.position)
    }

    /// Records the moves, and brings the model past the instruction.
    #[inline]
    pub(super) fn commit(&mut self, mut claims: Claims) {
        let inst = self.body.blocks[self.block].insts[claims.position];
        for arrival in &mut claims.arrivals {
            let (value, to) = (arrival.value, Place::Reg(arrival.reg));
            arrival.is_stored = self.is_in_memory(value);
            self.draft.transfers.push(Transfer {
                gap: Gap::Before(inst),
                value,
                from: self.source(value),
                to,
            });
        }
        for &arrival in &claims.arrivals {
            self.registers.put(arrival);
        }
        self.registers.clear(claims.written);
        for at in self.body.operand_positions(inst) {
            let MachineOperand { value, role, .. } = self.body.operands[at];
            match self.draft.places[at] {
                _ if self.next_use[value] == NEVER => {
                    self.registers.clear(self.registers.holding(value));
                }
                Place::Reg(reg) if role.is_def() => {
                    self.registers.put(Resident { reg, value, is_stored: false });
                    self.draft.births[value] =
                        Some(Birth { block: self.block, position: claims.position + 1, reg });
                }
                _ => {}
            }
        }
    }
}
