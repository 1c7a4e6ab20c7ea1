//! Every operator, on edge values and with each operand as a constant, in a register and in memory,
//! gives on each target what `svc_ir::eval` defines.

use std::fmt::Write;

use svc_ir::{BinOp, Cond, Operand, Test, Ty, UnOp, eval};
use svc_test_support::{Target, run, run_trials, scratch_folder, tools, trial};

const CASES_PER_FUNCTION: usize = 40;

fn values(ty: Ty) -> Vec<Operand> {
    let integers = [
        0,
        1,
        -1,
        3,
        31,
        40,
        255,
        -2048,
        2048,
        0xffff,
        0x7fff_ffff,
        0x8000_0000,
        i64::MIN,
        !0x1234_5678_9abc,
    ];
    let floats = [0.0, -0.0, 1.0, -2.5, 0.1, 3e9, 1.5e19, f64::INFINITY, f64::NAN];
    match ty {
        Ty::F32 => floats.map(|value| Operand::f32(value as f32)).to_vec(),
        Ty::F64 => floats.map(Operand::f64).to_vec(),
        _ => integers.map(|value| Operand::from_bits(ty, value)).to_vec(),
    }
}

fn ty_of(constant: Operand) -> Ty {
    constant.ty(&Default::default())
}

fn literal(constant: Operand) -> String {
    match constant {
        Operand::I32(value) => value.to_string(),
        Operand::I64(value) => format!("{value}L"),
        _ => format!("{}({:#x})", ty_of(constant), constant.as_bits().unwrap()),
    }
}

/// Quadruples that compute something from `A` and `B` into `R`.
struct Case {
    code: String,
    operands: [Operand; 2],
    expected: Operand,
}

