//! Writes output files whole or not at all.

use std::fs;
use std::path::Path;

use crate::{Error, Input, Result};

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    produce(path, |draft| {
        fs::write(draft, bytes).map_err(|cause| Error::Write { path: path.to_owned(), cause })
    })
}

/// Has `make` write a draft beside `path`, and renames that once it is complete.
pub fn produce(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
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
    let folder = tempfile::Builder::new().prefix(".svc").tempdir_in(parent).map_err(failure)?;
    let draft = folder.path().join(name);
    make(&draft)?;
    fs::rename(draft, &target).map_err(failure)
}

/// Refuses to write over one of the inputs.
pub fn check_not_input(path: &Path, inputs: &[Input]) -> Result<()> {
    let Some(output) = fs::canonicalize(path).ok().filter(|output| output.is_file()) else {
        return Ok(());
    };
    let is_output = |input: &Path| fs::canonicalize(input).is_ok_and(|input| input == output);
    if inputs.iter().filter_map(Input::path).any(is_output) {
        Err(Error::OutputIsInput(path.to_owned()))
    } else {
        Ok(())
    }
}
