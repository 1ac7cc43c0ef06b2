//! A sparse LU factorization of a basis, built column by column (Gilbert and Peierls, 1988).

use super::form::Form;
use super::sparse::{Bits, Entry, Matrix, Vector, ones};

/// The rank of a row that has no pivot yet.
const OPEN: usize = usize::MAX;
/// A pivot may be this much smaller than the largest on offer, for the sake of sparsity.
const THRESHOLD: f64 = 0.1;

/// B = LUD with unit triangles, once the rows and columns are put in the order of their pivots.
#[derive(Clone, Debug)]
pub(super) struct Lu {
    /// Each row's place in that order.
    pub rank: Vec<usize>,
    /// The row in each place.
    pub row_at: Vec<usize>,
    lower: Matrix,
    upper: Matrix,
    lower_rows: Matrix,
    upper_rows: Matrix,
    /// The inverse of D.
    reciprocals: Vec<f64>,
    /// The column under elimination, by row, and the ranks of its rows that have pivots.
    work: Vector<f64>,
    reached: Bits,
}

impl Lu {
    pub fn new(height: usize) -> Self {
        Self {
            rank: vec![OPEN; height],
            row_at: Vec::new(),
            lower: Matrix::default(),
            upper: Matrix::default(),
            lower_rows: Matrix::default(),
            upper_rows: Matrix::default(),
            reciprocals: Vec::new(),
            work: Vector::new(height),
            reached: Bits::new(height),
        }
    }

    /// Factorizes the `basic` columns, and returns them in the order of their pivots, unless they are singular.
    pub fn factorize(&mut self, form: &Form, mut basic: Vec<usize>) -> Option<Vec<usize>> {
        self.rank.fill(OPEN);
        self.row_at.clear();
        self.reciprocals.clear();
        self.lower.clear();
        self.upper.clear();
        // For each column that is still to come, one more than its entries in open rows; else zero.
        let mut counts = vec![0_u32; form.width()];
        basic.iter().for_each(|&column| counts[column] = form.columns.line(column).len() as u32 + 1);
        // A column with one such entry causes no fill, and most bases are made of nothing else.
        let mut singletons: Vec<usize> = basic.iter().copied().filter(|&column| counts[column] == 2).collect();
        let mut order = Vec::with_capacity(basic.len());
        while order.len() < form.height() {
            let column = singletons.pop().or_else(|| {
                basic.retain(|&column| counts[column] > 0);
                basic.iter().copied().min_by_key(|&column| counts[column])
            })?;
            counts[column] = 0;
            order.push(column);
            let row = self.add_column(form, form.columns.line(column))?;
            for &(other, _) in form.rows.line(row) {
                counts[other] = counts[other].saturating_sub(1);
                if counts[other] == 2 {
                    singletons.push(other);
                }
            }
        }
        self.lower.renumber(&self.rank);
        self.lower_rows.transpose(&self.lower, form.height());
        self.upper_rows.transpose(&self.upper, form.height());
        Some(order)
    }

    /// Gives `column` the next pivot, and returns that pivot's row.
    fn add_column(&mut self, form: &Form, column: &[(usize, f64)]) -> Option<usize> {
        let eliminated = self.lower.has_entries().then(|| self.eliminate(column));
        let column = eliminated.as_deref().unwrap_or(column);
        let open = column.iter().copied().filter(|entry| self.rank[entry.0] == OPEN);
        let largest = open.clone().map(|entry| entry.1.abs()).fold(0.0, f64::max);
        let stable = open.clone().filter(|entry| entry.1.abs() >= THRESHOLD * largest);
        let (row, pivot) = stable.min_by_key(|entry| form.rows.line(entry.0).len())?;
        let reciprocal = pivot.recip();
        self.lower.push(open.filter(|entry| entry.0 != row).map(|(row, entry)| (row, entry * reciprocal)));
        let closed = column.iter().filter(|entry| self.rank[entry.0] != OPEN);
        self.upper.push(closed.map(|&(row, entry)| (self.rank[row], entry * reciprocal)));
        self.rank[row] = self.row_at.len();
        self.row_at.push(row);
        self.reciprocals.push(reciprocal);
        Some(row)
    }

    /// The nonzeros of `column` after the eliminations so far.
    fn eliminate(&mut self, column: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let Self { work, reached, rank, .. } = self;
        let mut subtract = |line: &[(usize, f64)], value: Option<usize>, reached: &mut Bits| {
            work.subtract_line(line, value.map_or(-1.0, |row| work.values[row]));
            line.iter().filter(|entry| rank[entry.0] != OPEN).for_each(|entry| reached.insert(rank[entry.0]));
        };
        subtract(column, None, reached);
        for block in 0..reached.words.len() {
            while let Some(bit) = ones(reached.words[block]).next() {
                reached.words[block] ^= 1 << bit;
                let place = 64 * block + bit;
                subtract(self.lower.line(place), Some(self.row_at[place]), reached);
            }
        }
        let mut entries = Vec::new();
        work.drain(|row, entry| entries.extend((entry != 0.0).then_some((row, entry))));
        entries
    }

    /// Multiplies by the inverse.
    pub fn solve<T: Entry>(&self, vector: &mut Vector<T>) {
        vector.solve_lower(&self.lower);
        vector.solve_upper(&self.upper);
        vector.multiply(&self.reciprocals);
    }

    /// Multiplies by the inverse's transpose.
    pub fn solve_transposed<T: Entry>(&self, vector: &mut Vector<T>) {
        vector.multiply(&self.reciprocals);
        vector.solve_lower(&self.upper_rows);
        vector.solve_upper(&self.lower_rows);
    }
}
