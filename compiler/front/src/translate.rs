//! Takes tokens through the parser, the checker and lowering, one file-scope item at a time, so that only one
//! item's trees are ever in memory.

use bumpalo::Bump;

use crate::check::{Checker, Unit};
use crate::context::Context;
use crate::lower::ModuleBuilder;
use crate::parse::{self, Cursor, Parser};
use crate::preprocess::Tokens;
use crate::{Output, Stage, support};

pub fn translation_unit(cx: &mut Context, tokens: &Tokens, stage: Stage) -> Output {
    let mut unit = Unit::new(cx);
    let mut syntax = parse::State::new(unit.typedef_names());
    let (mut arena, mut cursor, mut builder) = (Bump::new(), Cursor::default(), ModuleBuilder::default());
    loop {
        arena.reset();
        let mut parser = Parser::new(cx, &mut syntax, &arena, tokens, cursor);
        let item = parser.next_item();
        cursor = parser.cursor;
        unit.scope.excused_names.extend(syntax.dropped_names.drain(..));
        let Some(item) = item else { break };
        let function = Checker::new(cx, &mut unit, &arena).file_item(&item);
        if let Some(function) = function.filter(|_| cx.reporter.error_count() == 0) {
            builder.add_function(cx, &mut unit, &function);
        }
    }
    Checker::new(cx, &mut unit, &arena).finish();
    match stage {
        Stage::Ir if cx.reporter.error_count() == 0 => {
            Output::Module(support::link(builder.finish(cx, &mut unit), cx.options.arch))
        }
        _ => Output::Text(Vec::new()),
    }
}
