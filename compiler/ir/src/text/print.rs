//! Prints modules and their symbols.

use std::fmt::{self, Write};

use super::names::{Name, Quoted};
use super::{FuncText, debug, version_for};
use crate::debug::Home;
use crate::{
    Body, Content, Data, Func, Inlining, Linkage, Module, Operand, Passed, Protector, Sym, Symbol,
    TlsModel, Visibility,
};

/// Gives the text of a file's line, counted from 1.
type SourceLines<'a> = &'a mut dyn FnMut(&str, u32) -> Option<String>;

pub fn print(module: &Module) -> String {
    print_with_source(module, &mut |_, _| None)
}

/// Also shows, as a comment, each source line that quads came from.
pub fn print_with_source(module: &Module, source: SourceLines) -> String {
    let mut text = format!("version {}\n", version_for(module));
    if let Some(target) = module.target {
        text += &format!("target {target}\n");
    }
    if let Some(folder) = &module.build_folder {
        text += &format!("folder {}\n", Quoted(folder));
    }
    text.extend(module.assembly.iter().map(|assembly| format!("asm {}\n", Quoted(assembly))));
    text.extend(module.reserved_registers.iter().map(|name| format!("reserve {}\n", Quoted(name))));
    for (ty, data) in module.types.iter() {
        debug::write_type(&mut text, ty, data).expect("writing to a string succeeds");
    }
    let mut after_declaration = false;
    for (sym, symbol) in module.symbols.iter() {
        let is_declaration = matches!(symbol.body, Body::ExternFunc | Body::ExternData);
        if !(after_declaration && is_declaration) {
            text.push('\n');
        }
        after_declaration = is_declaration;
        write_symbol(&mut text, module, sym, source).expect("writing to a string succeeds");
    }
    text
}

pub fn print_symbol(module: &Module, sym: Sym) -> String {
    let mut text = String::new();
    write_symbol(&mut text, module, sym, &mut |_, _| None).expect("writing to a string succeeds");
    text
}

fn write_symbol(out: &mut String, module: &Module, sym: Sym, source: SourceLines) -> fmt::Result {
    let symbol = &module.symbols[sym];
    let keyword = match symbol.body {
        Body::ExternFunc => "extern func",
        Body::ExternData => "extern data",
        Body::Func(_) => "func",
        Body::Data(_) => "data",
        Body::Alias(_) => "alias",
    };
    out.push_str(keyword);
    write_properties(out, symbol)?;
    write!(out, " @{}", Name(&symbol.name))?;
    match &symbol.body {
        Body::ExternFunc | Body::ExternData => writeln!(out),
        Body::Alias(target) => writeln!(out, " = @{}", Name(&module.symbols[*target].name)),
        Body::Data(data) => write_data(out, module, data),
        Body::Func(func) => write_func(out, module, func, source),
    }
}

fn write_properties(out: &mut String, symbol: &Symbol) -> fmt::Result {
    let words = [
        (symbol.linkage != Linkage::External, symbol.linkage.name()),
        (symbol.visibility != Visibility::Default, symbol.visibility.name()),
        (symbol.thread_local, "thread_local"),
        (symbol.tls_model != TlsModel::Dynamic, symbol.tls_model.name()),
        (symbol.used, "used"),
        (symbol.retained, "retained"),
    ];
    write_words(out, &words)?;
    if let Some(section) = &symbol.section {
        write!(out, " section {}", Quoted(section))?;
    }
    if let Some(declaration) = &symbol.declaration {
        debug::write_declaration(out, declaration)?;
    }
    Ok(())
}

fn write_words(out: &mut String, words: &[(bool, &str)]) -> fmt::Result {
    for &(applies, word) in words {
        if applies {
            write!(out, " {word}")?;
        }
    }
    Ok(())
}

fn write_data(out: &mut String, module: &Module, data: &Data) -> fmt::Result {
    write!(out, " size {} align {}", data.size, data.align)?;
    write_words(out, &[(data.read_only, "readonly")])?;
    if data.pieces.is_empty() {
        return writeln!(out);
    }
    writeln!(out, " {{")?;
    for piece in &data.pieces {
        write!(out, "    {}: ", piece.offset)?;
        match &piece.content {
            Content::Bytes(bytes) => writeln!(out, "{}", Quoted(bytes))?,
            Content::Address(sym, offset) => {
                writeln!(out, "@{}{}", Name(&module.symbols[*sym].name), Offset(*offset))?;
            }
        }
    }
    writeln!(out, "}}")
}

