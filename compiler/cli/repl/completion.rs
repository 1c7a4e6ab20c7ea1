//! What Tab offers, by where the cursor is.

use svc_front::session::{Session, compiler_headers};
use svc_ir::Arch;

use super::commands::{self, COMMANDS, Command};
use crate::prompt::{completions, is_name_part, trailing_operand};

const DIRECTIVES: &str = "define elif else embed endif error if ifdef ifndef include pragma undef";

pub enum Offer {
    /// Names, and how many bytes before the cursor each takes the place of.
    Names(usize, Vec<String>),
    Files,
    /// There is nothing to complete.
    Indentation,
}

/// `line` is the cursor's line, up to the cursor.
pub fn offer(session: &mut Session, line: &str) -> Offer {
    let line = line.trim_start();
    let among = |word: &str, names: Vec<String>| Offer::Names(word.len(), completions(names, word));
    if let Some(directive) = line.strip_prefix('#').map(str::trim_start) {
        let operand = directive.strip_prefix("include").map(str::trim_start);
        if let Some(header) = operand.and_then(|operand| operand.strip_prefix('<')) {
            return among(header, headers());
        } else if operand.is_some_and(|operand| operand.starts_with('"')) {
            return Offer::Files;
        } else if directive.chars().all(is_name_part) {
            return among(directive, DIRECTIVES.split(' ').map(str::to_owned).collect());
        }
    }
    let before = line.trim_end_matches(is_name_part);
    let word = &line[before.len()..];
    if before == ":" {
        return among(word, COMMANDS.iter().map(|command| command.name.to_owned()).collect());
    }
    if let Some((name, argument)) = before.strip_prefix(':').map(commands::split) {
        match Command::named(name).map(|command| command.name) {
            Some("load" | "save") => return Offer::Files,
            Some("edit") if !argument.is_empty() && !is_tag_keyword(argument) => {
                return Offer::Files;
            }
            Some("asm") if !argument.is_empty() => {
                return among(word, Arch::ALL.iter().map(|arch| arch.name().to_owned()).collect());
            }
            _ => {}
        }
    }
    let previous_word = before.trim_end().rsplit(|c| !is_name_part(c)).next().unwrap_or_default();
    let mut names = match before.strip_suffix('.').or(before.strip_suffix("->")) {
        Some(base) => session.members(trailing_operand(base)),
        None if is_tag_keyword(previous_word) => session.tags(previous_word),
        None if word.is_empty() => return Offer::Indentation,
        None => session.names(),
    };
    // The names that are reserved for the implementation are offered only when asked for.
    names.retain(|name| !name.starts_with("__") || word.starts_with("__"));
    among(word, names)
}

fn is_tag_keyword(word: &str) -> bool {
    matches!(word, "struct" | "union" | "enum")
}

/// Each with its closing `>`.
fn headers() -> Vec<String> {
    let all = svc_libc::toolchain::header_names().chain(compiler_headers(Arch::Vm));
    all.filter(|name| !name.starts_with("bits/")).map(|name| format!("{name}>")).collect()
}
