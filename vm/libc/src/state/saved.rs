//! How the library's state travels in a snapshot.
//!
//! The bytes are [`TAG`], a version, the `postcard` form of [`Saved`], and from version 3 on a
//! [`Progress`]. That form follows the fields of the live types, so a change to any of them needs a
//! new version, and a frozen copy of the old types like the one in `version1.rs`. What is read is
//! untrusted, and is checked in full before any of it is used.

use super::version1;
use crate::Libc;
use crate::chance::Progress;
use crate::errno::Errno;
use crate::files::{Descriptors, PathSettings};
use crate::heap::{Heap, SavedHeap};
use crate::process::SignalAction;
use crate::stdio::Streams;
use alloc::{format, vec::Vec};
use core::{fmt, marker::PhantomData};
use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use svm::{Error, HostState, Memory};

/// Version 1 has no tag. It starts with a count of the heap's runs, and these bytes would make that
/// larger than any heap has.
const TAG: &[u8] = b"\xff\xff\xff\xffc";
const VERSION: u8 = 3;

/// Saving borrows the large parts, and restoring owns them.
#[derive(Serialize, Deserialize)]
pub struct Saved<D = Descriptors, S = Streams, P = PathSettings> {
    pub heap: SavedHeap,
    pub descriptors: D,
    pub streams: S,
    pub errno: Errno,
    pub errno_address: Option<u64>,
    pub path_settings: P,
    pub broken_pipe: SignalAction,
}

/// Grants are not saved: the host that restores a guest makes its own.
impl HostState for Libc {
    fn save(&self) -> Result<Vec<u8>, Error> {
        if let Some(path) = self.descriptors.open_host_file() {
            let problem = format!("cannot save a guest that has the file {path:?} open");
            return Err(Error::Snapshot(problem.into()));
        }
        let saved = Saved {
            heap: self.heap.save(),
            descriptors: &self.descriptors,
            streams: &self.streams,
            errno: self.errno,
            errno_address: self.errno_address,
            path_settings: &self.path_settings,
            broken_pipe: self.broken_pipe,
        };
        postcard::to_extend(&(saved, self.progress), [TAG, &[VERSION]].concat())
            .map_err(|error| Error::Snapshot(format!("cannot save: {error}").into()))
    }

    fn restore(&mut self, bytes: &[u8], memory: &Memory) -> Result<(), Error> {
        let (saved, progress): (Saved, Progress) = match bytes.strip_prefix(TAG) {
            None => (decode::<version1::Saved>(bytes)?.upgrade(), Progress::default()),
            Some([2, contents @ ..]) => (decode(contents)?, Progress::default()),
            Some([VERSION, contents @ ..]) => decode(contents)?,
            Some([later, ..]) if *later > VERSION => {
                let problem = format!(
                    "the snapshot's C library has version {later}, but this one reads up to {VERSION}"
                );
                return Err(Error::Snapshot(problem.into()));
            }
            Some(_) => return Err(damaged()),
        };
        let is_valid = saved.descriptors.is_valid()
            && saved.streams.is_valid()
            && saved.path_settings.is_valid()
            && saved.errno_address.is_none_or(|address| memory.read::<i32>(address).is_ok());
        if !is_valid {
            return Err(damaged());
        }
        self.heap = Heap::restore(saved.heap, memory.size()).ok_or_else(damaged)?;
        self.descriptors = saved.descriptors;
        self.streams = saved.streams;
        self.errno = saved.errno;
        self.errno_address = saved.errno_address;
        self.path_settings = saved.path_settings;
        self.broken_pipe = saved.broken_pipe;
        self.progress = progress;
        Ok(())
    }
}

/// What svc's own debugger needs, which keeps the rest of the library in the present. It is not part
/// of the API.
#[doc(hidden)]
impl Libc {
    pub fn save_heap(&self) -> Vec<u8> {
        postcard::to_allocvec(&(self.heap.save(), self.errno_address))
            .expect("plain data can be encoded")
    }

    pub fn restore_heap(&mut self, bytes: &[u8], memory: &Memory) -> Result<(), Error> {
        let (heap, errno_address) = decode(bytes)?;
        self.heap = Heap::restore(heap, memory.size()).ok_or_else(damaged)?;
        self.errno_address = errno_address;
        Ok(())
    }
}

fn damaged() -> Error {
    Error::Snapshot("the snapshot is invalid: the C library's state is damaged".into())
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(damaged()),
    }
}

/// Reads a list, unless it is longer than `LIMIT`. An element can take a hundred times more memory
/// than its encoding, so the length cannot wait to be checked afterwards.
pub fn at_most<'de, const LIMIT: usize, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T, const LIMIT: usize>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for List<T, LIMIT> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "at most {LIMIT} elements")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(element) = elements.next_element()? {
                if list.len() == LIMIT {
                    return Err(de::Error::invalid_length(LIMIT + 1, &self));
                }
                list.push(element);
            }
            Ok(list)
        }
    }

    deserializer.deserialize_seq(List::<T, LIMIT>(PhantomData))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{Descriptor, OpenFlags};
    use alloc::{string::ToString, vec};
    use svm::{Imports, Instance, Module, Options};

    fn restore(bytes: &[u8]) -> Result<(), Error> {
        let module = Module::load(svc_bytecode::encode(&Default::default()).unwrap())?;
        let instance = Instance::new(&module, &Imports::new(), (), &Options::default())?;
        Libc::new().restore(bytes, instance.memory())
    }

    #[test]
    fn a_state_that_no_guest_could_reach_is_refused() {
        let damages: [fn(&mut Libc); 11] = [
            |libc| libc.descriptors.numbers.resize(257, None),
            |libc| libc.descriptors.numbers[1] = None,
            |libc| {
                libc.descriptors.numbers.push(Some(Descriptor { file: 9, closes_on_exec: false }));
            },
            |libc| libc.descriptors.file(0).unwrap().flags = OpenFlags(-1),
            |libc| libc.streams.0.truncate(2),
            |libc| libc.streams.0.resize_with(257, || None),
            |libc| libc.streams.get(1).unwrap().input = vec![0; 9000].into(),
            |libc| libc.streams.get(2).unwrap().output = vec![0; 5000],
            |libc| libc.streams.get(1).unwrap().output = vec![0],
            |libc| libc.streams.get(1).unwrap().orientation = 2,
            |libc| libc.errno_address = Some(1 << 60),
        ];
        let sound = Libc::new().save().unwrap();
        restore(&sound).unwrap();
        assert!(restore(&[&sound[..], &[0]].concat()).is_err());
        for (index, damage) in damages.into_iter().enumerate() {
            let mut libc = Libc::new();
            damage(&mut libc);
            assert!(restore(&libc.save().unwrap()).is_err(), "damage {index}");
        }
    }

    #[test]
    fn a_later_version_is_refused_by_number() {
        let message = restore(&[TAG, &[9]].concat()).unwrap_err().to_string();
        assert!(message.contains("has version 9"), "{message}");
    }
}
