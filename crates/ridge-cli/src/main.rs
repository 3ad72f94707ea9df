//! The `ridge` command: arguments in, text out. The work is all in `ridge-basis`.

mod args;
mod console;
mod failure;
mod figure;
mod fit;
mod flags;
mod help;
mod others;
mod output;
mod predict;
mod question;
mod typed;

use std::process::ExitCode;

use clap::FromArgMatches;

use crate::args::{Cli, Command};

fn main() -> ExitCode {
    let Cli { command } =
        Cli::from_arg_matches(&Cli::with_help().get_matches()).unwrap_or_else(|error| error.exit());
    // The lab script's arguments have no flags to name.
    let reword = if matches!(command, Command::Gauss(_)) { ToString::to_string } else { typed::message };
    let outcome = match command {
        Command::Fit(args) => fit::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Scan(args) => others::scan(&args),
        Command::Basis(args) => others::basis(&args),
        Command::Read(args) => others::read(&args),
        Command::Gauss(args) => others::gauss(&args),
        Command::Completions { shell } => others::completions(shell),
    };
    outcome.map_or_else(|failure| failure.report(reword), |()| ExitCode::SUCCESS)
}
