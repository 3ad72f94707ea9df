//! `ridge fit`.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Instant;

use ridge_basis::Analysis;
use ridge_basis::io::{TableFormat, check_output, read};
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
    let model = busy("fitting", || settings.fit_data(&data))?;
    let fitting = lap();
    let analysis = busy("checking", || Analysis::new(&table, data, model))?;
    let seconds = args.timings.then(|| [reading, fitting, lap()]);

    let figure = analysis.figure().samples(args.samples.unwrap_or(0), args.seed);
    let drawn = args.figure.is_wanted().then(|| figure.draw()).transpose()?;
    args.save.iter().try_for_each(|path| analysis.fitted.save(path))?;
    args.out.iter().try_for_each(|path| busy("writing", || analysis.write_table(path)))?;
    drawn.iter().try_for_each(|drawn| args.figure.deliver(drawn))?;

    let preview = (!args.json && std::io::stdout().is_terminal()).then(|| figure.main_panel()).transpose()?;
    let printed = print(|out| {
        if args.json {
            let mut report = analysis.to_json();
            if let Some([read, fit, checking]) = seconds {
                report["seconds"] = json!({"read": read, "fit": fit, "report": checking});
            }
            return writeln!(out, "{report}");
        }
        write!(out, "{analysis}")?;
        if let Some([read, fit, report]) = seconds {
            writeln!(out, "seconds    {read:.4} to read, {fit:.4} to fit, {report:.4} to check")?;
        }
        preview.iter().try_for_each(|panel| writeln!(out, "\n{}", panel.to_text(78, 18)))
    });
    warn(analysis.warnings());
    printed
}

/// Refuses, before any work, an output that is the input, another output, or cannot be written.
fn check_outputs(args: &FitArgs) -> Result<(), Failure> {
    args.out.iter().try_for_each(|path| TableFormat::of(path).map(drop))?;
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
