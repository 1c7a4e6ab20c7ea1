//! Answers an editor's requests about a program that has been launched.

use std::collections::HashMap;
use std::io;
use std::path::{self, Path};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use svc_debug::Direction::{self, Backwards, Forwards};
use svc_debug::{Debugger, Ending, Motion, Point, Shown, Stop, Target};

use super::wire;
use crate::launch::reports;

const THREAD: u32 = 1;
/// An editor that asks for all frames gets no more than this many.
const MOST_FRAMES: u64 = 1000;

pub struct Program {
    debugger: Debugger,
    stops_on_entry: bool,
    /// The number that the editor gives to a file's first line.
    first_line: u32,
    /// The points that each request for a file, for functions or for data has set.
    points: HashMap<String, Vec<u32>>,
    /// What the editor can open, numbered from 1, until the program moves.
    containers: Vec<Container>,
}

struct Container {
    frame: usize,
    contents: Contents,
}

enum Contents {
    Arguments,
    Locals,
    Globals,
    /// With the expression that designates the whole.
    Parts(String, svc_check::Value),
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

/// How a request moves the program, if it does.
pub fn motion_of(command: &str) -> Option<(Motion, Direction)> {
    Some(match command {
        "continue" => (Motion::Continue, Forwards),
        "next" => (Motion::Next(0), Forwards),
        "stepIn" => (Motion::Step, Forwards),
        "stepOut" => (Motion::Finish(0), Forwards),
        "stepBack" => (Motion::Next(0), Backwards),
        "reverseContinue" => (Motion::Continue, Backwards),
        _ => return None,
    })
}

impl Program {
    pub fn new(debugger: Debugger, launch: &Value, first_line: u32) -> Program {
        Program {
            debugger,
            stops_on_entry: launch["stopOnEntry"] == true,
            first_line,
            points: HashMap::new(),
            containers: Vec::new(),
        }
    }

    pub fn serve(&mut self, request: &Value) -> Result<()> {
        let command = request["command"].as_str().unwrap_or_default();
        if let Some((mut motion, direction)) = motion_of(command) {
            if matches!(motion, Motion::Finish(_)) && self.debugger.depth() < 2 {
                motion = Motion::Continue;
            }
            wire::respond(request, Ok(json!({"allThreadsContinued": true})))?;
            return self.go(motion, direction);
        }
        match command {
            "configurationDone" => {
                wire::respond(request, Ok(json!({})))?;
                match self.debugger.rewind()? {
                    Stop::Beginning if !self.stops_on_entry => self.go(Motion::Continue, Forwards),
                    stop => Ok(self.announce(&stop)?),
                }
            }
            "terminate" => {
                wire::respond(request, Ok(json!({})))?;
                Ok(wire::announce("terminated", json!({}))?)
            }
            _ => Ok(wire::respond(request, self.answer(command, &request["arguments"]))?),
        }
    }

    fn go(&mut self, motion: Motion, direction: Direction) -> Result<()> {
        self.containers.clear();
        // To go on from a fault is to let it end the program.
        let stop = match (self.debugger.ending(), direction) {
            (Some(Ending::Fault(_) | Ending::Trapped(_)), Forwards) => {
                Stop::Ended(Ending::Exited(crate::launch::TRAPPED.into()))
            }
            _ => self.debugger.go(motion, direction)?,
        };
        Ok(self.announce(&stop)?)
    }

    fn announce(&mut self, stop: &Stop) -> io::Result<()> {
        let (reason, detail) = match stop {
            Stop::Arrived | Stop::Returned(_) => ("step", None),
            Stop::Breakpoint(_) => ("breakpoint", None),
            Stop::BadCondition(_, reason) => {
                ("breakpoint", Some(format!("the condition cannot be evaluated: {reason}")))
            }
            Stop::Watchpoint { expression, old, new, .. } => {
                ("data breakpoint", Some(format!("{expression} changes from {old} to {new}")))
            }
            Stop::Interrupted => ("pause", None),
            Stop::Beginning => ("entry", None),
            Stop::Ended(Ending::Fault(report)) => {
                ("exception", Some(reports::diagnostic(report).to_string()))
            }
            Stop::Ended(Ending::Trapped(cause)) => ("exception", Some(cause.clone())),
            Stop::Ended(Ending::Exited(status)) => {
                wire::announce("exited", json!({"exitCode": status}))?;
                return wire::announce("terminated", json!({}));
            }
        };
        for number in self.debugger.take_expired_watchpoints() {
            wire::announce(
                "breakpoint",
                json!({"reason": "removed", "breakpoint": {"id": number, "verified": false}}),
            )?;
        }
        let mut body = json!({"reason": reason, "threadId": THREAD, "allThreadsStopped": true});
        if let Some(detail) = detail {
            wire::show("console", &format!("{detail}\n"))?;
            body["text"] = json!(detail.lines().next());
        }
        if let Stop::Breakpoint(number) | Stop::Watchpoint { number, .. } = stop {
            body["hitBreakpointIds"] = json!([number]);
        }
        wire::announce("stopped", body)
    }

