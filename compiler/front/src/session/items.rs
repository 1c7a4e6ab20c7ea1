//! What the session remembers of each declaration, definition and statement: where its text is, what
//! it declares and what it uses.

use std::ops::Range;
use std::rc::Rc;

use svc_ir::Sym;

use super::{Entry, Origin, Session, is_own};
use crate::ast::{Declarator, Derivation, Item, Parameters, Storage};
use crate::check::{Answer, Meaning, Unit};
use crate::context::Context;
use crate::names::{Keyword, Symbol};
use crate::source::Pos;
use crate::token::{Kind, Token};
use crate::types::{Tag, Type};

/// Something that a name can stand for. Two declarations that say the same give the same entity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entity {
    Global(Sym),
    Tag(Tag),
    Typedef(Symbol, Type),
    Enumerator(Symbol, i128),
}

#[derive(Clone)]
pub enum Form {
    Function {
        sym: Sym,
        is_static: bool,
    },
    /// `is_plain` if C would allow it at file scope: no initializer or length is computed.
    Declaration {
        variables: Vec<Variable>,
        is_plain: bool,
    },
    Statement,
    /// With the object that holds its value, if it has one.
    Question(Option<Sym>),
    /// The directives and comments between two items.
    Gap,
    /// A whole file, after the items that it has.
    File(String),
}

/// A variable that a declaration defines.
#[derive(Clone)]
pub struct Variable {
    pub sym: Sym,
    pub initializer: Option<Range<u32>>,
}

#[derive(Clone)]
pub struct ItemRecord {
    pub form: Form,
    /// Positions in the source.
    pub range: Range<u32>,
    pub is_typed: bool,
    pub declares: Vec<Entity>,
    pub uses: Vec<Entity>,
    /// The names of the parameters of each function that it declares.
    pub parameters: Vec<(Sym, Vec<Option<Symbol>>)>,
    /// The function that carries it out.
    pub step: Option<Sym>,
    /// Whether its entry stopped before this had run to its end.
    pub has_failed: bool,
}

impl ItemRecord {
    fn new(form: Form, range: Range<u32>, is_typed: bool) -> ItemRecord {
        ItemRecord {
            form,
            range,
            is_typed,
            declares: Vec::new(),
            uses: Vec::new(),
            parameters: Vec::new(),
            step: None,
            has_failed: false,
        }
    }

    pub fn is_only_code(&self) -> bool {
        matches!(self.form, Form::Statement | Form::Question(_))
    }
}

/// Makes the records of one entry.
pub struct Recorder {
    typed: Range<u32>,
    /// Where the last item ends.
    end: u32,
    /// How much of the typed text has a record.
    covered: u32,
    records: Vec<ItemRecord>,
}

/// How many bindings and computed lengths there were before an item.
pub struct Before {
    names: usize,
    tags: usize,
    lengths: usize,
}

impl Recorder {
    pub fn new(typed: Range<u32>) -> Recorder {
        Recorder { end: typed.start, covered: typed.start, typed, records: Vec::new() }
    }

    pub fn before(&self, unit: &mut Unit) -> Before {
        unit.globals.mentioned.clear();
        let scope = &unit.scope;
        Before { names: scope.names.len(), tags: scope.tags.len(), lengths: scope.lengths.count }
    }

    /// `function` is the one that the item defines, or else the one that carries it out.
    pub fn add(
        &mut self,
        cx: &Context,
        unit: &Unit,
        (item, tokens): (&Item, &[Token]),
        before: Before,
        function: Option<Sym>,
        answer: Option<Answer>,
    ) {
        let skipped = tokens.iter().take_while(|token| token.kind == Kind::Semicolon).count();
        let tokens = &tokens[skipped..];
        let Some(range) = self.extent(cx, item, tokens) else { return };
        let is_typed = self.typed.contains(&range.start);
        let form = match (item, function) {
            (Item::Function(definition), Some(sym)) => Form::Function {
                sym,
                is_static: definition.specifiers.storage == Some(Storage::Static),
            },
            (Item::Statement(_), _) => Form::Statement,
            (Item::Question(_), _) => Form::Question(answer.map(|answer| answer.holder)),
            _ => Form::Declaration {
                variables: variables(cx, unit, item, tokens),
                is_plain: function.is_none() && unit.scope.lengths.count == before.lengths,
            },
        };
        let mut record = ItemRecord::new(form, range.clone(), is_typed);
        record.step = function.filter(|_| !matches!(item, Item::Function(_)));
        record.uses = uses(unit, tokens);
        record.declares = declares(cx, unit, &before, &record);
        for declarator in declarators(item) {
            record.parameters.extend(parameter_names(unit, declarator));
        }
        if is_typed {
            self.add_gap(cx, range.start);
            self.covered = range.end;
        }
        self.end = range.end;
        self.records.push(record);
    }

