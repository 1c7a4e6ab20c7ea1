//! Random programs of loops over arrays and structs, through pointers that may overlap. Csmith's
//! programs have few of those, and they are what the optimizer's boldest passes work on.
//!
//! Behaviour is defined by construction: expressions have no effects, arithmetic that could
//! overflow is unsigned, and every subscript is built from trip numbers, which lie between 0 and
//! [`TRIPS`].

use fastrand::Rng;

const KERNELS: usize = 5;
const TRIPS: i32 = 12;
/// How many elements each pointer has after it.
const REACH: i32 = 64;
const NESTING: usize = 3;

const PARAMETERS: &str =
    "u32 *p, u32 *q, u8 *b, double *d, struct cell *c, struct cell v, int n, u64 x";
const LOCALS: &str = "u32 a = x >> 7, local[64] = {1, 2, 3}, few[4] = {a, n, 5};
int k = n;
short h = x;
u8 y = a;
double f = n;
struct cell s = v;
struct pair t = {a, k};";
const RESULT: &str = "return x + 3 * a + 5ul * k + 7 * h + 11 * y + real_bits(f) + cell_bits(s) + t.first + 13ul * t.second \
                      + sum(local, 64) + 17 * few[0] + 19 * few[1] + 23 * few[2] + few[3];";

// In a template, `$` and a letter stand for a random part: see `Writer::part`.

const WORDS: &[&str] = &[
    "a",
    "total",
    "hidden",
    "p[$i]",
    "p[$i]",
    "q[$i]",
    "*p",
    "*q",
    "words[$i]",
    "local[$i]",
    "few[$e & 3]",
    "few[1]",
    "few[2]",
    "grid[$t][$t]",
    "c[$i].word",
    "s.word",
    "t.first",
    "*escaped",
];
const OTHER_INTEGERS: &[&str] = &[
    "x",
    "k",
    "h",
    "y",
    "b[$i]",
    "b[$i]",
    "bytes[$i]",
    "halves[$i]",
    "longs[$i]",
    "c[$i].tag",
    "c[$i].bits",
    "c->low",
    "c->wide",
    "cells[$i].half",
    "s.tag",
    "s.bits",
    "s.wide",
    "v.low",
    "v.half",
    "t.second",
    "((u8 *)p)[$i]",
];
const REAL_PLACES: &[&str] =
    &["f", "f", "d[$i]", "reals[$i]", "left[$t][$t]", "c[$i].real", "s.real"];
const CELLS: &[&str] = &["s", "v", "*c", "c[$i]", "cells[$i]"];
const POINTERS: &[&str] = &["p", "q", "words", "local", "(words + 1)", "(words + 9)", "same(q)"];
const CONSTANTS: &[&str] =
    &["0", "1", "2", "3", "8", "-1", "-7", "100", "255", "0x8000", "INT_MAX", "INT_MIN", "~0u"];
const LEAVES: &[&str] = &["$p", "$p", "$p", "$t", "$k", "n", "peek()"];
const INTEGERS: &[&str] = &[
    "(u32)$e + (u32)$e",
    "(u32)$e - (u32)$e",
    "(u32)$e * (u32)$k",
    "(u64)$e + $e",
    "(u64)$e * $e",
    "(short)$e * (u8)$e - $t",
    "(long)(int)$e * $t",
    "$t * 3 - $t",
    "$e ^ $e",
    "$e & $e",
    "$e | $k",
    "$e >> $t",
    "(u32)$e << ($e & 31)",
    "(int)$e / 8",
    "(int)$e % 7",
    "$e / ($t + 1)",
    "$e % 10u",
    "(signed char)$e",
    "(int)$e",
    "$c",
    "$c ? $e : $e",
    "table[$e & 15]",
    "mix($e, $e)",
    "sum($P, $t)",
    "look(&$w)",
    "b[$t] | b[$t + 1] << 8",
    "b[0] << 16 | b[1] << 8 | b[2] | (u32)b[3] << 24",
];
const REALS: &[&str] =
    &["$r + $r", "$r - $r", "$R * $R", "$r / 4", "-$r", "$c ? $r : $r", "(float)$r", "(double)$e"];
