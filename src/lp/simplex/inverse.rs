//! The inverse of the basis, as an LU factorization and an eta column for each pivot since.

use super::form::Form;
use super::lu::Lu;
use super::sparse::{Entry, Matrix, Vector};

/// A set of etas.
type Etas = u128;
pub(super) const MOST_ETAS: usize = Etas::BITS as usize;

/// Each basic column has a place. Vectors over the rows are indexed by [`Lu::rank`].
#[derive(Clone, Debug)]
pub(super) struct Inverse {
    pub lu: Lu,
    /// The column in each place.
    pub basic: Vec<usize>,
    /// The place of each basic column.
    pub place: Vec<usize>,
    /// Each eta's entries off its pivot.
    etas: Matrix,
    /// Each eta's place, and the reciprocal of its pivot.
    pivots: Vec<(usize, f64)>,
    /// For each place, the etas with an entry there, so that a transposed solve can pass over the others.
    readers: Vec<Etas>,
}

impl Inverse {
    pub fn new(form: &Form) -> Self {
        Self {
            lu: Lu::new(form.height()),
            basic: Vec::new(),
            place: vec![0; form.width()],
            etas: Matrix::default(),
            pivots: Vec::new(),
            readers: vec![0; form.height()],
        }
    }

    pub fn eta_count(&self) -> usize {
        self.pivots.len()
    }

    /// Starts anew from the `basic` columns, which all get new places. Fails if they are singular.
    pub fn factorize(&mut self, form: &Form, basic: Vec<usize>) -> Option<()> {
        self.etas.clear();
        self.pivots.clear();
        self.readers.fill(0);
        self.basic = self.lu.factorize(form, basic)?;
        self.basic.iter().enumerate().for_each(|(place, &column)| self.place[column] = place);
        Some(())
    }

    /// Puts `column` in `place`. `entries` are its product with the inverse so far, and `pivot` is the one in `place`.
    pub fn replace(&mut self, place: usize, column: usize, entries: &[(usize, f64)], pivot: f64) {
        let eta = 1 << self.pivots.len();
        entries.iter().for_each(|entry| self.readers[entry.0] |= eta);
        self.etas.push(entries.iter().copied().filter(|entry| entry.0 != place));
        self.pivots.push((place, pivot.recip()));
        self.basic[place] = column;
        self.place[column] = place;
    }

    /// Multiplies by the inverse (FTRAN).
    pub fn solve<T: Entry>(&self, vector: &mut Vector<T>) {
        self.lu.solve(vector);
        for (eta, &(place, reciprocal)) in self.pivots.iter().enumerate() {
            if !vector.values[place].is_zero() {
                vector.values[place] = vector.values[place].times(reciprocal);
                vector.subtract_line(self.etas.line(eta), vector.values[place]);
            }
        }
    }

    /// Multiplies by the inverse's transpose (BTRAN).
    pub fn solve_transposed<T: Entry>(&self, vector: &mut Vector<T>) {
        let mut due: Etas = 0;
        vector.pattern.for_each(|place| due |= self.readers[place]);
        while let Some(eta) = due.checked_ilog2() {
            let (place, reciprocal) = self.pivots[eta as usize];
            let entries = self.etas.line(eta as usize).iter().filter(|entry| !vector.values[entry.0].is_zero());
            let value =
                entries.fold(vector.values[place], |sum, &(other, entry)| sum.less(vector.values[other], entry));
            vector.set(place, value.times(reciprocal));
            if !value.is_zero() {
                due |= self.readers[place];
            }
            due &= (1 << eta) - 1;
        }
        self.lu.solve_transposed(vector);
    }
}
