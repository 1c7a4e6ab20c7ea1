//! What the constraints of `asm` statements mean on every target.

/// The position of the output whose place an input shares. Of several alternatives, the first is taken.
pub fn matched_output(constraint: &str) -> Option<usize> {
    constraint.split(',').next()?.trim_start_matches('%').parse().ok()
}
