//! Puts a module together from the lowered functions and the data, leaving out what nothing refers
//! to.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::debug::Declaration;
use svc_ir::{
    Body, Data, EXPORT_PREFIX, Func, IMPORT_PREFIX, Inlining, Linkage, Module, Sym, Symbol,
    TlsModel, Visibility,
};

use super::forced::Copies;
use super::{Layouts, Mentions, attributes_of, lower_function};
use crate::check::Unit;
use crate::context::Context;
use crate::globals::{self, ARGUMENT_COUNT, ARGUMENT_PACK, Definition, Global};
use crate::hir::Function;
use crate::options::PrefixMap;

#[derive(Default)]
pub struct ModuleBuilder {
    funcs: FxHashMap<Sym, Func>,
    /// The functions in the order of their definitions, where their numbers follow their first
    /// declarations.
    definitions: Vec<Sym>,
    layouts: Layouts,
    mentions: Mentions,
    /// Whether any function uses the floating-point environment.
    pub uses_fenv: bool,
}

impl ModuleBuilder {
    pub fn add_function(&mut self, cx: &mut Context, unit: &mut Unit, function: &Function) {
        for function in function.nested.iter().chain([function]) {
            self.funcs.insert(
                function.sym,
                lower_function(cx, unit, &mut self.layouts, &mut self.mentions, function),
            );
        }
        self.definitions.push(function.sym);
        self.uses_fenv |= function.frame.uses_fenv;
    }

    pub fn has_function(&self, sym: Sym) -> bool {
        self.funcs.contains_key(&sym)
    }

    /// The module of a whole translation unit.
    pub fn finish(mut self, cx: &mut Context, unit: &mut Unit) -> Module {
        let is_exported = |global: &Global| {
            global.linkage == globals::Linkage::External && !global.is_inline_only()
        };
        let is_root = |&sym: &Sym| {
            let global = &unit.globals[sym];
            let is_shown = cx.options.code.is_literal
                && global.linkage == globals::Linkage::Internal
                && !global.forwards_arguments
                && !cx.sources.is_system(global.pos);
            global.is_defined() && (is_exported(global) || global.is_kept() || is_shown)
        };
        let roots = unit.globals.syms().filter(is_root).collect();
        let mut copies = self.take_copied_functions(cx, unit);
        let mut exported = Vec::new();
        let mut module = gather(roots, |sym| {
            if let Some(copy) = copies.symbol(sym) {
                return copy;
            }
            let mut symbol = self.symbol(sym, cx, unit);
            if let Some(func) = symbol.as_func_mut() {
                copies.redirect(func, sym, 0);
            }
            if symbol.is_defined()
                && let Some(name) = unit.globals[sym].attributes.export_name
            {
                exported.push((symbol.name.clone(), format!("{EXPORT_PREFIX}{}", cx.text(name))));
            }
            symbol
        });
        for (name, alias) in exported {
            let target = module.find(&name).expect("it was just gathered");
            module.symbols.push(Symbol::new(alias, Linkage::External, Body::Alias(target)));
        }
        self.describe_types(&mut module, cx, unit);
        module.reserved_registers =
            [&unit.globals.reserved_registers[..], &cx.options.code.fixed_registers].concat();
        let kept = self
            .definitions
            .iter()
            .map(|&sym| &unit.globals[sym])
            .filter(|global| global.is_kept());
        let ranks: FxHashMap<String, usize> =
            kept.map(|global| cx.text(global.link_name.unwrap_or(global.name))).zip(0..).collect();
        module.order_startup(|_, symbol| ranks.get(&symbol.name).copied());
        module.target = Some(cx.options.arch);
        module.assembly = std::mem::take(&mut unit.globals.assembly);
        module.build_folder = mapped_build_folder(&cx.options.debug_prefixes);
        module
    }

    /// Gives a module that was gathered from these symbols the types that they mention.
    pub fn describe_types(&self, module: &mut Module, cx: &Context, unit: &Unit) {
        let is_described = |symbol: &Symbol| symbol.declaration.is_some();
        if cx.options.code.describes_variables || module.symbols.values().any(is_described) {
            self.mentions.resolve(module, cx, unit);
        }
    }

    fn take_copied_functions(&mut self, cx: &mut Context, unit: &Unit) -> Copies {
        let mut copies = Copies::default();
        copies.first = unit.globals.syms().len() as u32;
        [copies.pack, copies.count] = [ARGUMENT_PACK, ARGUMENT_COUNT]
            .map(|name| unit.globals.known_routine(cx.names.intern(name.as_bytes())));
        for &sym in &self.definitions {
            let global = &unit.globals[sym];
            let attributes = attributes_of(global, cx);
            let is_forced = global.is_inline_only() && attributes.inlining == Inlining::Always;
            if (is_forced || global.forwards_arguments)
                && let Some(func) = self.funcs.remove(&sym)
            {
                let original =
                    (cx.text(global.name), Func { attributes, ..func }, global.forwards_arguments);
                copies.originals.insert(sym, original);
            }
        }
        copies
    }

    /// What a debugger is told of a function or a variable that the source names.
    fn declaration(&mut self, global: &Global, cx: &Context) -> Option<Box<Declaration>> {
        let (file, line) = cx.sources.line_of(global.pos).filter(|_| !global.is_literal)?;
        Some(Box::new(Declaration {
            name: cx.text(global.name),
            ty: self.mentions.add(global.ty, global.pos),
            file: (*cx.options.debug_prefixes.apply(file)).into(),
            line,
            function: global.function.map(|name| cx.text(name)),
        }))
    }

