//! `ridge predict`.

use std::path::Path;

use ridge_basis::io::OutColumn;
use ridge_basis::ndarray::{Array2, Axis, aview1};
use ridge_basis::{Interval, Labelled, Part, Peak};

use crate::args::PredictArgs;
use crate::failure::Failure;
use crate::flags::{InputFlags, interval};
use crate::output::{busy, print_csv, warn};

pub(crate) fn run(args: &PredictArgs) -> Result<(), Failure> {
    if args.file.is_none() && args.input != InputFlags::default() {
        return Err(Failure::Usage("the input flags apply only to a FILE of points".into()));
    }
    if args.input.y.is_some() || args.input.sigma.is_some() {
        return Err(Failure::Usage("-y and --sigma do not apply to a prediction".into()));
    }
    if args.model == Path::new("-") && args.file.as_ref() == Some(&args.model) {
        return Err(Failure::Usage("the model and the points cannot both come from standard input".into()));
    }
    let saved = Labelled::load(&args.model)?;
    let (model, first) = (&saved.model, &saved.x_columns()[0]);
    let curve = model.part(args.part);
    let in_x = |name, values| OutColumn { name, kind: first.kind, values };

    if args.peaks {
        let peaks = busy("searching", || curve.peaks())?;
        let table: Array2<f64> = peaks
            .iter()
            .map(|&Peak { x, x_sd, mean, sd, .. }| [x, x_sd, mean, sd])
            .collect::<Vec<_>>()
            .into();
        let [x, x_sd, mean, sd] = [0, 1, 2, 3].map(|column| table.column(column));
        return print_csv(&[
            in_x("x", x),
            OutColumn::number("x_sd", x_sd),
            OutColumn::number("mean", mean),
            OutColumn::number("sd", sd),
        ]);
    }
    if let Some(text) = &args.integral {
        let (from, to) = interval("--integral", text, first.kind)?.into_inner();
        let area = curve.integral(from, to)?;
        warn_outside(&saved, model.predict(&[from, to])?.outside, "ends of the integral");
        let Interval { lower, upper } = model.interval(area, args.level);
        let [from, to, mean, sd, lower, upper] = [[from], [to], [area.mean], [area.sd], [lower], [upper]];
        return print_csv(&[
            in_x("from", aview1(&from)),
            in_x("to", aview1(&to)),
            OutColumn::number("mean", &mean),
            OutColumn::number("sd", &sd),
            OutColumn::number("lower", &lower),
            OutColumn::number("upper", &upper),
        ]);
    }

    let x = points(args, &saved)?;
    let order = args.derivative.unwrap_or(0);
    let (outside, results) = if order > 0 || args.part != Part::Whole {
        let band = busy("predicting", || curve.derivative(order, &x))?;
        let Interval { lower, upper } = band.interval(args.level);
        (band.outside, vec![("mean", band.mean), ("sd", band.sd), ("lower", lower), ("upper", upper)])
    } else {
        let band = busy("predicting", || model.predict(&x))?;
        let intervals = band.interval_columns(args.level);
        let moments = [("mean", band.mean), ("sd", band.sd), ("predictive_sd", band.predictive_sd)];
        (band.outside, moments.into_iter().chain(intervals).collect())
    };
    warn_outside(&saved, outside, &format!("{} points", x.nrows()));
    let inputs = saved.x_columns().iter().zip(x.columns()).map(|(column, values)| OutColumn {
        name: &column.name,
        kind: column.kind,
        values,
    });
    print_csv(
        &inputs
            .chain(results.iter().map(|(name, values)| OutColumn::number(name, values)))
            .collect::<Vec<_>>(),
    )
}

fn points(args: &PredictArgs, saved: &Labelled) -> Result<Array2<f64>, Failure> {
    match (&args.file, args.grid, saved.model.spans()) {
        (Some(file), ..) => {
            let inputs = busy("reading", || saved.read_inputs(file, &args.input.options()))?;
            warn(inputs.source.warnings());
            Ok(inputs.x)
        }
        (_, Some(count), [span]) => {
            Ok(ridge_basis::ndarray::Array1::from(span.grid(count as usize)).insert_axis(Axis(1)))
        }
        (_, Some(_), _) => Err(Failure::Usage("--grid does not apply to several x columns".into())),
        _ => Ok(saved.parse_points(&args.at)?),
    }
}

fn warn_outside(saved: &Labelled, outside: usize, of: &str) {
    let kind = saved.x_columns()[0].kind;
    let range = match saved.model.spans() {
        [span] => format!("({} to {})", kind.format(span.low), kind.format(span.high)),
        _ => "in some column".into(),
    };
    warn(
        (outside > 0)
            .then(|| format!("outside the data {range}, the curve is a guess: {outside} of the {of}")),
    );
}
