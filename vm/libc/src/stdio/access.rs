//! Opening, closing and positioning streams, and their flags.

use super::stream::{Buffering, SEEK_CUR, SEEK_END, Stream};
use super::{EOF, STDERR};
use crate::errno::Errno;
use crate::files::{Device, FUEL_PER_SYSTEM_CALL, OpenFlags, charge_for_gap, open_path};
use crate::guest::{Failure, Guest, Outcome};
use crate::table::{Table, list};
use alloc::vec::Vec;

const SEEK_SET: i32 = 0;

pub fn list(table: &mut Table) {
    list!(table.add_or_null: fopen, freopen, fdopen, tmpfile);
    list!(table.add: fclose, fflush, setvbuf, setbuf, fileno, feof, ferror, clearerr, fwide, perror);
    list!(table.add: fseek | fseeko, ftell | ftello, rewind, fgetpos, fsetpos, flockfile | funlockfile);
}

fn flags_of(guest: &mut Guest<'_>, mode: u64) -> Outcome<OpenFlags> {
    let mode = guest.string(mode)?;
    let (access, creation) = match mode.first() {
        Some(b'r') => (OpenFlags::READ_ONLY, 0),
        Some(b'w') => (OpenFlags::WRITE_ONLY, OpenFlags::CREATE | OpenFlags::TRUNCATE),
        Some(b'a') => (OpenFlags::WRITE_ONLY, OpenFlags::CREATE | OpenFlags::APPEND),
        _ => return Err(Errno::EINVAL.into()),
    };
    let access = if mode.contains(&b'+') { OpenFlags::READ_WRITE } else { access };
    Ok(OpenFlags(access | creation | if mode.contains(&b'x') { OpenFlags::EXCLUSIVE } else { 0 }))
}

fn attach(guest: &mut Guest<'_>, file: u64, descriptor: i32, flags: OpenFlags) -> Outcome<u64> {
    if flags.has(OpenFlags::APPEND) && !flags.reads() {
        // Only so that `ftell` is right; a pipe has no end to go to.
        guest.libc.descriptors.seek(descriptor, 0, SEEK_END).ok();
    }
    *guest.libc.streams.slot(file)? = Some(Stream::new(descriptor, flags));
    Ok(file)
}

fn fopen(guest: &mut Guest<'_>, path: u64, mode: u64) -> Outcome<u64> {
    let (file, flags) = (guest.libc.streams.vacancy()?, flags_of(guest, mode)?);
    let descriptor = open_path(guest, path, flags)?;
    attach(guest, file, descriptor, flags)
}

fn freopen(guest: &mut Guest<'_>, path: u64, mode: u64, file: u64) -> Outcome<u64> {
    let flags = flags_of(guest, mode)?;
    let mut descriptor = guest.libc.streams.get(file)?.descriptor;
    let closed = if path == 0 { fflush(guest, file) } else { fclose(guest, file) };
    if let Err(stop @ Failure::Stop(_)) = closed {
        return Err(stop);
    }
    if path != 0 {
        descriptor = open_path(guest, path, flags)?;
    } else if !guest.libc.descriptors.device(descriptor)?.allows(flags) {
        return fclose(guest, file).and(Err(Errno::EBADF.into()));
    }
    attach(guest, file, descriptor, flags)
}

fn fdopen(guest: &mut Guest<'_>, descriptor: i32, mode: u64) -> Outcome<u64> {
    let (file, flags) = (guest.libc.streams.vacancy()?, flags_of(guest, mode)?);
    if !guest.libc.descriptors.device(descriptor)?.allows(flags) {
        return Err(Errno::EINVAL.into());
    }
    attach(guest, file, descriptor, flags)
}

fn tmpfile(guest: &mut Guest<'_>) -> Outcome<u64> {
    let file = guest.libc.streams.vacancy()?;
    let descriptor =
        guest.libc.descriptors.add(|| Ok(Device::Scratch { bytes: Vec::new(), position: 0 }))?;
    attach(guest, file, descriptor, OpenFlags(OpenFlags::READ_WRITE))
}

fn fclose(guest: &mut Guest<'_>, file: u64) -> Outcome<i32> {
    let descriptor = guest.libc.streams.get(file)?.descriptor;
    let flushed = fflush(guest, file);
    *guest.libc.streams.slot(file)? = None;
    guest.libc.descriptors.close(descriptor)?;
    flushed
}

