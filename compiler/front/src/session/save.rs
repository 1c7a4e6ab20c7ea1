//! Makes a C program of the entries so far: their latest definitions, and a `main` that does what
//! their statements and computed initializers did.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::Sym;

use super::items::{Entity, Form, ItemRecord, Variable, source_text};
use super::text::without_trailing_comments;
use super::{LAST_ANSWER, Session};
use crate::ast::Qualifiers;
use crate::names::Symbol;

pub struct Saved {
    pub text: String,
    /// A sentence for each item that had to be left out.
    pub omissions: Vec<String>,
}

impl Session {
    /// `path_of` says how the program is to name a loaded file in an `#include`.
    pub fn save(&mut self, path_of: &dyn Fn(&str) -> String) -> Saved {
        self.roll_back();
        let mut writer = Writer::new(self);
        for item in self.items.iter().filter(|item| item.is_typed) {
            match &item.form {
                Form::File(name) => writer.include(&path_of(name)),
                Form::Gap => writer.directives(item),
                _ => writer.item(item),
            }
        }
        writer.finish()
    }
}

struct Writer<'a> {
    session: &'a Session,
    /// The session's own `main`, if it has one.
    main: Option<Sym>,
    /// All that the typed items declare, and all that they use.
    declared: FxHashSet<Entity>,
    used: FxHashSet<Entity>,
    /// Where the last definition of each function begins, and whether it is `static`.
    last_definitions: FxHashMap<Sym, (u32, bool)>,
    /// The variables that have more than one definition.
    redefined: FxHashSet<Sym>,
    /// What has been written so far, and what has been left out.
    written: FxHashSet<Entity>,
    missing: FxHashSet<Entity>,
    defined: FxHashSet<Sym>,
    /// Each `#define` and `#undef` so far: its macro, its line, and how many statements precede it.
    macro_lines: Vec<(String, String, usize)>,
    declarations: FxHashSet<String>,
    file_scope: Vec<String>,
    statements: Vec<String>,
    omissions: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(session: &'a Session) -> Writer<'a> {
        let globals = &session.unit.globals;
        let mut writer = Writer {
            session,
            main: globals.linked(Symbol::MAIN).filter(|&main| globals[main].is_defined()),
            declared: FxHashSet::default(),
            used: FxHashSet::default(),
            last_definitions: FxHashMap::default(),
            redefined: FxHashSet::default(),
            written: FxHashSet::default(),
            missing: FxHashSet::default(),
            defined: FxHashSet::default(),
            macro_lines: Vec::new(),
            declarations: FxHashSet::default(),
            file_scope: Vec::new(),
            statements: Vec::new(),
            omissions: Vec::new(),
        };
        let mut defined = FxHashSet::default();
        for item in session.items.iter().filter(|item| item.is_typed) {
            writer.declared.extend(&item.declares);
            writer.used.extend(&item.uses);
            match &item.form {
                &Form::Function { sym, is_static } => {
                    writer.last_definitions.insert(sym, (item.range.start, is_static));
                }
                Form::Declaration { variables, .. } => {
                    for variable in variables {
                        if !defined.insert(variable.sym) {
                            writer.redefined.insert(variable.sym);
                        }
                    }
                }
                _ => {}
            }
        }
        writer
    }

    fn text(&self, range: &std::ops::Range<u32>) -> String {
        without_trailing_comments(&source_text(&self.session.cx, range.clone())).trim().to_owned()
    }

    /// Adds to the file's scope what is not there already.
    fn declare(&mut self, text: String) {
        if self.declarations.insert(text.clone()) {
            self.file_scope.push(text);
        }
    }

    fn include(&mut self, path: &str) {
        self.declare(format!("#include \"{path}\""));
    }

    fn directives(&mut self, item: &ItemRecord) {
        for line in source_text(&self.session.cx, item.range.clone()).trim().lines() {
            if let Some((directive, name)) = macro_directive(line) {
                if directive == "define" && self.macro_lines.iter().any(|(known, ..)| known == name)
                {
                    self.file_scope.push(format!("#undef {name}"));
                }
                let replayed = if directive == "define" { line } else { "" };
                self.macro_lines.push((name.into(), replayed.into(), self.statements.len()));
            }
            self.file_scope.push(line.to_owned());
        }
    }

    fn item(&mut self, item: &ItemRecord) {
        let (session, text) = (self.session, self.text(&item.range));
        let is_replaced = |&entity: &Entity| !session.is_current(entity);
        let is_superseded = match item.form {
            Form::Function { sym, .. } => is_replaced(&Entity::Global(sym)),
            _ => !item.declares.is_empty() && item.declares.iter().all(is_replaced),
        };
        if is_superseded || self.calls_main(item) {
            return;
        }
        if let Form::Function { sym, .. } = item.form
            && let (last, is_static) = self.last_definitions[&sym]
            && last != item.range.start
        {
            let storage = if is_static { "static " } else { "" };
            return self.declare(format!("{storage}{};", session.prototype(sym)));
        }
        if let Some(reason) = self.obstacle(item) {
            self.omissions.push(format!("`{}` is left out, since it {reason}", shortened(&text)));
            self.missing.extend(item.declares.iter().filter(|it| !self.written.contains(it)));
            if let Form::Question(Some(holder)) = item.form {
                self.missing.insert(Entity::Global(holder));
            }
            return;
        }
        match &item.form {
            Form::Declaration { variables, is_plain } => {
                if *is_plain && self.can_stay_as_written(item, variables) {
                    self.defined.extend(variables.iter().map(|variable| variable.sym));
                    self.declare(text);
                } else {
                    self.rewrite(item, variables);
                }
            }
            &Form::Question(Some(holder)) if self.used.contains(&Entity::Global(holder)) => {
                let name = format!("answer_{}", self.statements.len() + 1);
                self.statements.push(format!("__auto_type {name} = ({text});"));
                self.statements.push(format!("#undef {LAST_ANSWER}\n#define {LAST_ANSWER} {name}"));
            }
            Form::Question(_) => self.statements.push(format!("(void)({text});")),
            Form::Statement => self.statements.push(text),
            _ => self.file_scope.push(format!("\n{text}\n")),
        }
        for entity in &item.declares {
            self.missing.remove(entity);
            self.written.insert(*entity);
        }
    }

    /// The program calls its `main` by itself.
    fn calls_main(&self, item: &ItemRecord) -> bool {
        item.is_only_code()
            && self.main.is_some_and(|main| item.uses.contains(&Entity::Global(main)))
    }

    fn obstacle(&self, item: &ItemRecord) -> Option<String> {
        if item.has_failed && item.is_only_code() {
            return Some("did not run to its end".into());
        }
        let mut needed = item.uses.iter().filter(|entity| !item.declares.contains(entity));
        needed.find_map(|&entity| {
            if self.declared.contains(&entity) && !self.session.is_current(entity) {
                Some(format!("uses an old `{}`", self.name_of(entity)))
            } else if self.missing.contains(&entity) {
                Some(format!("uses `{}`, which is left out", self.name_of(entity)))
            } else {
                None
            }
        })
    }

    fn name_of(&self, entity: Entity) -> String {
        let Session { cx, unit, .. } = self.session;
        match entity {
            Entity::Global(sym) if unit.globals[sym].is_literal => LAST_ANSWER.into(),
            Entity::Global(sym) => cx.text(unit.globals[sym].name),
            Entity::Typedef(name, _) | Entity::Enumerator(name, _) => cx.text(name),
            Entity::Tag(tag) => {
                let data = &unit.types.tags[tag];
                format!("{} {}", data.kind.keyword(), cx.text(data.name.unwrap_or_default()))
            }
        }
    }

    fn can_stay_as_written(&self, item: &ItemRecord, variables: &[Variable]) -> bool {
        let will_be_assigned = |sym: Sym| {
            let is_constant = self.session.unit.globals[sym].ty.has(Qualifiers::CONST);
            self.defined.contains(&sym) || (is_constant && self.redefined.contains(&sym))
        };
        item.declares.iter().all(|&entity| self.session.is_current(entity))
            && !variables.iter().any(|variable| will_be_assigned(variable.sym))
    }

    /// Declares from their types the things that are still current, and gives the variables their
    /// values in `main`.
    fn rewrite(&mut self, item: &ItemRecord, variables: &[Variable]) {
        let session = self.session;
        for &entity in item.declares.iter().filter(|&&entity| session.is_current(entity)) {
            if let Some(variable) = variables.iter().find(|it| Entity::Global(it.sym) == entity) {
                self.rewrite_variable(variable, item.has_failed);
            } else if !self.written.contains(&entity)
                && let Some(text) = session.declaration_of(entity)
            {
                let storage = if let Entity::Global(_) = entity { "extern " } else { "" };
                self.declare(format!("{storage}{text}"));
            }
        }
    }

    fn rewrite_variable(&mut self, variable: &Variable, has_failed: bool) {
        let (global, types) = (&self.session.unit.globals[variable.sym], &self.session.unit.types);
        if self.defined.insert(variable.sym) {
            self.declare(
                self.session.full_declaration(Some(global.name), global.ty.unqualified()) + ";",
            );
        }
        let Some(range) = variable.initializer.as_ref().filter(|_| !has_failed) else { return };
        let (name, value) = (self.session.cx.text(global.name), self.text(range));
        let copy =
            |list: &str| format!("memcpy(&{name}, &(__typeof__({name})){list}, sizeof {name});");
        self.statements.push(if value.starts_with('{') {
            copy(&value)
        } else if types.is_array(global.ty) {
            copy(&format!("{{{value}}}"))
        } else {
            format!("{name} = {value};")
        });
    }

    /// The statements, among which each macro that has changed is defined as it then was.
    fn body(&self) -> String {
        let mut seen = BTreeSet::new();
        let names = self.macro_lines.iter().map(|(name, ..)| name);
        let changed: BTreeSet<&String> = names.filter(|&name| !seen.insert(name)).collect();
        let mut replayed =
            self.macro_lines.iter().filter(|(name, ..)| changed.contains(name)).peekable();
        let mut body = String::new();
        for (at, statement) in self.statements.iter().enumerate() {
            while let Some((name, line, _)) = replayed.next_if(|&&(.., before)| before <= at) {
                body += format!("#undef {name}\n{line}").trim_end();
                body.push('\n');
            }
            for line in statement.lines() {
                body += &format!("{}{line}\n", if line.starts_with('#') { "" } else { "    " });
            }
        }
        body
    }

    fn finish(self) -> Saved {
        let mut text = self.file_scope.join("\n").replace("\n\n\n", "\n\n");
        let body = self.body();
        text.truncate(text.trim_end().len());
        text += &match self.main {
            None => format!("\n\nint main(void) {{\n{body}    return 0;\n}}\n"),
            Some(_) if body.is_empty() => "\n".to_owned(),
            Some(_) => format!(
                "\n\n__attribute__((constructor)) static void before_main(void) {{\n{body}}}\n"
            ),
        };
        Saved { text, omissions: self.omissions }
    }
}

/// The word `define` or `undef` of such a line, and its macro.
fn macro_directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?;
    let mut words =
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    Some((words.next().filter(|&word| word == "define" || word == "undef")?, words.next()?))
}

fn shortened(text: &str) -> String {
    const LONGEST: usize = 50;
    let first: String = text.lines().next().unwrap_or_default().chars().take(LONGEST).collect();
    if first.len() < text.len() { first + " ..." } else { first }
}
