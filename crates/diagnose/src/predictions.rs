//! From the mean of a row's leaves to its prediction.

use silvics_forest::{Forest, Model, Oob, Result, Runtime, Table, Target, amounts};

/// How leaf means become probabilities, and probabilities a class.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// Each class's rows, where classes were drawn equally and must be weighted back.
    priors: Option<Vec<f64>>,
    /// Breaks ties, so that the choice does not depend on how the classes are spelt.
    commonest: usize,
}

impl Link {
    pub fn new(class_sizes: &[usize], balanced: bool) -> Self {
        let commonest = (0..class_sizes.len()).rev().max_by_key(|&class| class_sizes[class]);
        Self {
            priors: balanced.then(|| class_sizes.iter().map(|&size| size as f64).collect()),
            commonest: commonest.unwrap_or(0),
        }
    }

    pub fn of(forest: &Forest) -> Self {
        Self::new(&forest.data().target().class_sizes(), forest.settings().balance)
    }

    #[inline(always)]
    pub(crate) fn apply(&self, outputs: &mut [f64]) {
        match (self.priors.as_deref(), outputs) {
            (None, _) => {}
            (Some(&[first, second]), [share]) => {
                *share = *share * second / (*share * second + (1.0 - *share) * first);
            }
            (Some(priors), shares) => {
                shares.iter_mut().zip(priors).for_each(|(share, prior)| *share *= prior);
                let total: f64 = shares.iter().sum();
                shares.iter_mut().for_each(|share| *share /= total);
            }
        }
    }

    /// The most probable class.
    #[inline(always)]
    pub(crate) fn class(&self, prediction: &[f64]) -> usize {
        if let [share] = *prediction {
            return usize::from((share > 0.5) | ((share == 0.5) & (self.commonest == 1)));
        }
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let (groups, rest) = prediction.as_chunks::<4>();
        let lanes = groups.iter().fold([f64::NEG_INFINITY; 4], |best, group| {
            std::array::from_fn(|lane| larger(best[lane], group[lane]))
        });
        let best = rest.iter().copied().chain(lanes).fold(f64::NEG_INFINITY, larger);
        match prediction[self.commonest] == best {
            true => self.commonest,
            false => prediction.iter().position(|&share| share == best).unwrap_or(self.commonest),
        }
    }
}

/// The probability of `class`. Two classes are stored as the probability of the second.
#[inline(always)]
pub fn probability(prediction: &[f64], class: usize) -> f64 {
    match *prediction {
        [share] => std::hint::select_unpredictable(class == 1, share, 1.0 - share),
        _ => prediction[class],
    }
}

/// A prediction for each row: a number, a rate or class probabilities. NaN where a row has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    pub outputs: usize,
    pub values: Vec<f64>,
}

impl Predictions {
    pub fn of(forest: &Forest) -> Self {
        Self::from_oob(forest.oob(), forest.data().target(), &Link::of(forest))
    }

    pub(crate) fn from_oob(oob: &Oob, target: &Target, link: &Link) -> Self {
        let outputs = target.outputs();
        let mut values = vec![0.0; target.values.len() * outputs];
        for (row, prediction) in values.chunks_exact_mut(outputs).enumerate() {
            let votes = f64::from(oob.votes(row));
            prediction.iter_mut().zip(oob.sum(row)).for_each(|(mean, sum)| *mean = sum / votes);
            link.apply(prediction);
        }
        Self { outputs, values }
    }

    pub(crate) fn rows(&self) -> usize {
        self.values.len() / self.outputs
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.outputs..][..self.outputs]
    }

    #[inline(always)]
    pub(crate) fn has(&self, row: usize) -> bool {
        !self.values[row * self.outputs].is_nan()
    }

    /// The probabilities as they would be if classes with these `shares` were equally common.
    pub(crate) fn against_base_rates(&self, shares: &[f64]) -> Self {
        let link =
            Link { priors: Some(shares.iter().map(|share| 1.0 / share).collect()), commonest: 0 };
        let mut relative = self.clone();
        relative
            .values
            .chunks_exact_mut(self.outputs)
            .for_each(|prediction| link.apply(prediction));
        relative
    }

    pub(crate) fn probability(&self, row: usize, class: usize) -> f64 {
        probability(self.row(row), class)
    }
}

/// Predictions as a user takes them away, for every row of the table. NaN where a row has none.
#[derive(Clone, Debug, PartialEq)]
pub struct RowPredictions {
    pub classes: Vec<String>,
    /// A number, an expected count, or the index of a class.
    pub predictions: Vec<f64>,
    /// Row after row, one for each class.
    pub probabilities: Vec<f64>,
    /// The trees behind each OOB prediction.
    pub trees: Vec<u32>,
}

impl RowPredictions {
    fn blank(classes: &[String], rows: usize) -> Self {
        let (predictions, probabilities) =
            (vec![f64::NAN; rows], vec![f64::NAN; rows * classes.len()]);
        Self { classes: classes.to_vec(), predictions, probabilities, trees: Vec::new() }
    }

    fn set(&mut self, row: usize, prediction: &[f64], exposure: f64, link: &Link) {
        let classes = self.classes.len();
        self.predictions[row] =
            if classes == 0 { prediction[0] * exposure } else { link.class(prediction) as f64 };
        (0..classes).for_each(|class| {
            self.probabilities[row * classes + class] = probability(prediction, class)
        });
    }

    pub fn out_of_bag(forest: &Forest) -> Self {
        let (data, link, oob) = (forest.data(), Link::of(forest), Predictions::of(forest));
        let mut all = Self {
            trees: vec![0; data.table_rows()],
            ..Self::blank(&data.target().classes, data.table_rows())
        };
        for (row, &source) in data.source_rows().iter().enumerate().filter(|&(row, _)| oob.has(row))
        {
            all.trees[source as usize] = forest.oob().votes(row);
            all.set(source as usize, oob.row(row), data.target().exposure(row), &link);
        }
        all
    }

    /// For the rows of a new table. Also returns, for each input, the rows with an unseen level.
    pub fn new(model: &Model, table: &Table, runtime: &Runtime) -> Result<(Self, Vec<usize>)> {
        let rows = || (0..table.rows() as u32).collect::<Vec<_>>();
        let exposure =
            model.exposure.as_ref().map(|name| amounts(table, name, &rows())).transpose()?;
        let (mut means, link) =
            (model.means(table, runtime)?, Link::new(&model.class_sizes, model.balanced));
        let mut all = Self::blank(&model.classes, table.rows());
        for (row, prediction) in means.values.chunks_exact_mut(model.outputs()).enumerate() {
            link.apply(prediction);
            all.set(row, prediction, exposure.map_or(1.0, |exposure| exposure[row]), &link);
        }
        Ok((all, means.unseen))
    }
}
