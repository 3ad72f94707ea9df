//! The shortest vector that meets linear inequalities, by Goldfarb and Idnani's dual active-set method.

use ndarray::{Array1, ArrayView1, Zip};

/// A normal that is this close to the span of the active ones lies in it.
const DEPENDENT: f64 = 1e-11;

/// The point nearest the origin under the constraints that are active, which are added one at a time.
pub(crate) struct LeastDistance {
    point: Array1<f64>,
    /// The active normals are `QR`. These are the columns of `Q`.
    axes: Vec<Array1<f64>>,
    /// The columns of `R`, each down to the diagonal.
    triangle: Vec<Vec<f64>>,
    multipliers: Vec<f64>,
}

impl LeastDistance {
    pub(crate) fn new(dimension: usize) -> Self {
        Self {
            point: Array1::zeros(dimension),
            axes: Vec::new(),
            triangle: Vec::new(),
            multipliers: Vec::new(),
        }
    }

    pub(crate) fn point(&self) -> ArrayView1<'_, f64> {
        self.point.view()
    }

    pub(crate) fn active(&self) -> usize {
        self.axes.len()
    }

    /// Requires `normal · point ≥ bound`, for a normal of length 1; or returns false if nothing meets that
    /// and the active constraints. One that is released on the way is forgotten, and may be broken later.
    pub(crate) fn require(&mut self, normal: ArrayView1<f64>, bound: f64) -> bool {
        let mut multiplier = 0.0;
        if normal.dot(&self.point) >= bound {
            return true;
        }
        loop {
            let (mut along, across) = self.split(normal);
            let (rates, length) = (self.back_substitute(&along), across.dot(&across).sqrt());
            let shortfall = (bound - normal.dot(&self.point)).max(0.0);
            let full_step = if length > DEPENDENT { shortfall / (length * length) } else { f64::INFINITY };
            let release = (0..rates.len())
                .filter(|&index| rates[index] > 0.0)
                .map(|index| (index, self.multipliers[index] / rates[index]))
                .min_by(|(_, one), (_, other)| one.total_cmp(other))
                .filter(|&(_, step)| step < full_step);
            let step = release.map_or(full_step, |(_, step)| step);
            if !step.is_finite() {
                return false;
            }
            self.point.scaled_add(step, &across);
            self.multipliers
                .iter_mut()
                .zip(rates)
                .for_each(|(own, rate)| *own = (*own - step * rate).max(0.0));
            multiplier += step;
            let Some((index, _)) = release else {
                along.push(length);
                self.axes.push(across / length);
                self.triangle.push(along);
                self.multipliers.push(multiplier);
                return true;
            };
            self.release(index);
        }
    }

    /// A vector's share of each axis, and the rest of it. Gram and Schmidt's process is exact if done twice.
    fn split(&self, vector: ArrayView1<f64>) -> (Vec<f64>, Array1<f64>) {
        let (mut along, mut across) = (vec![0.0; self.active()], vector.to_owned());
        for _ in 0..2 {
            for (sum, axis) in along.iter_mut().zip(&self.axes) {
                let share = axis.dot(&across);
                across.scaled_add(-share, axis);
                *sum += share;
            }
        }
        (along, across)
    }

    fn back_substitute(&self, values: &[f64]) -> Vec<f64> {
        let mut solved = values.to_vec();
        for (index, column) in self.triangle.iter().enumerate().rev() {
            let value = solved[index] / column[index];
            solved.iter_mut().zip(column).for_each(|(own, entry)| *own -= entry * value);
            solved[index] = value;
        }
        solved
    }

    /// Takes out a column of `R`, and makes the rest a triangle again by Givens rotations.
    fn release(&mut self, index: usize) {
        self.triangle.remove(index);
        self.multipliers.remove(index);
        for row in index..self.triangle.len() {
            let (above, below) = (self.triangle[row][row], self.triangle[row][row + 1]);
            let (cos, sin) = (above / above.hypot(below), below / above.hypot(below));
            let rotate = |one: &mut f64, other: &mut f64| {
                (*one, *other) = (cos * *one + sin * *other, cos * *other - sin * *one);
            };
            for column in &mut self.triangle[row..] {
                let (upper, lower) = column.split_at_mut(row + 1);
                rotate(&mut upper[row], &mut lower[0]);
            }
            self.triangle[row].pop();
            let (upper, lower) = self.axes.split_at_mut(row + 1);
            Zip::from(&mut upper[row]).and(&mut lower[0]).for_each(rotate);
        }
        self.axes.pop();
    }
}
