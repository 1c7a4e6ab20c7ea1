//! Saves an instance as bytes, and makes one from them. A snapshot is checked as closely as a
//! module: whatever it holds, the guest stays in its sandbox.

use crate::engine::{CheckedFrames, Frame};
use crate::instance::Call;
use crate::machine::{GuestStack, Machine};
use crate::suspension::Awaited;
use crate::threads::SavedThreads;
use crate::{Error, Imports, Instance, Memory, Module, Options, Type};
use alloc::{format, sync::Arc, vec::Vec};
use serde::{Deserialize, Serialize};
use svc_bytecode::NULL_PAGE_SIZE;
use xxhash_rust::xxh64::xxh64;

const MAGIC: [u8; 4] = *b"\0svs";
/// The [`Contents`] are all of version 1, which is still written if there are no [`Extras`]. In
/// version 2 those follow.
const WITHOUT_EXTRAS: u16 = 1;
const WITH_EXTRAS: u16 = 2;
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
    #[serde(skip)]
    extras: Extras,
}

#[derive(Default, Serialize, Deserialize)]
struct Extras {
    threads: Option<SavedThreads>,
    /// The result type of the host function that has yet to answer, as in [`PausedCall`].
    awaited: Option<Option<u8>>,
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

fn type_of(code: Option<u8>) -> Option<Type> {
    Type::ALL.get(usize::from(code?)).copied()
}

fn refusal(reason: &str) -> Error {
    Error::Snapshot(reason.into())
}

impl<T: HostState> Instance<T> {
    /// Saves the instance, with its paused call if it has one. Any engine on any host can restore
    /// it.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error> {
        let host = self.state.save()?;
        let module_hash = xxh64(self.machine.functions().modules()[0].file(), 0);
        let (version, body) = encode(&Contents { module_hash, ..self.contents(&host)? })?;
        Ok([&MAGIC[..], &version.to_le_bytes(), &xxh64(&body, 0).to_le_bytes(), &body].concat())
    }

    /// All but the module's hash.
    fn contents<'a>(&'a self, host: &'a [u8]) -> Result<Contents<'a>, Error> {
        let machine = &self.machine;
        if machine.functions().modules().len() > 1 {
            return Err(refusal("cannot save an instance to which modules were linked"));
        }
        if let Some(Awaited { future: Some(_), .. }) = machine.watch.awaited {
            return Err(refusal("cannot save a guest that waits for a future"));
        }
        let pages = (1..).zip(machine.memory.tail(PAGE as u64)?.chunks(PAGE));
        let paused = match self.call {
            Some(Call { result, stack_pointer, pending: Some(pending) }) => Some(PausedCall {
                result: result.map(|ty| ty as u8),
                stack_pointer,
                pending,
                frames: self.engine.save(machine),
            }),
            _ => None,
        };
        Ok(Contents {
            module_hash: 0,
            memory_size: machine.memory.size(),
            pages: pages.filter(|(_, page)| **page != [0; PAGE][..page.len()]).collect(),
            stack: machine.stack(),
            fuel_used: self.fuel_used(),
            last_serial: machine.last_serial,
            paused,
            host,
            extras: Extras {
                threads: machine.threads.as_ref().map(|threads| threads.save(machine)),
                awaited: machine.watch.awaited.as_ref().map(|it| it.result.map(|ty| ty as u8)),
            },
        })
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
        Instance::from_contents(contents, module, imports, state, options)
    }

    fn from_contents(
        contents: Contents<'_>,
        module: &Module,
        imports: &Imports<T>,
        state: T,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut instance = Instance::uninitialized(module, imports, state, options)?;
        let machine = &mut instance.machine;
        restore_memory(machine, &contents)?;
        machine.last_serial = contents.last_serial;
        machine.fuel_granted = machine.fuel.wrapping_add(contents.fuel_used as i64);
        let is_paused = contents.paused.is_some();
        if let Some(paused) = contents.paused {
            instance.restore_call(paused, contents.extras.threads.as_ref())?;
        }
        if let Some(threads) = contents.extras.threads {
            threads.restore(&mut instance.machine, &*instance.engine, is_paused)?;
        }
        if let Some(result) = contents.extras.awaited.filter(|_| is_paused) {
            instance.machine.watch.awaited =
                Some(Awaited { result: type_of(result), future: None });
            instance.machine.watch.is_active = true;
        }
        instance.state.restore(contents.host, &instance.machine.memory)?;
        Ok(instance)
    }

