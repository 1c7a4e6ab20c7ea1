//! Random operations on vector types, of every size and lane.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 60;
/// Each lane's name, size and type. The unsigned ones come first, then the signed ones, then the floats.
const LANES: [(&str, usize, &str); 10] = [
    ("u8", 1, "unsigned char"),
    ("u16", 2, "unsigned short"),
    ("u32", 4, "unsigned"),
    ("u64", 8, "unsigned long"),
    ("i8", 1, "signed char"),
    ("i16", 2, "short"),
    ("i32", 4, "int"),
    ("i64", 8, "long"),
    ("f32", 4, "float"),
    ("f64", 8, "double"),
];

const PRELUDE: &str = r#"#include <stdio.h>
#include <string.h>
static unsigned long seed = 88172645463325252, hash;
static unsigned long next(void) { seed ^= seed << 13; seed ^= seed >> 7; return seed ^= seed << 17; }
__attribute__((noinline)) static void absorb(const void *bytes, int size) {
    for (int at = 0; at < size; at++) hash = (hash ^ ((const unsigned char *)bytes)[at]) * 0x100000001b3;
}
#define LANES(v) (int)(sizeof v / sizeof v[0])
#define FILL_INTEGERS(v) for (int at = 0; at < LANES(v); at++) v[at] = next() % 4 ? next() : next() % 3 - 1
#define FILL_FLOATS(v) for (int at = 0; at < LANES(v); at++) v[at] = (long)next() % 800 / 8.0
"#;

#[derive(Clone, Copy)]
struct Vector {
    lane: usize,
    count: usize,
}

impl Vector {
    fn name(self) -> String {
        format!("{}x{}", LANES[self.lane].0, self.count)
    }

    fn bytes(self) -> usize {
        LANES[self.lane].1 * self.count
    }

    fn is_float(self) -> bool {
        self.lane >= 8
    }

    /// The unsigned integers of the same lanes, whose arithmetic wraps.
    fn unsigned(self) -> Vector {
        Vector { lane: LANES[self.lane].1.ilog2() as usize, ..self }
    }
}

pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = PRELUDE.to_owned();
    for (name, size, ty) in LANES {
        for count in (0..8).map(|power| 1 << power) {
            writeln!(
                text,
                "typedef {ty} {name}x{count} __attribute__((vector_size({})));",
                size * count
            )
            .unwrap();
        }
    }
    text += &crowded(&mut rng);
    let mut main = "int main(void) {\n    crowded();\n".to_owned();
    for number in 0..FUNCTIONS {
        let lane = rng.usize(..LANES.len());
        let vector = Vector {
            lane,
            count: rng.choice([8, 16, 16, 16, 32, 32, 32, 64, 64]).unwrap() / LANES[lane].1,
        };
        let (ty, fill) =
            (vector.name(), if vector.is_float() { "FILL_FLOATS" } else { "FILL_INTEGERS" });
        writeln!(text, "__attribute__((noinline)) {ty} f{number}({ty} a, int n, {ty} b) {{")
            .unwrap();
        for _ in 0..rng.usize(1..4) {
            let statement = statement(&mut rng, vector);
            let repeated = if rng.usize(..6) == 0 && !vector.is_float() {
                "for (int i = 0; i < n % 3; i++) "
            } else {
                ""
            };
            writeln!(text, "    {repeated}{statement}").unwrap();
        }
        text += "    return a;\n}\n";
        let call = format!(
            "{ty} a, b; {fill}(a); {fill}(b); a = f{number}(a, next() % 8, b); absorb(&a, sizeof a);"
        );
        writeln!(main, "    for (int round = 0; round < 12; round++) {{ {call} }}").unwrap();
        writeln!(main, "    printf(\"f{number} %016lx\\n\", hash), hash = 0;").unwrap();
    }
    text + &main + "}\n"
}

fn statement(rng: &mut Rng, vector: Vector) -> String {
    let (ty, unsigned, bits) = (vector.name(), vector.unsigned().name(), 8 * LANES[vector.lane].1);
    let (one, other, count) =
        (rng.usize(..vector.count), rng.usize(..vector.count), rng.usize(1..bits));
    let comparison = rng.choice(["==", "!=", "<", "<=", ">", ">="]).unwrap();
    match (rng.usize(..14), vector.is_float()) {
        (0..4, _) => shuffle(rng, vector),
        (4, _) => format!("a[{one}] = b[{other}], b[{other}] = n;"),
        (5, _) => format!(
            "{{ {unsigned} m = ({unsigned})(a {comparison} b); a = ({ty})(m & ({unsigned})b | ~m & ({unsigned})({ty}){{3, n}}); }}"
        ),
        (6 | 7, _) => conversion(rng, vector),
        (8, true) => "a = -a;".into(),
        (9, true) => "a = a / (b * b + 1);".into(),
        (_, true) => format!(
            "a = a {} {};",
            rng.choice(["+", "-"]).unwrap(),
            rng.choice(["b", "b * 0.5f", "b[0]"]).unwrap()
        ),
        (8, _) => format!("a = a {} ((b & 15) + 2);", rng.choice(["/", "%"]).unwrap()),
        (9, _) => {
            format!("a = ({ty})(({unsigned})a << {count} | ({unsigned})a >> {});", bits - count)
        }
        (10 | 11, _) => {
            let count = rng
                .choice([count.to_string(), "n".into(), format!("({ty})(b & {})", bits - 1)])
                .unwrap();
            if rng.bool() {
                format!("a = a >> {count};")
            } else {
                format!("a = ({ty})(({unsigned})a << {});", count.replace(&ty, &unsigned))
            }
        }
        _ => {
            let (op, right) = (
                rng.choice(["+", "-", "*", "*", "^", "&~"]).unwrap(),
                rng.choice(["b", "b", "(b + 0 * a)"]).unwrap(),
            );
            format!("a = ({ty})(({unsigned})a {op} ({unsigned}){right});")
        }
    }
}

