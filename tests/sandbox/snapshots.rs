//! A guest that is saved and restored behaves as one that was left alone, and one whose
//! snapshot was forged stays in its sandbox.

#[path = "../../vm/runtime/tests/fuzz/saved.rs"]
mod saved;

use crate::{compile, engines, with_libc};
use saved::Saved;
use svc_libc::{ENTRY_POINT, Libc};
use svc_test_support::scratch_folder;
use svm::{Error, Instance, Module, Options};

const BUSY: &str = r#"#include <setjmp.h>
    #include <stdio.h>
    #include <stdlib.h>
    static jmp_buf out;
    static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    static double dive(int depth, double x) {
        char note[depth + 20];
        sprintf(note, "%d", depth);
        if (!depth && (int)x % 3 == 0) longjmp(out, 1 + (int)x % 50);
        return depth ? dive(depth - 1, x * 1.1 + 1) + atoi(note) : x;
    }
    int main(void) {
        FILE *log = tmpfile();
        for (volatile int round = 1; round < 40; round++) {
            int *numbers = malloc(round * 30 * sizeof *numbers), thrown;
            for (int i = 0; i < round * 3; i++) numbers[i] = rand() % 1000;
            qsort(numbers, round * 3, sizeof *numbers, by_value);
            fprintf(log, "%p %d\n", (void *)numbers, numbers[round]);
            if (round % 3) free(numbers);
            if ((thrown = setjmp(out))) printf("thrown %d\n", thrown);
            else printf("%a\n", dive(round % 9, round));
        }
        rewind(log);
        for (int c; (c = getc(log)) != EOF;) putchar(c);
    }"#;

#[test]
fn a_guest_saved_at_random_points_prints_the_same() {
    let (module, imports, engines) =
        (compile(BUSY, &[], &[]), svc_libc::imports(), engines().collect::<Vec<_>>());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut guest = with_libc(
        &module,
        Libc::new().capture_output(),
        &Options::default().fuel(0).stack_size(1 << 16),
    );
    let mut undisturbed =
        with_libc(&module, Libc::new().capture_output(), &Options::default().stack_size(1 << 16));
    let (mut result, mut printed, mut saves) = (guest.call::<()>(ENTRY_POINT, ()), Vec::new(), 0);
    while let Err(Error::Paused(_)) = result {
        let options = engines[rng.usize(..engines.len())].clone().fuel(rng.u64(..1000));
        guest = Instance::restore(
            &guest.snapshot().unwrap(),
            &module,
            &imports,
            Libc::new().capture_output(),
            &options,
        )
        .unwrap();
        result = guest.resume();
        printed.extend(guest.state_mut().take_output());
        saves += 1;
    }
    assert!(matches!(result, Err(Error::Exit(0))) && saves > 300, "{result:?} after {saves} saves");
    assert!(matches!(undisturbed.call::<()>(ENTRY_POINT, ()), Err(Error::Exit(0))));
    assert_eq!(
        String::from_utf8(printed),
        String::from_utf8(undisturbed.state_mut().take_output())
    );
    assert_eq!(guest.fuel_used(), undisturbed.fuel_used());
}

/// Resumes a snapshot for a while, unless it is refused, and gives how it ended and what it printed.
fn resumed(snapshot: &[u8], module: &Module, options: Options) -> Option<(String, Vec<u8>)> {
    let libc = Libc::new().capture_output().buffer_limit(1 << 20);
    let options = options.fuel(20_000).max_memory(16 << 20);
    let mut guest =
        Instance::restore(snapshot, module, &svc_libc::imports(), libc, &options).ok()?;
    let outcome = guest.resume::<()>().map_err(|error| error.to_string());
    Some((format!("{outcome:?}"), guest.state_mut().take_output()))
}

/// `SVM_FUZZ_ROUNDS=N` forges that many snapshots at each pause.
#[test]
fn a_guest_whose_frames_and_library_are_forged_stays_in_its_sandbox() {
    let rounds = std::env::var("SVM_FUZZ_ROUNDS").map_or(10, |rounds| rounds.parse().unwrap());
    let module = compile(BUSY, &[], &[]);
    let mut rng = fastrand::Rng::with_seed(2);
    let options = Options::default().fuel(0).stack_size(1 << 12);
    let mut guest = with_libc(&module, Libc::new().capture_output(), &options);
    let mut result = guest.call::<()>(ENTRY_POINT, ());
    let (mut forged_count, mut changed_count) = (0, 0);
    while let Err(Error::Paused(_)) = result {
        let snapshot = guest.snapshot().unwrap();
        let saved = Saved::decode(&snapshot);
        let undisturbed = resumed(&snapshot, &module, Options::default());
        for _ in 0..rounds {
            let forged = saved.forged(&mut rng).encode();
            // Compiled code may read the unspecified half of a local, so engines need not agree.
            let outcomes: Vec<_> =
                engines().map(|options| resumed(&forged, &module, options)).collect();
            forged_count += 1;
            if outcomes[0].is_some() && outcomes[0] != undisturbed {
                changed_count += 1;
            }
        }
        guest.set_fuel(rng.u64(..20_000));
        result = guest.resume();
    }
    println!("{forged_count} forgeries, of which {changed_count} ran and changed the outcome");
    assert!(30 * changed_count > forged_count, "too few forgeries get past the checks");
}

#[test]
fn what_cannot_be_saved_or_restored_is_refused_by_name() {
    let module = compile(
        "#include <stdio.h>\nvoid open_it(void) { fopen(\"notes.txt\", \"w\"); }",
        &["open_it"],
        &[],
    );
    let folder = scratch_folder();
    let mut guest = with_libc(&module, Libc::new().folder(&folder).unwrap(), &Options::default());
    let saved = guest.snapshot().unwrap();
    guest.call::<()>("open_it", ()).unwrap();
    assert_eq!(
        guest.snapshot().unwrap_err().to_string(),
        "cannot save a guest that has the file \"notes.txt\" open"
    );

    let refusal = |bytes: &[u8], module| {
        Instance::restore(bytes, module, &svc_libc::imports(), Libc::new(), &Options::default())
            .unwrap_err()
            .to_string()
    };
    let other = compile("int f;", &["f"], &[]);
    assert_eq!(refusal(&saved, &other), "the snapshot was taken of another module");
    assert_eq!(refusal(&saved[..saved.len() - 1], &module), "the snapshot is truncated or corrupt");
    assert_eq!(refusal(module.file(), &module), "not an svm snapshot");
    let newer = [&saved[..4], &[9, 0], &saved[6..]].concat();
    assert_eq!(
        refusal(&newer, &module),
        "the snapshot has version 9, but this svm reads up to version 2"
    );
}

#[test]
fn a_call_that_pauses_after_a_host_function_alone_can_be_restored() {
    let module = compile(
        "#include <stdlib.h>\nvoid *(*const allocate)(size_t) = malloc;",
        &["allocate"],
        &[],
    );
    for options in engines() {
        let mut guest = with_libc(&module, Libc::new(), &options);
        let allocate =
            svm::FunctionPointer(guest.memory().read(guest.global("allocate").unwrap()).unwrap());
        guest.set_fuel(1);
        assert!(matches!(guest.call::<u64>(allocate, (16u64,)), Err(Error::Paused(_))));
        let saved = guest.snapshot().unwrap();
        let mut guest =
            Instance::restore(&saved, &module, &svc_libc::imports(), Libc::new(), &options)
                .unwrap();
        let block = guest.resume::<u64>().unwrap();
        guest.state_mut().free(block).unwrap();
        assert_ne!(block, 0);
    }
}
