//! The contents of an object while its initializer is read. A later write replaces what it
//! overlaps.
//!
//! Memory grows with what is written, not with the object: `int a[1 << 28] = {[1 << 27] = 1}` takes
//! one page.

use std::collections::BTreeMap;
use std::ops::Range;

use svc_ir::{Content, Data, Piece, Sym};

use crate::hir::Expr;
use crate::types::Field;

const PAGE: u64 = 256;

/// What is not known as bytes.
#[derive(Clone, Copy)]
pub enum Late<'a> {
    Address(Sym, i64),
    Value(Field, Expr<'a>),
}

#[derive(Default)]
pub struct Image<'a> {
    pages: BTreeMap<u64, Box<[u8; PAGE as usize]>>,
    /// By their first bit, each with the bit after its last.
    late: BTreeMap<u64, (u64, Late<'a>)>,
    /// The bit after the last one written.
    end: u64,
}

impl<'a> Image<'a> {
    pub fn size(&self) -> u64 {
        self.end.div_ceil(8)
    }

    /// Drops the late values that overlap `bits`.
    fn claim(&mut self, bits: Range<u64>) {
        if bits.start < self.end && !bits.is_empty() {
            while let Some((&first, _)) =
                self.late.range(..bits.end).next_back().filter(|(_, (end, _))| *end > bits.start)
            {
                self.late.remove(&first);
            }
        }
        self.end = self.end.max(bits.end);
    }

    pub fn clear(&mut self, offset: u64, size: u64) {
        let (end, was_written) = (offset + size, offset * 8 < self.end);
        self.claim(offset * 8..end * 8);
        if was_written {
            for (&index, page) in self.pages.range_mut(offset / PAGE..=end / PAGE) {
                let start = index * PAGE;
                page[offset.saturating_sub(start) as usize..(end - start).min(PAGE) as usize]
                    .fill(0);
            }
        }
    }

    fn page(&mut self, offset: u64) -> &mut [u8] {
        &mut self.pages.entry(offset / PAGE).or_insert_with(|| Box::new([0; PAGE as usize]))
            [(offset % PAGE) as usize..]
    }

    pub fn write_bytes(&mut self, mut offset: u64, mut bytes: &[u8]) {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.clear(offset, bytes.len() as u64);
        }
        self.claim(offset * 8..(offset + bytes.len() as u64) * 8);
        while !bytes.is_empty() {
            let page = self.page(offset);
            let count = page.len().min(bytes.len());
            page[..count].copy_from_slice(&bytes[..count]);
            (offset, bytes) = (offset + count as u64, &bytes[count..]);
        }
    }

    pub fn write_bits(&mut self, bits: Range<u64>, value: u128) {
        self.claim(bits.clone());
        for (bit, place) in bits.zip(0..) {
            let byte = &mut self.page(bit / 8)[0];
            *byte = *byte & !(1 << (bit % 8)) | ((value >> place & 1) as u8) << (bit % 8);
        }
    }

    pub fn write_late(&mut self, bits: Range<u64>, late: Late<'a>) {
        if let Late::Address(..) = late {
            self.clear(bits.start / 8, 8);
        }
        self.claim(bits.clone());
        self.late.insert(bits.start, (bits.end, late));
    }

    /// Copies the bytes `from` of `data` to `offset`.
    pub fn paste(&mut self, offset: u64, data: &Data, from: Range<u64>) {
        self.clear(offset, from.end - from.start);
        let first = data.pieces.partition_point(|piece| piece.end() <= from.start);
        for piece in data.pieces[first..].iter().take_while(|piece| piece.offset < from.end) {
            let (start, end) = (piece.offset.max(from.start), piece.end().min(from.end));
            let to = offset + start - from.start;
            match &piece.content {
                Content::Bytes(bytes) => self.write_bytes(
                    to,
                    &bytes[(start - piece.offset) as usize..(end - piece.offset) as usize],
                ),
                &Content::Address(sym, addend) if end - start == 8 => {
                    self.write_late(to * 8..to * 8 + 64, Late::Address(sym, addend));
                }
                Content::Address(..) => {}
            }
        }
    }

    /// The constant contents, and the values that are computed at run time.
    pub fn finish(self) -> (Vec<Piece>, Vec<(Field, Expr<'a>)>) {
        let mut runs: Vec<(u64, Vec<u8>)> = Vec::new();
        for (index, page) in self.pages {
            match runs.last_mut() {
                Some((start, bytes)) if *start + bytes.len() as u64 == index * PAGE => {
                    bytes.extend_from_slice(&*page);
                }
                _ => runs.push((index * PAGE, page.to_vec())),
            }
        }
        let (mut pieces, mut values) = (Vec::new(), Vec::new());
        for (start, bytes) in runs {
            let end = start + bytes.len() as u64;
            let addresses = self
                .late
                .range(start * 8..end * 8)
                .filter(|(_, (_, late))| matches!(late, Late::Address(..)));
            let mut from = start;
            for to in addresses.map(|(bit, _)| bit / 8).chain([end]) {
                pieces.extend(without_outer_zeros(
                    from,
                    &bytes[(from - start) as usize..(to - start) as usize],
                ));
                from = to;
            }
        }
        for (bit, (_, late)) in self.late {
            match late {
                Late::Address(sym, addend) => {
                    pieces.push(Piece { offset: bit / 8, content: Content::Address(sym, addend) });
                }
                Late::Value(field, value) => values.push((field, value)),
            }
        }
        pieces.sort_by_key(|piece| piece.offset);
        (pieces, values)
    }
}

fn without_outer_zeros(offset: u64, bytes: &[u8]) -> Option<Piece> {
    let (first, last) =
        (bytes.iter().position(|&byte| byte != 0)?, bytes.iter().rposition(|&byte| byte != 0)?);
    Some(Piece {
        offset: offset + first as u64,
        content: Content::Bytes(bytes[first..=last].to_vec()),
    })
}
