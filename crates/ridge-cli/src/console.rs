//! Standard output, warnings and the progress bar.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use ridge_basis::io::{OutColumn, write_csv};

use crate::failure::Failure;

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
