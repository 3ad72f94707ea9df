//! Where results go.

use std::path::{Path, PathBuf};

use clap::Args;
use ridge_basis::figures::{Layout, Overview, PanelKind, View};
use ridge_basis::io::{Kind, TableFormat, check_output, is_standard_output};
use ridge_basis::{Answer, Labelled, Query};

use crate::console::{busy, print};
use crate::failure::Failure;
use crate::figure::FigureFlags;
use crate::flags::one_of;

/// The heading of these flags in the help.
pub(crate) const OUTPUT: &str = "Output";

/// Where the results of `fit` and `predict` go.
#[derive(Args)]
pub(crate) struct OutputFlags {
    #[command(flatten)]
    pub(crate) figure: FigureFlags,
    /// Any of fit, residuals, coefficients, derivative and parts
    #[arg(long, value_name = "LIST", requires = "figure", value_delimiter = ',', hide_possible_values = true, value_parser = one_of::<PanelKind>(PanelKind::NAMES))]
    panels: Vec<PanelKind>,
    /// How many curves are arranged
    #[arg(long, value_name = "HOW", requires = "figure", value_parser = one_of::<Layout>(Layout::NAMES))]
    pub(crate) layout: Option<Layout>,
    /// Print the report or the answer as JSON
    #[arg(long, help_heading = OUTPUT)]
    pub(crate) json: bool,
    /// Write the answer, or else the fitted rows, as .csv or .xlsx; - prints it
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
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

    /// The view of curves with the columns of `first`, or of their answer to a query.
    pub(crate) fn view(&self, first: &Labelled, query: Option<&Query>) -> Result<View, Failure> {
        let x = first.columns_asked(query.and_then(|query| query.effect))[0].kind;
        let is_of_y = query.is_none_or(|query| query.derivative == 0 && query.effect.is_none());
        let y = if is_of_y { first.y_column().kind } else { Kind::Number };
        Ok(self.figure.view(x, y)?.panels(self.panels.iter().copied()))
    }

    /// Delivers the figure of some curves, if one is wanted.
    pub(crate) fn draw<'a>(
        &self,
        overview: Overview<'a>,
        first: &Labelled,
        query: Option<&'a Query>,
    ) -> Result<(), Failure> {
        if !self.figure.is_wanted() {
            return Ok(());
        }
        let overview = query.into_iter().fold(overview.view(self.view(first, query)?), Overview::answering);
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
