//! Replaces each vector that a target cannot hold by narrower ones, or by its lanes.
//!
//! Costs O(quads × lanes).

use rustc_hash::FxHashMap;

use super::{Lane, Vector, VectorOp, by_lanes, by_parts, rescaled};
use crate::flow::Cfg;
use crate::{Access, BinOp, Block, Builder, Func, Op, Operand, Quad, Table, Temp, Ty, Width, ssa};

/// How far the lanes that one quad wants are passed on through copies and phis.
const ROUNDS: usize = 3;

struct Splitter {
    widest: Option<Ty>,
    /// The lanes that each vector is kept as, on a target without any.
    lanes: Table<Temp, Option<Lane>>,
    pieces: FxHashMap<Temp, Vec<Operand>>,
}

/// `widest` is the widest vector that may stay. A signature or a machine instruction cannot be split,
/// so neither may have a wider one.
pub fn split(func: &mut Func, widest: Option<Ty>) {
    if !func.has_vector_beyond(widest) {
        return;
    }
    ssa::construct(func);
    let order = Cfg::new(func).order().to_vec();
    let mut splitter =
        Splitter { widest, lanes: choose_lanes(func, &order), pieces: FxHashMap::default() };
    let phis: Table<Block, Vec<Temp>> =
        func.blocks.values().map(|block| block.params.clone()).collect();
    for &block in &order {
        func.blocks[block].params = splitter.split_phis(&mut func.temps, &phis[block]);
    }
    for &block in &order {
        for quad in std::mem::take(&mut func.blocks[block].quads) {
            splitter
                .split_quad(&mut Builder { loc: quad.loc, ..Builder::at_end(func, block) }, quad);
        }
        splitter.split_arguments(func, block, &phis);
    }
    let is_gone = |place: Operand| match place {
        Operand::Temp(temp) => splitter.pieces.contains_key(&temp),
        _ => matches!(place, Operand::Zeros(_)),
    };
    func.relocate_variables(|place| Some(place).filter(|&place| !is_gone(place)));
    // The temporaries that are gone must not make the function seem to have vectors.
    for ty in func.temps.values_mut().filter(|ty| splitter.is_too_wide(**ty)) {
        *ty = Ty::I64;
    }
}

/// A vector is kept as the lanes that make it, or else as those that its first use takes.
fn choose_lanes(func: &Func, order: &[Block]) -> Table<Temp, Option<Lane>> {
    let mut lanes = func.temps.table(None);
    let mut links = Vec::new();
    for data in order.iter().map(|&block| &func.blocks[block]) {
        for quad in &data.quads {
            match (&quad.op, quad.dest) {
                (Op::Vector(vector), Some(dest))
                    if vector.op.is_bitwise() || vector.op == VectorOp::Shuffle =>
                {
                    links.extend(vector.args.iter().filter_map(|arg| Some((arg.as_temp()?, dest))));
                }
                (Op::Vector(vector), Some(dest)) => {
                    lanes[dest] = Some(vector.lanes.lane);
                    for arg in vector.args.iter().filter_map(|arg| arg.as_temp()) {
                        lanes[arg].get_or_insert(vector.from);
                    }
                }
                (&Op::Copy(Operand::Temp(source)), Some(dest)) => links.push((source, dest)),
                _ => {}
            }
        }
        for edge in data.exit.edges() {
            let pairs = edge.args.iter().zip(&func.blocks[edge.to].params);
            links.extend(pairs.filter_map(|(arg, &phi)| Some((arg.as_temp()?, phi))));
        }
    }
    for _ in 0..ROUNDS {
        for &(source, dest) in links.iter().chain(links.iter().rev()) {
            (lanes[source], lanes[dest]) =
                (lanes[source].or(lanes[dest]), lanes[dest].or(lanes[source]));
        }
    }
    lanes
}

impl Splitter {
    fn is_too_wide(&self, ty: Ty) -> bool {
        ty.is_vector() && Some(ty) > self.widest
    }

    fn lane_of(&self, temp: Temp) -> Lane {
        self.lanes[temp].unwrap_or(Lane::I64)
    }

    /// The access that moves one piece.
    fn piece(&self, lane: Lane) -> Width {
        self.widest.map_or(lane.width(), Ty::width)
    }

    fn split_phis(&mut self, temps: &mut Table<Temp, Ty>, phis: &[Temp]) -> Vec<Temp> {
        let mut params = Vec::new();
        for &phi in phis {
            if !self.is_too_wide(temps[phi]) {
                params.push(phi);
                continue;
            }
            let width = self.piece(self.lane_of(phi));
            let pieces: Vec<Temp> =
                (0..temps[phi].bytes() / width.bytes()).map(|_| temps.push(width.ty())).collect();
            self.pieces.insert(phi, pieces.iter().map(|&piece| piece.into()).collect());
            params.extend(pieces);
        }
        params
    }

    fn split_arguments(&self, func: &mut Func, block: Block, phis: &Table<Block, Vec<Temp>>) {
        let mut exit = std::mem::take(&mut func.blocks[block].exit);
        // Edges that lead to one block must have the same arguments.
        let mut known: FxHashMap<Block, Vec<Operand>> = FxHashMap::default();
        for edge in exit.edges_mut() {
            let args = known.entry(edge.to).or_insert_with(|| {
                let mut args = Vec::new();
                for (&arg, &phi) in edge.args.iter().zip(&phis[edge.to]) {
                    args.extend(self.pieces_of(
                        &mut Builder::at_end(func, block),
                        arg,
                        self.lane_of(phi),
                    ));
                }
                args
            });
            edge.args.clone_from(args);
        }
        func.blocks[block].exit = exit;
    }

