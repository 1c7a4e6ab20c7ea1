//! The HTML report: one page, with its data as JSON that `page.js` puts into the document as text.
//!
//! `page.js` and `page.css` are built from the playground's views, by `compiler/playground/build.sh`.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use svc_driver::{Build, Input, Settings};
use svc_ir::Arch;

use crate::views::{self, Views};
use crate::{Error, Sources};

/// The most quads of a program whose functions all go on one page.
const MOST_QUADS: usize = 20_000;
/// How many lines of C are shown on each side of one that something came from.
const CONTEXT: u32 = 40;

/// The page for every function of the inputs, or for `only` one.
pub fn report(build: &Build, inputs: &[Input], only: Option<&str>) -> Result<String, Error> {
    let level = build.settings.level.unwrap_or(build.settings.default_level);
    let module = build.linked_quadruples(inputs)?;
    let functions = crate::functions(&module, only)?;
    let quads = functions.iter().map(|(_, func)| func.quads().count()).sum();
    if only.is_none() && quads > MOST_QUADS {
        return Err(Error::TooLarge(quads));
    }
    let names: Vec<&str> = functions.iter().map(|&(sym, _)| &*module.symbols[sym].name).collect();

    // The steps give the same warnings again, and those of the optimizer too.
    build.take_diagnostics();
    let mut views = Views::new([]);
    let hir = views.hir(&Build::new(build.settings.clone()), inputs, only)?;
    let steps = views.steps(build, inputs, only, |_| {})?;
    let mut targets = vec![Vec::new(); names.len()];
    for &arch in Arch::ALL {
        let mut settings = Settings { debug_lines: true, strip: false, ..build.settings.clone() };
        settings.front.arch = arch;
        let each = target(&mut views, &Build::new(settings), inputs, &names, only);
        for (list, target) in targets.iter_mut().zip(each) {
            list.push(target);
        }
    }

    let functions = names.iter().zip(targets).map(|(&name, targets)| {
        let hir = hir.get(name).map(Vec::as_slice).unwrap_or_default();
        json!({ "name": name, "hir": hir, "steps": steps.get(name), "targets": targets })
    });
    let files = inputs.iter().filter_map(|input| match input {
        Input::Source(source, _) => Some(source.name()),
        _ => None,
    });
    let data = json!({
        "title": files.collect::<Vec<_>>().join(" "),
        "settings": format!("-t {} -{level:?}", build.settings.arch()),
        "functions": functions.collect::<Vec<_>>(),
        "source": source(&views, &mut Sources::new(inputs)),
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

/// The code and the allocation of each function. A target that cannot build the program, perhaps
/// for want of its headers, shows why.
fn target(
    views: &mut Views,
    build: &Build,
    inputs: &[Input],
    names: &[&str],
    only: Option<&str>,
) -> Vec<Value> {
    let arch = build.settings.arch().name();
    let compiled = views::optimized(build, inputs)
        .and_then(|module| Ok((build.module_assembly(&module)?, module)));
    let (text, module) = match compiled {
        Ok(compiled) => compiled,
        Err(error) => {
            let first = build.take_diagnostics().into_iter().find(|it| it.is_error());
            let reason = first.map_or(error.to_string(), |first| first.message);
            return vec![
                json!({ "name": arch, "code": reason, "allocation": reason });
                names.len()
            ];
        }
    };
    let bodies: HashMap<_, _> = views.code(&text, only).into_iter().collect();
    let mut targets = Vec::new();
    for &name in names {
        let allocation = views::allocation(build, &module, name);
        let code = match bodies.get(name) {
            Some(body) => json!([&views.remarks(&module, name)[..], body].concat()),
            None => json!(views::NO_CODE),
        };
        targets.push(json!({ "name": arch, "code": code, "allocation": allocation }));
    }
    targets
}

/// The C that anything on the page came from, inlined code too, with the lines around it.
fn source(views: &Views, sources: &mut Sources) -> Vec<Value> {
    let mut lines = Vec::new();
    for (index, (file, used)) in views.files.iter().enumerate() {
        let around = |line: &u32| line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT);
        let shown: BTreeSet<u32> = used.iter().flat_map(around).collect();
        let mut previous = None;
        for number in shown {
            let Some(text) = sources.line(file, number) else { continue };
            if previous != Some(number - 1) {
                lines.push(json!([format!("── {file}"), null]));
            }
            lines.push(json!([format!("{number:>4}  {text}"), format!("{index}:{number}")]));
            previous = Some(number);
        }
    }
    lines
}
