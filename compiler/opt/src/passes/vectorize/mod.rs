//! Runs several trips of an innermost loop at once, one in each lane of a vector.
//!
//! - `shape` finds out whether a loop can, with its `reductions` and the `overlaps` of its accesses.
//! - `body` writes the vector code for so many trips, from `values`, `masks` and `memory`. It works in
//!   the narrowest lanes that the `ranges` of the integers allow.
//! - `costs` judges that code, and `stages` puts it before the loop, which does the trips that are left.
//! - `groups` does the same for neighbouring stores, without a loop.
//!
//! Floating-point results stay exact, unless the function has `fast_math`. Costs O(quads): only a loop
//! of bounded size is tried.

mod body;
mod costs;
pub mod groups;
mod masks;
mod memory;
mod overlaps;
mod ranges;
mod reductions;
mod shape;
mod stages;
mod values;

use rustc_hash::FxHashSet;
use svc_ir::{Feature, Func, Remark, ssa};

use self::body::Body;
use self::shape::{Shape, Surroundings};
use super::{cfg, correlate, cse, dce, lanes, licm, loads, sccp, simplify};
use crate::analysis::definitions::Definitions;
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::guard::Guard;

/// Why a loop stays as it is.
type Reason = &'static str;

#[derive(Clone, Copy)]
struct Boldness {
    /// How many times as fast the vector code must seem.
    least_gain: f32,
    most_tests: usize,
    /// A vector loop that takes so many trips at a time is followed by a narrower one.
    trips_for_second_loop: usize,
}

pub fn run(func: &mut Func, context: &Context) {
    vectorize(
        func,
        context,
        Boldness { least_gain: 1.5, most_tests: 6, trips_for_second_loop: 16 },
    );
}

pub fn run_boldly(func: &mut Func, context: &Context) {
    vectorize(
        func,
        context,
        Boldness { least_gain: 1.15, most_tests: 16, trips_for_second_loop: 8 },
    );
}

fn vectorize(func: &mut Func, context: &Context, boldness: Boldness) {
    if !context.arch.description().has_vectors || func.attributes.no_vectorize {
        return;
    }
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let definitions = Definitions::new(func);
    let surroundings = Surroundings::new(&nest, &definitions, context);
    let (mut chosen, mut remarks) = (Vec::new(), Vec::new());
    for (this, data) in nest.loops.all.iter().filter(|(_, data)| data.children.is_empty()) {
        let loc = func.blocks[data.latches[0]].exit_loc;
        let outcome = Shape::new(func, &surroundings, this)
            .and_then(|shape| Ok((choose_stages(func, &shape, boldness)?, shape)));
        remarks.push(match outcome {
            Ok((stages, shape)) => {
                let text = format!("the loop runs {} trips at a time", stages[0]).into();
                chosen.push((stages, shape));
                Remark { loc, is_success: true, text }
            }
            Err(reason) => Remark { loc, is_success: false, text: reason.into() },
        });
    }
    // Beside a vectorized loop, its slow copy from `version` is not worth a word.
    let done: FxHashSet<_> = remarks.iter().filter(|it| it.is_success).map(|it| it.loc).collect();
    remarks.retain(|remark| remark.is_success || !done.contains(&remark.loc));
    func.remarks.extend(remarks);
    for (stages, shape) in &chosen {
        stages::write(Guard::new(func, &definitions, &shape.counted, shape.blocks), shape, stages);
    }
    if !chosen.is_empty() {
        ssa::construct(func);
        for tidy in [
            sccp::run,
            simplify::run,
            lanes::run,
            cfg::run,
            cse::run,
            correlate::run,
            loads::run,
            dce::run,
            licm::run,
        ] {
            tidy(func, context);
        }
    }
}

/// How many trips each of the vector loops takes at a time, the widest first.
fn choose_stages(func: &Func, shape: &Shape, boldness: Boldness) -> Result<Vec<usize>, Reason> {
    /// A body up to this cost is done twice in a trip, as one of twice the width, which the target splits.
    const DOUBLED_COST: f32 = 14.0;
    let features = func.attributes.features;
    let sample = Body::trial(func, shape, 2)?;
    let has_wide_registers =
        features.has(Feature::Avx2) || (features.has(Feature::Avx) && !sample.has_integers);
    let in_register = if has_wide_registers { 32 } else { 16 } / sample.widest_lane as usize;
    let allowed = shape.overlaps.most_trips.min(shape.known_trips.unwrap_or(usize::MAX));
    let mut trips = in_register.min(1 << allowed.max(1).ilog2());
    if trips < 2 {
        return Err("it has too few trips, or each needs what the last has stored");
    }
    if shape.overlaps.test_count() > boldness.most_tests {
        return Err("too many of its pointers might overlap");
    }
    let mut cost = Body::trial(func, shape, trips)?.cost;
    let has_half_empty_vectors = sample.narrowest_lane < sample.widest_lane;
    if 2 * trips <= allowed && (cost <= DOUBLED_COST || has_half_empty_vectors) {
        trips *= 2;
        cost = Body::trial(func, shape, trips)?.cost;
    }
    let floor = costs::least_cost(shape);
    if (cost / trips as f32).max(floor) * boldness.least_gain
        > costs::of_scalar_trip(func, shape).max(floor)
    {
        return Err(if floor > 0.0 {
            "its floating-point sum must keep its order"
        } else {
            "vectors would not be faster"
        });
    }
    // Many trips may be left over, and then a narrower loop takes most of them.
    let is_divisible = shape.known_trips.is_some_and(|known| known % trips < trips / 4);
    let has_second = trips >= boldness.trips_for_second_loop && !is_divisible;
    Ok(if has_second { vec![trips, (trips / 4).max(4)] } else { vec![trips] })
}
