//! Paused frames as a snapshot holds them, and the check that they pass before an engine gets them.

use super::Body;
use crate::Error;
use crate::functions::Function;
use crate::machine::Machine;
use alloc::{collections::BTreeMap, vec::Vec};
use serde::{Deserialize, Serialize};
use svc_bytecode::Instr;

/// A paused frame, in terms of the bytecode alone.
#[derive(Serialize, Deserialize)]
pub(crate) struct Frame {
    pub function: u32,
    pub progress: Progress,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Progress {
    /// Called and charged for, with none of its code run.
    Entry { arguments: Vec<u64> },
    /// At a label, or waiting for the result of a call or a `setjmp`.
    At {
        instr: u32,
        /// The integer locals, then the floats. One that will not be read again may be anything.
        locals: Vec<u64>,
        /// What `lda 0` gives, if the procedure uses the guest's stack.
        frame_address: u64,
        /// The number by which a jump buffer names the frame; zero until it calls `setjmp`.
        serial: u64,
    },
}

/// Frames, outermost first, that a guest of one machine could have had. Each stands where a guest
/// can pause, waits for the next one, and has its procedure's locals and a place on the stack.
/// Nothing is known about the values of the locals.
pub(crate) struct CheckedFrames {
    frames: Vec<Frame>,
    /// The identity of the memory whose stack they were checked against.
    memory: usize,
}

impl CheckedFrames {
    pub fn new(frames: Vec<Frame>, machine: &Machine) -> Result<CheckedFrames, Error> {
        machine.check_memory()?;
        let functions = machine.functions();
        if frames.iter().any(|frame| frame.function >= functions.count()) {
            return Err(Error::invalid_snapshot("a frame names no function"));
        }
        let mut bodies = BTreeMap::new();
        for (depth, frame) in frames.iter().enumerate() {
            let function = functions.get(frame.function);
            let callee = frames.get(depth + 1).map(|next| next.function);
            let is_valid = match &frame.progress {
                Progress::Entry { arguments } => {
                    callee.is_none() && arguments.len() == function.signature().params.len()
                }
                Progress::At { instr, locals, frame_address, .. } => {
                    let body = bodies.entry(frame.function).or_insert_with(|| Body::of(function));
                    body.as_ref().is_some_and(|body| {
                        can_wait(machine, function, body.code.get(*instr as usize), callee)
                            && locals.len() == body.local_count()
                            && is_on_stack(machine, body, *frame_address)
                    })
                }
            };
            if !is_valid {
                return Err(Error::invalid_snapshot("a frame does not match its function"));
            }
        }
        Ok(CheckedFrames { frames, memory: machine.memory.identity() })
    }

    /// The frames, for the machine that they were checked against.
    pub fn of(&self, machine: &Machine) -> &[Frame] {
        let is_same = machine.check_memory().is_ok() && machine.memory.identity() == self.memory;
        assert!(is_same, "the frames were checked against another machine");
        &self.frames
    }
}

/// Whether a frame of `function` can stand at `instr` with a frame of `callee` above it, or none.
fn can_wait(
    machine: &Machine,
    function: Function<'_>,
    instr: Option<&Instr>,
    callee: Option<u32>,
) -> bool {
    match (instr, callee) {
        (Some(Instr::Call(_) | Instr::Calli(_) | Instr::Lab(_) | Instr::Setjmp), None) => true,
        (Some(&Instr::Call(index)), Some(callee)) => {
            function.module.first_function() + index == callee
        }
        (Some(&Instr::Calli(signature)), Some(callee)) => {
            let signature = &function.module.image().module().signatures[signature as usize];
            machine.functions().get(callee).tolerates(signature)
        }
        _ => false,
    }
}

/// The JIT does not check an access to the frame, so all of the frame must lie on the stack.
fn is_on_stack(machine: &Machine, body: &Body, frame_address: u64) -> bool {
    let frame_end = frame_address.saturating_add(body.proc.frame_size.into());
    let stack = machine.stack();
    !body.uses_guest_stack || stack.contains(frame_address) && stack.contains(frame_end)
}
