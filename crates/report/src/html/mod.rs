//! Reports as one self-contained page each: no script, no network, and the same bytes for the same
//! results.

mod cards;
mod comparison;
mod diagnosis;
mod groups;
mod importance;
mod method;
mod partial_dependence;
mod performance;
mod sensitivity;
mod sweep;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::comparison::comparison;
pub use self::diagnosis::diagnosis;
pub use self::sweep::sweep;
use crate::tables::Table;

/// The page's content security policy. Under it, even a fault in escaping could run and fetch
/// nothing.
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

/// Replaces the "+-" of the screen with the proper sign, which a terminal may not be able to show.
fn typeset(text: &str) -> String {
    text.replace(" +-", "\u{a0}±")
}

fn table(table: &Table) -> Markup {
    classed_table(table, "")
}

/// Renders a table with a CSS `class`. The class "words" aligns the cells left and wraps them.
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

/// Renders the box at the top of a page. `alarm` gives it the colour of a warning.
fn verdict(title: &str, summary: &str, alarm: bool) -> Markup {
    html! { .verdict.alarm[alarm] { strong { (title) } (typeset(summary)) } }
}
