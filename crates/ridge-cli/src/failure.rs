use std::io::{self, Write};
use std::process::ExitCode;

use ridge_basis::io::Error::Unwritable;
use ridge_basis::io::is_standard_output;

/// Why a command gave no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Library(ridge_basis::Error),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write to standard output: {0}")]
    Output(#[from] io::Error),
    /// A message for each curve that failed, while the others were delivered.
    #[error("{}", .0.join("\nerror: "))]
    Curves(Vec<String>),
}

macro_rules! from_library {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Library(error.into())
            }
        }
    )*};
}

from_library!(ridge_basis::Error, ridge_basis::io::Error, ridge_basis::plot::Error);

impl Failure {
    pub(crate) fn of_curves(failures: &[ridge_basis::Error]) -> Result<(), Self> {
        if failures.is_empty() {
            Ok(())
        } else {
            Err(Self::Curves(failures.iter().map(ToString::to_string).collect()))
        }
    }

    /// Says what went wrong, and gives the exit status: 1 for bad input, 2 for bad usage.
    pub(crate) fn report(self, reword: fn(&ridge_basis::Error) -> String) -> ExitCode {
        if self.is_closed_pipe() {
            return ExitCode::SUCCESS;
        }
        let status = match &self {
            Self::Usage(_) => 2,
            Self::Library(error) if error.is_usage() => 2,
            _ => 1,
        };
        let message = match &self {
            Self::Library(error) => reword(error),
            other => other.to_string(),
        };
        // If standard error is closed too, the status is all that can be said.
        let _ = writeln!(io::stderr(), "error: {message}");
        ExitCode::from(status)
    }

    /// A reader of standard output that has seen enough, such as `head`, is not an error.
    fn is_closed_pipe(&self) -> bool {
        let cause = match self {
            Self::Output(cause) => cause,
            Self::Library(ridge_basis::Error::Io(Unwritable { path, cause })) if is_standard_output(path) => {
                cause
            }
            _ => return false,
        };
        cause.kind() == io::ErrorKind::BrokenPipe
    }
}
