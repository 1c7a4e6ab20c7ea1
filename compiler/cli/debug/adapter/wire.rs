//! The messages of the Debug Adapter Protocol, on the standard streams.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use serde_json::{Value, json};

/// The next request, unless the editor has gone.
pub fn receive(input: &mut impl BufRead) -> Result<Option<Value>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.trim().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    input
        .take(length.context("a message of the protocol has no Content-Length")?)
        .read_to_end(&mut body)?;
    serde_json::from_slice(&body).context("a message of the protocol is not JSON")
}

fn send(mut message: Value) -> io::Result<()> {
    static SENT: AtomicU64 = AtomicU64::new(0);
    let mut output = io::stdout().lock();
    message["seq"] = json!(SENT.fetch_add(1, Ordering::Relaxed) + 1);
    let body = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

pub fn respond(request: &Value, result: Result<Value>) -> io::Result<()> {
    let mut response = json!({
        "type": "response",
        "request_seq": request["seq"],
        "command": request["command"],
        "success": result.is_ok(),
    });
    match result {
        Ok(body) => response["body"] = body,
        Err(error) => response["message"] = json!(format!("{error:#}")),
    }
    send(response)
}

pub fn announce(event: &str, body: Value) -> io::Result<()> {
    send(json!({"type": "event", "event": event, "body": body}))
}

pub fn show(category: &str, text: &str) -> io::Result<()> {
    announce("output", json!({"category": category, "output": text}))
}

/// One of the program's streams, whose text goes to the editor's console.
pub struct Console(pub &'static str);

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        show(self.0, &String::from_utf8_lossy(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
