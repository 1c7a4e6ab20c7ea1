//! What `gcov` and `gprof` make of svc's programs, and what programs learn of their processor.

use svc_test_support::Trial;

use crate::workplace::{Workplace, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("profiling", &[("coverage", coverage), ("gprof", gprof), ("processor", processor)])
}

const PROGRAM: &str = "#include <stdlib.h>
volatile int total;
__attribute__((noinline)) void add(int amount) {
    if (amount % 3 == 0)
        total += amount;
    else
        total--;
    if (amount == 20)
        exit(0);
}
int main(void) {
    for (int i = 0; i < 50; i++) {
        add(i);
        total++;
    }
    return 1;
}
";

/// Two runs add up, and the last call never returns.
fn coverage(place: Workplace) {
    place.write("a.c", PROGRAM);
    let counts = "./a.out && ./a.out && gcov -t *.gcda | grep -v '}$' && rm *.gc??";
    place.agree(&format!("CC --coverage -c a.c && CC --coverage a.o && {counts}"));
    let expected = place.shell(&format!("gcc --coverage a.c && {counts}"));
    assert_eq!(place.shell(&format!("svc cc -O2 --coverage a.c && {counts}")), expected);
}

fn gprof(place: Workplace) {
    place.write("a.c", PROGRAM);
    place.agree(
        "CC -O2 -pg a.c && ./a.out && gprof -b -p | awk '$NF == \"add\" { print $4 }' | grep 21",
    );
}

fn processor(place: Workplace) {
    let features = "cmov sse2 sse4.2 avx avx2 sse4a fma4 bmi2 avx512f avx512er avx512vbmi2 gfni 3dnow adx \
        f16c lwp lzcnt rtm sha tbm xsaves amx-tile avx512fp16 x86-64 x86-64-v3 x86-64-v4";
    let models = "intel amd atom corei7 amdfam17h amdfam19h haswell skylake-avx512 znver2 znver3";
    let questions = |builtin: &str, names: &str| -> String {
        names
            .split(' ')
            .map(|name| format!("printf(\"%d\", !!__builtin_cpu_{builtin}(\"{name}\"));\n"))
            .collect()
    };
    let body = questions("supports", features) + &questions("is", models);
    place.write(
        "a.c",
        &format!(
            "#include <cpuid.h>\n#include <stdio.h>\n\
             static int answer(void) {{ return 42; }}\n\
             static void *choose(void) {{ __builtin_cpu_init(); return __builtin_cpu_supports(\"sse2\") ? answer : 0; }}\n\
             int chosen(void) __attribute__((ifunc(\"choose\")));\n\
             int main(void) {{ unsigned a, b, c, d; __get_cpuid_count(7, 0, &a, &b, &c, &d);\n\
             printf(\"%d %x \", chosen(), b & (bit_AVX2 | bit_SHA | bit_BMI));\n{body} }}\n"
        ),
    );
    place.agree("CC -O2 a.c && ./a.out");
}