fn write_func(out: &mut String, module: &Module, func: &Func, source: SourceLines) -> fmt::Result {
    let text = FuncText::new(module, func);
    let params = func.params().iter().zip(&func.signature.params);
    let params =
        params.map(|(&temp, ty)| format!("{}: {}", text.names.temps[temp], PassedText(ty)));
    write!(
        out,
        "({})",
        params.chain(func.signature.named.map(|_| "...".into())).collect::<Vec<_>>().join(", ")
    )?;
    if let Some(result) = &func.signature.result {
        write!(out, " -> {}", PassedText(result))?;
    }
    write_attributes(out, func)?;
    writeln!(out, " {{")?;
    write_declarations(out, func, &text)?;
    write_blocks(out, func, &text, source)?;
    write_variables(out, func, &text)?;
    writeln!(out, "}}")
}

fn write_declarations(out: &mut String, func: &Func, text: &FuncText) -> fmt::Result {
    for (scope, data) in func.scopes.iter() {
        write!(out, "    scope {} {} {}", scope.0, Quoted(&*data.file), Quoted(&*data.function))?;
        if let Some(call) = data.called_from {
            write!(out, " from !{}:{}", call.scope.0, call.line)?;
        }
        if let Some(outer) = data.within {
            write!(out, " within {}", outer.0)?;
        }
        writeln!(out)?;
    }
    for (slot, data) in func.slots.iter() {
        writeln!(
            out,
            "    slot {} size {} align {}",
            text.names.slots[slot], data.size, data.align
        )?;
    }
    for temp in text.unassigned() {
        writeln!(out, "    temp {}: {}", text.names.temps[temp], func.temps[temp])?;
    }
    Ok(())
}

fn write_blocks(
    out: &mut String,
    func: &Func,
    text: &FuncText,
    source: SourceLines,
) -> fmt::Result {
    let mut current = crate::Loc::default();
    for (block, lines) in text.blocks() {
        writeln!(out, "label {}", text.names.labels[block])?;
        for line in lines {
            let Some(loc) = line.loc.filter(|&loc| loc != current) else {
                writeln!(out, "    {}", line.text)?;
                continue;
            };
            current = loc;
            if let Some(source_line) =
                func.scopes.get(loc.scope).and_then(|scope| source(&scope.file, loc.line))
            {
                writeln!(out, "    ; {}", source_line.trim().replace(char::is_control, " "))?;
            }
            match loc.scope.0 {
                0 => writeln!(out, "    {:<47} !{}", line.text, loc.line)?,
                scope => writeln!(out, "    {:<47} !{scope}:{}", line.text, loc.line)?,
            }
        }
    }
    Ok(())
}

fn write_variables(out: &mut String, func: &Func, text: &FuncText) -> fmt::Result {
    let slots = &text.names.slots;
    for variable in &func.variables {
        debug::write_variable(out, variable)?;
        match variable.home {
            Home::Value(Operand::Temp(temp)) if text.names.temps[temp].is_empty() => {}
            Home::Value(value) => write!(out, " = {}", text.operand(value))?,
            Home::In(slot) => write!(out, " in {}", slots[slot])?,
            Home::Behind(slot) => write!(out, " behind {}", slots[slot])?,
            Home::Unknown => {}
        }
        for &slot in &variable.lengths {
            write!(out, " length {}", slots[slot])?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_attributes(out: &mut String, func: &Func) -> fmt::Result {
    let attributes = func.attributes;
    let words = [
        (attributes.inlining != Inlining::Allowed, attributes.inlining.name()),
        (attributes.optnone, "optnone"),
        (attributes.naked, "naked"),
        (attributes.cold, "cold"),
        (attributes.small, "small"),
        (attributes.protector != Protector::Never, attributes.protector.name()),
        (attributes.profiled, "profiled"),
        (attributes.realigns, "realigns"),
        (attributes.fast_math, "fast_math"),
        (attributes.no_vectorize, "no_vectorize"),
    ];
    write_words(out, &words)?;
    for feature in attributes.features.iter() {
        write!(out, " uses {feature}")?;
    }
    if let Some(priority) = attributes.constructor {
        write!(out, " constructor {priority}")?;
    }
    if let Some(priority) = attributes.destructor {
        write!(out, " destructor {priority}")?;
    }
    if let Some(align) = attributes.align {
        write!(out, " align {align}")?;
    }
    Ok(())
}

/// The offset of an address, which is left out when zero.
pub(super) struct Offset(pub i64);

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == 0 { Ok(()) } else { write!(f, "{:+}", self.0) }
    }
}

pub(super) struct PassedText<'a>(pub &'a Passed);

impl fmt::Display for PassedText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(layout) = self.0.layout() else { return self.0.ty().fmt(f) };
        let leaves = layout
            .leaves
            .iter()
            .map(|leaf| format!("{} {} at {}", leaf.kind, leaf.size, leaf.offset));
        write!(
            f,
            "{} size {} align {} {{{}}}",
            layout.shape,
            layout.size,
            layout.align,
            leaves.collect::<Vec<_>>().join(", ")
        )
    }
}
