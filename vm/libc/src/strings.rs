//! The `mem*` and `str*` functions that scan or copy many bytes.

use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use memchr::memmem;

/// The search for a longer part than this must study it first, and then goes a byte at a time.
const SHORT_PART: u64 = 32;

pub fn list(table: &mut Table) {
    list!(table.add: memmove | memcpy, memset, memcmp | bcmp, memchr, memrchr, memmem, strlen, strnlen, strcpy, stpcpy);
    list!(table.add: strcmp | strcoll, strncmp, strcasecmp, strncasecmp, strchr | index, strchrnul, strrchr | rindex);
    list!(table.add: strspn, strcspn, strstr);
}

pub fn memmove(guest: &mut Guest<'_>, to: u64, from: u64, size: u64) -> Outcome<u64> {
    guest.memory.copy(to, from, size)?;
    guest.charge_bytes(size);
    Ok(to)
}

pub fn memset(guest: &mut Guest<'_>, to: u64, byte: u8, size: u64) -> Outcome<u64> {
    guest.memory.bytes_mut(to, size)?.fill(byte);
    guest.charge_bytes(size);
    Ok(to)
}

/// Gives the difference of the first bytes that differ, as glibc does.
fn memcmp(guest: &mut Guest<'_>, first: u64, second: u64, size: u64) -> Outcome<i32> {
    let (a, b) = (guest.memory.bytes(first, size)?, guest.memory.bytes(second, size)?);
    let equal_words =
        a.as_chunks::<8>().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| a == b).count();
    let differing = (8 * equal_words..a.len()).find(|&at| a[at] != b[at]);
    let difference = differing.map_or(0, |at| i32::from(a[at]) - i32::from(b[at]));
    guest.charge_bytes(8 * equal_words as u64);
    for bytes in [first, second] {
        guest.memory.confirm(bytes, differing.map_or(size, |at| at as u64 + 1))?;
    }
    Ok(difference)
}

fn at_offset(address: u64, offset: Option<u64>) -> Outcome<u64> {
    Ok(offset.map_or(0, |offset| address + offset))
}

fn memchr(guest: &mut Guest<'_>, address: u64, byte: u8, size: u64) -> Outcome<u64> {
    at_offset(address, guest.find(address, size, |bytes| memchr::memchr(byte, bytes))?)
}

fn memrchr(guest: &mut Guest<'_>, address: u64, byte: u8, size: u64) -> Outcome<u64> {
    let offset =
        memchr::memrchr(byte, guest.memory.bytes(address, size)?).map(|offset| offset as u64);
    guest.charge_bytes(size - offset.unwrap_or(0));
    at_offset(address, offset)
}

fn memmem(
    guest: &mut Guest<'_>,
    address: u64,
    size: u64,
    part: u64,
    part_size: u64,
) -> Outcome<u64> {
    let offset =
        memmem::find(guest.memory.bytes(address, size)?, guest.memory.bytes(part, part_size)?);
    let offset = offset.map(|offset| offset as u64);
    let searched = offset.unwrap_or(size);
    guest.charge_bytes(searched + part_size);
    if part_size > SHORT_PART {
        guest.fuel += part_size + searched / 4;
    }
    at_offset(address, offset)
}

fn strlen(guest: &mut Guest<'_>, text: u64) -> Outcome<u64> {
    strnlen(guest, text, u64::MAX)
}

fn strnlen(guest: &mut Guest<'_>, text: u64, limit: u64) -> Outcome<u64> {
    Ok(guest.length(text, limit)?)
}

fn stpcpy(guest: &mut Guest<'_>, to: u64, from: u64) -> Outcome<u64> {
    let length = strlen(guest, from)?;
    Ok(memmove(guest, to, from, length + 1)? + length)
}

fn strcpy(guest: &mut Guest<'_>, to: u64, from: u64) -> Outcome<u64> {
    stpcpy(guest, to, from).map(|_| to)
}

#[inline]
fn compare(
    guest: &mut Guest<'_>,
    first: u64,
    second: u64,
    limit: u64,
    fold: impl Fn(&u8) -> u8,
) -> Outcome<i32> {
    let (a, b) = (guest.memory.window(first, limit)?, guest.memory.window(second, limit)?);
    let available = a.len().min(b.len());
    let end = a.iter().zip(b).position(|(a, b)| fold(a) != fold(b) || *a == 0);
    let difference = end.map(|end| i32::from(fold(&a[end])) - i32::from(fold(&b[end])));
    let compared = end.unwrap_or(available) as u64;
    guest.charge_bytes(4 * compared);
    for text in [first, second] {
        guest.memory.confirm(text, limit.min(compared + 1))?;
    }
    match difference {
        Some(difference) => Ok(difference),
        None if available as u64 == limit => Ok(0),
        None => Err(guest.past_the_end().into()),
    }
}

fn strcmp(guest: &mut Guest<'_>, a: u64, b: u64) -> Outcome<i32> {
    strncmp(guest, a, b, u64::MAX)
}

fn strncmp(guest: &mut Guest<'_>, a: u64, b: u64, limit: u64) -> Outcome<i32> {
    compare(guest, a, b, limit, |&byte| byte)
}

fn strcasecmp(guest: &mut Guest<'_>, a: u64, b: u64) -> Outcome<i32> {
    strncasecmp(guest, a, b, u64::MAX)
}

fn strncasecmp(guest: &mut Guest<'_>, a: u64, b: u64, limit: u64) -> Outcome<i32> {
    compare(guest, a, b, limit, u8::to_ascii_lowercase)
}

fn strchrnul(guest: &mut Guest<'_>, text: u64, byte: u8) -> Outcome<u64> {
    at_offset(text, guest.find(text, u64::MAX, |bytes| memchr::memchr2(byte, 0, bytes))?)
}

fn strchr(guest: &mut Guest<'_>, text: u64, byte: u8) -> Outcome<u64> {
    let end = strchrnul(guest, text, byte)?;
    Ok(if guest.memory.read::<u8>(end)? == byte { end } else { 0 })
}

fn strrchr(guest: &mut Guest<'_>, text: u64, byte: u8) -> Outcome<u64> {
    let length = strlen(guest, text)?;
    memrchr(guest, text, byte, length + 1)
}

/// The length of the prefix of `text` whose bytes are all inside the set, or all outside it.
fn span(guest: &mut Guest<'_>, text: u64, set: u64, inside: bool) -> Outcome<u64> {
    let mut ends_span = [inside; 256];
    let set_length = strlen(guest, set)?;
    for &byte in guest.memory.bytes(set, set_length)? {
        ends_span[usize::from(byte)] = !inside;
    }
    ends_span[0] = true;
    let end = guest.find(text, u64::MAX, |bytes| {
        bytes.iter().position(|&byte| ends_span[usize::from(byte)])
    })?;
    Ok(end.unwrap_or_default())
}

fn strspn(guest: &mut Guest<'_>, text: u64, set: u64) -> Outcome<u64> {
    span(guest, text, set, true)
}

fn strcspn(guest: &mut Guest<'_>, text: u64, set: u64) -> Outcome<u64> {
    span(guest, text, set, false)
}

/// Searches a prefix that doubles, so that an early match in a long text is cheap.
fn strstr(guest: &mut Guest<'_>, text: u64, part: u64) -> Outcome<u64> {
    let part_length = strlen(guest, part)?;
    let mut limit = 2 * part_length + 256;
    loop {
        let length = guest.length(text, limit)?;
        match memmem(guest, text, length, part, part_length)? {
            0 if length == limit => limit *= 2,
            found => return Ok(found),
        }
    }
}
