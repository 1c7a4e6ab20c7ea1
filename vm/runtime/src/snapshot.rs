//! Saves an instance as bytes, and makes one from them. A snapshot is checked as closely as a
//! module: whatever it holds, the guest stays in its sandbox.

use crate::engine::{Body, Frame, Progress};
use crate::instance::Call;
use crate::machine::{GuestStack, Machine};
use crate::{Error, Imports, Instance, Memory, Module, Options, Type};
use alloc::{collections::BTreeMap, format, vec::Vec};
use serde::{Deserialize, Serialize};
use svc_bytecode::{Instr, NULL_PAGE_SIZE};
use xxhash_rust::xxh64::xxh64;

const MAGIC: [u8; 4] = *b"\0svs";
const VERSION: u16 = 1;
/// Memory is saved in pages of this size, leaving out those that are all zero.
const PAGE: usize = NULL_PAGE_SIZE as usize;

/// Host state that can travel in a snapshot.
pub trait HostState {
    /// The state as bytes, or [`Error::Snapshot`] with the reason why it cannot be saved.
    fn save(&self) -> Result<Vec<u8>, Error>;
    /// Takes over what [`save`](Self::save) gave. The bytes may have been tampered with.
    fn restore(&mut self, saved: &[u8], memory: &Memory) -> Result<(), Error>;
}

impl HostState for () {
    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(Vec::new())
    }

    fn restore(&mut self, _: &[u8], _: &Memory) -> Result<(), Error> {
        Ok(())
    }
}

/// What follows the magic number, the version and a checksum, in postcard's encoding.
#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    module_hash: u64,
    memory_size: u64,
    #[serde(borrow)]
    pages: Vec<(u32, &'a [u8])>,
    stack: GuestStack,
    fuel_used: u64,
    last_serial: u64,
    paused: Option<PausedCall>,
    host: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct PausedCall {
    /// An index into `Type::ALL`.
    result: Option<u8>,
    stack_pointer: u64,
    pending: u64,
    /// Outermost first. There are none if the host called an import, and that has returned.
    frames: Vec<Frame>,
}

fn refusal(reason: &str) -> Error {
    Error::Snapshot(reason.into())
}

fn require(condition: bool, fault: &str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(refusal(&format!("the snapshot is invalid: {fault}"))) }
}

impl<T: HostState> Instance<T> {
    /// Saves the instance, with its paused call if it has one. Any engine on any host can restore
    /// it.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error> {
        let machine = &self.machine;
        let [module] = machine.functions.modules() else {
            return Err(refusal("cannot save an instance to which modules were linked"));
        };
        let pages = (1..).zip(machine.memory.tail(PAGE as u64)?.chunks(PAGE));
        let paused = self.call.and_then(|call| {
            let (result, stack_pointer) = (call.result.map(|ty| ty as u8), call.stack_pointer);
            Some(PausedCall {
                result,
                stack_pointer,
                pending: call.pending?,
                frames: self.engine.save(machine),
            })
        });
        let contents = Contents {
            module_hash: xxh64(module.file(), 0),
            memory_size: machine.memory.size(),
            pages: pages.filter(|(_, page)| **page != [0; PAGE][..page.len()]).collect(),
            stack: machine.stack,
            fuel_used: self.fuel_used(),
            last_serial: machine.last_serial,
            paused,
            host: &self.state.save()?,
        };
        let body = postcard::to_allocvec(&contents)
            .map_err(|error| refusal(&format!("cannot save: {error}")))?;
        Ok([&MAGIC[..], &VERSION.to_le_bytes(), &xxh64(&body, 0).to_le_bytes(), &body].concat())
    }

    /// Makes an instance from a snapshot of one of the same module. `state` holds what this host
    /// grants, and takes over the saved state. Fuel, the caps and the engine come from `options`.
    pub fn restore(
        snapshot: &[u8],
        module: &Module,
        imports: &Imports<T>,
        state: T,
        options: &Options,
    ) -> Result<Self, Error> {
        let contents = open(snapshot)?;
        if contents.module_hash != xxh64(module.file(), 0) {
            return Err(refusal("the snapshot was taken of another module"));
        }
        let mut instance = Instance::uninitialized(module, imports, state, options)?;
        let machine = &mut instance.machine;
        restore_memory(machine, module, &contents)?;
        machine.last_serial = contents.last_serial;
        machine.fuel_granted = machine.fuel.wrapping_add(contents.fuel_used as i64);
        if let Some(PausedCall { result, stack_pointer, pending, frames }) = contents.paused {
            check_frames(machine, &frames)?;
            require(
                (machine.stack.limit..=machine.stack.top).contains(&stack_pointer),
                "a stack pointer is wild",
            )?;
            let result = result.and_then(|code| Type::ALL.get(usize::from(code)).copied());
            let is_expected =
                |first: &Frame| result == machine.functions.get(first.function).signature().result;
            require(frames.first().is_none_or(is_expected), "wrong result type")?;
            instance.engine.restore(machine, &frames)?;
            instance.call = Some(Call { result, stack_pointer, pending: Some(pending) });
        }
        instance.state.restore(contents.host, &instance.machine.memory)?;
        Ok(instance)
    }
}

