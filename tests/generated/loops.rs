//! Random loops of the kinds that the vectorizer takes: lanes of mixed widths, conditions, reductions
//! and groups of stores. Each runs with many counts, at odd addresses and on arrays that overlap.
//!
//! Arithmetic that could overflow is unsigned, and floats hold small numbers, so behaviour is defined.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 24;

const INTEGERS: &[&str] = &["u8", "i8", "u16", "short", "u32", "int", "int", "u64", "long"];
const REALS: &[&str] = &["float", "double"];

// In a template, `$` and a letter stand for a random part: see `Writer::part`.

const INTEGER_LEAVES: &[&str] = &["a[$i]", "a[$i]", "b[$i]", "b[$i]", "out[$i]", "k", "i", "$k"];
const INTEGER_OPERATIONS: &[&str] = &[
    "(u32)$e + $u",
    "(u32)$e - $u",
    "(u64)$e + $u",
    "$u * $u",
    "(u32)$e * $k",
    "(u64)$e * $k",
    "(long)(int)$e * (int)$e",
    "(short)$e * (short)$e",
    "(u8)$e * (u8)$e >> $s",
    "((u8)$e + (u8)$e + 1) >> 1",
    "$e & $e",
    "$e | $e",
    "$e ^ $e",
    "~$e",
    "$e >> $s",
    "(u32)$e << $s",
    "(u32)$e >> (k & 31)",
    "(u32)$e << ($e & 31)",
    "ROTATE((u32)$e, 7)",
    "($t)$e",
    "($t)$e",
    "(int)$e / 8",
    "(u16)$e / 255",
    "(int)$e % 7",
    "abs((short)$e - (u8)$e)",
    "MIN($e, $e)",
    "MAX(($t)$e, ($t)$e)",
    "MIN(MAX((int)$e, 0), 255)",
    "$e $< $e",
    "$e $< $e ? $e : $e",
    "(int)((short)$e * 0.75f)",
    "(int)((int)$e * 0.5)",
];
const REAL_LEAVES: &[&str] = &["a[$i]", "a[$i]", "b[$i]", "b[$i]", "(float)k", "i", "0.3f", "1.5"];
const REAL_OPERATIONS: &[&str] = &[
    "$e + $e",
    "$e - $e",
    "(float)$e * $e",
    "$e / 3.0f",
    "-$e",
    "(float)$e",
    "__builtin_fabs($e)",
    "MIN($e, $e)",
    "$e $< $e ? $e : $e",
];
const STATEMENTS: &[&str] = &[
    "out[$i] = $e;",
    "out[$i] = $e;",
    "out[$i] = $e;",
    "if ($e $< $e) out[i] = $e; else out[i] = $e;",
    "if ($e $< $e) out[$i] = $e;",
    "total += $w;",
    "if ($e $< $e) total += $w;",
    "count += $e $< $e;",
    "{ T value = $e; if (value > most) most = value; }",
    "{ T value = $e; most = MIN(most, value); }",
    "last = $e;",
];
const INTEGER_STATEMENTS: &[&str] = &["total ^= $e;", "total |= $e;", "out[i] ^= $e;"];
/// In each, `i` stays between 0 and `n`.
const LOOPS: &[&str] = &[
    "for (int i = 0; i < n; i++)",
    "for (int i = 0; i < n; i++)",
    "for (long i = 0; i != n; i++)",
    "for (u32 i = 1; i <= n; i++)",
    "for (u64 i = 0; i < n; i++)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (int i = 0; i < n; i += 2)",
    "for (u8 i = 0; i < (u8)n; i++)",
    "for (int i = 0; i < 4; i++)",
    "for (int i = 0; i < 8; i++)",
    "for (int i = 0; i < 16; i++)",
    "for (int i = 0; i < 43; i++)",
];

const PRELUDE: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define ROTATE(x, by) ((x) << (by) | (x) >> (32 - (by)))
enum { ROOM = 240 };
static u64 seed = 1, hash;

static u64 next(void) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return seed ^ seed >> 29;
}

static void absorb(const void *data, size_t size) {
    for (const u8 *byte = data; size--; byte++)
        hash = (hash ^ *byte) * 1099511628211;
}

