//! Finds what a guest's path names, one name at a time.
//!
//! The walk follows symbolic links itself, so that one may lead from any granted folder to any
//! other, by an absolute path too. It does not guard the sandbox: every access goes through the
//! handle of a granted folder, and `cap-std` refuses to leave that even if the tree changes
//! meanwhile. Above the granted folders the walk only compares names, and touches nothing.

use super::folders::Folders;
use super::{FUEL_PER_SYSTEM_CALL, PATH_MAX};
use crate::FolderOptions;
use crate::errno::Errno;
use alloc::vec::Vec;
use cap_std::fs::{Dir, Metadata};
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

/// Linux's limit.
const MAX_LINKS: u32 = 40;
/// Bounds the time of one call, whatever the links on its way hold.
const MAX_STEPS: u32 = PATH_MAX as u32;
/// The system passes through every folder above a name each time that it looks that name up.
const FUEL_PER_LEVEL: u64 = 50;

pub struct Folder {
    handle: Dir,
    /// Its absolute path, without links, or the one that the host has named it.
    real_path: PathBuf,
    is_renamed: bool,
    is_read_only: bool,
    /// The path under which it was granted, and that path made absolute.
    aliases: [PathBuf; 2],
}

impl Folder {
    pub fn open(path: &Path, options: &FolderOptions) -> io::Result<Folder> {
        let handle = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        let (real_path, aliases) = match &options.name {
            None => (path.canonicalize()?, [without_dots(path), std::path::absolute(path)?]),
            Some(name) if name.components().any(|part| part == Component::ParentDir) => {
                return Err(io::Error::new(ErrorKind::InvalidInput, "its name has `..` in it"));
            }
            Some(name) => {
                let absolute = without_dots(&Path::new("/").join(name));
                (absolute.clone(), [without_dots(name), absolute])
            }
        };
        let (is_renamed, is_read_only) = (options.name.is_some(), options.is_read_only);
        Ok(Folder { handle, real_path, is_renamed, is_read_only, aliases })
    }
}

/// What to do if the last name of a path is a symbolic link.
#[derive(Clone, Copy, PartialEq)]
pub enum LastLink {
    Follow,
    /// Follow it only if a slash comes after it, as `lstat` does.
    FollowBeforeSlash,
    /// The call makes, removes or renames the entry itself.
    Keep,
}

/// The last name of a path as it was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Name,
    Dot,
    DotDot,
}

/// An entry of a granted folder, which need not exist.
pub struct Place {
    pub real_path: PathBuf,
    pub parent: Dir,
    /// It is `.` for a granted folder itself.
    pub name: OsString,
    pub metadata: Option<Metadata>,
    pub ending: Ending,
    pub has_trailing_slash: bool,
    is_read_only: bool,
}

impl Place {
    pub fn check_writable(&self) -> Result<(), Errno> {
        if self.is_read_only { Err(Errno::EROFS) } else { Ok(()) }
    }

    /// What is there, which must be a folder if the path ended in a slash.
    pub fn existing(&self) -> Result<&Metadata, Errno> {
        match &self.metadata {
            None => Err(Errno::ENOENT),
            Some(metadata) if self.has_trailing_slash && !metadata.is_dir() => Err(Errno::ENOTDIR),
            Some(metadata) => Ok(metadata),
        }
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|&part| part != Component::CurDir).collect()
}

struct Walk {
    /// An absolute path without links.
    reached: PathBuf,
    /// The names still to be followed, the next one last.
    names: Vec<OsString>,
    has_trailing_slash: bool,
}

impl Folders {
    pub(super) fn find(&mut self, path: &str, last_link: LastLink) -> Result<Place, Errno> {
        let place = self.walk(path.as_ref(), last_link)?;
        if place.is_none()
            && let Some(notify) = self.on_refusal.take()
        {
            notify(path.as_ref());
        }
        place.ok_or(Errno::EACCES)
    }

    /// Gives nothing if the path leads outside the granted folders.
    fn walk(&mut self, path: &Path, last_link: LastLink) -> Result<Option<Place>, Errno> {
        let Some(first) = self.granted.first() else { return Ok(None) };
        let reached = first.real_path.clone();
        let mut walk = Walk { reached, names: Vec::new(), has_trailing_slash: false };
        self.enter(&mut walk, path, true);
        let (mut steps, mut links, mut ending) = (0, 0, Ending::Dot);
        while let Some(name) = walk.names.pop() {
            steps += 1;
            if steps > MAX_STEPS || links > MAX_LINKS {
                return Err(Errno::ELOOP);
            }
            if steps > 1 {
                let levels = walk.reached.components().count() as u64;
                self.fuel_owed += FUEL_PER_SYSTEM_CALL + FUEL_PER_LEVEL * levels;
            }
            ending = walk.step(&name)?;
            if ending != Ending::Name || self.leads_to_a_grant(&walk.reached) {
                continue;
            }
            let is_last = walk.names.is_empty();
            let follows = match last_link {
                LastLink::Follow => true,
                LastLink::FollowBeforeSlash => walk.has_trailing_slash,
                LastLink::Keep => false,
            };
            let Some((folder, rest)) = self.holder(&walk.reached) else { return Ok(None) };
            match folder.symlink_metadata(rest) {
                Ok(found) if found.is_symlink() && (follows || !is_last) => {
                    let target = folder.read_link_contents(rest)?;
                    self.fuel_owed += 4 * target.as_os_str().len() as u64;
                    walk.reached.pop();
                    self.enter(&mut walk, &target, false);
                    links += 1;
                }
                Ok(found) if !is_last && !found.is_dir() => return Err(Errno::ENOTDIR),
                Err(error) if !is_last => return Err(error.into()),
                _ => {}
            }
        }
        self.place(walk, ending)
    }