const CONDITIONS: &[&str] = &[
    "$e $< $e", "$e $< $k", "$t $< $t", "$t $< 5", "k $< n", "$e & 1", "$r $< $r", "p == q",
    "$c && $c", "$c || $c", "!$c",
];
const SIMPLE_STATEMENTS: &[&str] = &[
    "$p = $e;",
    "$p = $e;",
    "$p = $p;",
    "$p = $k;",
    "$p += (u64)$e;",
    "$w += $e & 0xffff;",
    "$w ^= $e;",
    "$w++;",
    "a += $w;",
    "x += $e;",
    "beacon += a;",
    "$R = $r;",
    "$R += $r;",
    "f += left[$t][$t] * right[$t][$t];",
    "$C = $C;",
    "s = twist($C, $e);",
    "$C = twist($C, $e);",
    "t = flip(t);",
    "$C = (struct cell){.word = $e, .bits = $e, .real = $r};",
    "bump(&$w);",
    "touch();",
    "keep(&$w);",
    "escaped = &$w;",
    "hooks[$e & 1](&$w);",
    "p = $P;",
    "q = $c ? $P : $P;",
    "memset($P + $t, $e, 4 * $t);",
    "memset(b + $t, 0, 7);",
    "memmove($P + $t, $P + $t, 12);",
    "memmove(b + $t, $P, $t);",
    "memcpy(&a, b + $t, 4);",
    "memcpy(&t, $P + $t, 8);",
    "b[4] = a; b[5] = a >> 8; b[6] = a >> 16; b[7] = a >> 24;",
];
const COMPOUND_STATEMENTS: &[&str] = &[
    "if ($c) $b",
    "if ($c) $b else $b",
    "if ($c && $c && $c) return $e;",
    "switch ($e & 7) {\ncase 0: $b\ncase 1: $b break;\ncase 3: case 4: $b break;\ndefault: $b\n}",
    "switch ($t) {\ncase 1: a = 9; break;\ncase 2: a = 4; break;\ncase 3: a = 77; break;\ncase 5: a = 0; break;\n}",
];
const JUMPS: &[&str] = &["if ($c) continue;", "if ($c && $c) break;"];

const ANY: &[&str] = &["int", "int", "int", "u32", "long", "u64", "u8", "short"];
const SIGNED: &[&str] = &["int", "long", "short"];
const UNSIGNED: &[&str] = &["u32", "u64", "u8"];
/// The types that the counter may have, the loop, and its trip number. `@` is the counter, `T` its
/// type, and `#` the number of trips.
const LOOPS: &[(&[&str], &str, &str)] = &[
    (ANY, "for (@ = 0; @ < #; @++) $b", "@"),
    (ANY, "for (@ = 0; @ < #; @++) $b", "@"),
    (ANY, "for (@ = 0; @ != #; @++) $b", "@"),
    (ANY, "for (@ = 1; @ <= #; @++) $b", "@"),
    (ANY, "for (@ = 0; @ < #; @ += 3) $b", "@"),
    (ANY, "for (@ = #; @ > 0; @--) $b", "@"),
    (ANY, "for (@ = #; @-- > 0;) $b", "@"),
    (ANY, "@ = 0;\ndo $b while (++@ < #);", "@"),
    (ANY, "@ = 0;\nif ($c) goto into_@;\nfor (; @ < #; @++) {\n$b\ninto_@: $b\n}", "@"),
    (SIGNED, "for (@ = #; @ >= 0; @ -= 2) $b", "@"),
    (SIGNED, "for (@ = -#; @ < 0; @++) $b", "(-@)"),
    (UNSIGNED, "for (@ = -5; @ != (T)(# - 5); @++) $b", "(T)(@ + 5)"),
    (&["int"], "for (@ = 0x7fffffff - #; @ < 0x7fffffff; @++) $b", "(0x7fffffff - @)"),
    (
        ANY,
        "@ = 0;\nfor (u32 *from = p, *to = q, *end = p + #; from < end; @++, *to++ += *from++) $b",
        "@",
    ),
    (
        ANY,
        "for (@ = 0; @ < #; @++) {\nf = 0;\nfor (int j = 0; j < n; j++) f += left[$t][j] * right[j][@];\n$R = f;\n}",
        "@",
    ),
];

pub fn program(seed: u64) -> String {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), trips: Vec::new(), counters: 0, depth: 0, nesting: 0 };
    let kernels: String = (0..KERNELS).map(|number| writer.kernel(number)).collect();
    let calls: String = (0..KERNELS).map(|number| writer.calls(number)).collect();
    format!(
        "{}\n{kernels}int main(void) {{\nvolatile int zero = 0;\n{calls}}}\n",
        include_str!("kernels.h")
    )
}

struct Writer {
    rng: Rng,
    /// The trip number of each loop around this place.
    trips: Vec<String>,
    counters: usize,
    /// How many expressions, and how many blocks, are around this place.
    depth: usize,
    nesting: usize,
}

impl Writer {
    fn kernel(&mut self, number: usize) -> String {
        let qualifier = self.pick(&["", "static ", "__attribute__((noinline)) static "]);
        let (before, after) = (self.block(), self.block());
        let call = match number.checked_sub(1) {
            Some(earlier) if self.rng.bool() => self.fill(&format!(
                "x += kernel{earlier}($P, $P, b, d, c, $C, $t, x);\nescaped = &total;"
            )),
            _ => String::new(),
        };
        format!(
            "{qualifier}u64 kernel{number}({PARAMETERS}) {{\n{LOCALS}\n{before}\n{call}\n{after}\n{RESULT}\n}}\n\n"
        )
    }

