//! `ridge predict`.

use std::path::Path;

use ridge_basis::figures::Overview;
use ridge_basis::{Answer, Labelled};

use crate::args::PredictArgs;
use crate::console::{busy, warn};
use crate::failure::Failure;
use crate::flags::InputFlags;

pub(crate) fn run(args: &PredictArgs) -> Result<(), Failure> {
    let (points, output) = (args.file.as_deref().or(args.question.at_file.as_deref()), &args.output);
    if points.is_none() && args.input != InputFlags::default() {
        return Err(Failure::Usage("the input flags apply only to a FILE of points".into()));
    }
    if args.input.y.is_some() || args.input.sigma.is_some() {
        return Err(Failure::Usage("-y and --sigma do not apply to a prediction".into()));
    }
    if args.model == Path::new("-") && points == Some(&args.model) {
        return Err(Failure::Usage("the model and the points cannot both come from standard input".into()));
    }
    args.question.check(&output.figure)?;
    output.check(&Vec::from_iter(points.into_iter().chain([&*args.model])), None, false)?;

    let saved = busy("loading", || Labelled::load_all(&args.model))?;
    let curves = Vec::from_iter(&saved);
    let query = args.question.query(curves[0], points, &args.input.options(), &output.figure)?;
    let answer = busy("answering", || Answer::of(&curves, &query))?;
    output.draw(Overview::new(&curves), curves[0], Some(&query))?;
    output.write_file(|path| answer.write_table(path))?;
    let printed = output.print_answer(&answer);
    warn(&answer.warnings);
    Failure::of_curves(&answer.failures).and(printed)
}
