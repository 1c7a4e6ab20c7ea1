//! Joins narrow accesses into wide ones: `p[0] << 8 | p[1]` becomes a load and a byte swap, as do
//! the stores that undo it, and neighbouring constants are stored at once.
//!
//! It leaves RISC-V alone, where an unaligned access may be very slow. Costs O(quads).

use svc_ir::{Access, BinOp, Builder, Func, Mode, Op, Operand, Quad, Ty, UnOp, Width};

use crate::analysis::bytes::{Byte, Origins, as_run, split};
use crate::context::Context;
use crate::edit::retain_by_mask;

/// How many of the latest stores are searched for neighbours.
const WINDOW: usize = 8;

/// A store that nothing has followed but pure quads, and stores to other bytes from the same base.
struct Recent {
    /// Its position among the block's new quads.
    at: usize,
    base: Operand,
    offset: i32,
    bytes: Vec<Byte>,
}

impl Recent {
    fn end(&self) -> i32 {
        self.offset + self.bytes.len() as i32
    }
}

pub fn run(func: &mut Func, context: &Context) {
    if !context.arch.description().has_fast_unaligned_access {
        return;
    }
    let mut quads = Vec::new();
    for block in func.blocks.values_mut() {
        let (mut origins, mut recent, mut merged) = (Origins::default(), Vec::new(), Vec::new());
        quads.append(&mut block.quads);
        for mut quad in quads.drain(..) {
            let mut builder =
                Builder { temps: &mut func.temps, quads: &mut block.quads, loc: quad.loc };
            if let Some(dest) = quad.dest
                && let Some(bytes) = origins.learn(dest, &quad.op, |operand| builder.ty(operand))
                && let Op::Binary { op: BinOp::Or | BinOp::Add, left, .. } = quad.op
                && let ty = builder.ty(left)
                && let Some(value) = assembled(&mut builder, &bytes, ty, origins.epoch)
            {
                quad.op = Op::Copy(value);
            }
            origins.epoch += u32::from(quad.op.has_effect());
            match as_recent(&builder, &origins, &quad.op) {
                Some(store) => add_store(&mut builder, &mut recent, &mut merged, store, quad),
                None => {
                    if !quad.op.is_pure() {
                        recent.clear();
                    }
                    builder.quads.push(quad);
                }
            }
        }
        if !merged.is_empty() {
            let mut stays = vec![true; block.quads.len()];
            for at in merged {
                stays[at] = false;
            }
            retain_by_mask(&mut block.quads, &stays);
        }
    }
}

/// Computes a value from one load or one other value, if its bytes allow that.
fn assembled(builder: &mut Builder, bytes: &[Byte], ty: Ty, epoch: u32) -> Option<Operand> {
    let size = bytes.iter().rposition(|&byte| byte != Byte::Constant(0))? + 1;
    let (first, is_reversed) = as_run(&bytes[..size]).filter(|_| matches!(size, 2 | 4 | 8))?;
    let width = Width::int(size as u32, false);
    let value = match first {
        Byte::Loaded { base, offset, epoch: loaded_in } if loaded_in == epoch => {
            builder.value(width.ty(), Op::Load(access(base, offset, width)))
        }
        Byte::Of(temp, 0) if is_reversed && size > 2 => {
            builder.reinterpret(temp.into(), width.ty())
        }
        _ => return None,
    };
    let value = if is_reversed { reversed(builder, value, size) } else { value };
    Some(builder.reinterpret(value, ty))
}

fn access(base: Operand, offset: i32, width: Width) -> Access {
    base.displaced(offset.into())
        .map_or(Access::plain(base, offset, width), |whole| Access::plain(whole, 0, width))
}

/// The low `size` bytes of a value, in reverse order.
fn reversed(builder: &mut Builder, value: Operand, size: usize) -> Operand {
    let swapped = builder.unary(UnOp::ByteSwap, value, builder.ty(value));
    if size == 2 { builder.with_constant(swapped, BinOp::UShr, 16) } else { swapped }
}

fn as_recent(builder: &Builder, origins: &Origins, op: &Op) -> Option<Recent> {
    let Op::Store(Access { base, offset, width, mode: Mode::Plain, .. }, value) = *op else {
        return None;
    };
    let (base, offset) = split(base, offset)?;
    let bytes = origins.of(value, builder.ty(value))?[..width.bytes() as usize].to_vec();
    Some(Recent { at: builder.quads.len(), base, offset, bytes })
}

/// Appends a store, widened over the recent ones that it can take in. Those are noted in `merged`.
fn add_store(
    builder: &mut Builder,
    recent: &mut Vec<Recent>,
    merged: &mut Vec<usize>,
    store: Recent,
    quad: Quad,
) {
    let is_apart = |other: &Recent| {
        other.base == store.base && (other.end() <= store.offset || store.end() <= other.offset)
    };
    if !recent.iter().all(is_apart) || recent.len() == WINDOW {
        recent.clear();
    }
    let base = store.base;
    recent.push(store);
    builder.quads.push(quad);
    let Some((offset, bytes, value)) =
        [8, 4, 2].into_iter().find_map(|size| widest(builder, recent, size))
    else {
        return;
    };
    let covered = offset..offset + bytes.len() as i32;
    merged.extend(
        recent.extract_if(.., |store| covered.contains(&store.offset)).map(|store| store.at),
    );
    let width = Width::int(bytes.len() as u32, true);
    recent.push(Recent { at: builder.quads.len(), base, offset, bytes });
    builder.push(None, Op::Store(access(base, offset, width), value));
}

/// Finds `size` bytes that several recent stores, the latest among them, fill exactly, and computes
/// their value.
fn widest(
    builder: &mut Builder,
    recent: &[Recent],
    size: usize,
) -> Option<(i32, Vec<Byte>, Operand)> {
    let latest = recent.last().filter(|latest| latest.bytes.len() < size)?;
    let starts = recent
        .iter()
        .map(|store| store.offset)
        .filter(|&start| start <= latest.offset && latest.end() <= start + size as i32);
    starts.into_iter().find_map(|start| {
        let mut bytes = Vec::new();
        while bytes.len() < size {
            bytes.extend(
                &recent.iter().find(|store| store.offset == start + bytes.len() as i32)?.bytes,
            );
        }
        if bytes.len() != size {
            return None;
        }
        let value = stored_value(builder, &bytes)?;
        Some((start, bytes, value))
    })
}

fn stored_value(builder: &mut Builder, bytes: &[Byte]) -> Option<Operand> {
    let ty = if bytes.len() == 8 { Ty::I64 } else { Ty::I32 };
    let constant = |bits: i64, byte: &Byte| {
        if let Byte::Constant(byte) = *byte { Some(bits << 8 | i64::from(byte)) } else { None }
    };
    if let Some(bits) = bytes.iter().rev().try_fold(0, constant) {
        return Some(Operand::from_bits(ty, bits));
    }
    let (Byte::Of(temp, lowest), is_reversed) = as_run(bytes)? else { return None };
    let shifted = if lowest == 0 {
        temp.into()
    } else {
        builder.with_constant(temp.into(), BinOp::UShr, 8 * i64::from(lowest))
    };
    let value = builder.reinterpret(shifted, ty);
    Some(if is_reversed { reversed(builder, value, bytes.len()) } else { value })
}