    /// The symbol for a global. It still refers to others by their numbers in the unit.
    pub fn symbol(&mut self, sym: Sym, cx: &Context, unit: &Unit) -> Symbol {
        let (global, options) = (&unit.globals[sym], &cx.options);
        let attributes = &global.attributes;
        let body = self.body(sym, cx, unit);
        let is_tentative = matches!(global.definition, Definition::Tentative)
            && !global.is_thread_local
            && attributes.section.is_none();
        let linkage = match global.linkage {
            globals::Linkage::None | globals::Linkage::Internal if global.is_defined() => {
                Linkage::Internal
            }
            _ if global.is_inline_only() && matches!(body, Body::Func(_)) => Linkage::InlineOnly,
            _ if attributes.is_weak => Linkage::Weak,
            _ if is_tentative && attributes.is_common.unwrap_or(options.common) => Linkage::Common,
            _ => Linkage::External,
        };
        let name = match (global.link_name, global.linkage) {
            _ if let (Some(name), Body::ExternFunc) = (attributes.import_name, &body) => {
                format!("{IMPORT_PREFIX}{}", cx.text(name))
            }
            (Some(name), _) => cx.text(name),
            (None, globals::Linkage::None) => global.numbered_name(sym, &cx.names),
            (None, _) => cx.text(global.name),
        };
        let visibility = match attributes.visibility {
            _ if linkage == Linkage::Internal => Visibility::Default,
            Some(visibility) => visibility,
            None if global.is_defined() && !global.is_inline_only() => options.visibility,
            None => Visibility::Default,
        };
        let is_for_host = attributes.export_name.or(attributes.import_name).is_some()
            || options.code.described_names.contains(&name);
        let is_described = is_for_host
            || options.code.describes_variables && matches!(body, Body::Func(_) | Body::Data(_));
        let tls_model = attributes
            .tls_model
            .or(options.code.tls_model)
            .filter(|_| global.is_thread_local && options.arch.is_native());
        Symbol {
            declaration: if is_described { self.declaration(global, cx) } else { None },
            tls_model: tls_model.unwrap_or(TlsModel::Dynamic),
            visibility,
            thread_local: global.is_thread_local,
            used: attributes.is_used || attributes.is_retained,
            retained: attributes.is_retained && global.is_defined(),
            section: attributes.section.map(|section| cx.text(section)),
            ..Symbol::new(name, linkage, body)
        }
    }

    fn body(&mut self, sym: Sym, cx: &Context, unit: &Unit) -> Body {
        let (global, types) = (&unit.globals[sym], &unit.types);
        let declaration =
            if types.is_function(global.ty) { Body::ExternFunc } else { Body::ExternData };
        if unit.globals.was_defined(sym) && !self.has_function(sym) {
            return declaration;
        }
        let mut data = match &global.definition {
            Definition::Function if let Some(mut func) = self.funcs.remove(&sym) => {
                func.attributes = attributes_of(global, cx);
                return Body::Func(Box::new(func));
            }
            Definition::Alias(name) if let Some(target) = unit.globals.defined_as(*name) => {
                return Body::Alias(target);
            }
            Definition::Data(data) => Data::clone(data),
            Definition::Tentative => Data {
                size: types.size(global.ty).unwrap_or(0),
                align: types.align(global.ty),
                read_only: global.ty.is_read_only(),
                pieces: Vec::new(),
            },
            _ => return declaration,
        };
        // Code in other files may rely on the alignment that the psABI promises.
        let is_large_array = types.is_array(global.ty)
            && data.size >= 16
            && !global.is_literal
            && global.attributes.section.is_none();
        let promised =
            if is_large_array { cx.options.arch.description().large_array_alignment } else { 1 };
        data.align = data.align.max(global.attributes.align.unwrap_or(promised));
        Body::Data(data)
    }
}

/// The working folder under its new name, if it has one. The real name stays out of the module, so
/// that stored quadruples do not depend on where they were made.
fn mapped_build_folder(prefixes: &PrefixMap) -> Option<String> {
    if prefixes.0.is_empty() {
        return None;
    }
    let real = std::env::current_dir().ok()?.to_string_lossy().into_owned();
    Some(prefixes.apply(&real).into_owned()).filter(|mapped| *mapped != real)
}

/// The module of `pending` and all that they lead to, in the order of the source.
pub fn gather(mut pending: Vec<Sym>, mut symbol_of: impl FnMut(Sym) -> Symbol) -> Module {
    let (mut found, mut seen) = (BTreeMap::new(), FxHashSet::from_iter(pending.iter().copied()));
    while let Some(sym) = pending.pop() {
        let symbol = symbol_of(sym);
        symbol.for_each_reference(|next| {
            if seen.insert(next) {
                pending.push(next);
            }
        });
        found.insert(sym, symbol);
    }
    // An `asm` label or a builtin can give one symbol several declarations.
    let mut module = Module::default();
    let mut places = FxHashMap::default();
    let mut external = FxHashMap::default();
    for (sym, symbol) in found {
        let next = Sym(module.symbols.len() as u32);
        let place = if symbol.linkage == Linkage::Internal {
            next
        } else {
            *external.entry(symbol.name.clone()).or_insert(next)
        };
        places.insert(sym, place);
        if place == next {
            module.symbols.push(symbol);
        } else if symbol.is_defined()
            || (!module.symbols[place].is_defined() && symbol.linkage != Linkage::Weak)
        {
            module.symbols[place] = symbol;
        }
    }
    for (sym, symbol) in module.symbols.iter_mut() {
        symbol.map_references(|sym| places[&sym]);
        if symbol.linkage == Linkage::Internal && external.contains_key(&symbol.name) {
            symbol.name += &format!(".static.{}", sym.0);
        }
    }
    module
}
