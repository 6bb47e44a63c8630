//! How closely two predictors are related, whether they are numbers or factors, monotonely or not.

use silvics_forest::Predictor;

use crate::estimate::{dot, sum_by};

/// A number with more distinct values than this is divided into this many bins of equal size.
const BINS: usize = 16;
/// A predictor with fewer rows off its commonest value resembles others by accident.
const MIN_VARYING_ROWS: u32 = 3;
/// A rank correlation over fewer rows than this is not trusted.
const MIN_SHARED_ROWS: f64 = 20.0;
/// Bins explain nothing if there are so many that chance alone would explain this share.
const MAX_CHANCE: f64 = 0.5;
/// A sum of squares below this is a rounding error.
const NO_VARIATION: f64 = 1e-9;

/// How closely two predictors are related. Both figures are shares of variation explained, from 0
/// to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Association {
    /// The greatest of the squared rank correlation and of what the bins of either predictor
    /// explain of the other, less what as many bins would explain by chance.
    pub strength: f64,
    /// How nearly each is a copy of the other. A relation that holds in one direction only does not
    /// count.
    pub copy: f64,
}

/// One predictor on a sample of the rows.
pub struct Profile {
    /// Each row's bin. The bins are a factor's levels, or ranges of a number.
    bins: Vec<u32>,
    /// The number of rows in each bin.
    sizes: Vec<u32>,
    /// The centred ranks of a numeric predictor. A factor has none.
    pub(super) scores: Option<Scores>,
}

/// A number's rows, by their ranks.
pub(super) struct Scores {
    /// Each row's midrank less a half, and zero for a blank.
    pub centred: Vec<f64>,
    /// 1 for each row that has a value, and 0 for a blank.
    filled: Vec<f64>,
}

impl Profile {
    pub fn new(predictor: &Predictor, rows: &[u32]) -> Self {
        let ranks = rows.iter().map(|&row| predictor.rank(row as usize) as usize);
        let midranks = predictor.values().map(|_| predictor.midranks());
        let label = |rank: usize| match &midranks {
            Some(midranks) if rank > 0 && predictor.distinct() > BINS => {
                1 + (midranks[rank] * BINS as f64) as usize
            }
            _ => rank,
        };
        // Only the labels that the sample has become bins, in the order of their first rows.
        let mut bin_of = vec![u32::MAX; label(predictor.distinct()) + 1];
        let mut sizes = Vec::new();
        let bin = |rank: usize| {
            let bin = &mut bin_of[label(rank)];
            if *bin == u32::MAX {
                *bin = sizes.len() as u32;
                sizes.push(0);
            }
            sizes[*bin as usize] += 1;
            *bin
        };
        let bins = ranks.clone().map(bin).collect();
        let scores = midranks.map(|midranks| {
            let score =
                |rank: usize| if rank == 0 { (0.0, 0.0) } else { (midranks[rank] - 0.5, 1.0) };
            let (centred, filled) = ranks.map(score).unzip();
            Scores { centred, filled }
        });
        Self { bins, sizes, scores }
    }

    pub fn association(&self, other: &Self) -> Association {
        if !self.varies() || !other.varies() {
            return Association::default();
        }
        let forward = self.explains(other);
        let back = other.explains(self);
        let monotone = self
            .scores
            .as_ref()
            .zip(other.scores.as_ref())
            .map_or(0.0, |(x, y)| x.squared_correlation(y));
        let copy = match (&self.scores, &other.scores) {
            (Some(_), Some(_)) => monotone.max(forward.min(back)),
            (None, None) => forward.min(back),
            (None, Some(_)) => forward,
            (Some(_), None) => back,
        };
        Association { strength: monotone.max(forward).max(back).min(1.0), copy }
    }

    fn varies(&self) -> bool {
        self.bins.len() as u32 - self.sizes.iter().max().unwrap_or(&0) >= MIN_VARYING_ROWS
    }

    /// The share of the variation of `other` that these bins explain beyond chance.
    fn explains(&self, other: &Self) -> f64 {
        let Variation { between, total, rows, bins } = match &other.scores {
            Some(scores) => self.variation_of_number(scores),
            None => self.variation_of_factor(other),
        };
        let chance = (bins as f64 - 1.0) / (rows - 1.0);
        if chance < MAX_CHANCE && total > NO_VARIATION {
            (between / total - chance) / (1.0 - chance)
        } else {
            0.0
        }
    }

