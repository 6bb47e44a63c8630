//! Bad input and impossible options are named, with status 2.

use crate::support::{Folder, short_credit};

#[test]
fn impossible_options_are_named() {
    let folder = Folder::with(short_credit());
    for (options, causes) in [
        ("--trees 0", &["--trees", "from 1"][..]),
        ("--trees -3", &["--trees"]),
        ("--mtry 14", &["--mtry", "13"]),
        ("--min-leaf 0", &["--min-leaf"]),
        ("--min-leaf 301", &["--min-leaf", "300"]),
        ("--min-split 1", &["--min-split"]),
        ("--max-depth 0", &["--max-depth"]),
        ("--sample-fraction nan", &["--sample-fraction"]),
        ("--threads 0", &["--threads"]),
        ("--like xgboost", &["ranger"]),
        ("--task regression", &["Status", "numbers"]),
        ("--positive bda", &["\"bad\""]),
        ("--drop Incme", &["Incme", "\"Income\""]),
        ("--drop Status", &["--drop", "target"]),
        ("--loss mse", &["--loss", "mse"]),
        ("--loss auc --measure permutation_per_tree", &["auc", "per tree"]),
        ("--measure gini", &["impurity"]),
        ("--measure linear_aic --cluster Age", &["--cluster", "linear_aic"]),
        ("--repeats 0", &["--repeats"]),
        ("--threshold 0.5", &["--threshold", "conditional"]),
        ("--group a=Age", &["--group", "two"]),
        ("--group a=Age,Status", &["Status", "not a predictor"]),
        ("--class-weight bad=0", &["--class-weight"]),
        ("--class-weight bda=2", &["\"bad\""]),
        ("--weight Income", &["Income", "data row 30", "blank"]),
        ("--weight Age --cluster Age", &["--cluster", "weight"]),
        ("--exposure Time --task classification", &["--exposure", "poisson"]),
    ] {
        folder.assert_refused(&format!("importance data.csv --target Status {options}"), causes);
    }
    for option in ["--balance", "--positive 1", "--class-weight 1=2", "--per-class"] {
        let name = option.split(' ').next().unwrap();
        folder.assert_refused(
            &format!("importance data.csv --target Price {option}"),
            &[name, "classes"],
        );
    }
    folder.assert_refused(
        "importance data.csv --target Debt --loss gamma_deviance",
        &["gamma_deviance", "positive"],
    );
    folder.assert_refused("sweep --correlations 0,1.5", &["--correlations"]);
}

#[test]
fn faults_in_a_file_are_named_with_their_place() {
    for (data, causes) in [
        ("", &["no table"][..]),
        ("x,y\n", &["no rows"]),
        ("age,yy\n1,2\n3,4\n", &["\"y\"", "\"yy\""]),
        ("y\n1\n2\n3\n", &["no column is left"]),
        ("x,y\n1,a\n2,a\n", &["one class", "\"a\""]),
        ("x,y\n1,\n2,NA\n", &["0 usable rows"]),
        ("x,x,y\n1,2,3\n4,5,6\n", &["\"x\"", "twice"]),
        ("x,z,y\n1,2,3\n\n4,5\n6,7,8\n", &["line 4", "2 fields", "3"]),
        ("x,z,y\r\n1,2,3\r\n4,5,6,7\r\n6,7,8\r\n", &["line 3", "4 fields"]),
        ("y,x\n1,a\n2,\"b\n3,c\n", &["line 3", "quote"]),
        ("x,y\n1,1\n-Inf,2\n3,3\n", &["\"x\"", "data row 2", "infinite"]),
        ("x,y\n1.5,1\n2.5,2\n\n3.o,3\n4,4\n", &["\"x\"", "data row 3 (line 5)", "\"3.o\""]),
        ("x,y\n1,1\n2,1e300\n3,3\n", &["data row 2", "too large"]),
        ("x;y\n1.234;1\n2.345;2\n3;3\n", &["\"1.234\"", "--decimal"]),
        ("x,y\n01/02/2024,1\n03/04/2024,2\n", &["\"01/02/2024\"", "--date-order"]),
        ("x,y\n5%,1\n6,2\n7%,3\n", &["\"6\"", "%"]),
    ] {
        Folder::with(data).assert_refused("fit data.csv --target y", causes);
    }
    Folder::with(b"x,y\n1,a\n2,caf\xe9\n")
        .assert_refused("fit data.csv --target y", &["line 3", "--encoding"]);
    Folder::with("").assert_refused("fit other.csv --target y", &["other.csv"]);
}
