//! What `stat` tells, and the guest's `struct stat`.

use crate::guest::{Guest, Outcome};

/// Seconds since 1970, and nanoseconds.
pub type Moment = [i64; 2];

#[derive(Default)]
pub struct Status {
    pub size: u64,
    /// The last access, modification and change of status.
    pub times: [Moment; 3],
    pub mode: u32,
    pub user: u32,
    pub group: u32,
    /// The device that holds the file. It is zero for the files that the library makes up.
    pub device: u64,
    /// The device that the file stands for.
    pub special_device: u64,
    pub inode: u64,
    pub links: u64,
    /// In units of 512 bytes.
    pub blocks: u64,
}

const CHARACTER_DEVICE: u32 = 0o020_666;
const PIPE: u32 = 0o010_600;
const PRIVATE_FILE: u32 = 0o100_600;
const READ_ONLY_FILE: u32 = 0o100_444;
const BLOCK_SIZE: u64 = 4096;

/// The files that the library makes up are numbered from these.
const NULL_INODE: u64 = 1;
const FIRST_STREAM_INODE: u64 = 2;
const FIRST_SCRATCH_INODE: u64 = 5;

impl Status {
    pub fn of_null() -> Status {
        Status { mode: CHARACTER_DEVICE, inode: NULL_INODE, links: 1, ..Status::default() }
    }

    pub fn of_stream(index: usize, is_terminal: bool) -> Status {
        let mode = if is_terminal { CHARACTER_DEVICE } else { PIPE };
        Status { mode, inode: FIRST_STREAM_INODE + index as u64, links: 1, ..Status::default() }
    }

    pub fn of_scratch(index: u8, size: u64) -> Status {
        let inode = FIRST_SCRATCH_INODE + u64::from(index);
        Status { mode: PRIVATE_FILE, inode, size, blocks: size.div_ceil(512), ..Status::default() }
    }

    pub fn of_file_in_memory(name: &str, size: u64) -> Status {
        let inode = xxhash_rust::xxh64::xxh64(name.as_bytes(), 0);
        Status { mode: READ_ONLY_FILE, inode, links: 1, ..Status::of_scratch(0, size) }
    }

    /// Whether reading it can wait for another program or for a person.
    pub fn may_block(&self) -> bool {
        let is_stored = matches!(self.mode & 0o170_000, 0o100_000 | 0o040_000);
        !is_stored && (self.device, self.inode) != (0, NULL_INODE)
    }

    /// Fills a `struct stat`, whose layout stored programs rely on.
    pub fn store(&self, guest: &mut Guest<'_>, address: u64) -> Outcome<i32> {
        let [accessed, modified, changed] = self.times.map(|time| time.map(|part| part as u64));
        let words = [
            [self.size, accessed[0], accessed[1], modified[0], modified[1]],
            [
                changed[0],
                changed[1],
                u64::from(self.mode) | u64::from(self.user) << 32,
                self.group.into(),
                self.device,
            ],
            [self.special_device, self.inode, self.links, BLOCK_SIZE, self.blocks],
        ];
        for (index, &word) in (0..).zip(words.as_flattened()) {
            guest.memory.write(address.wrapping_add(8 * index), word)?;
        }
        Ok(0)
    }
}
