//! The long spellings that gcc has for its short options.

use std::ffi::OsString;

/// A value after `=` is joined to the short spelling.
const SPELLINGS: &[(&str, &str)] = &[
    ("--all-warnings", "-Wall"),
    ("--ansi", "-ansi"),
    ("--assemble", "-S"),
    ("--comments", "-C"),
    ("--compile", "-c"),
    ("--debug", "-g"),
    ("--define-macro", "-D"),
    ("--dependencies", "-M"),
    ("--entry", "-e"),
    ("--extra-warnings", "-Wextra"),
    ("--for-linker", "-Xlinker"),
    ("--imacros", "-imacros"),
    ("--include", "-include"),
    ("--include-directory", "-I"),
    ("--include-directory-after", "-idirafter"),
    ("--language", "-x"),
    ("--library-directory", "-L"),
    ("--no-line-commands", "-P"),
    ("--no-standard-includes", "-nostdinc"),
    ("--no-standard-libraries", "-nostdlib"),
    ("--no-warnings", "-w"),
    ("--optimize", "-O"),
    ("--output", "-o"),
    ("--pedantic-errors", "-pedantic-errors"),
    ("--pie", "-pie"),
    ("--pipe", "-pipe"),
    ("--preprocess", "-E"),
    ("--save-temps", "-save-temps"),
    ("--shared", "-shared"),
    ("--specs", "-specs="),
    ("--static", "-static"),
    ("--std", "-std="),
    ("--trace-includes", "-H"),
    ("--trigraphs", "-trigraphs"),
    ("--undefine-macro", "-U"),
    ("--user-dependencies", "-MM"),
    ("--write-dependencies", "-MD"),
    ("--write-user-dependencies", "-MMD"),
];

/// The short spelling of `option`, if it is a long one.
pub fn shortened(option: &str) -> Option<OsString> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let (_, short) = SPELLINGS.iter().find(|(long, _)| *long == name)?;
    Some(format!("{short}{value}").into())
}
