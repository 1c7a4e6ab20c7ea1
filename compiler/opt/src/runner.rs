//! Runs a list of passes over a module, functions in parallel.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use svc_ir::{Arch, Func, Module, Op, Signature, Sym};
use web_time::Instant;

use crate::context::{Context, Facts};
use crate::passes::ssa;
use crate::pipeline::{Action, PASSES, Pass};

/// The time that each pass took, summed over its runs and over threads.
pub struct Timings(Vec<AtomicU64>);

impl Timings {
    fn new() -> Timings {
        Timings(PASSES.iter().map(|_| AtomicU64::new(0)).collect())
    }

    fn measure(&self, pass: &Pass, run: impl FnOnce()) {
        let start = Instant::now();
        run();
        if let Some(at) = PASSES.iter().position(|other| other.name == pass.name) {
            self.0[at].fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        }
    }

    /// The passes that ran.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        let times = self.0.iter().map(|nanos| Duration::from_nanos(nanos.load(Ordering::Relaxed)));
        PASSES.iter().map(|pass| pass.name).zip(times).filter(|(_, time)| !time.is_zero())
    }
}

/// Optimizes `module` with the costs of `arch`. The result is right on any target that the input
/// was right on.
pub fn run(module: &mut Module, passes: &[&Pass], arch: Arch) -> Timings {
    let timings = Timings::new();
    for stretch in stretches(passes) {
        let facts = prepare(module, stretch, arch);
        // One function goes through the whole stretch while it is in the cache.
        run_stretch(module, stretch, facts.as_ref(), arch, &timings);
    }
    timings
}

/// Gives the same result as [`run`], but shows the module to `observe` after each pass, and stops
/// at its first error. The observer may rename blocks.
pub fn run_observed<E>(
    module: &mut Module,
    passes: &[&Pass],
    arch: Arch,
    mut observe: impl FnMut(&Pass, &mut Module) -> Result<(), E>,
) -> Result<Timings, E> {
    let timings = Timings::new();
    for stretch in stretches(passes) {
        let facts = prepare(module, stretch, arch);
        for &pass in stretch {
            run_stretch(module, &[pass], facts.as_ref(), arch, &timings);
            observe(pass, module)?;
        }
    }
    Ok(timings)
}

/// Splits the list into single module passes and runs of function passes, which share one set of
/// facts.
fn stretches<'a>(passes: &'a [&'a Pass]) -> impl Iterator<Item = &'a [&'a Pass]> {
    passes.chunk_by(|a, b| matches!((a.action, b.action), (Action::Func(_), Action::Func(_))))
}

fn prepare(module: &mut Module, stretch: &[&Pass], arch: Arch) -> Option<Facts> {
    ssa::run(module, arch);
    matches!(stretch[0].action, Action::Func(_)).then(|| Facts::new(module))
}

fn run_stretch(
    module: &mut Module,
    stretch: &[&Pass],
    facts: Option<&Facts>,
    arch: Arch,
    timings: &Timings,
) {
    if let Action::Module(run) = stretch[0].action {
        for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
            forget_tail_calls(func);
        }
        timings.measure(stretch[0], || run(module, arch));
    } else if let Some(facts) = facts {
        let all: Vec<Sym> = module.symbols.indices().collect();
        transform_funcs(module, &all, facts, arch, |func, context| {
            let mut may_have_marks = true;
            for pass in stretch {
                if let Action::Func(run) = pass.action
                    && !(func.attributes.small && pass.trades_size())
                {
                    if may_have_marks {
                        forget_tail_calls(func);
                    }
                    timings.measure(pass, || run(func, context));
                    may_have_marks = pass.name == "sibling";
                }
            }
        });
    }
}

/// Applies `transform` to each of `syms` that is a function which passes may touch. Meanwhile those
/// functions look empty to the context.
pub(crate) fn transform_funcs(
    module: &mut Module,
    syms: &[Sym],
    facts: &Facts,
    arch: Arch,
    transform: impl Fn(&mut Func, &Context) + Sync,
) {
    let take = |&sym: &Sym| {
        let func = module.symbols[sym].as_func_mut().filter(|func| !func.attributes.optnone)?;
        Some((sym, std::mem::replace(func, Func::new(Signature::default()))))
    };
    let mut funcs: Vec<(Sym, Func)> = syms.iter().filter_map(take).collect();
    funcs
        .par_iter_mut()
        .for_each(|(this, func)| transform(func, &Context { arch, module, facts, this: *this }));
    for (sym, func) in funcs {
        if let Some(place) = module.symbols[sym].as_func_mut() {
            *place = func;
        }
    }
}

/// A mark would be wrong once a pass had put code after the call.
fn forget_tail_calls(func: &mut Func) {
    for quad in func.blocks.values_mut().filter_map(|block| block.quads.last_mut()) {
        if let Op::Call(call) = &mut quad.op {
            call.tail = false;
        }
    }
}
