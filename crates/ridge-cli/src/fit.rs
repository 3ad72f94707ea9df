//! `ridge fit`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use ridge_basis::figures::FitFigure;
use ridge_basis::io::{TableFormat, check_output, is_standard_output, read};
use ridge_basis::{Analysis, Family};
use serde_json::json;

use crate::args::FitArgs;
use crate::failure::Failure;
use crate::output::{busy, print, warn};

pub(crate) fn run(args: &FitArgs) -> Result<(), Failure> {
    check_outputs(args)?;
    let mut clock = Instant::now();
    let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
    let table = busy("reading", || read(&args.file, &args.input.options()))?;
    let settings = args.model.settings(table.x_columns[0].kind)?;
    args.out.iter().try_for_each(|path| Analysis::check_table(&table, path))?;
    let reading = lap();
    let data = Analysis::data_of(&table, args.input.sigma_absolute)?;
    let model = busy("fitting", || Analysis::fit_rows(&table, &data, &settings))?;
    let fitting = lap();
    let analysis = busy("checking", || Analysis::new(&table, data, model))?.at_level(args.level);
    let seconds = args.timings.then(|| [reading, fitting, lap()]);

    let figure = analysis.figure().samples(args.samples.unwrap_or(0), args.seed);
    let drawn = args.figure.is_wanted().then(|| figure.draw()).transpose()?;
    drawn.iter().try_for_each(|drawn| args.figure.deliver(drawn))?;

    let save = |path: &Path| analysis.fitted.save(path);
    let write_table = |path: &Path| busy("writing", || analysis.write_table(path));
    args.save.iter().filter(|path| !is_standard_output(path)).try_for_each(|path| save(path))?;
    args.out.iter().filter(|path| !is_standard_output(path)).try_for_each(|path| write_table(path))?;
    // Standard output comes last, so that a reader who stops early costs no file.
    let printed = match (&args.save, &args.out) {
        (Some(path), _) if is_standard_output(path) => save(path).map_err(Failure::from),
        (_, Some(path)) if is_standard_output(path) => analysis.write_table(path).map_err(Failure::from),
        _ if args.json => print_json(&analysis, seconds),
        _ => print_report(&analysis, &figure, seconds),
    };
    warn(analysis.warnings());
    printed
}

fn print_json(analysis: &Analysis, seconds: Option<[f64; 3]>) -> Result<(), Failure> {
    let mut report = analysis.to_json();
    if let Some([read, fit, checking]) = seconds {
        report["seconds"] = json!({"read": read, "fit": fit, "report": checking});
    }
    print(|out| writeln!(out, "{report}"))
}

fn print_report(
    analysis: &Analysis,
    figure: &FitFigure<Family>,
    seconds: Option<[f64; 3]>,
) -> Result<(), Failure> {
    let preview = std::io::stdout().is_terminal().then(|| figure.main_panel()).transpose()?;
    print(|out| {
        write!(out, "{analysis}")?;
        if let Some([read, fit, report]) = seconds {
            writeln!(out, "seconds    {read:.4} to read, {fit:.4} to fit, {report:.4} to check")?;
        }
        preview.iter().try_for_each(|panel| writeln!(out, "\n{}", panel.to_text(78, 18)))
    })
}

/// Refuses two results for standard output.
fn check_standard_output(args: &FitArgs) -> Result<(), Failure> {
    let is_printed = |path: &Option<PathBuf>| path.as_deref().is_some_and(is_standard_output);
    let report = if args.json { Some("--json") } else { args.timings.then_some("--timings") };
    let flags =
        [is_printed(&args.save).then_some("--save"), is_printed(&args.out).then_some("--out"), report];
    match flags.into_iter().flatten().collect::<Vec<_>>()[..] {
        [one, other, ..] => {
            Err(Failure::Usage(format!("{one} and {other} cannot both write to standard output")))
        }
        _ => Ok(()),
    }
}

/// Refuses, before any work, an output that is the input, another output, or cannot be written.
fn check_outputs(args: &FitArgs) -> Result<(), Failure> {
    args.out.iter().try_for_each(|path| TableFormat::of(path).map(drop))?;
    check_standard_output(args)?;
    args.figure.check(&[&args.file])?;
    let outputs: Vec<&Path> =
        [&args.figure.plot, &args.save, &args.out].into_iter().flatten().map(AsRef::as_ref).collect();
    for (index, path) in outputs.iter().enumerate() {
        check_output(path, &[&args.file])?;
        if outputs[..index]
            .iter()
            .any(|other| std::path::absolute(other).ok() == std::path::absolute(path).ok())
        {
            return Err(Failure::Usage(format!("{} is named for two outputs", path.display())));
        }
    }
    Ok(())
}
