//! The variable with the least key, where few keys change between two questions.

use super::sparse::{Bits, ones};

/// Keys in blocks of 64, each with its minimum. A key is computed only when it is asked for after a change.
#[derive(Clone, Debug)]
pub(super) struct Queue {
    size: usize,
    keys: Vec<[f64; 64]>,
    minima: Vec<f64>,
    stale: Bits,
}

impl Queue {
    pub fn new(size: usize) -> Self {
        let blocks = size.div_ceil(64);
        Self {
            size,
            keys: vec![[f64::INFINITY; 64]; blocks],
            minima: vec![f64::INFINITY; blocks],
            stale: Bits::new(size),
        }
    }

    /// Notes that a key may have changed.
    #[inline]
    pub fn touch(&mut self, index: usize) {
        self.stale.insert(index);
    }

    pub fn touch_all(&mut self) {
        self.stale.fill(self.size);
    }

    /// Leaves `index` out until it is next touched.
    pub fn remove(&mut self, index: usize) {
        self.keys[index / 64][index % 64] = f64::INFINITY;
        self.minima[index / 64] = minimum(&self.keys[index / 64]);
    }

    /// The first index with the least key, and that key, unless all are +∞.
    #[inline]
    pub fn least(&mut self, key: impl Fn(usize) -> f64) -> Option<(usize, f64)> {
        let (mut best, mut least) = (None, f64::INFINITY);
        for (block, (stale, own)) in self.stale.words.iter_mut().zip(&mut self.minima).enumerate() {
            if *stale != 0 {
                let keys = &mut self.keys[block];
                ones(std::mem::take(stale)).for_each(|bit| keys[bit] = key(64 * block + bit));
                *own = minimum(keys);
            }
            if *own < least {
                (best, least) = (Some(block), *own);
            }
        }
        Some((64 * best? + self.keys[best?].iter().position(|&key| key == least)?, least))
    }
}

#[inline]
fn minimum(keys: &[f64; 64]) -> f64 {
    let lesser = |a: f64, b: f64| if b < a { b } else { a };
    // Eight independent minima vectorize.
    let mut lanes = [f64::INFINITY; 8];
    for chunk in keys.as_chunks::<8>().0 {
        lanes = std::array::from_fn(|lane| lesser(lanes[lane], chunk[lane]));
    }
    lanes.into_iter().fold(f64::INFINITY, lesser)
}
