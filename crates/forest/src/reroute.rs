//! Where a tree's OOB rows land when a predictor is shuffled or barred.
//!
//! A (row, unit) pair is walked only from the node where it leaves the row's own path. All other
//! pairs cost nothing, so the work hardly depends on the number of predictors.

use crate::dataset::{Rank, with_ranks};
use crate::grow::{Grower, NO_DETOUR};
use crate::walk::{Rows, find_leaves, finish};
use crate::{Bag, Forest, Key, Purpose, Runtime, Tree, Walk};

/// Results come in blocks of this many consecutive rows of the data.
pub const BLOCK_ROWS: usize = 256;

/// Disjoint sets of predictors. Each is shuffled or barred as a whole.
#[derive(Clone, Debug)]
pub struct Units {
    members: Vec<Vec<usize>>,
    /// By predictor; one past the last unit for those in none.
    unit_of: Vec<u32>,
    /// Unit `j` is predictor `j` alone, for every predictor.
    identity: bool,
}

impl Units {
    /// # Panics
    /// If two units share a predictor.
    pub fn new(members: Vec<Vec<usize>>, predictors: usize) -> Self {
        let none = members.len() as u32;
        let mut unit_of = vec![none; predictors];
        for (unit, members) in members.iter().enumerate() {
            for &predictor in members {
                assert_eq!(unit_of[predictor], none, "units overlap");
                unit_of[predictor] = unit as u32;
            }
        }
        let identity = members.len() == predictors && unit_of.iter().copied().eq(0..none);
        Self { members, unit_of, identity }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn members(&self, unit: usize) -> &[usize] {
        &self.members[unit]
    }

    pub fn unit_of(&self, predictor: usize) -> Option<usize> {
        Some(self.unit_of[predictor] as usize).filter(|&unit| unit < self.len())
    }
}

/// One tree's OOB rows within one block of the data.
pub struct Block<'a> {
    /// The rows run from `index * BLOCK_ROWS`.
    pub index: usize,
    /// The tree that the leaves below belong to.
    pub tree: &'a Tree,
    pub rows: &'a [u32],
    /// Each row's own leaf, at `row % BLOCK_ROWS`.
    pub own: &'a [u32; BLOCK_ROWS],
    /// The (row, unit) pairs that ended in another leaf.
    pub moved: &'a [Walk],
}

/// One thread's memory for rerouting the trees of a forest.
pub struct Rerouter<'a> {
    forest: &'a Forest,
    runtime: &'a Runtime,
    grower: Option<Box<Grower<'a>>>,
    tree: usize,
    bag: Bag,
    paths: Paths,
}

#[derive(Default)]
struct Paths {
    /// Rows on their own paths; `unit` holds the row's place among the tree's OOB rows.
    own: Vec<Walk>,
    /// A bit for each (row of the block, unit) that has left the row's path.
    left_path: Vec<u64>,
    detours: Vec<Walk>,
    ended: Vec<Walk>,
}

impl<'a> Rerouter<'a> {
    pub fn new(forest: &'a Forest, runtime: &'a Runtime) -> Self {
        Self {
            forest,
            runtime,
            grower: None,
            tree: 0,
            bag: Bag::default(),
            paths: Paths::default(),
        }
    }

    /// Turns to the forest's tree number `tree`, and returns its bag.
    pub fn select(&mut self, tree: usize) -> &Bag {
        self.tree = tree;
        self.forest.draw_bag(tree, &mut self.bag);
        &self.bag
    }

    /// The key for this tree's shuffles.
    pub fn shuffle_key(&self, repeat: usize) -> Key {
        let key = Key::new(self.forest.settings().seed, Purpose::Shuffle);
        key.child(self.forest.tree_number(self.tree) as u64).child(repeat as u64)
    }

