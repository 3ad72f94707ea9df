//! Choosing round values along an axis, and their labels.

mod marks;
mod number;
mod time;

pub(crate) use marks::Ticks;

use crate::Axis;
use crate::axis::Kind;
use crate::font::printable;
use crate::scale::Scale;

/// Steps grow by at most 2.5 times, so allowing six of them leaves at least two ticks, and mostly three.
const FEWEST_STEPS: usize = 6;

impl Ticks {
    /// Ticks that divide the axis into at most about `steps` steps.
    pub(crate) fn new(axis: &Axis, scale: &Scale, steps: usize) -> Self {
        let (low, high) = scale.bounds();
        let steps = steps.max(2) as f64;
        let special = match &axis.kind {
            Kind::Linear => None,
            Kind::Log if axis.shift > 0.0 => Some(number::from_zero(low, high, steps, axis.shift)),
            Kind::Log => Some(number::logarithmic(low, high, steps)),
            Kind::Integer => number::whole(low, high, steps),
            Kind::Dates => time::dates(low, high, steps),
            Kind::Clock => time::clock(low, high, steps),
            Kind::Categories(names) => Some(categories(names, low, high, steps)),
        };
        let mut ticks = special.unwrap_or_else(|| number::linear(low, high, steps));
        ticks.marks.retain_mut(|(position, _)| {
            *position = scale.fraction(*position);
            (-1e-6..=1.0 + 1e-6).contains(position)
        });
        ticks
    }

    /// The finest ticks, of at most about `steps` steps, whose labels do not collide.
    pub(crate) fn fitting(axis: &Axis, scale: &Scale, steps: usize, room: impl Fn(&str) -> f64) -> Self {
        let mut ticks = Self::default();
        for steps in (2..=steps.max(FEWEST_STEPS)).rev() {
            let coarser = Self::new(axis, scale, steps);
            if coarser.marks.len() < 2 && !ticks.marks.is_empty() {
                break;
            }
            ticks = coarser;
            if ticks.fit(&room) {
                return ticks;
            }
        }
        // Two ticks are needed to read an axis, and the outermost have the most room.
        if ticks.marks.len() > 2 {
            ticks.marks.drain(1..ticks.marks.len() - 1);
        }
        ticks
    }

    /// Whether the labels stay apart, given the fraction of the axis that each needs.
    pub(crate) fn fit(&self, room: impl Fn(&str) -> f64) -> bool {
        let are_apart =
            |a: &(f64, String), b: &(f64, String)| (b.0 - a.0).abs() >= room(&a.1).midpoint(room(&b.1));
        self.marks.windows(2).all(|pair| are_apart(&pair[0], &pair[1]))
    }

    pub(crate) fn relabel(&mut self, change: impl Fn(&str) -> String) {
        for (_, text) in &mut self.marks {
            *text = change(text);
        }
    }

    /// An axis's label followed by the note.
    pub(crate) fn caption(&self, label: &str) -> String {
        let label = if label.is_empty() && self.note.starts_with(['−', '+']) { "value" } else { label };
        format!("{label} {}", self.note).trim().to_owned()
    }
}

impl FromIterator<(f64, String)> for Ticks {
    fn from_iter<I: IntoIterator<Item = (f64, String)>>(marks: I) -> Self {
        Self { marks: marks.into_iter().collect(), note: String::new() }
    }
}

fn categories(names: &[String], low: f64, high: f64, steps: f64) -> Ticks {
    let stride = ((high - low) / steps).ceil().max(1.0) as usize;
    let shown = names.iter().enumerate().skip(low.ceil() as usize).step_by(stride);
    shown.take_while(|(i, _)| *i as f64 <= high).map(|(i, name)| (i as f64, printable(name))).collect()
}
