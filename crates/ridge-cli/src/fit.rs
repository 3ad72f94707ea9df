//! `ridge fit`.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Instant;

use ridge_basis::io::{TableFormat, check_output, read};
use ridge_basis::{Analysis, Family};
use serde_json::{Value, json};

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
            serde_json::to_writer(&mut *out, &as_json(&analysis, seconds))?;
            return writeln!(out);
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

fn as_json(analysis: &Analysis, seconds: Option<[f64; 3]>) -> Value {
    let (model, table) = (analysis.model(), analysis.table);
    let tuning = model.tuning();
    let trace =
        tuning.trace.iter().map(|step| json!({"gamma": step.gamma, "alpha": step.alpha, "beta": step.beta}));
    let mut report = json!({
        "source": table.source.to_string(),
        "x": table.x_columns.iter().map(|column| &column.name).collect::<Vec<_>>(),
        "y": table.y_column.name,
        "rows": tuning.rows,
        "skipped": table.source.skipped(),
        "basis": match model.basis() {
            Family::Gaussian(basis) => json!({"kind": "gaussian", "width": basis.width(), "centres": basis.centres()}),
            Family::Sigmoid(basis) => json!({"kind": "sigmoid", "scale": basis.scale(), "centres": basis.centres()}),
            Family::Polynomial(basis) => json!({"kind": "polynomial", "degree": basis.degree()}),
            Family::Monomial(basis) => json!({"kind": "monomial", "degree": basis.degree()}),
            Family::Linear(_) => json!({"kind": "linear"}),
            _ => json!({"kind": "auto"}),
        },
        "coefficients": model.coefficients().to_vec(),
        "coefficient_sd": model.coefficient_sd().to_vec(),
        "lambda": tuning.lambda,
        "alpha": tuning.alpha,
        "beta": tuning.beta,
        "gamma": tuning.gamma,
        "log_evidence": tuning.log_evidence,
        "rank": tuning.rank,
        "stop": tuning.stop,
        "noise_sd": tuning.noise_sd,
        "rmse": tuning.rmse,
        "loo_rmse": analysis.diagnostics.loo_rmse,
        "gcv": tuning.gcv(),
        "trace": trace.collect::<Vec<_>>(),
        "warnings": analysis.warnings(),
    });
    if let Some(powers) = model.powers() {
        report["powers"] = json!(powers.coefficients.to_vec());
        report["powers_sd"] = json!(powers.sd.to_vec());
    }
    if let Some([read, fit, checking]) = seconds {
        report["seconds"] = json!({"read": read, "fit": fit, "report": checking});
    }
    report
}
