//! Scalar replacement and promotion: a slot that is only accessed at constant offsets is cut into
//! cells, and each cell becomes a temporary in SSA form.
//!
//! Accesses that overlap, as a union's do, share a cell of up to eight bytes, or the cell of a vector
//! that holds them all. Costs O(quads log quads).

use std::cmp::Reverse;

use svc_ir::{
    Access, BinOp, Builder, Func, Mode, Op, Operand, Quad, Slot, Table, Temp, Ty, Width, ssa,
};

use crate::context::Context;
use crate::edit::rewrite_quads;

/// The largest block copy or fill that is taken apart.
const LARGEST_SPLIT: u64 = 128;
const LARGEST_SMALL_SPLIT: u64 = 16;
/// How many copies in a row the shape of a slot is carried across.
const SHAPE_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    offset: i64,
    size: i64,
    is_float: bool,
}

impl Cell {
    fn end(self) -> i64 {
        self.offset + self.size
    }

    fn is_vector(self) -> bool {
        self.size > 8
    }

    /// Whether this is a vector, and `part` one of the equal parts that it can be cut into.
    fn is_cut_into(self, part: Cell) -> bool {
        let is_inside = self.offset <= part.offset && part.end() <= self.end();
        self.is_vector() && is_inside && (part.offset - self.offset) % part.size == 0
    }

    fn ty(self) -> Ty {
        match (self.is_float, self.size <= 4) {
            _ if self.is_vector() => Ty::holding(self.size as u32),
            (true, true) => Ty::F32,
            (true, false) => Ty::F64,
            (false, true) => Ty::I32,
            (false, false) => Ty::I64,
        }
    }

    /// Only for a size that is a power of two.
    fn width(self) -> Width {
        if self.is_float || self.is_vector() {
            self.ty().width()
        } else {
            Width::int(self.size as u32, false)
        }
    }
}

/// The disjoint cells, in order, of each slot that can still be promoted.
type Shapes = Table<Slot, Option<Vec<Cell>>>;

pub fn run(func: &mut Func, _: &Context) {
    // After a `longjmp`, programs expect even their non-volatile variables to be as they left them.
    if func.slots.is_empty() || func.calls_setjmp() {
        return;
    }
    let (mut shapes, has_blocks) = survey(func);
    if has_blocks {
        spread_shapes(func, &mut shapes);
        rewrite_quads(func, |builder, quad| split_block_operation(builder, quad, &shapes));
        shapes = survey(func).0;
    }
    if shapes.values().flatten().all(Vec::is_empty) {
        return;
    }
    let mut variables: Table<Slot, Option<Vec<(Cell, Temp)>>> = shapes.table(None);
    for (slot, cells) in shapes.iter() {
        let Some(cells) = cells else { continue };
        let mut own = Vec::with_capacity(cells.len());
        for &cell in cells {
            own.push((cell, new_variable(func, slot, cell, cells.len())));
        }
        variables[slot] = Some(own);
    }
    rewrite_quads(func, |builder, quad| promote_access(builder, quad, &variables));
    func.is_ssa = false;
    ssa::construct(func);
}

fn new_variable(func: &mut Func, slot: Slot, cell: Cell, cells: usize) -> Temp {
    let variable = func.temps.push(cell.ty());
    if let Some(name) = &func.slots[slot].name {
        func.names.insert(
            variable,
            if cells == 1 { name.clone() } else { format!("{name}.at{}", cell.offset).into() },
        );
    }
    variable
}

fn place_of(access: &Access) -> Option<(Slot, Cell)> {
    let Operand::Slot(slot, displacement) = access.base else { return None };
    let offset = i64::from(displacement) + i64::from(access.offset);
    Some((
        slot,
        Cell { offset, size: access.width.bytes().into(), is_float: access.width.is_float() },
    ))
}

