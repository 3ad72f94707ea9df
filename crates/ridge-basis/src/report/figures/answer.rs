//! The marks that show an answer on a curve.

use ridge_basis_basis::Span;
use ridge_basis_plot::{Color, Layer};

use crate::error::Error;
use crate::questions::peaks::Extremes;
use crate::report::answer::{Query, Question};
use crate::report::labelled::Labelled;

/// Up to so many places are ringed. More would hide the curve, and are dots.
const MOST_RINGED: usize = 10;

/// The x that a query asks about, which may lie beyond the data.
pub(super) fn reach(query: &Query, data: Span) -> Span {
    match query.question {
        Question::At(ref x) => data.join(Span::of(x.column(0).iter().copied())),
        Question::Integral(from, to) => data.join(Span::of([from, to])),
        _ => query.span().unwrap_or(data),
    }
}

/// What shows the answer on one curve across `span`, where so many `curves` share the eye.
pub(super) fn marks(
    fitted: &Labelled,
    query: &Query,
    span: Span,
    color: Color,
    curves: usize,
) -> Result<Vec<Layer<'static>>, Error> {
    let model = &fitted.model;
    let values = |x: &[f64]| fitted.band(x, query).map(|band| band.mean.to_vec());
    let baseline = |x: Vec<f64>, y: Vec<f64>| {
        let line = Layer::line(x, y).dashed().color(color);
        if curves > 1 { line.faint() } else { line.label("baseline") }
    };
    let (mut layers, mut places) = (Vec::new(), Vec::new());
    match query.question {
        Question::At(ref x) => {
            let x = x.column(0).to_vec();
            places.extend(x.iter().copied().zip(values(&x)?));
        }
        Question::Grid(_) if query.baseline.is_some() => {
            let grid = model.fine_grid(span);
            layers.push(baseline(grid.clone(), values(&grid)?));
        }
        Question::Grid(_) => {}
        Question::Integral(from, to) => {
            let grid = model.fine_grid(Span::of([from, to]));
            layers.push(Layer::band(grid.clone(), vec![0.0; grid.len()], values(&grid)?).color(color));
        }
        Question::Solve(ref wanted) => {
            let inverse = fitted.inverse(query)?;
            for &y in wanted {
                layers.push(Layer::horizontal(y).dashed());
                for crossing in inverse.solve(y)? {
                    let ends = vec![crossing.lower.max(span.low), crossing.upper.min(span.high)];
                    layers.push(Layer::line(ends, vec![y; 2]).color(color));
                    places.push((crossing.x, y));
                }
            }
        }
        Question::Extremes(extremes) => {
            let table = model.part(query.part).peak_table(extremes, query.derivative)?;
            let (x, y) = table.outline();
            layers.extend((!x.is_empty()).then(|| baseline(x, y)));
            places.extend(table.peaks().iter().map(|peak| (peak.x, peak.mean)));
        }
    }
    let label = match query.question {
        _ if curves > 1 => "",
        Question::Solve(_) => "read back",
        Question::Extremes(Extremes::Peaks) => "peaks",
        Question::Extremes(_) => "dips",
        _ => "predicted",
    };
    if places.len() * curves > MOST_RINGED {
        let (x, y): (Vec<_>, Vec<_>) = places.into_iter().unzip();
        layers.push(Layer::points(x, y).color(color).label(label));
    } else {
        layers.extend(places.into_iter().map(|(x, y)| Layer::mark(x, y).color(color).label(label)));
    }
    Ok(layers)
}
