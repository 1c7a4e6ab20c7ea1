//! Replacing a plug-in's code while its data stays.

use crate::engines;
use svc::{Compiler, Plugin};
use svc_libc::Libc;
use svm::{Caller, Options};

const FIRST: &str = r#"#include <stdlib.h>
    #include <string.h>
    int bonus(void);
    struct node { int value; const char *label; struct node *next; };
    static struct node *list;
    int starts;
    static int weigh(int value) { return value; }
    static int (*volatile weigher)(int) = weigh;
    __attribute__((constructor)) static void start(void) { starts++, srand(1); }
    int push(int value) {
        static int calls;
        struct node *node = malloc(sizeof *node);
        *node = (struct node){value, "one", list};
        list = node;
        return ++calls;
    }
    __attribute__((export_name("total"))) int sum(void) {
        int total = bonus();
        for (struct node *node = list; node; node = node->next) total += weigher(node->value) + strlen(node->label);
        return total;
    }
    int draw(void) { return rand(); }"#;

fn version(source: &str) -> Compiler {
    Compiler::new()
        .source("plugin.c", source)
        .export("push")
        .export("draw")
        .export("starts")
        .import("bonus")
}

fn plugin(compiler: &Compiler, options: &Options) -> Plugin<Libc> {
    let mut imports = svc_libc::imports();
    imports.define("bonus", |_: &mut Caller<'_, Libc>| Ok(1000));
    Plugin::new(compiler, imports, Libc::new(), options).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn new_code_finds_the_old_variables_heap_and_pointers() {
    let second = FIRST
        .replace("return value;", "static int added = 10; return added * value;")
        .replace("\"one\"", "\"three\"")
        .replace("int starts;", "int unrelated[100], starts = 50;");
    for (options, flag) in
        engines().flat_map(|it| ["-O2", "-O0", "--check"].map(|flag| (it.clone(), flag)))
    {
        let mut plugin = plugin(&version(FIRST).flag(flag), &options);
        let guest = plugin.instance();
        let total = guest.typed_function::<(), i32>("total").unwrap();
        assert_eq!(guest.call::<i32>("push", (2,)).unwrap(), 1);
        assert_eq!(total.call(guest, ()).unwrap(), 1000 + 2 + 3);
        assert_eq!(guest.call::<i32>("draw", ()).unwrap(), 1_804_289_383);

        plugin.reload(&version(&second).flag(flag)).unwrap_or_else(|error| panic!("{error}"));
        let guest = plugin.instance();
        assert_eq!(guest.call::<i32>("push", (4,)).unwrap(), 2);
        assert_eq!(total.call(guest, ()).unwrap(), 1000 + 20 + 3 + 40 + 5);
        assert_eq!(guest.call::<i32>("draw", ()).unwrap(), 846_930_886);
        assert_eq!(guest.typed_global::<i32>("starts").unwrap().read(guest.memory()), Ok(1));

        plugin.reload(&version(FIRST).flag(flag)).unwrap();
        assert_eq!(plugin.instance().call::<i32>("total", ()).unwrap(), 1000 + 2 + 3 + 4 + 5);
    }
}

#[test]
fn a_refused_version_leaves_the_old_one_running() {
    let mut plugin = plugin(&version(FIRST), &Options::default());
    let changed = |old, new| version(&FIRST.replace(old, new));
    let refusals = [
        (
            changed("static int calls", "static long calls"),
            "since its type has changed: it was `int`, and is `long`",
        ),
        (
            changed("next; };", "next; int more; };"),
            "since its type has changed: `struct node` is not as it was",
        ),
        (changed("push(int value)", "push(char value)"), "it was `int (int)`, and is `int (char)`"),
        (changed("return rand();", "int lost(void); return lost();"), "undefined symbol `lost`"),
        (
            changed("return rand();", "int lost(void); return lost();").import("lost"),
            "the host does not supply",
        ),
        (changed("return rand();", "return missing;"), "plugin.c:22"),
        (version(FIRST).check(), "to every version"),
    ];
    for ((compiler, part), calls) in refusals.into_iter().zip(1..) {
        let message = plugin.reload(&compiler).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
        assert_eq!(plugin.instance().call::<i32>("push", (0,)).unwrap(), calls);
    }
    plugin.reload(&changed("++calls", "-calls")).unwrap();
    assert_eq!(plugin.instance().call::<i32>("push", (0,)).unwrap(), -7);
}
