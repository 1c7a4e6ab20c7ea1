//! Shrink-wrapping: delays the prologue, so that a function's early exits run without a frame.

use svc_codegen::{Code, Label, RegSet};
use svc_ir::Table;

use super::Frame;
use super::frame::Demands;
use crate::isa::Isa;

const ENTRY: Label = Label(0);
const MAX_PROLOGUES: usize = 3;

pub(crate) struct Wrapping {
    /// The blocks that run with the frame set up. Their successors all do.
    pub is_framed: Table<Label, bool>,
    /// The framed blocks that have a second entrance, for the blocks without a frame.
    pub has_prologue: Table<Label, bool>,
}

/// May add copies of returning blocks to the code.
pub(super) fn plan<I: Isa>(code: &mut Code<I>, frame: &Frame) -> Wrapping {
    let everywhere = |code: &Code<I>, is_framed: bool| {
        let has_prologue = code.blocks.indices().map(|label| is_framed && label == ENTRY).collect();
        Wrapping { is_framed: code.blocks.table(is_framed), has_prologue }
    };
    if frame.size == I::RETURN_ADDRESS_BYTES {
        return everywhere(code, false);
    }
    let saved: RegSet = frame.saved.iter().map(|saved| saved.0).collect();
    let needs_frame = |label: Label| {
        let mut demands = Demands::default();
        code.blocks[label].steps.iter().for_each(|step| demands.add(code, step));
        demands.calls
            || demands.spills
            || !demands.slots.is_empty()
            || !(demands.registers & saved).is_empty()
    };
    if frame.pointer.is_some() || needs_frame(ENTRY) {
        return everywhere(code, true);
    }

    let needs_frame: Table<Label, bool> = code.blocks.indices().map(needs_frame).collect();
    let mut is_framed = needs_frame.clone();
    let mut pending: Vec<Label> = code.blocks.indices().filter(|&label| is_framed[label]).collect();
    while let Some(label) = pending.pop() {
        let successors = code.blocks[label].successors.iter();
        pending.extend(successors.filter(|&&next| !std::mem::replace(&mut is_framed[next], true)));
    }
    let frameless: Vec<Label> = code.blocks.indices().filter(|&label| !is_framed[label]).collect();
    let successors = frameless.iter().flat_map(|&label| &code.blocks[label].successors);
    let mut borders: Vec<Label> = successors.copied().filter(|&next| is_framed[next]).collect();
    borders.sort_unstable();
    borders.dedup();
    let is_exit = |label: Label| code.blocks[label].successors.is_empty();
    let (shared_exits, entrances): (Vec<_>, Vec<_>) =
        borders.iter().partition(|&&label| is_exit(label) && !needs_frame[label]);
    let has_early_exit = !shared_exits.is_empty() || frameless.iter().any(|&label| is_exit(label));
    if !has_early_exit || entrances.len().max(shared_exits.len()) > MAX_PROLOGUES {
        return everywhere(code, true);
    }

    for exit in shared_exits {
        let copy = code.blocks.push(code.blocks[exit].clone());
        is_framed.push(false);
        for &label in &frameless {
            code.blocks[label]
                .successors
                .iter_mut()
                .filter(|next| **next == exit)
                .for_each(|next| *next = copy);
        }
    }
    Wrapping {
        has_prologue: code.blocks.indices().map(|label| entrances.contains(&label)).collect(),
        is_framed,
    }
}
