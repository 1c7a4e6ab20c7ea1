//! Moves a checked program forwards and backwards, and says where it stands.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use svc_debug::{Debugger, Direction, Ending, Motion, Stop, Target};
use svc_ir::Arch;

use crate::project::Project;
use crate::running;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Move {
    ReverseContinue,
    ReverseNext,
    ReverseStep,
    Step,
    Next,
    Finish,
    Continue,
}

#[derive(Deserialize)]
pub struct Breakpoint {
    file: String,
    line: u32,
}

pub fn start(project: &Project) -> Result<Debugger> {
    let mut settings = project.settings(Arch::Vm)?;
    settings.checking.is_for_debugger = true;
    Ok(Debugger::new(&project.module(settings)?, running::libc(project), &running::limits())?)
}

pub fn go(debugger: &mut Debugger, motion: Move, breakpoints: &[Breakpoint]) -> Result<Value> {
    while let Some(point) = debugger.points().first() {
        debugger.delete(point.number)?;
    }
    for Breakpoint { file, line } in breakpoints {
        debugger.add_breakpoint(Target::Line(file, *line), None)?;
    }
    let (motion, direction) = match motion {
        Move::ReverseContinue => (Motion::Continue, Direction::Backwards),
        Move::ReverseNext => (Motion::Next(0), Direction::Backwards),
        Move::ReverseStep => (Motion::Step, Direction::Backwards),
        Move::Step => (Motion::Step, Direction::Forwards),
        Move::Next => (Motion::Next(0), Direction::Forwards),
        Move::Finish => (Motion::Finish(0), Direction::Forwards),
        Move::Continue => (Motion::Continue, Direction::Forwards),
    };
    let stop = debugger.go(motion, direction)?;
    Ok(state(debugger, Some(stop)))
}

pub fn state(debugger: &mut Debugger, stop: Option<Stop>) -> Value {
    let is_fault = matches!(stop, Some(Stop::Ended(Ending::Fault(_) | Ending::Trapped(_))));
    let mut place =
        debugger.backtrace(0).next().map(|call| json!({ "file": call.file, "line": call.line }));
    let reason = match stop {
        None | Some(Stop::Beginning) => "This is the program's first line.".into(),
        Some(Stop::Returned(Some(value))) => format!("The call returned {value}."),
        Some(Stop::Breakpoint(_)) => "Stopped at a breakpoint.".into(),
        Some(Stop::Ended(Ending::Exited(status))) => format!("exited with status {status}"),
        Some(Stop::Ended(Ending::Trapped(trap))) => format!("trap: {trap}"),
        Some(Stop::Ended(Ending::Fault(report))) => {
            // A leak is found after the last call has returned, and is placed at its allocation.
            if let Some(at) = &report.location {
                place = Some(json!({ "file": at.file, "line": at.line }));
            }
            report.to_string()
        }
        Some(_) => String::new(),
    };
    let mut areas = Vec::new();
    for area in debugger.picture() {
        let rows = area.rows.iter();
        let rows: Vec<_> = rows
            .map(|row| json!({ "name": row.name, "text": row.text, "target": row.target }))
            .collect();
        areas.push(json!({ "title": area.title, "distance": area.distance, "rows": rows }));
    }
    json!({
        "reason": reason.trim_end(),
        "isFault": is_fault,
        "place": place,
        "areas": areas,
        "output": running::output(debugger.libc()),
    })
}
