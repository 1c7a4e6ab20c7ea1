//! Random C types, and values of them.

use std::fmt::Write;

use fastrand::Rng;

const SCALARS: &[&str] = &[
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "void *",
    "float",
    "float",
    "float",
    "double",
    "double",
    "double",
    "long double",
    "__int128",
    "float _Complex",
    "double _Complex",
    "long double _Complex",
];
/// Each with its element type and length.
#[rustfmt::skip]
const VECTORS: &[(&str, usize)] = &[
    ("float", 1), ("float", 2), ("float", 4), ("double", 1), ("double", 2), ("long double", 1),
    ("char", 1), ("char", 2), ("char", 4), ("char", 8), ("short", 1), ("short", 2), ("short", 8),
    ("int", 1), ("int", 2), ("long", 1), ("long", 2), ("__int128", 1),
    ("float", 8), ("double", 4), ("int", 8), ("double", 8),
];
const BIT_FIELDS: &[(&str, u32)] =
    &[("unsigned char", 8), ("short", 16), ("int", 32), ("unsigned", 32), ("long", 64)];

/// A scalar within a value.
#[derive(Clone)]
pub struct Member {
    /// What follows the value's name to get to it.
    pub path: String,
    scalar: &'static str,
    bits: Option<u32>,
}

#[derive(Clone)]
pub struct Type {
    pub name: String,
    /// For a union, those of one alternative.
    pub members: Vec<Member>,
}

impl Type {
    fn scalar(scalar: &'static str) -> Type {
        Type {
            name: scalar.to_owned(),
            members: vec![Member { path: String::new(), scalar, bits: None }],
        }
    }

    /// Whether it passes through `...` unchanged. On RISC-V, gcc disagrees with itself about
    /// aligned empty types.
    pub fn survives_promotion(&self) -> bool {
        !self.members.is_empty()
            && !matches!(
                &*self.name,
                "_Bool" | "signed char" | "unsigned char" | "short" | "unsigned short" | "float"
            )
    }

    fn members_at(&self, prefix: String) -> impl Iterator<Item = Member> {
        self.members.iter().map(move |member| Member {
            path: format!("{prefix}{}", member.path),
            ..member.clone()
        })
    }
}

impl Member {
    /// A constant that fills the member.
    pub fn literal(&self, rng: &mut Rng) -> String {
        let scalar = self.scalar;
        let fraction = |rng: &mut Rng| format!("{}.0L / 7", rng.i32(..));
        match (scalar, self.bits) {
            (_, Some(bits)) if scalar.starts_with("unsigned") => {
                format!("{}u", rng.u64(..) >> (64 - bits))
            }
            (_, Some(bits)) => format!("{}L", (rng.i64(..) | 1) >> (64 - bits)),
            ("_Bool", _) => u8::from(rng.bool()).to_string(),
            ("__int128", _) => format!("((__int128){}L << 64 | {}uL)", rng.i64(0..), rng.u64(..)),
            _ if scalar.ends_with("_Complex") => {
                format!("({scalar})({} + {}.0i)", fraction(rng), rng.i16(1..))
            }
            ("float" | "double" | "long double", _) => format!("({scalar})({})", fraction(rng)),
            _ => format!("({scalar}){}uL", rng.u64(..)),
        }
    }
}

/// Makes types, and collects their definitions.
#[derive(Default)]
pub struct Types {
    pub definitions: String,
    count: usize,
    wide_vectors: usize,
    /// Whether to leave out the vector of one `long double`, which gcc cannot pass on AArch64.
    pub avoids_quad_vectors: bool,
    /// How many unions hold a vector of over 16 bytes. gcc crashes on `va_arg` of one.
    pub wide_unions: usize,
}

impl Types {
    pub fn any(&mut self, rng: &mut Rng, depth: u32) -> Type {
        match rng.u32(0..20) {
            0 => self.vector(rng, depth),
            1..13 if depth == 0 => self.aggregate(rng, depth),
            1..6 if depth < 3 => self.aggregate(rng, depth),
            // Small members leave room for more of them within two registers.
            _ if depth > 0 && rng.bool() => Type::scalar(
                ["signed char", "short", "int", "float", "float", "double"][rng.usize(..6)],
            ),
            _ => Type::scalar(SCALARS[rng.usize(..SCALARS.len())]),
        }
    }