    /// Makes the names of `path` the next ones to follow. A guest may start a path with the name
    /// under which a folder was granted, but a link's relative target means what it says.
    fn enter(&self, walk: &mut Walk, path: &Path, is_from_guest: bool) {
        let text = path.as_os_str().as_encoded_bytes();
        if walk.names.is_empty() && text.ends_with(b"/") {
            walk.has_trailing_slash = true;
        }
        let plain = without_dots(path);
        // `Path` overlooks a final dot, which asks for a folder.
        let last_name = text.split(|&byte| byte == b'/').rfind(|name| !name.is_empty());
        if last_name == Some(b".") {
            walk.names.push(".".into());
        }
        let mut rest = plain.as_path();
        for folder in &self.granted {
            for alias in &folder.aliases {
                let applies = if plain.is_absolute() { alias.is_absolute() } else { is_from_guest };
                if applies
                    && let Ok(inside) = plain.strip_prefix(alias)
                    && inside.as_os_str().len() < rest.as_os_str().len()
                {
                    rest = inside;
                    walk.reached.clone_from(&folder.real_path);
                }
            }
        }
        walk.names.extend(rest.iter().rev().map(OsString::from));
    }

    /// Whether `path` is a granted folder or lies above one.
    fn leads_to_a_grant(&self, path: &Path) -> bool {
        self.granted.iter().any(|folder| folder.real_path.starts_with(path))
    }

    pub(super) fn leads_to_read_only(&self, path: &Path) -> bool {
        self.granted.iter().any(|folder| folder.is_read_only && folder.real_path.starts_with(path))
    }

    fn holders(&self, path: &Path) -> impl Iterator<Item = &Folder> {
        self.granted.iter().filter(move |folder| path.starts_with(&folder.real_path))
    }

    /// Of two grants of one folder, the read-only one counts.
    fn innermost_holder(&self, path: &Path) -> Option<&Folder> {
        self.holders(path)
            .max_by_key(|folder| (folder.real_path.as_os_str().len(), folder.is_read_only))
    }

    /// The granted folder through which `path` is reached, and the way from there. That is the
    /// outermost one, unless a folder under another name hides what is there.
    fn holder<'a>(&self, path: &'a Path) -> Option<(&Dir, &'a Path)> {
        let mut holder = self.innermost_holder(path)?;
        if !holder.is_renamed {
            let real = self.holders(path).filter(|folder| !folder.is_renamed);
            holder = real.min_by_key(|folder| folder.real_path.as_os_str().len())?;
        }
        Some((&holder.handle, path.strip_prefix(&holder.real_path).ok()?))
    }

    fn place(&self, walk: Walk, ending: Ending) -> Result<Option<Place>, Errno> {
        let Walk { reached, has_trailing_slash, .. } = walk;
        let Some((folder, rest)) = self.holder(&reached) else { return Ok(None) };
        let name = OsString::from(rest.file_name().unwrap_or(".".as_ref()));
        let parent = match rest.parent() {
            Some(above) if above != "" => folder.open_dir(above)?,
            _ => folder.try_clone()?,
        };
        let metadata = match parent.symlink_metadata(&name) {
            Ok(metadata) => Some(metadata),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        let is_read_only =
            self.innermost_holder(&reached).is_some_and(|folder| folder.is_read_only);
        Ok(Some(Place {
            real_path: reached,
            parent,
            name,
            metadata,
            ending,
            has_trailing_slash,
            is_read_only,
        }))
    }
}

impl Walk {
    fn step(&mut self, name: &OsStr) -> Result<Ending, Errno> {
        if name == "." {
            return Ok(Ending::Dot);
        }
        if name == ".." {
            self.reached.pop();
            return Ok(Ending::DotDot);
        }
        // Pushing the root replaces the whole path.
        self.reached.push(name);
        if self.reached.as_os_str().len() >= PATH_MAX {
            return Err(Errno::ENAMETOOLONG);
        }
        Ok(Ending::Name)
    }
}
