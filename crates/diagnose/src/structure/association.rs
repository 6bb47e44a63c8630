//! How closely any two predictors are related: numbers or factors, monotonely or not.
//!
//! The strength is a share of variation explained, from 0 to 1: the greatest of the squared rank
//! correlation and of what the bins of either predictor explain of the other, less what as many
//! bins would explain by chance.

use silvics_forest::{Dataset, Predictor, Result, Runtime, Stage, Stream};

use super::midranks;
use crate::estimate::{dot, sum_by};

/// Up to this many predictors every pair is compared. Past it only the anchors are compared with
/// all, so that the work grows in step with the predictors.
const MAX_ALL_PAIRS: usize = 150;
const ANCHORS: usize = 12;
/// The rows are sampled so that pairs times rows stays near this.
const PAIR_ROWS: usize = 20_000_000;
const SAMPLE_ROWS: (usize, usize) = (500, 20_000);
const BINS: f64 = 16.0;
/// Weaker links are not kept.
const WEAKEST: f64 = 0.1;
/// A predictor with fewer rows off its commonest value resembles others by accident.
const MIN_VARYING_ROWS: u32 = 3;

/// How many predictors are tried as reproducers, and how many are taken.
const REPRODUCERS: (usize, usize) = (20, 6);
/// The share of the variance that each must add, and that all must reach.
const REPRODUCES: (f64, f64) = (0.01, 0.7);

/// One predictor on the sampled rows.
pub struct Profile {
    bins: Vec<u32>,
    sizes: Vec<u32>,
    /// For a number, its centred midranks, and whether each row is filled. Blanks score zero.
    scores: Option<(Vec<f64>, Vec<f64>)>,
}

impl Profile {
    pub fn new(predictor: &Predictor, rows: &[u32]) -> Self {
        let ranks = rows.iter().map(|&row| predictor.rank(row as usize) as usize);
        let midranks = predictor.values().map(|_| midranks(predictor));
        let coarse = midranks.as_ref().filter(|_| predictor.distinct() > BINS as usize);
        let label = |rank: usize| {
            coarse
                .filter(|_| rank > 0)
                .map_or(rank, |midranks| 1 + (midranks[rank] * BINS) as usize)
        };
        let (mut bin_of, mut sizes) = (vec![u32::MAX; label(predictor.distinct()) + 1], Vec::new());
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
        let score = |midranks: &[f64], rank: usize| {
            if rank == 0 { (0.0, 0.0) } else { (midranks[rank] - 0.5, 1.0) }
        };
        Self {
            bins,
            sizes,
            scores: midranks.map(|midranks| ranks.map(|rank| score(&midranks, rank)).unzip()),
        }
    }

    fn varies(&self) -> bool {
        self.bins.len() as u32 - self.sizes.iter().max().unwrap_or(&0) >= MIN_VARYING_ROWS
    }

    /// The squared rank correlation over the rows that both have, less credit for what they lack.
    fn monotone(&self, other: &Self) -> f64 {
        let (Some((x, has_x)), Some((y, has_y))) = (&self.scores, &other.scores) else {
            return 0.0;
        };

        let (rows, sum_x, sum_y) = (dot(has_x, has_y), dot(x, has_y), dot(y, has_x));
        let spread = |own: &[f64], has_other: &[f64], sum: f64| {
            sum_by(own, has_other, |a, b| a * a * b) - sum * sum / rows
        };
        let spreads = spread(x, has_y, sum_x) * spread(y, has_x, sum_y);
        let shared = rows / dot(has_x, has_x).min(dot(has_y, has_y));
        if rows < 20.0 || spreads < 1e-9 {
            0.0
        } else {
            shared * (dot(x, y) - sum_x * sum_y / rows).powi(2) / spreads
        }
    }

