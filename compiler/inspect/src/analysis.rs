//! The flow analyses and the interference graph of one function, as text or as a drawing.

use std::fmt::Write;

use svc_codegen::{InterferenceGraph, InterferenceNode};
use svc_driver::Build;
use svc_ir::flow::{Cfg, Dominators, Liveness, Loops};
use svc_ir::text::{FuncText, Names};
use svc_ir::{Block, Exit, Func, Index, Module, Operand, Temp};

use crate::colouring::Colouring;
use crate::dataflow::Solution;
use crate::dot::{Graph, Node};
use crate::{Error, steps};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    Cfg,
    Dominators,
    Loops,
    Liveness,
    ReachingDefinitions,
    AvailableExpressions,
    Interference,
    Colouring { registers: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Dot,
}

/// Shows an analysis of each function, or of the one with this name. `build` names the target.
pub fn analyze(
    build: &Build,
    module: &Module,
    only: Option<&str>,
    analysis: Analysis,
    format: Format,
) -> Result<String, Error> {
    let mut out = String::new();
    for (sym, func) in crate::functions(module, only)? {
        let (lines, graph) = show(build, module, func, analysis)?;
        let name = &module.symbols[sym].name;
        match format {
            Format::Text => {
                _ = writeln!(
                    out,
                    "func @{name}\n{}",
                    lines.iter().map(|line| format!("    {line}\n")).collect::<String>()
                );
            }
            Format::Dot => out += &graph.print(name),
        }
    }
    Ok(out)
}

/// An analysis as lines of text, and as a graph.
type Shown = (Vec<String>, Graph);

pub(crate) fn show(
    build: &Build,
    module: &Module,
    func: &Func,
    analysis: Analysis,
) -> Result<Shown, Error> {
    let view = View { func, cfg: Cfg::new(func), text: FuncText::new(module, func) };
    Ok(match analysis {
        Analysis::Cfg => view.cfg(),
        Analysis::Dominators => view.dominators(),
        Analysis::Loops => view.loops(),
        Analysis::Liveness => view.liveness(),
        Analysis::ReachingDefinitions => {
            view.solution(&Solution::reaching_definitions(module, func)?)
        }
        Analysis::AvailableExpressions => {
            view.solution(&Solution::available_expressions(module, func)?)
        }
        Analysis::Interference => Allocation::new(build, module, func)?.show(),
        Analysis::Colouring { registers } => {
            let colouring = Colouring::new(func, registers)?;
            (steps::colouring_lines(&colouring), steps::colouring_graph(&colouring))
        }
    })
}

struct View<'a> {
    func: &'a Func,
    cfg: Cfg,
    text: FuncText<'a>,
}

pub(crate) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    if items.is_empty() {
        "-".into()
    } else {
        items.iter().map(T::as_ref).collect::<Vec<_>>().join(", ")
    }
}

/// What makes an exit take the edge with this position.
pub(crate) fn edge_label(exit: &Exit, position: usize) -> &'static str {
    match (exit, position) {
        (Exit::Branch { .. }, 0) => "yes",
        (Exit::Branch { .. }, _) => "no",
        (Exit::Switch(_), 0) => "default",
        _ => "",
    }
}