    fn restore_call(
        &mut self,
        paused: PausedCall,
        threads: Option<&SavedThreads>,
    ) -> Result<(), Error> {
        let PausedCall { result, stack_pointer, pending, frames } = paused;
        let machine = &mut self.machine;
        let frames = CheckedFrames::new(frames, machine)?;
        // The host's call is the main thread's, whichever thread was running.
        let running = (machine.stack(), frames.of(machine));
        let (main_stack, main_frames) =
            threads.and_then(SavedThreads::parked_main).unwrap_or(running);
        if !main_stack.contains(stack_pointer) {
            return Err(Error::invalid_snapshot("a stack pointer is wild"));
        }
        let result = type_of(result);
        if let Some(outermost) = main_frames.first()
            && outermost.function < machine.functions().count()
            && machine.functions().get(outermost.function).signature().result != result
        {
            return Err(Error::invalid_snapshot("wrong result type"));
        }
        self.engine.restore(machine, &frames)?;
        self.stopped_at = Some(machine.stack().pointer);
        self.call = Some(Call { result, stack_pointer, pending: Some(pending) });
        Ok(())
    }
}

/// A snapshot that stays in this process, and shares its unchanged pages with an earlier one.
#[derive(Clone, Default)]
pub struct Moment {
    /// Those that are not all zero, with their numbers.
    pub pages: Vec<(u32, Arc<[u8]>)>,
    /// The version and the bytes of the [`Contents`], without pages.
    rest: (u16, Vec<u8>),
}

/// What svc's own debugger needs. It is not part of the API.
#[doc(hidden)]
impl<T: HostState> Instance<T> {
    pub fn moment(&self, earlier: &Moment) -> Result<Moment, Error> {
        let host = self.state.save()?;
        self.keep(self.contents(&host)?, earlier)
    }

    /// A moment with no call under way, but with the memory of those that were. A new call leaves
    /// their frames alone.
    pub fn moment_between_calls(&self, earlier: &Moment) -> Result<Moment, Error> {
        let host = self.state.save()?;
        let mut contents =
            Contents { paused: None, extras: Extras::default(), ..self.contents(&host)? };
        contents.stack.pointer = self.stopped_at.unwrap_or(contents.stack.pointer);
        self.keep(contents, earlier)
    }

    fn keep(&self, mut contents: Contents<'_>, earlier: &Moment) -> Result<Moment, Error> {
        let mut pages = Vec::with_capacity(contents.pages.len());
        for (number, bytes) in core::mem::take(&mut contents.pages) {
            let found = earlier.pages.binary_search_by_key(&number, |&(number, _)| number);
            let same = found
                .ok()
                .map(|position| &earlier.pages[position].1)
                .filter(|old| ***old == *bytes);
            pages.push((number, same.cloned().unwrap_or_else(|| bytes.into())));
        }
        Ok(Moment { pages, rest: encode(&contents)? })
    }

    pub fn return_to(
        moment: &Moment,
        module: &Module,
        imports: &Imports<T>,
        state: T,
        options: &Options,
    ) -> Result<Self, Error> {
        let contents = decode(moment.rest.0, &moment.rest.1)?;
        let pages = moment.pages.iter().map(|(number, page)| (*number, &page[..])).collect();
        Instance::from_contents(Contents { pages, ..contents }, module, imports, state, options)
    }
}

fn encode(contents: &Contents<'_>) -> Result<(u16, Vec<u8>), Error> {
    let (version, body) = match &contents.extras {
        Extras { threads: None, awaited: None } => {
            (WITHOUT_EXTRAS, postcard::to_allocvec(contents))
        }
        extras => (WITH_EXTRAS, postcard::to_allocvec(&(contents, extras))),
    };
    Ok((version, body.map_err(|error| refusal(&format!("cannot save: {error}")))?))
}

fn damaged() -> Error {
    refusal("the snapshot is truncated or corrupt")
}

fn decode(version: u16, body: &[u8]) -> Result<Contents<'_>, Error> {
    let (mut contents, rest): (Contents, _) =
        postcard::take_from_bytes(body).map_err(|_| damaged())?;
    if version == WITH_EXTRAS {
        contents.extras = postcard::from_bytes(rest).map_err(|_| damaged())?;
    }
    Ok(contents)
}

fn open(snapshot: &[u8]) -> Result<Contents<'_>, Error> {
    let rest = snapshot.strip_prefix(&MAGIC).ok_or_else(|| refusal("not an svm snapshot"))?;
    let (&version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u16::from_le_bytes(version);
    if !(WITHOUT_EXTRAS..=WITH_EXTRAS).contains(&version) {
        return Err(refusal(&format!(
            "the snapshot has version {version}, but this svm reads up to version {WITH_EXTRAS}"
        )));
    }
    let (&checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
    if u64::from_le_bytes(checksum) != xxh64(body, 0) {
        return Err(damaged());
    }
    decode(version, body)
}

fn restore_memory(machine: &mut Machine, contents: &Contents<'_>) -> Result<(), Error> {
    machine.replace_memory(contents.memory_size, contents.stack)?;
    let pages = contents.pages.iter();
    if !machine
        .memory
        .initialize(pages.map(|&(number, page)| (u64::from(number) * PAGE as u64, page)))?
    {
        return Err(Error::invalid_snapshot("a page lies outside memory"));
    }
    Ok(())
}
