//! Which calls are worth inlining.

use svc_ir::{
    Arch, Block, Call, Exit, Func, Inlining, Intrinsic, Linkage, Module, Op, Operand, Sym, Table,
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
        // These mean something else in the caller's frame, which is what `always_inline` asks for.
        let may_share_frame = func.attributes.inlining == Inlining::Always;
        let is_bound_to_frame = |op: &Op| {
            use Intrinsic::*;
            match op {
                Op::Intrinsic(Alloca | FrameAddress | ReturnAddress, ..) => !may_share_frame,
                Op::Intrinsic(OnUnwind, ..) => true,
                Op::Call(call) => call.returns_twice,
                _ => false,
            }
        };
        let is_refused = func.attributes.optnone
            || func.attributes.inlining == Inlining::Never
            || func.signature.named.is_some();
        if is_refused || func.quads().any(|quad| is_bound_to_frame(&quad.op)) {
            return None;
        }
        let mut savings = func.temps.table(0);
        let mut credit = |operand: Operand, amount: usize| {
            if let Some(temp) = operand.as_temp() {
                savings[temp] += amount;
            }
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

/// The calls that name their callee, in order of block and position.
fn direct_calls(func: &Func) -> Vec<(Site, &Call)> {
    let mut calls = Vec::new();
    for (block, data) in func.blocks.iter() {
        for (at, quad) in data.quads.iter().enumerate() {
            if let Op::Call(call) = &quad.op
                && let Some(callee) = direct_callee(call)
            {
                calls.push((Site { block, at, callee }, &**call));
            }
        }
    }
    calls
}

/// Whether a body can be compiled as a part of the caller. One that must be inlined has to make do.
fn keeps_its_meaning(body: &Func, caller: &Func) -> bool {
    let (own, other) = (body.attributes, caller.attributes);
    own.inlining == Inlining::Always
        || (other.features.includes(own.features) && (own.fast_math || !other.fast_math))
}

/// The calls of `callees` that can be inlined, whatever they gain, in order of block and position.
pub fn forced_calls(
    module: &Module,
    func: &Func,
    callees: &Table<Sym, Option<Callee>>,
) -> Vec<Site> {
    let mut size = size(func);
    let mut sites = Vec::new();
    for (site, call) in direct_calls(func) {
        let symbol = &module.symbols[site.callee];
        if let (Some(callee), Some(body)) = (&callees[site.callee], symbol.as_func())
            && symbol.is_final()
            && body.signature == call.signature
            && size + callee.size <= LARGEST_FORCED_CALLER
        {
            size += callee.size;
            sites.push(site);
        }
    }
    sites
}

/// A call that could be inlined.
struct Candidate<'a> {
    site: Site,
    call: &'a Call,
    callee: &'a Callee,
    body: &'a Func,
}

impl Candidate<'_> {
    fn growth(&self) -> usize {
        self.callee.size.saturating_sub(2 + self.call.args.len())
    }
}

/// A function that takes in others. Its `size` and `frame` include those chosen so far.
struct Caller {
    own_size: usize,
    size: usize,
    frame: u64,
    calls_setjmp: bool,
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
        let calls = direct_calls(func);
        let is_recursive = calls.iter().any(|(site, _)| site.callee == this);
        let itself = if is_recursive { Callee::new(func) } else { None };
        let mut candidates = Vec::new();
        for (site, call) in calls {
            let symbol = &self.context.module.symbols[site.callee];
            let (known, body) = if site.callee == this {
                (&itself, Some(func))
            } else {
                (&self.callees[site.callee], symbol.as_func())
            };
            if let (Some(callee), Some(body)) = (known, body)
                && symbol.is_final()
                && body.signature == call.signature
                && keeps_its_meaning(body, func)
            {
                candidates.push(Candidate { site, call, callee, body });
            }
        }
        if candidates.is_empty() {
            return Vec::new();
        }

        // The hottest calls have the first claim on the caller's room.
        let frequencies = Nest::new(func).frequencies(func);
        candidates.sort_by(|a, b| frequencies[b.site.block].total_cmp(&frequencies[a.site.block]));
        let own_size = size(func);
        let mut caller = Caller {
            own_size,
            size: own_size,
            frame: frame(func),
            calls_setjmp: func.calls_setjmp(),
        };
        let mut sites = Vec::new();
        for candidate in candidates {
            if self.is_worthwhile(&candidate, &caller, frequencies[candidate.site.block]) {
                caller.size += candidate.growth();
                caller.frame += candidate.callee.frame;
                sites.push(candidate.site);
            }
        }
        sites.sort_by_key(|site| (site.block, site.at));
        sites
    }

    fn is_worthwhile(&self, candidate: &Candidate, caller: &Caller, frequency: f32) -> bool {
        let (growth, frame) = (candidate.growth(), candidate.callee.frame);
        if candidate.site.callee == self.context.this {
            let linkage = self.context.module.symbols[self.context.this].linkage;
            return linkage != Linkage::InlineOnly
                && !candidate.body.attributes.small
                && frame == 0
                && growth <= self.budget.recursive;
        }
        if candidate.body.attributes.inlining == Inlining::Always {
            return caller.size + growth <= LARGEST_FORCED_CALLER;
        }
        let frame_fits = frame <= NEGLIGIBLE_FRAME
            || (frame <= LARGEST_MOVED_FRAME && caller.frame + frame <= LARGEST_FRAME);
        let largest =
            if growth <= self.budget.hot { LARGEST_FORCED_CALLER } else { LARGEST_CALLER };
        let size_fits = growth == 0 || caller.size + growth <= largest;
        frame_fits
            && size_fits
            && !caller.calls_setjmp
            && growth <= self.allowance(candidate, frequency, caller.own_size)
    }

    /// By how much this call may make its caller grow.
    fn allowance(&self, candidate: &Candidate, frequency: f32, caller_size: usize) -> usize {
        let Candidate { site, call, callee, body } = candidate;
        let is_only_call =
            self.mentions[site.callee] == 1 && !is_root(&self.context.module.symbols[site.callee]);
        // A small function with many callers is better inlined itself than swollen by its slow
        // path.
        let is_wrapper = caller_size <= self.budget.hot && self.mentions[self.context.this] > 1;
        let is_cold = frequency < COLD || body.attributes.cold;
        if is_only_call && (!is_wrapper || body.attributes.small) && !body.attributes.cold {
            return LARGEST_MOVED;
        }
        if is_cold || body.attributes.small {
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
