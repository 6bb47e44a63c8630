//! Tables as CSV, with every digit of each number. A missing number is an empty cell.

use silvics_diagnose::{Column, Results, RowPredictions, Sweep, Values};

use crate::names::label;
use crate::safe;

/// A CSV file that is being written to memory.
pub struct Sheet {
    writer: csv::Writer<Vec<u8>>,
    /// Whether users' text is left as it is, even where a spreadsheet would run it.
    raw: bool,
}

impl Sheet {
    /// Starts an empty file. With `raw`, text that looks like a formula is not disarmed.
    pub fn new(raw: bool) -> Self {
        Self { writer: csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()), raw }
    }

    fn field(&mut self, text: &str) -> &mut Self {
        self.writer.write_field(text).expect("writing to memory cannot fail");
        self
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        if self.raw { self.field(text) } else { self.field(&safe::cell(text)) }
    }

    pub(crate) fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        texts.into_iter().fold(self, |sheet, text| sheet.text(text.as_ref()))
    }

    pub(crate) fn number(&mut self, number: impl Into<Option<f64>>) -> &mut Self {
        match number.into().filter(|number| number.is_finite()) {
            Some(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                self.field(&format!("{number}"))
            }
            Some(number) => self.field(&format!("{number:?}")),
            None => self.field(""),
        }
    }

    fn numbers(&mut self, numbers: impl Iterator<Item = f64>) -> &mut Self {
        numbers.fold(self, |sheet, number| sheet.number(number))
    }

    fn whole(&mut self, number: impl Into<Option<usize>>) -> &mut Self {
        self.number(number.into().map(|number| number as f64))
    }

    pub(crate) fn end_row(&mut self) {
        self.writer.write_record(None::<&[u8]>).expect("writing to memory cannot fail");
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.writer.into_inner().expect("writing to memory cannot fail")
    }
}

/// Writes a row for each measure, loss and predictor or group.
pub fn importance(results: &Results, mut sheet: Sheet) -> Vec<u8> {
    let by_class = results
        .importance
        .iter()
        .flat_map(|entry| &entry.values)
        .any(|value| !value.by_class.is_empty());
    let classes = if by_class { &results.oob.classes[..] } else { &[] };
    sheet.texts([
        "measure",
        "loss",
        "predictor",
        "value",
        "se",
        "mc_se",
        "z",
        "share",
        "rank",
        "rank_best",
        "rank_worst",
    ]);
    sheet.texts(classes.iter().map(|class| format!("class_{}", class.label))).end_row();
    for entry in &results.importance {
        let loss = entry.loss.map(|loss| loss.to_string()).unwrap_or_default();
        for value in &entry.values {
            sheet.texts([&entry.measure.to_string(), &loss, &label(value)]);
            sheet
                .number(value.value)
                .number(value.se)
                .number(value.mc_se)
                .number(value.z)
                .number(value.share);
            let (best, worst) = value.rank_range.unzip();
            sheet.whole(value.rank).whole(best).whole(worst);
            for class in 0..classes.len() {
                sheet.number(value.by_class.get(class).copied().flatten());
            }
            sheet.end_row();
        }
    }
    sheet.finish()
}

/// Writes a row for each data row, measure and loss, with a column for each predictor or group.
/// `source_rows` are the places in the table of the rows that were used.
pub fn importance_by_row(results: &Results, source_rows: &[u32], mut sheet: Sheet) -> Vec<u8> {
    let names = results.importance.first().into_iter().flat_map(|entry| &entry.values).map(label);
    sheet.texts(["row", "measure", "loss"]).texts(names).end_row();
    for entry in results
        .importance
        .iter()
        .filter(|entry| entry.values.iter().any(|value| !value.by_row.is_empty()))
    {
        let loss = entry.loss.map(|loss| loss.to_string()).unwrap_or_default();
        for (place, &row) in source_rows.iter().enumerate() {
            sheet.whole(row as usize + 1).texts([&entry.measure.to_string(), &loss]);
            sheet
                .numbers(
                    entry
                        .values
                        .iter()
                        .map(|value| value.by_row.get(place).copied().unwrap_or(f64::NAN)),
                )
                .end_row();
        }
    }
    sheet.finish()
}

/// Writes a row for every row of the table, so that the two line up. A row without a prediction has
/// empty cells.
pub fn oob_predictions(oob: &RowPredictions, sheet: Sheet) -> Vec<u8> {
    let rows = Column::numbers("row", (1..=oob.trees.len()).map(|row| row as f64).collect());
    let trees = Column::numbers("trees", oob.trees.iter().map(|&trees| trees.into()).collect());
    predictions(oob, &[rows, trees], true, sheet)
}

/// Writes the `leading` columns and then the predictions. When a table is predicted in parts, only
/// the first part has a `heading`.
pub fn predictions(
    all: &RowPredictions,
    leading: &[Column],
    heading: bool,
    mut sheet: Sheet,
) -> Vec<u8> {
    if heading {
        sheet.texts(leading.iter().map(|column| &column.name)).text("prediction");
        sheet.texts(all.classes.iter().map(|label| format!("p_{label}"))).end_row();
    }
    for (row, &prediction) in all.predictions.iter().enumerate() {
        for column in leading {
            match &column.values {
                Values::Numbers(values) | Values::Dates(values) => sheet.number(values[row]),
                Values::Levels { levels, codes } => {
                    sheet.text(codes[row].checked_sub(1).map_or("", |code| &levels[code as usize]))
                }
            };
        }
        if all.classes.is_empty() || prediction.is_nan() {
            sheet.number(prediction);
        } else {
            sheet.text(&all.classes[prediction as usize]);
        }
        let shares = &all.probabilities[row * all.classes.len()..][..all.classes.len()];
        sheet.numbers(shares.iter().copied()).end_row();
    }
    sheet.finish()
}

/// Writes a row for each correlation, measure and predictor of a sweep.
pub fn sweep(sweep: &Sweep) -> Vec<u8> {
    let mut sheet = Sheet::new(false);
    sheet.texts(["correlation", "measure", "predictor", "mean", "sd", "datasets"]).end_row();
    for row in &sweep.rows {
        sheet.number(row.correlation).texts([&row.measure.to_string(), &row.predictor]);
        sheet.number(row.mean).number(row.sd).whole(row.datasets).end_row();
    }
    sheet.finish()
}