    fn answer(&mut self, command: &str, given: &Value) -> Result<Value> {
        Ok(match command {
            // The thread that reads requests has stopped the program already.
            "pause" | "setExceptionBreakpoints" => json!({}),
            // Only the thread that has stopped can be looked into, so it is shown alone.
            "threads" => {
                let name = match self.debugger.thread() {
                    1 => "main".to_owned(),
                    number => format!("thread {number}"),
                };
                json!({"threads": [{"id": THREAD, "name": name}]})
            }
            "setBreakpoints" => self.set_line_breakpoints(given)?,
            "setFunctionBreakpoints" => {
                self.replace_points("functions", given, |debugger, wanted| {
                    debugger.add_breakpoint(
                        Target::Function(text(&wanted["name"]).unwrap_or_default()),
                        text(&wanted["condition"]),
                    )
                })
            }
            "setDataBreakpoints" => self.replace_points("data", given, |debugger, wanted| {
                let (frame, expression) =
                    text(&wanted["dataId"]).and_then(|id| id.split_once(' ')).unwrap_or_default();
                debugger.add_watchpoint(expression, frame.parse().unwrap_or(0))
            }),
            "dataBreakpointInfo" => self.describe_data(given),
            "stackTrace" => self.stack_trace(given),
            "scopes" => {
                let scopes = [
                    ("Arguments", Contents::Arguments),
                    ("Locals", Contents::Locals),
                    ("Globals", Contents::Globals),
                ];
                let frame = number(&given["frameId"]);
                let scope = |(name, contents)| {
                    json!({
                        "name": name,
                        "variablesReference": self.offer(frame, contents),
                        "expensive": name == "Globals",
                    })
                };
                json!({"scopes": scopes.map(scope)})
            }
            "variables" => self.variables(number(&given["variablesReference"]))?,
            "evaluate" => {
                let (expression, frame) =
                    (text(&given["expression"]).unwrap_or_default(), number(&given["frameId"]));
                let shown = self.debugger.evaluate(expression, frame)?;
                let variable = self.variable(shown, format!("({expression})"), frame);
                json!({
                    "result": variable["value"],
                    "type": variable["type"],
                    "variablesReference": variable["variablesReference"],
                })
            }
            "exceptionInfo" => match self.debugger.ending() {
                Some(Ending::Fault(report)) => {
                    json!({"exceptionId": report.kind, "description": report.message, "breakMode": "always"})
                }
                Some(Ending::Trapped(cause)) => {
                    json!({"exceptionId": "trap", "description": cause, "breakMode": "always"})
                }
                _ => bail!("the program does not stand at a fault"),
            },
            _ => bail!("`{command}` is not supported"),
        })
    }

    fn set_line_breakpoints(&mut self, given: &Value) -> Result<Value> {
        let path = text(&given["source"]["path"]).context("the source has no path")?;
        let real = |name: &str| std::fs::canonicalize(name).ok();
        let known = self
            .debugger
            .files()
            .find(|&file| real(file).is_some_and(|file| Some(file) == real(path)));
        let (file, skipped) = (known.unwrap_or(path).to_owned(), 1 - self.first_line);
        Ok(self.replace_points(path, given, |debugger, wanted| {
            debugger.add_breakpoint(
                Target::Line(&file, (number(&wanted["line"]) as u32).saturating_add(skipped)),
                text(&wanted["condition"]),
            )
        }))
    }

