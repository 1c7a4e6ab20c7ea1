//! Clicks through the HTML report in headless Chromium. `SVC_SCREENSHOTS=FOLDER` keeps a picture of
//! each view.

use std::path::Path;
use std::process::Command;

use svc_test_support::{project_path, read, run, run_trials, scratch_folder, tools, trial};

const NEEDS: &[&str] = &["chromium", "x86_64-linux-gnu-gcc", "riscv64-linux-gnu-gcc"];

fn main() {
    run_trials([
        trial("every_view_works", NEEDS, every_view_works),
        trial("source_text_stays_text", NEEDS, source_text_stays_text),
    ])
}

/// Opens the report of `source` with `visit.js` added, and gives the lines that the script wrote.
fn visit(source: &Path, view: &str, screenshot: Option<&Path>) -> Vec<String> {
    let folder = scratch_folder();
    let page = folder.path().join("report.html");
    let mut build = tools!().svc(["build", "--emit", "html"]);
    let report = run(build.current_dir(source.with_file_name("")).arg(source.file_name().unwrap()))
        .success();
    std::fs::write(
        &page,
        format!("{report}<script>{}</script>", read(project_path("tests/report/visit.js"))),
    )
    .unwrap();

    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--window-size=1500,760",
    ]);
    browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    browser
        .arg("--dump-dom")
        .args(screenshot.map(|path| format!("--screenshot={}", path.display())));
    let document = run(browser.arg(format!("file://{}#{view}", page.display()))).success();
    let log = document.rsplit_once("<pre hidden=\"\">").expect("the script ran to its end").1;
    log.split_once("</pre>").unwrap().0.lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_has(log: &[String], start: &str, parts: &[&str]) {
    let has_all =
        |line: &&String| line.starts_with(start) && parts.iter().all(|part| line.contains(part));
    assert!(
        log.iter().any(|line| has_all(&line)),
        "no line `{start}` with {parts:?} in:\n{}",
        log.join("\n")
    );
}

fn every_view_works() {
    let source = project_path("examples/stages.c");
    let log = visit(&source, "Passes", None);
    assert_has(&log, "errors: 0", &[]);
    assert_has(&log, "column_sum views:", &["HIR Passes Allocation Code"]);
    assert_has(&log, "column_sum HIR:", &["column_sum"]);
    assert_has(&log, "column_sum step lowering:", &["added 0", "removed 0", "drawn as listed"]);
    assert_has(&log, "column_sum step strength:", &["drawn as listed"]);
    assert_has(&log, "column_sum arrow key: lowering", &[]);
    assert_has(&log, "column_sum Allocation:", &["int 0", "rax", "a0"]);
    assert_has(&log, "column_sum Code:", &["ldi.i32", "addl", "addw"]);
    assert_has(&log, "column_sum pointing at sum += ", &["lights code in 3 panes"]);
    assert_has(&log, "circumference Code:", &["mult.f64", "mulsd", "fmul.d"]);

    if let Some(folder) = std::env::var_os("SVC_SCREENSHOTS") {
        for view in ["HIR", "Passes", "Allocation", "Code"] {
            visit(&source, view, Some(&Path::new(&folder).join(format!("{view}.png"))));
        }
    }
}

fn source_text_stays_text() {
    let folder = scratch_folder();
    let source = folder.path().join("<b>&amp;.c");
    let markup = "</script><!--<script><img src=x onerror=alert(1)>";
    std::fs::write(
        &source,
        format!("const char *f(void) {{\n    return \"{markup}\"; /* {markup} */\n}}\n"),
    )
    .unwrap();
    let log = visit(&source, "Code", None);
    assert_has(&log, "errors: 0", &[]);
    assert_has(&log, "foreign elements: 0", &[]);
    assert_has(
        &log,
        "f source:",
        &["&lt;/script&gt;&lt;!--&lt;script&gt;&lt;img src=x", "&lt;b&gt;&amp;amp;.c"],
    );
}
