//! The entries for a function: its blocks, the calls that were inlined into it, and its variables.

use gimli::write::{AttributeValue, Expression, Location, LocationList, UnitEntryId};
use gimli::{Register, constants};
use svc_ir::debug::{TypeData, Variable};
use svc_ir::{Func, Linkage, Scope, ScopeData, Sym, Table};

use super::{Description, Held, Span, Whereabouts, Writer};

fn parent_of(scope: &ScopeData) -> Option<Scope> {
    scope.within.or(scope.called_from.map(|call| call.scope))
}

/// The code of each scope, with that of the scopes inside it.
fn spans_of_scopes(func: &Func, description: &Description) -> Table<Scope, Vec<Span>> {
    let mut spans: Table<Scope, Vec<Span>> = func.scopes.table(Vec::new());
    for &(span, innermost) in description.scopes.iter().filter(|(span, _)| span.start != span.end) {
        for scope in std::iter::successors(Some(innermost), |&scope| parent_of(&func.scopes[scope]))
        {
            match spans[scope].last_mut() {
                Some(last) if last.end == span.start => last.end = span.end,
                _ => spans[scope].push(span),
            }
        }
    }
    spans
}

impl<'a> Writer<'a> {
    pub(super) fn function(&mut self, description: &Description) {
        let sym = description.sym;
        let func = self.unit.module.symbols[sym].as_func().expect("only a function is described");
        let whole = self.subprogram(description);
        let mut has_variables = func.scopes.table(false);
        for variable in &func.variables {
            has_variables[variable.scope] = true;
        }
        // A scope without code has no entry, and one with nothing to say shares its parent's.
        let spans = spans_of_scopes(func, description);
        let mut entries = func.scopes.table(None);
        for (scope, data) in func.scopes.iter() {
            let Some(parent) = parent_of(data) else {
                entries[scope] = Some(whole);
                continue;
            };
            let Some(parent) = entries[parent].filter(|_| !spans[scope].is_empty()) else {
                continue;
            };
            let entry = match data.within {
                None => self.inlined_call(parent, func, data),
                Some(_) if has_variables[scope] => {
                    self.add(parent, constants::DW_TAG_lexical_block, "")
                }
                Some(_) => parent,
            };
            if entry != parent {
                self.set_ranges(entry, spans[scope].iter().map(|&span| (sym, span)));
            }
            entries[scope] = Some(entry);
        }
        for (variable, (whereabouts, lengths)) in func.variables.iter().zip(&description.variables)
        {
            let Some(parent) = entries[variable.scope] else { continue };
            let entry = self.variable(parent, variable, &func.scopes[variable.scope].file);
            self.set_type(entry, variable.ty, lengths);
            if let Some(whereabouts) = whereabouts {
                self.set_whereabouts(entry, sym, whereabouts);
            }
        }
        if func.signature.named.is_some() {
            self.add(whole, constants::DW_TAG_unspecified_parameters, "");
        }
    }

    fn subprogram(&mut self, description: &Description) -> UnitEntryId {
        let module = self.unit.module;
        let symbol = &module.symbols[description.sym];
        let name =
            symbol.declaration.as_ref().map_or(&symbol.name, |declaration| &declaration.name);
        let entry = self.add(self.dwarf.unit.root(), constants::DW_TAG_subprogram, name);
        self.functions.insert(name, entry);
        if let Some(declaration) = &symbol.declaration {
            self.set_declared(entry, &declaration.file, declaration.line);
            if let TypeData::Function { result, parameters, .. } = &module.types[declaration.ty] {
                self.set_type(entry, *result, &[]);
                self.set_flag(entry, constants::DW_AT_prototyped, parameters.is_some());
            }
        }
        self.set_flag(entry, constants::DW_AT_external, symbol.linkage != Linkage::Internal);
        let [low, high] = self.addresses(description.sym, description.whole);
        self.set(entry, constants::DW_AT_low_pc, AttributeValue::Address(low));
        self.set(entry, constants::DW_AT_high_pc, AttributeValue::Address(high));
        let mut base = Expression::new();
        base.op(constants::DW_OP_call_frame_cfa);
        self.set(entry, constants::DW_AT_frame_base, AttributeValue::Exprloc(base));
        entry
    }

    fn inlined_call(
        &mut self,
        parent: UnitEntryId,
        func: &Func,
        scope: &'a ScopeData,
    ) -> UnitEntryId {
        let origin = self.origin(&scope.function);
        let entry = self.add(parent, constants::DW_TAG_inlined_subroutine, "");
        self.set(entry, constants::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        if let Some(call) = scope.called_from {
            self.set_file(entry, constants::DW_AT_call_file, &func.scopes[call.scope].file);
            self.set_number(entry, constants::DW_AT_call_line, call.line);
        }
        entry
    }

    /// The entry that all the inlined copies of a function refer to.
    fn origin(&mut self, function: &'a str) -> UnitEntryId {
        if let Some(&origin) = self.origins.get(function) {
            return origin;
        }
        let origin = self.add(self.dwarf.unit.root(), constants::DW_TAG_subprogram, function);
        self.set(
            origin,
            constants::DW_AT_inline,
            AttributeValue::Inline(constants::DW_INL_inlined),
        );
        self.origins.insert(function, origin);
        origin
    }

    fn variable(&mut self, parent: UnitEntryId, variable: &Variable, file: &str) -> UnitEntryId {
        let tag = if variable.is_parameter {
            constants::DW_TAG_formal_parameter
        } else {
            constants::DW_TAG_variable
        };
        let entry = self.add(parent, tag, &variable.name);
        self.set_declared(entry, file, variable.line);
        entry
    }

    fn set_whereabouts(&mut self, entry: UnitEntryId, sym: Sym, whereabouts: &Whereabouts) {
        let mut expression = Expression::new();
        match *whereabouts {
            Whereabouts::Constant(bits) => {
                expression.op_constu(bits);
                expression.op(constants::DW_OP_stack_value);
            }
            Whereabouts::InFrame(height) => expression.op_fbreg(height),
            Whereabouts::BehindFrame(height) => {
                expression.op_fbreg(height);
                expression.op_deref();
            }
            Whereabouts::Moving(ref spans) => return self.set_location_list(entry, sym, spans),
        }
        self.set(entry, constants::DW_AT_location, AttributeValue::Exprloc(expression));
    }

    fn set_location_list(&mut self, entry: UnitEntryId, sym: Sym, spans: &[(Span, Held)]) {
        let mut locations = Vec::new();
        for &(span, held) in spans.iter().filter(|(span, _)| span.start != span.end) {
            let [begin, end] = self.addresses(sym, span);
            let mut data = Expression::new();
            match held {
                Held::Register(number) => data.op_reg(Register(number)),
                Held::Frame(height) => data.op_fbreg(height),
            }
            locations.push(Location::StartEnd { begin, end, data });
        }
        let list = self.dwarf.unit.locations.add(LocationList(locations));
        self.set(entry, constants::DW_AT_location, AttributeValue::LocationListRef(list));
    }
}
