//! The data behind the views that the report and the playground share, as JSON.
//!
//! `compiler/playground/page/views/data.ts` has its types. A line is `[text, key]`, where the key
//! `FILE:LINE` names the line of C that it came from.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};
use svc_driver::{Build, Input, Kind, Source};
use svc_front::{Output, Stage};
use svc_ir::flow::Cfg;
use svc_ir::text::FuncText;
use svc_ir::{Func, Module};

use crate::analysis::{self, Allocation, edge_label};
use crate::changes::fix_labels;
use crate::colouring::{Colouring, Step};
use crate::listing::{self, Line, Origin};
use crate::{Analysis, Changes, Error, steps};

/// Without a limit, a long chain of operators would take room by the square of its length.
const DEEPEST_INDENT: usize = 60;
pub(crate) const NO_CODE: &str =
    "The function has no code of its own: it was inlined, or is unused.";

/// Numbers the files that lines come from.
pub struct Views {
    /// Each with the numbers of its lines that some key names.
    pub(crate) files: Vec<(Arc<str>, BTreeSet<u32>)>,
}

impl Views {
    /// These files get the first numbers.
    pub fn new<'a>(files: impl IntoIterator<Item = &'a str>) -> Views {
        Views { files: files.into_iter().map(|name| (name.into(), BTreeSet::new())).collect() }
    }

    fn key(&mut self, origin: Option<Origin>) -> Option<String> {
        let (file, line) = origin?;
        let known = self.files.iter().position(|(other, _)| *other == file);
        let number = known.unwrap_or(self.files.len());
        if known.is_none() {
            self.files.push((file, BTreeSet::new()));
        }
        self.files[number].1.insert(line);
        Some(format!("{number}:{line}"))
    }

    fn lines(&mut self, lines: impl IntoIterator<Item = Line>) -> Vec<Value> {
        lines.into_iter().map(|line| json!([line.text, self.key(line.origin)])).collect()
    }

    /// The tokens or the syntax tree of one file.
    pub fn front(&mut self, build: &Build, source: &Source, stage: Stage) -> Result<Value, Error> {
        let mut lines = Vec::new();
        match build.translate(source, stage)? {
            Output::Tokens(tokens) => {
                for token in &tokens {
                    let origin = Some((token.file.as_str().into(), token.line));
                    lines.push(Line { text: crate::front::token_row(token), origin });
                }
            }
            Output::Tree(nodes) => {
                let (file, mut line): (Arc<str>, _) = (source.name().into(), None);
                for node in nodes {
                    line = node.line.or(line);
                    let text = "  ".repeat(node.depth.min(DEEPEST_INDENT)) + &node.label;
                    lines.push(Line { text, origin: line.map(|line| (file.clone(), line)) });
                }
            }
            Output::Text(_) | Output::Module(_) => {}
        }
        Ok(self.lines(lines).into())
    }

    /// The HIR of each function, or of `only` one.
    pub fn hir(
        &mut self,
        build: &Build,
        inputs: &[Input],
        only: Option<&str>,
    ) -> Result<HashMap<String, Vec<Value>>, Error> {
        let mut found = HashMap::new();
        for input in inputs {
            let Input::Source(source, Kind::C) = input else { continue };
            let Output::Text(text) = build.translate(source, Stage::Hir)? else { continue };
            let text = String::from_utf8_lossy(&text);
            for (name, body) in listing::hir_functions(&text, &source.name()) {
                if only.is_none_or(|only| only == name) {
                    found.entry(name.to_owned()).or_insert_with(|| self.lines(body));
                }
            }
        }
        Ok(found)
    }

    /// The steps that change each function, or `only` one. `visit` is shown the module after each
    /// step that changes any of those.
    pub fn steps(
        &mut self,
        build: &Build,
        inputs: &[Input],
        only: Option<&str>,
        mut visit: impl FnMut(&Module) + Send,
    ) -> Result<HashMap<String, Vec<Value>>, Error> {
        let mut found: HashMap<String, Vec<Value>> = HashMap::new();
        let mut changes = Changes::new(&mut Module::default(), only);
        let mut is_first = true;
        observe(build, inputs, |pass, summary, module| {
            let changed = changes.update(module);
            for change in &changed {
                let mut lines = Vec::new();
                for (mark, line) in change.whole() {
                    let mark = if is_first { ' ' } else { mark };
                    lines.push(json!([line.text, self.key(line.origin), mark]));
                }
                let func = function_named(module, &change.name);
                let blocks = func.map(|func| blocks(module, func)).unwrap_or_default();
                let step =
                    json!({ "pass": pass, "summary": summary, "lines": lines, "blocks": blocks });
                found.entry(change.name.clone()).or_default().push(step);
            }
            if !changed.is_empty() {
                visit(module);
            }
            is_first = false;
        })?;
        Ok(found)
    }

    /// What became of each of a function's loops in the vectorizer.
    pub fn remarks(&mut self, module: &Module, name: &str) -> Vec<Value> {
        let Some(func) = function_named(module, name) else { return Vec::new() };
        self.lines(func.remarks.iter().map(|remark| Line {
            text: format!("line {}: {remark}", remark.loc.line),
            origin: listing::origin(func, Some(remark.loc)),
        }))
    }

    /// The instructions of each function in assembly or U-code, or of `only` one.
    pub fn code(&mut self, text: &str, only: Option<&str>) -> Vec<(String, Vec<Value>)> {
        let mut bodies = listing::assembly_functions(text);
        bodies.retain(|(name, _)| only.is_none_or(|only| only == name));
        bodies.into_iter().map(|(name, body)| (name, self.lines(body))).collect()
    }
}

