//! The HTML report: one page, with its data as JSON that `page.js` puts into the document as text.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use serde_json::{Value, json};
use svc_driver::{Build, Input, Kind, Settings};
use svc_front::{Output, Stage};
use svc_ir::flow::Cfg;
use svc_ir::text::FuncText;
use svc_ir::{Arch, Func, Module, Sym};
use svc_opt::Level;

use crate::analysis::{Allocation, edge_label};
use crate::listing::{self, Line, Origin};
use crate::{Changes, Error, Sources};

/// The most quads of a program whose functions all go on one page.
const MOST_QUADS: usize = 20_000;

/// The page for every function of the inputs, or for `only` one.
pub fn report(build: &Build, inputs: &[Input], only: Option<&str>) -> Result<String, Error> {
    let level = build.settings.level.unwrap_or(build.settings.default_level);
    let mut module = build.linked_quadruples(inputs)?;
    let functions = crate::functions(&module, only)?;
    let quads = functions.iter().map(|(_, func)| func.quads().count()).sum();
    if only.is_none() && quads > MOST_QUADS {
        return Err(Error::TooLarge(quads));
    }

    let mut page = Page { sources: Sources::new(inputs), files: Vec::new(), functions: Vec::new() };
    for (sym, func) in functions {
        let source = page.source(func);
        page.functions.push(Function {
            name: module.symbols[sym].name.clone(),
            source,
            ..Function::default()
        });
    }
    page.add_hir(build, inputs)?;
    page.add_passes(&mut module, only, level, build.settings.arch());
    for &arch in Arch::ALL {
        let mut settings = Settings { debug_lines: true, strip: false, ..build.settings.clone() };
        settings.front.arch = arch;
        page.add_target(&Build::new(settings), inputs);
    }

    let names = inputs.iter().filter_map(|input| match input {
        Input::Source(source, _) => Some(source.name()),
        _ => None,
    });
    let data = json!({
        "title": names.collect::<Vec<_>>().join(" "),
        "settings": format!("-t {} -{level:?}", build.settings.arch()),
        "functions": page.functions.into_iter().map(Function::into_json).collect::<Vec<_>>(),
    });
    // Without a `<`, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data
    ))
}

struct Page {
    sources: Sources,
    files: Vec<Arc<str>>,
    functions: Vec<Function>,
}

/// Each line in it is `[text, key of its source line]`, and in a diff also has its mark.
#[derive(Default)]
struct Function {
    name: String,
    source: Vec<Value>,
    hir: Vec<Value>,
    steps: Vec<Value>,
    targets: Vec<Value>,
}

impl Function {
    fn into_json(self) -> Value {
        let Function { name, source, hir, steps, targets } = self;
        json!({ "name": name, "source": source, "hir": hir, "steps": steps, "targets": targets })
    }
}

impl Page {
    /// What the lines that came from one line of C have in common.
    fn key(&mut self, origin: Option<Origin>) -> Option<String> {
        let (file, line) = origin?;
        let known = self.files.iter().position(|other| *other == file);
        let number = known.unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        Some(format!("{number}:{line}"))
    }

    fn lines(&mut self, lines: impl IntoIterator<Item = Line>) -> Vec<Value> {
        lines.into_iter().map(|line| json!([line.text, self.key(line.origin)])).collect()
    }

    /// The lines that a function's quads came from, widened to its whole definition.
    fn source(&mut self, func: &Func) -> Vec<Value> {
        let locs = func
            .quads()
            .map(|quad| quad.loc)
            .chain(func.blocks.values().map(|block| block.exit_loc));
        let mut spans: BTreeMap<Arc<str>, (u32, u32)> = BTreeMap::new();
        for (file, line) in locs.filter_map(|loc| listing::origin(func, Some(loc))) {
            let (first, last) = spans.entry(file).or_insert((line, line));
            (*first, *last) = (line.min(*first), line.max(*last));
        }
        let mut lines = Vec::new();
        for (file, (first, last)) in spans {
            lines.push(Line::plain(file.to_string()));
            lines.extend(self.sources.definition_around(&file, first, last).map(
                |(text, number)| Line {
                    text: format!("{number:>4}  {text}"),
                    origin: Some((file.clone(), number)),
                },
            ));
        }
        self.lines(lines)
    }

    fn add_hir(&mut self, build: &Build, inputs: &[Input]) -> Result<(), Error> {
        // Its warnings have been given once already.
        let build = Build::new(build.settings.clone());
        for input in inputs {
            let Input::Source(source, Kind::C) = input else { continue };
            let Output::Text(text) = build.translate(source, Stage::Hir)? else { continue };
            let text = String::from_utf8_lossy(&text);
            let mut bodies = listing::hir_functions(&text, &source.name());
            for at in 0..self.functions.len() {
                if let Some(body) = bodies
                    .remove(self.functions[at].name.as_str())
                    .filter(|_| self.functions[at].hir.is_empty())
                {
                    self.functions[at].hir = self.lines(body);
                }
            }
        }
        Ok(())
    }

