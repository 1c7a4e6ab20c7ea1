//! A small file cannot make the loader or an engine take much memory. Alone in its process, to
//! measure that.
#![cfg(target_os = "linux")]

use svm::{EngineKind, Imports, Instance, Module, Options};

fn peak_resident_kibibytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    figure.unwrap().trim().parse().unwrap()
}

#[test]
fn huge_declared_sizes_cost_nothing_until_they_are_used() {
    let proc =
        |n| format!("proc f{n}() ints 60000 frame 1000000000\nlda 0\nsetjmp\npop\nret\nend\n");
    let text = format!("var zeros 1000000000\n{}", (0..200).map(proc).collect::<String>());
    let file = svc_bytecode::encode(&svc_bytecode::assemble(&text).unwrap()).unwrap();
    assert!(file.len() < 10_000);
    let before = peak_resident_kibibytes();
    let module = Module::load(file).unwrap();
    for engine in
        [EngineKind::Interpreter].into_iter().chain(svm::HAS_JIT.then_some(EngineKind::Jit))
    {
        let options = Options::default().engine(engine);
        Instance::new(&module, &Imports::new(), (), &options).unwrap().translate_all().unwrap();
    }
    let growth = peak_resident_kibibytes() - before;
    assert!(growth < 32 << 10, "{growth} KiB");
}
