//! Where a tree's OOB rows land when a predictor is shuffled or barred.
//!
//! A (row, unit) pair is walked only from the node where it leaves the row's own path. All other
//! pairs cost nothing, so the work hardly depends on the number of predictors.

use std::hint::select_unpredictable;

use crate::dataset::{Rank, with_ranks};
use crate::grow::{Grower, NO_DETOUR};
use crate::walk::{BLOCK_ROWS, Rows, find_leaves, finish};
use crate::{Bag, Forest, Key, Purpose, Runtime, Tree, Walk};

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
    /// Slot `s` is row `index * BLOCK_ROWS + s`.
    pub index: usize,
    /// The tree that the leaves below belong to.
    pub tree: &'a Tree,
    pub rows: &'a [u32],
    /// Each row's own leaf, by slot.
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
    /// A bit for each (slot, unit) that has left the row's path.
    left_path: Vec<u64>,
    detours: Vec<Walk>,
    ended: Vec<Walk>,
}

/// Which row lends each OOB row its values. Both hold a row for each OOB row, in the bag's order.
#[derive(Clone, Copy)]
pub enum Donors<'a> {
    /// The same for every unit.
    Shared(&'a [u32]),
    /// Unit `u` has list number `list_of[u]`. The last entry serves the predictors of no unit.
    ByUnit { lists: &'a [u32], list_of: &'a [u32] },
}

/// Reads a walk's own unit from the row that `donor(slot, unit)` starts, and the rest from its own.
#[derive(Clone, Copy)]
struct Borrower<'a, D, U> {
    own: &'a [usize; BLOCK_ROWS],
    donor: D,
    unit_of: U,
}