    fn calls(&mut self, number: usize) -> String {
        let count = self.rng.usize(1..5);
        let call = |_| {
            let [p, q, b, d, c] = [(); 5].map(|()| self.rng.u8(0..4));
            let bytes = self.pick(&["bytes", "(u8 *)words"]);
            let (n, x) = (self.rng.i32(0..=TRIPS), self.rng.u32(..));
            let unknown = self.pick(&["", " + zero"]);
            let pointers = format!(
                "words + {p}{unknown}, words + {q}, {bytes} + {b}, reals + {d}, cells + {c}"
            );
            format!(
                "fill({x});\nreport(\"{number}\", kernel{number}({pointers}, cells[7], {n}{unknown}, {x}));\n"
            )
        };
        (0..count).map(call).collect()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.rng.choice(choices).unwrap()
    }

    fn fill(&mut self, template: &str) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &self.part(letter);
            text += rest;
        }
        text
    }

    fn one_of(&mut self, templates: &[&str]) -> String {
        let template = self.pick(templates);
        self.fill(template)
    }

    fn part(&mut self, letter: &str) -> String {
        match letter {
            "b" => self.block(),
            "c" => self.expression(CONDITIONS, &["$p $< $k", "$t $< $t"]),
            "e" => self.expression(INTEGERS, LEAVES),
            "r" => self.expression(REALS, &["$R", "$R", "0.1", "-0.0"]),
            "i" => self.subscript(),
            "t" => self.trip(),
            "k" => format!("({})", self.pick(CONSTANTS)),
            "<" => self.pick(&["<", "<=", ">", ">=", "==", "!="]).into(),
            "p" if self.rng.bool() => self.one_of(OTHER_INTEGERS),
            "p" | "w" => format!("({})", self.one_of(WORDS)),
            "R" => self.one_of(REAL_PLACES),
            "C" => self.one_of(CELLS),
            "P" => self.one_of(POINTERS),
            _ => panic!("no part is called ${letter}"),
        }
    }

    fn expression(&mut self, operations: &[&str], leaves: &[&str]) -> String {
        self.depth += 1;
        let templates = if self.rng.usize(0..4) < self.depth { leaves } else { operations };
        let text = self.one_of(templates);
        self.depth -= 1;
        format!("({text})")
    }

    /// A number from 0 to [`TRIPS`].
    fn trip(&mut self) -> String {
        match self.rng.choice(&self.trips) {
            Some(trip) if self.rng.u8(0..6) > 0 => trip.clone(),
            _ if self.rng.bool() => "n".into(),
            _ => self.rng.i32(0..=TRIPS).to_string(),
        }
    }

    /// A sum below [`REACH`]. Its constant comes first, so that no partial sum is negative.
    fn subscript(&mut self) -> String {
        let factors = self.pick(&[
            &[1][..],
            &[1],
            &[1],
            &[2],
            &[-1],
            &[-3],
            &[1, 1],
            &[4, 1],
            &[2, -1],
            &[-1, -1],
        ]);
        let least: i32 = factors.iter().map(|factor| -TRIPS * factor.min(&0)).sum();
        let span: i32 = factors.iter().map(|factor: &i32| TRIPS * factor.abs()).sum();
        let start = least + self.rng.i32(0..(REACH - span).min(3));
        let mut sum = start.to_string();
        for &factor in factors {
            let sign = if factor < 0 { '-' } else { '+' };
            sum += &format!(" {sign} {} * {}", factor.abs(), self.trip());
        }
        sum
    }

    fn block(&mut self) -> String {
        self.nesting += 1;
        let statements: Vec<String> = (0..self.rng.usize(1..4)).map(|_| self.statement()).collect();
        self.nesting -= 1;
        format!("{{\n{}\n}}", statements.join("\n"))
    }

    fn statement(&mut self) -> String {
        let may_nest = self.nesting <= NESTING;
        match self.rng.usize(0..4 + 3 * self.nesting) {
            0..3 if may_nest => self.counted_loop(),
            3 if may_nest => self.one_of(COMPOUND_STATEMENTS),
            4 if !self.trips.is_empty() && self.rng.bool() => self.one_of(JUMPS),
            _ => self.one_of(SIMPLE_STATEMENTS),
        }
    }

    fn counted_loop(&mut self) -> String {
        let (types, template, trip) = self.pick(LOOPS);
        self.counters += 1;
        let (ty, counter, count) =
            (self.pick(types), format!("i{}", self.counters), format!("(int){}", self.trip()));
        let named = |text: &str| text.replace('T', ty).replace('@', &counter).replace('#', &count);
        self.trips.push(named(trip));
        let text = self.fill(&named(template));
        self.trips.pop();
        let after = self.pick(&["", "x += @;\n"]);
        format!("{{\n{ty} {counter};\n{text}\n{}}}", named(after))
    }
}
