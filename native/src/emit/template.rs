//! Fills in the template of an `asm` statement.

use svc_isa::{Reg, append};

use super::Writer;
use crate::instruction::AsmArg;
use crate::target::Isa;

/// `%=` becomes `unique`, which no other statement of the module has.
pub(super) fn expand<I: Isa>(
    writer: &Writer<I>,
    template: &str,
    args: &[AsmArg<Reg>],
    unique: (u32, u32),
) -> Result<String, String> {
    let template = I::asm_dialect(template);
    let mut rest = template.as_str();
    let mut out = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        let modifier = after.chars().next().filter(|next| !next.is_ascii_digit());
        rest = &after[modifier.map_or(0, char::len_utf8)..];
        match modifier {
            Some(literal @ ('%' | '{' | '|' | '}')) => out.push(literal),
            Some('=') => append!(out, "{}{:06}", unique.0, unique.1),
            _ => {
                let digits;
                (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
                let arg = digits.parse().ok().and_then(|number: usize| args.get(number));
                if !arg.is_some_and(|&arg| I::print_operand(writer, arg, modifier, &mut out)) {
                    let modifier = String::from_iter(modifier);
                    return Err(format!("invalid operand '%{modifier}{digits}' in asm"));
                }
            }
        }
    }
    Ok(out + rest)
}
