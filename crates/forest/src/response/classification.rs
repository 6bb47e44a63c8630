//! A label, predicted by each class's probability and split by Gini impurity.

use super::{Criterion, LeafRule, Response, TreeDefaults};
use crate::dataset::{MAX_MAGNITUDE, TargetColumn};
use crate::names::nearest;
use crate::{Error, Like, NameIndex, Predictor, Result, Roles, Scale, Target};

pub struct Classification;

impl Response for Classification {
    fn file_code(&self) -> u8 {
        0
    }

    fn has_classes(&self) -> bool {
        true
    }

    fn takes_exposure(&self) -> bool {
        false
    }

    fn read(&self, column: &TargetColumn<'_>, target: &mut Target) -> Result<()> {
        let ranked = Predictor::new(column.column, column.rows).into_levels();
        target.values = ranked.ranks().iter().map(|&rank| f64::from(rank - 1)).collect();
        if let Scale::Levels(classes) = ranked.scale {
            target.classes = classes;
        }
        check_class_count(target)?;
        target.positive = event_class(target, column.roles)?;
        apply_class_weights(target, column.roles)
    }

    fn criterion(&self) -> Criterion {
        Criterion::Gini
    }

    fn leaf(&self) -> LeafRule {
        LeafRule::ClassShares
    }

    fn defaults(&self, like: Option<Like>, predictors: usize) -> TreeDefaults {
        let min_split = match like {
            // This is ranger's probability forest, since silvics always averages class shares.
            Some(Like::Ranger) => 11,
            None | Some(Like::RandomForest | Like::Sklearn) => 2,
        };
        TreeDefaults { mtry: predictors.isqrt(), min_split }
    }
}

fn check_class_count(target: &Target) -> Result<()> {
    let problem = match &target.classes[..] {
        [only] => format!("has one class only, {only:?}, so there is nothing to predict"),
        classes if classes.len() > Target::MAX_CLASSES => {
            format!("has {} classes; the limit is {}", classes.len(), Target::MAX_CLASSES)
        }
        _ => return Ok(()),
    };
    Err(Error::column(&target.name, problem))
}

/// The class that the user named, or else the rarest.
fn event_class(target: &Target, roles: &Roles) -> Result<usize> {
    if let Some(label) = &roles.positive {
        return find_class(target, label);
    }
    // Of equally rare classes the last wins, which makes "yes", "true" and 1 the event.
    let sizes = target.class_sizes();
    Ok((0..sizes.len()).rev().min_by_key(|&class| sizes[class]).unwrap_or(0))
}

fn apply_class_weights(target: &mut Target, roles: &Roles) -> Result<()> {
    let mut factors = vec![1.0; target.classes.len()];
    for (label, &factor) in &roles.class_weight {
        if !(1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&factor) {
            let problem = format!("must be a positive number, not {factor} for {label:?}");
            return Err(Error::option("class_weight", problem));
        }
        factors[find_class(target, label)?] = factor;
    }
    let weight = |row| target.weight(row) * factors[target.class(row)];
    target.weights = Some((0..target.rows()).map(weight).collect());
    Ok(())
}

fn find_class(target: &Target, label: &str) -> Result<usize> {
    let labels = || target.classes.iter().map(String::as_str);
    // "1.0" names the class 1, however the file spelt it.
    let respelt = label.parse::<f64>().ok().map(|number| number.to_string());
    let position = |wanted: &str| labels().position(|known| known == wanted);
    let found = position(label).or_else(|| position(&respelt?));
    found.or_else(|| NameIndex::new(labels()).get(label)).ok_or_else(|| Error::UnknownClass {
        target: target.name.clone(),
        label: label.to_owned(),
        nearest: nearest(label, labels()),
    })
}
