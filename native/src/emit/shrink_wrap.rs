//! Shrink-wrapping: delays the prologue, so that a function's early exits run without a frame.

use svc_codegen::{Code, Label, RegSet};
use svc_ir::Table;

use super::Frame;
use super::frame::Demands;
use crate::target::{Isa, return_address_bytes};

const ENTRY: Label = Label(0);
const MAX_PROLOGUES: usize = 3;

pub(crate) struct Wrapping {
    /// The blocks that run with the frame set up. Their successors all do.
    pub is_framed: Table<Label, bool>,
    /// The framed blocks that have a second entrance, for the blocks without a frame.
    pub has_prologue: Table<Label, bool>,
}

impl Wrapping {
    /// Either all the blocks have a frame, which the first sets up, or none has.
    fn uniform<I: Isa>(code: &Code<I>, is_framed: bool) -> Wrapping {
        let mut has_prologue = code.blocks.table(false);
        has_prologue[ENTRY] = is_framed;
        Wrapping { is_framed: code.blocks.table(is_framed), has_prologue }
    }
}

/// May add copies of returning blocks to the code.
pub(super) fn plan<I: Isa>(code: &mut Code<I>, frame: &Frame, is_small: bool) -> Wrapping {
    if frame.size == return_address_bytes::<I>() {
        return Wrapping::uniform(code, false);
    }
    let saved: RegSet = frame.saved.iter().map(|saved| I::NUMBERING.allocated(saved.0)).collect();
    if is_small || frame.pointer.is_some() || frame.is_probed || uses_frame(code, ENTRY, saved) {
        return Wrapping::uniform(code, true);
    }

    let needs_frame: Table<Label, bool> =
        code.blocks.indices().map(|label| uses_frame(code, label, saved)).collect();
    let mut is_framed = with_successors(code, &needs_frame);
    let frameless: Vec<Label> = code.blocks.indices().filter(|&label| !is_framed[label]).collect();
    let is_exit = |label: Label| code.blocks[label].successors.is_empty();
    // A framed block that only returns can be copied instead of getting a prologue.
    let (shared_exits, entrances): (Vec<Label>, Vec<Label>) = borders(code, &frameless, &is_framed)
        .into_iter()
        .partition(|&label| is_exit(label) && !needs_frame[label]);
    let has_early_exit = !shared_exits.is_empty() || frameless.iter().any(|&label| is_exit(label));
    if !has_early_exit || entrances.len().max(shared_exits.len()) > MAX_PROLOGUES {
        return Wrapping::uniform(code, true);
    }

    for exit in shared_exits {
        let copy = code.blocks.push(code.blocks[exit].clone());
        is_framed.push(false);
        for &label in &frameless {
            for next in code.blocks[label].successors.iter_mut().filter(|next| **next == exit) {
                *next = copy;
            }
        }
    }
    let has_prologue = code.blocks.indices().map(|label| entrances.contains(&label)).collect();
    Wrapping { is_framed, has_prologue }
}

fn uses_frame<I: Isa>(code: &Code<I>, label: Label, saved: RegSet) -> bool {
    let mut demands = Demands::default();
    demands.add(code, &code.blocks[label].steps);
    demands.calls
        || demands.has_asm
        || demands.spills
        || !demands.slots.is_empty()
        || !(demands.registers & saved).is_empty()
}

/// Marks the marked blocks, and all that they lead to.
fn with_successors<I: Isa>(code: &Code<I>, marked: &Table<Label, bool>) -> Table<Label, bool> {
    let mut reached = marked.clone();
    let mut pending: Vec<Label> = code.blocks.indices().filter(|&label| marked[label]).collect();
    while let Some(label) = pending.pop() {
        for &next in &code.blocks[label].successors {
            if !reached[next] {
                reached[next] = true;
                pending.push(next);
            }
        }
    }
    reached
}

/// The framed blocks that follow a frameless one.
fn borders<I: Isa>(
    code: &Code<I>,
    frameless: &[Label],
    is_framed: &Table<Label, bool>,
) -> Vec<Label> {
    let successors = frameless.iter().flat_map(|&label| &code.blocks[label].successors);
    let mut borders: Vec<Label> = successors.copied().filter(|&next| is_framed[next]).collect();
    borders.sort_unstable();
    borders.dedup();
    borders
}
