//! Where a tree's OOB rows land when a predictor is shuffled or barred.
//!
//! A (row, set) pair is walked only from the node where it leaves the row's own path. All other
//! pairs cost nothing, so the work hardly depends on the number of predictors.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::grow::{Grower, NO_DETOUR};
use crate::walk::{BLOCK_ROWS, MAX_SETS, NOTED_PREDICTORS, Reading, Walker};
use crate::{Bag, Dataset, Forest, Runtime, Tree, Walk, Walks};

/// Disjoint sets of predictors. Each is shuffled or barred as a whole.
#[derive(Clone, Debug)]
pub struct PredictorSets {
    members: Vec<Vec<usize>>,
    /// By predictor; one past the last set for those in none.
    set_of: Vec<u32>,
    /// Set `j` is predictor `j` alone, for every predictor.
    identity: bool,
}

impl PredictorSets {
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
        let identity = members.len() == predictors && set_of.iter().copied().eq(0..none);
        Self { members, set_of, identity }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn members(&self, set: usize) -> &[usize] {
        &self.members[set]
    }

    pub fn set_of(&self, predictor: usize) -> Option<usize> {
        Some(self.set_of[predictor] as usize).filter(|&set| set < self.len())
    }
}

/// One tree's OOB rows within one block of the data.
pub struct Block<'a> {
    /// Slot `s` is row `index * BLOCK_ROWS + s`.
    pub index: usize,
    /// The tree that the leaves below belong to.
    pub tree: &'a Tree,
    pub rows: &'a [u32],
    /// Each row's own leaf, by slot.
    pub own: &'a [u32; BLOCK_ROWS],
    /// The (row, set) pairs that ended in another leaf.
    pub moved: &'a Walks,
}

/// One thread's memory for rerouting the trees of a forest.
pub struct Rerouter<'a> {
    forest: &'a Forest,
    runtime: &'a Runtime,
    grower: Option<Box<Grower<'a>>>,
    walker: Walker,
    /// By slot: where the row starts, and its lender. That is the start of its donor, or its place in the lists.
    sources: Box<[[usize; 2]; BLOCK_ROWS]>,
    own: Box<[u32; BLOCK_ROWS]>,
    /// A bit for each (slot, set) that has left the row's path. All zero between blocks.
    left_path: Vec<u64>,
}

/// One shuffle of one tree's OOB rows.
#[derive(Clone, Copy)]
pub struct Shuffle<'a> {
    pub tree: usize,
    pub oob: &'a [u32],
    pub donors: Donors<'a>,
}

/// Which row lends each OOB row its values. Both hold a row for each OOB row, in the bag's order.
#[derive(Clone, Copy)]
pub enum Donors<'a> {
    /// The same for every set.
    Shared(&'a [u32]),
    /// Set `u` has list number `list_of[u]`. The last entry serves the predictors of no set.
    BySet { lists: &'a [u32], list_of: &'a [u32] },
}

impl<'a> Rerouter<'a> {
    pub fn new(forest: &'a Forest, runtime: &'a Runtime) -> Self {
        Self {
            forest,
            runtime,
            grower: None,
            walker: Walker::new(runtime.level()),
            sources: Box::new([[0; 2]; BLOCK_ROWS]),
            own: Box::new([0; BLOCK_ROWS]),
            left_path: Vec::new(),
        }
    }