impl<D: Fn(usize, u32) -> usize + Copy, U: Fn(u32) -> u32 + Copy> Borrower<'_, D, U> {
    #[inline(always)]
    fn start(self, walk: Walk, predictor: u32) -> usize {
        let (own, donor) = (self.own[walk.slot()], (self.donor)(walk.slot(), walk.unit()));
        select_unpredictable((self.unit_of)(predictor) == walk.unit(), donor, own)
    }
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

    /// Gives the OOB rows their donors' values of each unit in turn.
    pub fn substitute(
        &mut self,
        units: &Units,
        donors: Donors<'_>,
        mut visit: impl FnMut(Block<'_>),
    ) {
        let (tree, data) = (self.forest.tree(self.tree), Rows::from(self.forest.data()));
        let (paths, oob) = (&mut self.paths, &self.bag.oob);
        paths.left_path.resize(BLOCK_ROWS * (units.len() / 64 + 1), 0);
        let (starts, mut lenders, mut own) =
            (&mut [0; BLOCK_ROWS], [0; BLOCK_ROWS], [0; BLOCK_ROWS]);
        let unit_of = |predictor: u32| units.unit_of[predictor as usize];
        for (index, first, rows) in blocks(oob, self.forest.tree_number(self.tree)) {
            for (place, &row) in (first..).zip(rows) {
                starts[row as usize % BLOCK_ROWS] = row as usize * data.width;
                lenders[row as usize % BLOCK_ROWS] = match donors {
                    Donors::Shared(donors) => donors[place] as usize * data.width,
                    Donors::ByUnit { .. } => place,
                };
            }
            let (shared, block) = (|slot: usize, _| lenders[slot], (tree, data, rows, units.len()));
            let moved = match donors {
                Donors::Shared(_) if units.identity => paths.follow(
                    block,
                    Borrower { own: starts, donor: shared, unit_of: |own| own },
                    &mut own,
                ),
                Donors::Shared(_) => {
                    paths.follow(block, Borrower { own: starts, donor: shared, unit_of }, &mut own)
                }
                Donors::ByUnit { lists, list_of } => {
                    let donor = |slot: usize, unit: u32| {
                        lists[list_of[unit as usize] as usize * oob.len() + lenders[slot]] as usize
                            * data.width
                    };
                    paths.follow(block, Borrower { own: starts, donor, unit_of }, &mut own)
                }
            };
            visit(Block { index, tree, rows, own: &own, moved });
        }
    }

    /// Sends the OOB rows down the trees that would have grown without each unit.
    pub fn regrow(&mut self, units: &Units, mut visit: impl FnMut(Block<'_>)) {
        let (forest, runtime) = (self.forest, self.runtime);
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

        let grower = self
            .grower
            .get_or_insert_with(|| Box::new(forest.plot().grower(forest.data(), runtime)));
        let mut roots = Vec::new();
        let number = forest.tree_number(self.tree);
        grower.regrow((number, tree, &self.bag), units, &reached, &mut roots);
        // Each node's nearest ancestor with a regrown subtree, so that a leaf can list its own.
        let mut fork = vec![NO_DETOUR; tree.node_count()];
        for (node, &above) in parent.iter().enumerate().skip(1) {
            fork[node] = if roots[above] == NO_DETOUR { fork[above] } else { above as u32 };
        }

        let Paths { detours, ended, .. } = &mut self.paths;
        let (mut own, mut starts) = ([0; BLOCK_ROWS], [0; BLOCK_ROWS]);
        for (index, first, rows) in blocks(&self.bag.oob, number) {
            detours.clear();
            for (&row, &leaf) in rows.iter().zip(&leaves[first..]) {
                let slot = row as usize % BLOCK_ROWS;
                (own[slot], starts[slot]) = (leaf, row as usize * data.width);
                let mut at = fork[leaf as usize];
                while at != NO_DETOUR {
                    let unit = units.unit_of[tree.nodes[at as usize].predictor() as usize];
                    detours.push(Walk::new(roots[at as usize], slot, unit));
                    at = fork[at as usize];
                }
            }
            ended.resize(detours.len(), Walk::default());
            finish(&grower.tree, data, |walk: Walk, _| starts[walk.slot()], detours, ended);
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
    /// Sets each row's own leaf, and returns where the pairs that leave their row's path end.
    fn follow<D: Fn(usize, u32) -> usize + Copy, U: Fn(u32) -> u32 + Copy>(
        &mut self,
        (tree, data, rows, units): (&Tree, Rows<'_>, &[u32], usize),
        reader: Borrower<'_, D, U>,
        leaves: &mut [u32; BLOCK_ROWS],
    ) -> &[Walk] {
        let partings = with_ranks!(data.ranks, ranks => match data.plain {
            true => find_partings::<_, _, _, true>((tree, ranks, rows), reader, &mut self.detours, leaves),
            false => find_partings::<_, _, _, false>((tree, ranks, rows), reader, &mut self.detours, leaves),
        });
        // Only a pair's first parting counts. They are listed level by level.
        let (detours, left_path) = (&mut self.detours[..partings], &mut self.left_path[..]);
        let word = |walk: Walk| walk.unit() as usize / 64 * BLOCK_ROWS + walk.slot();
        let mut count = 0;
        for place in 0..partings {
            let walk = detours[place];
            let bit = u64::from(walk.unit() as usize != units).wrapping_shl(walk.unit());
            detours[count] = walk;
            count += usize::from(bit & !left_path[word(walk)] != 0);
            left_path[word(walk)] |= bit;
        }
        detours[..count].iter().for_each(|&walk| left_path[word(walk)] = 0);
        self.ended.resize(self.ended.len().max(count), Walk::default());
        finish(
            tree,
            data,
            move |walk, predictor| reader.start(walk, predictor),
            &mut detours[..count],
            &mut self.ended,
        );
        &self.ended[..count]
    }
}

/// Walks the rows' own paths, and lists a walk wherever a donor goes the other way. Returns how many.
#[inline(never)]
fn find_partings<R: Rank, D: Fn(usize, u32) -> usize, U: Fn(u32) -> u32, const PLAIN: bool>(
    (tree, ranks, rows): (&Tree, &[R], &[u32]),
    reader: Borrower<'_, D, U>,
    partings: &mut Vec<Walk>,
    leaves: &mut [u32; BLOCK_ROWS],
) -> usize {
    let nodes = &tree.nodes[..];
    let mut slots = [0u8; BLOCK_ROWS];
    slots.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = row as u8);
    leaves.fill(0);
    let (mut live, mut count) = (rows.len(), 0);
    while live > 0 {
        partings.resize(partings.len().max(count + live), Walk::default());
        let partings = &mut partings[..];
        for place in 0..std::mem::take(&mut live).min(BLOCK_ROWS) {
            let slot = usize::from(slots[place]);
            let node = nodes[leaves[slot] as usize];
            let (predictor, unit) = (node.predictor() as usize, (reader.unit_of)(node.predictor()));
            let side = |start: usize| {
                u32::from(tree.goes_right::<PLAIN>(node, ranks[start + predictor].wide()))
            };
            let (own, donor) = (side(reader.own[slot]), side((reader.donor)(slot, unit)));
            partings[count] = Walk::new(node.left + donor, slot, unit);
            count += (own ^ donor) as usize;
            let at = node.left + own;
            leaves[slot] = at;
            slots[live % BLOCK_ROWS] = slot as u8;
            live += usize::from(nodes[at as usize].left != at);
        }
    }
    count
}
