//! A table gives the same result however it was saved.

use crate::support::{CREDIT, Folder, short_credit};

const FIT: &str = "importance data.csv --target Status --trees 20 --min-leaf 5";

/// Rewrites the cells of one column, header aside.
fn rewrite(table: &str, separator: char, column: usize, change: impl Fn(&str) -> String) -> String {
    let line = |(row, line): (usize, &str)| {
        let cell = |(place, cell): (usize, &str)| {
            if row > 0 && place == column && cell != "NA" { change(cell) } else { cell.into() }
        };
        line.split(separator).enumerate().map(cell).collect::<Vec<_>>().join(&separator.to_string())
            + "\n"
    };
    table.lines().enumerate().map(line).collect()
}

fn numbered(table: &str, heading: &str) -> String {
    let line = |(row, line): (usize, &str)| {
        if row == 0 { format!("{heading}{line}\n") } else { format!("\"{row}\",{line}\n") }
    };
    table.lines().enumerate().map(line).collect()
}

fn grouped(cell: &str, mark: &str) -> String {
    let groups: Vec<_> = cell.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(mark)
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let clean = short_credit();
    let expected = Folder::with(&clean).json(FIT);
    let semicolons = clean.replace(',', ";");
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Folder::with(utf16).json(FIT), expected);
    for (form, data) in [
        ("semicolons", semicolons.clone()),
        ("tabs", clean.replace(',', "\t")),
        ("pipes", clean.replace(',', "|")),
        ("a declared separator", format!("sep=;\r\n{semicolons}")),
        ("a byte-order mark and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        ("CR alone", clean.replace('\n', "\r")),
        ("padding", clean.replace('"', "").replace(',', " , ")),
        ("empty rows", clean.replace('\n', "\n\n,,,,,,,,,,,,,\n")),
        ("a separator at each line's end", clean.replace('\n', ",\n")),
        ("a title", format!("Loans, 2024\n\n{clean}")),
        ("a padded title", format!("Loans;;;;;;;;;;;;;\nStatus;final;;;;;;;;;;;;\n{semicolons}")),
        ("unnamed row names", numbered(&clean, "\"\",")),
        ("row names without a heading", numbered(&clean, "")),
        ("a row of totals", format!("{clean}Total,5,,,,,,,,,,,,7\n")),
        ("empty blanks", clean.replace("NA", "")),
        ("other blanks", clean.replace("NA", "#N/A")),
        (
            "decimal commas",
            rewrite(&semicolons, ';', 13, |cell| format!("{},00", grouped(cell, "."))),
        ),
        ("thousands", rewrite(&clean, ',', 13, |cell| format!("\"{}\"", grouped(cell, ",")))),
        (
            "currency",
            rewrite(&semicolons, ';', 13, |cell| format!("{} €", grouped(cell, "\u{a0}"))),
        ),
        ("percent", rewrite(&clean, ',', 4, |cell| format!("{cell}00%"))),
    ] {
        assert_eq!(Folder::with(data).json(FIT), expected, "{form}");
    }
}

#[test]
fn a_large_file_with_line_breaks_and_stray_quotes_in_cells_keeps_its_rows() {
    let body = CREDIT.split_once('\n').unwrap().1.replace("\"rent\"", "\"re\nnt\"").repeat(3);
    for stray in ["owner", "own\"er"] {
        let data =
            format!("{}\n{}", CREDIT.lines().next().unwrap(), body.replacen("\"owner\"", stray, 1));
        assert_eq!(Folder::with(data).json(FIT)["data"]["rows"], 3 * 4454);
    }
}

#[test]
fn a_word_far_down_a_column_of_numbers_is_found() {
    let data = format!("{CREDIT}good,1,rent,2,3,single,no,fixed,4,5,6,7,8,unknown\n");
    let folder = Folder::with(data);
    folder.assert_refused(FIT, &["\"Price\"", "line 4456", "\"unknown\""]);
    assert_eq!(
        folder.json(&format!("{FIT} --blank NA,unknown"))["data"]["predictors"][12]["missing"],
        1
    );
    assert_eq!(
        folder.json(&format!("{FIT} --categorical Price"))["data"]["predictors"][12]["kind"],
        "categorical"
    );
    assert_eq!(
        folder.json(&format!("{FIT} --drop Price"))["data"]["predictors"].as_array().unwrap().len(),
        12
    );
}

#[test]
fn codes_and_levels_survive() {
    let rows = "NA,None,007,1,Rent,TRUE,13/01/2024,1\nDE,Low,7,2,rent,false,02/03/2024,2\nUS,NA,010,3+,own,True,,3\nFR,Low,7,1,own,NA,2024-03-02,4\n";
    let folder =
        Folder::with(format!("country,cover,code,children,home,insured,day,y\n{}", rows.repeat(3)));
    let results = folder.json("fit data.csv --target y");
    let summary = |column: &serde_json::Value| {
        format!("{} {} {}", column["kind"].as_str().unwrap(), column["distinct"], column["missing"])
    };
    let found: Vec<String> =
        results["data"]["predictors"].as_array().unwrap().iter().map(summary).collect();
    let levels =
        ["4 0", "2 3", "3 0", "3 0", "3 0", "2 3"].map(|counts| format!("categorical {counts}"));
    assert_eq!((&found[..6], &*found[6]), (&levels[..], "date 2 3"));
    let notes = folder.stderr("fit data.csv --target y");
    assert!(
        ["\"country\"", "\"007\"", "\"3+\""].iter().all(|part| notes.contains(part)),
        "{notes}"
    );
}

#[test]
fn names_in_options_may_have_another_letter_case() {
    let folder = Folder::with(format!("Loans\n{}", short_credit()));
    let run = |options: &str| {
        let mut results = folder.json(&format!("importance data.csv --trees 9 --target {options}"));
        // The request keeps the names as they were typed.
        results["request"].take();
        results
    };
    assert_eq!(
        run("STATUS --drop debt --categorical TIME --positive Good --group g=age,JOB"),
        run("Status --drop Debt --categorical Time --positive good --group g=Age,Job")
    );
}

#[test]
fn two_spellings_of_a_level_are_named_and_kept_apart() {
    let folder = Folder::with(short_credit().replacen("rent", "Rent.", 1));
    assert_eq!(folder.json(FIT)["data"]["predictors"][1]["distinct"], 7);
    assert!(folder.stderr(FIT).contains("\"Rent.\" and \"rent\""));
}

#[test]
fn a_last_row_of_sums_is_left_out() {
    let rows: String = (1..=10).map(|row| format!("{row},{}\n", row * row)).collect();
    for (last, expected) in [("55,385", 10), ("55,384", 11)] {
        assert_eq!(
            Folder::with(format!("x,y\n{rows}{last}\n")).json("fit data.csv --target y")["data"]["rows"],
            expected
        );
    }
}
