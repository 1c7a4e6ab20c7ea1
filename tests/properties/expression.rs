//! Random C expressions whose values are defined, given `-fwrapv`.

use quickcheck::{Arbitrary, Gen};

const INTEGERS: &[&str] = &[
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
];
const FLOATS: &[&str] = &["float", "double"];
const EDGES: &[i64] = &[
    0,
    1,
    -1,
    2,
    3,
    7,
    8,
    10,
    31,
    32,
    63,
    127,
    128,
    255,
    256,
    0x7fff,
    0xffff,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    i64::MAX,
    i64::MIN,
];
const DEPTH: usize = 5;

/// Text in which `$` stands for each child, and a leaf may be a literal or a variable.
#[derive(Clone, Debug)]
pub enum Expression {
    Leaf { ty: &'static str, bits: i64, is_constant: bool },
    Node(String, Vec<Expression>),
}

fn pick<T: Copy>(random: &mut Gen, items: &[T]) -> T {
    *random.choose(items).unwrap()
}

fn leaf(random: &mut Gen, types: &[&'static str]) -> Expression {
    let bits = if bool::arbitrary(random) {
        pick(random, EDGES)
    } else {
        i64::arbitrary(random) >> (u8::arbitrary(random) % 64)
    };
    Expression::Leaf { ty: pick(random, types), bits, is_constant: bool::arbitrary(random) }
}

fn integer(random: &mut Gen, depth: usize) -> Expression {
    let Some(depth) = depth.checked_sub(1) else { return leaf(random, INTEGERS) };
    let comparison = pick(random, &["==", "!=", "<", "<=", ">", ">="]);
    let (text, floats) = match u8::arbitrary(random) % 12 {
        0 => return leaf(random, INTEGERS),
        1 => (format!("{}$", pick(random, &["-", "~", "!"])), false),
        2 | 3 => (format!("({})$", pick(random, INTEGERS)), false),
        4 => (
            format!(
                "$ {} (($ & {}) + 1)",
                pick(random, &["/", "%"]),
                pick(random, &["255", "0x3fffffff"])
            ),
            false,
        ),
        5 => (format!("$ {} ($ & 31)", pick(random, &["<<", ">>"])), false),
        6 => (format!("$ {comparison} $"), bool::arbitrary(random)),
        7 => (pick(random, &["$ ? $ : $", "$ && $", "$ || $"]).into(), false),
        _ => (format!("$ {} $", pick(random, &["+", "-", "*", "&", "|", "^"])), false),
    };
    let children = text
        .matches('$')
        .map(|_| if floats { float(random, depth) } else { integer(random, depth) })
        .collect();
    Expression::Node(text, children)
}

fn float(random: &mut Gen, depth: usize) -> Expression {
    let Some(depth) = depth.checked_sub(1) else { return leaf(random, FLOATS) };
    match u8::arbitrary(random) % 4 {
        0 => Expression::Node(format!("({})$", pick(random, FLOATS)), vec![integer(random, depth)]),
        1 => Expression::Node(
            pick(random, &["-$", "(float)$", "(double)$"]).into(),
            vec![float(random, depth)],
        ),
        _ => Expression::Node(
            format!("$ {} $", pick(random, &["+", "-", "*", "/"])),
            vec![float(random, depth), float(random, depth)],
        ),
    }
}

impl Expression {
    /// With `qualifier`, the leaves that are not constant are objects that have it.
    fn write(&self, qualifier: Option<&str>) -> String {
        match self {
            Expression::Leaf { ty, bits, is_constant } => {
                match qualifier.filter(|_| !is_constant) {
                    Some(qualifier) => format!("(({qualifier} {ty}){{({ty})(long){bits:#x}UL}})"),
                    None => format!("(({ty})(long){bits:#x}UL)"),
                }
            }
            Expression::Node(text, children) => {
                let filled = children.iter().fold(text.clone(), |text, child| {
                    text.replacen('$', &child.write(qualifier), 1)
                });
                format!("({filled})")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program(pub Vec<Expression>);

impl Arbitrary for Program {
    fn arbitrary(random: &mut Gen) -> Program {
        Program((0..random.size()).map(|_| integer(random, DEPTH)).collect())
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Program>> {
        let (first, second) = self.0.split_at(self.0.len() / 2);
        let halves = [first, second].map(|half| Program(half.to_vec()));
        Box::new(halves.into_iter().take(if first.is_empty() { 0 } else { 2 }))
    }
}

impl Program {
    /// Prints each value three times: as the front end folds it, as the optimizer may, and computed
    /// at run time.
    pub fn source(&self) -> String {
        let mut text = String::from("int printf(const char *, ...);\nint main(void) {\n");
        for expression in &self.0 {
            let [literal, plain, opaque] =
                [None, Some(""), Some("volatile")].map(|qualifier| expression.write(qualifier));
            text += &format!(
                "{{ static long folded = {literal};\nprintf(\"%ld %ld %ld\\n\", folded, (long){plain}, (long){opaque}); }}\n"
            );
        }
        text + "}\n"
    }
}
