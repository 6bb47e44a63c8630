//! Opening a forest that a user stored with its data, as a pickle or an RDS file does.
//!
//! The trees come from the stored model, and are never grown again. The bags come from the stored
//! seed and sampling settings, so what a scheme draws for those must never change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::forest::Origin;
use crate::grow::Grower;
use crate::{
    Bag, Dataset, Error, Forest, ForestSpec, Input, Model, Options, Result, Runtime, Settings,
    Stage, Tuning,
};

const RECORD_FORMAT: u32 = 1;
/// The settings of a forest without a record are judged on this many of its trees.
const TREES_COMPARED: usize = 16;

/// What a forest holds besides its data and its model. It is JSON, so that settings can be added.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    settings: Settings,
    tuning: Tuning,
}

impl Record {
    fn read(bytes: &[u8]) -> Result<Self> {
        let record = serde_json::from_slice::<Self>(bytes).ok();
        record.filter(|record| record.format == RECORD_FORMAT).ok_or_else(|| {
            Error::Model("the stored settings cannot be read; a newer silvics may read them".into())
        })
    }
}

impl Forest {
    /// The bytes to store beside the data and the model, for [`Self::restore`].
    pub fn record(&self) -> Vec<u8> {
        let record = Record {
            format: RECORD_FORMAT,
            settings: self.settings().clone(),
            tuning: self.tuning().clone(),
        };
        serde_json::to_vec(&record).expect("settings hold no map")
    }

    /// Puts a stored forest together again. The first pickle and RDS layouts have no `record`, and
    /// hold only the `options` that the forest was fitted with.
    pub fn restore(
        data: Dataset,
        model: &Model,
        options: &Options,
        record: Option<&[u8]>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Some(record) = record else {
            return Self::restore_unrecorded(
                as_first_released(&data, runtime),
                model,
                options,
                runtime,
            );
        };
        let Record { settings, tuning, .. } = Record::read(record)?;
        Ok(retrace(data, model, settings, runtime)?.forest.chosen_by(tuning))
    }

    /// Restores a forest whose tuned settings were not stored. Its leaf size is read from its
    /// leaves. Of the values of mtry and the level penalty that tuning could have chosen, it is
    /// given those that best grow its first trees again. Only refits depend on these settings.
    fn restore_unrecorded(
        data: Dataset,
        model: &Model,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let given =
            Options { trees: Some(model.tree_count()), ..options.clone() }.resolve(&data)?;
        let Retraced { forest, smallest_leaf } = retrace(data, model, given.clone(), runtime)?;
        if !options.tunes() {
            return Ok(forest);
        }
        let data = forest.data();
        let mut best = (0, Settings { min_leaf: smallest_leaf.min(data.rows()), ..given.clone() });
        let doublings = if options.mtry.is_none() { &[1, 2, 4][..] } else { &[1] };
        for times in doublings {
            for level_penalty in [given.level_penalty, options.level_penalty.unwrap_or(true)] {
                let mtry = (times * given.mtry).min(data.predictors().len());
                let trees = given.trees.min(TREES_COMPARED);
                let settings = Settings { mtry, level_penalty, ..best.1.clone() };
                let regrown =
                    Self::grow(data.clone(), Settings { trees, ..settings.clone() }, &[], runtime)?;
                let shared = (0..trees)
                    .map(|tree| regrown.tree(tree).shared_splits(forest.tree(tree)))
                    .sum();
                if shared > best.0 {
                    best = (shared, settings);
                }
            }
        }
        Ok(forest.described_by(best.1))
    }
}

/// Returns the data as version 0.1 saw it. That version drew predictors by their places, and took
/// the rarest class for the event unless it was told another.
fn as_first_released(data: &Dataset, runtime: &Runtime) -> Dataset {
    let mut target = data.target().clone();
    if data.roles().positive.is_none() {
        target.positive = target.rarest_class();
    }
    data.unsorted(runtime).with_target(target)
}

struct Retraced {
    forest: Forest,
    /// The fewest copies of rows in any leaf.
    smallest_leaf: usize,
}

/// Sends each bag down its stored tree.
fn retrace(
    data: Dataset,
    model: &Model,
    settings: Settings,
    runtime: &Runtime,
) -> Result<Retraced> {
    settings.check(&data)?;
    let predictor_of =
        match_predictors(&data, model).filter(|_| settings.trees == model.tree_count());
    let predictor_of = predictor_of.ok_or_else(mismatch)?;
    let spec = ForestSpec::new(settings);
    let retrace_one = |(grower, bag): &mut (Grower<'_>, Bag), index: usize| {
        let mut smallest_leaf = usize::MAX;
        data.scheme().fill(bag, spec.draw(&data, index));
        grower.retrace(model.tree(index), &predictor_of, bag, |rows| {
            smallest_leaf = smallest_leaf.min(rows.count);
        });
        (grower.copy_of_tree(), smallest_leaf)
    };
    let mut trees = Vec::new();
    let mut smallest_leaf = usize::MAX;
    let scratch = || (spec.grower(&data, runtime), Bag::default());
    runtime.fold(
        Stage::Scoring,
        model.tree_count(),
        scratch,
        retrace_one,
        |(tree, smallest)| {
            trees.push(Arc::new(tree));
            smallest_leaf = smallest_leaf.min(smallest);
        },
    )?;
    // Every leaf was made from some rows of its own bag.
    if smallest_leaf == 0 {
        return Err(mismatch());
    }
    let forest = Forest::of_trees(
        data,
        spec.settings,
        trees,
        Origin::Restored,
        model.correction.clone(),
        runtime,
    )?;
    Ok(Retraced { forest, smallest_leaf })
}

/// The data's predictor for each of those that the model's trees test, if the two describe one
/// table.
fn match_predictors(data: &Dataset, model: &Model) -> Option<Vec<usize>> {
    let target = data.target();
    let same = target.task == model.task
        && target.classes == model.classes
        && Input::all(data) == model.inputs;
    same.then(|| model.input_of.iter().map(|&input| data.table_order()[input]).collect())
}

fn mismatch() -> Error {
    Error::Model("the stored trees were not grown on the stored data".into())
}
