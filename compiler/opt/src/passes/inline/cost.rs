//! Which calls are worth inlining.

use svc_ir::{
    Arch, Block, Call, Exit, Func, Inlining, Intrinsic, Linkage, Op, Operand, Sym, Table,
};

use crate::analysis::nest::Nest;
use crate::context::{Context, direct_callee};
use crate::edit::size_of;
use crate::passes::prune::is_root;

/// By how much a callee may be larger than the call that it replaces, in the units of [`size_of`].
#[derive(Clone, Copy)]
pub struct Budget {
    /// Without one, such a call is inlined only if that costs nothing.
    plain: Option<usize>,
    /// For a call in a loop, or a callee declared `inline`.
    hot: usize,
    /// For a function's calls to itself.
    recursive: usize,
}

impl Budget {
    const NATIVE: Budget = Budget { plain: Some(8), hot: 40, recursive: 20 };
    /// A call costs an interpreter as much as several other quads, and bytecode is small.
    const VM: Budget = Budget { plain: Some(20), hot: 70, recursive: 20 };
    pub const EAGER: Budget = Budget { plain: Some(40), hot: 160, recursive: 80 };

    pub fn usual(arch: Arch) -> Budget {
        if arch.is_native() { Budget::NATIVE } else { Budget::VM }
    }

    pub fn for_hot_calls(self) -> Budget {
        Budget { plain: None, ..self }
    }
}

/// The largest callee that moves into its only caller. The limit keeps a long chain of them linear.
const LARGEST_MOVED: usize = 500;
/// The size past which a caller takes only the callees that are small or must be inlined, and then
/// not even those.
const LARGEST_CALLER: usize = 12_000;
const LARGEST_FORCED_CALLER: usize = 60_000;
/// Inlining must not make a recursive function's frame much larger.
const LARGEST_MOVED_FRAME: u64 = 512;
const LARGEST_FRAME: u64 = 2048;
/// So small a frame holds a struct or two, which promotion is likely to dissolve.
const NEGLIGIBLE_FRAME: u64 = 64;
/// The frequencies below which a call is cold, and above which it is hot.
const COLD: f32 = 0.04;
const HOT: f32 = 1.5;

/// What is known of a function that can be inlined.
#[derive(Clone)]
pub struct Callee {
    size: usize,
    frame: u64,
    /// How much smaller it is likely to get if each parameter is a constant.
    savings: Vec<usize>,
}

impl Callee {
    pub fn new(func: &Func) -> Option<Callee> {
        let is_bound_to_frame = |op: &Op| {
            use Intrinsic::*;
            matches!(op, Op::Intrinsic(Alloca | FrameAddress | ReturnAddress, ..))
                || op.as_call().is_some_and(|call| call.returns_twice)
        };
        let is_refused = func.attributes.optnone
            || func.attributes.inlining == Inlining::Never
            || func.signature.named.is_some();
        if is_refused || func.quads().any(|quad| is_bound_to_frame(&quad.op)) {
            return None;
        }
        let mut savings = func.temps.table(0);
        let mut credit = |operand: Operand, amount: usize| {
            operand.as_temp().into_iter().for_each(|temp| savings[temp] += amount)
        };
        for block in func.blocks.values() {
            for quad in &block.quads {
                match &quad.op {
                    Op::Call(call) => credit(call.callee, 10),
                    op if op.is_pure() => op.for_each_operand(|operand| credit(operand, 1)),
                    _ => {}
                }
            }
            match &block.exit {
                Exit::Branch { test, .. } if test.right.as_temp().is_none() => credit(test.left, 5),
                Exit::Switch(switch) => credit(switch.value, 4 * switch.edges.len()),
                _ => {}
            }
        }
        let savings = func.params().iter().map(|&param| savings[param]).collect();
        Some(Callee { size: size(func), frame: frame(func), savings })
    }
}

/// Whether tidying could leave a function that is inlined in its turn.
pub fn may_become_small(func: &Func) -> bool {
    func.attributes.inlining == Inlining::Always || size(func) <= 2 * LARGEST_MOVED
}

fn size(func: &Func) -> usize {
    func.blocks.values().map(size_of).sum()
}

fn frame(func: &Func) -> u64 {
    func.slots.values().map(|slot| slot.size).sum()
}

/// A call that is to be inlined.
pub struct Site {
    pub block: Block,
    pub at: usize,
    pub callee: Sym,
}

