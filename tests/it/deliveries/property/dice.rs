//! The seeded source of every choice.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Dice {
    random: ChaCha8Rng,
    serial: u32,
}

impl Dice {
    /// Each layout has a stream of its own, so it is the same in a short run and a long one.
    pub fn new(seed: u64, layout: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(layout as u64);
        Self { random, serial: 0 }
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.random.random_ratio(chance, 100)
    }

    /// Both ends are included.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        self.random.random_range(least..=most)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.random).unwrap().clone()
    }

    /// Different ones, and no more than there are.
    pub fn some<T: Clone>(&mut self, items: &[T], least: usize, most: usize) -> Vec<T> {
        let count = self.between(least, most);
        items.sample(&mut self.random, count).cloned().collect()
    }

    /// A number that it has not given before.
    pub fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }
}
