//! The handlers that the build script makes from `catalogue.txt`.

use super::dispatch::{Handler, Sequence};
use super::form::{self, Form};
use super::{arithmetic::*, control::*, memory::*, numbers::*};

include!(concat!(env!("OUT_DIR"), "/handlers.rs"));

/// The handler that runs the steps of handler `prefix`, if any, and then one of this form.
#[inline]
pub fn find(prefix: Option<u16>, form: Form) -> Option<u16> {
    let key = form::key(prefix, form);
    let candidates = form::probe(key, BUCKETS.len()).map(|bucket| BUCKETS[bucket]);
    candidates
        .take_while(|&number| number != form::VACANT)
        .find(|&number| KEYS[usize::from(number)] == key)
}

/// Whether some handler starts with the steps of this one.
pub fn has_longer(number: u16) -> bool {
    HAS_LONGER[usize::from(number)]
}

pub fn address(number: u16) -> usize {
    HANDLERS[usize::from(number)] as usize
}
