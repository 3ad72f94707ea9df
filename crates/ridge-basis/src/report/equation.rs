//! A polynomial as a formula.

use ridge_basis_basis::Family;
use ridge_basis_evidence::Link;
use ridge_basis_ridge::Reading;

use crate::model::Model;
use crate::rounded::Rounded;

impl Model {
    /// A polynomial as a formula in `x` to paste into a spreadsheet, with every digit.
    ///
    /// Where powers of x would cancel, as with dates, it is in powers of the distance from the middle
    /// of the data. `None` for other bases, and if neither form gives the curve to nine digits.
    pub fn equation(&self) -> Option<String> {
        let (span, x) = (self.fit.curve.spans[0], if self.fit.warp.is_some() { "ln(x)" } else { "x" });
        let grid = span.grid(33);
        matches!(self.basis(), Family::Polynomial(_) | Family::Monomial(_)).then_some(())?;
        let curve: ndarray::Array1<f64> =
            self.fit.curve.along(&grid, Reading::VALUE).iter().map(|at| at.mean).collect();
        let tolerance = 1e-9 * curve.fold(0.0, |most, value| value.abs().max(most));
        let formula = |origin: f64| {
            let powers = self.powers_about(origin)?.coefficients;
            let value = |x: f64| {
                powers.iter().enumerate().map(|(power, c)| c * (x - origin).powi(power as i32)).sum::<f64>()
            };
            let variable = if origin == 0.0 { x.into() } else { format!("({x} {})", signed(-origin)) };
            let term = |(power, &c): (usize, &f64)| match power {
                0 => format!("{c:?}"),
                1 => format!(" {}*{variable}", signed(c)),
                _ => format!(" {}*{variable}^{power}", signed(c)),
            };
            let is_faithful =
                grid.iter().zip(&curve).all(|(&x, curve)| (value(x) - curve).abs() <= tolerance);
            is_faithful.then(|| powers.iter().enumerate().map(term).collect::<String>())
        };
        // A spreadsheet keeps 15 digits of what is typed, so the origin must be short.
        let step = 10f64.powf((span.length() / 10.0).log10().floor());
        let middle = || Rounded((span.at(0.5) / step).round() * step, 15).to_string().parse().ok();
        let formula = formula(0.0).or_else(|| formula(middle()?))?;
        Some(match self.fit.noise.link {
            Link::Identity => formula,
            Link::Log { gain } => format!("{gain:?}*exp({formula})"),
            Link::Counts { .. } => format!("exp({formula})"),
        })
    }
}

fn signed(value: f64) -> String {
    format!("{} {:?}", if value < 0.0 { '-' } else { '+' }, value.abs())
}
