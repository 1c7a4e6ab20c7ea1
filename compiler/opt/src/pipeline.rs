//! The passes, and the order in which each level runs them.

use std::ops::RangeInclusive;

use svc_ir::{Arch, Func, Module};

use self::Level::{O1, O2, O3};
use crate::context::Context;
use crate::passes::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

impl Level {
    pub const ALL: [Level; 4] = [Level::O0, Level::O1, Level::O2, Level::O3];
}

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub(crate) action: Action,
}

pub(crate) type FuncPass = fn(&mut Func, &Context);

/// Every pass takes and leaves SSA form.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Func(FuncPass),
    Module(fn(&mut Module, Arch)),
}

macro_rules! passes {
    ($($name:literal $kind:ident($run:path) $summary:literal;)*) => {
        pub const PASSES: &[Pass] = &[$(Pass { name: $name, summary: $summary, action: Action::$kind($run) }),*];
    };
}

passes! {
    "ssa"         Module(ssa::run)          "Gives each temporary one assignment, with phis where paths join";
    "promote"     Func(promote::run)        "Turns stack slots into SSA temporaries, splitting structs and arrays";
    "unpack"      Func(unpack::run)         "Copies small structs field by field at calls, so that they can be promoted";
    "sccp"        Func(sccp::run)           "Propagates constants through branches, phis and read-only data";
    "simplify"    Func(simplify::run)       "Applies algebraic identities and folds offsets into accesses";
    "lanes"       Func(lanes::run)          "Simplifies the operations on vectors";
    "split"       Func(split::run)          "Replaces vectors by their lanes, on a target that has none";
    "libcalls"    Func(libcalls::run)       "Replaces calls such as a small memcpy or sqrt by quads";
    "answer"      Func(answer::run)         "Answers __builtin_object_size and __builtin_constant_p";
    "cfg"         Func(cfg::run)            "Merges blocks, bypasses empty ones and folds constant branches";
    "cse"         Func(cse::run)            "Computes each common subexpression once";
    "loads"       Func(loads::run)          "Reuses what was loaded or stored instead of loading it again";
    "correlate"   Func(correlate::run)      "Decides tests from the branches that led to them";
    "thread"      Func(thread::run)         "Sends an edge past a branch whose outcome it determines";
    "dce"         Func(dce::run)            "Drops unused values, phis and slots";
    "dse"         Func(dse::run)            "Drops stores that nothing reads";
    "idle"        Func(idle::run)           "Drops loops that end and do nothing";
    "tailrec"     Func(tail::recursion)     "Turns tail recursion into a loop, with an accumulator if need be";
    "sibling"     Func(tail::siblings)      "Marks the calls that a native target can make as jumps";
    "dispatch"    Func(dispatch::run)       "Switches on a constant table's index instead of on its element";
    "rotate"      Func(rotate::run)         "Moves a loop's test to its bottom";
    "licm"        Func(licm::run)           "Moves invariant computations and loads out of loops";
    "unroll"      Func(unroll::run)         "Unrolls short loops of constant length";
    "unroll-more" Func(unroll::run_eagerly) "Unrolls longer loops of constant length";
    "unswitch"    Func(unswitch::run)       "Copies a loop for each outcome of an invariant test in it";
    "jam"         Func(jam::run)            "Runs the floating-point sums of two outer trips in one inner loop";
    "jam-more"    Func(jam::run_boldly)     "Does that for four trips";
    "recur"       Func(recur::run)          "Keeps in a temporary what one trip of a loop stores and the next loads";
    "version"     Func(version::run)        "Copies a loop to load once what its stores only might change, after a test";
    "vectorize"   Func(vectorize::run)      "Runs several trips of a loop at once, where that plainly pays";
    "vectorize-more" Func(vectorize::run_boldly) "Does that for smaller gains, and after more tests";
    "reassociate" Func(reassociate::run)    "Reorders a long integer sum so that its latest term is added last";
    "group"       Func(vectorize::groups::run) "Joins stores to neighbouring places into one of a vector";
    "stretch"     Func(stretch::run)        "Runs several trips of a short loop for each test, on the VM";
    "strength"    Func(strength::run)       "Reduces the strength of induction variables and replaces their tests";
    "select"      Func(select::run)         "Turns short branches into selects and range tests";
    "combine"     Func(combine::run)        "Joins neighbouring narrow loads and stores, and finds byte swaps";
    "lower"       Func(lower::run)          "Replaces multiplications, divisions and extensions by cheaper quads";
    "widen"       Func(widen::run)          "Scales and extends an index at each address, where the VM does so for free";
    "sink"        Func(sink::run)           "Moves computations down to the paths that need them";
    "order"       Func(order::run)          "Lists the blocks in the order in which they run";
    "inline"      Module(inline::run)       "Inlines the functions that are small, hot or called once";
    "inline-hot"  Module(inline::run_sparingly) "Inlines only the functions that are hot or called once";
    "inline-more" Module(inline::run_eagerly) "Inlines larger functions too";
    "globals"     Module(globals::run)      "Makes data that is never written read-only";
    "arguments"   Module(arguments::run)    "Drops parameters that are unused or always the same constant";
    "prune"       Module(prune::run)        "Drops unused functions and data";
}

