//! The REPL on a pseudo-terminal, seen through a terminal emulator's screen, and with a real
//! library. `transcripts/repl*.md` have the piped sessions.

use std::num::NonZeroU16;
use std::path::Path;
use std::time::{Duration, Instant};

use rexpect::session::{PtySession, spawn_command};
use svc_test_support::{load_workloads, run, scratch_folder, tools};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);
const ROWS: NonZeroU16 = NonZeroU16::new(200).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(80).unwrap();
const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";

struct Terminal {
    session: PtySession,
    emulator: vt100::Parser,
}

impl Terminal {
    /// Starts the REPL in `folder`, which also gets its history.
    fn open(folder: &Path) -> Terminal {
        let mut command = tools!().svc(["repl"]);
        command.current_dir(folder).env("SVC_HISTORY", folder.join("history"));
        command.env("TERM", "xterm").env("VISUAL", "sed -i s/41/42/").env_remove("NO_COLOR");
        let session = spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap();
        let mut terminal = Terminal { session, emulator: vt100::Parser::new(ROWS, COLUMNS, 0) };
        terminal.ends_with("Ctrl-D leaves.\n>");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.session.send(keys).unwrap();
        self.session.flush().unwrap();
        self
    }

    fn paste(&mut self, text: &str) -> &mut Terminal {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Waits until the last lines on the screen are `text`, apart from spaces at their ends.
    #[track_caller]
    fn ends_with(&mut self, text: &str) -> &mut Terminal {
        let start = Instant::now();
        loop {
            while let Some(character) = self.session.try_read() {
                self.emulator.process(character.to_string().as_bytes());
            }
            let contents = self.emulator.screen().contents();
            let screen = contents.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            if screen.trim_end().ends_with(text) {
                return self;
            }
            assert!(start.elapsed() < PATIENCE, "expected {text:?} at the end of:\n{screen}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Presses the keys, and expects these lines and then a fresh prompt.
    #[track_caller]
    fn gives(&mut self, keys: &str, lines: &str) -> &mut Terminal {
        self.press(keys).ends_with(&format!("{lines}\n>"))
    }

    fn leave(&mut self, keys: &str) {
        self.press(keys).session.exp_eof().unwrap();
    }
}

#[test]
fn a_line_is_edited_coloured_and_remembered() {
    let folder = scratch_folder();
    let mut terminal = Terminal::open(folder.path());
    terminal.press("int").ends_with("> int");
    let keyword = terminal.emulator.screen().cell(1, 2).unwrap();
    assert_eq!(keyword.fgcolor(), vt100::Color::Idx(5));
    terminal.gives(" n = 1;\r", "> int n = 1;");
    // Two steps left, a deletion and an insertion; then the start of the line.
    terminal.gives("6 + 7\x1b[D\x1b[D\x7f*\x01100 + \r", "> 100 + 6 * 7\n(int) 142");
    terminal.leave("\x04");
    Terminal::open(folder.path()).gives(&format!("{UP}\r"), "(int) 142").leave(":quit\r");
}

#[test]
fn output_without_a_newline_stays_on_the_screen() {
    let folder = scratch_folder();
    Terminal::open(folder.path())
        .gives("for (int i = 0; i < 5; i++) printf(\"%d \", i);\r", "i);\n0 1 2 3 4")
        .gives("fputs(\"oops\", stderr);\r", "stderr);\noops")
        .gives("printf(\"abc\")\r", "\nabc\n(int) 3")
        .gives("puts(\"whole\");\r", ");\nwhole")
        .gives("#include <unistd.h>\r", "<unistd.h>")
        .gives("isatty(1) + isatty(2)\r", "(int) 2")
        .leave("\x04");
}

#[test]
fn an_entry_is_indented_and_edited_as_a_whole() {
    let folder = scratch_folder();
    let mut terminal = Terminal::open(folder.path());
    terminal.press("int sign(int n) {\rif (n < 0)\rreturn -1;\rreturn 1;\r");
    terminal.ends_with("> int sign(int n) {\n    if (n < 0)\n        return -1;\n    return 1;");
    // Back to the line before, to change its end.
    terminal.gives(
        &format!("{UP}\x05\x7fn > 0;\x1b[D\x1b[D\x1b[D\x1b[D\x1b[D\x1b[D\x7f{DOWN}}}\r"),
        "    return n > 0;\n}",
    );
    terminal.gives("sign(0) * 10 + sign(-5)\r", "(int) -1");

    // An `if` waits for an `else`, or for a blank line.
    terminal.gives("if (sign(0)) puts(\"yes\");\relse puts(\"no\");\r", "else puts(\"no\");\nno");
    terminal.gives("if (1) puts(\"alone\");\r\r", "\nalone");
    terminal.gives("int late =\r12;\r", "> int late =\n12;");
    terminal.press("int never(void) {\r").leave(":q\r");
}

#[test]
fn pasted_lines_work_as_if_typed_one_by_one() {
    let folder = scratch_folder();
    let mut terminal = Terminal::open(folder.path());
    terminal.paste("int next(int n)\r{\r\treturn n + 1;\r}\rnext(8)\rnext(1)\r  + 40\r:type next");
    terminal.gives("\r", "(int) 9\n(int) 42\nint next(int n)").leave("\x04");
}

#[test]
fn tab_completes_by_context() {
    let folder = scratch_folder();
    std::fs::write(folder.path().join("helper.c"), "int helped = 41;\n").unwrap();
    Terminal::open(folder.path())
        .gives("struct rectangle { int breadth; } rectal = {12};\r", "{12};")
        .gives("rect\t.br\t\r", "> rectal.breadth\n(int) 12")
        .gives("sizeof(struct rect\t)\r", "> sizeof(struct rectangle)\n(unsigned long) 4")
        .gives("int f(struct rectangle *p) { return p->bre\t; }\r", "p->breadth; }")
        .gives("#inc\t <setj\t\r", "> #include <setjmp.h>")
        .gives(":lay\t short\r", "> :layout short\nshort: size 2, alignment 2")
        .gives(":load hel\t\r", "> :load helper.c")
        .gives(":edit helpe\t\r", "> :edit helped")
        .gives("helped\r", "(int) 42")
        .leave("\x04");
}

#[test]
fn control_c_clears_an_entry_and_stops_a_loop() {
    let folder = scratch_folder();
    let mut terminal = Terminal::open(folder.path());
    // Writing a file must not change what the key does.
    terminal.gives(":save empty.c\r", "runs it");
    terminal.press("{ never\rfinished").ends_with("finished").gives("\x03", "finished");
    terminal.press("puts(\"spinning\"); for (;;) {}\r").ends_with("\nspinning");
    terminal.press("\x03").ends_with("\n>");
    assert!(terminal.emulator.screen().contents().contains("interrupted"));
    terminal.press("int n; printf(\"%d?\\n\", 5 * 5); scanf(\"%d\", &n);\r").ends_with("25?");
    terminal.press("34\r").ends_with(">").gives("n * 2\r", "(int) 68").leave("\x04");
}

#[test]
fn lua_is_loaded_and_called() {
    let lua = load_workloads("workloads.json")
        .into_iter()
        .find(|workload| workload.name == "lua")
        .unwrap();
    let (files, entries) = (
        lua.files(),
        [
            "lua_State *L = luaL_newstate();",
            "luaL_openlibs(L);",
            "int scale(lua_State *L) { lua_pushinteger(L, 2 * luaL_checkinteger(L, 1)); return 1; }",
            "lua_register(L, \"scale\", scale);",
            "luaL_dostring(L, \"print(scale(21), pcall(error, 'caught'))\");",
            "int scale(lua_State *L) { lua_pushinteger(L, 3 * luaL_checkinteger(L, 1)); return 1; }",
            "luaL_dostring(L, \"return ('%d'):format(scale(21))\");",
            "lua_tostring(L, -1)",
        ],
    );
    let library = &files[..files.len() - 1];
    let output = run(tools!()
        .svc(["repl"])
        .args(lua.flags())
        .args(library)
        .args(entries.iter().flat_map(|entry| ["-e", entry])));
    assert_eq!(
        (&*output.stderr, &*output.stdout),
        ("", "42\tfalse\tcaught\n(const char *) \"63\"\n")
    );
}
