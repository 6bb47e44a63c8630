//! The levels that go left, at the splits of factors whose levels do not fit in a node's 32 bits.

use serde::{Deserialize, Serialize};

/// A set whose header has this flag is a sorted list of levels; any other is a bitmap.
const LIST_FLAG: u32 = 1 << 31;
/// A bitmap is quicker to read than a list, so it may be longer by this many words.
const BITMAP_ALLOWANCE: usize = 8;

const WORD_BITS: usize = u32::BITS as usize;

/// Sets laid end to end. Each is a header with its length, and then that many words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LevelSets(Vec<u32>);

impl LevelSets {
    /// Appends the set of `levels`, which may repeat, and returns where it starts.
    #[inline]
    pub fn push(&mut self, levels: &mut Vec<u32>) -> u32 {
        let start = self.0.len();
        let words = levels.iter().max().map_or(0, |&level| level as usize / WORD_BITS + 1);
        if words <= BITMAP_ALLOWANCE + levels.len() {
            self.0.push(words as u32);
            self.0.resize(start + 1 + words, 0);
            for &level in levels.iter() {
                self.0[start + 1 + level as usize / WORD_BITS] |= 1 << (level % u32::BITS);
            }
        } else {
            levels.sort_unstable();
            levels.dedup();
            self.0.push(levels.len() as u32 | LIST_FLAG);
            self.0.extend_from_slice(levels);
        }
        start as u32
    }

    /// Whether the set at `start` holds `level`.
    #[inline]
    pub fn contains(&self, start: u32, level: u32) -> bool {
        let words = self.words(start);
        if self.is_list(start) {
            words.binary_search(&level).is_ok()
        } else {
            words
                .get(level as usize / WORD_BITS)
                .is_some_and(|word| word.wrapping_shr(level) & 1 == 1)
        }
    }

    /// The levels of the set at `start`, in ascending order.
    pub fn levels(&self, start: u32) -> Vec<u32> {
        let words = self.words(start);
        if self.is_list(start) { words.to_vec() } else { levels_in_bitmap(words) }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    #[inline]
    fn is_list(&self, start: u32) -> bool {
        self.0[start as usize] & LIST_FLAG != 0
    }

    #[inline]
    fn words(&self, start: u32) -> &[u32] {
        let len = self.0[start as usize] & !LIST_FLAG;
        &self.0[start as usize + 1..][..len as usize]
    }
}

/// The numbers of the bits that are set.
pub(super) fn levels_in_bitmap(bitmap: &[u32]) -> Vec<u32> {
    let is_set = |level: &u32| bitmap[*level as usize / WORD_BITS].wrapping_shr(*level) & 1 == 1;
    (0..u32::BITS * bitmap.len() as u32).filter(is_set).collect()
}
