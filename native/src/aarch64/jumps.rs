//! What jumps need once all of a function is known. Costs O(items).

use svc_isa::aarch64::{Address, Inst, Plain, When};

use super::Writer;
use crate::output::Item;

/// Under branch protection, a jump through a table has to land on a mark.
pub(super) fn mark_table_targets(writer: &mut Writer) {
    if !writer.unit.options.choices.marks_branch_targets {
        return;
    }
    let targets = writer.table_targets();
    for item in std::mem::take(&mut writer.items) {
        let is_target = matches!(item, Item::Label(label) if targets.contains(&label));
        writer.items.push(item);
        if is_target {
            writer.put(Inst::Plain(Plain::BranchTarget));
        }
    }
}

/// Replaces each conditional jump that may not reach by the opposite one, over a plain jump.
pub(super) fn stretch(writer: &mut Writer) {
    let mut places = vec![0; writer.label_count as usize];
    let mut end = 0;
    for item in &writer.items {
        if let &Item::Label(label) = item {
            places[label as usize] = end;
        }
        end += most_bytes(item);
    }

    let mut here = 0;
    for item in std::mem::take(&mut writer.items) {
        here += most_bytes(&item);
        match item {
            Item::Inst(Inst::Jump { when, label })
                if when != When::Always
                    && (places[label as usize] - here).abs() + 8 >= when.reach() =>
            {
                let after = writer.new_label();
                writer.put(Inst::Jump { when: when.negated(), label: after });
                writer.put(Inst::Jump { when: When::Always, label });
                writer.define(after);
            }
            _ => writer.items.push(item),
        }
    }
}

/// Like gcc, this takes each statement of an `asm` for one instruction.
fn most_bytes(item: &Item<Inst>) -> i64 {
    match item {
        Item::Inst(Inst::LocateDynamically { .. }) => 16,
        Item::Inst(
            Inst::Jump { .. }
            | Inst::Locate { .. }
            | Inst::Access { address: Address::Symbol { .. }, .. },
        ) => 8,
        Item::Inst(_) => 4,
        Item::Asm(text) => 4 * text.split(['\n', ';']).count() as i64,
        _ => 0,
    }
}
