//! Where results go, and what they may not do there.

use std::process::Stdio;

use crate::support::{Folder, short_credit};

const JOB: &str = "data.csv --target Status --trees 20";

#[test]
fn the_version_is_printed() {
    assert_eq!(
        Folder::with("").stdout("--version"),
        format!("silvics {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn a_file_and_standard_output_get_the_same_bytes() {
    let folder = Folder::with(short_credit());
    let screen = folder.stdout(&format!("importance {JOB} --json a.json --csv a.csv"));
    assert!(screen.contains("Brier score"));
    assert_eq!(folder.stdout(&format!("importance {JOB} --json -")), folder.read("a.json"));
    assert_eq!(folder.stdout(&format!("importance {JOB} --csv -")), folder.read("a.csv"));
    assert!(!folder.read("a.json").contains("data.csv"));
}

#[test]
fn no_output_replaces_the_input_or_another_output() {
    let folder = Folder::with(short_credit());
    std::fs::hard_link(folder.path("data.csv"), folder.path("link.csv")).unwrap();
    for output in ["--json data.csv", "--csv ./data.csv", "--oob link.csv"] {
        folder.assert_refused(&format!("importance {JOB} {output}"), &["overwrite"]);
    }
    folder.assert_refused(&format!("importance {JOB} --json - --csv -"), &["both"]);
    folder.assert_refused(&format!("importance {JOB} --json a --csv ./a"), &["both"]);
    folder.assert_refused(&format!("importance {JOB} --json nowhere/a"), &["--json", "nowhere"]);
    assert_eq!(folder.read("data.csv"), short_credit());
}

#[test]
fn users_text_stays_text() {
    let folder = Folder::with(
        short_credit().replacen("Age", "=cmd|\x1b[2J\u{9b}", 1).replace("good", "@good"),
    );
    for arguments in [
        "importance --csv -",
        "importance --json -",
        "importance",
        "diagnose",
        "fit --oob -",
        "importance --per-row -",
    ] {
        let output = folder.stdout(&format!("{arguments} {JOB}"));
        assert!(
            !output.contains(['\x1b', '\u{9b}'])
                && !output.contains(",=")
                && !output.contains(",@"),
            "{arguments}"
        );
    }
    assert!(folder.stdout(&format!("fit {JOB} --oob - --raw")).contains(",@good,"));
    assert!(!folder.stderr("fit data.csv --target =cmd").contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with(short_credit());
    let mut child = folder
        .command(&format!("importance {JOB} --per-row -"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn oob_predictions_line_up_with_the_table_and_give_its_loss() {
    let data = short_credit().replacen("\"good\"", "", 1);
    let folder = Folder::with(&data);
    let results = folder.json("fit data.csv --target Status --trees 4 --oob oob.csv");
    let (mut scored, mut brier) = (0, 0.0);
    for (row, predicted) in data.lines().zip(folder.read("oob.csv").lines()).skip(1) {
        if let Ok(bad) = predicted.split(',').nth(3).unwrap().parse::<f64>() {
            scored += 1;
            brier += (bad - f64::from(row.starts_with("\"bad\""))).powi(2);
        }
    }
    assert!(folder.read("oob.csv").starts_with("row,trees,prediction,p_bad,p_good\n1,0,,,\n"));
    assert_eq!(
        (&results["data"]["rows_used"], &results["oob"]["rows_never_oob"]),
        (&299.into(), &(299 - scored).into())
    );
    assert!(
        (results["performance"]["brier"]["value"].as_f64().unwrap() - brier / f64::from(scored))
            .abs()
            < 1e-12
    );
}

#[test]
fn the_sweep_writes_a_row_for_each_correlation_measure_and_predictor() {
    let table = Folder::with("")
        .stdout("sweep --correlations -0.5,0.9 --rows 100 --datasets 2 --trees 10 --csv -");
    assert!(table.starts_with("correlation,measure,predictor,mean,sd,datasets\n-0.5,impurity,x1,"));
    assert_eq!((table.lines().count(), table.matches(",x1+x2,").count()), (1 + 2 * 6 * 4, 2 * 6));
}
