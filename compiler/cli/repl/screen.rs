//! Ends a line that the program has left open on a terminal, where the next prompt would erase it.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use svc_libc::Libc;

/// The terminal belongs to the whole process, and so does what is known of its cursor.
static IS_IN_LINE: AtomicBool = AtomicBool::new(false);

/// A stream that leads to the terminal.
struct Watched<W>(W);

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.0.write(bytes)?;
        if let Some(&last) = bytes[..count].last() {
            IS_IN_LINE.store(last != b'\n', Ordering::Relaxed);
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Has the program's output watched, if it goes to a terminal.
pub fn watch(mut libc: Libc) -> Libc {
    if !io::stdout().is_terminal() {
        return libc;
    }
    libc = libc.stdout(Watched(BufWriter::new(io::stdout())));
    if io::stderr().is_terminal() {
        libc = libc.stderr(Watched(io::stderr()));
    }
    libc.terminals([io::stdin().is_terminal(), true, io::stderr().is_terminal()])
}

pub fn end_line() {
    if IS_IN_LINE.swap(false, Ordering::Relaxed) {
        // If the terminal is gone, the next prompt will say so.
        _ = writeln!(io::stdout());
    }
}
