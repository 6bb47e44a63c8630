//! Tables from files.

use std::path::Path;
use std::str::FromStr;

use silvics_forest::{Input, InputKind};
use silvics_ingest::{Note, ReadOptions, Reading};

use crate::dataset::SourceFile;
use crate::{
    Dataset, Error, Model, Predictions, ReadingOptions, Result, Roles, Runtime, Table, Task,
    storage,
};

/// A table as it was read from a file, before it is prepared for fitting.
///
/// [`Dataset::read`] does both steps at once. This type lets you look at the table in between.
#[derive(Clone, Debug)]
pub struct TableFile {
    table: Table,
    source: SourceFile,
    roles: Roles,
    options: ReadingOptions,
}

impl TableFile {
    /// Reads CSV or a relative of it, which may be gzipped, or xlsx or Parquet. The path `-` means
    /// standard input.
    ///
    /// The format and the kind of each column are found from the contents, and whatever stays
    /// ambiguous is an error that names the option that settles it. The `roles` help: the target's
    /// name tells the header from a title, and the codes in a categorical column stay as written.
    pub fn read(
        path: impl AsRef<Path>,
        roles: &Roles,
        options: &ReadingOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        let path = path.as_ref();
        let mut reading = read(path, &options_for_fitting(roles, options)?, runtime)?;
        // Spellings need no note once the user has ruled on them, and a target's get an error.
        let is_settled = |column: &str| roles.merge_spellings.is_some() || column == roles.target;
        reading
            .notes
            .retain(|note| !matches!(note, Note::Spellings { column, .. } if is_settled(column)));
        Ok(Self {
            source: SourceFile { name: storage::file_name(path), notes: notes_of(&reading) },
            table: reading.table,
            roles: roles.clone(),
            options: options.clone(),
        })
    }

    /// Returns every column of the file.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Returns a sentence for each thing that the reader inferred from the file's contents, such as
    /// that the last row holds totals.
    pub fn notes(&self) -> &[String] {
        &self.source.notes
    }

    /// Prepares the table for fitting, with the roles that it was read for.
    pub fn into_dataset(self, runtime: &Runtime) -> Result<Dataset> {
        let mut data = Dataset::new(&self.table, &self.roles, runtime)?;
        data.request.reading = self.options;
        data.file = Some(self.source);
        Ok(data)
    }
}

impl Dataset {
    /// Reads a file as [`TableFile::read`] does, and prepares it for fitting. The reader's notes
    /// become the data set's [`warnings`](Self::warnings).
    pub fn read(
        path: impl AsRef<Path>,
        roles: &Roles,
        options: &ReadingOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        TableFile::read(path, roles, options, runtime)?.into_dataset(runtime)
    }

    /// Reads a test table for [`with_test`](Self::with_test), with the options that this data was
    /// read with and each column as the kind that it has here. The reader's notes come with it.
    pub fn read_test(
        &self,
        path: impl AsRef<Path>,
        runtime: &Runtime,
    ) -> Result<(Table, Vec<String>)> {
        let roles = self.prepared.roles();
        let target = self.prepared.target();
        let mut known = Input::all(&self.prepared);
        let mut needed: Vec<String> = known.iter().map(|input| input.name.clone()).collect();
        needed.push(roles.target.clone());
        needed.extend(
            [&roles.weight, &roles.exposure, &roles.cluster].into_iter().flatten().cloned(),
        );
        if target.task.has_classes() {
            known.push(Input {
                name: target.name.clone(),
                kind: InputKind::Levels(target.classes.clone()),
            });
        }
        let options = ReadOptions {
            only: Some(needed),
            known,
            ..options_for_fitting(roles, &self.request.reading)?
        };
        let reading = read(path.as_ref(), &options, runtime).map_err(Error::in_test_table)?;
        let notes = notes_of(&reading).into_iter().map(|note| format!("in the test table, {note}"));
        Ok((reading.table, notes.collect()))
    }
}

impl Model {
    /// Predicts each row of a file, reading each predictor as the kind that it had in training.
    pub fn predict_file(
        &self,
        path: impl AsRef<Path>,
        options: &ReadingOptions,
        runtime: &Runtime,
    ) -> Result<Predictions> {
        let reading = read(path.as_ref(), &options_for_predicting(self, options)?, runtime)?;
        let mut predictions = self.predict(&reading.table, runtime)?;
        predictions.warnings.extend(notes_of(&reading));
        Ok(predictions)
    }
}

pub fn read(path: &Path, options: &ReadOptions, runtime: &Runtime) -> Result<Reading> {
    silvics_ingest::read(path, options, &runtime.0).map_err(library_error)
}

pub fn notes_of(reading: &Reading) -> Vec<String> {
    reading.notes.iter().map(ToString::to_string).collect()
}

/// Converts the reader's error to the library's. An error of the engine that passed through the
/// reader keeps its own variant.
pub fn library_error(error: silvics_ingest::Error) -> Error {
    match error {
        silvics_ingest::Error::Table(error) => error,
        silvics_ingest::Error::Unreadable { path, cause } => {
            Error::Io { action: format!("read {path:?}"), cause }
        }
        fault => Error::File(fault.to_string()),
    }
}

/// Checks the user's options, and translates them for the reader.
pub fn reader_options(given: &ReadingOptions) -> Result<ReadOptions> {
    if given.header_line == Some(0) {
        return Err(Error::option("header_line", "is counted from 1"));
    }
    Ok(ReadOptions {
        separator: given.separator.map(separator_byte).transpose()?,
        encoding: given.encoding.clone(),
        decimal: parse_choice("decimal", given.decimal.as_deref(), "point or comma")?,
        date_order: parse_choice("date_order", given.date_order.as_deref(), "dmy or mdy")?,
        header_line: given.header_line,
        blanks: given.blank.clone(),
        sheet: given.sheet.clone(),
        ..ReadOptions::default()
    })
}

fn separator_byte(separator: char) -> Result<u8> {
    if separator.is_ascii() && !matches!(separator, '"' | '\r' | '\n') {
        Ok(separator as u8)
    } else {
        Err(Error::option("separator", "must be an ASCII character, but no quote or line break"))
    }
}

fn parse_choice<T: FromStr>(
    option: &'static str,
    given: Option<&str>,
    choices: &str,
) -> Result<Option<T>> {
    let refusal = |text| Error::option(option, format!("must be {choices}, not {text:?}"));
    given.map(|text| text.parse().map_err(|_| refusal(text))).transpose()
}

fn options_for_fitting(roles: &Roles, given: &ReadingOptions) -> Result<ReadOptions> {
    // A time or a coordinate is needed even if it is no predictor.
    let is_measured = |name: &String| {
        roles.time.iter().chain(&roles.coords).any(|own| own.eq_ignore_ascii_case(name))
    };
    let mut categorical = roles.categorical.clone();
    categorical.extend(roles.cluster.clone());
    if roles.task.is_some_and(Task::has_classes) {
        categorical.push(roles.target.clone());
    }
    Ok(ReadOptions {
        expected: Some(roles.target.clone()),
        categorical,
        unused: roles.drop.iter().filter(|name| !is_measured(name)).cloned().collect(),
        ..reader_options(given)?
    })
}

pub fn options_for_predicting(model: &Model, given: &ReadingOptions) -> Result<ReadOptions> {
    Ok(ReadOptions {
        expected: model.predictors().next().map(String::from),
        only: Some(model.predictors().chain(model.exposure()).map(String::from).collect()),
        known: model.0.inputs.clone(),
        ..reader_options(given)?
    })
}