    /// Each of these requests lists all the points of its group.
    fn replace_points(
        &mut self,
        group: &str,
        given: &Value,
        add: impl for<'a> Fn(&'a mut Debugger, &Value) -> svc_debug::Result<&'a mut Point>,
    ) -> Value {
        let numbers = self.points.entry(group.to_owned()).or_default();
        for number in numbers.drain(..) {
            // A watchpoint may have gone with its frame.
            _ = self.debugger.delete(number);
        }
        let mut answers = Vec::new();
        for wanted in given["breakpoints"].as_array().into_iter().flatten() {
            answers.push(match add(&mut self.debugger, wanted) {
                Ok(point) => {
                    numbers.push(point.number);
                    let mut answer = json!({"id": point.number, "verified": true});
                    if let Some((_, line)) = point.place {
                        answer["line"] = json!(line - 1 + self.first_line);
                    }
                    answer
                }
                Err(error) => json!({"verified": false, "message": error.to_string()}),
            });
        }
        json!({"breakpoints": answers})
    }

    fn stack_trace(&self, given: &Value) -> Value {
        let (first, count) = (
            number(&given["startFrame"]),
            given["levels"].as_u64().filter(|&levels| levels > 0).unwrap_or(MOST_FRAMES),
        );
        let mut frames = Vec::new();
        for (call, id) in self.debugger.backtrace(first).take(count as usize).zip(first..) {
            let (name, path) = (
                Path::new(&call.file).file_name().map(|name| name.to_string_lossy()),
                path::absolute(&call.file).ok(),
            );
            let source =
                json!({"name": name, "path": path.as_ref().map(|path| path.to_string_lossy())});
            frames.push(json!({
                "id": id,
                "name": call.function,
                "source": source,
                "line": call.line.saturating_sub(1) + self.first_line,
                "column": 1,
            }));
        }
        json!({"stackFrames": frames, "totalFrames": self.debugger.depth()})
    }

    fn offer(&mut self, frame: usize, contents: Contents) -> usize {
        self.containers.push(Container { frame, contents });
        self.containers.len()
    }

    fn container(&self, reference: usize) -> Option<&Container> {
        self.containers.get(reference.checked_sub(1)?)
    }

    fn variables(&mut self, reference: usize) -> Result<Value> {
        let container =
            self.container(reference).context("the program has moved since that was shown")?;
        let (debugger, frame) = (&self.debugger, container.frame);
        let list = match &container.contents {
            Contents::Arguments => debugger.arguments(frame)?,
            Contents::Locals => debugger.locals(frame)?,
            Contents::Globals => debugger.globals(),
            Contents::Parts(_, whole) => debugger.parts(whole),
        };
        let list: Vec<(String, Shown)> =
            list.into_iter().map(|shown| (container.expression_for(&shown.name), shown)).collect();
        let variables: Vec<Value> = list
            .into_iter()
            .map(|(expression, shown)| self.variable(shown, expression, frame))
            .collect();
        Ok(json!({"variables": variables}))
    }

    fn variable(&mut self, shown: Shown, expression: String, frame: usize) -> Value {
        let reference = shown
            .whole
            .map_or(0, |whole| self.offer(frame, Contents::Parts(expression.clone(), whole)));
        json!({
            "name": shown.name,
            "value": shown.text,
            "type": shown.ty,
            "evaluateName": expression,
            "variablesReference": reference,
        })
    }

    fn describe_data(&self, given: &Value) -> Value {
        let name = text(&given["name"]).unwrap_or_default();
        let (frame, expression) = match self.container(number(&given["variablesReference"])) {
            Some(container) => (container.frame, container.expression_for(name)),
            None => (number(&given["frameId"]), name.to_owned()),
        };
        json!({
            "dataId": format!("{frame} {expression}"),
            "description": expression,
            "accessTypes": ["write"],
            "canPersist": false,
        })
    }
}

impl Container {
    /// C for the item that is listed under this name.
    fn expression_for(&self, name: &str) -> String {
        let Contents::Parts(whole, _) = &self.contents else { return name.to_owned() };
        match name.chars().next() {
            None => whole.clone(),
            Some('*') => format!("(*{whole})"),
            Some('[') => format!("{whole}{name}"),
            Some(_) => format!("{whole}.{name}"),
        }
    }
}
