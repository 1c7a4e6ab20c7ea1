//! Embeds the headers and the C half, with an index of the symbols that each C file defines.

use std::{env, fmt::Write, fs, io, path::Path};

fn main() -> io::Result<()> {
    let (mut headers, mut definitions) = (Vec::new(), Vec::new());
    for folder in ["", "bits/", "sys/"] {
        for name in files_in(&format!("include/{folder}"))? {
            headers.push((format!("{folder}{name}"), embedded(&format!("include/{folder}{name}"))));
        }
    }
    let mut code = String::new();
    for (number, name) in files_in("c")?.iter().enumerate() {
        let path = format!("c/{name}");
        let source = format!("Source {{ name: \"<libc>/{name}\", text: {} }}", embedded(&path));
        writeln!(code, "static FILE_{number}: Source = {source};")
            .expect("a string takes any text");
        let text = fs::read_to_string(path)?;
        definitions.extend(
            text.lines()
                .filter_map(defined_by)
                .map(|name| (name.into(), format!("&FILE_{number}"))),
        );
    }
    code += &table("HEADERS", "&str", headers);
    code += &table("DEFINITIONS", "&Source", definitions);
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("embedded.rs"), code)
}

fn files_in(folder: &str) -> io::Result<Vec<String>> {
    println!("cargo::rerun-if-changed={folder}");
    let names =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| name.ends_with(".h") || name.ends_with(".c"));
    names.sort();
    Ok(names)
}

fn embedded(path: &str) -> String {
    format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{path}\"))")
}

fn table(name: &str, value_type: &str, mut rows: Vec<(String, String)>) -> String {
    rows.sort();
    let rows: Vec<_> = rows.iter().map(|(key, value)| format!("({key:?}, {value}),\n")).collect();
    format!("static {name}: &[(&str, {value_type})] = &[\n{}];\n", rows.concat())
}

/// The external symbol that a line defines. In the C half each definition starts a line of its own.
fn defined_by(line: &str) -> Option<&str> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let internal =
        line.split(' ').take(2).any(|word| matches!(word, "static" | "typedef" | "enum"));
    if internal || !line.starts_with(in_name) {
        return None;
    }
    // Passes over the parenthesis that opens the declarator of a function that returns a function
    // pointer.
    let line = line.strip_prefix("void (*").unwrap_or(line);
    let (before, after) = line.split_at(line.find(['(', '=', ';'])?);
    let is_prototype = after.starts_with('(') && after.ends_with(';');
    before.trim_end().rsplit(|c| !in_name(c)).next().filter(|_| !is_prototype)
}
