//! `ridge fit`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use ridge_basis::io::{Curves, is_standard_output, read_curves};
use ridge_basis::{Analysis, Answer, Batch};
use serde_json::{Value, json};

use crate::args::FitArgs;
use crate::console::{busy, counting, print, warn};
use crate::failure::Failure;

/// Once glibc has been given back a block of this size, it keeps smaller ones for their next use, and a fit need not wait
/// for fresh pages. Reading comes first, as columns that grow are better off without that.
const KEPT_BYTES: usize = 16 << 20;

pub(crate) fn run(args: &FitArgs) -> Result<(), Failure> {
    let inputs: Vec<_> = args.files.iter().chain(&args.question.at_file).map(PathBuf::as_path).collect();
    if inputs.iter().filter(|&&path| path == Path::new("-")).count() > 1 {
        return Err(Failure::Usage("standard input can be read only once".into()));
    }
    args.question.check(&args.output.figure)?;
    args.output.check(&inputs, args.save.as_deref(), args.timings)?;

    let start = Instant::now();
    let Curves { tables, failures, warnings, .. } =
        busy("reading", || read_curves(&args.files, &args.input.options()))?;
    let reading = start.elapsed().as_secs_f64();
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BYTES)));
    let mut failures: Vec<ridge_basis::Error> = failures.into_iter().map(Into::into).collect();
    let Some(first) = tables.first() else { return Failure::of_curves(&failures) };
    if args.samples.is_some() && first.source.curve().is_some() {
        return Err(Failure::Usage("--samples applies only to one curve".into()));
    }
    let settings = args.model.settings(first.x_columns[0].kind)?;
    if let Some(path) = args.output.out.as_ref().filter(|_| !args.question.is_asked()) {
        Batch::check_table(&tables, path)?;
    }
    let mut batch = counting("fitting", tables.len(), |advance| {
        Batch::fit(&tables, &settings, args.input.sigma_absolute, advance)
    })?
    .at_level(args.question.level());
    failures.append(&mut batch.failures);
    batch.failures = failures;

    let delivered = match batch.analyses[..] {
        [] => Ok(()),
        _ if args.question.is_asked() => return answer(args, batch, warnings),
        _ => report(args, &batch, reading),
    };
    warn(warnings.into_iter().chain(batch.warnings()));
    Failure::of_curves(&batch.failures).and(delivered)
}

fn answer(args: &FitArgs, mut batch: Batch, warnings: Vec<String>) -> Result<(), Failure> {
    let unfitted = std::mem::take(&mut batch.failures);
    let curves = batch.models();
    let query = args.question.query(
        curves[0],
        args.question.at_file.as_deref(),
        &args.input.dialect(),
        &args.output.figure,
    )?;
    let mut answer = busy("answering", || Answer::of(&curves, &query))?;
    answer.warnings.splice(..0, warnings.into_iter().chain(batch.warnings()));
    answer.failures.splice(..0, unfitted);
    args.output.draw(batch.figure(), curves[0], Some(&query))?;
    let printed =
        deliver(args, &batch, |path| answer.write_table(path), || args.output.print_answer(&answer));
    warn(&answer.warnings);
    Failure::of_curves(&answer.failures).and(printed)
}

fn report(args: &FitArgs, batch: &Batch, reading: f64) -> Result<(), Failure> {
    let output = &args.output;
    match batch.only().filter(|_| output.figure.is_wanted() && output.layout.is_none()) {
        Some(only) => {
            let viewed = only.figure().view(output.view(&only.fitted, None)?);
            let sampled = viewed.samples(args.samples.unwrap_or(0), args.seed);
            output.figure.deliver(&busy("drawing", || sampled.draw())?)?;
        }
        None => output.draw(batch.figure(), &batch.analyses[0].fitted, None)?,
    }
    let seconds =
        args.timings.then_some([reading, batch.fitting.as_secs_f64(), batch.checking.as_secs_f64()]);
    let print_report = || match batch.only() {
        _ if output.is_table_printed() => Ok(batch.write_table("-")?),
        _ if output.json => print_json(batch, seconds),
        Some(only) => print_words(only, seconds),
        None => print(|out| {
            batch.summary().write_csv(out)?;
            seconds.iter().try_for_each(|&seconds| writeln!(out, "# {}", timings(seconds)))
        }),
    };
    deliver(args, batch, |path| batch.write_table(path), print_report)
}

/// Standard output comes last, so that a reader who stops early costs no file.
fn deliver(
    args: &FitArgs,
    batch: &Batch,
    write_table: impl FnOnce(&Path) -> ridge_basis::Result<()>,
    print_result: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    args.save.iter().filter(|path| !is_standard_output(path)).try_for_each(|path| batch.save(path))?;
    args.output.write_file(write_table)?;
    match &args.save {
        Some(path) if is_standard_output(path) => Ok(batch.save(path)?),
        _ => print_result(),
    }
}

fn print_json(batch: &Batch, seconds: Option<[f64; 3]>) -> Result<(), Failure> {
    let mut all = batch.to_json();
    if let Some(seconds) = seconds {
        let [read, fit, checking] = seconds.map(|all| all / batch.analyses.len() as f64);
        let reports = match &mut all {
            Value::Array(reports) => &mut reports[..],
            only => std::slice::from_mut(only),
        };
        reports
            .iter_mut()
            .for_each(|report| report["seconds"] = json!({"read": read, "fit": fit, "report": checking}));
    }
    print(|out| writeln!(out, "{all}"))
}

fn print_words(analysis: &Analysis, seconds: Option<[f64; 3]>) -> Result<(), Failure> {
    let preview = std::io::stdout().is_terminal().then(|| analysis.figure().main_panel()).transpose()?;
    print(|out| {
        write!(out, "{analysis}")?;
        seconds.iter().try_for_each(|&seconds| writeln!(out, "{}", timings(seconds)))?;
        preview.iter().try_for_each(|panel| writeln!(out, "\n{}", panel.to_text(78, 18)))
    })
}

fn timings([read, fit, report]: [f64; 3]) -> String {
    format!("seconds    {read:.4} to read, {fit:.4} to fit, {report:.4} to check")
}
