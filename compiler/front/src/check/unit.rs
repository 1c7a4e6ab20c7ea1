//! What the checker remembers from one file-scope item to the next, and the names that it starts
//! with.

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::{LongDouble, Sym, VaList, Visibility};

use super::interactive::PromptLengths;
use crate::attributes::Attributes;
use crate::context::Context;
use crate::globals::Globals;
use crate::hir::Local;
use crate::names::Symbol;
use crate::preprocess::Pragma;
use crate::scope::Scopes;
use crate::source::Pos;
use crate::types::{Length, Member, Record, Tag, TagKind, Type, Types};

/// What an ordinary identifier stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Typedef(Type),
    Global(Sym),
    Local(Local),
    Enumerator(i128, Type),
    /// Its declaration had an error.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub meaning: Meaning,
    pub pos: Pos,
}

/// A typedef, whose name a [`Type`] does not keep.
#[derive(Clone, Copy)]
pub struct Alias {
    pub name: Symbol,
    pub ty: Type,
    pub pos: Pos,
}

/// The types, globals and names of a translation unit so far.
pub struct Unit {
    pub types: Types,
    pub globals: Globals,
    pub scope: FileScope,
}

#[derive(Clone)]
pub struct FileScope {
    pub names: Scopes<Binding>,
    pub tags: Scopes<Tag>,
    /// Names in code that had a syntax error, and those already reported as undeclared.
    pub excused_names: FxHashSet<Symbol>,
    pub(super) va_list: Type,
    /// In C23, the structs and unions that have been defined with each tag, in any scope.
    pub(super) definitions: FxHashMap<Symbol, Vec<Tag>>,
    /// For a debugger, the typedef name that the declarator at each position was declared with.
    pub aliases: FxHashMap<Pos, Alias>,
    /// `#pragma weak` and `#pragma redefine_extname`, which apply at the end.
    pub(super) symbol_pragmas: Vec<Pragma>,
    /// That of each open `#pragma GCC visibility`.
    pub(super) visibilities: Vec<Visibility>,
    /// Whether `#pragma STDC FENV_ACCESS` is on at file scope.
    pub(super) fenv_access: bool,
    /// What `#pragma GCC optimize` gives each function, and what `push_options` saved of that.
    pub(super) optimize: Attributes,
    pub(super) saved_optimize: Vec<Attributes>,
    /// Where the text that was typed into the REPL lies, during an entry.
    pub typed: Option<std::ops::Range<u32>>,
    pub lengths: PromptLengths,
}

impl Unit {
    pub fn new(cx: &mut Context) -> Self {
        let mut types = Types::new(&cx.options);
        let va_list = va_list_type(cx, &mut types);
        let mut names = Scopes::new();
        let predeclared = [
            ("__builtin_va_list", va_list),
            ("__int128_t", Type::INT128),
            ("__uint128_t", Type::UINT128),
        ];
        let mut floats = vec![
            ("_Float32", Type::FLOAT32),
            ("_Float64", Type::FLOAT64),
            ("_Float32x", Type::FLOAT32X),
        ];
        if cx.options.arch.is_native() {
            floats.extend([("_Float64x", Type::FLOAT64X), ("_Float128", Type::FLOAT128)]);
        }
        if cx.options.arch.description().long_double == LongDouble::X87 {
            floats.extend([("__float80", Type::LONG_DOUBLE), ("__float128", Type::FLOAT128)]);
        }
        for (name, ty) in predeclared.into_iter().chain(floats).chain([("bool", Type::BOOL)]) {
            names.bind(
                cx.names.intern(name.as_bytes()),
                Binding { meaning: Meaning::Typedef(ty), pos: Pos::NONE },
            );
        }
        for (name, value, ty) in
            [("false", 0, Type::BOOL), ("true", 1, Type::BOOL), ("nullptr", 0, Type::NULLPTR)]
        {
            let meaning = Meaning::Enumerator(value, ty);
            names.bind(cx.names.intern(name.as_bytes()), Binding { meaning, pos: Pos::NONE });
        }
        // The program's own declarations hide these, so older code may still define `bool` or
        // `true`.
        names.enter();
        let scope = FileScope {
            names,
            tags: Scopes::new(),
            excused_names: FxHashSet::default(),
            va_list,
            definitions: FxHashMap::default(),
            aliases: FxHashMap::default(),
            symbol_pragmas: Vec::new(),
            visibilities: Vec::new(),
            fenv_access: false,
            optimize: Attributes::default(),
            saved_optimize: Vec::new(),
            typed: None,
            lengths: PromptLengths::default(),
        };
        Unit { types, globals: Globals::default(), scope }
    }

    pub fn typedef_names(&self) -> impl Iterator<Item = Symbol> {
        let visible = self.scope.names.visible();
        visible
            .filter(|(_, binding)| matches!(binding.meaning, Meaning::Typedef(_)))
            .map(|(name, _)| name)
    }
}

fn va_list_type(cx: &mut Context, types: &mut Types) -> Type {
    let (pointer, int, unsigned) = (Type::VOID_POINTER, Type::INT, Type::UINT);
    match cx.options.arch.description().va_list {
        VaList::CharPointer => types.pointer_to(Type::CHAR),
        VaList::VoidPointer => pointer,
        VaList::RegisterSaveArea => {
            let fields = [
                ("gp_offset", unsigned),
                ("fp_offset", unsigned),
                ("overflow_arg_area", pointer),
                ("reg_save_area", pointer),
            ];
            let element = built_in_struct(cx, types, "__va_list_tag", fields);
            types.array_of(element, Length::Fixed(1))
        }
        VaList::TwoSaveAreas => {
            let fields = [
                ("__stack", pointer),
                ("__gr_top", pointer),
                ("__vr_top", pointer),
                ("__gr_offs", int),
                ("__vr_offs", int),
            ];
            built_in_struct(cx, types, "__va_list", fields)
        }
    }
}

fn built_in_struct<const N: usize>(
    cx: &mut Context,
    types: &mut Types,
    name: &str,
    fields: [(&str, Type); N],
) -> Type {
    let fields = fields.map(|(name, ty)| (cx.names.intern(name.as_bytes()), ty));
    let by_name: FxHashMap<_, _> =
        fields.iter().zip(0..).map(|(field, at)| (field.0, (at, Pos::NONE))).collect();
    let member = |(name, ty)| Member {
        name: Some(name),
        pos: Pos::NONE,
        ty,
        width: None,
        align: None,
        is_packed: false,
    };
    let record =
        Record { members: fields.map(member).into(), is_union: false, align: None, pack: None };
    let tag = types.new_tag(TagKind::Struct, Some(cx.names.intern(name.as_bytes())), Pos::NONE);
    types.tags[tag].record = Some(types.lay_out(&record, by_name).into());
    types.tagged(tag)
}
