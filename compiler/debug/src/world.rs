//! The host of a guest under the debugger.
//!
//! A guest is deterministic, but for its calls that reach the outside. Their results, and what they
//! write to its memory, are recorded the first time and replayed afterwards. So only the heap of the
//! C library ever goes back in time; its files and streams stay in the present.

use serde::{Deserialize, Serialize};
use svc_check::protocol::PAUSE_FUNCTION;
use svc_libc::Libc;
use svm::{Caller, Error, HostState, Imports, InterruptHandle, LeafCall, Memory, Module};

use crate::watch::Watcher;

#[derive(Default)]
pub struct World {
    pub libc: Libc,
    /// Each [`Outcome`] so far, in `postcard`'s form, and how much of that the guest has seen.
    record: Vec<u8>,
    replayed: usize,
    /// A copy of the guest that only serves a question has none, and never pauses.
    pub pauser: Option<InterruptHandle>,
    pub watcher: Watcher,
}

/// What one call did to the guest.
#[derive(Serialize, Deserialize)]
struct Outcome<'a> {
    /// Absent if it ended the guest.
    result: Option<u64>,
    #[serde(borrow)]
    writes: Vec<(u64, &'a [u8])>,
}

impl AsMut<Libc> for World {
    fn as_mut(&mut self) -> &mut Libc {
        &mut self.libc
    }
}

impl HostState for World {
    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok([&self.replayed.to_le_bytes()[..], &self.libc.save_heap()].concat())
    }

    fn restore(&mut self, saved: &[u8], memory: &Memory) -> Result<(), Error> {
        let (replayed, heap) = saved.split_first_chunk().expect("the debugger saved it");
        // A new world has no record, and makes its own from here on.
        self.replayed = usize::from_le_bytes(*replayed).min(self.record.len());
        self.libc.restore_heap(heap, memory)
    }
}

pub fn imports(module: &Module) -> Imports<World> {
    let mut imports = svc_libc::imports_for(module);
    for (name, signature, run) in svc_libc::toolchain::outward_functions() {
        imports.define_leaf(name, signature.clone(), move |world: &mut World, call| {
            if world.replayed < world.record.len() {
                world.replay(call)
            } else {
                world.perform(call, run)
            }
        });
    }
    imports.define(PAUSE_FUNCTION, |caller: &mut Caller<'_, World>| {
        let (memory, world) = caller.memory_and_state();
        if let (Some(pauser), Some(guest)) = (&world.pauser, memory.checker())
            && world.watcher.should_pause(guest)
        {
            pauser.interrupt();
        }
        Ok(())
    });
    imports
}

impl World {
    fn perform(
        &mut self,
        call: &mut LeafCall<'_>,
        run: impl Fn(&mut Libc, &mut LeafCall<'_>) -> Result<u64, Error>,
    ) -> Result<u64, Error> {
        call.memory.replace_journal(Some(Vec::new()));
        let result = run(&mut self.libc, call);
        let journal = call.memory.replace_journal(None).unwrap_or_default();
        let written =
            |&(pointer, size): &(u64, u64)| Some((pointer, call.memory.bytes(pointer, size).ok()?));
        let outcome = Outcome {
            result: result.as_ref().ok().copied(),
            writes: journal.iter().filter_map(written).collect(),
        };
        self.record = postcard::to_extend(&outcome, std::mem::take(&mut self.record))
            .expect("plain data can be encoded");
        self.replayed = self.record.len();
        result
    }

    fn replay(&mut self, call: &mut LeafCall<'_>) -> Result<u64, Error> {
        let (outcome, rest): (Outcome, _) =
            postcard::take_from_bytes(&self.record[self.replayed..])
                .expect("the debugger wrote it");
        for (pointer, bytes) in outcome.writes {
            call.memory.write_bytes(pointer, bytes)?;
            call.fuel += bytes.len() as u64;
        }
        self.replayed = self.record.len() - rest.len();
        // The timeline remembers how the program really ended.
        outcome.result.ok_or_else(|| Error::host("the recorded call ended the program"))
    }
}
