//! The predefined macros and the command line's, as source text.

use std::fmt::Write;

use svc_ir::LongDouble;

use crate::options::{MacroOption, Options, Standard};

/// The macros that do not depend on the target or the options.
const COMMON: &str = include_str!("../../predefined/common.h");

pub fn target_macros(options: &Options) -> String {
    let target = options.arch.description();
    let long_double = match target.long_double {
        LongDouble::Binary64 => include_str!("../../predefined/long_double_binary64.h"),
        LongDouble::X87 => include_str!("../../predefined/long_double_x87.h"),
        LongDouble::Binary128 => include_str!("../../predefined/long_double_binary128.h"),
    };
    let is_linux = options.arch.is_native();
    let version = match options.standard {
        Standard::C89 => None,
        Standard::C99 => Some("199901L"),
        Standard::C11 => Some("201112L"),
        Standard::C17 => Some("201710L"),
        Standard::C23 => Some("202311L"),
    };
    let when = |condition: bool, value| condition.then_some(value);
    let chosen = [
        ("__STDC_VERSION__", version),
        ("__STDC_HOSTED__", Some(if options.hosted { "1" } else { "0" })),
        ("__STRICT_ANSI__", when(options.strict, "1")),
        ("__GNUC_GNU_INLINE__", when(options.uses_gnu89_inline(), "1")),
        ("__GNUC_STDC_INLINE__", when(!options.uses_gnu89_inline(), "1")),
        ("__CHAR_UNSIGNED__", when(!options.char_is_signed(), "1")),
        ("__ASSEMBLER__", when(options.assembly, "1")),
        ("__PIC__", when(is_linux, "2")),
        ("__pic__", when(is_linux, "2")),
        ("__PIE__", when(is_linux && !options.pic, "2")),
        ("__pie__", when(is_linux && !options.pic, "2")),
        ("linux", when(is_linux && !options.strict, "1")),
        ("unix", when(is_linux && !options.strict, "1")),
        ("__svc_version__", Some(concat!('"', env!("CARGO_PKG_VERSION"), '"'))),
    ];
    let linux = if is_linux { include_str!("../../predefined/linux.h") } else { "" };
    let mut text = [COMMON, long_double, linux].concat();
    for (name, value) in target.macros {
        _ = writeln!(text, "#define {name} {value}");
    }
    for (name, value) in chosen {
        if let Some(value) = value {
            _ = writeln!(text, "#define {name} {value}");
        }
    }
    text
}

pub fn command_line(options: &Options) -> String {
    let mut text = String::new();
    for option in &options.macros {
        let line = match option {
            MacroOption::Define(definition) => {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                format!("#define {name} {value}")
            }
            MacroOption::Undefine(name) => format!("#undef {name}"),
        };
        // An option is one line whatever it holds: the comment keeps a final backslash from joining
        // the next.
        _ = writeln!(text, "{} /**/", line.lines().next().unwrap_or_default());
    }
    for path in &options.forced_includes {
        _ = writeln!(text, "#include \"{}\"", path.display());
    }
    text
}
