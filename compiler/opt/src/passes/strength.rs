//! Strength reduction of induction variables, with test replacement.
//!
//! An address that is affine in a loop's counter becomes either a pointer that the loop steps, or
//! an invariant base plus the scaled counter where the target indexes for free. A 32-bit counter is
//! widened, so that no sign extension is left, and a counter that then only ends the loop gives its
//! test to a pointer. The multiples that are then left go to `multiples`. Costs O(quads).

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::flow::Loop;
use svc_ir::{
    Arch, BinOp, Block, Builder, Exit, Func, Loc, Op, Operand, Quad, Table, Temp, Test, Ty, UnOp,
};

use super::{cse, licm, multiples, simplify};
use crate::analysis::affine::{Affine, Family, affine_values, widened};
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{retain_phis, rewrite_quads};

/// How many pointers one counter may turn into.
const MOST_POINTERS: usize = 4;
/// How many of one loop's counters are looked at.
const MOST_COUNTERS: usize = 4;
/// Past this many families of one counter, further ones are left as they are.
const MOST_GROUPS: usize = 16;
const MEMBERS_WORTH_A_STEP: usize = 3;
/// How many levels of nesting are looked at.
const MOST_DEPTHS: usize = 6;

/// The values of one family that something other than affine arithmetic uses.
struct Group {
    family: Family,
    /// What tells whether another family only differs from it by a constant.
    expanded: Affine,
    /// Each with its constant.
    members: Vec<(Temp, i64)>,
    /// Whether every trip computes one of them.
    is_certain: bool,
    /// Whether every trip accesses memory through one, so that it is a true address and far from
    /// overflow.
    is_address: bool,
}

struct Reducer<'a> {
    nest: &'a Nest,
    definitions: Definitions,
    uses: Table<Temp, u32>,
    arch: Arch,
    /// What each member becomes, and the constant to add.
    rewrites: FxHashMap<Temp, (Value, i64)>,
    /// The header, old phi and new phi of each counter that was widened.
    widened: Vec<(Block, Temp, Temp)>,
}

/// How the value of a family is had inside its loop.
#[derive(Clone, Copy)]
enum Value {
    Stepped(Temp),
    Indexed { base: Operand, counter: Temp, scale: i64 },
}

pub fn run(func: &mut Func, context: &Context) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    // Each depth in turn, from the inside, so that what an inner loop starts from is reduced in the
    // loop around it.
    let deepest = nest.loops.all.values().map(|data| data.depth).max().unwrap_or(0);
    let before = func.temps.len();
    for depth in (1..=deepest).rev().take(MOST_DEPTHS) {
        reduce_at_depth(func, context, &nest, depth);
    }
    let has_new_addresses = func.temps.len() > before;
    if multiples::reduce(func, context, &nest) || has_new_addresses {
        // The new starts, steps and bounds are computed naively.
        simplify::run(func, context);
        cse::run(func, context);
        licm::run(func, context);
    }
}

fn reduce_at_depth(func: &mut Func, context: &Context, nest: &Nest, depth: u32) {
    let mut reducer = Reducer {
        nest,
        definitions: Definitions::new(func),
        uses: func.use_counts(),
        arch: context.arch,
        rewrites: FxHashMap::default(),
        widened: Vec::new(),
    };
    for this in nest.loops.all.indices().filter(|&this| nest.loops.all[this].depth == depth) {
        let Some(counted) = CountedLoop::new(func, nest, &reducer.definitions, this) else {
            continue;
        };
        // Widening is right only if the counter does not wrap.
        let usable =
            counted.counters.iter().filter(|counter| counter.no_wrap || counter.ty == Ty::I64);
        for counter in usable.take(MOST_COUNTERS) {
            reducer.reduce(func, this, &counted, counter);
        }
    }
    if !reducer.rewrites.is_empty() {
        reducer.finish(func);
        super::dce::run(func, context);
    }
}