impl View<'_> {
    fn label(&self, block: Block) -> &str {
        &self.text.names.labels[block]
    }

    fn labels(&self, blocks: &[Block]) -> String {
        list(blocks.iter().map(|&block| self.label(block)))
    }

    /// The control-flow graph, with what `describe` makes of each block's quads.
    fn flow_graph(
        &self,
        describe: impl Fn(Block, Vec<String>) -> (Vec<String>, Option<usize>),
    ) -> Graph {
        let mut graph = Graph::default();
        for (block, quads) in self.text.blocks() {
            let (lines, shade) =
                describe(block, quads.into_iter().map(|quad| format!("  {}", quad.text)).collect());
            graph.nodes.push(Node {
                lines: [vec![format!("{}:", self.label(block))], lines].concat(),
                shade,
            });
            let exit = &self.func.blocks[block].exit;
            graph.edges.extend(
                exit.successors()
                    .enumerate()
                    .map(|(at, to)| (block.index(), to.index(), edge_label(exit, at).into())),
            );
        }
        graph
    }

    fn cfg(&self) -> Shown {
        let line = |block| {
            let [from, to] = [self.cfg.predecessors(block), self.cfg.successors(block)]
                .map(|blocks| self.labels(blocks));
            format!("{}: from {from}; to {to}", self.label(block))
        };
        (self.func.blocks.indices().map(line).collect(), self.flow_graph(|_, quads| (quads, None)))
    }

    fn dominators(&self) -> Shown {
        let dominators = Dominators::new(&self.cfg);
        let frontiers = dominators.frontiers(&self.cfg);
        let line = |&block: &Block| {
            let parent = self.labels(dominators.parent(block).as_slice());
            format!(
                "{}: immediate dominator {parent}; frontier {}",
                self.label(block),
                self.labels(frontiers.of(block))
            )
        };
        let mut graph = self.flow_graph(|_, _| (Vec::new(), None));
        let tree = self.cfg.order().iter().filter_map(|&block| {
            Some((dominators.parent(block)?.index(), block.index(), String::new()))
        });
        graph.edges = tree.collect();
        (self.cfg.order().iter().map(line).collect(), graph)
    }

    fn loops(&self) -> Shown {
        let loops = Loops::new(&self.cfg, &Dominators::new(&self.cfg));
        let mut ordered: Vec<_> = loops.all.iter().collect();
        ordered.sort_by_key(|(_, data)| self.cfg.position(data.header));
        let lines = ordered.into_iter().map(|(this, data)| {
            let mut blocks: Vec<Block> = loops.blocks(this).collect();
            blocks.sort_unstable();
            let (header, latches) = (self.label(data.header), self.labels(&data.latches));
            format!(
                "loop {header}: depth {}; latches {latches}; blocks {}",
                data.depth,
                self.labels(&blocks)
            )
        });
        let graph = self.flow_graph(|block, _| {
            let around = loops.innermost(block);
            let line = around.map(|around| {
                format!(
                    "  loop {}, depth {}",
                    self.label(loops.all[around].header),
                    loops.depth(block)
                )
            });
            (line.into_iter().collect(), around.map(Index::index))
        });
        (lines.collect(), graph)
    }

    fn solution(&self, solution: &Solution) -> Shown {
        let graph = self.flow_graph(|block, quads| {
            let Some(at) = solution.blocks.iter().position(|it| it.block == block) else {
                return (quads, None);
            };
            let texts = |set: &[usize]| list(set.iter().map(|&fact| &solution.facts[fact].text));
            let ends = &solution.result()[at];
            let (entry, exit) = (texts(&ends.entry), texts(&ends.exit));
            ([vec![format!("in {entry}")], quads, vec![format!("out {exit}")]].concat(), None)
        });
        (steps::solution_lines(solution), graph)
    }

    fn liveness(&self) -> Shown {
        let live = Liveness::new(self.func, &self.cfg);
        let names = |temps: &[Temp]| list(temps.iter().map(|&temp| &self.text.names.temps[temp]));
        let ends = |block| {
            (
                format!("in {}", names(&live.live_in[block])),
                format!("out {}", names(&live.live_out[block])),
            )
        };
        let line = |block| format!("{}: {}; {}", self.label(block), ends(block).0, ends(block).1);
        let graph = self.flow_graph(|block, quads| {
            ([vec![ends(block).0], quads, vec![ends(block).1]].concat(), None)
        });
        (self.func.blocks.indices().map(line).collect(), graph)
    }
}

/// A function's coloured interference graph, with a name for each node.
pub(crate) struct Allocation {
    pub graph: InterferenceGraph,
    pub names: Vec<String>,
}

impl Allocation {
    pub fn new(build: &Build, module: &Module, func: &Func) -> Result<Allocation, Error> {
        let mut func = func.clone();
        svc_ir::ssa::construct(&mut func);
        let (names, graph) = (Names::new(&func), build.interference_graph(module, &func)?);
        let name = |node: &InterferenceNode| {
            let values = node.values.iter().map(|&value| value_name(value, module, &names));
            let place = node
                .loop_header
                .and_then(|header| names.labels.get(header))
                .map(|label| format!(" in {label}"));
            values.collect::<Vec<_>>().join("=") + &place.unwrap_or_default()
        };
        Ok(Allocation { names: graph.nodes.iter().map(name).collect(), graph })
    }

    fn show(&self) -> Shown {
        let mut graph = Graph { is_undirected: true, ..Graph::default() };
        let mut lines = Vec::new();
        let mut colours = Vec::new();
        for (at, (node, name)) in self.graph.nodes.iter().zip(&self.names).enumerate() {
            let colour = node.colour.as_deref().unwrap_or("spilled");
            let neighbours = list(node.neighbours.iter().map(|&other| &self.names[other]));
            lines.push(format!(
                "{name}: {colour}; weight {:.1}; interferes with {neighbours}",
                node.weight
            ));
            if !colours.contains(&colour) {
                colours.push(colour);
            }
            let shade = colours.iter().position(|&known| Some(known) == node.colour.as_deref());
            graph.nodes.push(Node { lines: vec![name.clone(), colour.to_owned()], shade });
            graph.edges.extend(
                node.neighbours
                    .iter()
                    .filter(|&&other| other > at)
                    .map(|&other| (at, other, String::new())),
            );
        }
        (lines, graph)
    }
}

/// The temporaries and slots that a target made for itself have no name in the quadruples.
fn value_name(value: Operand, module: &Module, names: &Names) -> String {
    let named = |name: Option<&String>, fallback: String| {
        name.filter(|name| !name.is_empty()).cloned().unwrap_or(fallback)
    };
    let displaced =
        |base: String, offset: i32| if offset == 0 { base } else { format!("{base}{offset:+}") };
    match value {
        Operand::Temp(temp) => named(names.temps.get(temp), format!("%m{}", temp.0)),
        Operand::Sym(sym, offset) => displaced(
            format!("@{}", module.symbols.get(sym).map_or("?", |symbol| &symbol.name)),
            offset,
        ),
        Operand::Slot(slot, offset) => {
            displaced(named(names.slots.get(slot), format!("$m{}", slot.0)), offset)
        }
        Operand::I32(number) => number.to_string(),
        Operand::I64(number) => number.to_string(),
        Operand::F32(bits) => format!("{:?}", f32::from_bits(bits)),
        Operand::F64(bits) => format!("{:?}", f64::from_bits(bits)),
        Operand::Zeros(_) => "0".into(),
    }
}
