//! Unformatted input and output: characters, lines and blocks.

use super::stream::MAX_PUSHED_BACK;
use super::{EOF, STDIN, STDOUT};
use crate::errno::Errno;
use crate::guest::{Failure, Guest, Outcome};
use crate::table::{Table, list};

pub fn list(table: &mut Table) {
    list!(table.add: fgetc | getc | getc_unlocked, getchar | getchar_unlocked, ungetc, fgetwc | getwc, ungetwc);
    list!(table.add: fputc | putc | putc_unlocked, putchar | putchar_unlocked, fputs, puts, fputwc | putwc);
    list!(table.add_or_null: fgets, fread, fwrite, __svm_read_until);
}

pub fn fgetc(guest: &mut Guest<'_>, file: u64) -> Outcome<i32> {
    Ok(guest.libc.fill(file, 1)?.pop_front().map_or(EOF, i32::from))
}

fn getchar(guest: &mut Guest<'_>) -> Outcome<i32> {
    fgetc(guest, STDIN)
}

/// Puts bytes back in front of a stream's input, if it has room.
pub fn push_back(guest: &mut Guest<'_>, file: u64, bytes: &[u8]) -> Outcome<bool> {
    let stream = guest.libc.streams.get(file)?;
    let fits = stream.input.len() < MAX_PUSHED_BACK;
    if fits {
        for &byte in bytes.iter().rev() {
            stream.input.push_front(byte);
        }
        stream.at_end = false;
    }
    Ok(fits)
}

fn ungetc(guest: &mut Guest<'_>, c: i32, file: u64) -> Outcome<i32> {
    Ok(if c != EOF && push_back(guest, file, &[c as u8])? { c & 0xff } else { EOF })
}

/// Decodes one character of UTF-8 from the bytes that `next` gives, unless there is none.
pub fn decode(mut next: impl FnMut() -> Outcome<Option<u8>>) -> Outcome<Option<char>> {
    let Some(first) = next()? else { return Ok(None) };
    let mut bytes = [first, 0, 0, 0];
    let length = (first.leading_ones() as usize).clamp(1, 4);
    for byte in &mut bytes[1..length] {
        *byte = next()?.filter(|&byte| byte != 0).ok_or(Errno::EILSEQ)?;
    }
    Ok(str::from_utf8(&bytes[..length]).map_err(|_| Errno::EILSEQ)?.chars().next())
}

pub fn fgetwc(guest: &mut Guest<'_>, file: u64) -> Outcome<i32> {
    guest.libc.streams.get(file)?.orient(1);
    let (mut taken, mut count) = ([0; 4], 0);
    let decoded = decode(|| {
        let byte = guest.libc.fill(file, 1)?.pop_front();
        if let Some(byte) = byte {
            taken[count] = byte;
            count += 1;
        }
        Ok(byte)
    });
    if let Err(Failure::Errno(Errno::EILSEQ)) = decoded {
        let stream = guest.libc.streams.get(file)?;
        // As in glibc, a character that the end of the file cuts short is just that end, and bytes
        // that are no character stay in the way of every later read.
        let is_cut_short =
            str::from_utf8(&taken[..count]).is_err_and(|it| it.error_len().is_none());
        if stream.at_end && is_cut_short {
            return Ok(EOF);
        }
        stream.failed = true;
        push_back(guest, file, &taken[..count])?;
    }
    Ok(decoded?.map_or(EOF, |c| c as i32))
}

pub fn ungetwc(guest: &mut Guest<'_>, wide: i32, file: u64) -> Outcome<i32> {
    let Some(c) = char::from_u32(wide as u32) else { return Ok(EOF) };
    Ok(if push_back(guest, file, c.encode_utf8(&mut [0; 4]).as_bytes())? { wide } else { EOF })
}

/// Reads up to `size` bytes, and stops after `delimiter`. A failure after some bytes only sets
/// `errno`.
fn read_into(
    guest: &mut Guest<'_>,
    file: u64,
    buffer: u64,
    size: u64,
    delimiter: Option<u8>,
) -> Outcome<u64> {
    let mut count = 0;
    while count < size {
        // Any byte may be the delimiter, so only the next one is certain to be wanted.
        let wanted = if delimiter.is_some() { 1 } else { size - count };
        let input = match guest.libc.fill(file, wanted) {
            Ok(input) => input,
            Err(Failure::Errno(errno)) if count > 0 => {
                guest.set_errno(errno)?;
                return Ok(count);
            }
            Err(failure) => return Err(failure),
        };
        let (ready, _) = input.as_slices();
        let ready = &ready[..(ready.len() as u64).min(size - count) as usize];
        let end = delimiter.and_then(|delimiter| memchr::memchr(delimiter, ready));
        let taken = end.map_or(ready.len(), |end| end + 1);
        guest.memory.write_bytes(buffer.wrapping_add(count), &ready[..taken])?;
        input.drain(..taken);
        guest.charge_bytes(taken as u64);
        count += taken as u64;
        if taken == 0 || end.is_some() {
            break;
        }
    }
    Ok(count)
}

fn __svm_read_until(
    guest: &mut Guest<'_>,
    file: u64,
    buffer: u64,
    size: u64,
    delimiter: u8,
) -> Outcome<u64> {
    read_into(guest, file, buffer, size, Some(delimiter))
}

fn fgets(guest: &mut Guest<'_>, buffer: u64, size: i32, file: u64) -> Outcome<u64> {
    let Ok(room) = u64::try_from(i64::from(size) - 1) else { return Ok(0) };
    let count = read_into(guest, file, buffer, room, Some(b'\n'))?;
    if count == 0 && room > 0 {
        return Ok(0);
    }
    guest.memory.write(buffer + count, 0u8)?;
    Ok(buffer)
}

fn fread(guest: &mut Guest<'_>, buffer: u64, size: u64, count: u64, file: u64) -> Outcome<u64> {
    Ok(read_into(guest, file, buffer, size.saturating_mul(count), None)?
        .checked_div(size)
        .unwrap_or(0))
}

fn fputc(guest: &mut Guest<'_>, byte: u8, file: u64) -> Outcome<u8> {
    guest.libc.put(file, &[byte]).map(|()| byte)
}

fn putchar(guest: &mut Guest<'_>, byte: u8) -> Outcome<u8> {
    fputc(guest, byte, STDOUT)
}

fn fputwc(guest: &mut Guest<'_>, wide: u32, file: u64) -> Outcome<u32> {
    guest.libc.streams.get(file)?.orient(1);
    let c = char::from_u32(wide).ok_or(Errno::EILSEQ)?;
    guest.libc.put(file, c.encode_utf8(&mut [0; 4]).as_bytes()).map(|()| wide)
}

fn fwrite(guest: &mut Guest<'_>, buffer: u64, size: u64, count: u64, file: u64) -> Outcome<u64> {
    let total = size.saturating_mul(count);
    if total == 0 {
        return Ok(0);
    }
    guest.libc.put(file, guest.memory.bytes(buffer, total)?)?;
    guest.charge_bytes(total);
    Ok(count)
}

fn fputs(guest: &mut Guest<'_>, text: u64, file: u64) -> Outcome<i32> {
    let length = guest.length(text, u64::MAX)?;
    fwrite(guest, text, 1, length, file).map(|_| 1)
}

fn puts(guest: &mut Guest<'_>, text: u64) -> Outcome<i32> {
    let length = guest.length(text, u64::MAX)?;
    fwrite(guest, text, 1, length, STDOUT)?;
    putchar(guest, b'\n').map(|_| (length + 1).try_into().unwrap_or(i32::MAX))
}
