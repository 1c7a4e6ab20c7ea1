//! Opening, closing and positioning streams, and their flags.

use super::stream::{BUFFER_SIZE, Buffering, Stream};
use super::{EOF, STDERR};
use crate::errno::Errno;
use crate::files::{
    DEFAULT_MODE, Device, FUEL_PER_SYSTEM_CALL, OpenFlags, SEEK_CUR, SEEK_END, SEEK_SET, Scratch,
    charge_for_gap, open_again, open_path,
};
use crate::guest::{Failure, Guest, Outcome};
use crate::table::{Table, list};

/// What a stream has for a descriptor after `freopen` has failed.
const NO_DESCRIPTOR: i32 = -1;

pub fn list(table: &mut Table) {
    list!(table.add_or_null: fopen, freopen, fdopen, tmpfile, __svm_memory_file);
    list!(table.add: fclose | __svm_fclose, fflush | __svm_fflush, setvbuf | __svm_setvbuf, setbuf);
    list!(table.add: fileno, feof, ferror, clearerr, fwide, perror);
    list!(table.add: fseek | fseeko | __svm_fseek, ftell | ftello, rewind, fgetpos, fsetpos);
    list!(table.add: flockfile | funlockfile);
}

fn flags_of(guest: &mut Guest<'_>, mode: u64) -> Outcome<OpenFlags> {
    let mode = guest.string(mode)?;
    let (access, creation) = match mode.first() {
        Some(b'r') => (OpenFlags::READ_ONLY, 0),
        Some(b'w') => (OpenFlags::WRITE_ONLY, OpenFlags::CREATE | OpenFlags::TRUNCATE),
        Some(b'a') => (OpenFlags::WRITE_ONLY, OpenFlags::CREATE | OpenFlags::APPEND),
        _ => return Err(Errno::EINVAL.into()),
    };
    let mut flags = access | creation;
    // Like glibc, this looks no further than the longest mode that makes sense.
    for letter in mode.iter().take(7).take_while(|&&letter| letter != b',') {
        match letter {
            b'+' => flags = flags & !OpenFlags::ACCESS | OpenFlags::READ_WRITE,
            b'x' => flags |= OpenFlags::EXCLUSIVE,
            b'e' => flags |= OpenFlags::CLOSE_ON_EXEC,
            _ => {}
        }
    }
    Ok(OpenFlags(flags))
}

fn attach(guest: &mut Guest<'_>, file: u64, descriptor: i32, flags: OpenFlags) -> Outcome<u64> {
    if flags.has(OpenFlags::APPEND) && !flags.reads() {
        // This only makes `ftell` right, and a pipe has no end to go to.
        _ = guest.libc.seek(descriptor, 0, SEEK_END);
    }
    *guest.libc.streams.slot(file)? = Some(Stream::new(descriptor, flags));
    Ok(file)
}

fn fopen(guest: &mut Guest<'_>, path: u64, mode: u64) -> Outcome<u64> {
    let flags = flags_of(guest, mode)?;
    let file = vacancy(guest)?;
    let descriptor = open_path(guest, path, flags, DEFAULT_MODE)?;
    attach(guest, file, descriptor, flags)
}

/// A pointer for a new stream. A search that fails has gone through the whole table.
fn vacancy(guest: &mut Guest<'_>) -> Result<u64, Errno> {
    let file = guest.libc.streams.vacancy();
    if file.is_err() {
        guest.fuel += FUEL_PER_SYSTEM_CALL;
    }
    file
}

/// The stream keeps the number of its descriptor, so that 1 is still `stdout`'s file afterwards.
fn freopen(guest: &mut Guest<'_>, path: u64, mode: u64, file: u64) -> Outcome<u64> {
    let flags = flags_of(guest, mode)?;
    let descriptor = guest.libc.streams.get(file)?.descriptor;
    if let Err(stop @ Failure::Stop(_)) = fflush(guest, file) {
        return Err(stop);
    }
    let opened = if path == 0 {
        guest.fuel += FUEL_PER_SYSTEM_CALL;
        open_again(guest.libc, descriptor, flags)
    } else {
        // The guest may have closed the descriptor itself.
        _ = guest.libc.descriptors.close(descriptor);
        open_path(guest, path, flags, DEFAULT_MODE)
    };
    let opened = match opened {
        Ok(opened) => opened,
        Err(failure) => {
            _ = guest.libc.descriptors.close(descriptor);
            // Programs go on to use a standard stream, which then fails for want of a file.
            *guest.libc.streams.slot(file)? =
                if file <= STDERR { Some(Stream::new(NO_DESCRIPTOR, flags)) } else { None };
            return Err(failure);
        }
    };
    if opened == descriptor || descriptor == NO_DESCRIPTOR {
        return attach(guest, file, opened, flags);
    }
    let moved = guest.libc.descriptors.duplicate(opened, descriptor);
    guest.libc.descriptors.close(opened)?;
    moved?;
    attach(guest, file, descriptor, flags)
}