    /// Gives the OOB rows their donors' values of each set in turn. All the shuffles take one block
    /// before the next, so that what `visit` keeps for a block stays in cache. It is told the shuffle.
    pub fn substitute(
        &mut self,
        sets: &PredictorSets,
        shuffles: &[Shuffle<'_>],
        mut visit: impl FnMut(usize, Block<'_>),
    ) {
        let (forest, data) = (self.forest, self.forest.data());
        let width = data.predictors().len();
        self.left_path.resize(data.rows().min(BLOCK_ROWS) * (sets.len() / 64 + 1), 0);
        let set_of = |predictor: u32| sets.set_of[predictor as usize];
        for index in blocks(data, shuffles.first().map_or(0, |first| first.tree)) {
            for (number, &Shuffle { tree, oob, donors }) in shuffles.iter().enumerate() {
                let (tree, places) = (forest.tree(tree), places_in(index, oob));
                let rows = &oob[places.clone()];
                for (place, &row) in places.clone().zip(rows) {
                    let lender = match donors {
                        Donors::Shared(donors) => donors[place] as usize * width,
                        Donors::BySet { .. } => place,
                    };
                    self.sources[row as usize % BLOCK_ROWS] = [row as usize * width, lender];
                }
                data.warm(rows);
                let block = (tree, rows, sets.len());
                match donors {
                    Donors::Shared(donors) => {
                        data.warm(&donors[places]);
                        if sets.identity && Walker::carries(data) {
                            self.follow_directly(index, block);
                        } else {
                            // An index, since the compiler would turn a choice between two loads into a branch.
                            self.follow(block, |source, _, lent| source[usize::from(lent)], set_of);
                        }
                    }
                    Donors::BySet { lists, list_of } => {
                        let start = |&[own, place]: &[usize; 2], set: u32, lent| {
                            let donor = lists[list_of[set as usize] as usize * oob.len() + place];
                            select_unpredictable(lent, donor as usize * width, own)
                        };
                        self.follow(block, start, set_of);
                    }
                }
                visit(
                    number,
                    Block { index, tree, rows, own: &self.own, moved: &self.walker.ended },
                );
            }
        }
    }

    /// Sets each row's own leaf, and walks on the pairs that leave their row's path. `start` turns a
    /// slot's source and a set into the start of its own row, or of its donor.
    fn follow(
        &mut self,
        (tree, rows, sets): (&Tree, &[u32], usize),
        start: impl Fn(&[usize; 2], u32, bool) -> usize + Copy,
        set_of: impl Fn(u32) -> u32 + Copy,
    ) {
        let (data, walker) = (self.forest.data(), &mut self.walker);
        let sources = &*self.sources;
        walker.start(tree, rows.iter().map(|&row| row as usize % BLOCK_ROWS));
        walker.finish(tree, data, move |walk, predictor| {
            let source = &sources[walk.slot()];
            [source[0], start(source, set_of(predictor), true)]
        });
        walker.ended.iter().for_each(|walk| self.own[walk.slot()] = walk.node());

        keep_first_partings(walker, &mut self.left_path, sets, set_of);
        walker.finish(tree, data, move |walk, predictor| {
            [start(&sources[walk.slot()], walk.set(), set_of(predictor) == walk.set())]
        });
    }

    /// The same, where each predictor is a set and they share their donors.
    fn follow_directly(&mut self, block: usize, (tree, rows, sets): (&Tree, &[u32], usize)) {
        let (data, walker) = (self.forest.data(), &mut self.walker);
        let donor = |walk: Walk| self.sources[walk.slot()][1];
        walker.start(tree, rows.iter().map(|&row| row as usize % BLOCK_ROWS));
        walker.walks.carry(donor);
        walker.finish_directly(tree, data, Reading::Beside { block });
        walker.ended.iter().for_each(|walk| self.own[walk.slot()] = walk.node());
        match sets <= NOTED_PREDICTORS {
            true => std::mem::swap(&mut walker.walks, &mut walker.partings),
            false => keep_first_partings(walker, &mut self.left_path, sets, |own| own),
        }
        walker.walks.carry(donor);
        walker.finish_directly(tree, data, Reading::Lent { block });
    }

    /// Sends the OOB rows of tree `number` down the trees that would have grown without each set.
    pub fn regrow(
        &mut self,
        sets: &PredictorSets,
        (number, bag): (usize, &Bag),
        mut visit: impl FnMut(Block<'_>),
    ) {
        let (forest, runtime) = (self.forest, self.runtime);
        let (tree, data) = (forest.tree(number), forest.data());
        let leaves = self.walker.leaves(tree, data, &bag.oob);
        let mut reached = vec![false; tree.node_count()];
        let mut parent = vec![0; tree.node_count()];
        leaves.iter().for_each(|&leaf| reached[leaf as usize] = true);
        for node in (0..tree.node_count()).rev() {
            if let Some((_, left)) = tree.split(node) {
                reached[node] = reached[left] | reached[left + 1];
                (parent[left], parent[left + 1]) = (node, node);
            }
        }

        let grower = self
            .grower
            .get_or_insert_with(|| Box::new(forest.spec().grower(forest.data(), runtime)));
        let mut roots = Vec::new();
        grower.regrow((forest.tree_number(number), tree, bag), sets, &reached, &mut roots);
        // Each node's nearest ancestor with a regrown subtree, so that a leaf can list its own.
        let mut fork = vec![NO_DETOUR; tree.node_count()];
        for (node, &above) in parent.iter().enumerate().skip(1) {
            fork[node] = if roots[above] == NO_DETOUR { fork[above] } else { above as u32 };
        }

        let mut detours = Vec::new();
        for index in blocks(data, number) {
            let places = places_in(index, &bag.oob);
            let rows = &bag.oob[places.clone()];
            for (&row, &leaf) in rows.iter().zip(&leaves[places]) {
                let slot = row as usize % BLOCK_ROWS;
                (self.own[slot], self.sources[slot][0]) =
                    (leaf, row as usize * data.predictors().len());
                let mut at = fork[leaf as usize];
                while at != NO_DETOUR {
                    let set = sets.set_of[tree.topology.nodes[at as usize].predictor() as usize];
                    detours.push((
                        Walk::new(grower.tree.topology.entry(roots[at as usize]), slot, set),
                        true,
                    ));
                    at = fork[at as usize];
                }
            }
            data.warm(rows);
            let sources = &*self.sources;
            self.walker.walks.extend(detours.len(), detours.drain(..));
            self.walker.finish_own(&grower.tree, data, |walk| sources[walk.slot()][0]);
            visit(Block {
                index,
                tree: &grower.tree,
                rows,
                own: &self.own,
                moved: &self.walker.ended,
            });
        }
    }
}

/// Starts a walk from each pair's first parting. They are listed level by level.
#[inline(always)]
fn keep_first_partings(
    walker: &mut Walker,
    left_path: &mut [u64],
    sets: usize,
    set_of: impl Fn(u32) -> u32,
) {
    let words = sets / 64 + 1;
    let word = |walk: Walk| walk.slot() * words + walk.set() as usize / 64;
    let first_partings = walker.partings.iter().map(|parting| {
        let walk = Walk::new(parting.node(), parting.slot(), set_of(parting.set()));
        let bit = u64::from(walk.set() as usize != sets).wrapping_shl(walk.set());
        let before = left_path[word(walk)];
        left_path[word(walk)] = before | bit;
        (walk, bit & !before != 0)
    });
    walker.walks.extend(walker.partings.len(), first_partings);
    match left_path.len() <= 8 * walker.walks.len() {
        true => left_path.fill(0),
        false => walker.walks.iter().for_each(|walk| left_path[word(walk)] = 0),
    }
}

/// The blocks of rows. Trees start at different ones, so that threads seldom want the same at once.
fn blocks(data: &Dataset, tree: usize) -> impl Iterator<Item = usize> + use<> {
    let count = data.rows().div_ceil(BLOCK_ROWS);
    let start = ((tree as f64 * 0.618).fract() * count as f64) as usize;
    (start..count).chain(0..start)
}

/// Where in `oob` the rows of a block are.
fn places_in(block: usize, oob: &[u32]) -> Range<usize> {
    let first = oob.partition_point(|&row| (row as usize) < block * BLOCK_ROWS);
    let near = &oob[first..oob.len().min(first + BLOCK_ROWS)];
    first..first + near.partition_point(|&row| row as usize / BLOCK_ROWS == block)
}