/// Mostly one of the patterns that processors have instructions for, or nearly.
fn shuffle(rng: &mut Rng, vector: Vector) -> String {
    let (ty, count) = (vector.name(), vector.count);
    let block = (16 / LANES[vector.lane].1).min(count);
    let result = Vector {
        count: if rng.usize(..4) == 0 {
            rng.choice([count.div_ceil(2), 2 * count]).unwrap()
        } else {
            count
        },
        ..vector
    };
    let (pattern, amount, half) = (rng.usize(..10), rng.usize(..count), rng.usize(..2));
    let within: Vec<usize> =
        (0..block).map(|_| rng.usize(..block) + count * half * rng.usize(..2)).collect();
    let group = 1 << rng.usize(..=count.ilog2() as usize);
    let groups: Vec<usize> =
        (0..2 * count).map(|_| rng.usize(..(1 + half) * count / group)).collect();
    let mut indices = Vec::new();
    for at in 0..result.count {
        let start = at / block * block;
        let index = match pattern {
            0 => rng.usize(..2 * count),
            1 => start + at % block / 2 + half * block / 2 + at % 2 * count,
            2 => at + amount,
            3 => 2 * at + half,
            4 => at + count * rng.usize(..2),
            5 => amount * half,
            6 => 2 * count - 1 - at % count,
            7 => start + within[at % block],
            _ => groups[at / group] * group + at % group,
        };
        indices.push((index % (2 * count)).to_string());
    }
    let second = rng.choice(["b".into(), "b".into(), "a".into(), format!("({ty}){{0}}")]).unwrap();
    let shuffled = format!("__builtin_shufflevector(a, {second}, {})", indices.join(", "));
    if result.count == count {
        return format!("a = {shuffled};");
    }
    format!("{{ {} other = {shuffled}; absorb(&other, sizeof other); }}", result.name())
}

fn conversion(rng: &mut Rng, vector: Vector) -> String {
    let result = Vector { lane: rng.usize(..LANES.len()), ..vector };
    // A float must fit the integer that it becomes.
    let source = match (vector.is_float(), result.lane) {
        (true, ..4) => "b * b / 64",
        (true, _) => "b",
        _ => "a",
    };
    if result.bytes() > 128 {
        return "a = b;".into();
    }
    format!(
        "{{ {0} other = __builtin_convertvector({source}, {0}); absorb(&other, sizeof other); }}",
        result.name()
    )
}

/// A loop that keeps more wide vectors alive than there are registers. A few of its operations are
/// narrow or scalar, and cannot name all of those.
fn crowded(rng: &mut Rng) -> String {
    let count = rng.usize(16..36);
    let mut text = "__attribute__((noinline)) static void crowded(void) {\n".to_owned();
    text += "    static u32x16 saved[36];\n    static u32x4 narrow;\n    double scalar = 1;\n";
    for number in 0..count {
        writeln!(text, "    FILL_INTEGERS(saved[{number}]);").unwrap();
    }
    for number in 0..count {
        writeln!(text, "    u32x16 v{number} = saved[{number}];").unwrap();
    }
    text += "    for (int trip = next() % 4; trip < 6; trip++) {\n";
    for _ in 0..300 {
        let [a, b, c] = [(); 3].map(|()| format!("v{}", rng.usize(..count)));
        let statement = match rng.u32(..150) {
            0 => format!("scalar = scalar * 0.5 + {a}[{}]", rng.u32(..16)),
            1 => format!("narrow += (u32x4){{{a}[0], {a}[1], {a}[2], {a}[3]}}"),
            2 => format!("{a} += trip"),
            3 => format!("if (trip & 1) {a} = (u32x16){{0}}"),
            4 => "if (trip == 4) next(), absorb(&scalar, 8)".to_owned(),
            5..40 => format!("{a} = {a} << 7 | {a} >> 25"),
            40..90 => format!("{a} += {b} ^ {c}"),
            _ => format!("{a} -= {b} & ~{c}"),
        };
        writeln!(text, "        {statement};").unwrap();
    }
    text += "    }\n";
    for number in 0..count {
        writeln!(text, "    saved[{number}] = v{number};").unwrap();
    }
    text + "    absorb(saved, sizeof saved), absorb(&narrow, 16), absorb(&scalar, 8);\n}\n"
}