fn fdopen(guest: &mut Guest<'_>, descriptor: i32, mode: u64) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let flags = flags_of(guest, mode)?;
    let file = vacancy(guest)?;
    let open = guest.libc.descriptors.file(descriptor)?;
    // Descriptors 0, 1 and 2 of a terminal are open both ways, and programs count on that.
    if !open.flags.allows(flags) && open.device.standard_index().is_none() {
        return Err(Errno::EINVAL.into());
    }
    if flags.has(OpenFlags::APPEND) && !open.flags.has(OpenFlags::APPEND) {
        guest.libc.set_append(descriptor, true)?;
    }
    attach(guest, file, descriptor, flags)
}

fn tmpfile(guest: &mut Guest<'_>) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let file = vacancy(guest)?;
    let descriptor = guest.libc.descriptors.vacancy(0)?;
    let flags = OpenFlags(OpenFlags::READ_WRITE);
    guest.libc.descriptors.install(descriptor, Device::Scratch(Scratch::default()), flags);
    attach(guest, file, descriptor, flags)
}

/// A `tmpfile` that starts with a copy of some bytes, and whose stream has a mode.
fn __svm_memory_file(guest: &mut Guest<'_>, contents: u64, size: u64, mode: u64) -> Outcome<u64> {
    let flags = flags_of(guest, mode)?;
    guest.memory.window(contents, size)?;
    guest.charge_bytes(size.min(guest.memory.size()));
    let file = tmpfile(guest)?;
    let descriptor = fileno(guest, file)?;
    // The program need not have set the bytes that it never reads.
    let bytes = guest.memory.window(contents, size)?;
    if let Err(failure) = guest.libc.write(descriptor, bytes) {
        fclose(guest, file)?;
        return Err(failure);
    }
    if flags.has(OpenFlags::APPEND) {
        guest.libc.set_append(descriptor, true)?;
    } else {
        guest.libc.seek(descriptor, 0, SEEK_SET)?;
    }
    attach(guest, file, descriptor, flags)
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
    if file == 0 {
        guest.libc.flush_streams()?;
    } else {
        guest.libc.flush_stream(file)?;
    }
    Ok(0)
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

/// With one thread, there is nobody to keep out. The C half wraps this if there are more.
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
    let message = guest.errno()?.message();
    let length = if prefix == 0 { 0 } else { guest.length(prefix, u64::MAX)? };
    let prefix = guest.memory.bytes(prefix, length)?;
    // A short line is written at once, so that it does not mingle with another program's.
    let (early, late) = prefix.split_at(prefix.len().saturating_sub(BUFFER_SIZE));
    if !early.is_empty() {
        guest.libc.put(STDERR, early)?;
    }
    let separator: &[u8] = if prefix.is_empty() { b"" } else { b": " };
    guest.libc.put(STDERR, &[late, separator, message.as_bytes(), b"\n"].concat())
}

fn fseek(guest: &mut Guest<'_>, file: u64, offset: i64, whence: i32) -> Outcome<i32> {
    // To `fflush`, a null pointer would mean every stream.
    guest.libc.streams.get(file)?;
    fflush(guest, file)?;
    let stream = guest.libc.streams.get(file)?;
    let descriptor = stream.descriptor;
    guest.libc.seek(descriptor, offset, whence)?;
    let stream = guest.libc.streams.get(file)?;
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
    let (descriptor, ahead) = (stream.descriptor, stream.input.len() as u64);
    Ok(guest.libc.seek(descriptor, 0, SEEK_CUR)?.saturating_sub(ahead))
}

fn rewind(guest: &mut Guest<'_>, file: u64) -> Outcome<()> {
    let moved = fseek(guest, file, 0, SEEK_SET);
    clearerr(guest, file)?;
    moved?;
    Ok(())
}

fn fgetpos(guest: &mut Guest<'_>, file: u64, position_at: u64) -> Outcome<i32> {
    let position = ftell(guest, file)?;
    guest.memory.write(position_at, position)?;
    Ok(0)
}

fn fsetpos(guest: &mut Guest<'_>, file: u64, position_at: u64) -> Outcome<i32> {
    fseek(guest, file, guest.memory.read(position_at)?, SEEK_SET)
}
