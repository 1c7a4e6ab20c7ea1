//! `--trace`: a line for each instruction, with the operand stack that it finds.

use super::{name_of, tell};
use svm::Step;

pub fn show(step: &Step<'_>) {
    let place = format!("{}+{}", name_of(step), step.index);
    let operands: Vec<_> = step.operands.iter().map(ToString::to_string).collect();
    // One string, because standard error is unbuffered and would write each piece apart.
    tell(format!("{place:<24} {:<28} [{}]", step.instruction.to_string(), operands.join(", ")));
}
