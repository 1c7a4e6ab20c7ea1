//! The debugger's commands, which have gdb's names.

use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail};
use svc_debug::Direction::{self, Backwards, Forwards};
use svc_debug::{Motion, Stop, Target};

use super::session::{Session, heading, numbered, say};

const LISTED_LINES: u32 = 10;
const MOST_FRAMES: usize = 50;

pub struct Command {
    pub name: &'static str,
    abbreviations: &'static [&'static str],
    argument: &'static str,
    summary: &'static str,
    run: fn(&mut Session, &str) -> Result<()>,
}

macro_rules! commands {
    ($($name:literal $(| $abbreviation:literal)*, $argument:literal, $summary:literal, $run:expr;)*) => {
        pub const COMMANDS: &[Command] = &[$(
            Command { name: $name, abbreviations: &[$($abbreviation),*], argument: $argument, summary: $summary, run: $run },
        )*];
    };
}

commands! {
    "run" | "r", "", "go from the first line to a breakpoint, a fault or the end", run_from_start;
    "start", "", "go to the first line", start;
    "continue" | "c", "[N]", "go on to a breakpoint, a watchpoint, a fault or the end", go_on;
    "step" | "s", "[N]", "run a line, going into its calls", |it, count| go(it, Motion::Step, Forwards, count);
    "next" | "n", "[N]", "run a line, with its calls", |it, count| go(it, Motion::Next(it.frame), Forwards, count);
    "finish", "", "run until this call returns", |it, _| go(it, Motion::Finish(it.frame), Forwards, "");
    "reverse-continue" | "rc", "[N]", "go back to a breakpoint, or to a watched change", |it, count| go(it, Motion::Continue, Backwards, count);
    "reverse-step" | "rs", "[N]", "undo a line, going into its calls", |it, count| go(it, Motion::Step, Backwards, count);
    "reverse-next" | "rn", "[N]", "undo a line, with its calls", |it, count| go(it, Motion::Next(it.frame), Backwards, count);
    "reverse-finish", "", "go back to where this call was made", |it, _| go(it, Motion::Finish(it.frame), Backwards, "");
    "break" | "b", "[PLACE] [if EXPR]", "stop at a LINE, a FILE:LINE or a FUNCTION", |it, place| add_breakpoint(it, place, false);
    "tbreak", "[PLACE] [if EXPR]", "stop there once", |it, place| add_breakpoint(it, place, true);
    "condition", "N [EXPR]", "give a breakpoint a condition, or none", condition;
    "watch", "EXPR", "stop when the object that EXPR is now changes or ends", watch;
    "delete" | "d", "[N...]", "delete breakpoints and watchpoints", delete;
    "disable", "[N...]", "switch them off", |it, numbers| enable(it, numbers, false);
    "enable", "[N...]", "switch them on", |it, numbers| enable(it, numbers, true);
    "print" | "p", "EXPR", "show a value; print/x in hexadecimal, and *p@N as N elements", print;
    "display", "EXPR", "show a value at each stop", display;
    "undisplay", "", "stop showing those", undisplay;
    "whatis" | "ptype", "EXPR", "show a type", |it, expression| say(it.debugger.type_of(expression, it.frame)?);
    "backtrace" | "bt" | "where", "[N]", "show the calls under way", backtrace;
    "frame" | "f", "[N]", "look at the call with this number", |it, number| it.select(number_or(number, it.frame)?);
    "up", "[N]", "look at its caller", |it, count| it.select(it.frame.saturating_add(number_or(count, 1)?));
    "down", "[N]", "look at its callee", down;
    "list" | "l", "[PLACE]", "show the source there, or more of it", list;
    "info" | "i", "WHAT", "show the locals, args, variables, breakpoints or threads", info;
    "help" | "h", "", "show this", help;
    "quit" | "q" | "exit", "", "leave, as Ctrl-D does", quit;
}

pub const INFO_TOPICS: [&str; 6] =
    ["locals", "args", "variables", "breakpoints", "watchpoints", "threads"];