fn open(snapshot: &[u8]) -> Result<Contents<'_>, Error> {
    let damaged = || refusal("the snapshot is truncated or corrupt");
    let rest = snapshot.strip_prefix(&MAGIC).ok_or_else(|| refusal("not an svm snapshot"))?;
    let (&version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u16::from_le_bytes(version);
    if version != VERSION {
        return Err(refusal(&format!(
            "the snapshot has version {version}, but this svm reads version {VERSION}"
        )));
    }
    let (_, body) = rest
        .split_first_chunk()
        .filter(|&(&sum, body)| u64::from_le_bytes(sum) == xxh64(body, 0))
        .ok_or_else(damaged)?;
    postcard::from_bytes(body).map_err(|_| damaged())
}

fn restore_memory(
    machine: &mut Machine,
    module: &Module,
    contents: &Contents<'_>,
) -> Result<(), Error> {
    let layout = module.image().module().layout;
    let (size, stack) = (contents.memory_size, contents.stack);
    require(
        [layout.static_end.into(), stack.limit, stack.pointer, stack.top, size].is_sorted(),
        "the stack is wild",
    )?;
    machine.memory = Memory::new(size, layout.writable_start, machine.options.max_memory)
        .ok_or(Error::Memory(size))?;
    (machine.stack, machine.memory_identity) = (stack, machine.memory.identity());
    for &(number, page) in &contents.pages {
        let start = (number as usize).saturating_mul(PAGE);
        let place = machine
            .memory
            .whole_mut()
            .get_mut(start..start.saturating_add(page.len()))
            .filter(|_| number > 0);
        require(
            place.map(|place| place.copy_from_slice(page)).is_some(),
            "a page lies outside memory",
        )?;
    }
    Ok(())
}

/// Checks that each frame has its procedure's locals and its place on the stack, and stands where a
/// guest can pause.
fn check_frames(machine: &Machine, frames: &[Frame]) -> Result<(), Error> {
    require(
        frames.iter().all(|frame| frame.function < machine.functions.count()),
        "a frame names no function",
    )?;
    let mut bodies = BTreeMap::new();
    for (depth, frame) in frames.iter().enumerate() {
        let function = machine.functions.get(frame.function);
        let innermost = depth + 1 == frames.len();
        let valid = match (&frame.progress, function.proc_index().zip(function.proc())) {
            (Progress::Entry { arguments }, _) => {
                innermost && arguments.len() == function.signature().params.len()
            }
            (Progress::At { instr, locals, frame_address, .. }, Some((index, proc))) => {
                let body = bodies
                    .entry(index)
                    .or_insert_with(|| Body::of(function).expect("it is a proc"));
                let callee = frames.get(depth + 1).map(|next| next.function);
                let can_pause = match (body.code.get(*instr as usize), callee) {
                    (
                        Some(Instr::Call(_) | Instr::Calli(_) | Instr::Lab(_) | Instr::Setjmp),
                        None,
                    ) => true,
                    (Some(&Instr::Call(function)), Some(callee)) => function == callee,
                    (Some(&Instr::Calli(signature)), Some(callee)) => {
                        machine.functions.get(callee).tolerates(
                            &function.module.image().module().signatures[signature as usize],
                        )
                    }
                    _ => false,
                };
                let frame_end = frame_address.saturating_add(proc.frame_size.into());
                let on_stack =
                    [machine.stack.limit, *frame_address, frame_end, machine.stack.top].is_sorted();
                can_pause
                    && locals.len() == body.local_count()
                    && (on_stack || !body.uses_guest_stack)
            }
            (Progress::At { .. }, None) => false,
        };
        require(valid, "a frame does not match its function")?;
    }
    Ok(())
}
