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
        "-fPIE -fpie -fno-PIE -fno-pie -ffunction-sections -fno-function-sections -fdata-sections \
         -fno-data-sections -fno-stack-protector -fdiagnostics-* -fno-diagnostics-* \
         -fmessage-length* -fno-exceptions -fno-lto -flto* -fsigned-bitfields \
         -fdollars-in-identifiers -finput-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=UTF-8 \
         -fexec-charset=utf-8 -fopenmp-simd -fpch-* -fcf-protection=none -fno-stack-check \
         -fno-stack-clash-protection -fno-trapv -fno-sanitize* -fno-profile-arcs -fno-test-coverage \
         -fno-signaling-nans -fno-non-call-exceptions -fno-openmp -fno-short-wchar \
         -fzero-initialized-in-bss -fzero-call-used-regs=skip -ftoplevel-reorder -mno-sse3 \
         -mno-ssse3 -mno-sse4* -mno-avx* -mno-fma* -mno-bmi* -mno-mmx -mno-3dnow* -msse -msse2 -mmmx \
         -m64 -mtune=* -march=x86-64* -march=rv64gc* -mcmodel=small -mcmodel=medlow -mcmodel=medany \
         -mabi=lp64d -mabi=sysv -mlittle-endian -mfpmath=sse -mred-zone -masm=att -mieee-fp \
         -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mtls-dialect=* -mvzeroupper \
         -mno-vzeroupper -maccumulate-outgoing-args -mno-strict-align -march=armv8-a -mabi=lp64 \
         -moutline-atomics -mno-outline-atomics -mfix-cortex-a53-843419",
    ),
    (Neglect::Missing, "-ftrapping-math"),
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

/// Gives `None` for an option that gcc does not have.
pub(crate) fn neglect_of(flag: &str) -> Option<Neglect> {
    if let Some(neglect) = look_up(COMPILER_OPTIONS, flag) {
        return Some(neglect);
    }
    let (kind, name) = flag.split_at_checked(2)?;
    let (is_negated, name) = name.strip_prefix("no-").map_or((false, name), |name| (true, name));
    let name = if kind == "-W" { name.strip_prefix("error=").unwrap_or(name) } else { name };
    let name = name.split('=').next()?;
    let is_in =
        |list: &str| list.lines().skip(1).flat_map(str::split_whitespace).any(|it| fits(it, name));
    match kind {
        // Whatever the warning is, svc does not give it.
        "-W" if is_negated || is_in(include_str!("gcc_options/warnings.txt")) => {
            Some(Neglect::Harmless)
        }
        "-f" if is_in(include_str!("gcc_options/hints.txt")) => Some(Neglect::Harmless),
        "-f" if is_in(include_str!("gcc_options/features.txt")) => Some(Neglect::Missing),
        "-m" if is_in(include_str!("gcc_options/machine.txt")) => Some(Neglect::Missing),
        _ => None,
    }
}

/// `option` is written `name` or `name=value`.
pub(crate) fn neglect_by_vm_linker(option: &str) -> Neglect {
    look_up(VM_LINKER_OPTIONS, option).unwrap_or(Neglect::Missing)
}

fn look_up(table: &Table, option: &str) -> Option<Neglect> {
    let row = table.iter().find(|(_, patterns)| patterns.split(' ').any(|it| fits(it, option)));
    row.map(|&(neglect, _)| neglect)
}

fn fits(pattern: &str, option: &str) -> bool {
    pattern.strip_suffix('*').map_or(option == pattern, |beginning| option.starts_with(beginning))
}
