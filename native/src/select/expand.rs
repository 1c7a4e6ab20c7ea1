//! Expansions into simpler quads that the targets share: block copies, odd-sized accesses and bit
//! tricks.

use svc_ir::{BinOp, Op, Operand, Temp, Ty, UnOp, Width};

use super::Selector;
use crate::target::Isa;

/// Splits `start..end` into accesses of 8, 4, 2 and 1 bytes, each with its offset.
fn chunks(mut start: u32, end: u32) -> impl Iterator<Item = (u32, Width)> {
    std::iter::from_fn(move || {
        let bytes = 1 << (end - start).min(8).checked_ilog2()?;
        start += bytes;
        Some((start - bytes, Width::int(bytes, false)))
    })
}

impl<I: Isa> Selector<'_, I> {
    pub fn displaced(&mut self, address: Operand, bytes: u32) -> Operand {
        match address.displaced(bytes.into()) {
            Some(moved) => moved,
            None if bytes == 0 => address,
            None => self.binary_constant(address, BinOp::Add, bytes.into()),
        }
    }

    /// The most bytes that are copied or filled in place, not by a call.
    fn inline_bytes(&self) -> u64 {
        if self.is_small() { I::INLINE_COPY / 4 } else { I::INLINE_COPY }
    }

    /// Whether size matters more than speed.
    pub fn is_small(&self) -> bool {
        self.func.attributes.small
    }

    pub fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        if size > self.inline_bytes() {
            let args = [to, from, Operand::I64(size as i64)].map(|arg| self.scalar(arg));
            return self.call_runtime(None, "memcpy", &args, None);
        }
        let copied = self.copy_wide_chunks(to, Some(from), size as u32);
        for (offset, width) in chunks(copied, size as u32) {
            let chunk = self.load(width.ty(), from, offset as i32, width);
            self.store(to, offset as i32, width, chunk);
        }
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        if size > self.inline_bytes() {
            let args = [to, Operand::I32(byte.into()), Operand::I64(size as i64)]
                .map(|arg| self.scalar(arg));
            return self.call_runtime(None, "memset", &args, None);
        }
        let filled = if byte == 0 { self.copy_wide_chunks(to, None, size as u32) } else { 0 };
        for (offset, width) in chunks(filled, size as u32) {
            self.store(to, offset as i32, width, Operand::I64(i64::from_le_bytes([byte; 8])));
        }
    }

    /// Copies or zeroes as much as the target can in pieces of 16 bytes, and tells how much that
    /// was.
    fn copy_wide_chunks(&mut self, to: Operand, from: Option<Operand>, size: u32) -> u32 {
        // A wide load has to wait for narrower stores to finish, and a small struct has often just
        // been filled.
        let size = if from.is_some() && size < 32 { 0 } else { size };
        let mut done = 0;
        while done + 16 <= size {
            let offset = done as i32;
            if !I::copy_wide(self, (to, offset), from.map(|from| (from, offset))) {
                break;
            }
            done += 16;
        }
        done
    }

    /// Loads up to 8 bytes into an `i64`, and touches no others.
    pub(super) fn load_bytes(&mut self, base: Operand, start: u32, size: u32) -> Operand {
        let mut whole = None;
        for (offset, width) in chunks(start, start + size) {
            // RISC-V keeps even an unsigned 32-bit value extended by its sign.
            let chunk =
                self.load(Ty::I64, base, offset as i32, if size == 4 { Width::I32 } else { width });
            whole = Some(match whole {
                Some(low) => {
                    let shift = 8 * (offset - start);
                    let high = self.binary_constant(chunk, BinOp::Shl, shift.into());
                    self.binary(low, BinOp::Or, high)
                }
                None => chunk,
            });
        }
        whole.unwrap_or(Operand::I64(0))
    }

    /// Stores a float, or the low `size` bytes of an `i64`.
    pub(super) fn store_bytes(&mut self, base: Operand, start: u32, size: u32, value: Operand) {
        if self.ty(value).is_float() {
            return self.store(base, start as i32, self.ty(value).width(), value);
        }
        for (offset, width) in chunks(start, start + size) {
            let skipped = 8 * i64::from(offset - start);
            let chunk = if skipped == 0 {
                value
            } else {
                self.binary_constant(value, BinOp::UShr, skipped)
            };
            self.store(base, offset as i32, width, chunk);
        }
    }

    /// Rounds an address or a size up.
    pub fn aligned(&mut self, value: Operand, align: u32) -> Operand {
        let raised = self.binary_constant(value, BinOp::Add, i64::from(align) - 1);
        self.binary_constant(raised, BinOp::And, -i64::from(align))
    }

    /// Gives `dest` the low bytes of `raw`, a temporary of its type, extended as a load of `width`
    /// would.
    pub fn assign_extended(&mut self, dest: Temp, raw: Operand, width: Width) {
        let op = match width {
            Width::I8 => Op::Unary(UnOp::Sext8, raw),
            Width::I16 => Op::Unary(UnOp::Sext16, raw),
            _ => Op::binary(
                raw,
                BinOp::And,
                Operand::from_bits(self.ty(dest), (u64::MAX >> (64 - 8 * width.bytes())) as i64),
            ),
        };
        self.assign(dest, op);
    }

    /// Counts bits by adding neighbouring fields, ever wider: x86-64 and RISC-V have no
    /// instruction in their base sets.
    pub fn count_ones(&mut self, dest: Temp, value: Operand) {
        let every_byte = |byte: u8| i64::from_le_bytes([byte; 8]);
        let odd = self.binary_constant(value, BinOp::UShr, 1);
        let odd = self.binary_constant(odd, BinOp::And, every_byte(0x55));
        let pairs = self.binary(value, BinOp::Sub, odd);
        let high = self.binary_constant(pairs, BinOp::UShr, 2);
        let [high, low] =
            [high, pairs].map(|half| self.binary_constant(half, BinOp::And, every_byte(0x33)));
        let nibbles = self.binary(high, BinOp::Add, low);
        let high = self.binary_constant(nibbles, BinOp::UShr, 4);
        let bytes = self.binary(high, BinOp::Add, nibbles);
        let bytes = self.binary_constant(bytes, BinOp::And, every_byte(0x0f));
        let sums = self.binary_constant(bytes, BinOp::Mul, every_byte(1));
        self.assign(
            dest,
            Op::binary(sums, BinOp::UShr, Operand::I32(self.ty(dest).bits() as i32 - 8)),
        );
    }
}
