//! The table of a guest's objects.
//!
//! Tags are given out in ascending order, and a tag's low bits choose its entry. The entry holds
//! the whole tag, so a stale pointer fails to match whatever has taken its object's place.

use crate::layout::{FIRST_VIEW_TAG, TAG_SHIFT, VIEWS, entry, frame, header, state};
use crate::{Editor, View};

const ENTRY_SIZE: u64 = entry::SIZE as u64;
const SMALLEST_TABLE: u64 = 1 << 11;
/// How many freed blocks are remembered after their entries have been reused.
const GRAVES: u64 = 1 << 13;
const STORAGE_SHIFT: u32 = 29;

#[inline]
pub fn tag_of(pointer: u64) -> u64 {
    pointer >> TAG_SHIFT
}

#[inline]
pub fn address_of(pointer: u64) -> u64 {
    (pointer as u32).into()
}

/// What kind of object an entry is for, which gives its `origin` and `link` their meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    /// The origin is its place among the description's statics.
    #[default]
    Static,
    /// The origin is its place among the description's variables.
    Variable,
    /// From `alloca`, or a variable-length array. The origin is a site, and the link is the tag of
    /// the call's previous one.
    Stack,
    /// The origin is the site that allocated it. The link is the site that led there, and later the
    /// one that freed it.
    Heap,
    /// The further arguments of a variadic call. The link is the address of their classes.
    Arguments,
    /// An array within the object whose tag is the link.
    View,
    /// The C library's own, such as `errno` and the arguments of `main`.
    Library,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub start: u64,
    pub readable: u32,
    pub writable: u32,
    pub shadow: u32,
    pub size: u32,
    pub storage: Storage,
    pub origin: u32,
    pub link: u32,
}

impl Entry {
    /// A live object that can be written, and has no tag yet.
    #[inline]
    pub fn new(storage: Storage, address: u64, size: u64, shadow: u64) -> Entry {
        let (size, shadow) = (size as u32, shadow as u32);
        let start = address_of(address);
        Entry { start, readable: size, writable: size, shadow, size, storage, origin: 0, link: 0 }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.shadow != 0
    }

    #[inline]
    pub fn encode(&self) -> [u8; ENTRY_SIZE as usize] {
        let (low, high) = (self.start as u32, tag_of(self.start) as u32);
        let origin = self.origin | (self.storage as u32) << STORAGE_SHIFT;
        let fields =
            [low, high, self.readable, self.writable, self.shadow, self.size, origin, self.link];
        let mut bytes = [0; ENTRY_SIZE as usize];
        bytes.copy_from_slice(fields.map(u32::to_le_bytes).as_flattened());
        bytes
    }

    #[inline]
    fn decode(bytes: [u8; ENTRY_SIZE as usize]) -> Entry {
        use Storage::*;
        let (fields, _) = bytes.as_chunks();
        let [low, high, readable, writable, shadow, size, origin, link] =
            core::array::from_fn(|position| u32::from_le_bytes(fields[position]));
        let storages = [Static, Variable, Stack, Heap, Arguments, View, Library, Library];
        Entry {
            start: u64::from(high) << TAG_SHIFT | u64::from(low),
            readable,
            writable,
            shadow,
            size,
            storage: storages[(origin >> STORAGE_SHIFT) as usize],
            origin: origin & ((1 << STORAGE_SHIFT) - 1),
            link,
        }
    }
}

impl<'a> View<'a> {
    pub fn table_size(self) -> u64 {
        (self.state(state::MASK) + ENTRY_SIZE).min(self.size())
    }

    #[inline]
    fn place_of(self, tag: u64) -> u64 {
        self.state(state::TABLE) + ((tag * ENTRY_SIZE) & self.state(state::MASK))
    }

    #[inline]
    fn entry_at(self, address: u64) -> Entry {
        Entry::decode(self.array(address))
    }

    /// The object with this tag, live or not, unless its entry has been reused.
    #[inline]
    pub fn entry(self, tag: u64) -> Option<Entry> {
        Some(self.entry_at(self.place_of(tag)))
            .filter(|entry| tag != 0 && tag_of(entry.start) == tag)
    }

    /// Like [`Self::entry`], but also looks among the blocks that were freed earlier.
    pub fn remembered(self, tag: u64) -> Option<Entry> {
        let grave = |position| self.entry_at(self.state(state::GRAVEYARD) + position * ENTRY_SIZE);
        let mut graves = (0..self.state(state::BURIED).min(GRAVES)).map(grave);
        self.entry(tag).or_else(|| graves.find(|entry| tag_of(entry.start) == tag))
    }

