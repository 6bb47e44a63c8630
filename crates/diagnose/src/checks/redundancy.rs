//! Whether a group costs more to drop than its members do one by one.

use silvics_forest::Result;

use crate::diagnosis::{Lab, Measured};
use crate::importance::{Subject, measure_paired};
use crate::{Figure, Loss, Measure};

/// Together the members must cost this many times the sum of what each costs alone.
const TOGETHER: f64 = 1.4;
/// A larger group is not measured again to settle a close call.
const MAX_SETTLED_MEMBERS: usize = 4;

/// What dropping a group's members costs, each alone and all together.
pub struct Costs {
    pub alone: Vec<Figure>,
    pub together: Figure,
    /// Beyond the sum of what the costly members cost alone.
    pub excess: Figure,
}

impl Costs {
    /// `members` and `group` are places in `lost`.
    pub fn new(lab: &Lab<'_>, lost: &Measured, members: &[usize], group: usize) -> Self {
        let mut costly = members.to_vec();
        costly.retain(|&member| lost.figures[member].value > 0.0);
        Self {
            alone: members.iter().map(|&member| lost.figures[member]).collect(),
            together: lost.figures[group],
            excess: lost.less(group, &costly, lab.data),
        }
    }

    pub fn sum_alone(&self) -> f64 {
        self.together.value - self.excess.value
    }

    fn adds_enough(&self, threshold: f64) -> bool {
        let most = self.alone.iter().map(|own| own.value).fold(0.0, f64::max);
        self.together.value - most >= threshold
    }

    pub fn are_redundant(&self, threshold: f64) -> bool {
        self.adds_enough(threshold)
            && self.excess.clears(threshold / 2.0, 2.0)
            && self.together.value >= TOGETHER * self.sum_alone()
    }

    /// The same from twice the trees, if the trees' own noise could have hidden a redundancy.
    pub fn settled(self, lab: &Lab<'_>, members: &[usize]) -> Result<Self> {
        let Figure { value, se } = self.excess;
        let hopeful =
            Self { excess: Figure { value: value + se, se }, alone: self.alone.clone(), ..self };
        let trees = (2 * lab.budget.drop_column_trees).min(lab.forest.settings().trees);
        if self.are_redundant(lab.material)
            || !hopeful.are_redundant(lab.material)
            || members.len() > MAX_SETTLED_MEMBERS
            || trees == lab.budget.drop_column_trees
        {
            return Ok(self);
        }
        let sets = members.iter().map(|&member| vec![member]).chain([members.to_vec()]).collect();
        let loss = Loss::default_for(lab.data.target().task);
        let subject = Subject::new(lab.forest.regrowable(trees, lab.runtime)?, lab.runtime);
        let entries = measure_paired(&subject, Measure::DropColumn, vec![loss], sets)?;
        let places: Vec<usize> = (0..members.len()).collect();
        Ok(Self::new(lab, &Measured::new(&entries[0]), &places, members.len()))
    }
}
