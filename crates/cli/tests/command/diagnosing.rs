//! The diagnosis of the example table, and of tables that leave little to diagnose.

use crate::support::{CREDIT, Folder, short_credit};

fn assert_fits_a_screen(screen: &str) {
    assert!(
        screen.lines().count() <= 50 && screen.lines().all(|line| line.chars().count() <= 100),
        "{screen}"
    );
}

#[test]
fn the_example_has_its_three_findings() {
    let folder = Folder::with(CREDIT);
    let screen = folder.stdout("diagnose data.csv --target Status --json out.json");
    assert_fits_a_screen(&screen);
    assert!(
        screen.contains("USEFUL FOREST")
            && screen.contains("(tied)")
            && screen.contains("not causes")
    );
    let results: serde_json::Value = serde_json::from_str(&folder.read("out.json")).unwrap();
    let findings = results["findings"].as_array().unwrap();
    let expected = [
        ("redundant_group", &["Home", "Assets"][..]),
        ("informative_missing", &["Income"]),
        ("split_bias", &["Price", "Job"]),
    ];
    assert_eq!(findings.len(), expected.len());
    for (finding, (kind, names)) in findings.iter().zip(expected) {
        assert_eq!(finding["kind"], kind);
        assert!(
            names
                .iter()
                .all(|&name| finding["predictors"].as_array().unwrap().contains(&name.into()))
        );
    }
    assert!(results["conclusion"].as_str().unwrap().contains("4,454 rows"));
}

#[test]
fn a_leak_replaces_the_verdict_and_its_command_mends_it() {
    let leaky: String = short_credit()
        .lines()
        .map(|line| {
            format!("{line},{}\n", line.split(',').next().unwrap().replace("Status", "copy"))
        })
        .collect();
    let folder = Folder::with(leaky);
    let screen = folder.stdout("diagnose data.csv --target Status --mtry 5 --seed 3");
    assert!(
        screen.contains("DO NOT TRUST")
            && screen.contains("PROVISIONAL")
            && !screen.contains("relies most")
    );
    let finding =
        &folder.json("diagnose data.csv --target Status --mtry 5 --seed 3")["findings"][0];
    assert_eq!(
        finding["command"],
        "silvics diagnose DATA --target Status --drop copy --mtry 5 --seed 3"
    );
}

#[test]
fn the_stated_command_gives_the_same_result() {
    let folder = Folder::with(short_credit());
    for options in [
        "Status --like ranger --class-weight bad=2 --positive good --loss error,auc --group g=Age,Job --repeats 2",
        "Seniority --exposure Age --cluster Price --categorical Time --no-replace --max-depth 4 --measure conditional",
    ] {
        let first = folder.json(&format!("diagnose data.csv --trees 60 --target {options}"));
        assert_eq!(
            folder.json(
                &first["command"]
                    .as_str()
                    .unwrap()
                    .replace("silvics diagnose DATA", "diagnose data.csv")
            ),
            first
        );
    }
}

#[test]
fn long_names_and_many_findings_still_fit_a_screen() {
    let (header, body) = CREDIT.split_once('\n').unwrap();
    let header = header.replace("\",", &format!("{}\",", "_long".repeat(30))).replacen(
        &"_long".repeat(30),
        "",
        1,
    );
    let body: String =
        body.split_inclusive('\n').take(900).collect::<String>().replace("NA", "-999").repeat(2);
    assert_fits_a_screen(
        &Folder::with(format!("{header}\n{body}"))
            .stdout("diagnose data.csv --target Status --trees 30 --min-leaf 1"),
    );
}

#[test]
fn degenerate_tables_are_diagnosed_without_a_panic() {
    let rows = |count: usize, row: fn(usize) -> String| {
        format!("x,z,y\n{}", (0..count).map(|index| row(index) + "\n").collect::<String>())
    };
    for (data, options) in [
        (rows(2, |row| format!("{row},1,{row}")), ""),
        (rows(3, |row| format!("{row},a,{row}")), "--trees 1"),
        (rows(40, |row| format!("{row},,5")), "--task regression"),
        (rows(40, |row| format!("1,,{}", row % 3)), "--task poisson"),
        (rows(40, |row| format!("{row},{row},c{row}")), "--balance"),
        (
            rows(60, |row| format!("{row},{},{}", row % 2, row * row)),
            "--no-replace --sample-fraction 1",
        ),
        (rows(60, |row| format!("{}e300,{},{}", row % 9, row % 2, row % 9)), "--cluster z"),
        (rows(60, |row| format!("{row},k{row},{}", u8::from(row == 0))), "--drop x --loss auc"),
    ] {
        let folder = Folder::with(data);
        assert_fits_a_screen(
            &folder.stdout(&format!("diagnose data.csv --target y --json a.json {options}")),
        );
        assert_eq!(folder.json("compare a.json a.json")["comparable"], true);
    }
}

#[test]
fn the_command_repeats_what_was_given_and_what_was_tuned() {
    let row = |row: usize| format!("{},k{},{}\n", row % 23, row * row % 101, row % 23 + row % 5);
    let folder = Folder::with(format!("x,code,y\n{}", (0..300).map(row).collect::<String>()));
    for given in ["", "--level-penalty=false", "--min-leaf 3 --level-penalty", "--blank 7 --mtry 2"]
    {
        let first = folder.json(format!("diagnose data.csv --target y --trees 20 {given}").trim());
        let command = first["command"]
            .as_str()
            .unwrap()
            .replace("silvics diagnose DATA", "diagnose data.csv");
        assert_eq!(folder.json(&command), first, "{given}");
    }
}