/// Also says whether a slot that can be promoted takes part in a block copy or fill.
fn survey(func: &Func) -> (Shapes, bool) {
    let mut shapes: Shapes = func.slots.table(Some(Vec::new()));
    let mut in_blocks = Vec::new();
    let largest_split = if func.attributes.small { LARGEST_SMALL_SPLIT } else { LARGEST_SPLIT };
    let escape = |shapes: &mut Shapes, operand: Operand| {
        if let Operand::Slot(slot, _) = operand {
            shapes[slot] = None;
        }
    };
    let is_inside = |slot: Slot, start: i64, size: u64| {
        start >= 0 && start as u64 + size <= func.slots[slot].size
    };
    for block in func.blocks.values() {
        for quad in &block.quads {
            match &quad.op {
                Op::Load(access) | Op::Store(access, _) => {
                    match place_of(access) {
                        Some((slot, cell))
                            if access.mode == Mode::Plain
                                && is_inside(slot, cell.offset, cell.size as u64) =>
                        {
                            if let Some(cells) = &mut shapes[slot] {
                                cells.push(cell);
                            }
                        }
                        _ => escape(&mut shapes, access.base),
                    }
                    if let Op::Store(_, value) = quad.op {
                        escape(&mut shapes, value);
                    }
                }
                Op::CopyMemory { size, .. } | Op::FillMemory { size, .. } => {
                    quad.op.for_each_operand(|address| match address {
                        Operand::Slot(slot, offset)
                            if *size <= largest_split && is_inside(slot, offset.into(), *size) =>
                        {
                            in_blocks.push(slot);
                        }
                        _ => escape(&mut shapes, address),
                    });
                }
                op => op.for_each_operand(|operand| escape(&mut shapes, operand)),
            }
        }
        block.exit.for_each_operand(|operand| escape(&mut shapes, operand));
    }
    for shape in shapes.values_mut() {
        *shape = shape.take().and_then(merge_cells);
    }
    let has_blocks = in_blocks.iter().any(|&slot| shapes[slot].is_some());
    (shapes, has_blocks)
}

/// Joins the cells that overlap, unless one would outgrow a temporary.
fn merge_cells(mut cells: Vec<Cell>) -> Option<Vec<Cell>> {
    // A vector comes before the cells that start where it does.
    cells.sort_unstable_by_key(|&cell| (cell.offset, Reverse(cell.size)));
    let mut merged: Vec<Cell> = Vec::new();
    for next in cells {
        match merged.last_mut().filter(|kept| next.offset < kept.end()) {
            None => merged.push(next),
            Some(kept) if next == *kept || kept.is_cut_into(next) => {}
            Some(kept) => {
                let size = kept.end().max(next.end()) - kept.offset;
                if size > 8 {
                    return None;
                }
                *kept = Cell { offset: kept.offset, size, is_float: false };
            }
        }
    }
    Some(merged)
}

/// The cells that lie wholly within `size` bytes at `address`, with offsets from there.
fn cells_within(shapes: &Shapes, address: Operand, size: u64) -> Option<Vec<Cell>> {
    let Operand::Slot(slot, start) = address else { return None };
    let cells = shapes[slot].as_ref()?;
    let moved = cells[cells.partition_point(|cell| cell.offset < start.into())..]
        .iter()
        .map(|cell| Cell { offset: cell.offset - i64::from(start), ..*cell });
    Some(
        moved
            .take_while(|cell| cell.end() <= size as i64)
            .filter(|cell| (cell.size as u64).is_power_of_two())
            .collect(),
    )
}

/// Lends each side of a copy the cells that it lacks, so that a `double` passing through stays a
/// `double`.
fn spread_shapes(func: &Func, shapes: &mut Shapes) {
    let copies = func.quads().filter_map(|quad| match quad.op {
        Op::CopyMemory { to: to @ Operand::Slot(..), from: from @ Operand::Slot(..), size } => {
            Some([(to, from, size), (from, to, size)])
        }
        _ => None,
    });
    let copies: Vec<_> = copies.flatten().collect();
    for _ in 0..SHAPE_ROUNDS {
        for &(borrower, lender, size) in copies.iter().chain(copies.iter().rev()) {
            let (Operand::Slot(slot, start), Some(lent)) =
                (borrower, cells_within(shapes, lender, size))
            else {
                continue;
            };
            let Some(cells) = &mut shapes[slot] else { continue };
            for cell in
                lent.into_iter().map(|cell| Cell { offset: cell.offset + i64::from(start), ..cell })
            {
                let at = cells.partition_point(|other| other.end() <= cell.offset);
                if cells.get(at).is_none_or(|next| cell.end() <= next.offset) {
                    cells.insert(at, cell);
                }
            }
        }
    }
}

