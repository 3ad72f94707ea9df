//! The library's errors in the words that the user typed.

use clap::CommandFactory;
use ridge_basis::Error;
use ridge_basis::errors::MethodError;

use crate::args::Cli;

/// The settings that the library names otherwise than their flags do.
const FLAGS: [(&str, &str); 16] = [
    ("standardize", "--no-standardize"),
    ("re-estimation", "--start-alpha, --start-beta or --iterations"),
    ("beta ml", "--beta ml"),
    ("absolute sigma", "--sigma-absolute"),
    ("varying noise", "--noise varying"),
    ("correlated noise", "--noise correlated"),
    ("selection by leave-one-out error", "--select loo"),
    ("a shape", "--shape"),
    ("a choice of interactions", "--no-interactions"),
    ("a derivative", "--derivative"),
    ("the order of a derivative", "--derivative"),
    ("an integral", "--integral"),
    ("a grid", "--grid"),
    ("a column's effect", "--part COL"),
    ("drawing samples", "--samples"),
    ("the number of periods", "the number of periods in --period"),
];

/// The message, with each setting that it names written as its flag.
pub(crate) fn message(error: &Error) -> String {
    let text = error.to_string();
    match error {
        Error::Method(MethodError::Conflict(one, other)) => replace_start(&text, one)
            .strip_suffix(other)
            .map_or(text, |start| format!("{start}{}", flag(other))),
        Error::NotApplicable { setting: name, .. } | Error::Method(MethodError::OutOfRange { name, .. }) => {
            replace_start(&text, name)
        }
        _ => text,
    }
}

fn replace_start(text: &str, setting: &str) -> String {
    text.replacen(setting, &flag(setting), 1)
}

fn flag(setting: &str) -> String {
    let command = Cli::command();
    let mut flags = command.get_subcommands().flat_map(|own| own.get_arguments());
    match FLAGS.iter().find(|(name, _)| *name == setting) {
        Some((_, flag)) => (*flag).into(),
        None if flags.any(|flag| flag.get_long() == Some(setting)) => format!("--{setting}"),
        None => setting.into(),
    }
}
