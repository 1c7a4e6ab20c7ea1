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
const VECTORS: &[(&str, usize)] =
    &[("float", 2), ("int", 2), ("float", 4), ("double", 2), ("short", 8), ("char", 4)];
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
}

impl Types {
    pub fn any(&mut self, rng: &mut Rng, depth: u32) -> Type {
        match rng.u32(0..20) {
            0 => self.vector(rng),
            1..9 if depth == 0 => self.aggregate(rng, depth),
            1..4 if depth < 3 => self.aggregate(rng, depth),
            _ => Type::scalar(SCALARS[rng.usize(..SCALARS.len())]),
        }
    }

    fn define(&mut self, definition: &str, members: Vec<Member>) -> Type {
        self.count += 1;
        let name = format!("T{}", self.count);
        writeln!(self.definitions, "typedef {definition} {name};").unwrap();
        Type { name, members }
    }

    fn vector(&mut self, rng: &mut Rng) -> Type {
        let (element, length) = VECTORS[rng.usize(..VECTORS.len())];
        let members = (0..length)
            .map(|at| Member { path: format!("[{at}]"), scalar: element, bits: None })
            .collect();
        self.define(
            &format!("{element} __attribute__((vector_size({length} * sizeof({element}))))"),
            members,
        )
    }

    fn aggregate(&mut self, rng: &mut Rng, depth: u32) -> Type {
        let count = [0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 4, 6][rng.usize(..14)];
        let (declarations, mut members): (Vec<_>, Vec<_>) =
            (0..count).map(|at| self.field(rng, depth, at)).unzip();
        let is_union = count > 0 && rng.u32(0..6) == 0;
        if is_union {
            members = vec![members.swap_remove(rng.usize(..count))];
        }
        let attribute = match rng.u32(0..20) {
            0..3 => "__attribute__((packed))",
            3 => "__attribute__((aligned(16)))",
            4 if depth == 0 => "__attribute__((aligned(32)))",
            _ => "",
        };
        let keyword = if is_union { "union" } else { "struct" };
        self.define(
            &format!("{keyword} {attribute} {{ {} }}", declarations.join(" ")),
            members.concat(),
        )
    }

    fn field(&mut self, rng: &mut Rng, depth: u32, number: usize) -> (String, Vec<Member>) {
        let name = format!("m{number}");
        let (scalar, most) = BIT_FIELDS[rng.usize(..BIT_FIELDS.len())];
        match rng.u32(0..20) {
            0..3 => {
                let bits = rng.u32(1..=most);
                (
                    format!("{scalar} {name} : {bits};"),
                    vec![Member { path: format!(".{name}"), scalar, bits: Some(bits) }],
                )
            }
            3..6 => {
                let (element, length) = (self.any(rng, depth + 2), rng.usize(1..4));
                let members = (0..length)
                    .flat_map(|at| element.members_at(format!(".{name}[{at}]")))
                    .collect();
                (format!("{} {name}[{length}];", element.name), members)
            }
            _ => {
                let ty = self.any(rng, depth + 1);
                (format!("{} {name};", ty.name), ty.members_at(format!(".{name}")).collect())
            }
        }
    }
}