/// Each row runs at the levels that it names. A pass that seldom changes anything tidies up after itself
/// when it does.
const PIPELINE: &[(RangeInclusive<Level>, &str)] = &[
    // Tidy each function first, so that the inliner sees true sizes and copies less.
    (O1..=O3, "ssa prune simplify libcalls promote sccp cfg cse"),
    (O2..=O3, "loads thread tailrec"),
    (O1..=O3, "dce"),
    (O2..=O3, "globals arguments"),
    (O1..=O3, "inline prune answer libcalls"),
    // The first round turns some function pointers into direct calls, and leaves some callees with
    // one caller.
    (O2..=O3, "globals arguments inline-hot"),
    (O3..=O3, "inline-more"),
    (O2..=O3, "prune unpack"),
    (O1..=O3, "promote simplify sccp"),
    (O2..=O3, "thread"),
    (O1..=O3, "cfg"),
    // A rotated loop runs its body at least once, so its loads can be hoisted.
    (O2..=O3, "dispatch rotate"),
    (O1..=O3, "cse"),
    (O2..=O3, "licm unroll"),
    (O3..=O3, "unroll-more"),
    // Unrolling makes indices constant, which frees more slots.
    (O1..=O3, "promote loads lanes split simplify"),
    (O2..=O3, "correlate thread cfg dse dce idle select cfg licm"),
    (O3..=O3, "unswitch"),
    (O2..=O3, "version"),
    // After its bolder form, a pass would take the loops that are left for the last few trips.
    (O2..=O2, "vectorize recur jam"),
    (O3..=O3, "vectorize-more recur jam-more"),
    (O2..=O3, "stretch strength"),
    // Last, since shifts and magic multipliers hide what a quad means.
    (O2..=O3, "combine simplify group reassociate"),
    (O1..=O3, "dce lower cse dce"),
    (O2..=O3, "widen sink cfg"),
    (O1..=O3, "order prune"),
    (O2..=O3, "sibling"),
];

impl Pass {
    /// Whether it makes code larger to make it faster, so that `-Os` does without it.
    pub(crate) fn trades_size(&self) -> bool {
        [
            "rotate",
            "unroll",
            "unroll-more",
            "unswitch",
            "version",
            "vectorize",
            "vectorize-more",
            "jam",
            "jam-more",
            "stretch",
            "strength",
        ]
        .contains(&self.name)
    }

    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }
}

pub fn pipeline(level: Level) -> Vec<&'static Pass> {
    let names = PIPELINE
        .iter()
        .filter(|(levels, _)| levels.contains(&level))
        .flat_map(|(_, names)| names.split(' '));
    names
        .map(|name| Pass::named(name).expect("the pipeline names only passes that exist"))
        .collect()
}
