//! Judges a use of a pointer.

use crate::layout::state;
use crate::protocol::Class;
use crate::{Fault, Kind, Storage, View, address_of, tag_of};

/// Where some bytes really are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub address: u64,
    /// Absent if they all count as set.
    pub shadow: Option<u64>,
}

impl Place {
    pub fn moved(self, bytes: u64) -> Place {
        let shadow = self.shadow.map(|shadow| shadow.wrapping_add(bytes));
        Place { address: self.address.wrapping_add(bytes), shadow }
    }
}

impl View<'_> {
    /// Where `size` bytes at `pointer` are, if they lie in a live object that allows the access.
    #[inline]
    pub fn place(self, pointer: u64, size: u64, is_write: bool) -> Option<Place> {
        let entry = self.entry(tag_of(pointer))?;
        let (offset, limit) = (
            pointer.checked_sub(entry.start)?,
            if is_write { entry.writable } else { entry.readable },
        );
        let shadow = Some(u64::from(entry.shadow) + offset);
        (offset.checked_add(size)? <= limit.into())
            .then_some(Place { address: address_of(pointer), shadow })
    }

    /// How many bytes can be read from `pointer` on.
    #[inline]
    pub fn room(self, pointer: u64) -> u64 {
        let entry = self.entry(tag_of(pointer)).filter(|entry| pointer >= entry.start);
        entry.map_or(0, |entry| u64::from(entry.readable).saturating_sub(pointer - entry.start))
    }

    /// What is wrong with an access that has no [place](Self::place). `pointer` was computed from
    /// `base`. Nothing is wrong with an address that the host may have given.
    pub fn verdict(self, base: u64, pointer: u64, size: u64, is_write: bool) -> Option<Kind> {
        let tag = tag_of(base);
        let Some(entry) = self.entry(tag) else {
            return match tag {
                0 if base < self.origin => Some(Kind::Null),
                0 if self.state(state::IS_OPEN) != 0 => None,
                _ if !self.has_issued(tag) => Some(Kind::OutOfBounds),
                _ if address_of(base) >= self.state(state::HEAP) => Some(Kind::UseAfterFree),
                _ => Some(Kind::UseAfterScope),
            };
        };
        let is_inside = tag_of(pointer) == tag && size <= self.room(pointer);
        Some(match entry.storage {
            Storage::Heap if !entry.is_live() => Kind::UseAfterFree,
            _ if !entry.is_live() => Kind::UseAfterScope,
            Storage::Arguments => Kind::BadCall,
            _ if is_write && is_inside => Kind::ReadOnly,
            _ => Kind::OutOfBounds,
        })
    }

    /// Where the host's access to `size` bytes goes. The error is the first pointer that is at
    /// fault.
    #[inline]
    pub fn resolve(self, pointer: u64, size: u64, is_write: bool) -> Result<Place, u64> {
        self.place(pointer, size, is_write).map_or_else(|| self.refuse(pointer, size, is_write), Ok)
    }

    #[cold]
    fn refuse(self, pointer: u64, size: u64, is_write: bool) -> Result<Place, u64> {
        match self.verdict(pointer, pointer, size, is_write).filter(|&kind| self.kinds().has(kind))
        {
            None => Ok(Place { address: address_of(pointer), shadow: None }),
            Some(Kind::OutOfBounds) => Err(pointer.wrapping_add(self.room(pointer))),
            Some(_) => Err(pointer),
        }
    }

    /// The offset of the first of `size` bytes that has an unset bit, if that matters.
    #[inline]
    pub fn first_unset(self, place: Place, size: u64) -> Option<u64> {
        let shadow =
            self.bytes(place.shadow?, size).filter(|_| self.kinds().has(Kind::Uninitialized))?;
        // This form of the search is vectorized.
        if shadow.iter().fold(0, |all, byte| all | byte) == 0 {
            return None;
        }
        shadow.iter().position(|&byte| byte != 0).map(|offset| offset as u64)
    }

    /// Whether no bit of the first byte is set. Other bytes may be padding, but that one never is.
    #[inline]
    pub fn starts_unset(self, place: Place) -> bool {
        self.kinds().has(Kind::Uninitialized)
            && place.shadow.is_some_and(|shadow| self.array(shadow) == [0xff])
    }

    /// Checks that the variadic argument in `cell` may be taken as one of the class `wanted`.
    pub fn check_argument(self, cell: u64, wanted: Class) -> Result<(), Fault> {
        let list = self.entry(tag_of(cell)).filter(|list| list.storage == Storage::Arguments);
        let Some(list) = list.filter(|_| self.room(cell) > 0 && self.kinds().has(Kind::BadCall))
        else {
            return Ok(());
        };
        let position = (cell - list.start) / 8;
        let [number] = self.array(u64::from(list.link) + position);
        match Class::from_number(number) {
            Some(given) if !given.suits(wanted) => Err(Fault::Argument { position, given, wanted }),
            _ => Ok(()),
        }
    }
}
