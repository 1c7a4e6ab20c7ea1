//! The tables through which libgcov finds a module's counters, and the calls that hand them over.

use std::ops::Range;
use std::path::Path;

use svc_ir::{
    Body, Builder, Call, Content, Data, Exit, Func, Linkage, Module, Op, Operand, Passed, Piece,
    Signature, Sym, Symbol, Ty,
};

use super::VERSION;

/// The module's table has room for a function that merges each kind of counter.
const COUNTER_KINDS: usize = 8;
/// Before any constructor that a program may have, and after any destructor.
const PRIORITY: u16 = 100;

/// Writable data: `contents` end to end, and then `zeros` bytes.
pub fn table(name: &str, contents: Vec<Content>, zeros: u64) -> Symbol {
    let mut pieces: Vec<Piece> = Vec::new();
    for content in contents {
        pieces.push(Piece { offset: pieces.last().map_or(0, Piece::end), content });
    }
    let size = pieces.last().map_or(0, Piece::end) + zeros;
    Symbol::new(
        name,
        Linkage::Internal,
        Body::Data(Data { size, align: 8, read_only: false, pieces }),
    )
}

fn words(words: &[u32]) -> Content {
    Content::Bytes(words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

/// `ranges` has the counters of each function, and `path` is that of the `.gcda` file.
pub fn register(
    module: &mut Module,
    counters: Sym,
    ranges: &[Range<u32>],
    stamp: u32,
    path: &Path,
) {
    let unit = module.symbols.push(table("coverage.unit", Vec::new(), 0));
    let mut functions = Vec::new();
    for (range, number) in ranges.iter().zip(1..) {
        let contents = vec![
            Content::Address(unit, 0),
            words(&[number, 0, 0, 0, range.len() as u32, 0]),
            Content::Address(counters, 8 * i64::from(range.start)),
        ];
        let function =
            module.symbols.push(table(&format!("coverage.function.{number}"), contents, 0));
        functions.push(Content::Address(function, 0));
    }
    let functions = module.symbols.push(table("coverage.functions", functions, 0));
    let path = Content::Bytes(path.as_os_str().as_encoded_bytes().to_vec());
    let path = module.symbols.push(table("coverage.path", vec![path], 1));
    let contents = vec![
        words(&[VERSION, 0, 0, 0, stamp, 0]),
        Content::Address(path, 0),
        Content::Address(module.routine("__gcov_merge_add"), 0),
        Content::Bytes(vec![0; 8 * (COUNTER_KINDS - 1)]),
        words(&[ranges.len() as u32, 0]),
        Content::Address(functions, 0),
    ];
    module.symbols[unit] = table("coverage.unit", contents, 0);
    add_caller(module, "coverage.begin", "__gcov_init", unit).attributes.constructor =
        Some(PRIORITY);
    add_caller(module, "coverage.end", "__gcov_exit", unit).attributes.destructor = Some(PRIORITY);
    use_counting_versions(module);
}

fn add_caller<'m>(module: &'m mut Module, name: &str, callee: &str, unit: Sym) -> &'m mut Func {
    let mut func = Func::new(Signature::default());
    let signature = Signature { params: vec![Passed::Scalar(Ty::I64)], ..Signature::default() };
    let call = Call::new(module.routine(callee).into(), signature, vec![Operand::from(unit)]);
    Builder::at_end(&mut func, Func::ENTRY).push(None, Op::Call(Box::new(call)));
    func.blocks[Func::ENTRY].exit = Exit::Return(None);
    let sym = module.symbols.push(Symbol::new(name, Linkage::Internal, Body::Func(Box::new(func))));
    module.symbols[sym].as_func_mut().expect("it is a function")
}

/// libgcov's versions keep a child from counting its parent's past, and save the counts before
/// `exec`.
fn use_counting_versions(module: &mut Module) {
    for symbol in module.symbols.values_mut().filter(|symbol| symbol.body == Body::ExternFunc) {
        if ["fork", "execl", "execle", "execlp", "execv", "execve", "execvp"]
            .contains(&&*symbol.name)
        {
            symbol.name.insert_str(0, "__gcov_");
        }
    }
}
