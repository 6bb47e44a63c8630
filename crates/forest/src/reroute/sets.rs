//! The sets of predictors whose importance is measured.

use crate::walk::MAX_SETS;

/// Disjoint sets of predictors. Each is shuffled or barred as a whole.
#[derive(Clone, Debug)]
pub struct PredictorSets {
    members: Vec<Vec<usize>>,
    /// Each predictor's set. A predictor that is in no set has the number of sets.
    pub(super) set_of: Vec<u32>,
    /// Whether every predictor `j` is alone in set `j`.
    pub(super) is_one_for_each: bool,
}

impl PredictorSets {
    /// Makes a set of each list in `members`, out of `predictors` predictors in all.
    ///
    /// # Panics
    /// If two sets share a predictor, or if there are more than a table can have columns.
    pub fn new(members: Vec<Vec<usize>>, predictors: usize) -> Self {
        assert!(members.len() < MAX_SETS);
        let none = members.len() as u32;
        let mut set_of = vec![none; predictors];
        for (set, members) in members.iter().enumerate() {
            for &predictor in members {
                assert_eq!(set_of[predictor], none, "sets overlap");
                set_of[predictor] = set as u32;
            }
        }
        let is_one_for_each = members.len() == predictors && set_of.iter().copied().eq(0..none);
        Self { members, set_of, is_one_for_each }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The predictors in `set`.
    pub fn members(&self, set: usize) -> &[usize] {
        &self.members[set]
    }

    /// The set that holds `predictor`, if any does.
    pub fn set_of(&self, predictor: usize) -> Option<usize> {
        Some(self.set_of[predictor] as usize).filter(|&set| set < self.len())
    }
}