impl Reducer<'_> {
    fn reduce(&mut self, func: &mut Func, this: Loop, counted: &CountedLoop, counter: &Counter) {
        // What an earlier reduction has made is unknown to `definitions`, and may well vary.
        let is_invariant = |operand: Operand| {
            operand.as_temp().is_none()
                || self
                    .definitions
                    .block(operand)
                    .is_some_and(|home| !self.nest.loops.contains(this, home))
        };
        let blocks = &self.nest.loops.all[this].own_blocks;
        let values = affine_values(func, blocks, counter.phi, is_invariant);
        let test = counted.test_of(func, counter).filter(|test| is_invariant(test.right));
        let (groups, counter_is_used) = self.groups(func, blocks, counted, counter, &values, test);
        if groups.is_empty() {
            return;
        }

        let is_narrow = counter.ty == Ty::I32;
        let indexed = groups.iter().filter(|group| self.can_index(group)).count();
        let stepped = groups.len() - indexed;
        let test_taker = groups.iter().position(|group| {
            group.is_address && test.is_some_and(|test| can_replace(test, counter, &group.family))
        });
        // With the counter gone, one more pointer costs nothing.
        let replaces_counter =
            !counter_is_used && test_taker.is_some() && indexed <= 1 && stepped < MOST_POINTERS;
        let mut index = counter.phi;
        if is_narrow && !replaces_counter && indexed > 0 {
            index = self.widen(func, counted, counter, test);
        }

        let mut pointers = 0;
        for (at, group) in groups.iter().enumerate() {
            let wants_pointer = !self.can_index(group) && group.is_certain;
            let value = if replaces_counter || (wants_pointer && pointers < MOST_POINTERS) {
                pointers += 1;
                let pointer = new_pointer(func, counted, counter, &group.family);
                if let Some(test) = test.filter(|_| replaces_counter && test_taker == Some(at)) {
                    // The address at a bound that the loop never reaches may lie below zero.
                    let test = Test { cond: test.cond.signed(), ..test };
                    replace_test(func, counted, counter, test, &group.family, pointer);
                }
                Value::Stepped(pointer.0)
            } else if self.can_index(group) {
                let base =
                    group.family.at(&mut Builder::at_end(func, counted.preheader), Operand::I64(0));
                Value::Indexed { base, counter: index, scale: group.family.scale }
            } else {
                continue;
            };
            self.rewrites.extend(
                group.members.iter().map(|&(member, constant)| (member, (value, constant))),
            );
        }
    }

    /// The groups, and whether anything but them and the test needs the counter.
    fn groups(
        &self,
        func: &Func,
        blocks: &[Block],
        counted: &CountedLoop,
        counter: &Counter,
        values: &FxHashMap<Temp, Affine>,
        test: Option<Test>,
    ) -> (Vec<Group>, bool) {
        let quads = || {
            blocks
                .iter()
                .flat_map(|&block| func.blocks[block].quads.iter().map(move |quad| (block, quad)))
        };
        let is_certain = |block: Block| self.nest.dominators.dominates(block, counted.latch);
        let mut own_uses: FxHashMap<Operand, u32> = FxHashMap::default();
        let mut count = |operand: Operand| *own_uses.entry(operand).or_default() += 1;
        count(counter.next.into());
        if let Some(test) = test {
            count(test.left);
        }
        let mut addresses = FxHashSet::default();
        for (block, quad) in quads() {
            match &quad.op {
                op if quad.dest.is_some_and(|dest| values.contains_key(&dest)) => {
                    op.for_each_operand(&mut count);
                }
                Op::Load(access) | Op::Store(access, _) if is_certain(block) => {
                    addresses.insert(access.base);
                }
                _ => {}
            }
        }
        let is_used = |temp: Temp| {
            self.uses
                .get(temp)
                .is_none_or(|&uses| uses > own_uses.get(&temp.into()).copied().unwrap_or(0))
        };

        let (mut groups, mut counter_is_used) = (Vec::<Group>::new(), is_used(counter.phi));
        for (block, dest) in quads().filter_map(|(block, quad)| Some((block, quad.dest?))) {
            let Some(Affine { family, constant }) = values.get(&dest).filter(|_| is_used(dest))
            else {
                continue;
            };
            let is_counter = func.temps[dest] == counter.ty && family.is_counter();
            let expanded = family.expanded(func, &self.definitions);
            let known = groups.iter().position(|group| group.expanded.family == expanded.family);
            if func.temps[dest] == Ty::I32
                || is_counter
                || self.uses.get(dest).is_none()
                || (known.is_none() && groups.len() > MOST_GROUPS)
            {
                counter_is_used = true;
                continue;
            }
            let at = known.unwrap_or_else(|| {
                groups.push(Group {
                    family: family.clone(),
                    expanded: expanded.clone(),
                    members: Vec::new(),
                    is_certain: false,
                    is_address: false,
                });
                groups.len() - 1
            });
            let distance = expanded.constant.wrapping_sub(groups[at].expanded.constant);
            groups[at].members.push((dest, constant.wrapping_add(distance)));
            groups[at].is_certain |= is_certain(block);
            groups[at].is_address |= addresses.contains(&dest.into());
        }
        (groups, counter_is_used)
    }

    fn can_index(&self, Group { family, members, .. }: &Group) -> bool {
        // The JIT must add up base and index before each access, so there a step pays for a few.
        let is_much_used = !self.arch.is_native() && members.len() >= MEMBERS_WORTH_A_STEP;
        if family.factor.is_some() || is_much_used && !family.is_counter() {
            return false;
        }
        if self.arch.description().has_scaled_index {
            matches!(family.scale, 1 | 2 | 4 | 8)
        } else {
            family.is_counter()
        }
    }

    /// Makes a 64-bit twin of a 32-bit counter, which takes over its test and its uses.
    fn widen(
        &mut self,
        func: &mut Func,
        counted: &CountedLoop,
        counter: &Counter,
        test: Option<Test>,
    ) -> Temp {
        let (phi, next) = new_pointer(func, counted, counter, &Family::COUNTER);
        func.lend_name(counter.phi, phi.into());
        if let Some(test) = test {
            replace_test(func, counted, counter, test, &Family::COUNTER, (phi, next));
        }
        self.widened.push((counted.header, counter.phi, phi));
        phi
    }

    /// Makes the changes that move quads, now that no more positions will be looked up.
    fn finish(self, func: &mut Func) {
        rewrite_quads(func, |builder, mut quad| {
            if let Some(&(value, constant)) = quad.dest.and_then(|dest| self.rewrites.get(&dest)) {
                let base = match value {
                    Value::Stepped(pointer) => pointer.into(),
                    Value::Indexed { base, counter, scale } => {
                        let index = widened(builder, counter.into());
                        let scaled = builder.with_constant(index, BinOp::Mul, scale);
                        builder.binary(base, BinOp::Add, scaled)
                    }
                };
                quad.op = Op::binary(base, BinOp::Add, Operand::I64(constant));
            }
            builder.quads.push(quad);
        });
        let narrow_phis: FxHashSet<Temp> =
            self.widened.iter().map(|&(_, narrow, _)| narrow).collect();
        retain_phis(func, |phi| !narrow_phis.contains(&phi));
        for (header, narrow, wide) in self.widened {
            let truncation = Quad {
                dest: Some(narrow),
                op: Op::Unary(UnOp::Trunc, wide.into()),
                loc: Loc::default(),
            };
            func.blocks[header].quads.insert(0, truncation);
        }
    }
}

