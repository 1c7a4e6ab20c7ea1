//! Lets quadruples that were made for one target be built for another, if nothing in them depends
//! on the first.
//!
//! What the front end has already decided, such as a `sizeof` or the sign of `char`, is explicit in
//! the quadruples and keeps its meaning. What can go wrong is where they meet the target: its
//! calling convention, its instructions and its C library.

use svc_ir::{Arch, Content, Func, Intrinsic, Module, Op, Protector, Signature, Symbol};

use crate::{Error, Result};

/// What each target's C library has with the same parameters, and with no struct, `long double` or
/// constant of its own among them.
const COMMON_LIBRARY: &str = "
    stdin stdout stderr printf fprintf sprintf snprintf scanf fscanf sscanf puts fputs putchar putc
    fputc getchar getc fgetc fgets ungetc fopen fclose fflush fread fwrite fseek ftell rewind feof
    ferror perror remove rename malloc calloc realloc aligned_alloc free exit _Exit abort atexit
    getenv atoi atol atoll atof strtol strtoll strtoul strtoull strtod strtof abs labs llabs qsort
    bsearch rand srand time clock memcpy memmove memset memcmp memchr strlen strnlen strcpy strncpy
    stpcpy strcat strncat strcmp strncmp strchr strrchr strstr strspn strcspn strpbrk strtok strdup
    strndup isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper
    isxdigit tolower toupper __assert_fail";
/// The same for these, and for their `float` forms.
const COMMON_MATHEMATICS: &str = "
    sqrt cbrt hypot pow exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh
    cosh tanh asinh acosh atanh erf erfc tgamma lgamma fabs floor ceil round lround llround trunc
    rint lrint llrint nearbyint fmod remainder fmin fmax fdim fma copysign frexp ldexp scalbn modf";

/// Makes `module` one for the target `wanted`, or says why it cannot be.
pub(crate) fn retarget(name: &str, module: &mut Module, wanted: Arch) -> Result<()> {
    let Some(made_for) = module.target.filter(|&target| target != wanted) else { return Ok(()) };
    if let Some(reason) = dependence(module, wanted) {
        return Err(Error::WrongTarget { name: name.to_owned(), made_for, wanted, reason });
    }
    module.target = Some(wanted);
    for symbol in module.symbols.values_mut().filter(|it| !it.is_defined() && !wanted.is_native()) {
        symbol.name = standard_name(&symbol.name).to_owned();
    }
    Ok(())
}

/// The first thing in the module that ties it to its target.
fn dependence(module: &Module, wanted: Arch) -> Option<String> {
    if !module.assembly.is_empty() {
        return Some("it has file-scope `asm`".into());
    }
    if let Some(register) = module.reserved_registers.first() {
        return Some(format!("it keeps a variable in the register `{register}`"));
    }
    module.symbols.values().find_map(|symbol| {
        let reason = match symbol.as_func() {
            Some(func) => dependence_of_code(func, wanted)?,
            None => dependence_of_symbol(symbol, wanted)?.to_owned(),
        };
        Some(format!("`{}` {reason}", symbol.name))
    })
}

fn dependence_of_code(func: &Func, wanted: Arch) -> Option<String> {
    const BY_VALUE: &str = "passes a struct, a union, a vector or a wide number by value, which each \
         target does in its own way";
    let attributes = &func.attributes;
    if is_passed_differently(&func.signature) {
        return Some(BY_VALUE.into());
    }
    if !wanted.is_native() && (attributes.protector != Protector::Never || attributes.profiled) {
        return Some("has a stack protector or calls the profiler, and the VM has neither".into());
    }
    func.quads().find_map(|quad| match &quad.op {
        Op::Machine(machine) => {
            Some(format!("uses the instruction `{}`", machine.mnemonic.escape_debug()))
        }
        Op::Call(call) if is_passed_differently(&call.signature) => Some(BY_VALUE.into()),
        Op::Call(call) if call.returns_twice => {
            Some("calls `setjmp`, whose buffer differs between targets".into())
        }
        Op::VaArg(_) | Op::Intrinsic(Intrinsic::VaStart, ..) => {
            Some("uses a `va_list`, which differs between targets".into())
        }
        Op::Asm(asm) if !asm.template.trim().is_empty() => Some("has an `asm` statement".into()),
        Op::Intrinsic(intrinsic, ..) if intrinsic.name().starts_with("ld.") => {
            Some("computes with `long double`, whose format differs between targets".into())
        }
        Op::Intrinsic(intrinsic, ..) if !is_common(*intrinsic, wanted) => {
            Some(format!("uses `{intrinsic}`, which is not the same on every target"))
        }
        _ => None,
    })
}

fn is_passed_differently(signature: &Signature) -> bool {
    let mut values = signature.params.iter().chain(&signature.result);
    signature.has_aggregate() || values.any(|passed| passed.ty().is_vector())
}

fn is_common(intrinsic: Intrinsic, wanted: Arch) -> bool {
    use Intrinsic::*;
    match intrinsic {
        Trap | Alloca | StackSave | StackRestore | IsConstant | ObjectSize | Member | Complain
        | Prefetch | Fence => true,
        ThreadAddress => wanted.is_native(),
        _ => intrinsic.is_atomic(),
    }
}

fn dependence_of_symbol(symbol: &Symbol, wanted: Arch) -> Option<&'static str> {
    let pieces = symbol.as_data().into_iter().flat_map(|data| &data.pieces);
    let mut texts = pieces.filter_map(|piece| match &piece.content {
        Content::Bytes(bytes) => Some(bytes),
        Content::Address(..) => None,
    });
    if symbol.thread_local && !wanted.is_native() {
        Some("is thread-local, which the VM arranges in its own way")
    } else if !symbol.is_defined() && belongs_to_one_library(standard_name(&symbol.name)) {
        Some("is a part of the C library whose types or constants may differ between targets")
    } else if texts.any(|text| formats_long_double(text)) {
        Some("is a format for a `long double`, whose size differs between targets")
    } else {
        None
    }
}

/// glibc's headers rename `scanf` and its kin.
fn standard_name(name: &str) -> &str {
    name.strip_prefix("__isoc99_").or(name.strip_prefix("__isoc23_")).unwrap_or(name)
}

/// Any other undefined name is taken to come from another of the program's files.
fn belongs_to_one_library(name: &str) -> bool {
    let is_library = name.starts_with('_')
        || svc_libc::toolchain::source_of(name).is_some()
        || svc_libc::toolchain::host_signature(name).is_some()
        || svc_stack::is_builtin(name);
    let is_mathematics = |listed: &str| name == listed || name.strip_suffix('f') == Some(listed);
    is_library
        && !COMMON_LIBRARY.split_whitespace().any(|listed| listed == name)
        && !COMMON_MATHEMATICS.split_whitespace().any(is_mathematics)
}

/// Whether text has a conversion such as `%.3Lf`.
fn formats_long_double(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'%').skip(1).any(|conversion| {
        let flags = conversion.iter().take_while(|byte| b"0123456789.*+-# ".contains(byte)).count();
        matches!(conversion[flags..], [b'L', letter, ..] if b"aefgAEFG".contains(&letter))
    })
}
