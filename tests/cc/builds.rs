//! The build systems that people use.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Child;
use std::time::Duration;

use svc_test_support::{Target, Trial, crate_root, project_path, run, tools, trial};

use crate::workplace::{PROJECT_OUTPUT, Workplace, assert_contains};

pub fn trials() -> Vec<Trial> {
    let with_make = |target: Target| [target.needs(), &["make"]].concat();
    let mut trials = Vec::from(Target::NATIVE.map(|target| {
        trial(format!("builds::make::{}", target.name()), &with_make(target), move || make(target))
    }));
    trials.extend([
        trial("builds::cmake", &["gcc", "make", "cmake"], cmake),
        trial("builds::autoconf", &["gcc", "autoconf"], autoconf),
        trial("builds::cc_crate", &["gcc"], cc_crate),
        trial("builds::ccache", &["gcc", "make", "ccache"], ccache),
        trial("builds::distcc", &["gcc", "make", "distcc", "distccd"], distcc),
    ]);
    trials
}

fn make(target: Target) {
    let place = Workplace::new();
    let make = format!("make -j2 CC='svc cc --target={}'", target.name());
    place.shell(&make);
    assert_eq!(place.output_of(target, "program"), PROJECT_OUTPUT);

    let planned = place.shell(&format!("{make} --dry-run --what-if=shape.h"));
    assert!(
        planned.contains("main.c") && planned.contains("shape.c") && !planned.contains("counter.c"),
        "{planned}"
    );
}

fn cmake() {
    let place = Workplace::new();
    place.shell(
        "CC='svc cc' cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build -j2",
    );
    assert_eq!(place.shell("build/program"), PROJECT_OUTPUT);
}

/// Every probe has to come out as it does with gcc.
fn autoconf() {
    let place = Workplace::new();
    place.shell("autoheader && autoconf && ./configure CC=gcc && mv config.h expected.h && ./configure CC='svc cc'");
    assert_eq!(place.read("config.h"), place.read("expected.h"));
    assert_contains(&place.read("config.h"), "#define HAVE_STRDUP 1");
}

fn cc_crate() {
    let place = Workplace::new();
    let manifest = "[package]\nname = 'bundled'\nedition = '2024'\n[build-dependencies]\ncc = '1'\n[workspace]\n";
    place.write("Cargo.toml", manifest);
    place.write(
        "build.rs",
        r#"fn main() { cc::Build::new().file("counter.c").compile("counter"); }"#,
    );
    let main = r#"unsafe extern "C" { safe fn counter_add(amount: i32) -> i32; } fn main() { print!("{}", counter_add(5)); }"#;
    place.write("src/main.rs", main);
    // Asking for the crate's folder downloads the release that the project's lock names.
    assert!(crate_root("cc").is_dir());
    fs::copy(project_path("Cargo.lock"), place.path("Cargo.lock")).unwrap();
    let mut cargo = place.command(env!("CARGO"));
    let built =
        run(cargo.args(["run", "--offline", "-vv", "--target-dir", "target"]).env("CC", "svc cc"))
            .expect_status(0);
    assert!(
        built.stdout.ends_with("105") && !built.stdout.contains("cargo:warning"),
        "{}",
        built.stdout
    );
    assert_contains(&built.stdout, "svc cc");
}

fn ccache() {
    for compiler in ["svc-cc", "svc cc"] {
        let place = Workplace::new();
        let make = format!("make -B CC='ccache {compiler}'");
        let statistics = place
            .shell(&format!("export CCACHE_DIR=$PWD/cache; {make}; {make}; ccache --print-stats"));
        assert_contains(&statistics, "\ncache_miss\t3\n");
        assert_contains(&statistics, "\nlocal_storage_hit\t3\n");
        assert_eq!(place.shell("./program"), PROJECT_OUTPUT);
    }
}

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn distcc() {
    let place = Workplace::new();
    // Started by root, the daemon becomes another user, who has to be able to run the compiler.
    let compiler = place.path("bin/svc-cc");
    fs::remove_file(&compiler).unwrap();
    fs::copy(tools!().svc, &compiler).unwrap();
    fs::set_permissions(place.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    place.write("compilers", &format!("{}\n", compiler.display()));

    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .and_then(|listener| listener.local_addr())
        .unwrap();
    let mut daemon = place.command("distccd");
    daemon.args([
        "--daemon",
        "--no-detach",
        "--no-fork",
        "--log-stderr",
        "--log-level=info",
        "--listen=127.0.0.1",
        "--allow=127.0.0.1",
    ]);
    daemon.arg(format!("--port={}", address.port())).env("DISTCC_CMDLIST", place.path("compilers"));
    let mut daemon =
        Daemon(daemon.stderr(fs::File::create(place.path("log")).unwrap()).spawn().unwrap());
    while TcpStream::connect(address).is_err() {
        assert!(daemon.0.try_wait().unwrap().is_none(), "distccd ended: {}", place.read("log"));
        std::thread::sleep(Duration::from_millis(20));
    }

    place.shell(&format!(
        "DISTCC_DIR=$PWD DISTCC_HOSTS={address} DISTCC_FALLBACK=0 make -j2 CC='distcc svc-cc'"
    ));
    assert_eq!(place.shell("./program"), PROJECT_OUTPUT);
    assert_contains(&place.read("log"), "COMPILE_OK");
}
