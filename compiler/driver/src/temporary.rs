//! Temporary folders that are removed even when a signal ends the command.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::{fs, io};

use crate::{Error, Result, lock};

static WATCHER: Once = Once::new();
/// The folders that exist now. A signal belongs to the whole process, and so does this list.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct TemporaryFolder(PathBuf);

/// Keeps a signal from ending the process in order to remove its folders. This is for a command
/// that outlives Ctrl-C.
pub fn leave_signals_alone() {
    WATCHER.call_once(|| {});
}

impl TemporaryFolder {
    /// A new folder in the system's place for them.
    pub fn new() -> Result<TemporaryFolder> {
        let parent = std::env::temp_dir();
        TemporaryFolder::inside(&parent).map_err(|cause| Error::Write { path: parent, cause })
    }

    pub(crate) fn inside(parent: &Path) -> io::Result<TemporaryFolder> {
        #[cfg(unix)]
        WATCHER.call_once(watch_signals);
        // The lock is taken first, so that no signal finds a folder that is not listed yet.
        let mut folders = lock(&FOLDERS);
        let path = tempfile::Builder::new().prefix(".svc").tempdir_in(parent)?.keep();
        folders.push(path.clone());
        Ok(TemporaryFolder(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let mut folders = lock(&FOLDERS);
        folders.retain(|folder| *folder != self.0);
        _ = fs::remove_dir_all(&self.0);
    }
}

/// Starts a thread that waits for a signal, removes the folders, and lets the signal take its
/// course. If that cannot be set up, the build still works.
#[cfg(unix)]
fn watch_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    let ignored = ignored_signals().unwrap_or(0);
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
    let watched = fatal.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let Ok(mut signals) = Signals::new(watched) else { return };
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is held to the end, so that no other thread makes a folder or exits first.
        let folders = lock(&FOLDERS);
        for folder in folders.iter() {
            // A linker that is still running may add a file while its folder is being emptied.
            while fs::remove_dir_all(folder)
                .is_err_and(|error| error.kind() == io::ErrorKind::DirectoryNotEmpty)
            {}
        }
        _ = emulate_default_handler(signal);
    });
}

/// A bit for each signal that the command was told to ignore, as by `nohup`. Asking `sigaction`
/// would need unsafe code.
pub fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
