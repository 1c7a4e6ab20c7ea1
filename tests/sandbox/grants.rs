//! Read-only and renamed folders, files in memory, and the caps on files and output.

use crate::{compile, trap, with_libc};
use std::fs;
use svc_libc::{ENTRY_POINT, Fault, FolderOptions, Libc};
use svc_test_support::scratch_folder;
use svm::{Error, Options};

const PRELUDE: &str = r#"#include <errno.h>
    #include <fcntl.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/stat.h>
    #include <unistd.h>
    #include <utime.h>
    #define HOLDS(test) if (!(test)) puts(#test);
    #define FAILS(call, error) HOLDS((call) == -1 && errno == error)
    char text[64];
    struct stat status;
"#;

/// Runs statements, of which each prints itself if it is wrong.
#[track_caller]
fn holds(statements: &str, libc: Libc) {
    let module = compile(&format!("{PRELUDE}int main(void) {{ {statements} }}"), &[], &[]);
    let mut guest = with_libc(&module, libc.capture_output(), &Options::default());
    assert!(matches!(guest.call::<()>(ENTRY_POINT, ()), Err(Error::Exit(0))));
    assert_eq!(String::from_utf8_lossy(&guest.state_mut().take_output()), "");
}

#[test]
fn nothing_changes_in_a_read_only_folder_even_within_a_writable_one() {
    let folder = scratch_folder();
    let inner = folder.path().join("above/kept");
    fs::create_dir_all(&inner).unwrap();
    fs::write(inner.join("file"), "abc").unwrap();
    let libc = Libc::new().folder(&folder).unwrap();
    let libc = libc.folder_with(&inner, &FolderOptions::default().read_only()).unwrap();
    let statements = r#"
        int file = open("above/kept/file", O_RDONLY | O_TRUNC);
        HOLDS(read(file, text, 9) == 3 && creat("own", 0600) >= 0 && symlink("above/kept/file", "link") == 0)
        FAILS(open("above/kept/file", O_WRONLY), EROFS)
        FAILS(open("link", O_RDWR), EROFS)
        FAILS(open("above/kept/new", O_RDONLY | O_CREAT, 0600), EROFS)
        FAILS(access("link", W_OK), EROFS)
        FAILS(unlink("above/kept/file"), EROFS)
        FAILS(rmdir("above/kept"), EROFS)
        FAILS(mkdir("above/kept/new", 0700), EROFS)
        FAILS(chmod("link", 0777), EROFS)
        FAILS(fchmod(file, 0777), EROFS)
        FAILS(utime("link", NULL), EROFS)
        FAILS(symlink("file", "above/kept/new"), EROFS)
        FAILS(link("above/kept/file", "second"), EROFS)
        FAILS(link("own", "above/kept/new"), EROFS)
        FAILS(rename("above/kept/file", "moved"), EROFS)
        FAILS(rename("own", "above/kept/file"), EROFS)
        FAILS(rename("above", "moved"), EBUSY)
        FAILS(ftruncate(file, 0), EINVAL)
        HOLDS(!freopen(NULL, "w", fdopen(file, "r")))"#;
    holds(statements, libc);
    assert_eq!(fs::read(inner.join("file")).unwrap(), b"abc");
    assert_eq!(fs::read_dir(&inner).unwrap().count(), 1);
}

#[test]
fn a_renamed_folder_has_only_its_new_name() {
    let (work, data) = (scratch_folder(), scratch_folder());
    fs::write(data.path().join("file"), "abc").unwrap();
    let named = |name| FolderOptions::default().named(name);
    let libc = Libc::new().env("REAL", data.path().to_str().unwrap());
    let libc = libc
        .folder_with(&work, &named("/guest"))
        .unwrap()
        .folder_with(&data, &named("/guest/in/data"))
        .unwrap();
    let statements = r#"
        HOLDS(strcmp(getcwd(text, sizeof text), "/guest") == 0 && creat("made", 0600) >= 0)
        HOLDS(stat("in/data/file", &status) == 0 && status.st_size == 3)
        HOLDS(chdir("/guest/in/data") == 0 && access("file", R_OK) == 0 && access("../../made", F_OK) == 0)
        FAILS(access(getenv("REAL"), F_OK), EACCES)
        FAILS(access("/guest/../etc", F_OK), EACCES)"#;
    holds(statements, libc);
    assert!(work.path().join("made").exists());
    assert!(Libc::new().folder_with(&work, &named("../up")).is_err());
}

#[test]
fn a_file_in_memory_can_only_be_read() {
    let statements = r#"
        HOLDS(strcmp(fgets(text, sizeof text, fopen("./in/a.txt", "r")), "one\n") == 0)
        HOLDS(stat("in/a.txt", &status) == 0 && status.st_size == 7 && access("in/a.txt", R_OK) == 0)
        FAILS(write(open("in/a.txt", O_RDONLY), "x", 1), EBADF)
        FAILS(open("in/a.txt", O_RDWR), EROFS)
        FAILS(open("in/b.txt", O_RDONLY), EACCES)"#;
    holds(statements, Libc::new().file("in/a.txt", "one\ntwo"));
}

#[test]
fn writing_and_open_files_are_capped() {
    let folder = scratch_folder();
    let statements = r#"
        int first = creat("a", 0600), second = creat("b", 0600);
        FAILS(open("a", O_RDONLY), EMFILE)
        HOLDS(close(second) == 0 && write(first, text, 60) == 60)
        FAILS(creat("c", 0600), EDQUOT)
        FAILS(mkdir("c", 0700), EDQUOT)
        FAILS(ftruncate(first, 101), EDQUOT)
        FAILS(write(first, text, 41), EDQUOT)
        HOLDS(write(first, text, 40) == 40)"#;
    holds(
        statements,
        Libc::new().folder(&folder).unwrap().write_limit(2 * 4096 + 100).open_file_limit(2),
    );
}

#[test]
fn too_much_output_ends_the_guest() {
    let module =
        compile("#include <stdio.h>\nint main(void) { for (;;) puts(\"yes\"); }", &[], &[]);
    let mut guest =
        with_libc(&module, Libc::new().capture_output().output_limit(10), &Options::default());
    let failure = trap(guest.call::<()>(ENTRY_POINT, ()));
    assert_eq!(failure.host_error().unwrap().downcast_ref(), Some(&Fault::OutputLimit));
    assert_eq!(guest.state_mut().take_output(), b"yes\nyes\nye");
}