    /// Gives the OOB row at each `place` its values of each `unit` from row `donor(place, unit)`.
    pub fn substitute(
        &mut self,
        units: &Units,
        donor: impl Fn(u32, u32) -> u32 + Copy,
        mut visit: impl FnMut(Block<'_>),
    ) {
        let (tree, data) = (self.forest.tree(self.tree), Rows::from(self.forest.data()));
        let paths = &mut self.paths;
        paths.left_path.resize(BLOCK_ROWS * (units.len() / 64 + 1), 0);
        let mut own = [0; BLOCK_ROWS];
        for (index, first, rows) in blocks(&self.bag.oob, self.tree) {
            let start = |(place, &row)| Walk { node: 0, row, unit: place, donor: row };
            paths.own.clear();
            paths.own.extend((first as u32..).zip(rows).map(start));
            let count = with_ranks!(data.ranks, ranks => match data.plain {
                true => paths.branch::<_, true>(tree, (ranks, data.width), units, donor, &mut own),
                false => paths.branch::<_, false>(tree, (ranks, data.width), units, donor, &mut own),
            });
            paths.ended.resize(paths.detours.len(), Walk::default());
            let (walks, ended) = (&mut paths.detours[..count], &mut paths.ended[..count]);
            if units.identity {
                finish(tree, data, walks, ended, |predictor, unit| predictor == unit);
            } else {
                let borrows = |predictor: u32, unit| units.unit_of[predictor as usize] == unit;
                finish(tree, data, walks, ended, borrows);
            }
            visit(Block { index, tree, rows, own: &own, moved: ended });
        }
    }

    /// Sends the OOB rows down the trees that would have grown without each unit.
    pub fn regrow(&mut self, units: &Units, mut visit: impl FnMut(Block<'_>)) {
        let (forest, level) = (self.forest, self.runtime.level());
        let (tree, data) = (forest.tree(self.tree), Rows::from(forest.data()));
        let mut leaves = Vec::new();
        find_leaves(tree, data, &self.bag.oob, &mut leaves);
        let mut reached = vec![false; tree.node_count()];
        let mut parent = vec![0; tree.node_count()];
        leaves.iter().for_each(|&leaf| reached[leaf as usize] = true);
        for node in (0..tree.node_count()).rev() {
            if let Some((_, left)) = tree.split(node) {
                reached[node] = reached[left] | reached[left + 1];
                (parent[left], parent[left + 1]) = (node, node);
            }
        }

        let grower = self.grower.get_or_insert_with(|| Box::new(forest.grower(level)));
        let mut roots = Vec::new();
        let number = forest.tree_number(self.tree);
        grower.regrow((number, tree, &self.bag), units, &reached, &mut roots);
        // Each node's nearest ancestor with a regrown subtree, so that a leaf can list its own.
        let mut fork = vec![NO_DETOUR; tree.node_count()];
        for (node, &above) in parent.iter().enumerate().skip(1) {
            fork[node] = if roots[above] == NO_DETOUR { fork[above] } else { above as u32 };
        }

        let Paths { detours, ended, .. } = &mut self.paths;
        let mut own = [0; BLOCK_ROWS];
        for (index, first, rows) in blocks(&self.bag.oob, self.tree) {
            detours.clear();
            for (&row, &leaf) in rows.iter().zip(&leaves[first..]) {
                own[row as usize % BLOCK_ROWS] = leaf;
                let mut at = fork[leaf as usize];
                while at != NO_DETOUR {
                    let unit = units.unit_of[tree.nodes[at as usize].predictor() as usize];
                    detours.push(Walk { node: roots[at as usize], row, unit, donor: row });
                    at = fork[at as usize];
                }
            }
            ended.resize(detours.len(), Walk::default());
            finish(&grower.tree, data, detours, ended, |_, _| false);
            visit(Block { index, tree: &grower.tree, rows, own: &own, moved: ended });
        }
    }
}

/// Each block's index, the place of its first row in `oob`, and its rows. Trees start at different
/// blocks, so that threads seldom want the same block at once.
fn blocks(oob: &[u32], tree: usize) -> impl Iterator<Item = (usize, usize, &[u32])> {
    let count = oob.last().map_or(0, |&row| row as usize / BLOCK_ROWS + 1);
    let start = (tree as f64 * 0.618).fract() * count as f64;
    (0..count).map(move |step| {
        let index = (step + start as usize) % count;
        let first = oob.partition_point(|&row| (row as usize) < index * BLOCK_ROWS);
        let near = &oob[first..oob.len().min(first + BLOCK_ROWS)];
        (index, first, &near[..near.partition_point(|&row| row as usize / BLOCK_ROWS == index)])
    })
}

impl Paths {
    /// Walks the rows' own paths, and starts a detour wherever a unit's donor first goes the other
    /// way. Returns the number of detours.
    #[inline(never)]
    fn branch<R: Rank, const PLAIN: bool>(
        &mut self,
        tree: &Tree,
        (ranks, width): (&[R], usize),
        units: &Units,
        donor: impl Fn(u32, u32) -> u32,
        leaves: &mut [u32; BLOCK_ROWS],
    ) -> usize {
        let (nodes, unit_of, none) = (&tree.nodes[..], &units.unit_of[..], units.len() as u32);
        let left_path = &mut self.left_path[..];
        let word =
            |row: u32, unit: u32| unit as usize / 64 * BLOCK_ROWS + row as usize % BLOCK_ROWS;
        let (mut live, mut count) = (self.own.len(), 0);
        while live > 0 {
            if self.detours.len() < count + live {
                self.detours.resize(2 * (count + live), Walk::default());
            }
            let (own, detours) = (&mut self.own[..live], &mut self.detours[..]);
            let mut kept = 0;
            for place in 0..live {
                let walk = own[place];
                let node = nodes[walk.node as usize];
                let (predictor, row) = (node.predictor() as usize, walk.row);
                let unit = unit_of[predictor];
                let donor = donor(walk.unit, unit);
                let own_rank = ranks[row as usize * width + predictor].wide();
                let donor_rank = ranks[donor as usize * width + predictor].wide();
                let own_side = u32::from(tree.goes_right::<PLAIN>(node, own_rank));
                let donor_side = u32::from(tree.goes_right::<PLAIN>(node, donor_rank));

                let marks = &mut left_path[word(row, unit)];
                let parts = u64::from((own_side != donor_side) & (unit != none));
                let first_time = parts & !marks.wrapping_shr(unit);
                *marks |= parts.wrapping_shl(unit);
                detours[count] = Walk { node: node.left + donor_side, row, unit, donor };
                count += first_time as usize;

                leaves[row as usize % BLOCK_ROWS] = walk.node;
                own[kept] = Walk { node: node.left + own_side, ..walk };
                kept += usize::from(node.left != walk.node);
            }
            live = kept;
        }
        self.detours[..count].iter().for_each(|walk| left_path[word(walk.row, walk.unit)] = 0);
        count
    }
}
