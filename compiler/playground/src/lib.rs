//! The playground's WebAssembly: it answers the page's requests, which are JSON. `page/protocol.ts`
//! has their types.
//!
//! - `project` is the user's files and choices, and builds them.
//! - `stages` shows the compiler at work.
//! - `running` runs a program, `tracing` records its instructions, and `debugging` steps through it.
//! - `repl` evaluates C as it is typed.
//! - `clock` lets a guest tell the time and sleep.

mod clock;
mod debugging;
mod project;
mod repl;
mod running;
mod stages;
mod tracing;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::debugging::{Breakpoint, Move};
use crate::project::Project;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
enum Request {
    Passes { project: Project },
    Stage { project: Project, choice: stages::Choice },
    Quadruples { project: Project, choice: stages::Choice },
    Report { project: Project },
    Run { project: Project },
    Resume,
    Trace { project: Project },
    Debug { project: Project },
    Move { motion: Move, breakpoints: Vec<Breakpoint> },
    Evaluate { expression: String },
    Enter { text: String },
}

/// What one worker keeps between requests.
#[wasm_bindgen]
#[derive(Default)]
pub struct Server {
    run: Option<running::Run>,
    debugger: Option<svc_debug::Debugger>,
    repl: Option<repl::Repl>,
}

#[wasm_bindgen]
impl Server {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Server {
        console_error_panic_hook::set_once();
        Server::default()
    }

    /// The answer is `{"value": …}`, or `{"error": "why"}`.
    pub fn answer(&mut self, request: &str) -> String {
        match self.serve(request) {
            Ok(value) => format!("{{\"value\":{value}}}"),
            Err(error) => json!({ "error": error.to_string() }).to_string(),
        }
    }
}

impl Server {
    fn serve(&mut self, request: &str) -> Result<Value> {
        match serde_json::from_str(request)? {
            Request::Passes { project } => stages::passes(&project),
            Request::Stage { project, choice } => stages::show(&project, &choice),
            Request::Quadruples { project, choice } => stages::quadruples(&project, &choice),
            Request::Report { project } => stages::report(&project),
            Request::Run { project } => Ok(self.run.insert(running::Run::new(&project)?).advance()),
            Request::Resume => Ok(self.run.as_mut().context("nothing is running")?.advance()),
            Request::Trace { project } => tracing::trace(&project),
            Request::Debug { project } => {
                Ok(debugging::state(self.debugger.insert(debugging::start(&project)?), None))
            }
            Request::Move { motion, breakpoints } => {
                debugging::go(self.debugger()?, motion, &breakpoints)
            }
            Request::Evaluate { expression } => {
                let shown = self.debugger()?.evaluate(&expression, 0)?;
                Ok(format!("({}) {}", shown.ty, shown.text).into())
            }
            Request::Enter { text } => {
                let repl = match &mut self.repl {
                    Some(repl) => repl,
                    empty => empty.insert(repl::Repl::new()?),
                };
                Ok(repl.enter(&text))
            }
        }
    }

    fn debugger(&mut self) -> Result<&mut svc_debug::Debugger> {
        self.debugger.as_mut().context("no program is being debugged")
    }
}