/// Covers `size` bytes with `cells` and, between them, with integers.
fn tile(cells: Vec<Cell>, size: u64) -> Vec<Cell> {
    let mut tiles = Vec::new();
    let mut offset = 0;
    for cell in cells.into_iter().map(Some).chain([None]) {
        let gap_end = cell.map_or(size as i64, |cell| cell.offset);
        while offset < gap_end {
            let size = 1 << (gap_end - offset).ilog2().min(offset.trailing_zeros()).min(3);
            tiles.push(Cell { offset, size, is_float: false });
            offset += size;
        }
        tiles.extend(cell);
        offset = cell.map_or(offset, Cell::end);
    }
    tiles
}

fn split_block_operation(builder: &mut Builder, quad: Quad, shapes: &Shapes) {
    let at = |base: Operand, cell: Cell| Access::plain(base, cell.offset as i32, cell.width());
    match quad.op {
        Op::CopyMemory { to, from, size }
            if let Some(cells) =
                cells_within(shapes, to, size).or_else(|| cells_within(shapes, from, size)) =>
        {
            for cell in tile(cells, size) {
                let value = builder.value(cell.ty(), Op::Load(at(from, cell)));
                builder.push(None, Op::Store(at(to, cell), value));
            }
        }
        Op::FillMemory { to, byte, size } if let Some(cells) = cells_within(shapes, to, size) => {
            for cell in tile(cells, size) {
                let value = builder.filled(cell.ty(), byte);
                builder.push(None, Op::Store(at(to, cell), value));
            }
        }
        _ => builder.quads.push(quad),
    }
}

fn promote_access(
    builder: &mut Builder,
    quad: Quad,
    variables: &Table<Slot, Option<Vec<(Cell, Temp)>>>,
) {
    let (Op::Load(access) | Op::Store(access, _)) = &quad.op else {
        return builder.quads.push(quad);
    };
    let Some((part, cells)) =
        place_of(access).and_then(|(slot, part)| Some((part, variables[slot].as_ref()?)))
    else {
        return builder.quads.push(quad);
    };
    let (cell, variable) = cells[cells.partition_point(|(cell, _)| cell.end() <= part.offset)];
    let shift = 8 * (part.offset - cell.offset);
    let offset = (part.offset - cell.offset) as u32;
    match (&quad.op, quad.dest) {
        (Op::Store(_, value), _) if cell.is_vector() => {
            let changed = builder.with_part(variable.into(), offset, access.width, *value);
            builder.push(Some(variable), Op::Copy(changed));
        }
        (_, Some(dest)) if cell.is_vector() => {
            let value = builder.part_of(variable.into(), offset, access.width, builder.temps[dest]);
            builder.push(Some(dest), Op::Copy(value));
        }
        (Op::Store(_, value), _) => {
            let mut value = builder.reinterpret(*value, cell.ty());
            if part.size < cell.size {
                let mask = (svc_ir::bits::mask(8 * part.size as u32) << shift) as i64;
                let moved = builder.with_constant(value, BinOp::Shl, shift);
                let new = builder.with_constant(moved, BinOp::And, mask);
                let old = builder.with_constant(variable.into(), BinOp::And, !mask);
                value = builder.binary(old, BinOp::Or, new);
            }
            builder.push(Some(variable), Op::Copy(value));
        }
        (_, Some(dest)) => {
            let low = if shift == 0 {
                variable.into()
            } else {
                builder.with_constant(variable.into(), BinOp::UShr, shift)
            };
            let value = builder.as_loaded(low, access.width, builder.temps[dest]);
            builder.push(Some(dest), Op::Copy(value));
        }
        _ => {}
    }
}
