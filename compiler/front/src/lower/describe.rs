//! The scopes of a function's quads and, for a debugger, where its variables are.

use rustc_hash::FxHashMap;
use svc_ir::debug::{Home, Variable};
use svc_ir::{Loc, Operand, Scope, ScopeData, Slot};

use super::Lowerer;
use super::debug_types::Mentions;
use super::place::{Address, Place};
use crate::code_options::Aim;
use crate::hir::{Local, Region};
use crate::source::Pos;
use crate::types::{Kind, Length, Type};

pub struct Describer<'c> {
    mentions: &'c mut Mentions,
    /// The block that is being lowered.
    pub region: Option<Region>,
    /// The scopes of each block, one for each file that it has lines in.
    scopes: FxHashMap<Option<Region>, Vec<Scope>>,
    /// The slot with the address of each variable-length array.
    pub pointers: FxHashMap<Local, Slot>,
}

impl<'c> Describer<'c> {
    pub fn new(mentions: &'c mut Mentions) -> Self {
        Describer {
            mentions,
            region: None,
            scopes: FxHashMap::default(),
            pointers: FxHashMap::default(),
        }
    }
}

impl Lowerer<'_, '_> {
    /// Whether a debugger must be able to read and change each variable at any time.
    pub(super) fn keeps_variables_in_memory(&self) -> bool {
        let code = &self.cx.options.code;
        // The parameter of an intrinsic may have to become an immediate.
        let is_shown =
            code.describes_variables && !self.globals[self.source.sym].attributes.is_artificial;
        code.marks_checks || (is_shown && code.aim == Aim::Nothing)
    }

    /// The innermost block, from `region` outwards, that has variables and so a scope of its own.
    fn region_with_variables(&self, mut region: Option<Region>) -> Option<Region> {
        let regions = &self.source.frame.regions;
        while let Some(inner) = region
            && !regions[inner].has_variables
        {
            region = regions[inner].outer;
        }
        region
    }

    pub(super) fn loc_in(&mut self, region: Option<Region>, pos: Pos) -> Option<Loc> {
        let region = self.region_with_variables(region);
        let (file, line) = self.cx.sources.line_of(pos)?;
        let file = self.cx.options.debug_prefixes.apply(file);
        let known = self.describer.scopes.get(&region).map_or(&[][..], Vec::as_slice);
        if let Some(&scope) = known.iter().rfind(|&&scope| *self.func.scopes[scope].file == *file) {
            return Some(Loc { scope, line });
        }
        let file = (*file).into();
        let within = match (known.first(), region) {
            _ if !self.cx.options.code.describes_variables => None,
            (Some(&first), _) => Some(first),
            (None, Some(region)) => self.first_scope(self.source.frame.regions[region].outer, pos),
            (None, None) => None,
        };
        let function = self.cx.names.text(self.globals[self.source.sym].name).into();
        let scope = self.func.scopes.push(ScopeData { file, function, called_from: None, within });
        self.describer.scopes.entry(region).or_default().push(scope);
        Some(Loc { scope, line })
    }

    /// The scope that all of a block's code is in, or within.
    fn first_scope(&mut self, region: Option<Region>, pos: Pos) -> Option<Scope> {
        let region = self.region_with_variables(region);
        match self.describer.scopes.get(&region) {
            Some(scopes) => scopes.first().copied(),
            None => self.loc_in(region, pos).map(|loc| loc.scope),
        }
    }

    pub(super) fn describe_variables(&mut self) {
        if !self.cx.options.code.describes_variables {
            return;
        }
        let source = self.source;
        let is_parameter = |local: &Local| source.parameters.contains(local);
        let others = source.frame.locals.indices().filter(|local| !is_parameter(local));
        for local in source.parameters.iter().copied().chain(others) {
            let data = &source.frame.locals[local];
            // The parameters of a prototype are variables too, which nothing gives a home.
            let is_ours =
                data.owner == source.owner && (!data.is_parameter || self.homes[local].is_some());
            let (Some(name), true) = (data.name, is_ours) else { continue };
            let (Some(scope), Some((_, line))) =
                (self.first_scope(data.region, data.pos), self.cx.sources.line_of(data.pos))
            else {
                continue;
            };
            let home = self.described_home(local);
            let (home, lengths) = match self.length_slots(data.ty) {
                Some(lengths) => (home, lengths),
                None => (Home::Unknown, Vec::new()),
            };
            self.func.variables.push(Variable {
                name: self.cx.names.text(name).into(),
                ty: self.describer.mentions.add(data.ty, data.pos),
                scope,
                line,
                is_parameter: data.is_parameter,
                home,
                lengths,
            });
        }
    }

    fn described_home(&mut self, local: Local) -> Home {
        let data = &self.source.frame.locals[local];
        if let Some(&pointer) = self.describer.pointers.get(&local) {
            return Home::Behind(pointer);
        }
        let place = if self.keeps_variables_in_memory() {
            Some(self.home(local))
        } else {
            self.homes[local]
        };
        match place {
            Some(Place::Memory(Address { base: Operand::Slot(slot, 0), .. })) => Home::In(slot),
            // Making SSA form finds out whether that first value is its only one.
            Some(Place::Temp(temp)) if data.is_parameter || data.has_initializer => {
                Home::Value(temp.into())
            }
            _ => Home::Unknown,
        }
    }

    /// Where the lengths of the variable arrays that `ty` derives from are, if all have slots.
    fn length_slots(&self, mut ty: Type) -> Option<Vec<Slot>> {
        let mut slots = Vec::new();
        while let Kind::Array(inner, _) | Kind::Pointer(inner) = self.types.kind(ty) {
            if let Kind::Array(_, Length::Variable(length)) = self.types.kind(ty) {
                self.source.frame.locals.get(length)?;
                let Place::Memory(Address { base: Operand::Slot(slot, 0), .. }) =
                    self.homes[length]?
                else {
                    return None;
                };
                slots.push(slot);
            }
            ty = inner;
        }
        Some(slots)
    }
}