pub struct Planner<'a> {
    pub context: &'a Context<'a>,
    /// The functions of earlier layers.
    pub callees: &'a Table<Sym, Option<Callee>>,
    pub mentions: &'a Table<Sym, u32>,
    pub budget: Budget,
}

impl Planner<'_> {
    /// The calls to inline, in order of block and position.
    pub fn choose(&self, func: &Func) -> Vec<Site> {
        let this = self.context.this;
        let calls = || {
            func.blocks.iter().flat_map(|(block, data)| {
                data.quads.iter().enumerate().filter_map(move |(at, quad)| {
                    let call = quad.op.as_call()?;
                    Some((Site { block, at, callee: direct_callee(call)? }, call))
                })
            })
        };
        let itself =
            calls().any(|(site, _)| site.callee == this).then(|| Callee::new(func)).flatten();
        let known =
            |sym: Sym| if sym == this { itself.as_ref() } else { self.callees[sym].as_ref() };
        let mut candidates: Vec<_> =
            calls().filter_map(|(site, call)| Some((known(site.callee)?, site, call))).collect();
        if candidates.is_empty() {
            return Vec::new();
        }
        let frequencies = Nest::new(func).frequencies(func);
        candidates.sort_by(|a, b| frequencies[b.1.block].total_cmp(&frequencies[a.1.block]));

        let (own_size, mut frame) = (size(func), frame(func));
        let (mut size, calls_setjmp) = (own_size, func.calls_setjmp());
        candidates.retain(|(callee, site, call)| {
            let symbol = &self.context.module.symbols[site.callee];
            let Some(body) = (site.callee == this).then_some(func).or(symbol.as_func()) else {
                return false;
            };
            let growth = callee.size.saturating_sub(2 + call.args.len());
            let is_chosen = if !symbol.is_final() || body.signature != call.signature {
                false
            } else if site.callee == this {
                symbol.linkage != Linkage::InlineOnly
                    && callee.frame == 0
                    && growth <= self.budget.recursive
            } else if body.attributes.inlining == Inlining::Always {
                size + growth <= LARGEST_FORCED_CALLER
            } else {
                let frame_fits = callee.frame <= NEGLIGIBLE_FRAME
                    || (callee.frame <= LARGEST_MOVED_FRAME
                        && frame + callee.frame <= LARGEST_FRAME);
                let size_fits = growth == 0
                    || size + growth
                        <= if growth <= self.budget.hot {
                            LARGEST_FORCED_CALLER
                        } else {
                            LARGEST_CALLER
                        };
                frame_fits
                    && size_fits
                    && !calls_setjmp
                    && growth
                        <= self.allowance(
                            site,
                            call,
                            callee,
                            body,
                            frequencies[site.block],
                            own_size,
                        )
            };
            if is_chosen {
                (size, frame) = (size + growth, frame + callee.frame);
            }
            is_chosen
        });
        let mut sites: Vec<Site> = candidates.into_iter().map(|candidate| candidate.1).collect();
        sites.sort_by_key(|site| (site.block, site.at));
        sites
    }

    /// By how much this call may make its caller grow.
    fn allowance(
        &self,
        site: &Site,
        call: &Call,
        callee: &Callee,
        body: &Func,
        frequency: f32,
        caller_size: usize,
    ) -> usize {
        let is_only_call =
            self.mentions[site.callee] == 1 && !is_root(&self.context.module.symbols[site.callee]);
        // A small function with many callers is better inlined itself than swollen by its slow
        // path.
        let is_wrapper = caller_size <= self.budget.hot && self.mentions[self.context.this] > 1;
        let is_cold = frequency < COLD || body.attributes.cold;
        if is_only_call && !is_wrapper && !body.attributes.cold {
            return LARGEST_MOVED;
        }
        if is_cold {
            return 0;
        }
        let is_hot = frequency > HOT || body.attributes.inlining == Inlining::Hinted;
        let savings = call.args.iter().zip(&callee.savings).map(|(arg, &saving)| match arg {
            Operand::Temp(_) => 0,
            // The slot may no longer escape.
            Operand::Slot(..) => 6,
            _ => saving,
        });
        let budget = if is_hot { Some(self.budget.hot) } else { self.budget.plain };
        budget.map_or(0, |budget| budget + savings.sum::<usize>().min(self.budget.hot))
    }
}
