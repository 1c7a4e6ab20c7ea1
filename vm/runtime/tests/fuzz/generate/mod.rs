//! Makes valid modules whose behaviour is fully specified: each local keeps one type, and no NaN's
//! bits are seen.

mod expressions;

use fastrand::Rng;
use svc_bytecode::Type::{F32, F64, I32, I64};
use svc_bytecode::{BinaryOp, Condition, Instr, JumpTable, Label, Type, Width};
use svc_bytecode::{
    Export, ExportKind, Import, Layout, LineEntry, Module, Param, Position, Proc, Signature,
};

const READ_ONLY: i64 = 4096;
const WRITABLE: i64 = 8192;
const STATIC_END: i64 = WRITABLE + 1024;
const MEMORY_END: i64 = 16384;
const JUMP_BUFFER: i64 = STATIC_END - 32;

pub fn module(rng: &mut Rng) -> Module {
    let layout = Layout {
        // Guard pages cannot refuse the stores to a page that is only partly read-only.
        writable_start: WRITABLE as u32 - if rng.u8(..4) == 0 { 16 } else { 0 },
        static_end: STATIC_END as u32,
        first_function: 0,
    };
    let mut module = Module { layout, ..Module::default() };
    let imports = [("mix", &[I64, I32][..]), ("call_back", &[I64, I64]), ("grow", &[I32])];
    let import = |(name, params): (&str, &[Type])| Import {
        name: name.into(),
        signature: Signature { params: params.into(), result: Some(I64) },
    };
    module.imports = imports.map(import).into();
    module.add_data(
        WRITABLE as u32 - 256,
        &(WRITABLE - 256..JUMP_BUFFER).map(|_| rng.u8(..) >> rng.u8(..8)).collect::<Vec<_>>(),
    );
    module.debug.files.push("generated".into());
    module
        .exports
        .push(Export { name: "main".into(), kind: ExportKind::Function(imports.len() as u32) });
    module.signatures = module.function_signatures();
    module.signatures.push(Signature { params: vec![I64], result: Some(I64) });
    for _ in 0..rng.usize(..4) {
        let params = (0..[rng.usize(..4), rng.usize(..40)][usize::from(rng.u8(..8) == 0)])
            .map(|_| any_type(rng))
            .collect();
        module
            .signatures
            .push(Signature { params, result: (rng.u8(..4) > 0).then(|| any_type(rng)) });
    }
    for number in imports.len()..module.signatures.len() {
        module.procs.push(Generator::proc(rng, &module.signatures, number));
    }
    module
}

fn any_type(rng: &mut Rng) -> Type {
    [I32, I32, I32, I64, I64, I64, F64, F64, F32][rng.usize(..9)]
}

struct Generator<'a> {
    rng: &'a mut Rng,
    /// Indexed by function.
    signatures: &'a [Signature],
    locals: Vec<(Type, u32)>,
    /// Locals that only ever hold an address inside writable data, and ones that hold a small
    /// index.
    pointers: Vec<u32>,
    indices: Vec<(Type, u32)>,
    frame_size: u32,
    labels: u32,
    /// One in this many chances to trap is taken.
    caution: u32,
    /// The local written last, which real code tends to read next.
    latest: Option<(Type, u32)>,
    code: Vec<Instr>,
}