    fn define(&mut self, definition: &str, members: Vec<Member>) -> Type {
        self.count += 1;
        let name = format!("T{}", self.count);
        writeln!(self.definitions, "typedef {definition} {name};").unwrap();
        Type { name, members }
    }

    fn vector(&mut self, rng: &mut Rng, depth: u32) -> Type {
        let (element, length) = match VECTORS[rng.usize(..VECTORS.len())] {
            // On x86-64, gcc passes only half of a struct that holds such a vector.
            ("__int128", _) if depth > 0 => ("long", 2),
            ("long double", _) if self.avoids_quad_vectors => ("double", 2),
            chosen => chosen,
        };
        self.wide_vectors +=
            usize::from(matches!((element, length), ("float" | "int", 8) | ("double", 4..)));
        let members = (0..length)
            .map(|at| Member { path: format!("[{at}]"), scalar: element, bits: None })
            .collect();
        self.define(
            &format!("{element} __attribute__((vector_size({length} * sizeof({element}))))"),
            members,
        )
    }

    fn aggregate(&mut self, rng: &mut Rng, depth: u32) -> Type {
        let count = [0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 4, 6][rng.usize(..15)];
        let wide_before = self.wide_vectors;
        let (mut declarations, mut members): (Vec<_>, Vec<_>) =
            (0..count).map(|at| self.field(rng, depth, at)).unzip();
        let is_union = rng.u32(0..5) == 0;
        self.wide_unions += usize::from(is_union && self.wide_vectors > wide_before);
        if is_union && count > 0 {
            members = vec![members.swap_remove(rng.usize(..count))];
        }
        let members = members.concat();
        if !is_union && depth == 0 && !members.is_empty() && rng.u32(0..12) == 0 {
            declarations.push(format!("{} flexible[];", ["char", "float", "long"][rng.usize(..3)]));
        }
        let attribute = match rng.u32(0..24) {
            0..4 => "__attribute__((packed))",
            4 => "__attribute__((aligned(16)))",
            5 if depth == 0 => "__attribute__((aligned(32)))",
            6 if depth == 0 => "__attribute__((aligned(64)))",
            7 => "__attribute__((packed, aligned(4)))",
            _ => "",
        };
        let keyword = if is_union { "union" } else { "struct" };
        let is_pragma_packed = rng.u32(0..16) == 0;
        if is_pragma_packed {
            writeln!(self.definitions, "#pragma pack(push, {})", 1 << rng.u32(0..3)).unwrap();
        }
        let body = declarations.join(" ");
        let ty = self.define(&format!("{keyword} {attribute} {{ {body} }}"), members);
        if is_pragma_packed {
            writeln!(self.definitions, "#pragma pack(pop)").unwrap();
        }
        if depth == 0 && rng.u32(0..12) == 0 {
            let align = [2, 16, 16, 32][rng.usize(..4)];
            return self
                .define(&format!("{} __attribute__((aligned({align})))", ty.name), ty.members);
        }
        ty
    }

    fn field(&mut self, rng: &mut Rng, depth: u32, number: usize) -> (String, Vec<Member>) {
        let name = format!("m{number}");
        let (scalar, most) = BIT_FIELDS[rng.usize(..BIT_FIELDS.len())];
        // A bit-field as wide as some integer type is a case of its own.
        let bits = if rng.bool() { rng.u32(1..=most) } else { most.min(8 << rng.u32(0..4)) };
        match rng.u32(0..24) {
            0..3 => {
                let member = Member { path: format!(".{name}"), scalar, bits: Some(bits) };
                (format!("{scalar} {name} : {bits};"), vec![member])
            }
            3 => (format!("{scalar} : {};", if rng.bool() { 0 } else { bits }), Vec::new()),
            4..8 => {
                let (element, length) = (self.any(rng, depth + 1), rng.usize(0..4));
                let members = (0..length)
                    .flat_map(|at| element.members_at(format!(".{name}[{at}]")))
                    .collect();
                (format!("{} {name}[{length}];", element.name), members)
            }
            _ => {
                let ty = self.any(rng, depth + 1);
                let attribute = match rng.u32(0..24) {
                    0 => "__attribute__((packed))",
                    1 => "__attribute__((aligned(8)))",
                    _ => "",
                };
                let members = ty.members_at(format!(".{name}")).collect();
                (format!("{} {name} {attribute};", ty.name), members)
            }
        }
    }
}
