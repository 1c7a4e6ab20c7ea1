//! The compiler's stages. Only the one in sight is worked out, because this runs at each keystroke.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use svc_driver::{Build, Error};
use svc_front::{Diagnostic, Stage};
use svc_inspect::Analysis;
use svc_inspect::views::{self, Views};
use svc_ir::Module;

use crate::project::Project;

#[derive(Deserialize)]
pub struct Choice {
    view: String,
    function: String,
    /// Among the steps that change the function. One past the end means the last.
    step: usize,
    analysis: String,
    registers: usize,
}

/// Every pass, and those of the project's level.
pub fn passes(project: &Project) -> Result<Value> {
    let level = project.settings(project.arch()?)?.level.unwrap_or_default();
    let all: Vec<_> = svc_opt::PASSES.iter().map(|pass| [pass.name, pass.summary]).collect();
    let usual: Vec<_> = svc_opt::pipeline(level).iter().map(|pass| pass.name).collect();
    Ok(json!({ "all": all, "usual": usual }))
}

/// The diagnostics and, unless one is an error, the functions and the chosen view.
pub fn show(project: &Project, choice: &Choice) -> Result<Value> {
    let build = Build::new(project.settings(project.arch()?)?);
    // The code is the usual view, so it is made without a second run of the front end.
    let compile = if choice.view == "Code" { Build::quadruples } else { Build::linked_quadruples };
    let linked = compile(&build, &project.inputs()?);
    let mut problems: Vec<Value> = build.take_diagnostics().iter().map(problem).collect();
    let module = match linked {
        Ok(module) => module,
        Err(error) => {
            match error {
                Error::Diagnosed => {}
                Error::Quadruples { name, source } => {
                    let place =
                        json!({ "file": name, "line": source.line, "column": 1, "length": null });
                    problems.push(
                        json!({ "isError": true, "message": source.message, "place": place }),
                    );
                }
                _ => problems.push(problem(&Diagnostic::error(error.to_string()))),
            }
            return Ok(json!({ "problems": problems, "program": null }));
        }
    };
    let names: Vec<&str> = module.funcs().map(|(sym, _)| &*module.symbols[sym].name).collect();
    let chosen = names.iter().find(|&&name| name == choice.function).or(names.first());
    let function = chosen.copied().unwrap_or_default();
    let view = view(project, &build, &module, choice, function)
        .unwrap_or_else(|error| json!({ "kind": "note", "text": error.to_string() }));
    let program = json!({ "functions": names, "function": function, "view": view });
    Ok(json!({ "problems": problems, "program": program }))
}

fn problem(diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.location.as_ref().map(|at| {
        let length = at.excerpt.get(at.highlight.clone()).map(|text| text.chars().count());
        json!({ "file": at.file, "line": at.line, "column": at.column, "length": length })
    });
    let mut message = diagnostic.message.clone();
    if let Some(help) = &diagnostic.help {
        message += &format!(" ({help})");
    }
    json!({ "isError": diagnostic.is_error(), "message": message, "place": place })
}

fn view(
    project: &Project,
    build: &Build,
    module: &Module,
    choice: &Choice,
    function: &str,
) -> Result<Value> {
    let (mut views, inputs) = (Views::new(project.names()), project.inputs()?);
    let open = project.open_file()?;
    let lines = match choice.view.as_str() {
        "" => bail!("No stage is in sight."),
        "Tokens" | "AST" | "HIR" if open.is_quadruples() => {
            bail!("Quadruples come after this stage. Open a C file to see it.")
        }
        "Tokens" => views.front(build, &open.source(), Stage::Tokens)?,
        "AST" => views.front(build, &open.source(), Stage::AstNodes)?,
        "Code" => {
            let text = build.module_assembly(module)?;
            let mut lines = Vec::new();
            for (name, body) in views.code(&text, None) {
                // A label with nothing after it belongs to data.
                if body.len() > 1 {
                    lines.extend(views.remarks(module, &name));
                    lines.extend(body);
                }
            }
            lines.into()
        }
        _ if function.is_empty() => bail!("The program has no functions."),
        "HIR" => {
            let mut bodies = views.hir(build, &inputs, Some(function))?;
            bodies.remove(function).unwrap_or_default().into()
        }
        "Passes" => {
            let steps = views.steps(build, &inputs, Some(function), |_| {})?.remove(function);
            return Ok(json!({ "kind": "passes", "steps": steps }));
        }
        "Analyses" => return analysis(project, build, choice, function),
        "Allocation" => {
            let values = views::allocation(build, &views::optimized(build, &inputs)?, function);
            return Ok(json!({ "kind": "allocation", "values": values }));
        }
        other => bail!("There is no view `{other}`."),
    };
    Ok(json!({ "kind": "listing", "lines": lines }))
}

/// The module after the chosen step, and the names of all the function's steps.
fn module_at(
    project: &Project,
    build: &Build,
    function: &str,
    step: usize,
) -> Result<(Module, Vec<Value>)> {
    let (mut kept, mut seen) = (None, 0);
    let keep = |module: &Module| {
        if seen <= step {
            kept = Some(module.clone());
        }
        seen += 1;
    };
    let steps = Views::new([]).steps(build, &project.inputs()?, Some(function), keep)?;
    let names = steps.values().flatten().map(|step| step["pass"].clone()).collect();
    Ok((kept.with_context(|| format!("there is no function `{function}`"))?, names))
}

fn analysis(project: &Project, build: &Build, choice: &Choice, function: &str) -> Result<Value> {
    let (module, steps) = module_at(project, build, function, choice.step)?;
    let analyze = |analysis| views::analysis(build, &module, function, analysis);
    let result = match choice.analysis.as_str() {
        "Dominators" => analyze(Analysis::Dominators),
        "Loops" => analyze(Analysis::Loops),
        "Liveness" => analyze(Analysis::Liveness),
        "Reaching definitions" => analyze(Analysis::ReachingDefinitions),
        "Available expressions" => analyze(Analysis::AvailableExpressions),
        "Colouring" => views::colouring(&module, function, choice.registers),
        other => bail!("There is no analysis `{other}`."),
    };
    let result = result.unwrap_or_else(|error| error.to_string().into());
    Ok(json!({ "kind": "analysis", "steps": steps, "result": result }))
}

/// The whole program after the chosen step, as text that can be edited and built.
pub fn quadruples(project: &Project, choice: &Choice) -> Result<Value> {
    let build = Build::new(project.settings(project.arch()?)?);
    let (module, _) = module_at(project, &build, &choice.function, choice.step)?;
    Ok(svc_ir::text::print(&module).into())
}

/// The page that `svc build --emit html` writes.
pub fn report(project: &Project) -> Result<Value> {
    let build = Build::new(project.settings(project.arch()?)?);
    Ok(svc_inspect::report(&build, &project.inputs()?, None)?.into())
}
