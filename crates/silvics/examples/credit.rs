//! Diagnoses the example table, saves a model and the report, and predicts with the saved model.
//!
//! Run it with `cargo run --release --example credit`.

use std::error::Error;

use silvics::{
    Dataset, Forest, ForestOptions, ImportanceOptions, Loss, Model, ReadingOptions, Roles, Runtime,
};

const CREDIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/credit.csv");

fn main() -> Result<(), Box<dyn Error>> {
    let runtime = Runtime::all_cores()?;
    let reading = ReadingOptions::default();
    let data = Dataset::read(CREDIT, &Roles::target("Status"), &reading, &runtime)?;
    let forest = Forest::fit(&data, &ForestOptions::default(), &runtime)?;

    let results = forest.diagnose(&ImportanceOptions::default(), &runtime)?;
    if let Some(auc) = results.metric(Loss::Auc).and_then(|auc| auc.value) {
        println!("The OOB AUC of {} rows is {auc:.3}.", data.rows());
    }
    for finding in results.findings() {
        println!("{} ({}): {}", finding.kind, finding.severity, finding.message);
    }

    let report_file = std::env::temp_dir().join("credit-report.html");
    std::fs::write(&report_file, results.to_html()?)?;
    println!("The report is in {}.", report_file.display());
    let model_file = std::env::temp_dir().join("credit.silvics");
    forest.model().save(&model_file)?;

    let predictions = Model::load(&model_file)?.predict_file(CREDIT, &reading, &runtime)?;
    let first: Vec<&str> = predictions.labels().take(5).flatten().collect();
    println!("The first applicants are predicted to be {}.", first.join(", "));
    Ok(())
}
