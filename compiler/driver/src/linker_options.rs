//! Reads the options that are meant for the system's linker. The VM's linker obeys a few of them,
//! and a native link learns from them which files it will read.

use std::ffi::OsString;
use std::fmt;

use crate::Input;

/// The options whose value may be the next word.
const VALUED: &str = "u undefined require-defined e entry init fini z T script B L l Map rpath \
    rpath-link soname h version-script dynamic-list wrap defsym";

/// One option, in whichever of its spellings it was given.
pub(crate) struct LinkerOption {
    /// Its index among the inputs, or 0 if its position does not matter.
    pub position: usize,
    /// Without dashes. It is empty for the name of a file.
    pub name: String,
    pub value: Option<String>,
    /// As it was written, for messages.
    pub spelling: String,
}

/// `switches` are the options without a position, and `inputs` holds those with one.
pub(crate) fn read(switches: &[OsString], inputs: &[Input]) -> Vec<LinkerOption> {
    let mut words: Vec<(usize, String)> = Vec::new();
    for switch in switches {
        words.push((0, switch.to_string_lossy().into_owned()));
    }
    for (position, input) in inputs.iter().enumerate() {
        let Input::LinkerOption(argument) = input else { continue };
        let argument = argument.to_string_lossy();
        match argument.strip_prefix("-Wl,") {
            Some(list) => words.extend(list.split(',').map(|word| (position, word.to_owned()))),
            None if argument == "-Xlinker" => {}
            None => words.push((position, argument.into_owned())),
        }
    }

    let mut options = Vec::new();
    let mut words = words.into_iter().filter(|(_, word)| !word.is_empty());
    while let Some((position, mut spelling)) = words.next() {
        let (name, mut value) = split(&spelling);
        if value.is_none()
            && VALUED.split(' ').any(|valued| valued == name)
            && let Some((_, next)) = words.next()
        {
            spelling += &format!(" {next}");
            value = Some(next);
        }
        options.push(LinkerOption { position, name, value, spelling });
    }
    options
}

/// The name in one word, and the value if that is there too.
fn split(word: &str) -> (String, Option<String>) {
    if !word.starts_with('-') {
        return (String::new(), Some(word.to_owned()));
    }
    let bare = word.trim_start_matches('-');
    let (name, value) = match bare.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (bare, None),
    };
    let is_long = word.starts_with("--") || VALUED.split(' ').any(|valued| valued == name);
    if !is_long && bare.starts_with(['u', 'z', 'T', 'L', 'l']) {
        return (bare[..1].to_owned(), Some(bare[1..].to_owned()));
    }
    (name.to_owned(), value.map(str::to_owned))
}

/// The form that tables of options use: `name` or `name=value`.
impl fmt::Display for LinkerOption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(out, "{}={value}", self.name),
            None => write!(out, "{}", self.name),
        }
    }
}
