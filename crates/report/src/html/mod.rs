//! Reports as one self-contained page each: no script, no network, and the same bytes for the same results.

mod cards;
mod comparison;
mod diagnosis;
mod importance;
mod method;
mod performance;
mod sweep;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::comparison::comparison;
pub use self::diagnosis::diagnosis;
pub use self::sweep::sweep;
use crate::tables::Table;

/// Even a fault in escaping could then run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

fn page(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(crate::chart::STYLE)) }
            }
            body { main { h1 { (title) } (body) p.note { "Made by silvics " (env!("CARGO_PKG_VERSION")) "." } } }
        }
    };
    page.into_string() + "\n"
}

/// Text from the screen, with the sign that a terminal cannot be trusted to show.
fn typeset(text: &str) -> String {
    text.replace(" +-", "\u{a0}±")
}

fn table(table: &Table) -> Markup {
    classed_table(table, "")
}

/// A table of words has its cells aligned left, and wrapped.
fn classed_table(table: &Table, class: &str) -> Markup {
    let columns = table.filled_columns();
    let cell = |row: &[String], column: usize| typeset(row.get(column).map_or("", String::as_str));
    html! {
        @if !table.rows.is_empty() {
            .scroll { table class=(class) {
                thead { @for row in &table.headings { tr { @for &column in &columns { th scope="col" { (cell(row, column)) } } } } }
                tbody { @for row in &table.rows { tr {
                    @for &column in &columns { @if column == 0 { th scope="row" { (cell(row, 0)) } } @else { td { (cell(row, column)) } } }
                } } }
            } }
        }
    }
}

fn verdict(title: &str, sentences: &[String], alarm: bool) -> Markup {
    html! { .verdict.alarm[alarm] { strong { (title) } (typeset(&sentences.join(" "))) } }
}
