//! What `inspect` shows of a table, before any column has a role.

use silvics_forest::{Predictor, Result, Runtime, Stage, Table};

use crate::{Kind, PredictorSummary};

/// One column of a table, as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSummary {
    pub name: String,
    pub kind: Kind,
    pub distinct: usize,
    pub missing: usize,
    pub range: Option<(f64, f64)>,
    pub commonest: Vec<String>,
}

impl ColumnSummary {
    /// Describes each column of `table`. The `categorical` ones are read as levels, whatever they
    /// hold.
    pub fn all(table: &Table, categorical: &[String], runtime: &Runtime) -> Result<Vec<Self>> {
        let names = table.names();
        let declared =
            categorical.iter().map(|name| names.find(name)).collect::<Result<Vec<_>>>()?;
        let rows: Vec<u32> = (0..table.rows() as u32).collect();
        runtime.map(Stage::Ranking, table.columns().len(), |index| {
            let column = Predictor::new(&table.columns()[index], &rows);
            let column = if declared.contains(&index) { column.into_levels() } else { column };
            let mut levels: Vec<_> = column
                .levels()
                .unwrap_or_default()
                .iter()
                .zip(column.frequencies().split_off(1))
                .collect();
            levels.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
            Self {
                name: column.name.clone(),
                kind: PredictorSummary::kind_of(&column),
                distinct: column.distinct(),
                missing: column.missing,
                range: column.values().and_then(|values| Some((*values.first()?, *values.last()?))),
                commonest: levels.iter().take(6).map(|&(level, _)| level.clone()).collect(),
            }
        })
    }
}
