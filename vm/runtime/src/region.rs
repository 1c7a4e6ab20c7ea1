//! A growable block of zeroed bytes, which may move as it grows.

use crate::Error;
pub(crate) use implementation::Region;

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

    pub struct Region {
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

    impl Region {
        pub fn new(len: usize) -> Option<Region> {
            Some(Region { map: map(len)?, len })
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

    pub struct Region(Vec<u8>);

    impl Region {
        pub fn new(len: usize) -> Option<Region> {
            let mut region = Region(Vec::new());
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
