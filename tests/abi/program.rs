//! Writes a program in two halves, one of which calls the other through random signatures.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

use crate::types::{Type, Types};

const PRELUDE: &str = r#"#include <stdarg.h>
int printf(const char *, ...);
void *memset(void *, int, unsigned long);
#define CHECK(holds) ((holds) ? 0 : printf("%s: %s\n", __func__, #holds))
"#;

/// Prints a line for each value that arrives wrong, and then how many calls it made.
pub struct Program {
    pub caller: String,
    pub callee: String,
}

/// A variable that one side fills and the other checks.
struct Value {
    ty: Type,
    name: String,
    literals: Vec<String>,
}

impl Value {
    fn new(ty: Type, name: String, rng: &mut Rng) -> Value {
        Value { literals: ty.members.iter().map(|member| member.literal(rng)).collect(), ty, name }
    }

    fn declaration(&self) -> String {
        format!("{} {}", self.ty.name, self.name)
    }

    fn for_each_member(&self, statement: impl Fn(String, &str) -> String) -> String {
        let members = self.ty.members.iter().zip(&self.literals);
        members
            .map(|(member, literal)| statement(format!("{}{}", self.name, member.path), literal))
            .collect()
    }

    fn filled(&self) -> String {
        let assignments =
            self.for_each_member(|member, literal| format!("  {member} = {literal};\n"));
        format!(
            "  {0};\n  memset(&{1}, 0xa5, sizeof {1});\n{assignments}",
            self.declaration(),
            self.name
        )
    }

    fn checked(&self) -> String {
        self.for_each_member(|member, literal| format!("  CHECK({member} == {literal});\n"))
    }

    fn fetched(&self) -> String {
        format!("  {} = va_arg(list, {});\n{}", self.declaration(), self.ty.name, self.checked())
    }
}

/// Each signature depends on its own seed alone.
pub fn generate(seeds: Range<u64>, target: svc_test_support::Target) -> Program {
    let (mut types, mut program) =
        (Types::default(), Program { caller: String::new(), callee: String::new() });
    types.avoids_quad_vectors = target == svc_test_support::Target::Aarch64;
    for seed in seeds.clone() {
        add_signature(seed, &mut types, &mut program);
    }
    let calls: String = seeds.map(|seed| format!("  calls += call{seed}();\n")).collect();
    let main = format!(
        "int main(void) {{\n  int calls = 0;\n{calls}  printf(\"%d calls\\n\", calls);\n}}\n"
    );
    let header = format!("{PRELUDE}{}", types.definitions);
    Program {
        caller: format!("{header}{}{main}", program.caller),
        callee: header + &program.callee,
    }
}

fn add_signature(seed: u64, types: &mut Types, Program { caller, callee }: &mut Program) {
    let rng = &mut Rng::with_seed(seed);
    let count = if rng.bool() { rng.usize(1..6) } else { rng.usize(6..20) };
    let named_count = if rng.u32(0..3) == 0 { rng.usize(1..=count) } else { count };
    let is_variadic = named_count < count;
    let mut value = |name: String, may_be_promoted: bool, rng: &mut Rng| {
        loop {
            let wide_unions = types.wide_unions;
            let ty = types.any(rng, 0);
            if may_be_promoted || (ty.survives_promotion() && types.wide_unions == wide_unions) {
                return Value::new(ty, name, rng);
            }
        }
    };
    let result = value("result".into(), true, rng);
    let args: Vec<Value> = (0..count)
        .map(|at| value(format!("a{at}"), !is_variadic || at + 1 < named_count, rng))
        .collect();
    let (named, unnamed) = args.split_at(named_count);

    let params: Vec<String> =
        named.iter().map(Value::declaration).chain(is_variadic.then(|| "...".into())).collect();
    let prototype = format!("{} f{seed}({})", result.ty.name, params.join(", "));
    let mut body: String = named.iter().map(Value::checked).collect();
    if is_variadic {
        // The callee hands its list back to the caller's half, part of the way through.
        let (here, there) = unnamed.split_at(rng.usize(..=unnamed.len()));
        let [here, there] =
            [here, there].map(|values| values.iter().map(Value::fetched).collect::<String>());
        writeln!(caller, "void rest{seed}(va_list list) {{\n{there}}}").unwrap();
        writeln!(callee, "void rest{seed}(va_list);").unwrap();
        let last = &named[named_count - 1].name;
        write!(body, "  va_list list;\n  va_start(list, {last});\n{here}  rest{seed}(list);\n  va_end(list);\n")
            .unwrap();
    }
    writeln!(callee, "{prototype} {{\n{body}{}  return result;\n}}", result.filled()).unwrap();

    let filled: String = args.iter().map(Value::filled).collect();
    let names: Vec<&str> = args.iter().map(|arg| &*arg.name).collect();
    let call = format!("  {} = f{seed}({});\n", result.declaration(), names.join(", "));
    writeln!(
        caller,
        "{prototype};\nint call{seed}(void) {{\n{filled}{call}{}  return 1;\n}}",
        result.checked()
    )
    .unwrap();
}
