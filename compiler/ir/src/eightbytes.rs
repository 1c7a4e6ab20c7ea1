//! How the System V psABI (3.2.3) merges an aggregate's leaves into classes. The x86-64 target
//! passes values by these, and the front end needs them for aggregates inside others.

use crate::{Leaf, LeafKind};

/// The class of eight bytes of an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eightbyte {
    Padding,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
}

impl Eightbyte {
    /// `None` is the psABI's class MEMORY.
    fn merged(self, other: Eightbyte) -> Option<Eightbyte> {
        match (self, other) {
            _ if self == other => Some(self),
            (Eightbyte::Padding, class) | (class, Eightbyte::Padding) => Some(class),
            (Eightbyte::Integer, _) | (_, Eightbyte::Integer) => Some(Eightbyte::Integer),
            (Eightbyte::X87 | Eightbyte::X87Up, _) | (_, Eightbyte::X87 | Eightbyte::X87Up) => None,
            _ => Some(Eightbyte::Sse),
        }
    }
}

/// The classes of the first 16 bytes, or `None` if the leaves have to be in memory.
pub fn eightbytes(leaves: &[Leaf]) -> Option<[Eightbyte; 2]> {
    let mut classes = [Eightbyte::Padding; 2];
    for &Leaf { kind, offset, size } in leaves {
        let own = match kind {
            LeafKind::Memory => return None,
            _ if size == 0 => continue,
            LeafKind::Bits => [Eightbyte::Integer; 2],
            _ if offset % size != 0 => return None,
            LeafKind::LongDouble => [Eightbyte::X87, Eightbyte::X87Up],
            LeafKind::Vector if size < 8 => [Eightbyte::Integer; 2],
            LeafKind::Float | LeafKind::Vector => [Eightbyte::Sse, Eightbyte::SseUp],
            LeafKind::Int | LeafKind::Pointer => [Eightbyte::Integer; 2],
        };
        for (position, class) in (offset / 8..=(offset + size - 1) / 8).zip(own) {
            let merged = classes.get_mut(position as usize)?;
            *merged = merged.merged(class)?;
        }
    }
    match classes {
        [Eightbyte::X87, Eightbyte::X87Up] | [Eightbyte::Sse, Eightbyte::SseUp] => Some(classes),
        [_, Eightbyte::X87Up] => None,
        [low, Eightbyte::SseUp] => Some([low, Eightbyte::Sse]),
        _ => Some(classes),
    }
}
