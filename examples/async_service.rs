//! Serves 1,000 guests on one thread. Each waits for its host three times, and meanwhile the others run.

use std::error::Error;
use std::time::{Duration, Instant};
use svm::{Caller, Imports, Instance, Options, Pointer};

const GUESTS: i32 = 1000;
const PLUGIN: &str = r#"
    __attribute__((import_name("fetch"))) void fetch(int key, long *value);

    __attribute__((export_name("handle"))) long handle(int request) {
        long sum = 0, value;
        for (int i = 0; i < 3; i++) {
            fetch(request + i, &value);
            sum += value;
        }
        return sum;
    }"#;

/// Stands for a database.
async fn look_up(key: i32) -> i64 {
    tokio::time::sleep(Duration::from_millis(100)).await;
    i64::from(key) * 2
}

fn main() -> Result<(), Box<dyn Error>> {
    let module = svc::Compiler::new().source("plugin.c", PLUGIN).compile()?.module;
    let mut imports = Imports::new();
    imports.define("fetch", |caller: &mut Caller<'_, ()>, key: i32, place: Pointer<i64>| {
        caller.suspend_until(look_up(key), move |memory, value| Ok(place.write(memory, &value)?))
    });
    let options = Options::default().max_memory(1 << 20).stack_size(16 << 10).fuel(1_000_000);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (start, mut tasks) = (Instant::now(), Vec::new());
    for request in 0..GUESTS {
        let mut guest = Instance::new(&module, &imports, (), &options)?;
        tasks.push(
            runtime.spawn(async move { guest.call_async::<i64>("handle", (request,)).await }),
        );
    }
    let mut total = 0;
    for task in tasks {
        total += runtime.block_on(task)??;
    }
    println!("{GUESTS} guests waited 0.3 s each and gave {total}, in {:.1?}", start.elapsed());
    Ok(())
}
