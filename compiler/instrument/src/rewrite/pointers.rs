//! Finds the memory that an access reaches, and tests that it may.
//!
//! An address is a root plus an offset. If the root is a variable's name, its size is known here.
//! Otherwise the root's tag chooses the object, so no offset can lead into another one.

use svc_check::Kind;
use svc_check::layout::TAG_SHIFT;
use svc_check::protocol::Check;
use svc_ir::{AccessKind, BinOp, Cond, Op, Operand, Temp, Test, Ty, UnOp};

use super::emit::{Address, int, long};
use super::lookups::Proof;
use super::{Facts, Rewriter};

/// The kinds that a look at the table can find.
const TABLE_KINDS: [Kind; 6] = [
    Kind::OutOfBounds,
    Kind::UseAfterFree,
    Kind::UseAfterScope,
    Kind::Null,
    Kind::ReadOnly,
    Kind::BadCall,
];
const MOST_PROOFS: usize = 8;

/// The array member or row that a pointer may not leave.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// How far the pointer is into it.
    pub offset: Operand,
    pub size: Operand,
}

impl Bounds {
    /// Those of a pointer that may go anywhere in its object.
    pub const NONE: Bounds = Bounds { offset: Operand::I64(1 << 61), size: Operand::I64(1 << 62) };
}

/// The address `root + index + displacement`.
#[derive(Clone, Copy)]
struct Path {
    root: Operand,
    index: Operand,
    displacement: i64,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub address: Operand,
    pub offset: i64,
    pub size: u64,
    pub is_write: bool,
}

impl Request {
    pub fn read(address: Operand, size: u64) -> Request {
        Request { address, offset: 0, size, is_write: false }
    }

    pub fn write(address: Operand, size: u64) -> Request {
        Request { is_write: true, ..Request::read(address, size) }
    }
}

#[derive(Clone, Copy)]
pub struct Reached {
    pub data: Address,
    pub shadow: Address,
    /// Whether it is read-only, and so certainly set.
    pub is_constant: bool,
    /// The variable that it is in, if that is known.
    pub root: Option<Operand>,
}