    /// The correlation ratio of a number, or Goodman and Kruskal's tau of a factor.
    fn explains(&self, other: &Self) -> f64 {
        let rows = self.bins.len() as f64;
        let (between, total, used_rows, used_bins) = match &other.scores {
            Some((scores, filled)) => {
                let mut totals = vec![[0.0; 2]; self.sizes.len()];
                for ((&bin, score), filled) in self.bins.iter().zip(scores).zip(filled) {
                    let total = &mut totals[bin as usize];
                    *total = [total[0] + score, total[1] + filled];
                }
                totals.retain(|total| total[1] > 0.0);
                let [sum, count] =
                    totals.iter().fold([0.0; 2], |all, own| [all[0] + own[0], all[1] + own[1]]);
                let between: f64 = totals.iter().map(|[sum, count]| sum * sum / count).sum();
                let level = sum * sum / count;
                (between - level, dot(scores, scores) - level, count, totals.len())
            }
            None => {
                let level =
                    other.sizes.iter().map(|&size| f64::from(size).powi(2)).sum::<f64>() / rows;
                (self.squared_cells(other) - level, rows - level, rows, self.sizes.len())
            }
        };
        let chance = (used_bins as f64 - 1.0) / (used_rows - 1.0);
        if chance < 0.5 && total > 1e-9 { (between / total - chance) / (1.0 - chance) } else { 0.0 }
    }

    /// The sum over the cells of both of the squared count, over the size of this one's bin.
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
            return counts
                .iter()
                .enumerate()
                .filter(|&(_, &count)| count > 0)
                .map(|(cell, &count)| term(cell, count))
                .sum();
        }
        let mut cells: Vec<usize> = cells.collect();
        cells.sort_unstable();
        cells.chunk_by(|a, b| a == b).map(|same| term(same[0], same.len())).sum()
    }

    pub fn link(&self, other: &Self) -> Link {
        if !self.varies() || !other.varies() {
            return Link::default();
        }
        let (monotone, forward, back) =
            (self.monotone(other), self.explains(other), other.explains(self));
        let both_factors = self.scores.is_none() && other.scores.is_none();
        let copy = match (&self.scores, &other.scores) {
            (Some(_), Some(_)) => monotone.max(forward.min(back)),
            _ if both_factors => forward.min(back),
            (None, _) => forward,
            _ => back,
        };
        Link { strength: monotone.max(forward).max(back).min(1.0), copy }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    pub strength: f64,
    /// How nearly the two are one thing: a relation that holds one way only does not count.
    pub copy: f64,
}

pub struct Associations {
    /// For each predictor, those related to it beyond chance, strongest first.
    pub links: Vec<Vec<(usize, Link)>>,
    /// The rows that were compared.
    pub rows: Vec<u32>,
    /// Whether every pair was compared.
    pub complete: bool,
}

impl Associations {
    /// `order` has the most important predictors first.
    pub fn new(
        data: &Dataset,
        order: &[usize],
        mut random: Stream,
        runtime: &Runtime,
    ) -> Result<Self> {
        let count = data.predictors().len();
        let complete = count <= MAX_ALL_PAIRS;
        let anchors = &order[..if complete { count } else { ANCHORS }];
        let pairs = if complete { count * count / 2 } else { ANCHORS * count }.max(1);
        let mut rows: Vec<u32> = (0..data.rows() as u32).collect();
        let size = (PAIR_ROWS / pairs).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1).min(rows.len());
        random.choose(&mut rows, size).sort_unstable();
        rows.truncate(size);

