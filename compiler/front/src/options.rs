//! What the caller may choose about one compilation.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use svc_ir::{Arch, Visibility};

use crate::attributes::visibility_named;
use crate::code_options::CodeOptions;
use crate::diagnostics::Warnings;
use crate::preprocess::SharedHeaders;

/// The edition of C. Later features stay available in earlier editions, as with gcc; the edition
/// decides `__STDC_VERSION__` and the few rules on which the editions disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    C17,
    C23,
}

/// A `-D` or `-U` option. They apply in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
    Define(String),
    Undefine(String),
}

/// The `OLD=NEW` pairs of `-fmacro-prefix-map` or `-fdebug-prefix-map`.
#[derive(Clone, Debug, Default)]
pub struct PrefixMap(pub Vec<(String, String)>);

impl PrefixMap {
    /// As in gcc, the last pair that fits is used.
    pub fn apply<'p>(&self, path: &'p str) -> Cow<'p, str> {
        for (old, new) in self.0.iter().rev() {
            if let Some(rest) = path.strip_prefix(old) {
                return format!("{new}{rest}").into();
            }
        }
        path.into()
    }
}

/// What preprocessed text keeps besides the tokens.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kept {
    /// `-C`.
    pub comments: bool,
    /// `-dD` or `-dN`: each `#define` and `#undef`.
    pub definitions: bool,
    /// `-dN`: of a definition, only the name.
    pub only_names: bool,
    /// `-dI`.
    pub includes: bool,
}

/// The settings of one compilation. Start from [`Options::new`].
#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    /// `-iquote`: searched for `"name"` only.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`: headers found here give no warnings.
    pub system_dirs: Vec<PathBuf>,
    /// `-idirafter`: searched last.
    pub after_dirs: Vec<PathBuf>,
    /// Cleared by `-nostdinc`.
    pub standard_includes: bool,
    /// Whether `#include` and `#embed` may read files at all. A host that compiles untrusted source
    /// clears it.
    pub file_access: bool,
    /// Set for units that are compiled together, during which no header changes.
    pub shared_headers: Option<SharedHeaders>,
    /// Where a native target's `usr/include` is, if not in the usual place.
    pub sysroot: Option<PathBuf>,
    /// `-isysroot`, which beats `sysroot` for headers.
    pub header_root: Option<PathBuf>,
    /// Headers that exist only in memory, by name. They are searched before any `-I` folder.
    pub headers: Vec<(String, String)>,
    /// Supplies the headers of the VM's C library.
    pub vm_headers: fn(&str) -> Option<&'static str>,
    pub macros: Vec<MacroOption>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-imacros`: files that are read for their macros alone.
    pub macro_includes: Vec<PathBuf>,
    /// `-MG`: a header that is not found is listed as a dependency, and is no error.
    pub allows_missing_headers: bool,
    pub kept: Kept,
    /// Cleared by `-undef`, which leaves only the standard's.
    pub predefines_macros: bool,
    /// `-trigraphs`.
    pub trigraphs: bool,
    /// The release of gcc that the predefined macros claim. With 0, they claim none.
    pub gcc_version: [u16; 3],
    pub standard: Standard,
    /// `-std=cNN` rather than `-std=gnuNN`: defines `__STRICT_ANSI__` and, before C23, reads
    /// trigraphs.
    pub strict: bool,
    pub warnings: Warnings,
    /// `-fwrapv`: signed arithmetic wraps.
    pub wrapv: bool,
    /// `-fcommon`: tentative definitions merge across files.
    pub common: bool,
    /// `-frounding-math`: every function may change the rounding mode.
    pub rounding_math: bool,
    /// `-fms-extensions`: a tag or a typedef name without a declarator is an anonymous member.
    pub ms_extensions: bool,
    /// `-fvisibility=`.
    pub visibility: Visibility,
    /// Rewrites the paths that `__FILE__` and its kin give.
    pub macro_prefixes: PrefixMap,
    /// Rewrites the paths in line tables.
    pub debug_prefixes: PrefixMap,
    /// `-fPIC`, for the macros that announce it.
    pub pic: bool,
    /// `-fsigned-char` or `-funsigned-char`; otherwise the target decides.
    pub signed_char: Option<bool>,
    /// `-fgnu89-inline`.
    pub gnu89_inline: bool,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// Cleared by `-fno-builtin` and `-ffreestanding`: a call to `fabs` is then just a call.
    pub builtins: bool,
    /// Cleared by `-ffreestanding`.
    pub hosted: bool,
    /// The input is assembly (`.S`), so that a `#` line which is no directive is kept.
    pub assembly: bool,
    pub code: CodeOptions,
}

