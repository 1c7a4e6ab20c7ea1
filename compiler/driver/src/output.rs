//! Writes output files whole or not at all, and never over an input.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Build, Error, Result, TemporaryFolder, lock};

/// Leads to the file that standard input was redirected from, if it was.
pub const STANDARD_INPUT: &str = "/dev/stdin";

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    produce(path, |draft| {
        fs::write(draft, bytes).map_err(|cause| Error::Write { path: path.to_owned(), cause })
    })
}

/// Has `make` write a draft beside `path`, and renames that once it is complete.
fn produce(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    // A device or a pipe, such as /dev/null, must not be replaced.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return make(path);
    }
    let failure = |cause| Error::Write { path: path.to_owned(), cause };
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(failure)?;
    let (Some(parent), Some(name)) = (target.parent(), target.file_name()) else {
        return make(path);
    };
    fs::metadata(parent).map_err(failure)?;
    let folder = TemporaryFolder::inside(parent).map_err(failure)?;
    let draft = folder.path().join(name);
    make(&draft)?;
    fs::rename(draft, &target).map_err(failure)
}

/// Refuses to write over one of the inputs.
pub fn check_not_input(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let Some(output) = fs::canonicalize(path).ok().filter(|output| output.is_file()) else {
        return Ok(());
    };
    // Finding a true path takes a system call for each of its parts, so the sizes go first.
    let size_of = |path: &Path| fs::metadata(path).map(|found| found.len()).ok();
    let size = size_of(&output);
    for input in inputs {
        if size_of(input.as_ref()) == size
            && fs::canonicalize(input).is_ok_and(|input| input == output)
        {
            return Err(Error::OutputIsInput(path.to_owned()));
        }
    }
    Ok(())
}

impl Build {
    /// Notes files that the command reads, so that it will not write over them. The build notes
    /// the sources, headers and libraries that it meets by itself.
    pub fn protect(&self, files: impl IntoIterator<Item = PathBuf>) {
        lock(&self.protected).extend(files);
    }

    /// Refuses to write over a file that has been read so far.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        check_not_input(path, &*lock(&self.protected))
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check_output(path)?;
        write(path, bytes)
    }

    /// Has `make` write a draft, which replaces `path` once it is complete.
    pub fn produce(&self, path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        self.check_output(path)?;
        produce(path, make)
    }
}
