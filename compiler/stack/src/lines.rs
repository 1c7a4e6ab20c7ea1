//! Turns the functions' source positions into the module's line table.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use svc_bytecode::{DebugInfo, InlinedCall, LineEntry, Position};
use svc_ir::{Arena, Loc, Scope, ScopeData, Table};

#[derive(Default)]
pub(crate) struct LineTables {
    info: DebugInfo,
    files: FxHashMap<Arc<str>, u32>,
    inlined_calls: FxHashMap<InlinedCall, u32>,
}

impl LineTables {
    /// The entries of one procedure, from the position at which each run of its instructions
    /// begins.
    pub fn entries(
        &mut self,
        scopes: &Arena<Scope, ScopeData>,
        locs: &[(u32, Loc)],
    ) -> Vec<LineEntry> {
        let mut known = scopes.table(None);
        let entry =
            |&(instr, loc)| LineEntry { instr, position: self.position(scopes, &mut known, loc) };
        locs.iter().map(entry).collect()
    }

    pub fn finish(self) -> DebugInfo {
        self.info
    }

    fn position(
        &mut self,
        scopes: &Arena<Scope, ScopeData>,
        known: &mut Table<Scope, Option<Position>>,
        loc: Loc,
    ) -> Position {
        let caller =
            |&scope: &Scope| Some(scopes[scope].called_from.filter(|call| call.line != 0)?.scope);
        let unknown: Vec<Scope> = std::iter::successors(Some(loc.scope), caller)
            .take_while(|&scope| known[scope].is_none())
            .collect();
        let at = |known: &Table<Scope, Option<Position>>, loc: Loc| Position {
            line: loc.line,
            ..known[loc.scope].unwrap_or_default()
        };
        for scope in unknown.into_iter().rev() {
            let data = &scopes[scope];
            let inlined = data.called_from.filter(|call| call.line != 0).map(|call| {
                let call = InlinedCall { callee: data.function.to_string(), call: at(known, call) };
                intern(&mut self.inlined_calls, &mut self.info.inlined_calls, call, Clone::clone)
            });
            let file = intern(&mut self.files, &mut self.info.files, data.file.clone(), |file| {
                file.to_string()
            });
            known[scope] = Some(Position { file, line: 0, inlined });
        }
        at(known, loc)
    }
}

fn intern<K: Eq + std::hash::Hash, T>(
    index: &mut FxHashMap<K, u32>,
    list: &mut Vec<T>,
    key: K,
    item: fn(&K) -> T,
) -> u32 {
    *index.entry(key).or_insert_with_key(|key| {
        list.push(item(key));
        list.len() as u32 - 1
    })
}
