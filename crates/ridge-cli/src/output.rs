//! Where results go.

use std::path::{Path, PathBuf};

use clap::Args;
use ridge_basis::Answer;
use ridge_basis::io::{TableFormat, check_output, is_standard_output};

use crate::console::{busy, print};
use crate::failure::Failure;
use crate::figure::{FigureFlags, ViewFlags};
use crate::flags::COMMON;

/// Where the results of `fit` and `predict` go.
#[derive(Args)]
pub(crate) struct OutputFlags {
    #[command(flatten)]
    pub(crate) figure: FigureFlags,
    #[command(flatten)]
    pub(crate) view: ViewFlags,
    /// Print the report or the answer as JSON
    #[arg(long, help_heading = COMMON)]
    pub(crate) json: bool,
    /// Write the answer, or else each row with its fit, as .csv or .xlsx; - prints it
    #[arg(long, value_name = "FILE", help_heading = COMMON)]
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
