//! What one integer test, or a range of values, says about another test.

use svc_ir::{Cond, Operand, Test};

/// The outcome of `query`, if it follows from `known` holding. Both compare integers.
pub fn implies(known: Test, query: Test) -> Option<bool> {
    let known = if known.left == query.left { known } else { known.swapped() };
    if known.left != query.left {
        return None;
    }
    if known.right == query.right {
        let outcome = |cond: Cond| entails(known.cond, cond);
        if outcome(query.cond) || outcome(query.cond.negated()) {
            return Some(outcome(query.cond));
        }
    }
    decide(range_where(known)?, query.cond, query.right.as_int()?)
}

fn entails(known: Cond, query: Cond) -> bool {
    use Cond::*;
    known == query
        || matches!(
            (known, query),
            (Eq, Le | Ge | ULe | UGe)
                | (Lt, Le | Ne)
                | (Gt, Ge | Ne)
                | (ULt, ULe | Ne)
                | (UGt, UGe | Ne)
        )
}

/// The signed values for which a comparison with a constant holds, if they are one non-empty
/// interval.
pub fn range_where(test: Test) -> Option<(i64, i64)> {
    let constant = test.right.as_int()?;
    let max = if matches!(test.right, Operand::I32(_)) { i32::MAX.into() } else { i64::MAX };
    let (low, high) = match test.cond {
        Cond::Eq => (constant, constant),
        Cond::Lt => (!max, constant.checked_sub(1)?),
        Cond::Le => (!max, constant),
        Cond::Gt => (constant.checked_add(1)?, max),
        Cond::Ge => (constant, max),
        Cond::ULt if constant > 0 => (0, constant - 1),
        Cond::ULe if constant >= 0 => (0, constant),
        _ => return None,
    };
    (low <= high).then_some((low, high))
}

/// The outcome of `value cond constant`, if it is the same for every signed value in `low..=high`.
pub fn decide((low, high): (i64, i64), cond: Cond, constant: i64) -> Option<bool> {
    if cond.is_equality() && low < high {
        return (!(low..=high).contains(&constant)).then_some(cond == Cond::Ne);
    }
    // Any other test is monotonic, so the ends decide. As unsigned numbers, a range across zero has
    // other ends.
    let ends = if cond.is_unsigned() && low < 0 && high >= 0 { [0, -1] } else { [low, high] };
    let [first, last] = ends
        .map(|end| svc_ir::eval::test(Test::new(Operand::I64(end), cond, Operand::I64(constant))));
    first.filter(|_| first == last)
}
