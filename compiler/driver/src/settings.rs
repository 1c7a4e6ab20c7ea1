//! What a command chooses about a build.

use std::ffi::OsString;
use std::path::PathBuf;

use svc_ir::Arch;
use svc_opt::Level;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The target and the sysroot are here too.
    pub front: svc_front::Options,
    /// The level that the command named.
    pub level: Option<Level>,
    /// The level when it named none. VM objects that were compiled at a higher one raise it.
    pub default_level: Level,
    /// `-g`: line tables in native code.
    pub debug_lines: bool,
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
            debug_lines: false,
            frame_pointers: false,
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

    pub fn arch(&self) -> Arch {
        self.front.arch
    }

    pub fn has_link_option(&self, option: &str) -> bool {
        self.link_options.iter().any(|given| given == option)
    }
}
