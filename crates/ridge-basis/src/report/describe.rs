//! A model in words.

use std::fmt;

use ridge_basis_basis::{Basis, Bias, Family};
use ridge_basis_evidence::automatic::Period;
use ridge_basis_evidence::{Link, Stop};

use super::trend::Course;
use crate::model::Model;
use crate::rounded::Rounded;

pub(super) const SET_ASIDE: &str = "set aside";

impl Model {
    /// What was chosen and how well it fits, as `(topic, sentence)`. `place` writes a value of x.
    pub fn describe(&self, place: impl Fn(f64) -> String) -> Vec<(&'static str, String)> {
        self.describe_in(&place, &|length, digits| Rounded(length, digits).to_string())
    }

    /// The same, where `length` writes a distance in x to so many digits.
    pub(super) fn describe_in(
        &self,
        place: &dyn Fn(f64) -> String,
        length: &dyn Fn(f64, usize) -> String,
    ) -> Vec<(&'static str, String)> {
        let (tuning, course) = (self.tuning(), Course::of(self));
        let mut lines = vec![(
            "model",
            if self.is_automatic() {
                self.describe_automatic(course.as_ref(), place)
            } else {
                self.describe_basis()
            },
        )];
        lines.extend(course.map(|course| ("trend", course.describe(place))));
        lines.extend(self.describe_interactions().map(|words| ("together", words)));
        lines.extend(self.periods().iter().map(|cycle| ("cycle", self.describe_cycle(cycle, length))));
        lines.extend(self.shape().map(|shape| ("shape", format!("{shape} across the data"))));
        lines.extend(self.describe_scales(place).map(|scales| ("scales", scales)));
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
        lines.push(("noise", self.describe_noise(place, length)));
        let wild = self.outliers().len();
        lines.extend((wild > 0).then(|| (SET_ASIDE, counted(wild, "wild row"))));
        if self.is_automatic() {
            return lines;
        }
        let evidence = Some(tuning.log_evidence).filter(|evidence| evidence.is_finite());
        let evidence = evidence.map_or_else(String::new, |evidence| format!(", log evidence {evidence:.2}"));
        lines.push(("complexity", format!("{:.1} effective parameters{evidence}", tuning.gamma)));
        lines
    }

    /// Whether it is linear in its x columns, or in their levels.
    #[cfg(feature = "io")]
    pub(super) fn is_linear(&self) -> bool {
        matches!(self.basis(), Family::Linear(_) | Family::Tabular(_)) && !self.is_automatic()
    }

    fn describe_columns(&self) -> String {
        let (columns, influences) = (self.spans().len(), self.influences());
        let matter = influences.iter().filter(|own| own.matters()).count();
        let together = if self.interactions().is_some_and(|own| own.size > 0.0) {
            ", and their interactions"
        } else {
            ""
        };
        match columns {
            1 => "automatic: an effect for each level".into(),
            _ => format!(
                "automatic: a curve for each column{together}; {matter} of the {columns} clearly matter"
            ),
        }
    }

    fn describe_interactions(&self) -> Option<String> {
        let own = self.interactions()?;
        if own.size == 0.0 {
            return Some("no sign that the columns interact".into());
        }
        let doubt = if own.are_clear() { "" } else { "a weak sign that " };
        Some(format!(
            "{doubt}the columns interact, which moves the fit by {} (root mean square)",
            Rounded(own.size, 3)
        ))
    }

    fn describe_basis(&self) -> String {
        let count = self.basis().count();
        let functions = match self.basis() {
            Family::Gaussian(basis) => {
                format!("{} of width {}", counted(count, "Gaussian"), Rounded(basis.width(), 4))
            }
            Family::Sigmoid(basis) => {
                format!("{} of scale {}", counted(count, "sigmoid"), Rounded(basis.scale(), 4))
            }
            Family::Polynomial(_) => format!("a polynomial of degree {count}"),
            Family::Monomial(_) => format!("raw powers up to degree {count}"),
            Family::Linear(_) => format!("linear in {}", counted(count, "column")),
            Family::Tabular(basis) => {
                let (columns, factors) = (counted(basis.inputs(), "column"), self.factors().len());
                format!(
                    "linear in {columns}, of which {factors} {}",
                    if factors > 1 { "are factors" } else { "is a factor" }
                )
            }
            Family::Radial(basis) => format!("{} in {} columns", counted(count, "Gaussian"), basis.inputs()),
            Family::Cycle(basis) => {
                format!("{} of period {}", counted(count / 2, "harmonic"), Rounded(basis.period(), 6))
            }
            _ => counted(count, "given function"),
        };
        let bias = match self.bias {
            Bias::Free => "a free constant",
            Bias::Penalized => "a penalized constant",
            _ => "no constant",
        };
        let kept =
            self.components()[0].posterior.mean().iter().skip(1).filter(|weight| **weight != 0.0).count();
        let relevant = if self.tuning().alpha.is_none() {
            format!("; {kept} of the {count} are relevant")
        } else {
            String::new()
        };
        format!("{functions}, with {bias}{relevant}")
    }