/// A new phi that holds the family's value on each trip, and its value for the next.
fn new_pointer(
    func: &mut Func,
    counted: &CountedLoop,
    counter: &Counter,
    family: &Family,
) -> (Temp, Operand) {
    let mut before = Builder::at_end(func, counted.preheader);
    let start = family.at(&mut before, counter.start);
    let step = family.stride(&mut before, counter.step);
    counted.add_phi(func, start, step)
}

/// Whether an address of this family orders, as a signed number, as the counter does, out to the
/// bound.
fn can_replace(test: Test, counter: &Counter, family: &Family) -> bool {
    let is_modest = |value: Operand| value.as_uint().is_some_and(|value| value < 1 << 31);
    let stays_close = if counter.ty == Ty::I32 {
        !test.cond.is_unsigned()
    } else {
        is_modest(counter.start) && is_modest(test.right) && (1..1 << 16).contains(&counter.step)
    };
    stays_close && family.factor.is_none() && (1..1 << 24).contains(&family.scale.unsigned_abs())
}

fn replace_test(
    func: &mut Func,
    counted: &CountedLoop,
    counter: &Counter,
    test: Test,
    family: &Family,
    (phi, next): (Temp, Operand),
) {
    let bound = family.at(&mut Builder::at_end(func, counted.preheader), test.right);
    let left = if test.left == counter.next.into() { next } else { phi.into() };
    let goes_on =
        Test::new(left, if family.scale < 0 { test.cond.swapped() } else { test.cond }, bound);
    if let Exit::Branch { test, edges, .. } = &mut func.blocks[counted.latch].exit {
        *test = if edges[0].to == counted.header { goes_on } else { goes_on.negated() };
    }
}
