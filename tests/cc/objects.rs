//! What linkers, loaders and debuggers see in native output.

use svc_test_support::{Target, Trial, trial};

use crate::workplace::{PROJECT_OUTPUT, Workplace, assert_contains};

/// It is given the command that compiles for the target.
type Test = fn(Workplace, Target, &str);

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, Test); 6] = [
        ("kinds_of_executable", kinds_of_executable),
        ("reproducible", reproducible),
        ("visibility", visibility),
        ("unwinding", unwinding),
        ("common_symbols", common_symbols),
        ("far_branches", far_branches),
    ];
    let mut trials = vec![trial("objects::gdb", &["gcc", "gdb"], gdb)];
    for target in Target::NATIVE {
        for (name, test) in tests {
            let test = move || {
                test(
                    Workplace::new(),
                    target,
                    &format!("svc cc --verify-each --target={}", target.name()),
                );
            };
            trials.push(trial(format!("objects::{name}::{}", target.name()), target.needs(), test));
        }
    }
    trials
}

fn kinds_of_executable(place: Workplace, target: Target, cc: &str) {
    for (flag, kind, is_dynamic) in
        [("-pie", "DYN", true), ("-no-pie", "EXEC", true), ("-static", "EXEC", false)]
    {
        let headers = place.shell(&format!(
            "{cc} -O2 {flag} -pthread main.c shape.c counter.c -lm && readelf -lW a.out"
        ));
        assert_eq!(place.output_of(target, "a.out"), PROJECT_OUTPUT);
        assert_contains(&headers, &format!("file type is {kind}"));
        assert_eq!(headers.contains("INTERP"), is_dynamic);
        assert_contains(headers.lines().find(|line| line.contains("GNU_STACK")).unwrap(), " RW ");
    }
}

fn reproducible(place: Workplace, _: Target, cc: &str) {
    let build = |threads: u32| {
        format!("RAYON_NUM_THREADS={threads} {cc} -O2 -g main.c shape.c counter.c -lm -o {threads}")
    };
    place.shell(&format!("{} && {} && cmp 1 4", build(1), build(4)));
}

fn visibility(place: Workplace, target: Target, cc: &str) {
    place.write(
        "plugin.c",
        "int host(void); int replaceable(void) { return 1; } int entry(void) { return host() + replaceable(); }\n",
    );
    place.write(
        "host.c",
        "#include <dlfcn.h>\n#include <stdio.h>\nint host(void) { return 40; } int replaceable(void) { return 2; }\n\
         int main(void) { int (*entry)(void) = dlsym(dlopen(\"./plugin.so\", RTLD_NOW), \"entry\"); printf(\"%d\", entry()); }\n",
    );
    place.shell(&format!(
        "{cc} -O2 -shared -fPIC plugin.c -o plugin.so && {cc} -O2 -rdynamic host.c -ldl"
    ));
    assert_eq!(place.output_of(target, "a.out"), "42");

    let exported = place.shell(&format!(
        "{cc} -shared -fPIC -fvisibility=hidden counter.c shape.c -o a.so && readelf -W --dyn-syms a.so"
    ));
    assert!(exported.contains("counter_add") && !exported.contains("distance"), "{exported}");
}

/// The C library's `backtrace` follows the unwind tables through frames of every kind.
fn unwinding(place: Workplace, target: Target, cc: &str) {
    place.write("frames.c", include_str!("frames.c"));
    for level in ["-O0", "-O2", "-O2 -fno-omit-frame-pointer"] {
        place.shell(&format!("{cc} {level} -rdynamic frames.c -ldl"));
        assert_eq!(
            place.output_of(target, "a.out"),
            "report large dynamic early main\n",
            "{level}"
        );
    }
}

fn common_symbols(place: Workplace, target: Target, cc: &str) {
    place.write("a.c", "int shared; void set(void) { shared = 7; }\n");
    place.write(
        "b.c",
        "#include <stdio.h>\nint shared; void set(void); int main(void) { set(); printf(\"%d\", shared); }\n",
    );
    place.shell(&format!("{cc} -O2 -fcommon -c a.c b.c && {cc} a.o b.o"));
    assert_eq!(place.output_of(target, "a.out"), "7");
    assert_contains(
        &place.attempt(&format!("{cc} -c a.c b.c && {cc} a.o b.o")).failure(1),
        "shared",
    );
}

/// A loop with over a mebibyte of code, which is further than RISC-V's `j` reaches.
fn far_branches(place: Workplace, target: Target, cc: &str) {
    const STEPS: usize = 70_000;
    let body = "total += 100001;\n".repeat(STEPS);
    let main = format!(
        "int main(void) {{ for (int i = 0; i < 3; i++) if (i != 1) {{ {body} }} printf(\"%ld\", total); }}"
    );
    place.write("far.c", &format!("#include <stdio.h>\nvolatile long total;\n{main}\n"));
    place.shell(&format!("{cc} far.c -Wl,--no-relax"));
    assert_eq!(place.output_of(target, "a.out"), (2 * STEPS * 100_001).to_string());
}

fn gdb() {
    let place = Workplace::new();
    place.shell("svc cc -g -c main.c shape.c counter.c && svc cc main.o shape.o counter.o -lm");
    let session = place.shell(
        "gdb -batch -nx -ex 'break counter.c:10' -ex run -ex backtrace -ex next -ex finish -ex next -ex step a.out",
    );
    let landmarks = [
        "counter_add (amount=1) at counter.c:10",
        "in main () at main.c:15",
        "11\t    last = amount;",
        "counter_add (amount=2) at counter.c:",
    ];
    let mut rest = session.as_str();
    for landmark in landmarks {
        let Some((_, after)) = rest.split_once(landmark) else {
            panic!("no `{landmark}` in:\n{session}")
        };
        rest = after;
    }
}
