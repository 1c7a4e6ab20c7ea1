//! Takes tokens through the parser, the checker and lowering, one file-scope item at a time, so
//! that only one item's trees are ever in memory.

use bumpalo::Bump;

use crate::ast::Item;
use crate::check::{Checker, Unit};
use crate::context::Context;
use crate::lower::ModuleBuilder;
use crate::parse::{self, Cursor, Parser};
use crate::preprocess::Tokens;
use crate::token::Token;
use crate::{Output, Stage, dump, support};

pub fn translation_unit(cx: &mut Context, tokens: &Tokens, stage: Stage) -> Output {
    let mut unit = Unit::new(cx);
    let mut syntax = parse::State::new(unit.typedef_names());
    let mut nodes = Vec::new();
    let mut builder = ModuleBuilder::default();
    for_each_item(
        cx,
        &mut syntax,
        &mut unit,
        tokens,
        |parser| parser.next_item(),
        |cx, unit, arena, item, _| {
            // The trees of the system's headers would bury the program's own.
            let is_shown =
                |cx: &Context, pos| cx.sources.file_of(pos).is_some_and(|file| !file.is_system);
            if matches!(stage, Stage::Ast | Stage::AstNodes) {
                if is_shown(cx, item.pos()) {
                    dump::item(item, cx, &mut nodes);
                }
                return;
            }
            match Checker::new(cx, unit, arena)
                .file_item(item)
                .filter(|_| cx.reporter.error_count() == 0)
            {
                Some(function) if stage != Stage::Hir => builder.add_function(cx, unit, &function),
                Some(function) if is_shown(cx, function.pos) => {
                    for function in function.nested.iter().chain([&function]) {
                        dump::function(function, unit, cx, &mut nodes);
                    }
                }
                _ => {}
            }
        },
    );
    Checker::new(cx, &mut unit, &Bump::new()).finish();
    match stage {
        Stage::Ir if cx.reporter.error_count() == 0 => {
            let uses_fenv = builder.uses_fenv;
            let module = builder.finish(cx, &mut unit);
            return Output::Module(support::link(module, cx.options.arch, uses_fenv));
        }
        Stage::Hir => dump::objects(&unit, cx, &mut nodes),
        Stage::AstNodes => return Output::Tree(nodes),
        _ => {}
    }
    let mut text = Vec::new();
    dump::write_tree(nodes, &mut text);
    Output::Text(text)
}

/// Gives `visit` each item that `next` parses, with the arena that it lives in until the one after,
/// and its tokens.
pub fn for_each_item(
    cx: &mut Context,
    syntax: &mut parse::State,
    unit: &mut Unit,
    tokens: &Tokens,
    next: for<'a> fn(&mut Parser<'a, '_>) -> Option<Item<'a>>,
    mut visit: impl for<'a> FnMut(&mut Context, &mut Unit, &'a Bump, &Item<'a>, &[Token]),
) {
    let (mut arena, mut cursor) = (Bump::new(), Cursor::default());
    loop {
        arena.reset();
        let mut parser = Parser::new(cx, syntax, &arena, tokens, cursor);
        let item = next(&mut parser);
        let first = std::mem::replace(&mut cursor, parser.cursor).token;
        unit.scope.excused_names.extend(syntax.dropped_names.drain(..));
        let Some(item) = item else { return };
        visit(cx, unit, &arena, &item, &tokens.tokens[first..cursor.token]);
    }
}