fn conversions(op: UnOp) -> Vec<(Ty, Ty)> {
    use {Ty::*, UnOp::*};
    match op {
        Expose | Restrict => vec![(Ty::I64, Ty::I64)],
        Neg => vec![(I32, I32), (I64, I64), (F32, F32), (F64, F64)],
        Abs | Sqrt => vec![(F32, F32), (F64, F64)],
        Not | Clz | Ctz | Popcount | ByteSwap | Sext8 | Sext16 => vec![(I32, I32), (I64, I64)],
        Sext | Zext => vec![(I32, I64)],
        Trunc => vec![(I64, I32)],
        IntToFloat | UintToFloat => vec![(I32, F32), (I32, F64), (I64, F32), (I64, F64)],
        FloatToInt | FloatToUint => vec![(F32, I32), (F64, I32), (F32, I64), (F64, I64)],
        FloatToFloat => vec![(F32, F64), (F64, F32)],
        Bitcast => vec![(I32, F32), (F32, I32), (I64, F64), (F64, I64)],
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |code: String, operands, expected: Option<Operand>| {
        let expected = expected.filter(|value| !value.as_float().is_some_and(f64::is_nan));
        cases.extend(expected.map(|expected| Case { code, operands, expected }));
    };
    for &op in UnOp::ALL {
        for (from, to) in conversions(op) {
            for a in values(from) {
                add(format!("R: {to} = {op} A"), [a, a], eval::unary(op, a, to));
            }
        }
    }
    for (&ty, a) in Ty::ALL
        .iter()
        .filter(|ty| !ty.is_vector())
        .flat_map(|ty| values(*ty).into_iter().map(move |a| (ty, a)))
    {
        let applies = |op: &&BinOp| {
            if ty.is_float() { **op <= BinOp::Div } else { ty == Ty::I64 || **op < BinOp::MulHigh }
        };
        for &op in BinOp::ALL.iter().filter(applies) {
            for b in values(if op.is_shift() { Ty::I32 } else { ty }) {
                add(format!("R = A {op} B"), [a, b], eval::binary(a, op, b));
            }
        }
        let conds = Cond::ALL.iter().filter(|cond| ty.is_int() || !cond.is_unsigned());
        for (at, (&cond, b)) in
            conds.flat_map(|cond| values(ty).into_iter().map(move |b| (cond, b))).enumerate()
        {
            let holds = eval::test(Test::new(a, cond, b)).unwrap();
            let (code, expected) = match (at + a.as_bits().unwrap() as usize % 7) % 3 {
                0 => (format!("R = A {cond} B"), Operand::I32(holds.into())),
                1 => (format!("R = A {cond} B ? A : B"), if holds { a } else { b }),
                _ => (
                    format!("R = 1\ncjump A {cond} B Y, N\nlabel N\nR = 0\njump Y\nlabel Y"),
                    Operand::I32(holds.into()),
                ),
            };
            add(code, [a, b], Some(expected));
        }
    }
    cases
}

/// Writes a case with its operands in one of the forms, and the call that reports a wrong result.
fn write_case(number: usize, case: &Case, form: usize, out: &mut String) {
    let mut names = Vec::new();
    for ((operand, name), form) in
        case.operands.into_iter().zip(["a", "b"]).zip([form % 3, form / 3])
    {
        let (ty, mode) = (ty_of(operand), ["", "volatile ", ""][form]);
        writeln!(out, "[@{name}]:{ty} = {}", literal(operand)).unwrap();
        names.push((
            format!("%{name}{number}"),
            if form == 0 { literal(operand) } else { format!("{mode}[@{name}]:{ty}") },
        ));
    }
    for (name, source) in &names {
        writeln!(out, "{name} = {source}").unwrap();
    }
    let numbered = [("A", "%a"), ("B", "%b"), ("R", "%r"), ("Y", "yes"), ("N", "no")];
    let code = numbered.iter().fold(case.code.clone(), |code, (mark, name)| {
        code.replace(mark, &format!("{name}{number}"))
    });
    let widen = match ty_of(case.expected) {
        Ty::I32 => format!("zext %r{number}"),
        Ty::I64 => format!("%r{number}"),
        Ty::F32 => format!("zext %bits{number}"),
        _ => format!("bitcast %r{number}"),
    };
    writeln!(out, "{code}").unwrap();
    if ty_of(case.expected) == Ty::F32 {
        writeln!(out, "%bits{number}: i32 = bitcast %r{number}").unwrap();
    }
    let expected = case.expected.as_bits().unwrap() as i64;
    writeln!(
        out,
        "%wide{number}: i64 = {widen}\ncall @expect({number}, %wide{number}, {expected}L)"
    )
    .unwrap();
}

const SUPPORT: &str = r#"
extern func @printf
data internal @a size 8 align 8
data internal @b size 8 align 8
data internal @format size 4 align 1 readonly {
    0: "%d "
}
func internal @expect(%number: i32, %actual: i64, %expected: i64) {
label entry
    cjump %actual == %expected right, wrong
label wrong
    call @printf(@format, ..., %number) -> i32
    jump right
label right
    return
}
"#;

fn program(trials: &[(&Case, usize)]) -> String {
    let (mut text, mut calls) = (SUPPORT.to_owned(), String::new());
    for (group, trials) in trials.chunks(CASES_PER_FUNCTION).enumerate() {
        writeln!(text, "func internal @group{group}() {{\nlabel entry").unwrap();
        for (number, &(case, form)) in (group * CASES_PER_FUNCTION..).zip(trials) {
            write_case(number, case, form, &mut text);
        }
        text += "return\n}\n";
        writeln!(calls, "call @group{group}()").unwrap();
    }
    text + &format!("func @main() -> i32 {{\nlabel entry\n{calls}return 0\n}}\n")
}

fn check(target: Target) {
    let cases = cases();
    // Of the nine pairs of forms, each case gets three.
    let forms = |at: usize| [at % 9, (at + 4) % 9, (at + 8) % 9];
    let trials: Vec<_> = cases
        .iter()
        .enumerate()
        .flat_map(|(at, case)| forms(at).map(|form| (case, form)))
        .collect();
    let folder = scratch_folder();
    let (source, executable) =
        (folder.path().join("operators.ir"), folder.path().join("operators"));
    std::fs::write(&source, program(&trials)).unwrap();
    // Relaxing this many accesses would take the RISC-V linker long.
    tools!()
        .build(target, [source.to_str().unwrap(), "-O0", "-Wl,--no-relax"], &executable)
        .success();

    for mut runner in tools!().runners(target, &executable) {
        let describe = |(case, form): (&Case, usize)| {
            format!("{} on {:?} in form {form}", case.code, case.operands)
        };
        let output = run(&mut runner).success();
        let wrong: Vec<_> = output
            .split_whitespace()
            .map(|at| describe(trials[at.parse::<usize>().unwrap()]))
            .collect();
        assert!(wrong.is_empty(), "{:#?}", &wrong[..wrong.len().min(20)]);
    }
}

fn main() {
    run_trials(
        Target::ALL.map(|target| trial(target.name(), target.needs(), move || check(target))),
    )
}
