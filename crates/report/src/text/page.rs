//! Laying out a screen: wrapped paragraphs and aligned tables.

use unicode_width::UnicodeWidthStr;

use crate::tables::Table;

pub const WIDTH: usize = 100;

/// The lines of a screen so far.
#[derive(Default)]
pub struct Page(Vec<String>);

impl Page {
    /// Adds `text`, wrapped to the width of the screen.
    pub fn paragraph(&mut self, text: &str) {
        self.hanging("", text);
    }

    /// Adds a paragraph that starts with `marker` and is indented beneath it.
    pub fn hanging(&mut self, marker: &str, text: &str) {
        let indent = " ".repeat(marker.len());
        let options =
            textwrap::Options::new(WIDTH).initial_indent(marker).subsequent_indent(&indent);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        // A figure stays on one line with its error.
        let lines = textwrap::wrap(&text.replace(" +-", "\u{a0}+-"), options).join("\n");
        self.0.extend(lines.lines().map(|line| line.replace("\u{a0}+-", " +-")));
    }

    /// Adds a command, which a shell can still read where it is broken into lines.
    pub fn command(&mut self, command: &str) {
        let mut line = String::from(" ");
        for option in command.split_inclusive(" --").map(|part| part.trim_end_matches(" --")) {
            let is_first = line == " ";
            if !is_first && line.width() + option.width() + " -- \\".len() > WIDTH {
                self.0.push(std::mem::replace(&mut line, "   ".into()) + " \\");
            }
            line += if is_first { " " } else { " --" };
            line += option;
        }
        self.0.push(line);
    }

    pub fn lines(&self) -> usize {
        self.0.len()
    }

    /// Adds an empty line, unless the page is empty or already ends with one.
    pub fn gap(&mut self) {
        if self.0.last().is_some_and(|line| !line.is_empty()) {
            self.0.push(String::new());
        }
    }

    /// Adds a table, unless it has no rows. The first column is aligned left, and the others right.
    pub fn table(&mut self, table: &Table) {
        if table.rows.is_empty() {
            return;
        }
        let rows = || table.headings.iter().chain(&table.rows);
        let width = |column: usize| {
            rows().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
        };
        let shown: Vec<(usize, usize)> =
            table.filled_columns().into_iter().map(|column| (column, width(column))).collect();
        for row in rows() {
            let cell = |&(column, width): &(usize, usize)| {
                let text = row.get(column).map_or("", String::as_str);
                let padding = " ".repeat(width - text.width());
                if column == 0 { format!("{text}{padding}") } else { format!("  {padding}{text}") }
            };
            self.0.push(shown.iter().map(cell).collect::<String>().trim_end().to_owned());
        }
    }

    pub fn finish(self) -> String {
        self.0.join("\n").trim_end().to_owned() + "\n"
    }
}
