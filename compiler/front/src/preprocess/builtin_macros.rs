//! The macros whose value is computed: `__LINE__` and its kin, the `__has_…` queries, and
//! `_Pragma`.

use std::rc::Rc;
use std::time::{Duration, SystemTime};

use super::Preprocessor;
use super::macros::{Macro, Macros};
use crate::ast::without_underscores;
use crate::context::Context;
use crate::token::{Kind, Token};
use crate::{attributes, builtins, limits, literal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltinMacro {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    Query(Query),
    /// A name that `#pragma GCC poison` forbids.
    Poisoned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Include,
    IncludeNext,
    Embed,
    Attribute,
    StandardAttribute,
    Builtin,
    Feature,
}

const BUILTIN_MACROS: [(&str, BuiltinMacro); 18] = [
    ("__FILE__", BuiltinMacro::File),
    ("__FILE_NAME__", BuiltinMacro::FileName),
    ("__BASE_FILE__", BuiltinMacro::BaseFile),
    ("__LINE__", BuiltinMacro::Line),
    ("__COUNTER__", BuiltinMacro::Counter),
    ("__INCLUDE_LEVEL__", BuiltinMacro::IncludeLevel),
    ("__DATE__", BuiltinMacro::Date),
    ("__TIME__", BuiltinMacro::Time),
    ("__TIMESTAMP__", BuiltinMacro::Timestamp),
    ("_Pragma", BuiltinMacro::Pragma),
    ("__has_include", BuiltinMacro::Query(Query::Include)),
    ("__has_include_next", BuiltinMacro::Query(Query::IncludeNext)),
    ("__has_embed", BuiltinMacro::Query(Query::Embed)),
    ("__has_attribute", BuiltinMacro::Query(Query::Attribute)),
    ("__has_c_attribute", BuiltinMacro::Query(Query::StandardAttribute)),
    ("__has_builtin", BuiltinMacro::Query(Query::Builtin)),
    ("__has_feature", BuiltinMacro::Query(Query::Feature)),
    ("__has_extension", BuiltinMacro::Query(Query::Feature)),
];

const FEATURES: [&str; 6] = [
    "c_alignas",
    "c_alignof",
    "c_atomic",
    "c_generic_selections",
    "c_static_assert",
    "c_thread_local",
];

pub fn define_all(macros: &mut Macros, cx: &mut Context) {
    for (name, builtin) in BUILTIN_MACROS {
        let definition = Macro::builtin(builtin);
        macros.set(cx.names.intern(name.as_bytes()), Some(Rc::new(definition)));
    }
}

/// Now, unless `SOURCE_DATE_EPOCH` fixes the time for a reproducible build.
fn build_time() -> SystemTime {
    const YEAR_10000: u64 = 253_402_300_800;
    match std::env::var("SOURCE_DATE_EPOCH").map(|seconds| seconds.parse()) {
        Ok(Ok(seconds @ ..YEAR_10000)) => SystemTime::UNIX_EPOCH + Duration::from_secs(seconds),
        _ => SystemTime::UNIX_EPOCH + web_time::UNIX_EPOCH.elapsed().unwrap_or_default(),
    }
}

/// The text of `__DATE__`, `__TIME__` or `__TIMESTAMP__`.
fn spelled_time(builtin: BuiltinMacro) -> String {
    // Each part has a fixed place, as in "Sun, 06 Nov 1994 08:49:37 GMT".
    let text = httpdate::fmt_http_date(build_time());
    let (weekday, day, month) = (&text[..3], text[5..7].trim_start_matches('0'), &text[8..11]);
    let (year, time) = (&text[12..16], &text[17..25]);
    match builtin {
        BuiltinMacro::Date => format!("{month} {day:>2} {year}"),
        BuiltinMacro::Time => time.to_owned(),
        _ => format!("{weekday} {month} {day:>2} {time} {year}"),
    }
}

impl Preprocessor<'_> {
    /// Leaves the macro's value pending. Returns `false` if the name is to stay as it is for now.
    pub(super) fn expand_builtin(&mut self, builtin: BuiltinMacro, name: Token) -> bool {
        let string = |text: &str| (Kind::String, literal::quote(text.as_bytes()));
        let number = |value: u32| (Kind::Number, value.to_string().into_bytes());
        let (file, line) =
            self.cx.sources.line_of(name.pos).map_or(("", 0), |(file, line)| (&**file, line));
        let macro_prefixes = &self.cx.options.macro_prefixes;
        let (kind, spelling) = match builtin {
            BuiltinMacro::File => string(&macro_prefixes.apply(file)),
            BuiltinMacro::FileName => string(file.rsplit('/').next().unwrap_or(file)),
            BuiltinMacro::BaseFile => string(&macro_prefixes.apply(&self.env.base_file)),
            BuiltinMacro::Line => number(line),
            BuiltinMacro::Counter => {
                self.env.counter += 1;
                number(self.env.counter - 1)
            }
            BuiltinMacro::IncludeLevel => number(self.includers.len() as u32),
            BuiltinMacro::Date | BuiltinMacro::Time | BuiltinMacro::Timestamp => {
                string(&spelled_time(builtin))
            }
            // In an argument the pragma waits, to take effect where the argument is used.
            BuiltinMacro::Pragma if self.argument_depth > 0 || self.file.lexer.in_directive => {
                return false;
            }
            BuiltinMacro::Pragma => {
                self.with_operand(name, |this| this.pragma_operator(name));
                return true;
            }
            // A macro that was defined before the poisoning may still use the name.
            BuiltinMacro::Poisoned => {
                if !name.pos.is_from_macro() {
                    self.refuse_if_poisoned(name);
                }
                self.pending.push(Token { flags: name.flags | Token::NO_EXPAND, ..name });
                return true;
            }
            BuiltinMacro::Query(query) => {
                number(self.with_operand(name, |this| this.answer(query)).unwrap_or(0))
            }
        };
        let token = self.new_token(kind, &spelling, name.pos);
        self.pending.push(Token { flags: name.flags, ..token });
        true
    }

    /// Reads the `(` after `name`, and then the operand, which nests as a macro's argument does.
    fn with_operand<T>(
        &mut self,
        name: Token,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        self.expect_raw(Kind::OpenParen, "'('")?;
        if self.argument_depth == limits::NESTING {
            self.refuse_deeper_arguments(name);
            return None;
        }
        self.argument_depth += 1;
        let result = read(self);
        self.argument_depth -= 1;
        result
    }

    fn answer(&mut self, query: Query) -> Option<u32> {
        match query {
            Query::Embed => self.has_embed(),
            Query::Include | Query::IncludeNext => {
                let wanted = self.header_name()?;
                self.expect_raw(Kind::CloseParen, "')'")?;
                Some(self.find_header(&wanted, query == Query::IncludeNext).is_some().into())
            }
            Query::Builtin => {
                let (_, name) = self.queried_name()?;
                Some(builtins::is_builtin(&name, self.cx.options.arch).into())
            }
            Query::Feature => {
                Some(FEATURES.contains(&without_underscores(&self.queried_name()?.1)).into())
            }
            Query::Attribute | Query::StandardAttribute => {
                let (vendor, name) = self.queried_name()?;
                let name = without_underscores(&name);
                Some(match (vendor.as_deref().map(without_underscores), query) {
                    (None, Query::StandardAttribute) => {
                        attributes::standard_date(name).unwrap_or(0)
                    }
                    (None | Some("gnu"), _) => attributes::is_announced(name).into(),
                    (Some(_), _) => 0,
                })
            }
        }
    }

    /// Reads `name)` or `vendor::name)`.
    fn queried_name(&mut self) -> Option<(Option<String>, String)> {
        let tokens = self.parenthesized_tokens()?;
        let mut names = tokens
            .iter()
            .filter(|token| token.kind == Kind::Identifier)
            .map(|token| self.cx.text(token.text));
        let name = names.next_back().unwrap_or_default();
        Some((names.next(), name))
    }
}
