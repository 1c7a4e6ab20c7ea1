//! Each public header of glibc that gcc accepts alone is accepted.

use std::process::Command;
use std::time::Duration;

use svc_test_support::{Target, Trial, run, run_with, tools, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for target in Target::NATIVE {
        for (name, flag) in [("plain", "-U_GNU_SOURCE"), ("gnu", "-D_GNU_SOURCE")] {
            let needs = [target.needs(), &["dpkg-query"]].concat();
            trials.push(trial(format!("headers::{}::{name}", target.name()), &needs, move || {
                check(target, flag);
            }));
        }
    }
    trials
}

fn public_headers(target: Target) -> Vec<String> {
    let package = match target {
        _ if target.needs()[0] == "gcc" => "libc6-dev",
        Target::Riscv64 => "libc6-dev-riscv64-cross",
        Target::Aarch64 => "libc6-dev-arm64-cross",
        _ => "libc6-dev-amd64-cross",
    };
    let files = run(Command::new("dpkg-query").args(["-L", package])).success();
    let names =
        files.lines().filter_map(|path| path.rsplit_once("/include/")).map(|(_, name)| name);
    let names = names.map(|name| name.split_once("-linux-gnu/").map_or(name, |(_, name)| name));
    names
        .filter(|name| name.ends_with(".h") && !name.starts_with("bits/"))
        .map(str::to_owned)
        .collect()
}

fn check(target: Target, flag: &str) {
    let headers = public_headers(target);
    assert!(headers.len() > 200, "{headers:?}");
    let mut refusals = String::new();
    for header in headers {
        let compile = |mut compiler: Command| {
            let source = format!("#include <{header}>\n");
            run_with(
                compiler.args(["-fsyntax-only", "-x", "c", flag, "-"]),
                source.as_bytes(),
                Duration::from_secs(600),
            )
        };
        let ours = compile(tools!().svc(["cc", "--target", target.name()]));
        if ours.status != Some(0) && compile(Command::new(target.needs()[0])).status == Some(0) {
            refusals += &format!("<{header}>: {:.600}\n", ours.stderr);
        }
    }
    assert!(refusals.is_empty(), "{refusals}");
}
