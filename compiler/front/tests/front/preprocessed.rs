//! Preprocessed text gives the same tokens when it is read again.

use svc_front::{Input, Output, Stage};
use svc_ir::Arch;
use svc_test_support::{Trial, trial};

use crate::options;

pub fn trials() -> Vec<Trial> {
    vec![trial("preprocessed::neighbouring_expansions", &[], || {
        let text = b"#define MINUS() -\n#define ONE() 1\n#define RANGE a..b\nMINUS()MINUS()ONE()ONE() RANGE";
        let (input, stage) =
            (Input::Memory { name: "test.c", text }, Stage::Preprocessed { line_markers: false });
        let Some(Output::Text(text)) =
            svc_front::compile(input, stage, &options(Arch::Vm, &[])).output
        else {
            panic!("no text")
        };
        assert_eq!(String::from_utf8_lossy(&text).trim(), "- -1 1 a..b");
    })]
}
