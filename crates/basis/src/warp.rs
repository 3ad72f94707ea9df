/// A logarithmic scale of x: `u = ln(x − low + shift)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Warp {
    /// The x at which the logarithm's argument is `shift`.
    pub low: f64,
    /// See `low`. Where the two are equal, u is `ln x`.
    pub shift: f64,
}

impl Warp {
    /// `ln x`, which only positive x have.
    pub const LOG: Self = Self { low: 0.0, shift: 0.0 };

    /// Below this argument a shifted logarithm goes on as a straight line, so that every x has a place.
    fn knee(self) -> f64 {
        self.shift / 1000.0
    }

    /// u, and its first and second derivative by x.
    pub fn derivatives(self, x: f64) -> [f64; 3] {
        let argument = x - self.low + self.shift;
        if argument < self.knee() {
            return [self.knee().ln() + argument / self.knee() - 1.0, self.knee().recip(), 0.0];
        }
        [argument.ln(), argument.recip(), -argument.powi(-2)]
    }

    /// u.
    pub fn apply(self, x: f64) -> f64 {
        self.derivatives(x)[0]
    }

    /// The x that has this u.
    pub fn undo(self, u: f64) -> f64 {
        let past_knee = u - self.knee().ln();
        let argument = if past_knee < 0.0 { self.knee() * (1.0 + past_knee) } else { u.exp() };
        argument - self.shift + self.low
    }
}
