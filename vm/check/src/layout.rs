//! Where the checker's data lies in a guest's memory. Stored modules rely on all of it.
//!
//! A field has four bytes unless it says otherwise.

/// The variable that a checked module exports, with the fields of [`state`].
pub const STATE_SYMBOL: &str = "__svm_checker";

/// The upper half of a pointer is its object's *tag*. The host's own addresses have the tag 0, and
/// functions have 1.
pub const TAG_SHIFT: u32 = 32;
/// These tags stand for an array within an object, during one call of the C library.
pub const FIRST_VIEW_TAG: u32 = 2;
pub const VIEWS: u32 = 6;
pub const FIRST_STATIC_TAG: u32 = FIRST_VIEW_TAG + VIEWS;

pub mod state {
    /// The address of the table of objects.
    pub const TABLE: u32 = 0;
    /// The offset of the table's last entry. The number of entries is a power of two.
    pub const MASK: u32 = 4;
    /// The address of the innermost [frame](super::frame) that calls anything.
    pub const FRAME: u32 = 8;
    /// Not zero while [`ARGUMENTS`] are on their way to a callee.
    pub const IS_PASSING: u32 = 12;
    /// Not zero during a call through a pointer: the code of the type that it is called as.
    pub const CALLED_AS: u32 = 16;
    /// The address for the shadow of a struct that is returned.
    pub const RESULT_PLACE: u32 = 20;
    /// Eight bytes: the shadow of a scalar that was returned.
    pub const RESULT_SHADOW: u32 = 24;

    /// Eight bytes: how many steps a debug build has taken.
    pub const CLOCK: u32 = 32;
    /// Eight bytes: a debug build pauses at each step from this one on.
    pub const ALARM: u32 = 40;
    /// Eight bytes: the last scalar that a debug build returned.
    pub const RESULT: u32 = 48;
    /// A debug build pauses at each step of a frame that is no deeper than this.
    pub const DEPTH_LIMIT: u32 = 56;

    /// The address of the last [header](super::header).
    pub const HEADER: u32 = 60;
    pub const KINDS: u32 = 64;
    /// Not zero if the host may hand the guest plain addresses.
    pub const IS_OPEN: u32 = 68;
    pub const NEXT_TAG: u32 = 72;
    /// How many tags have been given out since the search last passed the table's end.
    pub const TAKEN: u32 = 76;
    pub const RESERVED_TAGS: u32 = 80;
    pub const LAST_TAG: u32 = 84;
    /// The address of a ring with the entries of freed blocks that the table had no more room for.
    pub const GRAVEYARD: u32 = 88;
    pub const BURIED: u32 = 92;
    /// The address and size of a shadow for the accesses that have none.
    pub const SPARE: u32 = 96;
    pub const SPARE_SIZE: u32 = 100;
    /// The address at which the heap begins. The stack lies below it.
    pub const HEAP: u32 = 104;
    /// The number of the running thread, or 0 for the main one.
    pub const THREAD: u32 = 108;

    /// The header of a frame that stands for the host.
    pub const OUTERMOST_FRAME: u32 = 112;
    /// Three words for each argument: its shadow, or the address of that for a struct; how far it
    /// points into its array; and the size of that array.
    pub const ARGUMENTS: u32 = 128;
    pub const ARGUMENT_SIZE: u32 = 24;
    /// Later arguments count as set.
    pub const MOST_ARGUMENTS: u32 = 32;
    /// How many threads there are beside the running one.
    pub const OTHER_THREADS: u32 = ARGUMENTS + MOST_ARGUMENTS * ARGUMENT_SIZE;
    /// The address of what finds data races, once there has been a second thread.
    pub const RACES: u32 = OTHER_THREADS + 4;
    pub const SIZE: u32 = RACES + 4;

    /// The offsets and sizes of the fields that the VM swaps when it switches threads.
    pub const OF_EACH_THREAD: [(u32, u32); 4] =
        [(FRAME, CLOCK - FRAME), (RESULT, 8), (THREAD, 4), (ARGUMENTS, OTHER_THREADS - ARGUMENTS)];
}

/// An entry of the table. An object's *shadow* has a bit for each of its own, which is 1 if that is
/// unset.
pub mod entry {
    /// Eight bytes: the pointer to the object, with its tag.
    pub const START: u32 = 0;
    /// How many bytes may be read, and written: none once the object has ended.
    pub const READABLE: u32 = 8;
    pub const WRITABLE: u32 = 12;
    /// The address of the shadow, or 0 once the object has ended.
    pub const SHADOW: u32 = 16;
    pub const SIZE: u32 = 32;
}

/// What each call keeps on the guest's stack. Its variables follow this header, each with its
/// shadow behind it. Before the header are its *handles*: a word for each object of the call, which
/// is the pointer to that while it has an entry.
pub mod frame {
    pub const PARENT: u32 = 0;
    pub const HANDLE_COUNT: u32 = 4;
    /// The [`SiteWord`](crate::protocol::SiteWord) of where the call stands.
    pub const SITE: u32 = 8;
    /// Only a debug build fills this in.
    pub const DEPTH: u32 = 12;
    pub const SIZE: u32 = 16;
}

/// What a module tells the checker when it begins. Each address has eight bytes.
pub mod header {
    pub const PREVIOUS: u32 = 0;
    pub const KINDS: u32 = 4;
    pub const IS_OPEN: u32 = 8;
    pub const RESERVED_TAGS: u32 = 12;
    pub const LAST_TAG: u32 = 16;
    pub const STATIC_COUNT: u32 = 20;
    pub const DESCRIPTION_SIZE: u32 = 24;
    pub const DESCRIPTION: u32 = 32;
    /// The shadows of the static objects.
    pub const SHADOWS: u32 = 40;
    /// In a debug build, a byte for each site, which is not zero if the program pauses there.
    pub const BREAKPOINTS: u32 = 48;
    /// In a debug build, the pointer to each function of the description.
    pub const FUNCTIONS: u32 = 56;
    /// An entry for each static object, whose shadow is counted from [`SHADOWS`].
    pub const STATICS: u32 = 64;
}