/* Where the types agree and `restrict` does not forbid it, `a` may lie on either side of `out`. */
#define TRY(function, T, A, B, value, near) { \
    static T outs[ROOM]; \
    static A as[ROOM]; \
    static B bs[ROOM]; \
    for (int n = 0; n < 150; n += 1 + n / 6) { \
        for (int at = 0; at < ROOM; at++) \
            outs[at] = value, as[at] = value, bs[at] = value; \
        T *out = outs + 40 + next() % 4; \
        A *a = near && next() % 3 ? (A *)out + (int)(next() % 67 - 33) / (1 + n % 8) : as + next() % 4; \
        function(out, a, bs + next() % 4, n, n * 37 - 900); \
        absorb(outs, sizeof outs); \
    } \
    printf(#function " %lx\n", hash); \
}
"#;

pub fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), is_real: false, depth: 0 };
    let (mut text, mut calls) = (PRELUDE.to_owned(), String::new());
    for number in 0..FUNCTIONS {
        let (function, call) = writer.function(number);
        text += &function;
        calls += &call;
    }
    format!("{text}\nint main(void) {{\n{calls}}}\n")
}

struct Writer {
    rng: Rng,
    is_real: bool,
    depth: usize,
}

impl Writer {
    /// A function, and the statement that tries it.
    fn function(&mut self, number: usize) -> (String, String) {
        self.is_real = self.rng.u8(0..4) == 0;
        let types = if self.is_real { REALS } else { INTEGERS };
        let out = self.pick(types);
        let [a, b] = [(); 2].map(|()| if self.rng.bool() { out } else { self.pick(types) });
        let restrict = self.pick(&["", "", "restrict "]);
        let total =
            self.pick(if self.is_real { REALS } else { &["u8", "u16", "u32", "u32", "u64"] });
        let mut text = format!(
            "\n__attribute__((noinline))\n\
             void f{number}({out} *{restrict}out, const {a} *a, const {b} *b, int n, int k) {{\n\
             typedef {out} T;\n{total} total = 5;\nT most = 3, last = 0;\nint count = 0;\n{} {{\n",
            self.pick(LOOPS)
        );
        for _ in 0..self.pick(&[1, 1, 2, 3]) {
            let has_bits = !self.is_real && self.rng.u8(0..6) == 0;
            let statement = self.one_of(if has_bits { INTEGER_STATEMENTS } else { STATEMENTS });
            writeln!(text, "{statement}").unwrap();
        }
        text += "}\n";
        for name in ["total", "most", "last", "count"] {
            writeln!(text, "{{ __auto_type copy = {name}; absorb(&copy, sizeof copy); }}").unwrap();
        }
        let value = if self.is_real {
            "(int)(next() % 200 - 100) / 7.0"
        } else {
            "next() >> (at & 7) * (n & 8)"
        };
        // A float that fed on earlier results could grow without bound, and NaNs differ between targets.
        let near = if a == out && restrict.is_empty() && !self.is_real { 1 } else { 0 };
        (text + "}\n", format!("TRY(f{number}, {out}, {a}, {b}, {value}, {near})\n"))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.rng.choice(choices).unwrap()
    }

    fn one_of(&mut self, templates: &[&str]) -> String {
        let mut pieces = self.pick(templates).split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &self.part(letter);
            text += rest;
        }
        text
    }

    fn part(&mut self, letter: &str) -> String {
        match letter {
            "e" => self.expression(),
            "u" => format!("(u32){}", self.expression()),
            "w" if self.is_real => self.expression(),
            "w" => format!("(u64){}", self.expression()),
            "i" => self.pick(&["i", "i", "i", "i", "i", "i + 1", "i + 5", "160 - i"]).into(),
            "k" => self.pick(&["1u", "2u", "3u", "7u", "10u", "255u", "0x8000u", "-3u"]).into(),
            "s" => self.rng.u8(1..12).to_string(),
            "t" => self.pick(INTEGERS).into(),
            "<" => self.pick(&["<", "<=", ">", ">=", "==", "!="]).into(),
            _ => panic!("no part is called ${letter}"),
        }
    }

    fn expression(&mut self) -> String {
        self.depth += 1;
        let templates = match (self.is_real, self.rng.usize(0..3) < self.depth) {
            (false, true) => INTEGER_LEAVES,
            (false, false) => INTEGER_OPERATIONS,
            (true, true) => REAL_LEAVES,
            (true, false) => REAL_OPERATIONS,
        };
        let text = self.one_of(templates);
        self.depth -= 1;
        format!("({text})")
    }
}
