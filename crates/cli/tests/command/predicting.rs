//! Saving a forest, and predicting with it.

use crate::support::{CREDIT, Folder, short_credit};

const V1_MODEL: &[u8] = include_bytes!("../../../../tests/fixtures/v1.silvics");

#[test]
fn version_1_files_still_open() {
    let folder = Folder::with(CREDIT.split_inclusive('\n').take(21).collect::<String>());
    folder.write("model", V1_MODEL);
    assert_eq!(
        folder.stdout("predict model data.csv"),
        include_str!("../../../../tests/fixtures/v1-predictions.csv")
    );
    folder.write("old.json", include_str!("../../../../tests/fixtures/v1-result.json"));
    assert_eq!(folder.json("compare old.json old.json")["importance"].as_array().unwrap().len(), 2);
}

#[test]
fn damaged_and_newer_models_are_named_as_such() {
    let folder = Folder::with(short_credit());
    let changed = |place: usize, by: u8| {
        V1_MODEL
            .iter()
            .enumerate()
            .map(|(at, byte)| byte + by * u8::from(at == place))
            .collect::<Vec<u8>>()
    };
    for (bytes, cause) in [
        (V1_MODEL[..200].to_vec(), "cut short"),
        (changed(40, 1), "checksum"),
        (changed(8, 2), "version 3"),
        (CREDIT.into(), "not a silvics model"),
    ] {
        folder.write("model", bytes);
        folder.assert_refused("predict model data.csv", &[cause]);
    }
}

#[test]
fn columns_and_levels_go_by_name() {
    let folder = Folder::with(
        "\u{feff}code,\"a,b\",x,y\r\n1.10,NA,1,low\r\n1.1,EU,2,high\r\n".to_owned()
            + &"1.10,NA,1,low\r\n1.1,EU,2,high\r\n".repeat(9),
    );
    folder.stdout("fit data.csv --target y --categorical code --trees 10 --out model");
    folder.write("new.csv", "id;X;extra;a,b;code\n007;1,0;?;NA;1.10\n=x;2,0;1;EU;1.1\n");
    assert_eq!(
        folder.stdout("predict model new.csv --keep id,code"),
        "id,code,prediction,p_high,p_low\n007,1.10,low,0,1\n'=x,1.1,high,1,0\n"
    );
    folder.write("new.csv", "x,\"a,b\",code\n1,US,1.10\n,US,\n");
    assert!(
        folder
            .stderr("predict model new.csv")
            .contains("\"a,b\" has a level that the forest never saw in 2 rows")
    );
    folder.write("new.csv", "x,cod\n1,2\n");
    folder.assert_refused("predict model new.csv", &["\"code\"", "\"cod\""]);
    folder.write("new.csv", "x,\"a,b\",code\nten,EU,1.1\n");
    folder.assert_refused("predict model new.csv", &["\"x\"", "\"ten\" is not a number"]);
}

#[test]
fn a_few_rows_are_read_as_the_model_knows_their_columns() {
    let rows = "0,5,TRUE,1\n0,9,FALSE,2\n1,?,?,3\n";
    let folder = Folder::with(format!(",x,flag,y\n{}", rows.repeat(20)));
    folder.stdout("fit data.csv --target y --trees 4 --out model");
    for (row, expected) in [("0,05,true", 1), ("1,?,?", 3)] {
        folder.write("new.csv", format!(",x,flag\n{row}\n"));
        assert_eq!(folder.stdout("predict model new.csv"), format!("prediction\n{expected}\n"));
        assert_eq!(folder.stderr("predict model new.csv"), "");
    }
}

#[test]
fn a_blank_in_the_first_row_of_one_column_keeps_its_place() {
    let folder = Folder::with(format!("x,y\n{}", "1,10\n,20\n2,30\n".repeat(20)));
    folder.stdout("fit data.csv --target y --trees 4 --out model");
    folder.write("new.csv", "x\r\n\"\"\r\n1\r\n");
    assert_eq!(folder.stdout("predict model new.csv"), "prediction\n20\n10\n");
}

#[test]
fn counts_scale_with_exposure_and_one_column_is_enough() {
    let folder = Folder::with(format!("x,years,y\n{}", "1,2,6\n2,4,4\n".repeat(2000)));
    folder.stdout("fit data.csv --target y --exposure years --trees 4 --out model");
    folder.write("new.csv", "x,years\n1,10\n2,0.5\n");
    // Rates are shrunk a little towards the overall rate.
    let predicts = |arguments: &str, expected: &[f64]| {
        let output = folder.stdout(arguments);
        let numbers: Vec<f64> = output.lines().skip(1).map(|line| line.parse().unwrap()).collect();
        assert_eq!(numbers.len(), expected.len());
        assert!(numbers.iter().zip(expected).all(|(own, other)| (own / other - 1.0).abs() < 1e-3));
    };
    predicts("predict model new.csv", &[30.0, 0.5]);
    folder.write("new.csv", "x\n1\n\"\"\n2\n");
    folder.assert_refused("predict model new.csv", &["\"years\""]);
    assert_eq!(folder.stdout("predict model new.csv --rate").lines().step_by(2).count(), 2);
    folder.write("new.csv", "x\n1\n2\n");
    predicts("predict model new.csv --rate", &[3.0, 1.0]);
}

#[test]
fn a_file_of_many_parts_keeps_its_order_and_its_line_numbers() {
    let folder = Folder::with(format!("x,y\n{}", "1,10\n2,20\n2,21\n".repeat(9)));
    folder.stdout("fit data.csv --target y --trees 1 --out model");
    let filler = format!("\"{}\n\"", "é".repeat(500));
    let rows: String =
        (0..20_000).map(|row| format!("{row},{filler},{}\r\n", 1 + row % 2)).collect();
    folder.write("new.csv", format!("id,note,x\r\n{rows}"));
    let output = folder.stdout("predict model new.csv --keep id");
    assert!(
        output
            .lines()
            .skip(1)
            .map(|line| line.starts_with(char::is_numeric) && line.ends_with(",10"))
            .eq((0..20_000).map(|row| row % 2 == 0))
    );
    folder.write("new.csv", format!("id,note,x\r\n{rows}0,,3.o\r\n"));
    assert!(folder.stderr("predict model new.csv").contains("data row 20001 (line 40002)"));
}

#[test]
fn inspect_shows_every_column_even_one_at_fault() {
    let folder = Folder::with(
        "day,price,size\n2024-03-01,\"$1,200\",1.5\n2024-03-09,$90,2.5\n2024-03-02,,big\n",
    );
    let table = folder.stdout("inspect data.csv");
    assert!(
        table.contains("2024-03-01 to 2024-03-09")
            && table.contains("90 to 1200")
            && table.contains("categorical"),
        "{table}"
    );
    assert!(folder.stderr("inspect data.csv").contains("\"big\""));
}