impl Rewriter<'_> {
    /// Notes that `dest` is `left + right`, and says whether its computation can wait. The address of
    /// a part of a slot only needs a tag if it is used as a value.
    pub(super) fn note_sum(&mut self, dest: Temp, left: Operand, right: Operand) -> bool {
        if let Some(Bounds { offset, size }) = self.facts(left).bounds {
            self.facts[dest].bounds =
                Some(Bounds { offset: self.binary(offset, BinOp::Add, right), size });
        }
        let is_in_slot = self.is_in_slot(left);
        if is_in_slot || self.is_marked || matches!(left, Operand::Sym(..)) {
            self.facts[dest].sum = Some((left, right));
        }
        is_in_slot
    }

    fn is_in_slot(&self, mut address: Operand) -> bool {
        while let Some((left, _)) = self.facts(address).sum {
            address = left;
        }
        matches!(address, Operand::Slot(..))
    }

    /// `dest` is `address`, but may only reach the `size` bytes there.
    pub(super) fn narrow(&mut self, dest: Temp, address: Operand, size: Operand) {
        let mut bounds = Bounds { offset: long(0), size };
        if let Some(outer) = self.facts(address).bounds {
            // A row that lies outside its array keeps the array's bounds, which then refuse it.
            let is_inside = Test::new(outer.offset, Cond::ULt, outer.size);
            bounds = Bounds {
                offset: self.select(is_inside, long(0), outer.offset),
                size: self.select(is_inside, size, outer.size),
            };
        }
        if !self.is_in_slot(address) {
            let pointer = self.value(address);
            self.push(Some(dest), Op::Copy(pointer));
        }
        let bounds = self.checks(Kind::OutOfBounds).then_some(bounds);
        self.facts[dest] = Facts {
            sum: Some((address, long(0))),
            bounds,
            shadow: self.facts(address).shadow,
            ..Facts::default()
        };
    }

    fn path_of(&mut self, address: Operand, offset: i64) -> Path {
        let mut path = Path { root: address, index: long(0), displacement: offset };
        while let Some((left, right)) = self.facts(path.root).sum {
            path.root = left;
            match right.as_int() {
                Some(bytes) => path.displacement = path.displacement.wrapping_add(bytes),
                None => path.index = self.binary(path.index, BinOp::Add, right),
            }
        }
        if let Operand::Slot(_, offset) | Operand::Sym(_, offset) = &mut path.root {
            path.displacement = path.displacement.wrapping_add(std::mem::take(offset).into());
        }
        path
    }

    fn follow(&mut self, start: Operand, path: Path) -> Operand {
        let indexed = self.binary(start, BinOp::Add, path.index);
        self.binary(indexed, BinOp::Add, Operand::I64(path.displacement))
    }

    /// An operand as the program sees it. An address gets its object's tag.
    pub(super) fn value(&mut self, operand: Operand) -> Operand {
        if let Operand::Sym(sym, _) = operand
            && let Some(&Some(object)) = self.program.statics.objects.get(sym)
        {
            return self.binary(operand, BinOp::Add, long(u64::from(object.tag) << TAG_SHIFT));
        }
        if !self.is_in_slot(operand) {
            return operand;
        }
        let path = self.path_of(operand, 0);
        let Operand::Slot(slot, _) = path.root else { unreachable!("it is in a slot") };
        let start = self.pointer_to(slot);
        self.follow(start, path)
    }

    pub(super) fn reach(&mut self, request: Request) -> Reached {
        self.require_set(&[request.address], Check::UnsetAddress);
        let path = self.path_of(request.address, request.offset);
        let reached = self
            .reach_variable(path, request)
            .unwrap_or_else(|| self.reach_through_table(path, request));
        if let Some(Bounds { offset, size }) = self.facts(request.address).bounds {
            let offset = self.binary(offset, BinOp::Add, Operand::I64(request.offset));
            let tests = self.leaves(offset, request.size, size);
            self.rarely(&tests, |this| {
                let start = this.root_for_report(path.root);
                let pointer = this.follow(start, path);
                let check = if request.is_write {
                    Check::WriteOutsideArray
                } else {
                    Check::ReadOutsideArray
                };
                this.fail(check, size, [pointer, offset]);
            });
        }
        reached
    }

    /// The tests of which one holds if `size` bytes at `offset` do not lie within `limit` bytes.
    fn leaves(&mut self, offset: Operand, size: u64, limit: Operand) -> Vec<Test> {
        match (limit.as_uint(), size) {
            (_, 0) => Vec::new(),
            (Some(limit), _) => {
                vec![Test::new(offset, Cond::UGe, long((limit + 1).saturating_sub(size)))]
            }
            (None, 1) => vec![Test::new(offset, Cond::UGe, limit)],
            (None, _) => {
                let last = self.binary(offset, BinOp::Add, long(size - 1));
                vec![Test::new(offset, Cond::UGe, limit), Test::new(last, Cond::UGe, limit)]
            }
        }
    }

    /// At how many offsets `size` bytes lie within `limit` bytes.
    fn good_offsets(&mut self, size: u64, limit: Operand) -> Operand {
        if size == 1 {
            return limit;
        }
        let rest = long(size - 1);
        let room = self.select(Test::new(limit, Cond::UGt, rest), limit, rest);
        self.binary(room, BinOp::Sub, rest)
    }

    fn root_for_report(&mut self, root: Operand) -> Operand {
        if let Operand::Slot(slot, _) = root { self.register(slot) } else { self.value(root) }
    }

    /// Has the checker judge an access, and gives its answer.
    fn refer(&mut self, base: Operand, path: Path, request: Request) -> Operand {
        let (pointer, site) = (self.follow(base, path), self.site(false));
        let extent = long(request.size << 1 | u64::from(request.is_write));
        self.ask_checker("access", &[self.frame.slot.into(), int(site.0), base, pointer, extent])
    }

    fn reach_variable(&mut self, path: Path, request: Request) -> Option<Reached> {
        let (data, shadow, size, is_constant) = match path.root {
            Operand::Slot(slot, _) => {
                let object = self.frame.objects[slot];
                (object.address, object.shadow(), object.size, false)
            }
            Operand::Sym(sym, _) => {
                let extent = self.program.statics.objects.get(sym)?.as_ref()?.extent?;
                (
                    Address::new(sym, 0).holding(AccessKind::Object),
                    Address::new(self.program.shadows, extent.shadow as i64)
                        .holding(AccessKind::Shadow),
                    extent.size,
                    extent.is_read_only,
                )
            }
            _ => return None,
        };
        let offset = self.follow(long(0), path);
        let is_inside =
            offset.as_uint().is_some_and(|offset| offset.saturating_add(request.size) <= size);
        if (is_constant && request.is_write) || !(is_inside || self.checks(Kind::OutOfBounds)) {
            return None;
        }
        let tests = self.leaves(offset, request.size, long(size));
        self.rarely(&tests, |this| {
            let base = this.root_for_report(path.root);
            this.refer(base, path, request);
            this.stop();
        });
        let [data, shadow] = [data, shadow].map(|start| match offset.as_int() {
            Some(offset) => start.plus(offset),
            None => Address { base: self.binary(start.base, BinOp::Add, offset), ..start },
        });
        Some(Reached { data, shadow, is_constant, root: Some(path.root) })
    }

    fn reach_through_table(&mut self, path: Path, request: Request) -> Reached {
        let base = self.value(path.root);
        let lookup = self.look_up(base);
        let offset = self.follow(lookup.inside, path);
        let limit = if request.is_write { lookup.writable } else { lookup.readable };
        // Of the members of one struct, all but the first need only their end tested. An index shares no
        // such test, but is mostly in a loop, which can count the good offsets once.
        let mut tests = if path.index == long(0) || request.size == 0 {
            self.leaves(offset, request.size, limit)
        } else {
            vec![Test::new(offset, Cond::UGe, self.good_offsets(request.size, limit))]
        };
        let options = self.program.options;
        let may_go_on = options.is_open
            || options.is_for_debugger
            || !TABLE_KINDS.iter().all(|&kind| self.checks(kind));
        let [data, mut shadow] = [lookup.address, lookup.shadow].map(|start| {
            if path.index == long(0) {
                return Address::new(start, path.displacement);
            }
            // A sum of 32 bits needs no mask, and no check by the JIT.
            let distance = self.follow(long(0), path);
            let [start, distance] =
                [start, distance].map(|it| self.unary(UnOp::Trunc, it, Ty::I32));
            let moved = self.binary(start, BinOp::Add, distance);
            Address::new(self.unary(UnOp::Zext, moved, Ty::I64), 0)
        });
        if may_go_on {
            let usual = self.operand(shadow);
            let variable = self.variable(usual);
            self.rarely(&tests, |this| {
                let spare = this.refer(base, path, request);
                this.push(Some(variable), Op::Copy(spare));
            });
            shadow = Address::new(variable, 0);
        } else {
            self.drop_proved(&mut tests, base, path, request);
            self.rarely(&tests, |this| {
                this.refer(base, path, request);
                this.stop();
            });
        }
        let (data, shadow) = (data.holding(AccessKind::Object), shadow.holding(AccessKind::Shadow));
        Reached { data, shadow, is_constant: false, root: None }
    }

    /// Leaves out the tests of the first and the last byte if earlier ones cover them.
    fn drop_proved(&mut self, tests: &mut Vec<Test>, base: Operand, path: Path, request: Request) {
        let Some(known) = self.lookups.known.get_mut(&base).filter(|_| request.size > 0) else {
            return;
        };
        let Ok(start) = i32::try_from(path.displacement).map(i64::from) else { return };
        let end = start + request.size as i64;
        let holds = |proof: &&Proof| {
            proof.index == path.index && self.dominators.dominates(proof.block, self.origin)
        };
        let is_low_proved = known.proofs.iter().filter(holds).any(|proof| proof.start <= start);
        let is_high_proved = known
            .proofs
            .iter()
            .filter(holds)
            .any(|proof| proof.end >= end && proof.is_write >= request.is_write);
        match (is_low_proved, is_high_proved) {
            (true, true) => return tests.clear(),
            (true, false) => _ = tests.drain(..tests.len() - 1),
            (false, true) => tests.truncate(1),
            (false, false) => {}
        }
        if known.proofs.len() == MOST_PROOFS {
            known.proofs.remove(0);
        }
        known.proofs.push(Proof {
            block: self.origin,
            index: path.index,
            start,
            end,
            is_write: request.is_write,
        });
    }
}
