//! What the prompts of the REPL and the debugger share: a line editor with a lasting history, and the
//! rules of completion.

use std::path::PathBuf;

use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor, Helper};

use crate::console;

const HISTORY_SIZE: usize = 5000;

pub struct Prompt<H: Helper> {
    pub editor: Editor<H, FileHistory>,
    history: Option<PathBuf>,
}

impl<H: Helper> Prompt<H> {
    /// `suffix` ends the name of its history's file.
    pub fn new(helper: H, suffix: &str) -> rustyline::Result<Prompt<H>> {
        let config = Config::builder()
            .max_history_size(HISTORY_SIZE)?
            .completion_type(CompletionType::List)
            .check_cursor_position(false);
        let mut editor = Editor::with_config(config.build())?;
        editor.set_helper(Some(helper));
        let mut history = std::env::var_os("SVC_HISTORY")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".svc_history")));
        if let Some(path) = &mut history {
            path.as_mut_os_string().push(suffix);
            // There is none before the first use.
            _ = editor.load_history(path);
        }
        Ok(Prompt { editor, history })
    }

    pub fn remember(&mut self, entry: &str) -> rustyline::Result<()> {
        if self.editor.add_history_entry(entry.trim_end())?
            && let Some(path) = &self.history
            && let Err(error) = self.editor.append_history(path)
        {
            console::warn(format_args!("cannot save the history in {}: {error}", path.display()));
            self.history = None;
        }
        Ok(())
    }
}

/// The names that begin with `word`, in order.
pub fn completions(mut names: Vec<String>, word: &str) -> Vec<String> {
    names.retain(|name| name.starts_with(word));
    names.sort();
    names.dedup();
    names
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The chain of names, subscripts, calls and member accesses that `text` ends in.
pub fn trailing_operand(text: &str) -> &str {
    let mut depth = 0;
    for (at, character) in text.char_indices().rev() {
        let end = at + character.len_utf8();
        match character {
            ')' | ']' => depth += 1,
            '(' | '[' => depth -= 1,
            _ => {}
        }
        let is_arrow = text[at..].starts_with("->") || text[..end].ends_with("->");
        let is_link = is_name_part(character) || is_arrow || matches!(character, '.' | '(' | '[');
        if depth < 0 || (depth == 0 && !is_link) {
            return &text[end..];
        }
    }
    text
}
