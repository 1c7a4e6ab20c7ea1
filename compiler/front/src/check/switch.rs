//! `switch` statements and their labels (C17 6.8.4.2).

use std::collections::BTreeMap;

use super::{Checked, Checker};
use crate::ast::{self, BinaryOp};
use crate::diagnostics::Warning;
use crate::hir::{Case, Expr, ExprKind, Guard, Label, Stmt, StmtKind, Switch};
use crate::source::Pos;
use crate::types::{Integer, Type};

pub struct OpenSwitch {
    /// The promoted type of the value.
    integer: Integer,
    guard: Option<Guard>,
    /// By the [`sort_key`] of their lowest value.
    cases: BTreeMap<i128, (Case, Pos)>,
    default: Option<(Label, Pos)>,
}

impl OpenSwitch {
    /// The case that has any of the values `low..=high`.
    fn overlapping(&self, low: i128, high: i128) -> Option<&(Case, Pos)> {
        let key = |value| sort_key(value, self.integer);
        let (_, entry @ (case, _)) = self.cases.range(..=key(high)).next_back()?;
        (key(case.high) >= key(low)).then_some(entry)
    }
}

/// Orders the values of a type, although the largest of an `unsigned __int128` look negative.
fn sort_key(value: i128, integer: Integer) -> i128 {
    if integer.bits == 128 && !integer.is_signed { value ^ i128::MIN } else { value }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn switch(
        &mut self,
        value: &ast::Expr<'a>,
        body: &ast::Stmt<'a>,
        pos: Pos,
        out: &mut Vec<Stmt<'a>>,
    ) {
        let value = self.integer_value(value, "the value of a 'switch'").unwrap_or(Expr::int(
            0,
            Type::LLONG,
            pos,
        ));
        let (written_type, value) = (value.ty, self.promote(value));
        let integer = self.types.integer(value.ty).unwrap_or(Integer::ADDRESS);
        let end = self.new_label(pos);
        let open = OpenSwitch { integer, guard: self.guard, cases: BTreeMap::new(), default: None };
        let outer_switch = self.jumps.switch.replace(open);
        let outer_break = self.jumps.break_label.replace(end);
        // The jump comes first, but its cases are known only after the body.
        let start = out.len();
        out.push(Stmt { pos, kind: StmtKind::Label(end) });
        self.substatement(body, out);
        self.jumps.break_label = outer_break;
        let Some(open) = std::mem::replace(&mut self.jumps.switch, outer_switch) else { return };
        if open.default.is_none() {
            self.warn_of_unhandled_enumerators(written_type, &open, pos);
        }
        let cases =
            self.arena.alloc_slice_fill_iter(open.cases.into_values().map(|(case, _)| case));
        let switch = Switch { value, cases, default: open.default.map_or(end, |(label, _)| label) };
        out[start].kind = if integer.bits > 64 {
            self.as_comparisons(&switch, pos)
        } else {
            StmtKind::Switch(self.alloc(switch))
        };
        out.push(Stmt { pos, kind: StmtKind::Label(end) });
    }

    /// Quadruples have no switch on an `__int128`.
    fn as_comparisons(&mut self, switch: &Switch<'a>, pos: Pos) -> StmtKind<'a> {
        let (mut effects, mut statements) = (Vec::new(), Vec::new());
        let value = self.convert(switch.value, Type::UINT128);
        let value = self.shared(value, &mut effects);
        self.evaluate_all(&effects, &mut statements);
        let jump = |this: &Self, label| {
            this.slice(&[Stmt { pos, kind: StmtKind::Goto(label, this.guard) }])
        };
        let mut arms = Vec::new();
        for case in switch.cases {
            let above_low =
                self.arithmetic(BinaryOp::Sub, value, Expr::int(case.low, value.ty, pos));
            let span = Expr::int(case.high.wrapping_sub(case.low), value.ty, pos);
            arms.push((self.compare(BinaryOp::LessEq, above_low, span), jump(self, case.label)));
        }
        statements
            .push(Stmt { pos, kind: StmtKind::If(self.slice(&arms), jump(self, switch.default)) });
        StmtKind::Expr(self.alloc(Expr::new(
            ExprKind::Statements(self.slice(&statements)),
            Type::VOID,
            pos,
        )))
    }

    /// Makes the label of a `case` or `default`, and gives the type of the values.
    fn switch_label(&mut self, word: &str, pos: Pos) -> Checked<(Label, Integer)> {
        let Some(&OpenSwitch { integer, guard, .. }) = self.jumps.switch.as_ref() else {
            return self.fail(pos, format!("'{word}' is not inside a switch"));
        };
        self.check_entry(guard, self.guard, pos);
        Ok((self.new_label(pos), integer))
    }

    pub(super) fn case_label(
        &mut self,
        first: &ast::Expr<'a>,
        last: Option<&ast::Expr<'a>>,
    ) -> Checked<Label> {
        let (label, integer) = self.switch_label("case", first.pos)?;
        let low = integer.wrap(self.integer_constant(first, "a case's value")?.0);
        let high = match last {
            Some(last) => integer.wrap(self.integer_constant(last, "a case's value")?.0),
            None => low,
        };
        if sort_key(low, integer) > sort_key(high, integer) {
            self.cx.warn(Warning::Nonstandard, first.pos, "this range of cases is empty");
        } else if let Some(open) = &mut self.jumps.switch {
            if let Some(&(case, earlier)) = open.overlapping(low, high) {
                return self.conflict(
                    first.pos,
                    format!("duplicate case value {}", low.max(case.low)),
                    earlier,
                );
            }
            open.cases.insert(sort_key(low, integer), (Case { low, high, label }, first.pos));
        }
        Ok(label)
    }

    pub(super) fn default_label(&mut self, pos: Pos) -> Checked<Label> {
        let (label, _) = self.switch_label("default", pos)?;
        match self.jumps.switch.as_mut().and_then(|open| open.default.replace((label, pos))) {
            Some((_, earlier)) => {
                self.conflict(pos, "this switch has two 'default' labels".to_owned(), earlier)
            }
            None => Ok(label),
        }
    }

    fn warn_of_unhandled_enumerators(&mut self, ty: Type, open: &OpenSwitch, pos: Pos) {
        let enumerators =
            self.types.tag(ty).and_then(|tag| self.types.tags[tag].enumerators.clone());
        if let Some(enumerators) = enumerators.filter(|_| self.cx.warns(Warning::Switch, pos)) {
            for &(name, _) in
                enumerators.iter().filter(|&&(_, value)| open.overlapping(value, value).is_none())
            {
                self.cx.warn(
                    Warning::Switch,
                    pos,
                    format!("this switch does not handle {}", self.quote(name)),
                );
            }
        }
    }
}
