//! A model in words.

use std::fmt;

use ridge_basis_basis::{Basis, Bias, Family};
use ridge_basis_evidence::Stop;

use crate::Model;

/// Displays a number to so many significant digits, with no trailing zeros.
///
/// ```
/// use ridge_basis::Rounded;
///
/// assert_eq!([0.012345, 1234.5, 2.5e-9].map(|value| Rounded(value, 3).to_string()), ["0.0123", "1230", "2.5e-9"]);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Rounded(pub f64, pub usize);

impl fmt::Display for Rounded {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rounded = format!("{:.*e}", self.1.saturating_sub(1), self.0).parse().unwrap_or(self.0);
        let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
        out.pad(&if is_plain { format!("{rounded}") } else { format!("{rounded:e}") })
    }
}

impl Model {
    /// What was chosen and how well it fits, as `(topic, sentence)`. `place` writes a value of x.
    pub fn describe(&self, place: impl Fn(f64) -> String) -> Vec<(&'static str, String)> {
        let tuning = &self.tuning;
        let mut lines = vec![("model", self.describe_basis())];
        if let (Some(lambda), Some(alpha), Some(beta)) = (tuning.lambda, tuning.alpha, tuning.beta) {
            let how = match tuning.stop {
                Stop::Given => "as given".into(),
                Stop::Converged | Stop::StepsTaken | Stop::StepLimit => {
                    format!("after {} steps of re-estimation", tuning.trace.len())
                }
                _ => "the best for these data".into(),
            };
            lines.push((
                "penalty",
                format!(
                    "λ = {} (α = {}, β = {}), {how}",
                    Rounded(lambda, 4),
                    Rounded(alpha, 4),
                    Rounded(beta, 4)
                ),
            ));
        }
        let noise = match self
            .noise
            .as_ref()
            .map(|profile| profile.extremes())
            .filter(|[least, most]| most.1 > 1.02 * least.1)
        {
            Some(extremes) => {
                let [least, most] = extremes.map(|(x, relative)| {
                    format!("{} near {}", Rounded(tuning.noise_sd * relative, 3), place(x))
                });
                format!("standard deviation varies along x, from {least} to {most}")
            }
            None if tuning.noise_sd.is_infinite() => "unknown".into(),
            None => format!("standard deviation {}", Rounded(tuning.noise_sd, 4)),
        };
        lines.push(("noise", noise));
        let evidence = Some(tuning.log_evidence).filter(|evidence| evidence.is_finite());
        let evidence = evidence.map_or_else(String::new, |evidence| format!(", log evidence {evidence:.2}"));
        lines.push(("complexity", format!("{:.1} effective parameters{evidence}", tuning.gamma)));
        lines
    }

    fn describe_basis(&self) -> String {
        let count = self.basis().count();
        let plural = if count == 1 { "" } else { "s" };
        let functions = match self.basis() {
            Family::Gaussian(basis) => {
                format!("{count} Gaussian{plural} of width {}", Rounded(basis.width(), 4))
            }
            Family::Sigmoid(basis) => {
                format!("{count} sigmoid{plural} of scale {}", Rounded(basis.scale(), 4))
            }
            Family::Polynomial(_) => format!("a polynomial of degree {count}"),
            Family::Monomial(_) => format!("raw powers up to degree {count}"),
            Family::Linear(_) => format!("linear in {count} column{plural}"),
            _ if self.is_automatic() => return self.describe_automatic(),
            _ => format!("{count} Gaussian{plural} of given widths"),
        };
        let bias = match self.bias {
            Bias::Free => "a free constant",
            Bias::Penalized => "a penalized constant",
            Bias::None => "no constant",
        };
        let kept =
            self.curve.parts[0].posterior.mean().iter().skip(1).filter(|weight| **weight != 0.0).count();
        let relevant = if self.tuning.alpha.is_none() {
            format!("; {kept} of the {count} are relevant")
        } else {
            String::new()
        };
        format!("{functions}, with {bias}{relevant}")
    }

    fn describe_automatic(&self) -> String {
        let Family::Multiscale(basis) = self.basis() else { return String::new() };
        let widths = basis.bumps().iter().map(|bump| bump.width);
        let (narrowest, widest) = (widths.clone().fold(f64::INFINITY, f64::min), widths.fold(0.0, f64::max));
        let best = match basis.count() {
            0 => "a constant".into(),
            _ if narrowest == widest => format!("smooth Gaussians of width {}", Rounded(widest, 2)),
            count => format!(
                "{count} Gaussians from {} to {} wide, narrow only where the data show detail",
                Rounded(narrowest, 2),
                Rounded(widest, 2)
            ),
        };
        match self.curve.parts.len() - 1 {
            0 => format!("automatic: {best}"),
            others => format!(
                "automatic: {best}, averaged with {others} other plausible model{}",
                if others == 1 { "" } else { "s" }
            ),
        }
    }

    /// A polynomial as a formula in `x` to paste into a spreadsheet, with every digit.
    ///
    /// Where powers of x would cancel, as with dates, it is in powers of the distance from the middle
    /// of the data. `None` for other bases, and if neither form gives the curve to nine digits.
    pub fn equation(&self) -> Option<String> {
        let span = self.spans()[0];
        let grid = span.grid(33);
        let curve = self.predict(&grid).ok()?.mean;
        let tolerance = 1e-9 * curve.fold(0.0, |most, value| value.abs().max(most));
        let formula = |origin: f64| {
            let powers = self.powers_about(origin)?.coefficients;
            let value = |x: f64| {
                powers.iter().enumerate().map(|(power, c)| c * (x - origin).powi(power as i32)).sum::<f64>()
            };
            let variable = if origin == 0.0 { "x".into() } else { format!("(x {})", signed(-origin)) };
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
        formula(0.0)
            .or_else(|| formula(Rounded((span.at(0.5) / step).round() * step, 15).to_string().parse().ok()?))
    }
}

fn signed(value: f64) -> String {
    format!("{} {:?}", if value < 0.0 { '-' } else { '+' }, value.abs())
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.describe(|x| Rounded(x, 4).to_string())
            .iter()
            .try_for_each(|(topic, text)| writeln!(out, "{topic:<11}{text}"))
    }
}