/// A name may be shortened, and then means the first command that it begins.
pub fn run(session: &mut Session, line: &str) -> Result<()> {
    let (name, argument) = line.split_at(
        line.find(|it: char| !it.is_ascii_alphabetic() && it != '-').unwrap_or(line.len()),
    );
    let abbreviated = COMMANDS.iter().find(|command| command.abbreviations.contains(&name));
    let Some(command) = abbreviated.or_else(|| {
        COMMANDS.iter().find(|command| !name.is_empty() && command.name.starts_with(name))
    }) else {
        bail!(
            "there is no command `{}`; `help` lists them",
            line.split_whitespace().next().unwrap_or_default()
        );
    };
    let argument = argument.trim();
    if command.argument.is_empty() != argument.is_empty() && !command.argument.starts_with('[') {
        bail!("usage: {}", usage(command));
    }
    (command.run)(session, argument)
}

fn usage(command: &Command) -> String {
    format!("{} {}", command.name, command.argument).trim_end().to_owned()
}

fn help(_: &mut Session, _: &str) -> Result<()> {
    for command in COMMANDS {
        say(format_args!(
            "  {:<26} {:<3} {}",
            usage(command),
            command.abbreviations.first().filter(|it| it.len() < 3).unwrap_or(&""),
            command.summary
        ))?;
    }
    say(
        "An empty line repeats a command that moves or lists. Tab completes, and Ctrl-C stops the running program.",
    )
}

fn number_or<N: std::str::FromStr>(text: &str, usual: N) -> Result<N> {
    if text.is_empty() {
        Ok(usual)
    } else {
        text.parse().ok().with_context(|| format!("`{text}` is not a number"))
    }
}

fn go(session: &mut Session, mut motion: Motion, direction: Direction, count: &str) -> Result<()> {
    session.debugger.interrupter().store(false, Ordering::Relaxed);
    let mut stop = Stop::Arrived;
    for _ in 0..number_or::<u64>(count, 1)? {
        stop = session.debugger.go(motion, direction)?;
        match (&stop, motion) {
            (Stop::Arrived, Motion::Next(_)) => motion = Motion::Next(0),
            (Stop::Arrived, _)
            | (Stop::Breakpoint(_) | Stop::Watchpoint { .. }, Motion::Continue) => {}
            _ => break,
        }
    }
    session.show_stop(&stop)
}

fn start(session: &mut Session, _: &str) -> Result<()> {
    let stop = session.debugger.rewind()?;
    session.show_stop(&stop)
}

fn run_from_start(session: &mut Session, _: &str) -> Result<()> {
    if session.has_moved {
        say("Replaying from the start: input is not read again, and output is not repeated.")?;
    }
    match session.debugger.rewind()? {
        Stop::Beginning => go(session, Motion::Continue, Forwards, ""),
        stop => session.show_stop(&stop),
    }
}

fn go_on(session: &mut Session, count: &str) -> Result<()> {
    // A breakpoint on the first line has not been hit yet.
    if !session.has_moved && count.is_empty() {
        run_from_start(session, "")
    } else {
        go(session, Motion::Continue, Forwards, count)
    }
}

/// `file` is the one that a bare line is in.
fn target<'a>(text: &'a str, file: &'a str) -> Result<Target<'a>> {
    Ok(match (text.rsplit_once(':'), text.parse()) {
        (Some((file, line)), _) => Target::Line(file, number_or(line, 1)?),
        (None, Ok(line)) => Target::Line(file, line),
        (None, Err(_)) => Target::Function(text),
    })
}

/// The file and line that the session is looking at.
fn here(session: &Session) -> Result<(String, u32)> {
    match session.call() {
        Ok(call) => Ok((call.file, call.line)),
        Err(_) => Ok(session.debugger.place_of(Target::Function("main"))?),
    }
}

