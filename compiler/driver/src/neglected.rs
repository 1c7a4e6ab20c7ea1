//! The options of gcc and of its linker that svc knows but does not obey, and what comes of that.

/// What it means for a program that an option is not obeyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neglect {
    /// The option asks for what svc does anyway, permits something, or only tunes gcc.
    Harmless,
    /// The program is right but lacks what it asked for, so there is a warning.
    Missing,
    /// The program would be wrong, so there is an error.
    Refused,
}

/// A final `*` stands for any ending. The first row that has an option decides.
type Table = [(Neglect, &'static str)];

const COMPILER_OPTIONS: &Table = &[
    (
        Neglect::Harmless,
        "-fstrict-aliasing -fno-strict-aliasing -fPIE -fpie -fno-PIE -fno-pie -ffunction-sections \
        -fdata-sections -fno-stack-protector -fasynchronous-unwind-tables -funwind-tables \
        -fno-asynchronous-unwind-tables -fno-unwind-tables -fdiagnostics-* -fno-diagnostics-* \
        -fmessage-length* -ffp-contract=* -fno-fast-math -fno-math-errno -fno-trapping-math \
        -fno-delete-null-pointer-checks -fno-exceptions -fno-lto -flto* -fno-plt -fno-ident \
        -fsigned-bitfields -fdollars-in-identifiers -finput-charset=UTF-8 -finput-charset=utf-8 \
        -fexec-charset=UTF-8 -fexec-charset=utf-8 -fopenmp-simd -fpch-* -Winvalid-pch \
        -fcf-protection=none -ftrivial-auto-var-init=uninitialized -fno-stack-clash-protection \
        -mno-sse3 -mno-sse4* -m64 -mtune=* -march=x86-64* -march=rv64gc* -mcmodel=small \
        -mcmodel=medlow -mcmodel=medany -mabi=lp64d -mabi=sysv -mlittle-endian -mfpmath=sse",
    ),
    (
        Neglect::Missing,
        "-fstack-protector* -fstack-clash-protection -fstack-check* -fcf-protection* -fhardened \
        -fharden-* -fzero-call-used-regs=* -ftrivial-auto-var-init=* -fexceptions \
        -fnon-call-exceptions -ftrapping-math -fsignaling-nans -fwrapv-pointer -ftls-model=* \
        -fpatchable-function-entry=* -mcmodel=medium -mstackrealign -mincoming-stack-boundary=* \
        -mstrict-align -mindirect-branch* -mfunction-return=* -mharden-sls=* -mshstk",
    ),
    (
        Neglect::Refused,
        "-fpack-struct* -fshort-wchar -funsigned-bitfields -fno-signed-bitfields -fopenmp* \
        -fopenacc* -ftrapv -fsanitize=* -fplan9-extensions -fpcc-struct-return -fsso-struct* \
        -fexec-charset* -fwide-exec-charset* -finput-charset* -fsingle-precision-constant \
        -fleading-underscore -ffixed-* -fcall-used-* -fcall-saved-* -finstrument-functions* \
        -fprofile-arcs -fprofile-generate* -ftest-coverage -fsplit-stack -m32 -m16 -mx32 \
        -march=rv32* -mabi=* -mregparm* -mrtd -msoft-float -mno-sse* -mgeneral-regs-only \
        -mlong-double-* -mms-bitfields -masm=intel -mno-red-zone -mcmodel=kernel -mcmodel=large \
        -mbig-endian -mfpmath=387*",
    ),
];

/// These have no dashes, because the linker takes one or two. Any other is [`Neglect::Missing`].
const VM_LINKER_OPTIONS: &Table = &[
    (
        Neglect::Harmless,
        "static* shared-libgcc pie no-pie pthread fuse-ld=* v B* start-group end-group ( ) \
        as-needed no-as-needed push-state pop-state gc-sections no-gc-sections no-undefined \
        O* build-id* hash-style=* sort-common* rpath* enable-new-dtags disable-new-dtags \
        eh-frame-hdr fatal-warnings warn-common relax no-relax z=now z=lazy z=relro z=defs \
        z=noexecstack z=separate-code",
    ),
    (Neglect::Refused, "wrap* defsym* e=* entry=* init=* fini=*"),
];

pub(crate) fn neglect_of(flag: &str) -> Option<Neglect> {
    look_up(COMPILER_OPTIONS, flag)
}

/// `option` is written `name` or `name=value`.
pub(crate) fn neglect_by_vm_linker(option: &str) -> Neglect {
    look_up(VM_LINKER_OPTIONS, option).unwrap_or(Neglect::Missing)
}

fn look_up(table: &Table, option: &str) -> Option<Neglect> {
    for &(neglect, patterns) in table {
        for pattern in patterns.split(' ') {
            let fits = match pattern.strip_suffix('*') {
                Some(beginning) => option.starts_with(beginning),
                None => option == pattern,
            };
            if fits {
                return Some(neglect);
            }
        }
    }
    None
}
