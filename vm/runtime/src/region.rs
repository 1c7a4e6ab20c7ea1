//! A growable block of zeroed bytes that starts with the null page.

use crate::Error;
#[cfg(guard_pages)]
use crate::engine::GuardedRegion;
use implementation::PlainRegion;

const NULL_PAGE: usize = svc_bytecode::NULL_PAGE_SIZE as usize;

pub(crate) enum Region {
    /// It may move as it grows, and the interpreter keeps its own state in the null page.
    Plain(PlainRegion),
    #[cfg(guard_pages)]
    Guarded(GuardedRegion),
}

/// Evaluates an expression for either kind of region.
macro_rules! either {
    ($self:ident, |$region:ident| $value:expr) => {
        match $self {
            Region::Plain($region) => $value,
            #[cfg(guard_pages)]
            Region::Guarded($region) => $value,
        }
    };
}

impl Region {
    /// A region of more than the null page. It has guards only if the system can spare the room.
    pub fn new(len: usize, wants_guards: bool) -> Option<Region> {
        #[cfg(guard_pages)]
        if wants_guards && let Some(region) = GuardedRegion::new(len) {
            return Some(Region::Guarded(region));
        }
        _ = wants_guards;
        PlainRegion::new(len).map(Region::Plain)
    }

    pub fn grow_to(&mut self, len: usize) -> Option<()> {
        either!(self, |region| region.grow_to(len))
    }

    /// All but the null page.
    #[inline]
    pub fn contents(&self) -> &[u8] {
        either!(self, |region| region.contents())
    }

    /// The same to change. Its read-only part may be written only under [`Self::initialize`].
    #[inline]
    pub fn contents_mut(&mut self) -> &mut [u8] {
        either!(self, |region| region.contents_mut())
    }

    /// The host's address of the null page.
    #[inline]
    pub fn start(&mut self) -> *mut u8 {
        either!(self, |region| region.start())
    }

    /// Whether the processor refuses each access near the region but outside its contents.
    #[inline]
    pub fn is_guarded(&self) -> bool {
        match self {
            Region::Plain(_) => false,
            #[cfg(guard_pages)]
            Region::Guarded(region) => region.is_exact(),
        }
    }

    /// Lets `fill` write all the contents, also those before `writable_start`.
    pub fn initialize<T>(
        &mut self,
        writable_start: usize,
        fill: impl FnOnce(&mut [u8]) -> T,
    ) -> Option<T> {
        #[cfg(guard_pages)]
        if let Region::Guarded(region) = self {
            return region.initialize(writable_start, fill);
        }
        _ = writable_start;
        Some(fill(self.contents_mut()))
    }
}

impl PlainRegion {
    #[inline]
    fn contents(&self) -> &[u8] {
        &self.bytes()[NULL_PAGE..]
    }

    #[inline]
    fn contents_mut(&mut self) -> &mut [u8] {
        &mut self.bytes_mut()[NULL_PAGE..]
    }

    #[inline]
    fn start(&mut self) -> *mut u8 {
        self.bytes_mut().as_mut_ptr()
    }
}

/// The error for failing to map `what`, if the process has all the mappings that Linux allows it.
/// Linux reports that as a lack of memory, which would send the user looking in the wrong place.
#[cfg(all(feature = "std", target_os = "linux"))]
pub(crate) fn exhausted_mappings(what: &str) -> Option<Error> {
    use std::fs::{File, read_to_string};
    use std::io::{BufRead, BufReader};

    let limit: usize = read_to_string("/proc/sys/vm/max_map_count").ok()?.trim().parse().ok()?;
    let listing = BufReader::new(File::open("/proc/self/maps").ok()?);
    let count = listing.split(b'\n').map_while(Result::ok).count();
    // Changing the protection of part of a mapping makes up to two more.
    if count + 2 < limit {
        return None;
    }
    let cause = alloc::format!(
        "cannot map {what}: the process has reached its limit of {limit} mappings \
         (vm.max_map_count)"
    );
    Some(Error::System(cause.into()))
}

#[cfg(not(all(feature = "std", target_os = "linux")))]
pub(crate) fn exhausted_mappings(_: &str) -> Option<Error> {
    None
}

/// Mapped from the operating system, so that a page costs nothing until it is touched.
#[cfg(all(feature = "std", any(unix, windows)))]
mod implementation {
    use memmap2::{MmapMut, MmapOptions};

    pub struct PlainRegion {
        map: MmapMut,
        len: usize,
    }

    fn map(capacity: usize) -> Option<MmapMut> {
        let map = MmapOptions::new().len(capacity).no_reserve_swap().map_anon().ok()?;
        // With huge pages, touching the null page and the top of the stack would commit megabytes.
        // A kernel that has none refuses the advice.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::NoHugePage).ok();
        Some(map)
    }

    impl PlainRegion {
        pub fn new(len: usize) -> Option<PlainRegion> {
            Some(PlainRegion { map: map(len)?, len })
        }

        pub fn grow_to(&mut self, len: usize) -> Option<()> {
            if len > self.map.len() {
                self.reserve(len.max(self.map.len().saturating_mul(2)))
                    .or_else(|| self.reserve(len))?;
            }
            self.len = len;
            Some(())
        }

        #[cfg(target_os = "linux")]
        #[expect(unsafe_code, reason = "moving pages neither copies nor commits them")]
        fn reserve(&mut self, capacity: usize) -> Option<()> {
            // SAFETY: the map is anonymous, so there is no file whose end it could pass.
            unsafe { self.map.remap(capacity, memmap2::RemapOptions::new().may_move(true)) }.ok()
        }

        #[cfg(not(target_os = "linux"))]
        fn reserve(&mut self, capacity: usize) -> Option<()> {
            const PAGE: usize = 4096;
            let mut larger = map(capacity)?;
            for (new, old) in larger.chunks_mut(PAGE).zip(self.bytes().chunks(PAGE)) {
                if old.iter().any(|&byte| byte != 0) {
                    new[..old.len()].copy_from_slice(old);
                }
            }
            self.map = larger;
            Some(())
        }

        #[inline]
        pub fn bytes(&self) -> &[u8] {
            &self.map[..self.len]
        }

        #[inline]
        pub fn bytes_mut(&mut self) -> &mut [u8] {
            &mut self.map[..self.len]
        }
    }
}

#[cfg(not(all(feature = "std", any(unix, windows))))]
mod implementation {
    use alloc::vec::Vec;

    pub struct PlainRegion(Vec<u8>);

    impl PlainRegion {
        pub fn new(len: usize) -> Option<PlainRegion> {
            let mut region = PlainRegion(Vec::new());
            region.grow_to(len).map(|()| region)
        }

        pub fn grow_to(&mut self, len: usize) -> Option<()> {
            self.0.try_reserve(len - self.0.len()).ok()?;
            self.0.resize(len, 0);
            Some(())
        }

        #[inline]
        pub fn bytes(&self) -> &[u8] {
            &self.0
        }

        #[inline]
        pub fn bytes_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
    }
}
