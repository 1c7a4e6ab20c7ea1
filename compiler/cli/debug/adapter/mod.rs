//! `svc debug --dap`: the debugger as an adapter for an editor. `wire` carries the messages, and
//! `program` answers the requests about a program that has been launched.

mod program;
mod wire;

use std::io::{self, LineWriter};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};
use svc_debug::Debugger;
use svc_front::Severity;

use self::program::Program;
use self::wire::Console;
use super::Arguments;
use crate::arguments::GccFlags;

pub fn serve(mut arguments: Arguments, flags: GccFlags) -> Result<ExitCode> {
    let interrupter: Arc<OnceLock<Arc<AtomicBool>>> = Arc::default();
    let (mut program, mut first_line) = (None::<Program>, 1);
    for request in read_requests(interrupter.clone()) {
        let request = request?;
        let (command, given) =
            (request["command"].as_str().unwrap_or_default(), &request["arguments"]);
        match (command, &mut program) {
            ("initialize", _) => {
                first_line = u32::from(given["linesStartAt1"] != false);
                wire::respond(&request, Ok(capabilities()))?;
            }
            ("launch", None) => match launch(&mut arguments, flags.clone(), given) {
                Ok(debugger) => {
                    _ = interrupter.set(debugger.interrupter());
                    program = Some(Program::new(debugger, given, first_line));
                    wire::respond(&request, Ok(json!({})))?;
                    wire::announce("initialized", json!({}))?;
                }
                Err(error) => wire::respond(&request, Err(error))?,
            },
            ("disconnect", _) => {
                drop(program);
                wire::respond(&request, Ok(json!({})))?;
                break;
            }
            (_, Some(program)) => program.serve(&request)?,
            (_, None) => wire::respond(
                &request,
                Err(anyhow!("`{command}` needs a program: `launch` one first")),
            )?,
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Another thread reads them, so that one can interrupt the program.
fn read_requests(interrupter: Arc<OnceLock<Arc<AtomicBool>>>) -> mpsc::Receiver<Result<Value>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let request = wire::receive(&mut io::stdin().lock()).transpose();
            let command = match &request {
                Some(Ok(request)) => Some(request["command"].as_str().unwrap_or_default()),
                _ => None,
            };
            let is_last = command.is_none();
            // Both changes are made here, in the order of the requests, so that no pause is lost.
            if let Some(flag) = interrupter.get() {
                if matches!(command, None | Some("pause" | "disconnect" | "terminate")) {
                    flag.store(true, Ordering::Relaxed);
                } else if command.and_then(program::motion_of).is_some() {
                    flag.store(false, Ordering::Relaxed);
                }
            }
            if request.is_some_and(|request| sender.send(request).is_err()) || is_last {
                return;
            }
        }
    });
    receiver
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsStepBack": true,
        "supportsConditionalBreakpoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsTerminateRequest": true,
    })
}

/// A string, or each of a list of them.
fn strings(value: &Value) -> Vec<&str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
}

fn launch(arguments: &mut Arguments, mut flags: GccFlags, given: &Value) -> Result<Debugger> {
    if let Some(folder) = given["cwd"].as_str() {
        std::env::set_current_dir(folder)
            .map_err(|error| anyhow!("cannot enter `{folder}`: {error}"))?;
    }
    arguments.files.extend(strings(&given["program"]).into_iter().map(Into::into));
    arguments.arguments.extend(strings(&given["args"]).into_iter().map(Into::into));
    arguments.input = given["input"].as_str().map(Into::into).or(arguments.input.take());
    if arguments.files.is_empty() {
        bail!("`launch` needs a `program`: a C file, or a list of them");
    }
    for warning in flags.add(&strings(&given["flags"]))? {
        wire::show("console", &format!("warning: {warning}\n"))?;
    }
    let (build, inputs) = arguments.build(flags)?;
    let bytecode = build.bytecode(&inputs);
    let diagnostics = build.take_diagnostics();
    for diagnostic in &diagnostics {
        wire::show("console", &format!("{diagnostic}\n"))?;
    }
    // An editor shows this in a dialogue, so it should name the cause.
    if let Some(first) = diagnostics.iter().find(|it| it.severity == Severity::Error) {
        bail!("the program does not build: {}", first.message);
    }
    let mut libc =
        arguments.grants()?.stdout(LineWriter::new(Console("stdout"))).stderr(Console("stderr"));
    // The adapter's own input carries the protocol.
    if arguments.input.is_none() {
        libc = libc.input([]);
    }
    Ok(Debugger::new(&svm::Module::load(bytecode?)?, libc, &arguments.sandbox.limits())?)
}