    pub fn finish(mut self, cx: &Context, entry: Entry) -> Vec<Rc<ItemRecord>> {
        match entry.origin {
            Origin::Internal => self.records.clear(),
            Origin::File => {
                self.records.push(ItemRecord::new(Form::File(entry.name.into()), 0..0, true));
            }
            Origin::Prelude | Origin::Typed => self.add_gap(cx, self.typed.end),
        }
        self.records.into_iter().map(Rc::new).collect()
    }

    fn add_gap(&mut self, cx: &Context, end: u32) {
        if source_text(cx, self.covered..end).contains('#') {
            self.records.push(ItemRecord::new(Form::Gap, self.covered..end, true));
        }
    }

    /// Where an item of the user's is written. A token from a macro tells only where that is used,
    /// and one from a macro's argument not even that, so the item takes what is left of its lines.
    fn extent(&self, cx: &Context, item: &Item, tokens: &[Token]) -> Option<Range<u32>> {
        let sources = &cx.sources;
        let first = sources.use_site(tokens.first()?.pos);
        let last = tokens.last()?.pos;
        let file = sources.file_of(first).filter(|_| is_own(cx, first))?;
        let whole = file.start..file.start + file.text.bytes.len() as u32;
        let mut start = sources.line_bounds(first)?.start;
        if (start..=first.0).contains(&self.end) {
            start = self.end;
        }
        if source_text(cx, start..first.0).contains("*/") {
            start = first.0;
        }
        let end = match item {
            Item::Question(_) => whole.end,
            _ if !last.is_from_macro() => sources.after_token(last).0,
            _ => {
                let places = tokens.iter().map(|token| sources.use_site(token.pos).0);
                sources.line_bounds(Pos(places.filter(|place| whole.contains(place)).max()?))?.end
            }
        };
        Some(start..end.clamp(start, whole.end))
    }
}

pub fn source_text(cx: &Context, range: Range<u32>) -> String {
    let Some(file) = cx.sources.file_of(Pos(range.start)) else { return String::new() };
    let [start, end] = [range.start, range.end].map(|pos| pos.saturating_sub(file.start) as usize);
    String::from_utf8_lossy(file.text.bytes.get(start..end).unwrap_or_default()).into_owned()
}

pub fn entity_of(name: Symbol, meaning: Meaning) -> Option<Entity> {
    match meaning {
        Meaning::Global(sym) => Some(Entity::Global(sym)),
        Meaning::Typedef(ty) => Some(Entity::Typedef(name, ty)),
        Meaning::Enumerator(value, _) => Some(Entity::Enumerator(name, value)),
        Meaning::Local(_) | Meaning::Unknown => None,
    }
}

/// The globals are those that the checker met. Types and enumerators are looked up by their names.
fn uses(unit: &Unit, tokens: &[Token]) -> Vec<Entity> {
    let mut uses: Vec<Entity> =
        unit.globals.mentioned.iter().map(|&sym| Entity::Global(sym)).collect();
    let mut previous: Option<&Token> = None;
    for token in tokens {
        let keyword =
            previous.filter(|it| it.kind == Kind::Identifier).and_then(|it| it.text.keyword());
        let is_member = previous.is_some_and(|it| matches!(it.kind, Kind::Dot | Kind::Arrow));
        previous = Some(token);
        if token.kind != Kind::Identifier || is_member {
            continue;
        }
        if matches!(keyword, Some(Keyword::Struct | Keyword::Union | Keyword::Enum)) {
            uses.extend(unit.scope.tags.get(token.text).map(Entity::Tag));
        } else if let Some(binding) = unit.scope.names.get(token.text) {
            let entity = entity_of(token.text, binding.meaning);
            uses.extend(entity.filter(|entity| !matches!(entity, Entity::Global(_))));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    uses.retain(|&entity| seen.insert(entity));
    uses
}

fn declares(cx: &Context, unit: &Unit, before: &Before, record: &ItemRecord) -> Vec<Entity> {
    let scope = &unit.scope;
    // A tag that was only declared before gets no new binding from its definition.
    let is_declared_here = |entity: &&Entity| match **entity {
        Entity::Tag(tag) => {
            record.range.contains(&cx.sources.use_site(unit.types.tags[tag].pos).0)
                || scope.tags.since(before.tags).any(|(_, bound)| bound == tag)
        }
        _ => false,
    };
    let names = scope.names.since(before.names);
    let names = names.filter_map(|(name, binding)| entity_of(name, binding.meaning));
    record.uses.iter().filter(is_declared_here).copied().chain(names).collect()
}

fn declarators<'a>(item: &Item<'a>) -> Vec<&'a Declarator<'a>> {
    match *item {
        Item::Function(definition) => vec![&definition.declarator],
        Item::Declaration(declaration) => {
            declaration.declarators.iter().map(|it| &it.declarator).collect()
        }
        _ => Vec::new(),
    }
}

fn global_declared_by(unit: &Unit, declarator: &Declarator) -> Option<Sym> {
    match unit.scope.names.get(declarator.name?)?.meaning {
        Meaning::Global(sym) => Some(sym),
        _ => None,
    }
}

fn parameter_names(unit: &Unit, declarator: &Declarator) -> Option<(Sym, Vec<Option<Symbol>>)> {
    let Derivation::Function(Parameters::Prototype { parameters, .. }) =
        declarator.derivations.first()?
    else {
        return None;
    };
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.declarator.name).collect();
    Some((global_declared_by(unit, declarator)?, names))
        .filter(|(_, names)| names.iter().any(Option::is_some))
}