    fn add_passes(&mut self, module: &mut Module, only: Option<&str>, level: Level, arch: Arch) {
        let mut changes = Changes::new(module, only);
        let unmarked = |lines: &[Line]| lines.iter().map(|line| (' ', line.clone())).collect();
        for (name, lines) in changes.listings() {
            self.add_step(
                module,
                name,
                ("lowering", "The quadruples as the front end makes them"),
                unmarked(lines),
            );
        }
        let Ok(_) =
            svc_opt::run_observed(module, &svc_opt::pipeline(level), arch, |pass, module| {
                for change in changes.update(module) {
                    self.add_step(module, &change.name, (pass.name, pass.summary), change.whole());
                }
                Ok::<_, Infallible>(())
            });
    }

    fn add_step(
        &mut self,
        module: &Module,
        name: &str,
        (pass, summary): (&str, &str),
        lines: Vec<(char, Line)>,
    ) {
        let Some(at) = self.functions.iter().position(|function| function.name == name) else {
            return;
        };
        let lines: Vec<_> = lines
            .into_iter()
            .map(|(mark, line)| json!([line.text, self.key(line.origin), mark]))
            .collect();
        let func = module.find(name).and_then(|sym| module.symbols[sym].as_func());
        let graph = func.map(|func| flow_graph(module, func)).unwrap_or_default();
        self.functions[at]
            .steps
            .push(json!({ "pass": pass, "summary": summary, "lines": lines, "graph": graph }));
    }

    /// A target that cannot build the program, perhaps for want of its headers, shows why.
    fn add_target(&mut self, build: &Build, inputs: &[Input]) {
        let compiled = build
            .quadruples(inputs)
            .and_then(|module| Ok((build.module_assembly(&module)?, module)));
        let reason = build
            .take_diagnostics()
            .into_iter()
            .find(|diagnostic| diagnostic.is_error())
            .map(|error| error.message);
        let mut bodies = compiled
            .as_ref()
            .map(|(text, _)| listing::assembly_functions(text))
            .unwrap_or_default();
        for at in 0..self.functions.len() {
            let name = self.functions[at].name.clone();
            let (code, allocation) = match &compiled {
                Ok((_, module)) => (
                    bodies.remove(&name),
                    module.find(&name).and_then(|sym| allocation(build, module, sym)),
                ),
                Err(error) => (
                    Some(vec![Line::plain(reason.clone().unwrap_or_else(|| error.to_string()))]),
                    None,
                ),
            };
            let code = self.lines(code.unwrap_or_else(|| {
                vec![Line::plain("No code: the function was inlined or is unused.")]
            }));
            let remarks = compiled.as_ref().map(|(_, module)| remarks(module, &name));
            let remarks = self.lines(remarks.unwrap_or_default());
            self.functions[at].targets.push(json!({
                "name": build.settings.arch().name(),
                "code": code,
                "allocation": allocation,
                "remarks": remarks,
            }));
        }
    }
}

/// What became of each loop in the vectorizer.
fn remarks(module: &Module, name: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(func) = module.find(name).and_then(|sym| module.symbols[sym].as_func()) {
        for remark in &func.remarks {
            let text = format!("line {}: {remark}", remark.loc.line);
            lines.push(Line { text, origin: listing::origin(func, Some(remark.loc)) });
        }
    }
    lines
}

/// The blocks in the order of the listing, each with its edges and its position in reverse
/// postorder.
fn flow_graph(module: &Module, func: &Func) -> Vec<Value> {
    let (cfg, text) = (Cfg::new(func), FuncText::new(module, func));
    let blocks = func.blocks.iter().map(|(block, data)| {
        let edges: Vec<_> = data
            .exit
            .successors()
            .enumerate()
            .map(|(at, to)| json!([to.0, edge_label(&data.exit, at)]))
            .collect();
        json!({ "label": text.names.labels[block], "order": cfg.position(block), "edges": edges })
    });
    blocks.collect()
}

fn allocation(build: &Build, module: &Module, sym: Sym) -> Option<Vec<Value>> {
    let Allocation { graph, names } =
        Allocation::new(build, module, module.symbols[sym].as_func()?).ok()?;
    let nodes = graph.nodes.into_iter().zip(names).map(|(node, name)| {
        json!({ "name": name, "colour": node.colour, "weight": node.weight, "neighbours": node.neighbours })
    });
    Some(nodes.collect())
}
