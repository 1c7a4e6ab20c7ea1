//! Finds the intrinsics in a preprocessed header, and writes a program that calls them all.

use std::fmt::Write;

/// These give nothing that can be compared: they change the processor's state, or leave lanes undefined.
const LEFT_OUT: [&str; 14] = [
    "undefined",
    "128_ps256",
    "128_pd256",
    "castsi128_si256",
    "castsi128_si512",
    "256_ps512",
    "256_pd512",
    "castsi256_si512",
    "csr",
    "rdtsc",
    "xgetbv",
    "malloc",
    "_mm_free",
    "zeroall",
];

pub struct Intrinsic {
    pub name: String,
    result: String,
    /// Each with its type and its name.
    params: Vec<(String, String)>,
}

/// Splits `const float *__p` into its type and its name.
fn declared(text: &str) -> (String, String) {
    let text = text.trim();
    let start = text.rfind([' ', '*']).map_or(0, |at| at + 1);
    (text[..start].trim().to_owned(), text[start..].to_owned())
}

pub fn intrinsics_in(header: &str) -> Vec<Intrinsic> {
    let mut intrinsics = Vec::new();
    for definition in header.replace('\n', " ").split("__artificial__, __unused__))").skip(1) {
        let (head, rest) = definition.split_once('(').unwrap();
        let (result, name) = declared(head);
        let list = rest.split_once(')').unwrap().0;
        let params = list.split(',').filter(|param| param.trim() != "void").map(declared).collect();
        if name.contains("_zext") || !LEFT_OUT.iter().any(|part| name.contains(part)) {
            intrinsics.push(Intrinsic { name, result, params });
        }
    }
    intrinsics
}

/// The values that an immediate is tried with, if the parameter is one.
fn immediates(name: &str) -> Option<Vec<u32>> {
    if name == "__scale" {
        return Some(vec![1, 4, 8]);
    }
    let count = 1u32 << name.strip_prefix("__imm")?.parse::<u32>().ok()?;
    Some(if count <= 32 {
        (0..count).collect()
    } else {
        [0, 1, 0x11, 0x1b, 0x4e, 0x72, 0x96, 0xb1, 0xe8, 0xff].map(|it| it % count).to_vec()
    })
}

fn argument(intrinsic: &Intrinsic, position: usize, immediate: u32) -> String {
    let (ty, name) = &intrinsic.params[position];
    let field = match ty.trim_end_matches(['1', '2', '5', '6', '8']) {
        _ if immediates(name).is_some() => return immediate.to_string(),
        _ if name == "__base" => return "(void *)&operands[2]".into(),
        _ if ty.ends_with('*') => return format!("(void *)&operands[{}]", position % 4),
        _ if name == "__indices" => "indices",
        _ if name.ends_with("_length") || name == "__count" && ty == "int" => {
            return format!("operands[{}].integers[0] % 70", position % 4);
        }
        _ if name == "__counts" => "counts",
        "__m" | "float" => "floats",
        "double" => "doubles",
        _ if ty.ends_with('d') && ty.starts_with("__m") => "doubles",
        _ => "integers",
    };
    let field = if field == "indices" && intrinsic.name.contains("i64") { "counts" } else { field };
    format!(
        "*({ty} *)(operands[{}].{field} + {})",
        position % 4,
        if ty.starts_with("__m") { 0 } else { position / 4 }
    )
}

pub fn program(intrinsics: &[Intrinsic]) -> String {
    let mut text = include_str!("calls.h").to_owned();
    for (number, intrinsic) in intrinsics.iter().enumerate() {
        writeln!(text, "static void try_{number}(void) {{").unwrap();
        let values = intrinsic.params.iter().find_map(|(_, name)| immediates(name));
        for immediate in values.unwrap_or(vec![0]) {
            let arguments: Vec<String> =
                (0..intrinsic.params.len()).map(|at| argument(intrinsic, at, immediate)).collect();
            let call = format!("{}({})", intrinsic.name, arguments.join(", "));
            match intrinsic.result.as_str() {
                "void" => writeln!(text, "    {call};"),
                ty => writeln!(
                    text,
                    "    {{ {ty} result = {call}; absorb(&result, sizeof result); }}"
                ),
            }
            .unwrap();
        }
        text += "}\n";
    }
    text += "int main(void) {\n";
    for (number, Intrinsic { name, .. }) in intrinsics.iter().enumerate() {
        // With a NaN, gcc 12's scalar comparisons do not give what Intel's manual says.
        let has_nans =
            u8::from(!name.contains("comi") && !name.contains("_f") && !name.contains("_dp_"));
        writeln!(text, "    try(\"{name}\", try_{number}, {has_nans});").unwrap();
    }
    text + "}\n"
}