        // Nineteen times in twenty, no pair of unrelated numbers has a squared correlation this large.
        let by_chance = 1.0 - (-2.0 * (20.0 * pairs as f64).ln() / size as f64).exp();
        let profile = |index: usize| Profile::new(&data.predictors()[index], &rows);
        let profiles =
            runtime.map(Stage::Checking, anchors.len(), |place| profile(anchors[place]))?;
        let found = runtime.map(Stage::Checking, count, |place| {
            let built = (place >= anchors.len()).then(|| profile(order[place]));
            let own = built.as_ref().unwrap_or_else(|| &profiles[place]);
            let links = anchors
                .iter()
                .zip(&profiles)
                .take(place)
                .map(|(&anchor, other)| (anchor, own.link(other)));
            links.filter(|(_, link)| link.strength >= by_chance.max(WEAKEST)).collect::<Vec<_>>()
        })?;
        let mut links = vec![Vec::new(); count];
        for (&own, found) in order.iter().zip(found) {
            found.iter().for_each(|&(anchor, link)| links[anchor].push((own, link)));
            links[own].extend(found);
        }
        links
            .iter_mut()
            .for_each(|links| links.sort_by(|a, b| b.1.strength.total_cmp(&a.1.strength)));
        Ok(Self { links, rows, complete })
    }

    /// The predictors related to `index` at least this strongly, strongest first.
    pub fn related(&self, index: usize, least: f64) -> impl Iterator<Item = usize> {
        self.links[index]
            .iter()
            .take_while(move |(_, link)| link.strength >= least)
            .map(|&(other, _)| other)
    }

    /// The few predictors that together reproduce a number, as two floors do a house's area, though
    /// none need be close to it alone. They are picked one by one, by least squares on ranks.
    pub fn reproducers(&self, data: &Dataset, index: usize) -> Vec<usize> {
        let scores = |index: usize| {
            let (mut scores, _) = Profile::new(&data.predictors()[index], &self.rows).scores?;
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            scores.iter_mut().for_each(|score| *score -= mean);
            Some((index, scores))
        };
        let Some((_, own)) = scores(index) else { return Vec::new() };
        let others = self.related(index, WEAKEST).filter_map(scores).take(REPRODUCERS.0).collect();
        let (picked, explained) = select(own.clone(), others, true);
        // Later picks can make earlier ones needless, which a pass in reverse order shows.
        let others = picked.into_iter().rev().filter_map(scores).collect();
        if explained >= REPRODUCES.1 { select(own, others, false).0 } else { Vec::new() }
    }

    pub fn strength(&self, first: usize, second: usize) -> f64 {
        self.links[first]
            .iter()
            .find(|&&(other, _)| other == second)
            .map_or(0.0, |(_, link)| link.strength)
    }
}

/// Takes those of `others` that add to what is explained of `rest`, the `best_first` or else in order.
/// Also returns the share explained.
fn select(
    mut rest: Vec<f64>,
    mut others: Vec<(usize, Vec<f64>)>,
    best_first: bool,
) -> (Vec<usize>, f64) {
    let (total, mut picked) = (dot(&rest, &rest), Vec::new());
    while picked.len() < REPRODUCERS.1 {
        let gain =
            |other: &[f64]| dot(other, &rest).powi(2) / (dot(other, other) + 1e-9 * total) / total;
        let mut useful = others
            .iter()
            .map(|(_, other)| gain(other))
            .enumerate()
            .filter(|&(_, gain)| gain >= REPRODUCES.0);
        let next =
            if best_first { useful.max_by(|a, b| a.1.total_cmp(&b.1)) } else { useful.next() };
        let Some((place, _)) = next else { break };
        let (chosen, axis) = others.remove(place);
        for vector in others.iter_mut().map(|(_, scores)| scores).chain([&mut rest]) {
            let slope = dot(vector, &axis) / dot(&axis, &axis);
            vector.iter_mut().zip(&axis).for_each(|(own, along)| *own -= slope * along);
        }
        picked.push(chosen);
    }
    (picked, 1.0 - dot(&rest, &rest) / total)
}

#[cfg(test)]
mod tests {
    use silvics_forest::{Key, Purpose};

    use super::*;
    use crate::structure::ranked;

    #[test]
    fn links_match_their_closed_forms() {
        let mut random = Key::new(1, Purpose::Simulation).stream();
        let rows: Vec<u32> = (0..20_000).collect();
        let x: Vec<f64> = rows.iter().map(|_| random.normal()).collect();
        let number = |f: &mut dyn FnMut(f64) -> f64| ranked(x.iter().map(|&x| f(x)).collect());
        let link = |other: Predictor| {
            Profile::new(&ranked(x.clone()), &rows).link(&Profile::new(&other, &rows))
        };

        // Spearman's correlation of two normals is 6 / pi x asin(r / 2).
        let expected = (6.0 / std::f64::consts::PI * 0.4f64.asin()).powi(2);
        assert!(
            (link(number(&mut |x| 0.8 * x + 0.6 * random.normal())).strength - expected).abs()
                < 0.02
        );
        assert!(link(number(&mut |x| -x.exp())).copy > 0.9999);
        let square = link(number(&mut |x| x * x));
        assert!(square.strength > 0.97 && square.copy < 0.01);
        // The two halves of a uniform variable explain three quarters of its variance.
        let halves = link(number(&mut |x| x.signum()).into_levels());
        assert!(halves.strength > 0.97 && (halves.copy - 0.75).abs() < 0.01);
        assert!(link(number(&mut |_| random.below(5000) as f64).into_levels()).strength < 0.03);
    }
}
