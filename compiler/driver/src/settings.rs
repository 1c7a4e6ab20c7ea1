//! What a command chooses about a build.

use std::ffi::OsString;
use std::path::PathBuf;

use svc_front::Aim;
use svc_ir::Arch;
use svc_opt::{Level, Pass};

use crate::{Checking, Coverage};

#[derive(Clone, Debug)]
pub struct Settings {
    /// The target and the sysroot are here too.
    pub front: svc_front::Options,
    /// The level that the command named.
    pub level: Option<Level>,
    /// The level when it named none. VM objects that were compiled at a higher one raise it.
    pub default_level: Level,
    /// The passes to run in place of the level's.
    pub passes: Option<Vec<&'static Pass>>,
    /// `-Os`.
    pub prefers_size: bool,
    /// `-g`: debug information in native code.
    pub debug_lines: bool,
    /// `-g1`: but no variables or types.
    pub has_only_lines: bool,
    pub choices: svc_native::Choices,
    /// `-flto` or `-fno-lto`. With neither, a link uses the quadruples that its objects carry.
    pub link_time_optimization: Option<bool>,
    pub coverage: Coverage,
    pub checking: Checking,
    pub remarks: crate::remarks::Remarks,
    /// `-fno-omit-frame-pointer`.
    pub frame_pointers: bool,
    /// Whether the loader may replace a function of a shared library by one that does something
    /// else.
    pub interposition: bool,
    /// Verifies the quadruples after each pass, and each register allocation.
    pub check: bool,
    /// `-L`.
    pub library_dirs: Vec<PathBuf>,
    /// Options for the system's linker that do not depend on their position, as gcc spells them:
    /// `-static`, `-shared`.
    pub link_options: Vec<OsString>,
    /// Options for the system's assembler, as gcc spells them: `-Wa,…`.
    pub assembler_options: Vec<OsString>,
    /// Whether svc encodes native code itself where it can. `-fno-integrated-as` turns this off.
    pub integrated_assembler: bool,
    /// What a VM module offers its host.
    pub exports: Vec<String>,
    /// The functions that a VM module leaves to its host.
    pub imports: Vec<String>,
    /// Leaves out names and line tables.
    pub strip: bool,
}

impl Settings {
    pub fn new(arch: Arch) -> Settings {
        let mut front = svc_front::Options::new(arch);
        front.vm_headers = svc_libc::toolchain::header;
        Settings {
            front,
            level: None,
            default_level: Level::O2,
            passes: None,
            prefers_size: false,
            debug_lines: false,
            has_only_lines: false,
            choices: svc_native::Choices::default(),
            link_time_optimization: None,
            coverage: Coverage::default(),
            checking: Checking::OFF,
            frame_pointers: false,
            remarks: Default::default(),
            interposition: true,
            check: false,
            library_dirs: Vec::new(),
            link_options: Vec::new(),
            assembler_options: Vec::new(),
            integrated_assembler: true,
            exports: Vec::new(),
            imports: Vec::new(),
            strip: false,
        }
    }

    /// Tells the front end of the other settings that it must know of.
    pub fn settle(&mut self) {
        let is_native = self.arch().is_native();
        let code = &mut self.front.code;
        if code.is_literal {
            self.default_level = Level::O0;
        }
        code.aim = match self.level.unwrap_or(self.default_level) {
            Level::O0 => Aim::Nothing,
            _ if self.prefers_size => Aim::Size,
            _ => Aim::Speed,
        };
        // Coverage takes the lines of functions from their descriptions.
        let is_described = (self.debug_lines && !self.has_only_lines) || self.coverage.is_wanted();
        (code.marks_checks, code.marks_statements) =
            (self.checking.is_on(), self.checking.is_for_debugger);
        code.describes_variables = (is_native && is_described) || code.marks_checks;
        if !is_native && !self.strip {
            code.described_names = [&self.exports[..], &self.imports].concat();
        }
    }

    /// Whether the command has `-g` without optimization.
    pub(crate) fn is_for_debugging(&self) -> bool {
        self.debug_lines && self.front.code.aim == Aim::Nothing
    }

    pub fn arch(&self) -> Arch {
        self.front.arch
    }

    pub fn has_link_option(&self, option: &str) -> bool {
        self.link_options.iter().any(|given| given == option)
    }
}
