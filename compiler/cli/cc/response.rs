//! Response files: an argument `@FILE` stands for the words in that file, quoted as in a shell.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, ensure};

/// gcc's limit too. It ends a file that names itself.
const MAX_FILES: usize = 2000;

/// The arguments, and the files that were read for them.
pub fn expand(args: &[OsString]) -> anyhow::Result<(Vec<OsString>, Vec<PathBuf>)> {
    let (mut expanded, mut files) = (Vec::new(), Vec::new());
    let mut pending: Vec<OsString> = args.iter().rev().cloned().collect();
    while let Some(arg) = pending.pop() {
        let Some(path) = arg.to_str().and_then(|arg| arg.strip_prefix('@')) else {
            expanded.push(arg);
            continue;
        };
        files.push(path.into());
        ensure!(
            files.len() <= MAX_FILES,
            "more than {MAX_FILES} response files were read: does `{path}` name itself?"
        );
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the response file `{path}`"))?;
        let words = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let words = words
            .with_context(|| format!("the response file `{path}` has an unclosed quotation"))?;
        pending.extend(words.into_iter().rev().map(OsString::from));
    }
    Ok((expanded, files))
}
