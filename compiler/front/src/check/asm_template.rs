//! Rewrites the text of an `asm` statement so that it names operands only by number, and has labels
//! of its own in place of C's.

use std::fmt::Write;

use svc_ir::Arch;

/// What a template may refer to.
pub struct Numbering<'n> {
    /// The name of each output and input that has one.
    pub operands: &'n [Option<String>],
    pub outputs: usize,
    /// Those of an `asm goto`, which gets one more output to say where it went.
    pub labels: Vec<String>,
    /// How many outputs have a `+`. They count twice before the first label's number.
    pub updated: usize,
}

impl Numbering<'_> {
    /// The error is a name that no operand has.
    pub fn rewrite(&self, mut template: &str, arch: Arch) -> Result<String, String> {
        let mut text = String::new();
        while let Some((before, after)) = template.split_once('%') {
            text += before;
            let has_modifier =
                after.starts_with(|next: char| next == '%' || next.is_ascii_alphabetic());
            let modifier;
            (modifier, template) = after.split_at(has_modifier.into());
            let number = if modifier == "%" { None } else { self.take_reference(&mut template)? };
            let label = number.and_then(|number| number.checked_sub(self.first_label()));
            _ = match (number, label.filter(|&label| label < self.labels.len())) {
                (_, Some(label)) => write!(text, ".Lgoto{label}_%="),
                (Some(input), _) if input >= self.outputs && !self.labels.is_empty() => {
                    write!(text, "%{modifier}{}", input.saturating_add(1))
                }
                (Some(number), _) => write!(text, "%{modifier}{number}"),
                (None, _) => write!(text, "%{modifier}"),
            };
        }
        Ok(text + template + &self.landings(arch))
    }

    fn first_label(&self) -> usize {
        self.operands.len() + self.updated
    }

    /// Reads the number or `[name]` that `template` starts with, if there is one.
    fn take_reference(&self, template: &mut &str) -> Result<Option<usize>, String> {
        if let Some((name, rest)) = template.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            *template = rest;
            let operand = self.operands.iter().position(|known| known.as_deref() == Some(name));
            let label = self
                .labels
                .iter()
                .position(|known| known == name)
                .map(|label| self.first_label() + label);
            return operand.or(label).map(Some).ok_or_else(|| name.to_owned());
        }
        let rest = template.trim_start_matches(|it: char| it.is_ascii_digit());
        let Ok(number) = template[..template.len() - rest.len()].parse() else { return Ok(None) };
        *template = rest;
        Ok(Some(number))
    }

    /// The text that sets the last output to 0, and at each label to its number. It keeps the
    /// flags.
    fn landings(&self, arch: Arch) -> String {
        if self.labels.is_empty() {
            return String::new();
        }
        let (syntax, output) = (&arch.description().assembly, self.outputs.to_string());
        let jump = syntax.jump;
        let set = |value: usize| {
            syntax.set_operand.replace('@', &output).replace('?', &value.to_string())
        };
        let mut text = format!("\n\t{}", set(0));
        for label in 0..self.labels.len() {
            _ = write!(text, "\n\t{jump} .Lgoto_end%=\n.Lgoto{label}_%=:\n\t{}", set(label + 1));
        }
        text + "\n.Lgoto_end%=:"
    }
}
