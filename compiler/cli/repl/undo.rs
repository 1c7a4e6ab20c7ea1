//! `:undo`: goes back to the declarations, functions and values of variables before an entry.
//!
//! Nothing is run again. What the entry did to the heap, to files and to the screen stays.

use anyhow::Result;
use svc_driver::live::{self, swap_functions};
use svc_front::session::{Checkpoint, Guest};

use super::program::{Effects, Outcome, Program, complain};
use crate::console;

/// How many entries can be taken back.
const MOST_CHANGES: usize = 30;
/// How many bytes of variables are copied before each entry, the smallest variables first.
const MOST_BYTES: u64 = 16 << 20;

/// How things were before one entry.
pub struct Change {
    text: String,
    session: Checkpoint,
    linker: live::Checkpoint,
    input_count: usize,
    /// The address and the contents of each variable: once the entry has run, of each that it has
    /// changed.
    values: Vec<(u64, Vec<u8>)>,
    /// The variables that were too large to copy.
    uncopied: Vec<String>,
    swaps: Vec<(u64, u64)>,
}

impl Change {
    pub fn begin(program: &mut Program, text: &str) -> Change {
        let mut variables = program.session.variables();
        variables.sort_by_key(|&(_, size)| size);
        let (mut values, mut uncopied, mut total) = (Vec::new(), Vec::new(), 0);
        for (name, size) in variables {
            let Some(address) = program.linker.address_of(&name) else { continue };
            total += size;
            match program.bytes(address, size) {
                Some(bytes) if total <= MOST_BYTES => values.push((address, bytes.to_vec())),
                _ => uncopied.push(name),
            }
        }
        Change {
            text: text.to_owned(),
            session: program.session.checkpoint(),
            linker: program.linker.checkpoint(),
            input_count: program.compiled_inputs.len(),
            values,
            uncopied,
            swaps: Vec::new(),
        }
    }

    /// Keeps the change, unless the entry has only looked at things.
    pub fn finish(mut self, program: &mut Program, effects: Effects) {
        self.values.retain(|(address, old)| program.bytes(*address, old.len() as u64) != Some(old));
        if effects.declares || !self.values.is_empty() {
            if program.changes.len() == MOST_CHANGES {
                program.changes.remove(0);
            }
            program.changes.push(Change { swaps: effects.swaps, ..self });
        }
    }
}

pub fn undo(program: &mut Program) -> Result<Outcome> {
    let Some(change) = program.changes.pop() else {
        return Ok(complain("there is nothing left to undo"));
    };
    for &pointers in change.swaps.iter().rev() {
        swap_functions(&mut program.instance, pointers)?;
    }
    for (address, old) in &change.values {
        program.instance.memory_mut().bytes_mut(*address, old.len() as u64)?.copy_from_slice(old);
    }
    program.session.restore(change.session);
    program.linker.restore(change.linker);
    program.compiled_inputs.truncate(change.input_count);
    let mut lines = change.text.trim().lines();
    let first = lines.next().unwrap_or_default();
    console::tell(format_args!(
        "undone: {first}{}",
        if lines.next().is_some() { " ..." } else { "" }
    ));
    for name in change.uncopied {
        let name = name.split('.').next().unwrap_or_default();
        console::tell(format_args!(
            "note: `{name}` is too large to restore, and keeps its contents"
        ));
    }
    Ok(Outcome::Done)
}
