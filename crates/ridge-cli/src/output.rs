//! Where results, warnings and figures go.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use ridge_basis::Answer;
use ridge_basis::figures::{Layout, Overview};
use ridge_basis::io::{OutColumn, TableFormat, check_output, is_standard_output, write_csv};
use ridge_basis::plot::{Figure, Format};

use crate::failure::Failure;
use crate::flags::{FigureFlags, one_of};

pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

pub(crate) fn print_csv(columns: &[OutColumn]) -> Result<(), Failure> {
    print(|out| write_csv(out, columns))
}

pub(crate) fn warn(warnings: impl IntoIterator<Item = impl std::fmt::Display>) {
    for warning in warnings {
        // A closed standard error must not cost the result.
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}

/// Does `work` behind a spinner, which a terminal shows once it has taken a moment.
pub(crate) fn busy<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    counting(doing, 1, |_| work())
}

/// The same, with a bar if there are several `curves`. `work` is given a function to count them by.
pub(crate) fn counting<T>(
    doing: &'static str,
    curves: usize,
    work: impl FnOnce(&(dyn Fn(usize) + Sync)) -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return work(&|_| ());
    }
    let template = if curves > 1 {
        "{msg} {wide_bar} {pos} of {len} curves ({elapsed})"
    } else {
        "{spinner} {msg} ({elapsed})"
    };
    let ((finished, waiting), done) = (mpsc::channel::<()>(), &AtomicU64::new(0));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template(template).expect("a valid template");
            let bar = ProgressBar::new(curves as u64).with_style(style).with_message(doing);
            let mut pause = Duration::from_millis(400);
            while waiting.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) {
                bar.update(|state| state.set_pos(done.load(Ordering::Relaxed)));
                pause = Duration::from_millis(100);
            }
            bar.finish_and_clear();
        });
        let _finished = finished;
        work(&|more| _ = done.fetch_add(more as u64, Ordering::Relaxed))
    })
}

/// Where the results of `fit` and `predict` go.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    #[command(flatten)]
    pub(crate) figure: FigureFlags,
    /// How the figure arranges many curves [default: panels for 7 to 36, else overlay]
    #[arg(long, requires = "FigureFlags", value_parser = one_of::<Layout>(Layout::NAMES))]
    pub(crate) layout: Option<Layout>,
    /// Print the report or the answer as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Write the answer, or else each row with its fit, residual and intervals; - for CSV in place of the report
    #[arg(long, value_name = "TABLE.csv|.xlsx")]
    pub(crate) out: Option<PathBuf>,
}

impl OutputFlags {
    pub(crate) fn is_table_printed(&self) -> bool {
        self.out.as_deref().is_some_and(is_standard_output)
    }

    /// Refuses, before any work, an output that is an input, another output, or cannot be written.
    pub(crate) fn check(
        &self,
        inputs: &[&Path],
        save: Option<&Path>,
        has_timings: bool,
    ) -> Result<(), Failure> {
        self.out.iter().try_for_each(|path| TableFormat::of(path).map(drop))?;
        let printed = [
            save.is_some_and(is_standard_output).then_some("--save"),
            self.is_table_printed().then_some("--out"),
            if self.json { Some("--json") } else { has_timings.then_some("--timings") },
        ];
        if let [one, other, ..] = printed.into_iter().flatten().collect::<Vec<_>>()[..] {
            return Err(Failure::Usage(format!("{one} and {other} cannot both write to standard output")));
        }
        self.figure.check(inputs)?;
        let outputs: Vec<_> =
            [self.figure.plot.as_deref(), save, self.out.as_deref()].into_iter().flatten().collect();
        for (index, path) in outputs.iter().enumerate() {
            check_output(path, inputs)?;
            if outputs[..index]
                .iter()
                .any(|other| std::path::absolute(other).ok() == std::path::absolute(path).ok())
            {
                return Err(Failure::Usage(format!("{} is named for two outputs", path.display())));
            }
        }
        Ok(())
    }

    /// Delivers the figure, if one is wanted.
    pub(crate) fn draw(&self, overview: Overview) -> Result<(), Failure> {
        if !self.figure.is_wanted() {
            return Ok(());
        }
        let overview = self.layout.into_iter().fold(overview, Overview::layout);
        self.figure.deliver(&busy("drawing", || overview.draw())?)
    }

    /// Writes the table, if `--out` names a file.
    pub(crate) fn write_file(
        &self,
        write: impl FnOnce(&Path) -> ridge_basis::Result<()>,
    ) -> Result<(), Failure> {
        let file = self.out.as_deref().filter(|_| !self.is_table_printed());
        Ok(file.map_or(Ok(()), |path| busy("writing", || write(path)))?)
    }

    pub(crate) fn print_answer(&self, answer: &Answer) -> Result<(), Failure> {
        print(|out| {
            if self.json { writeln!(out, "{}", answer.table.to_json()) } else { answer.table.write_csv(out) }
        })
    }
}

impl FigureFlags {
    pub(crate) fn is_wanted(&self) -> bool {
        self.plot.is_some() || self.show
    }

    /// Refuses a path that could not take the figure, before any work is done.
    pub(crate) fn check(&self, inputs: &[&Path]) -> Result<(), Failure> {
        if let Some(path) = &self.plot {
            Format::of(path)?;
            check_output(path, inputs)?;
        }
        Ok(())
    }

    /// Writes the figure and shows it. A missing viewer is only a warning, so that it costs no result.
    pub(crate) fn deliver(&self, figure: &Figure) -> Result<(), Failure> {
        if let Some(path) = &self.plot {
            busy("drawing", || ridge_basis::figures::save(figure, path))?;
        }
        if self.show {
            warn(ridge_basis::plot::show(figure).err());
        }
        Ok(())
    }
}
