//! Structs, pointers and functions with their Rust types, and the attributes that name them.

use crate::engines;
use svc_libc::Libc;
use svm::{Caller, Instance, Module, Options, Pointer, guest_struct};

const SHAPES: &str = r#"
    typedef struct point { short x; double y; } point;
    struct path { unsigned char tags[3]; point points[2]; struct path *next; };
    struct flags { unsigned ready : 1; };
    #define EXPORT(name) __attribute__((export_name(name)))
    __attribute__((import_name("host.total"))) double total(const point *, unsigned long);
    EXPORT("route") struct path path = {{1, 2, 3}, {{1, 0.5}, {2, 0.25}}, &path};
    EXPORT("shift") static point moved(point from, signed char by) { from.x += by; return from; }
    EXPORT("length") double length(struct path *start) { return total(start->next->points, 2); }
    EXPORT("flags") struct flags flags;
    int plain(int n) { return n + 1; }"#;

guest_struct! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Point { x: i16, y: f64 }
}
guest_struct! {
    struct Path { tags: [u8; 3], points: [Point; 2], next: Pointer<Path> }
}

fn compiler() -> svc::Compiler {
    svc::Compiler::new().source("shapes.c", SHAPES).export("plain").export("length")
}

fn instance(module: &Module, options: &Options) -> Instance<Libc> {
    let mut imports = svc_libc::imports();
    imports.define(
        "host.total",
        |caller: &mut Caller<'_, Libc>, start: Pointer<Point>, count: u64| {
            Ok(start.slice(count).read(caller.memory())?.iter().map(|point| point.y).sum::<f64>())
        },
    );
    Instance::new(module, &imports, Libc::new(), options).unwrap()
}

#[test]
fn structs_pass_by_value_and_by_pointer() {
    for module in [compiler(), compiler().check()].map(|it| it.compile().unwrap().module) {
        module.check_function::<(Pointer<Point>, u64), f64>("host.total").unwrap();
        for options in engines() {
            let mut guest = instance(&module, &options.stack_size(4096));
            let shift = guest.typed_function::<(Point, i8), Point>("shift").unwrap();
            // The stack has no room for a copy to be left behind each time.
            for _ in 0..2000 {
                let moved = shift.call(&mut guest, (Point { x: 5, y: 1.5 }, -7)).unwrap();
                assert_eq!(moved, Point { x: -2, y: 1.5 });
            }
            let route = guest.typed_global::<Path>("route").unwrap();
            let mut path = route.read(guest.memory()).unwrap();
            assert_eq!((path.tags, path.points[1].x), ([1, 2, 3], 2));
            path.points[0].y = 4.0;
            route.write(guest.memory_mut(), &path).unwrap();
            let length = guest.typed_function::<(Pointer<Path>,), f64>("length").unwrap();
            assert_eq!(length.call(&mut guest, (route,)).unwrap(), 4.25);
            assert!(Pointer::<Path>::NULL.read(guest.memory()).is_err());
            assert!(route.slice(u64::MAX).read(guest.memory()).is_err());
            assert_eq!(route.slice(1).get(1), None);
        }
    }
}

#[test]
fn a_module_lists_its_c_declarations() {
    let declarations = compiler().compile().unwrap().module.declarations();
    let texts: Vec<&str> = declarations.iter().map(|(_, text)| text.as_str()).collect();
    let expected = [
        "struct flags flags",
        "double host.total(const struct point *, unsigned long)",
        "double length(struct path *)",
        "int plain(int)",
        "struct path route",
        "struct point shift(struct point, signed char)",
    ];
    assert_eq!(texts, expected);
    assert_eq!(compiler().strip().compile().unwrap().module.declarations(), []);
}

#[test]
fn a_type_that_differs_is_refused_with_the_place() {
    guest_struct! { struct Narrow { x: i16, y: f32 } }
    guest_struct! { struct Swapped { y: f64, x: i16 } }
    guest_struct! { struct Short { x: i16 } }
    guest_struct! { struct Flags { ready: u32 } }
    let guest = instance(&compiler().compile().unwrap().module, &Options::default());
    let stripped = instance(&compiler().strip().compile().unwrap().module, &Options::default());
    let errors = [
        guest.typed_function::<(Narrow, i8), Point>("shift").err(),
        guest.typed_function::<(Point, i8), Swapped>("shift").err(),
        guest.typed_function::<(Short, i8), Point>("shift").err(),
        guest.typed_function::<(Point,), Point>("shift").err(),
        guest.typed_function::<(Pointer<i32>,), f64>("length").err(),
        guest.typed_function::<(i32,), ()>("plain").err(),
        guest.typed_global::<Flags>("flags").err(),
        stripped.typed_function::<(i32,), i32>("plain").err(),
    ];
    let expected = [
        "the member `y` of `struct point` is `double` in C, and a floating number of 32 bits in Rust",
        "the member `x` of `struct point` is called `y` in Rust",
        "`struct point` has 2 members in C, and 1 in Rust",
        "`shift` has 2 parameters in C, and 1 in Rust",
        "the target of parameter 1 of `length` is `struct path` in C, and an integer of 32 bits in Rust",
        "the result of `plain` is `int` in C, and nothing in Rust",
        "the member `ready` of `struct flags` is a bit-field, which Rust has no type for",
        "the module does not describe `plain`: it must come from C source, without `--strip`",
    ];
    assert_eq!(errors.map(|error| error.unwrap().to_string()), expected);
}

#[test]
fn one_name_cannot_be_exported_twice() {
    let source = r#"__attribute__((export_name("f"))) int a(void) { return 1; }
        __attribute__((export_name("f"))) int b(void) { return 2; }"#;
    let message = svc::Compiler::new().source("twice.c", source).compile().unwrap_err().to_string();
    assert!(message.contains("export.f") && !message.contains("internal"), "{message}");
}
