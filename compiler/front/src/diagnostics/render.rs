//! Turns a diagnostic into text, with the source lines that it points at.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Location, Severity};

impl Diagnostic {
    /// The text to show to a user, without a final newline.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
            Severity::Remark => Level::NOTE,
        };
        let title = match self.flag {
            Some(flag) => format!("{} [-W{flag}]", self.message),
            None => self.message.clone(),
        };
        let mut main =
            located(Group::with_title(level.primary_title(title)), self.location.as_ref());
        let mut groups = Vec::new();
        for note in &self.notes {
            let title = Level::NOTE.secondary_title(printable(&note.message));
            match &note.location {
                Some(location) => groups.push(located(Group::with_title(title), Some(location))),
                None => main = main.element(Level::NOTE.message(printable(&note.message))),
            }
        }
        if let Some(help) = &self.help {
            main = main.element(Level::HELP.message(printable(help)));
        }
        groups.insert(0, main);
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The renderer passes the text of notes through as it is, and that text can quote the source.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn located<'a>(group: Group<'a>, location: Option<&'a Location>) -> Group<'a> {
    let Some(location) = location else { return group };
    let origin = Origin::path(location.file.as_str())
        .line(location.line as usize)
        .char_column(location.column as usize);
    // A stripped module has no source to show.
    if location.excerpt.is_empty() && location.column > 1 {
        return group.element(origin);
    }
    let snippet = Snippet::source(location.excerpt.as_str())
        .line_start(location.line as usize)
        .annotation(AnnotationKind::Primary.span(location.highlight.clone()));
    let column_in_excerpt = location.excerpt[..location.highlight.start].chars().count() + 1;
    if column_in_excerpt == location.column as usize {
        return group.element(snippet.path(location.file.as_str()));
    }
    // The renderer would count the column from the start of the shortened line.
    group.element(origin).element(snippet)
}