    pub(crate) fn entries(self) -> impl Iterator<Item = Entry> + 'a {
        let offsets = (0..self.table_size()).step_by(ENTRY_SIZE as usize);
        offsets
            .map(move |offset| self.entry_at(self.state(state::TABLE) + offset))
            .filter(|entry| entry.start != 0)
    }

    /// Whether an object with this tag has ever existed.
    pub(crate) fn has_issued(self, tag: u64) -> bool {
        (self.state(state::RESERVED_TAGS)..self.state(state::NEXT_TAG)).contains(&tag)
    }

    /// How many zeroed bytes [`Editor::begin`] needs for the first module.
    pub fn room_to_begin(self, header: u64) -> u64 {
        (self.first_capacity(header) + GRAVES) * ENTRY_SIZE
    }

    fn first_capacity(self, header: u64) -> u64 {
        (2 * self.field(header, header::RESERVED_TAGS)).next_power_of_two().max(SMALLEST_TABLE)
    }
}

impl Editor<'_> {
    /// Sets the checker up, as the first module's header asks.
    pub fn begin(&mut self, header: u64, room: u64) {
        let settings = [
            (state::KINDS, header::KINDS),
            (state::IS_OPEN, header::IS_OPEN),
            (state::RESERVED_TAGS, header::RESERVED_TAGS),
            (state::LAST_TAG, header::LAST_TAG),
        ];
        for (to, from) in settings {
            self.set_state(to, self.view().field(header, from));
        }
        self.set_state(state::GRAVEYARD, room);
        self.set_state(state::TABLE, room + GRAVES * ENTRY_SIZE);
        self.set_state(state::MASK, (self.view().first_capacity(header) - 1) * ENTRY_SIZE);
        self.set_state(state::FRAME, self.state + u64::from(state::OUTERMOST_FRAME));
    }

    /// Enters a module's static objects, and gives their number.
    pub fn add_module(&mut self, header: u64) -> u64 {
        self.set_field(header, header::PREVIOUS, self.view().state(state::HEADER));
        self.set_state(state::HEADER, header);
        let count =
            self.view().field(header, header::STATIC_COUNT).min(self.view().size() / ENTRY_SIZE);
        let shadows = self.view().field(header, header::SHADOWS) as u32;
        for position in 0..count {
            let entry =
                self.view().entry_at(header + u64::from(header::STATICS) + position * ENTRY_SIZE);
            self.put(Entry { shadow: entry.shadow.wrapping_add(shadows), ..entry });
        }
        count
    }

    #[inline]
    fn put(&mut self, entry: Entry) {
        self.write(self.view().place_of(tag_of(entry.start)), &entry.encode());
    }

    /// Gives an object its tag, and returns the pointer to it. Without a result, the table must
    /// [grow](Self::grow) first. `looked_at` counts the entries that were tried.
    #[inline]
    pub fn register(&mut self, entry: Entry, looked_at: &mut u64) -> Option<u64> {
        let guest = self.view();
        let (capacity, reserved) =
            (guest.table_size() / ENTRY_SIZE, guest.state(state::RESERVED_TAGS));
        let (mut tag, mut taken) = (guest.state(state::NEXT_TAG), guest.state(state::TAKEN));
        let last_position = guest.state(state::MASK) / ENTRY_SIZE;
        let old = loop {
            *looked_at += 1;
            if tag & last_position == 0 && tag != 0 {
                // A round that found few free entries means that the table is nearly full.
                if taken < capacity / 4 {
                    return None;
                }
                taken = 0;
                if tag > guest.state(state::LAST_TAG) {
                    tag = 0;
                }
            }
            if tag & last_position < reserved {
                tag = tag & !last_position | reserved;
            }
            let old = guest.entry_at(guest.place_of(tag));
            if !old.is_live() {
                break old;
            }
            if *looked_at > 2 * capacity {
                return None;
            }
            tag += 1;
        };
        if old.storage == Storage::Heap {
            self.bury(old);
        }
        let start = tag << TAG_SHIFT | entry.start;
        self.put(Entry { start, ..entry });
        self.set_state(state::NEXT_TAG, tag + 1);
        self.set_state(state::TAKEN, taken + 1);
        Some(start)
    }

    fn bury(&mut self, block: Entry) {
        let (graveyard, buried) =
            (self.view().state(state::GRAVEYARD), self.view().state(state::BURIED));
        self.write(graveyard + buried % GRAVES * ENTRY_SIZE, &block.encode());
        // The count stays at or above the number of graves once they are all used.
        self.set_state(state::BURIED, if buried + 1 == 2 * GRAVES { GRAVES } else { buried + 1 });
    }

    /// Moves the entries to zeroed room for twice as many.
    pub fn grow(&mut self, room: u64) {
        let (old, size) = (self.view().state(state::TABLE), self.view().table_size());
        self.set_state(state::TABLE, room);
        self.set_state(state::MASK, 2 * size - ENTRY_SIZE);
        self.set_state(state::TAKEN, size / ENTRY_SIZE);
        for offset in (0..size).step_by(ENTRY_SIZE as usize) {
            let entry = self.view().entry_at(old + offset);
            if entry.start != 0 {
                self.put(entry);
            }
        }
    }

    /// Ends an object's life.
    #[inline]
    pub fn end(&mut self, entry: Entry) {
        self.put(Entry { readable: 0, writable: 0, shadow: 0, ..entry });
    }

    /// Ends the objects of a handle that lie below `limit`, and gives their number.
    pub fn release(&mut self, handle: u64, limit: u64) -> u64 {
        let mut released = 0;
        let mut next = self.view().entry(tag_of(self.view().word(handle)));
        while let Some(entry) =
            next.filter(|entry| entry.is_live() && address_of(entry.start) < limit)
        {
            self.end(entry);
            released += 1;
            next = self.view().entry(entry.link.into()).filter(|_| entry.storage == Storage::Stack);
        }
        self.write(
            handle,
            &next.filter(Entry::is_live).map_or(0, |entry| entry.start).to_le_bytes(),
        );
        released
    }

    /// Ends the calls above `kept`, as `longjmp` does. Gives a measure of the work.
    pub fn unwind(&mut self, kept: u64) -> u64 {
        let (mut current, mut work) = (self.view().state(state::FRAME), 0);
        while current != kept && current != 0 && work < self.view().size() {
            let handles = self.view().field(current, frame::HANDLE_COUNT).min(current / 8);
            for position in 1..=handles {
                work += self.release(current - 8 * position, u64::MAX);
            }
            work += 1 + handles;
            current = self.view().field(current, frame::PARENT);
        }
        self.set_state(state::FRAME, kept);
        work
    }

    /// Ends all calls, whose frames may have been overwritten since a trap left them behind.
    pub fn abandon_calls(&mut self) {
        let table = self.view().state(state::TABLE);
        for offset in (0..self.view().table_size()).step_by(ENTRY_SIZE as usize) {
            let entry = self.view().entry_at(table + offset);
            if matches!(entry.storage, Storage::Variable | Storage::Stack | Storage::Arguments) {
                self.end(entry);
            }
        }
        self.begin_thread(0);
    }

    /// Sets the fields of which each thread has its own, for one that has no calls yet.
    pub fn begin_thread(&mut self, number: u32) {
        self.set_state(state::THREAD, number.into());
        self.set_state(state::FRAME, self.state + u64::from(state::OUTERMOST_FRAME));
        self.set_state(state::IS_PASSING, 0);
        self.set_state(state::CALLED_AS, 0);
    }

    /// A pointer like `pointer` that only reaches the array of `size` bytes which it is `offset`
    /// bytes into. It lasts until the next view with the same `number`.
    pub fn narrow(&mut self, pointer: u64, offset: u64, size: u64, number: u32) -> u64 {
        let Some(whole) = self.view().entry(tag_of(pointer)).filter(Entry::is_live) else {
            return pointer;
        };
        let before = pointer.wrapping_sub(offset).wrapping_sub(whole.start);
        if before.checked_add(size).is_none_or(|end| end > whole.size.into()) {
            return pointer;
        }
        let tag = u64::from(FIRST_VIEW_TAG + number % VIEWS) << TAG_SHIFT;
        let array =
            Entry::new(Storage::View, whole.start + before, size, u64::from(whole.shadow) + before);
        self.put(Entry {
            start: tag | array.start,
            writable: array.size.min(whole.writable),
            link: tag_of(whole.start) as u32,
            ..array
        });
        tag | address_of(pointer)
    }
}
