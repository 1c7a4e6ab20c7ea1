//! Version 1 of the snapshot format, described apart from svm's own types, and ways to forge one.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

/// The magic number and the version. The checksum of the contents follows them.
const HEADER: &[u8] = b"\0svs\x01\0";
const CHECKSUM_SIZE: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    module_hash: u64,
    memory_size: u64,
    pages: Vec<(u32, Vec<u8>)>,
    /// The stack's limit, top and pointer.
    pub stack: [u64; 3],
    fuel_used: u64,
    last_serial: u64,
    pub paused: Option<Paused>,
    pub host: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Paused {
    result: Option<u8>,
    pub stack_pointer: u64,
    pending: u64,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    function: u32,
    pub progress: Progress,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Progress {
    Entry { arguments: Vec<u64> },
    At { instr: u32, locals: Vec<u64>, frame_address: u64, serial: u64 },
}

/// The encoded contents of a snapshot.
pub fn contents(snapshot: &[u8]) -> &[u8] {
    &snapshot[HEADER.len() + CHECKSUM_SIZE..]
}

/// A snapshot of these encoded contents, with the right checksum.
pub fn sealed(contents: &[u8]) -> Vec<u8> {
    [HEADER, &xxh64(contents, 0).to_le_bytes(), contents].concat()
}

impl Saved {
    pub fn decode(snapshot: &[u8]) -> Saved {
        postcard::from_bytes(contents(snapshot)).unwrap()
    }

    pub fn encode(&self) -> Vec<u8> {
        sealed(&postcard::to_allocvec(self).unwrap())
    }

    /// A copy with a few parts changed, most often in ways that keep it well formed.
    pub fn forged(&self, rng: &mut Rng) -> Saved {
        let mut forged = self.clone();
        for _ in 0..rng.usize(1..4) {
            forged.change_one_part(rng);
        }
        forged
    }

    fn change_one_part(&mut self, rng: &mut Rng) {
        let [limit, top, _] = self.stack;
        let edges = [0, 4096, limit, top, self.memory_size, 1 << 31, 1 << 32, 1 << 60, 1 << 63];
        let choice = rng.u8(..16);
        if !self.host.is_empty() && rng.bool() {
            return change_a_number(rng, &mut self.host, &edges);
        }
        let word = match (choice, &mut self.paused) {
            (0, _) => &mut self.memory_size,
            (1, _) => &mut self.last_serial,
            (2, Some(paused)) => &mut paused.stack_pointer,
            (3, Some(paused)) => &mut paused.pending,
            (4 | 5, Some(paused)) if !paused.frames.is_empty() => {
                return rearrange(rng, &mut paused.frames);
            }
            (7.., Some(paused)) if !paused.frames.is_empty() => {
                // The innermost frames are the likeliest to run again.
                let depth = paused.frames.len();
                let frame = &mut paused.frames[rng.usize(depth.saturating_sub(3)..depth)];
                return change_frame(rng, frame, &edges);
            }
            _ => &mut self.stack[rng.usize(..3)],
        };
        *word = wild(rng, *word, &edges);
    }
}

/// A word that is near an edge, or near `old`, or like `old` but for its upper half.
fn wild(rng: &mut Rng, old: u64, edges: &[u64]) -> u64 {
    let step = rng.i64(-3..3) << rng.u8(..6);
    match rng.u8(..6) {
        0 => old.wrapping_add_signed(step),
        1 => old ^ rng.u64(..) << 32,
        2 => rng.u64(..) >> rng.u8(..64),
        _ => edges[rng.usize(..edges.len())].wrapping_add_signed(step),
    }
}

fn rearrange(rng: &mut Rng, frames: &mut Vec<Frame>) {
    let (one, other) = (rng.usize(..frames.len()), rng.usize(..frames.len()));
    match rng.u8(..5) {
        0 => frames.truncate(one),
        1 => drop(frames.remove(one)),
        2 => frames.insert(one, frames[other].clone()),
        3 => frames.swap(one, other),
        _ => frames[one].function = rng.u32(..10),
    }
}

fn change_frame(rng: &mut Rng, frame: &mut Frame, edges: &[u64]) {
    let words = match (&mut frame.progress, rng.u8(..8)) {
        (Progress::At { instr, .. }, 0) => return *instr = rng.u32(..*instr + 20),
        (Progress::At { frame_address, .. }, 1) => std::slice::from_mut(frame_address),
        (Progress::At { serial, .. }, 2) => std::slice::from_mut(serial),
        (Progress::At { locals, .. }, _) => locals,
        (Progress::Entry { arguments }, _) => arguments,
    };
    let share = rng.usize(1..=words.len().max(1));
    for word in words {
        if rng.usize(..share) == 0 {
            *word = wild(rng, *word, edges);
        }
    }
}

/// Changes one field of a host's state. Postcard writes each integer, length and variant as a
/// LEB128 number, so a field can take any value while the others stay as they are.
fn change_a_number(rng: &mut Rng, encoded: &mut Vec<u8>, edges: &[u64]) {
    let mut fields: Vec<Vec<u8>> =
        encoded.split_inclusive(|byte| byte & 0x80 == 0).map(Vec::from).collect();
    let index = rng.usize(..fields.len());
    let old = postcard::from_bytes(&fields[index]).unwrap_or(0);
    let new = if rng.bool() { rng.u64(..4) } else { wild(rng, old, edges) };
    fields[index] = postcard::to_allocvec(&new).unwrap();
    *encoded = fields.concat();
}
