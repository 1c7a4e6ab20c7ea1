//! The predefined macros and the command line's, as source text.

use std::fmt::Write;
use std::path::PathBuf;

use svc_ir::{Arch, LongDouble, Protector};

use crate::code_options::{Aim, CodeOptions};
use crate::options::{MacroOption, Options, Standard};

const STANDARD: &str = include_str!("../../predefined/standard.h");
/// The other macros that do not depend on the target or the options.
const COMMON: &str = include_str!("../../predefined/common.h");
const LINUX: &str = include_str!("../../predefined/linux.h");
const BINARY32: &str = include_str!("../../predefined/binary32.h");
const BINARY64: &str = include_str!("../../predefined/binary64.h");
const X87: &str = include_str!("../../predefined/x87.h");
const BINARY128: &str = include_str!("../../predefined/binary128.h");

pub fn target_macros(options: &Options) -> String {
    let mut text = STANDARD.to_owned();
    let version = match options.standard {
        Standard::C89 => None,
        Standard::C99 => Some("199901L"),
        Standard::C11 => Some("201112L"),
        Standard::C17 => Some("201710L"),
        Standard::C23 => Some("202311L"),
    };
    if let Some(version) = version {
        define(&mut text, "__STDC_VERSION__", version);
    }
    define(&mut text, "__STDC_HOSTED__", u8::from(options.hosted));
    if options.assembly {
        define(&mut text, "__ASSEMBLER__", 1);
    }
    if options.predefines_macros {
        text += COMMON;
        if options.arch.is_native() {
            text += LINUX;
        }
        for (name, value) in options.arch.description().macros {
            define(&mut text, name, value);
        }
        define_identity(&mut text, options.gcc_version);
        define_wide_characters(&mut text, options.arch);
        define_floating_limits(&mut text, options.arch);
        define_choices(&mut text, options);
    }
    text
}

fn define(text: &mut String, name: &str, value: impl std::fmt::Display) {
    _ = writeln!(text, "#define {name} {value}");
}

fn define_identity(text: &mut String, [major, minor, patch]: [u16; 3]) {
    define(text, "__svc_version__", concat!('"', env!("CARGO_PKG_VERSION"), '"'));
    define(text, "__VERSION__", format_args!("\"{major}.{minor}.{patch} compatible svc\""));
    if major > 0 {
        define(text, "__GNUC__", major);
        define(text, "__GNUC_MINOR__", minor);
        define(text, "__GNUC_PATCHLEVEL__", patch);
    }
}

fn define_wide_characters(text: &mut String, arch: Arch) {
    let (name, least, most) = match arch.description().wchar_is_signed {
        true => ("int", "(-__WCHAR_MAX__ - 1)", "0x7fffffff"),
        false => ("unsigned int", "0U", "0xffffffffU"),
    };
    define(text, "__WCHAR_TYPE__", name);
    define(text, "__WCHAR_MIN__", least);
    define(text, "__WCHAR_MAX__", most);
}

fn define_floating_limits(text: &mut String, arch: Arch) {
    let (long_double, size) = match arch.description().long_double {
        LongDouble::Binary64 => (BINARY64, 8),
        LongDouble::X87 => (X87, 16),
        LongDouble::Binary128 => (BINARY128, 16),
    };
    define(text, "__SIZEOF_LONG_DOUBLE__", size);
    let mut types = vec![
        ("FLT", "F", BINARY32),
        ("DBL", "", BINARY64),
        ("LDBL", "L", long_double),
        ("FLT32", "F32", BINARY32),
        ("FLT64", "F64", BINARY64),
        ("FLT32X", "F32x", BINARY64),
    ];
    if arch.is_native() {
        types.extend([("FLT64X", "F64x", long_double), ("FLT128", "F128", BINARY128)]);
    }
    for (name, suffix, limits) in types {
        *text += &limits.replace('@', name).replace('$', suffix);
    }
}

/// The macros that announce options.
fn define_choices(text: &mut String, options: &Options) {
    let (is_linux, code) = (options.arch.is_native(), &options.code);
    let is_arm = options.arch == Arch::Aarch64;
    let macros = [
        ("__STRICT_ANSI__", 1, options.strict),
        ("__GNUC_GNU_INLINE__", 1, options.uses_gnu89_inline()),
        ("__GNUC_STDC_INLINE__", 1, !options.uses_gnu89_inline()),
        ("__CHAR_UNSIGNED__", 1, !options.char_is_signed()),
        ("__ROUNDING_MATH__", 1, options.rounding_math),
        ("__PIC__", 2, is_linux),
        ("__pic__", 2, is_linux),
        ("__PIE__", 2, is_linux && !options.pic),
        ("__pie__", 2, is_linux && !options.pic),
        ("linux", 1, is_linux && !options.strict),
        ("unix", 1, is_linux && !options.strict),
        ("__NO_INLINE__", 1, code.aim == Aim::Nothing),
        ("__OPTIMIZE__", 1, code.aim != Aim::Nothing),
        ("__OPTIMIZE_SIZE__", 1, code.aim == Aim::Size),
        ("__SSP__", 1, code.protector == Protector::Buffers),
        ("__SSP_ALL__", 2, code.protector == Protector::Always),
        ("__SSP_STRONG__", 3, code.protector == Protector::Slots),
        ("__CET__", code.flow_protection, code.flow_protection != 0 && !is_arm),
        (
            "__ARM_FEATURE_BTI_DEFAULT",
            1,
            is_arm && code.flow_protection & CodeOptions::BRANCHES != 0,
        ),
        (
            "__ARM_FEATURE_PAC_DEFAULT",
            1,
            is_arm && code.flow_protection & CodeOptions::RETURNS != 0,
        ),
        ("__EXCEPTIONS", 1, code.exceptions),
    ];
    for (name, value, is_defined) in macros {
        if is_defined {
            define(text, name, value);
        }
    }
    for feature in code.features.features().iter() {
        define(text, &crate::features::macro_for(feature), 1);
    }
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
    text
}

pub fn includes(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("#include \"{}\"\n", path.display())).collect()
}
