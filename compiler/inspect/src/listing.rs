//! Text whose lines know which line of C they came from.

use std::collections::HashMap;
use std::sync::Arc;

use svc_ir::text::{FuncText, print_symbol};
use svc_ir::{Arch, Func, Loc, Module, Sym};

use crate::{Error, Sources};

/// A file, and a line counted from 1.
pub(crate) type Origin = (Arc<str>, u32);

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub text: String,
    pub origin: Option<Origin>,
}

impl Line {
    pub fn plain(text: impl Into<String>) -> Line {
        Line { text: text.into(), origin: None }
    }
}

pub(crate) fn origin(func: &Func, loc: Option<Loc>) -> Option<Origin> {
    let loc = loc.filter(|loc| loc.line != 0)?;
    Some((func.scopes.get(loc.scope)?.file.clone(), loc.line))
}

/// A symbol as quadruples, without the positions, which would clutter a diff.
pub(crate) fn quadruples(module: &Module, sym: Sym) -> Vec<Line> {
    let printed = print_symbol(module, sym);
    let Some(func) = module.symbols[sym].as_func() else {
        return printed.lines().map(Line::plain).collect();
    };
    let head = printed.lines().take_while(|line| !line.starts_with("label "));
    let mut lines: Vec<Line> =
        head.filter(|line| !line.starts_with("    scope ")).map(Line::plain).collect();
    let text = FuncText::new(module, func);
    for (block, quads) in text.blocks() {
        lines.push(Line::plain(format!("label {}", text.names.labels[block])));
        lines.extend(quads.into_iter().map(|quad| Line {
            text: format!("    {}", quad.text),
            origin: origin(func, quad.loc),
        }));
    }
    lines.push(Line::plain("}"));
    lines
}

/// Assembly or U-code, each line with the position that its `loc` directives give it.
pub(crate) fn assembly(text: &str) -> impl Iterator<Item = Line> {
    let mut files: HashMap<usize, Arc<str>> = HashMap::new();
    let mut origin = None;
    text.lines().map(move |line| {
        let mut words =
            line.split(|c: char| c.is_whitespace() || c == ':').filter(|word| !word.is_empty());
        let directive = words.next().unwrap_or_default();
        let mut numbers = words.map_while(|word| word.parse::<u32>().ok());
        match directive {
            "file" | ".file" if let Some(name) = quoted(line) => {
                files.insert(
                    numbers.next().map_or(files.len(), |number| number as usize),
                    name.into(),
                );
            }
            "loc" | ".loc" => {
                origin = numbers
                    .next()
                    .and_then(|file| files.get(&(file as usize)).cloned())
                    .zip(numbers.next());
            }
            "end" | ".cfi_endproc" => origin = None,
            _ => {}
        }
        Line { text: line.to_owned(), origin: origin.clone() }
    })
}

/// The instructions and labels of each function in assembly or U-code.
pub(crate) fn assembly_functions(text: &str) -> Vec<(String, Vec<Line>)> {
    let mut bodies: Vec<(String, Vec<Line>)> = Vec::new();
    let mut is_inside = false;
    for line in assembly(text) {
        let first = line.text.split_whitespace().next().unwrap_or_default();
        let name = match line.text.strip_prefix("proc ") {
            Some(head) => head.split('(').next(),
            None => {
                line.text.strip_suffix(':').filter(|label| !is_inside && !label.starts_with(".L"))
            }
        };
        if let Some(name) = name {
            bodies.push((name.trim_matches('"').to_owned(), Vec::new()));
            is_inside = true;
        }
        let is_shown = first != "loc" && (!first.starts_with('.') || first.ends_with(':'));
        if matches!(first, "end" | ".size") {
            is_inside = false;
        } else if is_inside
            && is_shown
            && let Some((_, body)) = bodies.last_mut()
        {
            body.push(line);
        }
    }
    bodies
}

/// The first string of a line, in the escapes of either assembler.
fn quoted(line: &str) -> Option<String> {
    let mut rest = &line.as_bytes()[line.find('"')? + 1..];
    let mut bytes = Vec::new();
    let number =
        |digits: &[u8], radix| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    loop {
        let (byte, length) = match *rest {
            [] | [b'"', ..] => return Some(String::from_utf8_lossy(&bytes).into_owned()),
            [b'\\', b'x', ..] => (number(rest.get(2..4)?, 16)?, 4),
            [b'\\', b'0'..=b'3', ..] => (number(rest.get(1..4)?, 8)?, 4),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Puts each line of C, as a comment, before the code that came from it.
pub fn assembly_with_source(text: &str, arch: Arch, sources: &mut Sources) -> String {
    let comment = arch.description().assembly.comment_mark;
    let mut out = String::new();
    let mut shown = None;
    for Line { text, origin } in assembly(text) {
        if origin != shown
            && let Some(source) = origin.as_ref().and_then(|(file, line)| sources.line(file, *line))
        {
            out += &format!("    {comment} {}\n", source.trim().replace(char::is_control, " "));
        }
        shown = origin;
        out += &text;
        out.push('\n');
    }
    out
}

/// The functions in the printed HIR of a file, by name. Each begins with a line that is not
/// indented, and a line that ends in `!N` begins what came from line `N`.
pub(crate) fn hir_functions<'a>(text: &'a str, file: &str) -> Vec<(&'a str, Vec<Line>)> {
    let (lines, file): (Vec<&str>, Arc<str>) = (text.lines().collect(), file.into());
    let mut functions = Vec::new();
    for item in lines.chunk_by(|_, next| next.starts_with(' ')) {
        let head = item[0].strip_prefix("function ").and_then(|rest| rest.split_once(':'));
        let Some((name, _)) = head else { continue };
        let (mut body, mut origin) = (Vec::new(), None);
        for &line in item {
            let mut text = line;
            if let Some((before, mark)) = line.rsplit_once(" !")
                && let Ok(number) = mark.parse()
            {
                text = before;
                origin = Some((file.clone(), number));
            }
            body.push(Line { text: text.to_owned(), origin: origin.clone() });
        }
        functions.push((name, body));
    }
    functions
}

/// The lines from the first that `begins` up to and including the next that `ends`.
fn excerpt(
    text: &str,
    begins: impl Fn(&str) -> bool,
    ends: impl Fn(&str) -> bool,
) -> Option<String> {
    let mut found = String::new();
    for line in text.split_inclusive('\n').skip_while(|line| !begins(line.trim_end())) {
        found += line;
        if ends(line.trim_end()) {
            return Some(found);
        }
    }
    None
}

/// The part of a module's assembly or U-code that is the function `name`.
pub fn assembly_of_function(text: &str, name: &str) -> Result<String, Error> {
    let begins = |line: &str| {
        let head = match line.strip_prefix("proc ") {
            Some(head) => head.split('(').next(),
            None => line.strip_suffix(':'),
        };
        head.is_some_and(|head| head.trim_matches('"') == name)
    };
    let ends = |line: &str| line == "end" || line.trim_start().starts_with(".size");
    excerpt(text, begins, ends).ok_or_else(|| Error::NoFunction(name.to_owned()))
}

/// The part of the printed `module` that is the function `name`.
pub fn quadruples_of_function(text: &str, module: &Module, name: &str) -> Result<String, Error> {
    let alone = print_symbol(module, crate::functions(module, Some(name))?[0].0);
    let head = alone.lines().find(|line| !line.is_empty());
    excerpt(text, |line| Some(line) == head, |line| line == "}")
        .ok_or_else(|| Error::NoFunction(name.to_owned()))
}
