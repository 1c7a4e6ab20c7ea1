//! The names of the builtins that only some targets have.

use svc_ir::Arch;

/// The features that libgcc records, in the order of their bits.
const X86_FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 \
    xop fma avx512f bmi bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf \
    avx512vbmi avx512ifma avx5124vnniw avx5124fmaps avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq \
    avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx abm cldemote clflushopt \
    clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp lzcnt movbe \
    movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm \
    serialize sgx sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves \
    amx-tile amx-int8 amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 \
    x86-64-v3 x86-64-v4";

/// The names that libgcc numbers from 1 in each of its first three words: vendors, types, subtypes.
const X86_MODELS: [&str; 3] = [
    "intel amd",
    "bonnell core2 corei7 amdfam10h amdfam15h silvermont knl btver1 btver2 amdfam17h knm goldmont \
     goldmont-plus tremont amdfam19h",
    "nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 \
     ivybridge haswell broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server \
     znver2 cascadelake tigerlake cooperlake sapphirerapids alderlake znver3 rocketlake",
];

pub fn targets_of(name: &str) -> Option<&'static [Arch]> {
    match name {
        "setjmp" | "longjmp" | "unwind_init" | "thread_pointer" => {
            Some(&[Arch::X86_64, Arch::Riscv64, Arch::Aarch64])
        }
        "cpu_init" | "cpu_supports" | "cpu_is" | "ia32_pause" | "svc_machine" => {
            Some(&[Arch::X86_64])
        }
        _ => None,
    }
}

pub fn feature_number(name: &str) -> Option<usize> {
    X86_FEATURES.split(' ').position(|known| known == name)
}

/// The word that tells whether the processor is of this kind, and its value if so.
pub fn model_number(name: &str) -> Option<(usize, usize)> {
    let name = match name {
        "atom" => "bonnell",
        "slm" => "silvermont",
        name => name,
    };
    let value_in = |names: &str| names.split(' ').position(|known| known == name);
    X86_MODELS.iter().enumerate().find_map(|(word, names)| Some((word, value_in(names)? + 1)))
}
