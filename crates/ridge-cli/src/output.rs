//! Where results, warnings and figures go.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use ridge_basis::io::{OutColumn, check_output, write_csv};
use ridge_basis::plot::{Figure, Format};

use crate::failure::Failure;
use crate::flags::FigureFlags;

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
    if !io::stderr().is_terminal() {
        return work();
    }
    let (finished, waiting) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style =
                ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("a valid template");
            let spinner = ProgressBar::new_spinner().with_style(style);
            let mut pause = Duration::from_millis(400);
            while waiting.recv_timeout(pause) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                spinner.set_message(doing);
                spinner.tick();
                pause = Duration::from_millis(100);
            }
            spinner.finish_and_clear();
        });
        let _finished = finished;
        work()
    })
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
