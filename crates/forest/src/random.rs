//! Keyed random streams.
//!
//! The generator is SplitMix64 (Steele, Lea and Flood 2014). It is written here because its output
//! is part of the results, which must not change with a library's version, and because every node
//! starts a stream, which must therefore cost nothing to start.

/// The state advances by this for each draw. It is 2^64 divided by the golden ratio.
const STEP: u64 = 0x9E37_79B9_7F4A_7C15;
/// This odd number spreads a child's index over all the bits of a key.
const CHILD_MULTIPLIER: u64 = 0xD134_2543_DE82_EF95;

/// Scrambles `bits`, so that every bit of the result depends on all of them.
#[inline(always)]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// What a stream is for. Streams of different purposes are unrelated.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Bag = 1,
    Node = 2,
    Shuffle = 3,
    Simulation = 4,
    Experiment = 5,
    Fingerprint = 6,
}

/// The name of a random stream: a hash of the seed, a purpose and a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64, purpose: Purpose) -> Self {
        Self(mix(seed.wrapping_add(STEP))).child(purpose as u64)
    }

    /// The key numbered `index` below this one. Its stream is unrelated to this key's.
    #[inline(always)]
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        Self(mix(self.0 ^ index.wrapping_add(1).wrapping_mul(CHILD_MULTIPLIER)))
    }

    /// Starts this key's stream from its beginning.
    #[inline(always)]
    pub fn stream(self) -> Stream {
        Stream(self.0)
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

/// A sequence of random draws.
#[derive(Clone, Debug)]
pub struct Stream(u64);

impl Stream {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(STEP);
        mix(self.0)
    }

    /// Draws uniformly from `0..bound`, with a bias under `bound / 2^64`.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }

    /// Draws uniformly between 0 and 1, both excluded.
    pub fn uniform(&mut self) -> f64 {
        // A double holds an integer of this many bits, plus a half, exactly.
        const BITS: u32 = f64::MANTISSA_DIGITS - 1;
        ((self.next() >> (u64::BITS - BITS)) as f64 + 0.5) / (1u64 << BITS) as f64
    }

    /// Draws from the standard normal distribution, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(self.uniform())).sqrt()
            * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.choose(items, items.len());
    }

    /// Moves a uniform sample of `count` items to the front, and returns it.
    pub fn choose<'a, T>(&mut self, items: &'a mut [T], count: usize) -> &'a mut [T] {
        for place in 0..count {
            items.swap(place, place + self.below(items.len() - place));
        }
        &mut items[..count]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_matches_the_published_splitmix64_sequence() {
        let mut stream = Stream(1_234_567);
        assert_eq!(stream.next(), 6_457_827_717_110_365_317);
        assert_eq!(stream.next(), 3_203_168_211_198_807_973);
    }

    #[test]
    fn every_order_of_three_items_is_equally_likely() {
        let mut seen = std::collections::HashMap::new();
        for index in 0..6000 {
            let mut items = [0, 1, 2];
            Key::new(1, Purpose::Shuffle).child(index).stream().shuffle(&mut items);
            *seen.entry(items).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), 6);
        assert!(seen.values().all(|count| (880..1120).contains(count)), "{seen:?}");
    }
}
