//! `svc debug --dap`, driven by the client library that VS Code's makers publish.

use std::path::Path;
use std::process::Command;

use svc_test_support::{project_path, run, tools};

pub fn sessions() {
    // The packages are installed beside a copy, so that the source tree stays as it is.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("adapter");
    std::fs::create_dir_all(&folder).unwrap();
    for entry in project_path("tests/checked/adapter").read_dir().unwrap() {
        let entry = entry.unwrap();
        std::fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
    }
    run(Command::new("npm").args(["ci", "--ignore-scripts", "--no-audit"]).current_dir(&folder))
        .success();
    run(Command::new("node").arg("sessions.js").env("SVC", tools!().svc).current_dir(&folder))
        .success();
}