    fn describe_automatic(&self, course: Option<&Course>, place: &dyn Fn(f64) -> String) -> String {
        const MOST_LISTED: usize = 6;
        if !self.is_curve() {
            return self.describe_columns();
        }
        let trend = course.map_or("a curve", Course::name);
        let cycles = match self.periods().len() {
            0 => String::new(),
            1 => " and a cycle".into(),
            count => format!(" and {count} cycles"),
        };
        let steps = match &self.steps()[..] {
            [] => String::new(),
            [only] => format!(", with a step at {}", place(*only)),
            few if few.len() <= MOST_LISTED => {
                format!(", with steps at {}", few.iter().map(|&x| place(x)).collect::<Vec<_>>().join(", "))
            }
            many => format!(", with {} steps", many.len()),
        };
        format!("automatic: {trend}{cycles}{steps}")
    }

    fn describe_cycle(
        &self,
        &Period { period, sd, size }: &Period,
        length: &dyn Fn(f64, usize) -> String,
    ) -> String {
        let digits = if sd > 0.0 { 2 + (period / sd).log10().clamp(0.0, 10.0) as usize } else { 10 };
        let doubt = if sd > 0.0 { format!("± {}", length(sd, 2)) } else { "as given".into() };
        let size = if self.log_y() {
            format!("{}%", Rounded(100.0 * size.exp_m1(), 3))
        } else {
            Rounded(size, 3).to_string()
        };
        format!("period {} {doubt}, rising by {size} from trough to crest", length(period, digits))
    }

    fn describe_scales(&self, place: &dyn Fn(f64) -> String) -> Option<String> {
        let x = self.log_x().map(|origin| match origin {
            0.0 => "a curve of ln x".to_owned(),
            origin => format!("a curve of the logarithm of the distance from x = {}", place(origin)),
        });
        let y = self.log_y().then(|| "fitted on the scale of ln y, and given as the mean of y".to_owned());
        x.into_iter().chain(y).reduce(|x, y| format!("{x}, {y}"))
    }

    fn describe_noise(&self, place: &dyn Fn(f64) -> String, length: &dyn Fn(f64, usize) -> String) -> String {
        let noise = &self.fit.noise;
        let sd = noise.sd * noise.tails.map_or(1.0, |tails| tails.spread);
        let size = |sd: f64, digits: usize| match noise.link {
            Link::Identity => Rounded(sd, digits).to_string(),
            Link::Log { .. } => format!("{}% of the level", Rounded(100.0 * (sd * sd).exp_m1().sqrt(), 3)),
            Link::Counts { mean } => {
                format!("{} times the root of the level", Rounded(sd * mean.sqrt(), 3))
            }
        };
        let extremes = noise.profile.as_ref().and_then(|profile| profile.extremes());
        let mut words = match extremes.filter(|[least, most]| most.ln_sd > least.ln_sd + 0.02) {
            _ if sd.is_infinite() => "unknown".into(),
            _ if noise.even_sd.is_some() => format!("standard deviation {}", Rounded(self.noise_sd(), 4)),
            Some(extremes) => {
                let [least, most] = extremes.map(|knot| {
                    format!("{} near {}", size(sd * knot.ln_sd.exp(), 3), place(self.unwarped(knot.x)))
                });
                format!("standard deviation varies along x, from {least} to {most}")
            }
            None => format!("standard deviation {}", size(sd, 4)),
        };
        if let Some(track) = &noise.track {
            let reach = if self.fit.warp.is_some() {
                format!("{} in ln x", Rounded(track.correlation.length, 2))
            } else {
                length(track.correlation.length, 2)
            };
            words += &format!(
                "; {:.0}% of its variance is shared by rows within {reach}",
                100.0 * track.correlation.share
            );
        }
        if let Some(tails) = noise.tails {
            words += &format!("; heavy tails (Student's t, ν = {})", tails.freedom);
        }
        words
    }
}

/// A count with its noun, which is plural unless the count is 1.
pub(super) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Writes each topic with its sentence beside it.
pub(super) fn write_lines(out: &mut fmt::Formatter, lines: &[(&str, String)]) -> fmt::Result {
    lines.iter().try_for_each(|(topic, text)| writeln!(out, "{topic:<11}{text}"))
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_lines(out, &self.describe(|x| Rounded(x, 4).to_string()))
    }
}
