//! Parses and verifies a module.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::VERSION;
use super::cursor::{Cursor, Parsed};
use super::parse_func::FuncParser;
use crate::{
    Arch, Block, Body, Content, Data, Linkage, Module, Piece, Sym, Symbol, Table, TlsModel,
    Visibility,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

/// The line of each quad of a function, and of each exit after them.
pub(super) type BodyLines = Table<Block, Vec<usize>>;

/// Parses a module. One that the verifier rejects is an error too.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let mut parser = Parser {
        cursor: Cursor::new(text),
        symbols: Symbols::default(),
        module: Module::default(),
    };
    let mut lines = Table::<Sym, _>::new();
    while parser.cursor.next_line()? {
        let line = parser.cursor.line;
        if let Some(body_lines) = parser.item()? {
            lines.push((line, body_lines));
        }
    }
    let module = parser.finish();
    crate::verify(&module).map_err(|error| {
        let line = lines
            .get(error.sym)
            .map_or(1, |(line, body)| error.site.map_or(*line, |(block, at)| body[block][at]));
        ParseError { line, message: error.message }
    })?;
    Ok(module)
}

/// Numbers symbols as they are first mentioned, which may be before they are declared.
#[derive(Default)]
pub(super) struct Symbols<'a> {
    numbers: FxHashMap<Cow<'a, str>, Sym>,
    /// Each one's name, and its place in the module once it is declared.
    mentioned: Table<Sym, (Cow<'a, str>, Option<Sym>)>,
}

impl<'a> Symbols<'a> {
    pub fn mention(&mut self, name: Cow<'a, str>) -> Sym {
        *self
            .numbers
            .entry(name)
            .or_insert_with_key(|name| self.mentioned.push((name.clone(), None)))
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    symbols: Symbols<'a>,
    module: Module,
}

impl Parser<'_> {
    /// Parses a directive, or a symbol, for which it gives the lines.
    fn item(&mut self) -> Parsed<Option<BodyLines>> {
        let cursor = &mut self.cursor;
        if cursor.eat("version") {
            let version: u32 = cursor.integer()?;
            if !(1..=VERSION).contains(&version) {
                return cursor.error(format!(
                    "these quadruples are version {version}, and this svc reads 1 to {VERSION}"
                ));
            }
        } else if cursor.eat("target") {
            self.module.target =
                Some(cursor.expect_keyword("vm, x86_64, aarch64 or riscv64", Arch::from_name)?);
        } else if cursor.eat("folder") {
            self.module.build_folder = Some(cursor.string()?);
        } else if cursor.eat("asm") {
            self.module.assembly.push(cursor.string()?);
        } else if cursor.eat("reserve") {
            self.module.reserved_registers.push(cursor.string()?);
        } else if cursor.eat("type") {
            if cursor.integer::<usize>()? != self.module.types.len() {
                return cursor.error("types are numbered in order, from 0");
            }
            self.module.types.push(cursor.type_data()?);
        } else {
            return self.symbol().map(Some);
        }
        Ok(None)
    }

    fn symbol(&mut self) -> Parsed<BodyLines> {
        let is_extern = self.cursor.eat("extern");
        let kinds: &[&str] = if is_extern { &["func", "data"] } else { &["func", "data", "alias"] };
        let kind = self
            .cursor
            .expect_keyword("`func` or `data`", |word| kinds.iter().find(|&&kind| kind == word))?;
        let mut symbol = self.properties()?;
        let name = self.cursor.name("@")?;
        symbol.name = name.to_string();
        let number = self.symbols.mention(name);
        if self.symbols.mentioned[number].1.replace(Sym(self.module.symbols.len() as u32)).is_some()
        {
            return self.cursor.error(format!("@{} is declared twice", symbol.name));
        }

        let mut lines = BodyLines::new();
        symbol.body = match *kind {
            "func" if is_extern => Body::ExternFunc,
            "data" if is_extern => Body::ExternData,
            "func" => Body::Func(Box::new(FuncParser::parse(
                &mut self.cursor,
                &mut self.symbols,
                &mut lines,
            )?)),
            "data" => Body::Data(self.data()?),
            _ => {
                self.cursor.expect("=")?;
                Body::Alias(self.symbols.mention(self.cursor.name("@")?))
            }
        };
        self.module.symbols.push(symbol);
        Ok(lines)
    }

    fn properties(&mut self) -> Parsed<Symbol> {
        let mut symbol = Symbol::new("", Linkage::External, Body::ExternFunc);
        let cursor = &mut self.cursor;
        loop {
            if let Some(linkage) = cursor.keyword(Linkage::from_name) {
                symbol.linkage = linkage;
            } else if let Some(visibility) = cursor.keyword(Visibility::from_name) {
                symbol.visibility = visibility;
            } else if cursor.eat("thread_local") {
                symbol.thread_local = true;
            } else if let Some(model) = cursor.keyword(TlsModel::from_name) {
                symbol.tls_model = model;
            } else if cursor.eat("declared") {
                symbol.declaration = Some(Box::new(cursor.declaration()?));
            } else if cursor.eat("used") {
                symbol.used = true;
            } else if cursor.eat("retained") {
                symbol.retained = true;
            } else if cursor.eat("section") {
                symbol.section = Some(cursor.string()?);
            } else {
                return Ok(symbol);
            }
        }
    }

    fn data(&mut self) -> Parsed<Data> {
        let cursor = &mut self.cursor;
        let (size, align) = (cursor.labelled("size")?, cursor.labelled("align")?);
        let mut data = Data { size, align, read_only: cursor.eat("readonly"), pieces: Vec::new() };
        let has_pieces = cursor.eat("{");
        while has_pieces && cursor.next_line_of_body()? {
            let offset = cursor.integer()?;
            cursor.expect(":")?;
            let content = if cursor.at("@") {
                let (name, addend) = cursor.name_and_offset("@")?;
                Content::Address(self.symbols.mention(name), addend)
            } else {
                Content::Bytes(cursor.bytes()?)
            };
            data.pieces.push(Piece { offset, content });
        }
        Ok(data)
    }

    /// Renumbers the symbols in order of declaration. One that was never declared is an external
    /// function.
    fn finish(mut self) -> Module {
        let symbols = &mut self.module.symbols;
        let mut places: Table<Sym, Sym> = Table::new();
        for (name, place) in self.symbols.mentioned.into_values() {
            places.push(match place {
                Some(declared) => declared,
                None => symbols.push(Symbol::new(name, Linkage::External, Body::ExternFunc)),
            });
        }
        for symbol in symbols.values_mut() {
            symbol.map_references(|sym| places[sym]);
        }
        self.module
    }
}