/// Optimizes, giving each block a label that it keeps, so that all views call it the same.
fn observe(
    build: &Build,
    inputs: &[Input],
    mut observer: impl FnMut(&str, &str, &mut Module) + Send,
) -> Result<Module, Error> {
    Ok(build.observed_quadruples(inputs, &mut |pass, summary, module| {
        for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
            fix_labels(func);
        }
        observer(pass, summary, module);
    })?)
}

/// The optimized program, with the labels that its last step shows.
pub fn optimized(build: &Build, inputs: &[Input]) -> Result<Module, Error> {
    observe(build, inputs, |_, _, _| {})
}

fn function_named<'a>(module: &'a Module, name: &str) -> Option<&'a Func> {
    module.symbols[module.find(name)?].as_func()
}

/// The blocks in the order of the listing, each with its edges and its position in reverse
/// postorder.
fn blocks(module: &Module, func: &Func) -> Vec<Value> {
    let (cfg, text) = (Cfg::new(func), FuncText::new(module, func));
    let mut blocks = Vec::new();
    for (block, data) in func.blocks.iter() {
        let successors = data.exit.successors().enumerate();
        let edges: Vec<_> =
            successors.map(|(at, to)| json!([to.0, edge_label(&data.exit, at)])).collect();
        blocks.push(
            json!({ "label": text.names.labels[block], "order": cfg.position(block), "edges": edges }),
        );
    }
    blocks
}

/// What the real allocator does with a function's values, or why there is nothing to show.
pub fn allocation(build: &Build, module: &Module, name: &str) -> Value {
    let Some(func) = function_named(module, name) else {
        return NO_CODE.into();
    };
    let Allocation { graph, names } = match Allocation::new(build, module, func) {
        Ok(allocation) => allocation,
        Err(error) => return error.to_string().into(),
    };
    let values = graph.nodes.into_iter().zip(names).map(|(node, name)| {
        json!({ "name": name, "colour": node.colour, "weight": node.weight, "neighbours": node.neighbours })
    });
    values.collect()
}

/// An analysis as a drawing, and as lines of text.
pub fn analysis(
    build: &Build,
    module: &Module,
    name: &str,
    analysis: Analysis,
) -> Result<Value, Error> {
    let (_, func) = crate::functions(module, Some(name))?[0];
    let (lines, graph) = analysis::show(build, module, func, analysis)?;
    let nodes = graph.nodes.iter().map(|node| {
        let lines: Vec<_> = node.lines.iter().map(|text| json!([text, null])).collect();
        json!({ "lines": lines, "shade": node.shade })
    });
    let graph = json!({ "nodes": nodes.collect::<Vec<_>>(), "edges": graph.edges });
    Ok(json!({ "text": lines, "graph": graph }))
}

/// The textbook's colouring of a function, move by move.
pub fn colouring(module: &Module, name: &str, registers: usize) -> Result<Value, Error> {
    let colouring = Colouring::new(crate::functions(module, Some(name))?[0].1, registers)?;
    let values = colouring.nodes.iter().map(|node| {
        let colour = node.register.map(|register| steps::register_name(node, register));
        json!({ "name": node.name, "colour": colour, "weight": node.cost, "neighbours": node.neighbours })
    });
    let moves = colouring.steps.iter().map(|&step| {
        let (Step::Simplify { node, .. }
        | Step::Risk { node, .. }
        | Step::Select { node, .. }
        | Step::Spill { node }) = step;
        json!({ "value": node, "text": steps::step_line(&colouring, step) })
    });
    Ok(json!({ "values": values.collect::<Vec<_>>(), "moves": moves.collect::<Vec<_>>() }))
}
