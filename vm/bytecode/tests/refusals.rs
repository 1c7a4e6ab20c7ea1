//! Each rule of the verifier, broken; and files that are not modules.

use svc_bytecode::*;

fn broken(text: &str, change: impl FnOnce(&mut Module)) -> VerifyError {
    let mut module = assemble(text).unwrap();
    change(&mut module);
    verify(&module).unwrap_err()
}

#[track_caller]
fn breaks(rule: Rule, bodies: &[&str]) {
    for body in bodies {
        let text = format!("proc f(i32 0) frame 16\n{}\nend", body.replace(", ", "\n"));
        assert_eq!(broken(&text, |_| {}).rule, rule, "{body}");
    }
}

#[track_caller]
fn is_broken_by(rule: Rule, changes: &[fn(&mut Module)]) {
    for (index, change) in changes.iter().enumerate() {
        verify(&assemble(VALID).unwrap()).unwrap();
        assert_eq!(broken(VALID, change).rule, rule, "change {index}");
    }
}

const VALID: &str = "var x \"abc\"\nexport f\nfile \"f.c\"\nproc f(i32 0, i32 1)\nloc 0:1\ntop: lod.i32 1\ntjp top\nret\nend";

#[test]
fn v1_layout() {
    is_broken_by(
        Rule::Layout,
        &[
            |module| module.layout.writable_start = 0,
            |module| module.layout.static_end = u32::MAX,
            |module| module.layout.first_function = u32::MAX,
            |module| module.segments[0].address = 8,
            |module| module.segments[0].bytes.resize(100, 1),
            |module| module.segments.push(module.segments[0].clone()),
        ],
    );
}

#[test]
fn v2_exports() {
    is_broken_by(
        Rule::Exports,
        &[
            |module| module.exports.push(module.exports[0].clone()),
            |module| module.exports[0].kind = ExportKind::Function(1),
            |module| module.exports[0].kind = ExportKind::Data { address: 4096, size: u32::MAX },
        ],
    );
}

#[test]
fn v3_header() {
    is_broken_by(
        Rule::Header,
        &[
            |module| module.procs[0].float_locals = MAX_LOCALS,
            |module| module.procs[0].frame_size = 8,
            |module| module.procs[0].frame_size = 1 << 31,
            |module| module.procs[0].params[1].local = Some(0),
            |module| {
                module
                    .signatures
                    .push(Signature { params: vec![Type::I32; MAX_OPERANDS], result: None });
            },
        ],
    );
}

#[test]
fn v4_locals() {
    is_broken_by(
        Rule::Locals,
        &[
            |module| module.procs[0].params[1].local = Some(2),
            |module| module.procs[0].body.code[1] = Instr::Lod(Type::I32, 2),
            |module| module.procs[0].body.code[1] = Instr::Lod(Type::F64, 0),
        ],
    );
}

#[test]
fn v5_operands() {
    breaks(Rule::Operands, &["lda 17, pop, ret"]);
    is_broken_by(
        Rule::Operands,
        &[
            |module| module.procs[0].body.code[1] = Instr::Call(1),
            |module| module.procs[0].body.code[1] = Instr::Ldf(1),
            |module| module.procs[0].body.code[1] = Instr::Binary(BinaryOp::Xor, Type::F32),
            |module| drop(module.procs[0].body.code.splice(..0, [Instr::Ldf(0), Instr::Calli(0)])),
        ],
    );
}

#[test]
fn v6_labels() {
    is_broken_by(
        Rule::Labels,
        &[
            |module| module.procs[0].body.code[2] = Instr::Tjp(Label(1)),
            |module| module.procs[0].body.code.insert(0, Instr::Lab(Label(0))),
        ],
    );
}

#[test]
fn v7_types() {
    breaks(
        Rule::Types,
        &[
            "pop, ret",
            "dup, ret",
            "lod.i32 0, ldi.i32, pop, ret",
            "ldc.f32 1, call f, ret",
            "call f, ret",
        ],
    );
}

#[test]
fn v8_empty_stack() {
    let bodies = [
        "lod.i32 0, l: pop, ret",
        "l: lod.i32 0, ujp l",
        "lod.i32 0, dup, call f, pop, ret",
        "lod.i32 0, ret",
    ];
    breaks(Rule::EmptyStack, &bodies);
}

#[test]
fn v9_stack_depth() {
    breaks(Rule::StackDepth, &[&"lod.i32 0, ".repeat(MAX_OPERANDS + 1)]);
}

#[test]
fn v10_exits() {
    breaks(Rule::Exits, &["", "l: lod.i32 0, tjp l", "lod.i32 0, retv"]);
}

#[test]
fn v11_lines() {
    is_broken_by(
        Rule::Lines,
        &[
            |module| module.debug.files.clear(),
            |module| module.procs[0].body.lines[0].instr = 9,
            |module| module.procs[0].body.lines[0].position.inlined = Some(0),
            |module| {
                module.debug.inlined_calls.push(InlinedCall {
                    callee: "g".into(),
                    call: Position { file: 0, line: 1, inlined: Some(0) },
                });
            },
        ],
    );
}

#[test]
fn an_error_names_the_rule_and_the_place() {
    let error = broken("proc f()\nldc.i32 1\nldc.f64 2\nadd.i32\nend", |_| {});
    assert_eq!(
        error.to_string(),
        "rule V7 is broken in proc `f` at instruction 2 (add.i32): expected i32, found f64"
    );
}

#[test]
fn damaged_foreign_and_newer_files_are_refused() {
    let file = encode(&assemble(VALID).unwrap()).unwrap();
    let refusal = |bytes: &[u8]| Image::load(bytes.into()).unwrap_err();
    for length in MAGIC.len()..file.len() {
        assert!(
            matches!(refusal(&file[..length]), LoadError::Format(FormatError::Truncated(_))),
            "{length}"
        );
    }
    assert_eq!(refusal(b"\0asm\x01\0\0\0"), FormatError::NotBytecode.into());
    assert_eq!(
        refusal(&[&MAGIC[..], &[2, 0], &file[6..]].concat()),
        FormatError::Version(2).into()
    );
    assert!(matches!(
        refusal(&[&file[..], &[0]].concat()),
        LoadError::Format(FormatError::Corrupt(..))
    ));
    // A code section that claims four billion procs, and holds none.
    let boastful = [&file[..6], &[5, 5, 0xff, 0xff, 0xff, 0xff, 0x0f, 0xff, 0]].concat();
    assert!(matches!(refusal(&boastful), LoadError::Format(FormatError::Truncated(_))));
}

#[test]
fn an_unknown_optional_section_is_skipped() {
    let file = encode(&assemble(VALID).unwrap()).unwrap();
    let (sections, end) = file.split_at(file.len() - 2);
    assert_eq!(decode(&[sections, &[0xe0, 2, 1, 2], end].concat()), decode(&file));
}