fn add_breakpoint(session: &mut Session, text: &str, is_temporary: bool) -> Result<()> {
    let padded = format!(" {text}");
    let is_keyword = |&(at, _): &(usize, &str)| padded[at + 3..].starts_with([' ', '(']);
    let (place, condition) = match padded.match_indices(" if").find(is_keyword) {
        Some((at, _)) => (padded[..at].trim(), Some(padded[at + 3..].trim())),
        None => (text, None),
    };
    let (file, line) = here(session)?;
    let target = if place.is_empty() { Target::Line(&file, line) } else { target(place, &file)? };
    let point = session.debugger.add_breakpoint(target, condition)?;
    point.is_temporary = is_temporary;
    let (file, line) = point.place.clone().unwrap_or_default();
    say(format_args!("Breakpoint {} at {file}:{line}", point.number))
}

fn condition(session: &mut Session, text: &str) -> Result<()> {
    let (number, condition) = text
        .split_once(' ')
        .map_or((text, None), |(number, condition)| (number, Some(condition.trim())));
    Ok(session.debugger.set_condition(number_or(number, 0)?, condition)?)
}

fn watch(session: &mut Session, text: &str) -> Result<()> {
    // Every watchpoint here is what gdb makes with this option.
    let expression = ["-l ", "-location "]
        .iter()
        .find_map(|option| text.strip_prefix(option))
        .unwrap_or(text)
        .trim();
    let number = session.debugger.add_watchpoint(expression, session.frame)?.number;
    say(format_args!("Watchpoint {number}: {expression}"))
}

/// The points that are named, or else all.
fn numbers(session: &Session, text: &str) -> Result<Vec<u32>> {
    if text.is_empty() {
        return Ok(session.debugger.points().iter().map(|point| point.number).collect());
    }
    text.split_whitespace().map(|number| number_or(number, 0)).collect()
}

fn delete(session: &mut Session, text: &str) -> Result<()> {
    for number in numbers(session, text)? {
        session.debugger.delete(number)?;
    }
    Ok(())
}

fn enable(session: &mut Session, text: &str, is_enabled: bool) -> Result<()> {
    for number in numbers(session, text)? {
        session.debugger.point_mut(number)?.is_enabled = is_enabled;
    }
    Ok(())
}

fn print(session: &mut Session, text: &str) -> Result<()> {
    let (format, expression) =
        text.strip_prefix('/').and_then(|rest| rest.split_once(' ')).unwrap_or(("", text));
    let (debugger, frame, expression) = (&mut session.debugger, session.frame, expression.trim());
    let asked = match expression.rsplit_once('@').filter(|(_, count)| !count.contains(['"', '\'']))
    {
        Some((first, count)) => {
            let count = debugger.evaluate(&format!("(long)({count})"), frame)?.text;
            format!("*(__typeof__({first}) (*)[{count}])&({first})")
        }
        None => expression.to_owned(),
    };
    let text = match format {
        "" => debugger.evaluate(&asked, frame)?.text,
        "d" | "x" | "t" | "o" => {
            let number = debugger.evaluate(&format!("+({asked})"), frame)?.text;
            let bytes = debugger.evaluate(&format!("sizeof(+({asked}))"), frame)?.text;
            in_radix(number, number_or(&bytes, 4)?, format)?
        }
        "c" => debugger.evaluate(&format!("(char)({asked})"), frame)?.text,
        _ => bail!("the formats are /x, /o, /t, /d and /c"),
    };
    say(format_args!("{expression} = {text}"))
}

/// `text` is a value as it is usually shown, and `bytes` the size of its type.
fn in_radix(text: String, bytes: u32, format: &str) -> Result<String> {
    let number = match (text.parse::<u128>(), text.parse::<i128>()) {
        (Ok(number), _) => number,
        (_, Ok(negative)) => negative as u128,
        _ if text.starts_with('<') => return Ok(text),
        _ => bail!("/{format} is for integers"),
    };
    let bits = number & u128::MAX >> (128 - 8 * bytes.clamp(1, 16));
    Ok(match format {
        "x" => format!("{bits:#x}"),
        "o" => format!("0{bits:o}"),
        "t" => format!("{bits:b}"),
        _ => text,
    })
}

fn display(session: &mut Session, expression: &str) -> Result<()> {
    let shown = session.debugger.evaluate(expression, session.frame)?;
    session.displays.push(expression.to_owned());
    say(format_args!("{expression} = {}", shown.text))
}

fn undisplay(session: &mut Session, _: &str) -> Result<()> {
    session.displays.clear();
    Ok(())
}