    /// The sums of squares of the correlation ratio.
    fn variation_of_number(&self, scores: &Scores) -> Variation {
        let mut by_bin = vec![[0.0; 2]; self.sizes.len()];
        for ((&bin, score), filled) in self.bins.iter().zip(&scores.centred).zip(&scores.filled) {
            let [sum, count] = by_bin[bin as usize];
            by_bin[bin as usize] = [sum + score, count + filled];
        }
        by_bin.retain(|&[_, count]| count > 0.0);
        let [sum, rows] =
            by_bin.iter().fold([0.0; 2], |all, own| [all[0] + own[0], all[1] + own[1]]);
        let of_bins: f64 = by_bin.iter().map(|[sum, count]| sum * sum / count).sum();
        let of_mean = sum * sum / rows;
        let total = dot(&scores.centred, &scores.centred) - of_mean;
        Variation { between: of_bins - of_mean, total, rows, bins: by_bin.len() }
    }

    /// The sums of squares of Goodman and Kruskal's tau.
    fn variation_of_factor(&self, factor: &Self) -> Variation {
        let rows = self.bins.len() as f64;
        let of_margin =
            factor.sizes.iter().map(|&size| f64::from(size).powi(2)).sum::<f64>() / rows;
        Variation {
            between: self.squared_cells(factor) - of_margin,
            total: rows - of_margin,
            rows,
            bins: self.sizes.len(),
        }
    }

    /// Sums, over the cells of the two-way table, the squared count over the size of this
    /// predictor's bin.
    fn squared_cells(&self, other: &Self) -> f64 {
        let width = other.sizes.len();
        let cells = self
            .bins
            .iter()
            .zip(&other.bins)
            .map(|(&own, &bin)| own as usize * width + bin as usize);
        let term = |cell: usize, count: usize| {
            (count * count) as f64 / f64::from(self.sizes[cell / width])
        };
        if self.sizes.len() * width <= 4 * self.bins.len() {
            let mut counts = vec![0; self.sizes.len() * width];
            cells.for_each(|cell| counts[cell] += 1);
            let occupied = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
            return occupied.map(|(cell, &count)| term(cell, count)).sum();
        }
        // The table would be mostly empty, so its occupied cells are found by sorting.
        let mut cells: Vec<usize> = cells.collect();
        cells.sort_unstable();
        cells.chunk_by(|a, b| a == b).map(|same| term(same[0], same.len())).sum()
    }
}

/// How much of one predictor's variation lies between the bins of another.
struct Variation {
    between: f64,
    total: f64,
    rows: f64,
    bins: usize,
}

impl Scores {
    /// The squared rank correlation over the rows that both have, scaled down if they share only
    /// some.
    fn squared_correlation(&self, other: &Self) -> f64 {
        let Self { centred: x, filled: has_x } = self;
        let Self { centred: y, filled: has_y } = other;
        let rows = dot(has_x, has_y);
        let [sum_x, sum_y] = [dot(x, has_y), dot(y, has_x)];
        let spread = |own: &[f64], has_other: &[f64], sum: f64| {
            sum_by(own, has_other, |a, b| a * a * b) - sum * sum / rows
        };
        let spreads = spread(x, has_y, sum_x) * spread(y, has_x, sum_y);
        if rows < MIN_SHARED_ROWS || spreads < NO_VARIATION {
            return 0.0;
        }
        let shared = rows / dot(has_x, has_x).min(dot(has_y, has_y));
        shared * (dot(x, y) - sum_x * sum_y / rows).powi(2) / spreads
    }
}

#[cfg(test)]
mod tests {
    use silvics_forest::{Key, Purpose};

    use super::*;
    use crate::structure::ranked;

    #[test]
    fn associations_match_their_closed_forms() {
        let mut random = Key::new(1, Purpose::Simulation).stream();
        let rows: Vec<u32> = (0..20_000).collect();
        let x: Vec<f64> = rows.iter().map(|_| random.normal()).collect();
        let number = |f: &mut dyn FnMut(f64) -> f64| ranked(x.iter().map(|&x| f(x)).collect());
        let link = |other: Predictor| {
            Profile::new(&ranked(x.clone()), &rows).association(&Profile::new(&other, &rows))
        };

        // Spearman's correlation of two normals is 6 / pi x asin(r / 2).
        let expected = (6.0 / std::f64::consts::PI * 0.4f64.asin()).powi(2);
        assert!(
            (link(number(&mut |x| 0.8 * x + 0.6 * random.normal())).strength - expected).abs()
                < 0.02
        );
        assert!(link(number(&mut |x| -libm::exp(x))).copy > 0.9999);
        let square = link(number(&mut |x| x * x));
        assert!(square.strength > 0.97 && square.copy < 0.01);
        // The two halves of a uniform variable explain three quarters of its variance.
        let halves = link(number(&mut |x| x.signum()).into_levels());
        assert!(halves.strength > 0.97 && (halves.copy - 0.75).abs() < 0.01);
        assert!(link(number(&mut |_| random.below(5000) as f64).into_levels()).strength < 0.03);
    }
}