    /// What is not split is its own only piece.
    fn pieces_of(&self, builder: &mut Builder, value: Operand, lane: Lane) -> Vec<Operand> {
        match value {
            _ if !self.is_too_wide(builder.ty(value)) => vec![value],
            Operand::Temp(temp) if self.widest.is_some() => self.pieces[&temp].clone(),
            Operand::Temp(temp) => recut(builder, &self.pieces[&temp], self.lane_of(temp), lane),
            _ => {
                let width = self.piece(lane);
                vec![
                    Operand::zero(width.ty());
                    (builder.ty(value).bytes() / width.bytes()) as usize
                ]
            }
        }
    }

    fn split_quad(&mut self, builder: &mut Builder, quad: Quad) {
        let mut is_affected = quad.dest.is_some_and(|dest| self.is_too_wide(builder.temps[dest]));
        quad.op.for_each_operand(|operand| is_affected |= self.is_too_wide(builder.ty(operand)));
        if !is_affected {
            return builder.quads.push(quad);
        }
        let (pieces, dest) = match (quad.op, quad.dest) {
            (Op::Store(access, value), _) => {
                let lane = value.as_temp().map_or(Lane::I64, |temp| self.lane_of(temp));
                let pieces = self.pieces_of(builder, value, lane);
                for (access, piece) in self.accesses(builder, access, lane).into_iter().zip(pieces)
                {
                    builder.push(None, Op::Store(access, piece));
                }
                return;
            }
            (Op::Load(access), Some(dest)) => {
                let accesses = self.accesses(builder, access, self.lane_of(dest));
                let mut pieces = Vec::with_capacity(accesses.len());
                for access in accesses {
                    pieces.push(builder.value(access.width.ty(), Op::Load(access)));
                }
                (pieces, dest)
            }
            (Op::Copy(value), Some(dest)) => {
                (self.pieces_of(builder, value, self.lane_of(dest)), dest)
            }
            (Op::Vector(vector), Some(dest)) => {
                (self.split_operation(builder, *vector, dest), dest)
            }
            _ => unreachable!("no other quad may have a vector that the target cannot hold"),
        };
        if self.is_too_wide(builder.temps[dest]) {
            self.pieces.insert(dest, pieces);
        } else {
            builder.push(Some(dest), Op::Copy(pieces[0]));
        }
    }

    fn accesses(&self, builder: &mut Builder, mut whole: Access, lane: Lane) -> Vec<Access> {
        let (width, size) = (self.piece(lane), whole.width.bytes() as i32);
        if whole.offset.checked_add(size).is_none() {
            let offset = std::mem::take(&mut whole.offset);
            whole.base = builder.with_constant(whole.base, BinOp::Add, offset.into());
        }
        let offsets = (whole.offset..whole.offset + size).step_by(width.bytes() as usize);
        offsets.map(|offset| Access { offset, width, ..whole }).collect()
    }

    fn split_operation(
        &mut self,
        builder: &mut Builder,
        mut vector: Vector,
        dest: Temp,
    ) -> Vec<Operand> {
        if self.widest.is_none() {
            adopt_lane(&mut vector, self.lane_of(dest));
        }
        let args: Vec<Vec<Operand>> =
            vector.args.iter().map(|&arg| self.pieces_of(builder, arg, vector.from)).collect();
        let Some(widest) = self.widest else {
            self.lanes[dest] = Some(vector.lanes.lane);
            return by_lanes(builder, &vector, &args);
        };
        by_parts(builder, &vector, &args, widest)
    }
}

/// Has an operation that does not depend on its lanes take those that its neighbours have.
fn adopt_lane(vector: &mut Vector, mut lane: Lane) {
    if vector.op.is_bitwise() {
        lane = lane.as_int();
    } else if vector.op == VectorOp::Shuffle
        && let Some(indices) = rescaled(&vector.indices, vector.from.bytes(), lane.bytes())
    {
        vector.indices = indices;
    } else {
        return;
    }
    (vector.lanes.lane, vector.from) = (lane, lane);
}

/// The same bytes, as other lanes.
fn recut(builder: &mut Builder, scalars: &[Operand], from: Lane, to: Lane) -> Vec<Operand> {
    let mut result = Vec::new();
    if from.bytes() >= to.bytes() {
        for &scalar in scalars {
            result.push(builder.reinterpret(scalar, to.ty()));
            for shift in (to.bits()..from.bits()).step_by(to.bits() as usize) {
                let whole = builder.reinterpret(scalar, from.as_int().ty());
                let moved = builder.with_constant(whole, BinOp::UShr, shift.into());
                result.push(builder.reinterpret(moved, to.ty()));
            }
        }
        return result;
    }
    let (ty, width) = (to.as_int().ty(), Width::int(from.bytes(), false));
    for group in scalars.chunks((to.bytes() / from.bytes()) as usize) {
        let mut whole = builder.as_loaded(group[0], width, ty);
        for (&scalar, position) in group[1..].iter().zip(1..) {
            let part = builder.as_loaded(scalar, width, ty);
            let moved = builder.with_constant(part, BinOp::Shl, position * i64::from(from.bits()));
            whole = builder.binary(whole, BinOp::Or, moved);
        }
        result.push(builder.reinterpret(whole, to.ty()));
    }
    result
}