fn quit(session: &mut Session, _: &str) -> Result<()> {
    session.has_quit = true;
    Ok(())
}

fn backtrace(session: &mut Session, count: &str) -> Result<()> {
    let (wants_locals, count) = if count == "full" { (true, "") } else { (false, count) };
    let (count, depth) = (number_or(count, MOST_FRAMES)?, session.debugger.depth());
    session.call()?;
    for (number, call) in session.debugger.backtrace(0).take(count).enumerate() {
        say(format_args!("#{number} {}", heading(&call)))?;
        for local in session.debugger.locals(number)?.iter().filter(|_| wants_locals) {
            say(format_args!("     {} = {}", local.name, local.text))?;
        }
    }
    if depth > count { say(format_args!("and {} more", depth - count)) } else { Ok(()) }
}

fn down(session: &mut Session, count: &str) -> Result<()> {
    session.select(
        session.frame.checked_sub(number_or(count, 1)?).context("there is no frame further in")?,
    )
}

fn list(session: &mut Session, place: &str) -> Result<()> {
    let (own_file, own_line) = here(session)?;
    let around = |(file, line): (String, u32)| (file, line.saturating_sub(LISTED_LINES / 2).max(1));
    let (file, first) = match (place, target(place, &own_file)?) {
        ("", _) => session.listed.clone().unwrap_or(around((own_file.clone(), own_line))),
        (_, Target::Line(file, line)) => {
            let known =
                session.debugger.files().find(|known| std::path::Path::new(known).ends_with(file));
            around((
                known.with_context(|| format!("the program has no file `{file}`"))?.to_owned(),
                line,
            ))
        }
        (_, function) => around(session.debugger.place_of(function)?),
    };
    if session.sources.line(&file, first).is_none() {
        bail!("{file} has no line {first}");
    }
    for line in first..first.saturating_add(LISTED_LINES) {
        let Some(text) = session.sources.line(&file, line) else { break };
        let mark = if (&file, line) == (&own_file, own_line) { ">" } else { " " };
        say(format_args!(
            "{mark}{}",
            numbered(line, &text).strip_prefix(' ').unwrap_or(&numbered(line, &text))
        ))?;
    }
    session.listed = Some((file, first.saturating_add(LISTED_LINES)));
    Ok(())
}

fn info(session: &mut Session, topic: &str) -> Result<()> {
    let (debugger, frame) = (&session.debugger, session.frame);
    let variables = match INFO_TOPICS.into_iter().find(|known| known.starts_with(topic)) {
        Some("locals") => debugger.locals(frame)?,
        Some("args") => debugger.arguments(frame)?,
        Some("variables") => debugger.globals(),
        Some("threads") => return list_threads(session),
        Some(_) => return show_points(session),
        None => bail!("`info` shows the locals, args, variables, breakpoints or threads"),
    };
    for variable in &variables {
        say(format_args!("{} = {}", variable.name, variable.text))?;
    }
    if variables.is_empty() { say("There are none.") } else { Ok(()) }
}

fn show_points(session: &Session) -> Result<()> {
    for point in session.debugger.points() {
        let what = match (&point.place, &point.expression) {
            (Some((file, line)), Some(condition)) => {
                format!("break at {file}:{line} if {condition}")
            }
            (Some((file, line)), None) => format!("break at {file}:{line}"),
            (None, expression) => format!("watch {}", expression.as_deref().unwrap_or_default()),
        };
        say(format_args!(
            "{} {what}{}",
            point.number,
            if point.is_enabled { "" } else { " (disabled)" }
        ))?;
    }
    if session.debugger.points().is_empty() { say("There are none.") } else { Ok(()) }
}

fn list_threads(session: &Session) -> Result<()> {
    for (number, calls) in session.debugger.threads() {
        let mark = if number == session.debugger.thread() { '*' } else { ' ' };
        say(format_args!("{mark} Thread {number}"))?;
        for call in calls {
            let (file, line) = call.location.unwrap_or_default();
            say(format_args!("    {} at {file}:{line}", call.function))?;
        }
    }
    Ok(())
}
