//! Finds the files that a link will read, and the library that atomic operations may need.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::{Input, Settings, linker_options};

/// The libraries that are part of the C library, on the VM and in glibc.
pub const STANDARD_LIBRARIES: &[&str] = &["c", "m", "dl", "rt", "pthread"];

/// The linker's options whose value is a file to read. The empty name stands for a bare file.
const READING_OPTIONS: &[&str] = &["", "T", "script", "version-script", "dynamic-list"];

impl Settings {
    /// The files in the `-L` folders that `-lNAME` could mean, in the order of the search.
    pub(crate) fn libraries_named(&self, name: &str) -> Vec<PathBuf> {
        let files = match name.strip_prefix(':') {
            Some(file) => vec![file.to_owned()],
            None if self.arch().is_native() => {
                vec![format!("lib{name}.so"), format!("lib{name}.a")]
            }
            None => vec![format!("lib{name}.a")],
        };
        let mut found = Vec::new();
        for folder in &self.library_dirs {
            found.extend(files.iter().map(|file| folder.join(file)).filter(|path| path.exists()));
        }
        found
    }

    /// The files that `inputs` and the linker's options name, directly or as libraries.
    pub(crate) fn files_of_link(&self, inputs: &[Input]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for input in inputs {
            match input {
                Input::Library(name) => files.extend(self.libraries_named(name)),
                _ => files.extend(input.path().map(Path::to_owned)),
            }
        }
        for option in linker_options::read(&self.link_options, inputs) {
            match option.value {
                Some(name) if option.name == "l" => files.extend(self.libraries_named(&name)),
                Some(file) if READING_OPTIONS.contains(&&*option.name) => files.push(file.into()),
                _ => {}
            }
        }
        files
    }

    /// The arguments that add libatomic to a native link of `inputs`, whose sources have become
    /// objects that `args` names. Not every system has that library, so it is added only for code
    /// that mentions it.
    pub(crate) fn libatomic_if_needed(&self, inputs: &[Input], args: &[OsString]) -> Vec<OsString> {
        let mut files = self.files_of_link(inputs);
        files.retain(|file| file.extension().is_none_or(|extension| extension != "c"));
        files.extend(args.iter().map(PathBuf::from).filter(|path| path.is_absolute()));
        let mentions_atomics = |file: &PathBuf| {
            file.is_file()
                && fs::read(file).is_ok_and(|bytes| memmem::find(&bytes, b"__atomic_").is_some())
        };
        if self.has_link_option("-r") || !files.iter().any(mentions_atomics) {
            return Vec::new();
        }
        ["-Wl,--push-state,--as-needed", "-latomic", "-Wl,--pop-state"].map(OsString::from).into()
    }
}
