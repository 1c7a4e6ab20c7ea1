//! Puts the vector loops between a loop and its preheader.
//!
//! They keep their state in temporaries that are assigned again, and leave it to SSA construction to
//! make the phis.

use svc_ir::vector::Lanes;
use svc_ir::{BinOp, Cond, Exit, Op, Operand, Temp, Test, Ty};

use super::body::Body;
use super::shape::Shape;
use crate::guard::Guard;

/// The loop's counters and reductions as they stand, and the trips that the vectors may still take.
struct State {
    counters: Vec<Temp>,
    totals: Vec<Temp>,
    trips_left: Temp,
}

fn variable(guard: &mut Guard, first: Operand) -> Temp {
    let variable = guard.func.temps.push(guard.func.ty(first));
    guard.builder().push(Some(variable), Op::Copy(first));
    variable
}

/// Each of the `stages` is a number of trips to take at a time.
pub fn write(mut guard: Guard, shape: &Shape, stages: &[usize]) {
    let kept = i64::from(shape.needs_last_trip);
    let trips = guard.trips(shape.limit, stages[stages.len() - 1] as i64 + kept);
    shape.overlaps.require(&mut guard, trips, stages[0]);
    let mut from_start = |phi: Temp| {
        let first = guard.first_value(phi.into());
        variable(&mut guard, first)
    };
    let counters = shape.counted.counters.iter().map(|counter| from_start(counter.phi)).collect();
    let totals = shape.reductions.iter().map(|reduction| from_start(reduction.phi)).collect();
    let trips_left = guard.plus(trips, -kept);
    let state = State { counters, totals, trips_left: variable(&mut guard, trips_left) };
    for &at_once in stages {
        let after = guard.func.new_block();
        if stages.len() > 1 {
            guard.branch(
                Test::new(state.trips_left.into(), Cond::UGe, Operand::I64(at_once as i64)),
                after.into(),
            );
        }
        write_stage(&mut guard, shape, &state, at_once);
        guard.end_block(Exit::jump(after));
        guard.block = after;
    }
    hand_over(&mut guard, shape, &state);
}

fn write_stage(guard: &mut Guard, shape: &Shape, state: &State, at_once: usize) {
    let counters = &shape.counted.counters;
    let leader = counters
        .iter()
        .position(|counter| counter.phi == shape.limit.counter.phi)
        .expect("the limit is on a counter");
    let mut builder = guard.builder();
    let taken = builder.with_constant(state.trips_left.into(), BinOp::And, -(at_once as i64));
    builder.push(Some(state.trips_left), Op::binary(state.trips_left.into(), BinOp::Sub, taken));
    let mut ends = Vec::new();
    for (counter, &variable) in counters.iter().zip(&state.counters) {
        let distance = builder.with_constant(taken, BinOp::Mul, counter.step);
        let distance = builder.reinterpret(distance, counter.ty);
        ends.push(builder.binary(variable.into(), BinOp::Add, distance));
    }
    let mut totals = state.totals.clone();
    for (reduction, total) in
        shape.reductions.iter().zip(&mut totals).filter(|(it, _)| it.in_order.is_none())
    {
        let lanes =
            Lanes::new(reduction.lane, Ty::holding(at_once as u32 * reduction.lane.bytes()));
        let first = reduction.begin(&mut guard.builder(), lanes, (*total).into());
        *total = variable(guard, first);
    }

    let (top, after) = (guard.func.new_block(), guard.func.new_block());
    guard.end_block(Exit::jump(top));
    guard.block = top;
    let as_operands =
        |temps: &[Temp]| temps.iter().map(|&temp| temp.into()).collect::<Vec<Operand>>();
    let mut temps = guard.func.temps.clone();
    let written = Body::new(guard.func, shape, at_once, &mut temps)
        .write(&as_operands(&state.counters), &as_operands(&totals));
    let (quads, results) = written.expect("a trial has succeeded");
    (guard.func.temps, guard.func.blocks[top].quads) = (temps, quads);
    let mut builder = guard.builder();
    for (&total, result) in totals.iter().zip(results) {
        builder.push(Some(total), Op::Copy(result));
    }
    for (counter, &variable) in counters.iter().zip(&state.counters) {
        let stride = counter.step.wrapping_mul(at_once as i64);
        let right = Operand::from_bits(counter.ty, stride);
        let no_wrap = counter.no_wrap && counter.step.unsigned_abs() < 1 << 20;
        builder.push(
            Some(variable),
            Op::Binary { op: BinOp::Add, left: variable.into(), right, no_wrap },
        );
    }
    let test = Test::new(state.counters[leader].into(), Cond::Ne, ends[leader]);
    guard.end_block(Exit::Branch { test, edges: [top.into(), after.into()], expected: None });

    guard.block = after;
    // Since nothing else needs the counters afterwards, later passes may replace them.
    for (&variable, end) in state.counters.iter().zip(ends) {
        guard.builder().push(Some(variable), Op::Copy(end));
    }
    for ((reduction, vector), &total) in shape
        .reductions
        .iter()
        .zip(totals)
        .zip(&state.totals)
        .filter(|((it, _), _)| it.in_order.is_none())
    {
        let gathered = reduction.end(&mut guard.builder(), vector.into(), at_once);
        guard.builder().push(Some(total), Op::Copy(gathered));
    }
}

/// Goes on as the loop's latch would after the last of those trips.
fn hand_over(guard: &mut Guard, shape: &Shape, state: &State) {
    let mut builder = guard.builder();
    for (counter, &variable) in shape.counted.counters.iter().zip(&state.counters) {
        builder.push(Some(counter.next), Op::Copy(variable.into()));
        builder.push(
            Some(counter.phi),
            Op::binary(variable.into(), BinOp::Sub, Operand::from_bits(counter.ty, counter.step)),
        );
    }
    for (reduction, &total) in shape.reductions.iter().zip(&state.totals) {
        builder.push(Some(reduction.next), Op::Copy(total.into()));
    }
    let exit = guard.func.blocks[shape.counted.latch].exit.clone();
    let again = exit.edges().iter().find(|edge| edge.to == shape.counted.header).cloned();
    guard.end_block(again.filter(|_| shape.needs_last_trip).map_or(exit, Exit::Jump));
}