fn variables(cx: &Context, unit: &Unit, item: &Item, tokens: &[Token]) -> Vec<Variable> {
    let Item::Declaration(declaration) = item else { return Vec::new() };
    let is_extern = declaration.specifiers.storage == Some(Storage::Extern);
    let mut initializers = initializer_ranges(cx, tokens).into_iter();
    let mut variables = Vec::new();
    for init in declaration.declarators {
        let initializer = init.initializer.and_then(|_| initializers.next());
        if let Some(sym) = global_declared_by(unit, &init.declarator)
            && !unit.types.is_function(unit.globals[sym].ty)
            && (initializer.is_some() || !is_extern)
        {
            variables.push(Variable { sym, initializer });
        }
    }
    variables
}

/// What lies between each `=` of a declaration and the `,` or `;` after it.
fn initializer_ranges(cx: &Context, tokens: &[Token]) -> Vec<Range<u32>> {
    let mut ranges = Vec::new();
    let mut start = None;
    let mut depth = 0u32;
    for token in tokens {
        let place = cx.sources.use_site(token.pos).0;
        match token.kind {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => depth += 1,
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                depth = depth.saturating_sub(1);
            }
            Kind::Eq if depth == 0 => _ = start.get_or_insert(place + 1),
            Kind::Comma | Kind::Semicolon if depth == 0 => {
                ranges.extend(start.take().map(|start| start..place));
            }
            _ => {}
        }
    }
    ranges
}

impl Session {
    /// Whether its name still stands for it.
    pub(super) fn is_current(&self, entity: Entity) -> bool {
        let scope = &self.unit.scope;
        let name = match entity {
            Entity::Tag(tag) => {
                return self.unit.types.tags[tag].name.and_then(|it| scope.tags.get(it))
                    == Some(tag);
            }
            Entity::Global(sym) => self.unit.globals[sym].name,
            Entity::Typedef(name, _) | Entity::Enumerator(name, _) => name,
        };
        scope.names.get(name).and_then(|binding| entity_of(name, binding.meaning)) == Some(entity)
    }

    /// Notes that these steps of the last entry did not run to their end.
    pub fn note_failure(&mut self, steps: &[String]) {
        let mut left = steps.len();
        for at in (0..self.items.len()).rev() {
            if left == 0 {
                break;
            }
            if self.items[at].step.is_some_and(|sym| steps.contains(&self.shared_name(sym))) {
                Rc::make_mut(&mut self.items[at]).has_failed = true;
                left -= 1;
            }
        }
    }

    /// The text that defines a function, variable, typedef, enumerator or tag, or else that declares
    /// it.
    pub fn source_of(&mut self, name: &str) -> Option<String> {
        self.roll_back();
        let words: Vec<&str> = name.split_whitespace().collect();
        let name = self.cx.names.intern(words.last()?.as_bytes());
        let scope = &self.unit.scope;
        let ordinary = scope.names.get(name).filter(|_| words.len() == 1);
        let ordinary = ordinary.and_then(|binding| entity_of(name, binding.meaning));
        let entity = ordinary.or(scope.tags.get(name).map(Entity::Tag))?;
        let text = |item: &ItemRecord| source_text(&self.cx, item.range.clone());
        let defines = |item: &ItemRecord| match (&item.form, entity) {
            (Form::Function { .. }, _) => true,
            (Form::Declaration { variables, .. }, Entity::Global(sym)) => {
                variables.iter().any(|variable| variable.sym == sym)
            }
            _ => text(item).contains('{'),
        };
        let mut declaring = self.items.iter().rev().filter(|item| item.declares.contains(&entity));
        let item = declaring.clone().find(|item| defines(item)).or(declaring.next())?;
        Some(text(item).trim().to_owned())
    }
}