fn fflush(guest: &mut Guest<'_>, file: u64) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    if file == 0 { guest.libc.flush_streams() } else { guest.libc.flush_stream(file) }.map(|()| 0)
}

/// The buffer is always the host's own.
fn setvbuf(guest: &mut Guest<'_>, file: u64, _buffer: u64, mode: u32, _size: u64) -> Outcome<i32> {
    let stream = guest.libc.streams.get(file)?;
    let Some(&buffering) = [Buffering::Full, Buffering::Line, Buffering::None].get(mode as usize)
    else {
        return Ok(EOF);
    };
    stream.buffering = Some(buffering);
    Ok(0)
}

fn setbuf(guest: &mut Guest<'_>, file: u64, buffer: u64) -> Outcome<()> {
    guest.libc.streams.get(file)?.buffering =
        Some(if buffer == 0 { Buffering::None } else { Buffering::Full });
    Ok(())
}

fn fileno(guest: &mut Guest<'_>, file: u64) -> Outcome<i32> {
    Ok(guest.libc.streams.get(file)?.descriptor)
}

/// With one thread, there is nobody to keep out.
fn flockfile(guest: &mut Guest<'_>, file: u64) -> Outcome<()> {
    Ok(guest.libc.streams.get(file).map(drop)?)
}

fn feof(guest: &mut Guest<'_>, file: u64) -> Outcome<bool> {
    Ok(guest.libc.streams.get(file)?.at_end)
}

fn ferror(guest: &mut Guest<'_>, file: u64) -> Outcome<bool> {
    Ok(guest.libc.streams.get(file)?.failed)
}

fn clearerr(guest: &mut Guest<'_>, file: u64) -> Outcome<()> {
    let stream = guest.libc.streams.get(file)?;
    (stream.at_end, stream.failed) = (false, false);
    Ok(())
}

fn fwide(guest: &mut Guest<'_>, file: u64, orientation: i32) -> Outcome<i32> {
    let stream = guest.libc.streams.get(file)?;
    stream.orient(orientation);
    Ok(stream.orientation)
}

fn perror(guest: &mut Guest<'_>, prefix: u64) -> Outcome<()> {
    let prefix = if prefix == 0 { Vec::new() } else { guest.string(prefix)? };
    let separator: &[u8] = if prefix.is_empty() { b"" } else { b": " };
    let line = [&prefix, separator, guest.errno()?.message().as_bytes(), b"\n"].concat();
    guest.libc.put(STDERR, &line)
}

fn fseek(guest: &mut Guest<'_>, file: u64, offset: i64, whence: i32) -> Outcome<i32> {
    // To `fflush`, a null pointer would mean every stream.
    guest.libc.streams.get(file)?;
    fflush(guest, file)?;
    let stream = guest.libc.streams.get(file)?;
    let descriptor = stream.descriptor;
    guest.libc.descriptors.seek(descriptor, offset, whence)?;
    stream.input.clear();
    stream.at_end = false;
    charge_for_gap(guest, descriptor);
    Ok(0)
}

fn ftell(guest: &mut Guest<'_>, file: u64) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    if !guest.libc.streams.get(file)?.output.is_empty() {
        fflush(guest, file)?;
    }
    let stream = guest.libc.streams.get(file)?;
    Ok(guest
        .libc
        .descriptors
        .seek(stream.descriptor, 0, SEEK_CUR)?
        .saturating_sub(stream.input.len() as u64))
}

fn rewind(guest: &mut Guest<'_>, file: u64) -> Outcome<()> {
    let moved = fseek(guest, file, 0, SEEK_SET);
    clearerr(guest, file).and(moved.map(drop))
}

fn fgetpos(guest: &mut Guest<'_>, file: u64, position_at: u64) -> Outcome<i32> {
    let position = ftell(guest, file)?;
    Ok(guest.memory.write(position_at, position).map(|()| 0)?)
}

fn fsetpos(guest: &mut Guest<'_>, file: u64, position_at: u64) -> Outcome<i32> {
    fseek(guest, file, guest.memory.read(position_at)?, SEEK_SET)
}
