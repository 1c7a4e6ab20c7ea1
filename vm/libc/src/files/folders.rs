//! What a guest can do in the folders that it was granted, with the errors that Linux gives.

use super::path_calls::{Change, Entry, NewMode};
use super::status::Status;
use super::walk::{Ending, Folder, LastLink, Place};
use super::{BYTES_PER_NAME, Device, FUEL_PER_CHANGE, OpenFlags, spend, system};
use crate::FolderOptions;
use crate::errno::Errno;
use alloc::{boxed::Box, string::String, vec::Vec};
use cap_std::fs::OpenOptions;
use std::io;
use std::path::{Path, PathBuf};

type Notification = Box<dyn FnOnce(&Path) + Send>;

#[derive(Default)]
pub struct Folders {
    /// A relative path starts from the first.
    pub(super) granted: Vec<Folder>,
    pub on_refusal: Option<Notification>,
    /// How many more bytes the guest may write, if there is a limit.
    pub writing_left: Option<u64>,
    /// What the current call has cost here so far.
    pub(super) fuel_owed: u64,
}

impl Folders {
    pub fn grant(&mut self, path: &Path, options: &FolderOptions) -> io::Result<()> {
        self.granted.push(Folder::open(path, options)?);
        Ok(())
    }

    pub(super) fn host_umask() -> u32 {
        system::umask()
    }

    pub(super) fn open(
        &mut self,
        path: &str,
        flags: OpenFlags,
        mode: NewMode,
    ) -> Result<Device, Errno> {
        let may_create = flags.has(OpenFlags::CREATE);
        let must_create = may_create && flags.has(OpenFlags::EXCLUSIVE);
        let last_link = if must_create {
            LastLink::Keep
        } else if flags.has(OpenFlags::NO_FOLLOW) {
            LastLink::FollowBeforeSlash
        } else {
            LastLink::Follow
        };
        let place = self.find(path, last_link)?;
        if may_create && place.has_trailing_slash {
            return Err(Errno::EISDIR);
        }
        let creates = must_create || may_create && place.metadata.is_none();
        if !creates {
            check_existing(&place, flags)?;
        } else if place.metadata.is_some() {
            return Err(Errno::EEXIST);
        }
        if creates || flags.writes() {
            place.check_writable()?;
        }
        if creates {
            spend(&mut self.writing_left, BYTES_PER_NAME)?;
        }
        let appends = flags.has(OpenFlags::APPEND) && flags.writes();
        let truncates = flags.has(OpenFlags::TRUNCATE) && flags.writes();
        if creates || truncates {
            self.fuel_owed += FUEL_PER_CHANGE;
        }
        // Rust creates a file only to write it, and never truncates one that it appends to. The
        // guest is held to its own flags all the same.
        let mut options = OpenOptions::new();
        options.read(flags.reads()).write(flags.writes() || creates);
        options.append(appends).truncate(truncates && !appends);
        options.create(creates).create_new(must_create);
        system::create_with_mode(&mut options, mode.bits);
        let file = place.parent.open_with(&place.name, &options)?.into_std();
        if truncates && appends {
            file.set_len(0)?;
        }
        if creates && mode.overrides_host_mask {
            system::set_mode(&place.parent, &place.name, mode.bits)?;
        }
        Ok(Device::Host { file, path: path.into() })
    }

    pub(super) fn status(&mut self, path: &str, follows: bool) -> Result<Status, Errno> {
        let last_link = if follows { LastLink::Follow } else { LastLink::FollowBeforeSlash };
        Ok(system::status(self.find(path, last_link)?.existing()?))
    }

    pub(super) fn real_path(&mut self, path: &str) -> Result<String, Errno> {
        let place = self.find(path, LastLink::Follow)?;
        place.existing()?;
        in_utf8(place.real_path)
    }

    pub(super) fn link_target(&mut self, path: &str) -> Result<String, Errno> {
        let place = self.find(path, LastLink::FollowBeforeSlash)?;
        place.existing()?;
        in_utf8(place.parent.read_link_contents(&place.name)?)
    }

    pub(super) fn access(&mut self, path: &str, wanted: u32) -> Result<(), Errno> {
        let place = self.find(path, LastLink::Follow)?;
        place.existing()?;
        const W_OK: u32 = 2;
        if wanted & W_OK != 0 {
            place.check_writable()?;
        }
        Ok(system::access(&place.parent, &place.name, wanted)?)
    }