impl Options {
    /// The defaults: GNU C17 with the everyday parts of C23.
    pub fn new(arch: Arch) -> Self {
        Self {
            arch,
            quote_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_dirs: Vec::new(),
            after_dirs: Vec::new(),
            standard_includes: true,
            file_access: true,
            shared_headers: None,
            sysroot: None,
            header_root: None,
            headers: Vec::new(),
            vm_headers: |_| None,
            macros: Vec::new(),
            forced_includes: Vec::new(),
            macro_includes: Vec::new(),
            allows_missing_headers: false,
            kept: Kept::default(),
            predefines_macros: true,
            trigraphs: false,
            gcc_version: [12, 2, 0],
            standard: Standard::C17,
            strict: false,
            warnings: Warnings::default(),
            wrapv: false,
            common: false,
            rounding_math: false,
            ms_extensions: false,
            visibility: Visibility::Default,
            macro_prefixes: PrefixMap::default(),
            debug_prefixes: PrefixMap::default(),
            pic: false,
            signed_char: None,
            gnu89_inline: false,
            short_enums: false,
            builtins: true,
            hosted: true,
            assembly: false,
            code: CodeOptions::default(),
        }
    }

    /// Applies one `-w`, `-W…`, `-f…`, `-std=…`, `-ansi` or such flag, spelled as gcc spells
    /// it. Returns `false`, and changes nothing, if the front end does not know the flag.
    pub fn apply_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-ansi" => return self.set_standard("c89"),
            "-nostdinc" => self.standard_includes = false,
            "-undef" => self.predefines_macros = false,
            "-trigraphs" => self.trigraphs = true,
            "-fwrapv" | "-fno-strict-overflow" => self.wrapv = true,
            "-fno-wrapv" | "-fstrict-overflow" => self.wrapv = false,
            "-fcommon" => self.common = true,
            "-fno-common" => self.common = false,
            "-frounding-math" => self.rounding_math = true,
            "-fno-rounding-math" => self.rounding_math = false,
            "-fms-extensions" => self.ms_extensions = true,
            "-fno-ms-extensions" => self.ms_extensions = false,
            "-fPIC" | "-fpic" => self.pic = true,
            "-fno-PIC" | "-fno-pic" => self.pic = false,
            "-fsigned-char" | "-fno-unsigned-char" => self.signed_char = Some(true),
            "-funsigned-char" | "-fno-signed-char" => self.signed_char = Some(false),
            "-fgnu89-inline" => self.gnu89_inline = true,
            "-fno-gnu89-inline" => self.gnu89_inline = false,
            "-fshort-enums" => self.short_enums = true,
            "-fno-short-enums" => self.short_enums = false,
            "-fbuiltin" => self.builtins = true,
            "-fno-builtin" => self.builtins = false,
            "-ffreestanding" => (self.hosted, self.builtins) = (false, false),
            "-fhosted" => (self.hosted, self.builtins) = (true, true),
            _ if flag.starts_with("-fno-builtin-") => self.builtins = false,
            _ if flag.starts_with("-W") || flag == "-w" => return self.warnings.apply_flag(flag),
            _ => return self.apply_valued_flag(flag) || self.code.apply_flag(flag),
        }
        true
    }

    fn apply_valued_flag(&mut self, flag: &str) -> bool {
        match flag.split_once('=') {
            Some(("-std", name)) => return self.set_standard(name),
            Some(("-fgnuc-version", text)) if let Some(version) = parse_version(text) => {
                self.gcc_version = version;
            }
            Some(("-fvisibility", name)) if let Some(visibility) = visibility_named(name) => {
                self.visibility = visibility;
            }
            Some((
                kind @ ("-fmacro-prefix-map" | "-fdebug-prefix-map" | "-ffile-prefix-map"),
                pair,
            )) if let Some((old, new)) = pair.rsplit_once('=') => {
                if kind != "-fdebug-prefix-map" {
                    self.macro_prefixes.0.push((old.to_owned(), new.to_owned()));
                }
                if kind != "-fmacro-prefix-map" {
                    self.debug_prefixes.0.push((old.to_owned(), new.to_owned()));
                }
            }
            _ => return false,
        }
        true
    }

    fn set_standard(&mut self, name: &str) -> bool {
        let Some(year) =
            ["gnu", "c", "iso9899:"].iter().find_map(|prefix| name.strip_prefix(prefix))
        else {
            return false;
        };
        self.standard = match year {
            "89" | "90" | "1990" | "199409" => Standard::C89,
            "99" | "9x" | "1999" => Standard::C99,
            "11" | "1x" | "2011" => Standard::C11,
            "17" | "18" | "2017" | "2018" => Standard::C17,
            "23" | "2x" | "2024" => Standard::C23,
            _ => return false,
        };
        self.strict = !name.starts_with("gnu");
        true
    }

    pub(crate) fn header_root(&self) -> Option<&Path> {
        self.header_root.as_deref().or(self.sysroot.as_deref())
    }

    pub(crate) fn char_is_signed(&self) -> bool {
        self.signed_char.unwrap_or(self.arch.description().char_is_signed)
    }

    pub(crate) fn uses_gnu89_inline(&self) -> bool {
        self.gnu89_inline || self.standard == Standard::C89
    }
}

/// Reads `MAJOR[.MINOR[.PATCH]]`.
fn parse_version(text: &str) -> Option<[u16; 3]> {
    let mut version = [0; 3];
    for (index, part) in text.split('.').enumerate() {
        *version.get_mut(index)? = part.parse().ok()?;
    }
    Some(version)
}
