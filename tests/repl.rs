//! The REPL on a pseudo-terminal, and with a real library. `transcripts/repl.md` has the piped
//! sessions.

use std::path::Path;

use rexpect::session::{PtySession, spawn_command};
use svc_test_support::{load_workloads, run, scratch_folder, tools};

/// Only a hang takes this long.
const PATIENCE_MS: u64 = 120_000;

struct Terminal(PtySession);

impl Terminal {
    fn open(history: &Path) -> Terminal {
        let mut command = tools!().svc(["repl"]);
        command.env("TERM", "xterm").env("SVC_HISTORY", history).env_remove("NO_COLOR");
        let mut terminal = Terminal(spawn_command(command, Some(PATIENCE_MS)).unwrap());
        terminal.see(":help").prompt("> ");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    #[track_caller]
    fn see(&mut self, text: &str) -> &mut Terminal {
        self.0.exp_string(text).unwrap();
        self
    }

    /// The editor turns bracketed paste on when it is ready for a new line.
    #[track_caller]
    fn prompt(&mut self, prompt: &str) -> &mut Terminal {
        self.see("\x1b[?2004h").see(prompt)
    }
}

#[test]
fn a_session_on_a_terminal() {
    let folder = scratch_folder();
    let history = folder.path().join("history");
    let mut terminal = Terminal::open(&history);

    // Editing: two steps left, a deletion and an insertion; then the start of the line.
    terminal.press("6 + 7\x1b[D\x1b[D\x7f*\x01100 + \r").see("(int) 142").prompt("> ");
    terminal.press("struct").see("\x1b[35mstruct\x1b[0m");
    terminal.press(" { int breadth; } rectangle =\r").prompt(". ").press("{12};\r").prompt("> ");
    terminal.press("rectan\t.br\t\r").see("(int) 12").prompt("> ");
    terminal.press(":lay\t short\r").see("size 2").prompt("> ");
    terminal
        .press("\x1b[200~int next(int n)\r{\r\treturn n + 1;\r}\rnext(8)\x1b[201~\r")
        .see("(int) 9")
        .prompt("> ");

    // Ctrl-C clears an entry, and stops a loop.
    terminal.press("{ never\r").prompt(". ").press("finished\x03").prompt("> ");
    terminal
        .press("printf(\"%s%s\\n\", \"spin\", \"ning\"); for (;;) {}\r")
        .see("spinning")
        .press("\x03");
    terminal.see("interrupted").prompt("> ");

    terminal
        .press("printf(\"%d?\\n\", 5 * 5); scanf(\"%d\", &rectangle.breadth);\r")
        .see("25?")
        .press("34\r")
        .prompt("> ");
    terminal.press("rectangle.breadth * 2\r").see("(int) 68").prompt("> ");
    terminal.press("1234 + 1\r").see("(int) 1235").prompt("> ");
    terminal.press("\x04").0.exp_eof().unwrap();

    Terminal::open(&history)
        .press("\x1b[A\r")
        .see("(int) 1235")
        .prompt("> ")
        .press(":quit\r")
        .0
        .exp_eof()
        .unwrap();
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
