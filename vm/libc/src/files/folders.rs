//! The folders that a guest was granted. `cap-std` keeps every path inside the folder it starts
//! from.

use super::paths::Change;
use super::{Device, OpenFlags, Status};
use crate::errno::Errno;
use alloc::{boxed::Box, vec::Vec};
use cap_std::fs::{Dir, Metadata, OpenOptions};
use std::io;
use std::path::{Component, Path, PathBuf};

type Notification = Box<dyn FnOnce(&Path) + Send>;

#[derive(Default)]
pub struct Folders {
    /// The first is the working folder.
    granted: Vec<Folder>,
    pub on_refusal: Option<Notification>,
}

struct Folder {
    handle: Dir,
    /// The paths that lead to it.
    names: [PathBuf; 3],
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|&part| part != Component::CurDir).collect()
}

/// How `cap-std` reports a path that leads out: as a denial that the system had no part in.
fn refusal() -> io::Error {
    io::ErrorKind::PermissionDenied.into()
}

impl Folders {
    pub fn grant(&mut self, path: &Path) -> io::Result<()> {
        let handle = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        let names = [without_dots(path), std::path::absolute(path)?, path.canonicalize()?];
        self.granted.push(Folder { handle, names });
        Ok(())
    }

    /// The folder with the longest name that starts `path`, or else the working folder, and the
    /// rest of the path.
    fn resolve(&self, path: &str) -> io::Result<(&Dir, PathBuf)> {
        let plain = without_dots(path.as_ref());
        let names = self
            .granted
            .iter()
            .flat_map(|folder| folder.names.iter().map(move |name| (folder, name)));
        let named = names.filter(|(_, name)| name.is_absolute() == plain.is_absolute());
        let inside =
            named.filter_map(|(folder, name)| Some((folder, plain.strip_prefix(name).ok()?)));
        let working =
            self.granted.first().filter(|_| plain.is_relative()).map(|folder| (folder, &*plain));
        let (folder, rest) = working
            .into_iter()
            .chain(inside)
            .min_by_key(|(_, rest)| rest.as_os_str().len())
            .ok_or_else(refusal)?;
        let mut rest = Path::new(".").join(rest);
        // `Path` overlooks these endings, which ask for a folder.
        if let Some((_, ending @ ("" | "."))) = path.rsplit_once('/') {
            rest.push(ending);
        }
        Ok((&folder.handle, rest))
    }

    fn attempt<T>(
        &mut self,
        path: &str,
        action: impl FnOnce(&Dir, &Path) -> io::Result<T>,
    ) -> Result<T, Errno> {
        let result = self.resolve(path).and_then(|(folder, rest)| action(folder, &rest));
        self.noting_refusal(path, result)
    }

    /// Tells the host of `path`, if `result` is the first refusal.
    fn noting_refusal<T>(&mut self, path: &str, result: io::Result<T>) -> Result<T, Errno> {
        let refused =
            |error: &io::Error| error.kind() == refusal().kind() && error.raw_os_error().is_none();
        if let Some(notify) = self.on_refusal.take_if(|_| result.as_ref().is_err_and(refused)) {
            notify(path.as_ref());
        }
        Ok(result?)
    }

    pub fn open(&mut self, path: &str, flags: OpenFlags) -> Result<Device, Errno> {
        let (creates, appends) =
            (flags.has(OpenFlags::CREATE), flags.has(OpenFlags::APPEND) && flags.writes());
        let truncates = flags.has(OpenFlags::TRUNCATE) && flags.writes();
        // Rust opens a file for creation only if it is also for writing, and never truncates one
        // for appending.
        let mut options = OpenOptions::new();
        options
            .read(flags.reads())
            .write(flags.writes() || creates)
            .append(appends)
            .truncate(truncates && !appends);
        options.create(creates).create_new(creates && flags.has(OpenFlags::EXCLUSIVE));
        let file = self.attempt(path, |folder, rest| folder.open_with(rest, &options))?;
        if truncates && appends {
            file.set_len(0)?;
        }
        Ok(Device::Host { file, path: path.into(), flags })
    }

    pub fn status(&mut self, path: &str, follow: bool) -> Result<Status, Errno> {
        self.attempt(path, |folder, rest| {
            if follow { folder.metadata(rest) } else { folder.symlink_metadata(rest) }
        })
        .map(Status::from)
    }

    pub fn change(&mut self, path: &str, change: Change) -> Result<(), Errno> {
        self.attempt(path, |folder, rest| match change {
            Change::RemoveEither if folder.symlink_metadata(rest)?.is_dir() => {
                remove_folder(folder, rest)
            }
            Change::RemoveFile | Change::RemoveEither => folder.remove_file(rest),
            Change::RemoveFolder => remove_folder(folder, rest),
            Change::MakeFolder => folder.create_dir(rest),
        })
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<(), Errno> {
        // Once the old name is known to be within reach, a refusal is of the new one.
        self.status(from, false)?;
        let result = self.resolve(from).and_then(|(old_folder, old)| {
            let (new_folder, new) = self.resolve(to)?;
            old_folder.rename(old, new_folder, new)
        });
        self.noting_refusal(to, result)
    }
}

/// `cap-std` would take `name/` for `name/.`, which cannot be removed.
fn remove_folder(parent: &Dir, path: &Path) -> io::Result<()> {
    parent.remove_dir(path.to_string_lossy().trim_end_matches('/'))
}

impl From<Metadata> for Status {
    fn from(metadata: Metadata) -> Status {
        const FOLDER: u32 = 0o040_755;
        const LINK: u32 = 0o120_777;
        let kinds = [
            (metadata.is_file(), Status::FILE),
            (metadata.is_dir(), FOLDER),
            (metadata.is_symlink(), LINK),
        ];
        let mode = kinds.into_iter().find(|&(is, _)| is).map_or(Status::DEVICE, |(_, mode)| mode);
        let modified = metadata
            .modified()
            .ok()
            .and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
        Status {
            mode: if metadata.permissions().readonly() { mode & !0o222 } else { mode },
            size: metadata.len(),
            modified: modified.unwrap_or_default(),
        }
    }
}