impl Generator<'_> {
    fn proc(rng: &mut Rng, signatures: &[Signature], number: usize) -> Proc {
        let signature = &signatures[number];
        let mut types = [I64, I64, I32, I64, I32, I64, F32, F64].to_vec();
        types.extend(signature.params.iter().copied());
        types.extend((0..rng.usize(..12)).map(|_| any_type(rng)));
        let mut order: Vec<_> = (0..types.len()).collect();
        rng.shuffle(&mut order);
        let mut counts = [0, 0];
        let mut locals = vec![(I32, 0); types.len()];
        for index in order {
            let count = &mut counts[usize::from(types[index].is_float())];
            locals[index] = (types[index], *count);
            *count += 1;
        }
        let params = signature.params.iter().zip(&locals[8..]);
        let params = params
            .map(|(&ty, &(_, local))| Param { ty, local: (rng.u8(..8) > 0).then_some(local) })
            .collect();
        let mut generator = Generator {
            signatures,
            pointers: vec![locals[0].1, locals[1].1],
            indices: locals[2..4].into(),
            locals: locals[4..].into(),
            frame_size: 64 * rng.u32(..3),
            labels: rng.u32(1..8),
            caution: [20, 300, 5000][rng.usize(..3)],
            rng,
            latest: None,
            code: Vec::new(),
        };
        generator.body(signature.result);
        let mut proc: Proc = Proc {
            name: format!("f{number}"),
            params,
            result: signature.result,
            frame_size: generator.frame_size,
            ..Proc::default()
        };
        [proc.int_locals, proc.float_locals] = counts;
        proc.body.code = generator.code;
        let entry =
            |at| LineEntry { instr: at, position: Position { file: 0, line: at, inlined: None } };
        proc.body.lines = (0..proc.body.code.len() as u32).map(entry).collect();
        proc
    }

    fn emit<const N: usize>(&mut self, code: [Instr; N]) {
        self.code.extend(code);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn dares(&mut self) -> bool {
        self.rng.u32(..self.caution) == 0
    }

    fn label(&mut self) -> Label {
        Label(self.rng.u32(..self.labels))
    }

    fn body(&mut self, result: Option<Type>) {
        for local in self.pointers.clone() {
            self.set_pointer(local);
        }
        for (ty, local) in self.locals.clone() {
            if self.rng.u8(..3) == 0 {
                self.constant(ty);
                self.emit([Instr::Str(ty, local)]);
            }
        }
        if self.rng.u8(..8) == 0 {
            let label = self.label();
            self.emit([Instr::LdcI64(JUMP_BUFFER), Instr::Setjmp, Instr::Tjp(label)]);
        }
        for label in 0..self.labels {
            self.emit([Instr::Lab(Label(label))]);
            for _ in 0..[self.rng.usize(..2), self.rng.usize(..12), self.rng.usize(..12)]
                [self.rng.usize(..3)]
            {
                self.statement();
            }
            self.ending(result, label + 1 == self.labels);
        }
    }

    fn ending(&mut self, result: Option<Type>, is_last: bool) {
        let label = self.label();
        match self.rng.u8(..if is_last { 4 } else { 12 }) {
            _ if self.dares() => match self.rng.u8(..4) {
                0 => self.emit([Instr::Trap]),
                1 => self.emit([Instr::Unreachable]),
                _ => self.emit([
                    Instr::LdcI64(JUMP_BUFFER),
                    Instr::LdcI32(label.0 as i32),
                    Instr::Longjmp,
                ]),
            },
            0 => self.emit([Instr::Ujp(label)]),
            1 => {
                self.small(I32);
                if self.rng.bool() {
                    let addend = self.rng.i32(-3..3);
                    self.emit([Instr::LdcI32(addend), Instr::Binary(BinaryOp::Add, I32)]);
                }
                let targets = (0..self.rng.usize(..9)).map(|_| self.label()).collect();
                self.emit([Instr::Xjp(Box::new(JumpTable { targets, default: label }))]);
            }
            2 | 3 => {
                if let Some(ty) = result {
                    self.observable(ty, 2);
                }
                self.emit([if result.is_some() { Instr::Retv } else { Instr::Ret }]);
            }
            _ => {}
        }
    }

    fn statement(&mut self) {
        let (ty, depth) = (any_type(self.rng), self.rng.u32(..4));
        match self.rng.u8(..24) {
            0..7 => {
                self.expression(ty, depth);
                self.assign(ty);
            }
            7..12 => {
                let width = self.width(ty, false);
                let offset = self.address(width.bytes(ty), true);
                self.observable(ty, depth);
                self.emit([Instr::Sti(ty, width, offset)]);
            }
            12..16 => self.branch(ty),
            16 => {
                let ((ty, local), step) = (self.local(ty), self.rng.i8(..));
                self.emit([Instr::Lod(ty, local)]);
                if self.rng.bool() {
                    self.expression(ty, 0);
                } else {
                    self.emit([number(ty, step.into())]);
                }
                self.emit([Instr::Binary(BinaryOp::Add, ty), Instr::Str(ty, local)]);
                self.latest = Some((ty, local));
                self.branch(ty);
            }
            17 => {
                let local = self.pick(&self.pointers.clone());
                self.set_pointer(local);
            }
            18 => {
                let (ty, local) = self.pick(&self.indices.clone());
                self.small(ty);
                self.emit([Instr::Str(ty, local)]);
            }
            19 => self.bulk(),
            20 if self.rng.u8(..4) == 0 => {
                self.emit([Instr::Getsp]);
                if self.dares() {
                    self.expression(I64, 1);
                } else {
                    self.small(I64);
                }
                self.emit([Instr::Alloca]);
                self.assign(I64);
                if self.dares() {
                    self.emit([Instr::Unary(svc_bytecode::UnaryOp::Not, I64)]);
                }
                let last = if self.rng.bool() { Instr::Setsp } else { Instr::Pop };
                self.emit([last]);
            }
            21 => self.access_around_call(),
            22 if self.rng.bool() => self.step(),
            _ => self.call(),
        }
    }

    /// Moves a pointer or an index as a loop does, which tempts an engine to check it only once.
    fn step(&mut self) {
        let local = self.pick(&[self.pointers[0], self.pointers[1], self.indices[1].1]);
        let step = match self.dares() {
            true => self.pick(&[i32::MAX.into(), i32::MIN.into(), 1 << 36, 1 << 61]),
            false => self.rng.i64(-2..3),
        };
        self.emit([Instr::Lod(I64, local), Instr::LdcI64(step)]);
        self.emit([Instr::Binary(BinaryOp::Add, I64), Instr::Str(I64, local)]);
    }

    /// Uses one pointer on both sides of a call, which tempts an engine to check it only once.
    fn access_around_call(&mut self) {
        let pointer = Instr::Lod(I64, self.pick(&self.pointers.clone()));
        let offset = self.rng.i32(-8..24);
        let access = if self.rng.bool() {
            [pointer, Instr::Ldi(I64, Width::Full, offset), Instr::Str(I64, self.local(I64).1)]
        } else {
            [pointer, Instr::LdcI64(self.rng.i64(..)), Instr::Sti(I64, Width::Full, offset)]
        };
        self.emit(access.clone());
        self.call();
        self.emit(access);
    }

    fn branch(&mut self, ty: Type) {
        let depth = self.rng.u32(..2);
        self.expression(ty, depth);
        if !ty.is_float() && self.rng.u8(..4) == 0 {
            self.expression(ty, 0);
            let condition = self.pick(&[Condition::Eq, Condition::Ne]);
            self.emit([Instr::Binary(BinaryOp::And, ty)]);
            if ty == I64 || self.rng.bool() {
                self.emit([number(ty, 0), Instr::Compare(condition, ty)]);
            }
        } else if ty != I32 || self.rng.u8(..6) > 0 {
            self.expression(ty, 0);
            let compare =
                self.operator(|instr| matches!(*instr, Instr::Compare(_, of) if of == ty));
            self.emit([compare]);
        }
        let label = self.label();
        let jump = self.pick(&[Instr::Tjp(label), Instr::Fjp(label)]);
        self.emit([jump]);
    }

    fn bulk(&mut self) {
        let fills = self.rng.bool();
        self.address_alone(true);
        if fills {
            self.expression(I32, 1);
        } else {
            self.address_alone(false);
        }
        match self.rng.u8(..3) {
            _ if self.dares() => self.expression(I64, 0),
            0 => self.small(I64),
            longest => {
                let size = self.rng.i64(..).rem_euclid([0, 34, 140][usize::from(longest)]);
                self.emit([Instr::LdcI64(size)]);
            }
        }
        self.emit([if fills { Instr::Fill } else { Instr::Mov }]);
    }

    fn call(&mut self) {
        let function = self.rng.usize(..self.signatures.len());
        let signature = &self.signatures[function];
        for (position, &ty) in signature.params.iter().enumerate() {
            if (function, position) == (1, 0) {
                self.emit([Instr::Ldf(3)]);
            } else {
                self.observable(ty, 1);
            }
        }
        match self.rng.u8(..3) {
            0 if self.dares() => {
                // Past the end of the table, or a function that takes other classes than it is
                // given.
                let pointer =
                    svc_bytecode::FUNCTION_POINTER_BASE as i64 + self.signatures.len() as i64;
                let classes =
                    |signature: &Signature| signature.params.first().map(|ty| ty.is_float());
                let unlike = self.signatures.iter().position(|other| {
                    classes(other).is_some_and(|class| Some(class) != classes(signature))
                });
                let pointer = unlike
                    .filter(|_| self.rng.bool())
                    .map_or(Instr::LdcI64(pointer), |other| Instr::Ldf(other as u32));
                self.emit([pointer, Instr::Calli(function as u32)]);
            }
            0 => {
                // Any function whose parameters start the same will do, and takes the slow path.
                let takes = |other: &Signature| {
                    signature.params.starts_with(&other.params)
                        && signature.result.is_none_or(|ty| other.result == Some(ty))
                };
                let targets: Vec<_> = (0..self.signatures.len() as u32)
                    .filter(|&other| takes(&self.signatures[other as usize]))
                    .collect();
                let target = self.pick(&targets);
                self.emit([Instr::Ldf(target), Instr::Calli(function as u32)]);
            }
            _ => self.emit([Instr::Call(function as u32)]),
        }
        if let Some(ty) = signature.result {
            if self.rng.bool() {
                self.expression(ty, 1);
                self.emit([Instr::Binary(BinaryOp::Sub, ty)]);
            }
            if self.rng.u8(..8) == 0 { self.emit([Instr::Pop]) } else { self.assign(ty) }
        }
    }

    fn local(&mut self, ty: Type) -> (Type, u32) {
        let locals: Vec<_> = self.locals.iter().copied().filter(|&(of, _)| of == ty).collect();
        self.pick(&locals)
    }

    fn assign(&mut self, ty: Type) {
        let (ty, local) = self.local(ty);
        self.emit([Instr::Str(ty, local)]);
        self.latest = Some((ty, local));
    }

    fn set_pointer(&mut self, local: u32) {
        let base = self.rng.i64(WRITABLE + 64..WRITABLE + 512);
        self.emit([Instr::LdcI64(base), Instr::Str(I64, local)]);
    }
}

fn number(ty: Type, value: i64) -> Instr {
    match ty {
        I32 => Instr::LdcI32(value as i32),
        I64 => Instr::LdcI64(value),
        F32 => Instr::LdcF32((value as f32).to_bits()),
        F64 => Instr::LdcF64((value as f64).to_bits()),
    }
}
