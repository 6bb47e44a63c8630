//! Spatial validation: compact blocks of the map are held out whole (Roberts et al. 2017).

use super::Fold;
use crate::{Bag, Clusters, Draw, Error, Predictor, Result, Scheme, WholeClusters};

/// Fewer blocks would give no error bar. More would leave most rows near a block's edge, where the
/// neighbouring block gives them away.
const BLOCKS: usize = 12;

/// Each tree draws whole blocks, and is judged on the others. A row without a place is not judged.
#[derive(Debug)]
pub struct Blocks {
    blocks: WholeClusters,
    is_placed: Vec<bool>,
    folds: Vec<Fold>,
}

struct Place {
    row: u32,
    at: [f64; 2],
}

impl Blocks {
    /// Divides the map into rectangles that hold about equally many rows. Both `coordinates` are
    /// taken to be in one unit.
    pub fn new(coordinates: [&Predictor; 2]) -> Result<Self> {
        let rows = coordinates[0].ranks().len();
        let place = |row: usize| {
            let [x, y] = coordinates.map(|column| column.value(row));
            Some(Place { row: row as u32, at: [x?, y?] })
        };
        let mut places: Vec<Place> = (0..rows).filter_map(place).collect();
        let mut members = Vec::new();
        divide(&mut places, BLOCKS, &mut members);
        if members.len() < 2 {
            return Err(Error::option("coords", "names one place only, so no row can be held out"));
        }

        let mut ids = vec![0; rows];
        for (block, id) in members.iter().zip(1..) {
            block.iter().for_each(|&row| ids[row as usize] = id);
        }
        let fold = |(judged, id): (Vec<u32>, u32)| Fold {
            training: (0..rows as u32).filter(|&row| ids[row as usize] != id).collect(),
            judged,
        };
        let clusters = Clusters::new(&ids).judged_on(places.iter().map(|place| place.row));
        Ok(Self {
            blocks: WholeClusters(clusters),
            is_placed: ids.iter().map(|&id| id > 0).collect(),
            folds: members.into_iter().zip(1..).map(fold).collect(),
        })
    }
}

/// Cuts `places` across their longer side until there are `blocks` parts, and appends the rows of
/// each to `members`. Rows at one place stay together.
fn divide(places: &mut [Place], blocks: usize, members: &mut Vec<Vec<u32>>) {
    let extent = |axis: usize| {
        let along = || places.iter().map(|place| place.at[axis]);
        along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
    };
    let axis = usize::from(extent(1) > extent(0));
    if blocks == 1 || extent(axis) <= 0.0 {
        let mut rows: Vec<u32> = places.iter().map(|place| place.row).collect();
        rows.sort_unstable();
        members.push(rows);
        return;
    }
    places.sort_unstable_by(|a, b| a.at[axis].total_cmp(&b.at[axis]));
    let wanted = places.len() * (blocks / 2) / blocks;
    let can_cut = |&cut: &usize| places[cut - 1].at[axis] < places[cut].at[axis];
    let nearest = (1..places.len()).filter(can_cut).min_by_key(|cut| cut.abs_diff(wanted));
    let (first, second) = places.split_at_mut(nearest.expect("the places differ along this side"));
    divide(first, blocks / 2, members);
    divide(second, blocks - blocks / 2, members);
}

impl Scheme for Blocks {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        self.blocks.fill(bag, draw);
        bag.oob.retain(|&row| self.is_placed[row as usize]);
    }

    fn clusters(&self) -> Option<&Clusters> {
        self.blocks.clusters()
    }

    fn folds(&self) -> &[Fold] {
        &self.folds
    }
}