    /// Shows `visit` each entry of a folder, `.` and `..` first.
    pub(super) fn list(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Entry<'_>) -> Result<(), Errno>,
    ) -> Result<(), Errno> {
        let place = self.find(path, LastLink::Follow)?;
        let own = system::status(place.existing()?);
        let entries = place.parent.read_dir(&place.name)?;
        visit(Entry { name: b".", status: own })?;
        visit(Entry { name: b"..", status: system::status(&place.parent.dir_metadata()?) })?;
        for entry in entries {
            let entry = entry?;
            let status = match entry.metadata() {
                Ok(metadata) => system::status(&metadata),
                // It has been removed since the listing began.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => return Err(error.into()),
            };
            visit(Entry { name: entry.file_name().as_encoded_bytes(), status })?;
        }
        Ok(())
    }

    pub(super) fn change(&mut self, path: &str, change: Change<'_>) -> Result<(), Errno> {
        self.fuel_owed += FUEL_PER_CHANGE;
        let follows = matches!(change, Change::SetMode(_) | Change::SetTimes(_));
        let place = self.find(path, if follows { LastLink::Follow } else { LastLink::Keep })?;
        let makes_name = matches!(change, Change::MakeFolder(_) | Change::MakeSymbolicLink { .. });
        if makes_name {
            check_unused(&place)?;
        }
        place.check_writable()?;
        if makes_name || matches!(change, Change::Link { .. }) {
            spend(&mut self.writing_left, BYTES_PER_NAME)?;
        }
        match change {
            Change::RemoveFile => remove_file(&place),
            Change::RemoveFolder => remove_folder(&place),
            Change::RemoveEither if place.existing()?.is_dir() => remove_folder(&place),
            Change::RemoveEither => remove_file(&place),
            Change::MakeFolder(mode) => make_folder(&place, mode),
            // Under a new name, a read-only folder would be an ordinary part of the one around it.
            Change::Rename { .. } if self.leads_to_read_only(&place.real_path) => Err(Errno::EBUSY),
            Change::Rename { to } => rename(&place, &self.find(to, LastLink::Keep)?),
            Change::Link { to } => link(&place, &self.find(to, LastLink::Keep)?),
            Change::MakeSymbolicLink { target } => {
                check_new_name(&place)?;
                Ok(system::make_symbolic_link(&place.parent, &place.name, target)?)
            }
            Change::SetMode(mode) => {
                place.existing()?;
                Ok(system::set_mode(&place.parent, &place.name, mode)?)
            }
            Change::SetTimes(times) => {
                place.existing()?;
                Ok(system::set_times(&place.parent, &place.name, times)?)
            }
        }
    }
}

fn in_utf8(path: PathBuf) -> Result<String, Errno> {
    path.into_os_string().into_string().map_err(|_| Errno::EILSEQ)
}

fn check_existing(place: &Place, flags: OpenFlags) -> Result<(), Errno> {
    let metadata = place.existing()?;
    if flags.has(OpenFlags::FOLDER) && !metadata.is_dir() {
        return Err(Errno::ENOTDIR);
    }
    if metadata.is_symlink() {
        return Err(Errno::ELOOP);
    }
    if metadata.is_dir() && (flags.writes() || flags.has(OpenFlags::CREATE)) {
        return Err(Errno::EISDIR);
    }
    Ok(())
}

fn remove_file(place: &Place) -> Result<(), Errno> {
    if place.existing()?.is_dir() {
        return Err(Errno::EISDIR);
    }
    Ok(place.parent.remove_file(&place.name)?)
}

fn remove_folder(place: &Place) -> Result<(), Errno> {
    match place.ending {
        Ending::Dot => Err(Errno::EINVAL),
        Ending::DotDot => Err(Errno::ENOTEMPTY),
        Ending::Name => Ok(place.parent.remove_dir(&place.name)?),
    }
}

fn make_folder(place: &Place, mode: NewMode) -> Result<(), Errno> {
    system::make_folder(&place.parent, &place.name, mode.bits)?;
    if mode.overrides_host_mask {
        system::set_mode(&place.parent, &place.name, mode.bits)?;
    }
    Ok(())
}

fn check_unused(place: &Place) -> Result<(), Errno> {
    if place.metadata.is_some() { Err(Errno::EEXIST) } else { Ok(()) }
}

fn check_new_name(place: &Place) -> Result<(), Errno> {
    check_unused(place)?;
    place.check_writable()?;
    if place.has_trailing_slash { Err(Errno::ENOENT) } else { Ok(()) }
}

fn link(from: &Place, to: &Place) -> Result<(), Errno> {
    from.existing()?;
    check_new_name(to)?;
    Ok(from.parent.hard_link(&from.name, &to.parent, &to.name)?)
}

fn rename(from: &Place, to: &Place) -> Result<(), Errno> {
    if from.ending != Ending::Name || to.ending != Ending::Name {
        return Err(Errno::EBUSY);
    }
    to.check_writable()?;
    if !from.existing()?.is_dir() && to.has_trailing_slash {
        return Err(Errno::ENOTDIR);
    }
    Ok(from.parent.rename(&from.name, &to.parent, &to.name)?)
}
