//! Random nests of loops with sums, invariant tests and runs of neighbouring stores, on arrays that may
//! overlap.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 24;

/// Every size from 0 to 13 is tried, so that each number of trips is left over. The sign of a NaN
/// differs between machines, so all count as one.
const PRELUDE: &str = r#"#include <stdio.h>
#define PARAMETERS(T) T *out, const T *a, const T *b, int n, int m, int flag
#define TRY(T, function) for (int n = 0, seed = 1; n < 14; n++) for (int way = 0; way < 6; way++) { \
    static T pool[1500]; \
    for (int at = 0; at < 1500; at++) pool[at] = (seed = (seed * 75 + 74) % 65537) % 9; \
    int near = way < 3 ? 500 : seed % 12; \
    absorb(function(pool + 20 + near, pool + 24, pool + (way % 2 ? 1000 : 27), n, (n * 5 + way) % 14, way % 3)); \
    for (int at = 0; at < 1000; at++) absorb(pool[at]); \
}
static unsigned long hash;
static void absorb(double value) {
    union { double value; unsigned long bits; } both = {value};
    hash = (hash ^ (value == value ? both.bits : 1)) * 0x100000001b3;
    hash ^= hash >> 32;
}
"#;

pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut text, mut main) = (PRELUDE.to_owned(), "int main(void) {\n".to_owned());
    for number in 0..FUNCTIONS {
        let (ty, body) = match number % 3 {
            0 => (pick(&mut rng, &["float", "double"]), sums(&mut rng)),
            1 => (pick(&mut rng, &["float", "double", "unsigned"]), neighbours(&mut rng)),
            _ => ("unsigned", invariant_tests(&mut rng)),
        };
        writeln!(text, "__attribute__((noinline)) static {ty} f{number}(PARAMETERS({ty})) {{")
            .unwrap();
        writeln!(text, "    typedef {ty} T;\n    T last = 1;\n{body}    return last;\n}}").unwrap();
        writeln!(main, "    TRY({ty}, f{number})\n    printf(\"f{number} %lx\\n\", hash);")
            .unwrap();
    }
    text + &main + "}\n"
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn sums(rng: &mut Rng) -> String {
    let places =
        ["j", "i", "i * 14 + j", "j * 14 + i", "j * 14 + i + 1", "i + j", "i * m + j", "j * n + i"];
    let (one, other) = (pick(rng, &places), pick(rng, &places));
    let start = pick(rng, &["0", "0", "a[i]", "out[i]", "i", "last", "older"]);
    let second = pick(rng, &["", "", "t -= b[j];", "t += s;"]);
    let bound = pick(rng, &["m", "m", "11", "i"]);
    let stored = pick(rng, &["i", "2 * i", "13 - i", "0"]);
    let after =
        pick(rng, &["", "last = s;", "last += t;", "older = last * 2; last = s;", "older += 1;"]);
    format!(
        "    T older = 2;
    for (int i = 0; i < n; i++) {{
        T s = {start}, t = 0;
        for (int j = 0; j < {bound}; j++) {{ s += a[{one}] * b[{other}]; {second} }}
        out[{stored}] = s + t;
        {after}
    }}
    last += older;\n"
    )
}

/// Two runs of stores that share their products, in lanes that may be swapped, repeated or subtracted.
fn neighbours(rng: &mut Rng) -> String {
    let width = 2 << rng.usize(..3);
    let mut text = "    for (int i = 0; i < n; i++) {\n".to_owned();
    let orders: [fn(usize) -> usize; 4] = [|at| at, |at| at ^ 1, |_| 0, |_| 1];
    let [p, q, r, s] = [(); 4].map(|()| orders[rng.usize(..orders.len())]);
    let signs = [pick(rng, &["+", "-"]), pick(rng, &["+", "-"])];
    let element = |array: &str, lane: usize| format!("{array}[{width} * i + {lane}]");
    for at in 0..width {
        let first = format!("{} * {}", element("a", p(at)), element("b", q(at)));
        let second = format!("{} * {}", element("a", r(at)), element("b", s(at)));
        writeln!(text, "        T v{at} = {first} {} {second};", signs[at % 2]).unwrap();
    }
    for run in [0, 120] {
        let (source, sign) = (pick(rng, &["a", "b", "out"]), pick(rng, &["+", "-"]));
        for at in 0..width {
            writeln!(text, "        T w{run}_{at} = {} {sign} v{at};", element(source, at))
                .unwrap();
        }
        let mut lanes: Vec<usize> = (0..width).collect();
        rng.shuffle(&mut lanes);
        for at in lanes {
            writeln!(text, "        {} = w{run}_{at};", element("out", run + at)).unwrap();
        }
    }
    text + pick(rng, &["    }\n", "    last += v1; }\n"])
}

fn invariant_tests(rng: &mut Rng) -> String {
    let mut statement = |choices: &[&'static str]| {
        let test = pick(rng, &["flag", "flag > 1", "m > 4", "flag == m", "a[0] > 3", "i & 1"]);
        format!("if ({test}) {}", pick(rng, choices))
    };
    let outer = [
        "last += b[i];",
        "continue;",
        "out[i] = last; else last++;",
        "if (flag) last += m / flag;",
    ];
    let inner = [
        "out[i + j] += a[j];",
        "last = last * 3 + j; else out[j] ^= last;",
        "break;",
        "return last;",
    ];
    format!(
        "    for (int i = 0; i < n; i++) {{
        {}
        for (int j = 0; j < m; j++) {{
            last += 100 / m;
            {}
            {}
        }}
        {}
    }}\n",
        statement(&outer),
        statement(&inner),
        statement(&inner),
        statement(&outer),
    )
}
