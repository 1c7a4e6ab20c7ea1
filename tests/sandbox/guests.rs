//! Each program in `guests/` ends as its first line says, at every level and in every engine.

use crate::TOOLS;
use std::fs;
use svc_test_support::{files_under, read, run, scratch_folder};

#[cfg(unix)]
#[test]
fn misbehaving_guests_end_as_they_say() {
    let folder = scratch_folder();
    let at = |name| folder.path().join(name);
    fs::create_dir_all(at("box/sub")).unwrap();
    fs::write(at("box/inside.txt"), "in").unwrap();
    fs::write(at("outside.txt"), "out").unwrap();
    for (target, link) in [
        ("../outside.txt", "box/file-link"),
        ("..", "box/dir-link"),
        ("../created.txt", "box/dangling-link"),
    ] {
        std::os::unix::fs::symlink(target, at(link)).unwrap();
    }
    std::os::unix::fs::symlink(at("outside.txt"), at("box/absolute-link")).unwrap();
    let guests = files_under("tests/sandbox/guests", "c");
    assert!(!guests.is_empty());
    for (guest, level) in
        guests.iter().flat_map(|guest| ["-O0", "-O1", "-O2", "-O3"].map(|level| (guest, level)))
    {
        run(TOOLS.svc(["build", "-w", level]).arg(guest).current_dir(&folder)).success();
        let source = read(guest);
        let cause = source
            .strip_prefix("/* expect: trap (")
            .and_then(|rest| rest.split([')', ',', ';']).next());
        for engine in ["interp", "reference"].into_iter().chain(svm::HAS_JIT.then_some("jit")) {
            let mut command = TOOLS.svm([
                "run", "--engine", engine, "--fuel", "20M", "--memory", "64M", "--dir", "box",
                "out.bc",
            ]);
            let finished = run(command.arg(at("outside.txt")).current_dir(&folder));
            let context = format!("{} {level} {engine}: {}", guest.display(), finished.stderr);
            assert_eq!(finished.status, Some(if cause.is_some() { 134 } else { 0 }), "{context}");
            assert!(
                cause.is_none_or(|cause| finished
                    .stderr
                    .starts_with(&format!("svm: trap: {cause}"))),
                "{context}"
            );
            assert_eq!(
                finished.stderr.matches("--dir").count(),
                usize::from(source.contains("fopen(")),
                "{context}"
            );
        }
    }
    assert!(!at("created.txt").exists());
}

/// A handler that called the next one, and did not jump to it, would overflow the host's stack in a
/// loop.
#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_os = "linux"))]
#[test]
fn an_optimized_interpreter_is_threaded_throughout() {
    let asked_for_loop = option_env!("SVM_DISPATCH") == Some("loop");
    assert_eq!(svm::THREADED, !cfg!(debug_assertions) && !asked_for_loop);
    if !svm::THREADED {
        return;
    }
    let listing =
        run(std::process::Command::new("objdump").args(["-dC", "--no-show-raw-insn", TOOLS.svm]))
            .success();
    // Rust has two ways to mangle a name, and one puts the trait in brackets.
    let is_handler = |function: &&str| {
        let title = function.lines().next().unwrap_or_default();
        title.contains("Sequence::handler") || title.contains("Sequence>::handler")
    };
    let handlers: Vec<_> = listing.split("\n\n").filter(is_handler).collect();
    assert!(handlers.len() > 1000, "only {} handlers were found", handlers.len());
    for handler in handlers {
        assert!(!handler.lines().any(calls_through_register), "{handler}");
    }

    fn calls_through_register(line: &str) -> bool {
        let on_x86_64 = line.contains("call") && line.contains('*') && !line.contains("%rip");
        on_x86_64 || line.contains("\tblr\t")
    }
}
