//! Sparse matrices, and vectors whose cost is in proportion to their nonzeros.

/// A sum this much smaller than its terms is rounding noise, and counts as zero.
pub(super) const CANCELLED: f64 = 1e-11;

/// What a [`Vector`] holds. The default is zero.
pub(super) trait Entry: Copy + Default {
    /// `self` − `other` × `factor`, or zero where the two cancel.
    fn less(self, other: Self, factor: f64) -> Self;
    fn times(self, factor: f64) -> Self;
    fn is_zero(self) -> bool;
}

impl Entry for f64 {
    #[inline]
    fn less(self, other: Self, factor: f64) -> Self {
        let rest = self - other * factor;
        if rest.abs() < CANCELLED * self.abs() { 0.0 } else { rest }
    }

    #[inline]
    fn times(self, factor: f64) -> Self {
        self * factor
    }

    #[inline]
    fn is_zero(self) -> bool {
        self == 0.0
    }
}

/// A set of small numbers.
#[derive(Clone, Debug, Default)]
pub(super) struct Bits {
    pub words: Vec<u64>,
}

impl Bits {
    pub fn new(size: usize) -> Self {
        Self { words: vec![0; size.div_ceil(64)] }
    }

    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.words[index / 64] |= 1 << (index % 64);
    }

    /// Inserts everything below `size`.
    pub fn fill(&mut self, size: usize) {
        self.words[..size / 64].fill(u64::MAX);
        (size / 64 * 64..size).for_each(|index| self.insert(index));
    }

    /// Visits the members in increasing order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (block, &word) in self.words.iter().enumerate() {
            ones(word).for_each(|bit| visit(64 * block + bit));
        }
    }

    /// Visits the members in increasing order, and removes them.
    #[inline]
    pub fn drain(&mut self, visit: impl FnMut(usize)) {
        self.for_each(visit);
        self.words.fill(0);
    }
}

/// The places of the ones in `word`, from the lowest.
#[inline]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// A matrix as a list of lines, which are all rows or all columns.
#[derive(Clone, Debug)]
pub(super) struct Matrix {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Default for Matrix {
    fn default() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }
}

impl Matrix {
    pub fn lines(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn line(&self, index: usize) -> &[(usize, f64)] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }

    pub fn has_entries(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.entries.clear();
    }

    #[inline]
    pub fn push(&mut self, line: impl IntoIterator<Item = (usize, f64)>) {
        self.entries.extend(line);
        self.starts.push(self.entries.len());
    }

    pub fn renumber(&mut self, new_index: &[usize]) {
        self.entries.iter_mut().for_each(|entry| entry.0 = new_index[entry.0]);
    }

    /// Becomes the transpose of `other`, with so many `lines`.
    pub fn transpose(&mut self, other: &Self, lines: usize) {
        self.starts.clear();
        self.starts.resize(lines + 2, 0);
        other.entries.iter().for_each(|entry| self.starts[entry.0 + 2] += 1);
        (2..lines + 2).for_each(|line| self.starts[line] += self.starts[line - 1]);
        self.entries.resize(other.entries.len(), (0, 0.0));
        // Each line's start is kept one place on, so that filling the line leaves the next one's start there.
        for index in 0..other.lines() {
            for &(line, value) in other.line(index) {
                self.entries[self.starts[line + 1]] = (index, value);
                self.starts[line + 1] += 1;
            }
        }
        self.starts.pop();
    }
}

/// A dense vector that knows where it may be nonzero.
#[derive(Clone, Debug)]
pub(super) struct Vector<T> {
    pub values: Vec<T>,
    pub pattern: Bits,
}

impl<T: Entry> Vector<T> {
    pub fn new(size: usize) -> Self {
        Self { values: vec![T::default(); size], pattern: Bits::new(size) }
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        self.values[index] = value;
        self.pattern.insert(index);
    }

    #[inline]
    pub fn subtract(&mut self, index: usize, value: T, factor: f64) {
        self.set(index, self.values[index].less(value, factor));
    }

    /// Subtracts `value` times a line of a matrix.
    #[inline]
    pub fn subtract_line(&mut self, line: &[(usize, f64)], value: T) {
        if !value.is_zero() {
            line.iter().for_each(|&(index, factor)| self.subtract(index, value, factor));
        }
    }

    pub fn multiply(&mut self, factors: &[f64]) {
        self.pattern.for_each(|index| self.values[index] = self.values[index].times(factors[index]));
    }

    /// Visits the entries in order, and leaves zeros.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(usize, T)) {
        self.pattern.drain(|index| visit(index, std::mem::take(&mut self.values[index])));
    }

    /// Solves with a unit lower triangle, given by its columns without the diagonal.
    pub fn solve_lower(&mut self, triangle: &Matrix) {
        if !triangle.has_entries() {
            return;
        }
        for block in 0..self.pattern.words.len() {
            let mut ahead = u64::MAX;
            while let Some(bit) = ones(self.pattern.words[block] & ahead).next() {
                let index = 64 * block + bit;
                self.subtract_line(triangle.line(index), self.values[index]);
                ahead = !1 << bit;
            }
        }
    }

    /// Solves with a unit upper triangle, given by its columns without the diagonal.
    pub fn solve_upper(&mut self, triangle: &Matrix) {
        if !triangle.has_entries() {
            return;
        }
        for block in (0..self.pattern.words.len()).rev() {
            let mut ahead = u64::MAX;
            while let Some(bit) = (self.pattern.words[block] & ahead).checked_ilog2() {
                let index = 64 * block + bit as usize;
                self.subtract_line(triangle.line(index), self.values[index]);
                ahead = (1 << bit) - 1;
            }
        }
    }
}
