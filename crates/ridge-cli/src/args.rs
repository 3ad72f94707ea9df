//! The subcommands and their arguments.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};
use ridge_basis::Over;

use crate::figure::FigureFlags;
use crate::flags::{InputFlags, ModelFlags, PRML, one_of};
use crate::help;
use crate::output::{OUTPUT, OutputFlags};
use crate::question::QuestionFlags;

/// Fit a curve with honest error bands to a spreadsheet or a text table.
#[derive(Parser)]
#[command(
    name = "ridge",
    version,
    after_help = "\
Examples:
  ridge fit data.xlsx --plot fit.png           the automatic fit, with a picture
  ridge fit data.csv --degree 3 --lambda 0     a least-squares cubic
  ridge fit data.csv --save model.json         keep the model ...
  ridge predict model.json --at 1.5,2.5        ... and use it"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

impl Cli {
    /// Its definition, with the help that users see.
    pub(crate) fn with_help() -> clap::Command {
        help::shortened(Self::command())
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Fit the curves in one file or several, and report the result or answer a question
    #[command(after_help = "\
Examples:
  ridge fit data.xlsx --plot fit.pdf --size 85x60 --out fit.xlsx
  ridge fit data.csv -x time -y signal --sigma error --save model.json
  ridge fit spectra.csv -y 2-40 --peaks --out peaks.xlsx
  ridge fit standards.csv --degree 1 --lambda 0 --solve 0.35 --readings 3
  ridge fit doses.csv --by compound --shape decreasing --solve 50")]
    Fit(Box<FitArgs>),
    /// Evaluate a saved model: values, derivatives, an integral, peaks or the x for a y
    #[command(after_help = "\
Examples:
  ridge predict model.json --at -1,0.5,2
  ridge predict model.json --grid 200 --derivative 1
  ridge predict model.json --grid 200 --x-range 0:20 --plot forecast.pdf
  ridge predict model.json new.csv
  ridge predict model.json --integral 0:1
  ridge predict model.json --peaks
  ridge predict model.json --solve 50")]
    Predict(PredictArgs),
    /// Sweep one setting, and tabulate the evidence and the errors
    #[command(after_help = "\
Examples:
  ridge scan data.csv --over degree --plot degree.svg
  ridge scan data.csv --over lambda --count 20 --width 0.1 --from 1e-6 --to 1e2 --steps 100")]
    Scan(ScanArgs),
    /// Draw the functions of a basis
    #[command(
        after_help = "Example:\n  ridge basis --basis sigmoid --count 11 --scale 0.1 --range -1:1 --plot basis.svg"
    )]
    Basis(BasisArgs),
    /// Print x and y as they are understood
    #[command(after_help = "Example:\n  ridge read instrument.dat -x 4 -y 5")]
    Read(ReadArgs),
    /// Fit Gaussians with the arguments and printout of Ridge-Gauusian.py
    #[command(after_help = "Example:\n  ridge gauss data.xlsx 51 0.3 1e-6 --plot gauss.png")]
    Gauss(GaussArgs),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  ridge completions bash > ~/.local/share/bash-completion/completions/ridge"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct FitArgs {
    /// Text tables or workbooks; - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) question: QuestionFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    /// Add this many curves drawn from the posterior to the figure
    #[arg(long, value_name = "N", help_heading = PRML, requires = "figure", conflicts_with_all = ["question", "layout"])]
    pub(crate) samples: Option<usize>,
    /// The seed of those curves
    #[arg(long, value_name = "N", default_value_t = 0, requires = "samples", help_heading = PRML)]
    pub(crate) seed: u64,
    /// Save the model, for `ridge predict`; - prints it
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub(crate) save: Option<PathBuf>,
    /// Report how long reading, fitting and checking took
    #[arg(long, conflicts_with = "question", help_heading = OUTPUT)]
    pub(crate) timings: bool,
}

#[derive(Args)]
#[command(mut_group("question", |group| group.required(true)))]
pub(crate) struct PredictArgs {
    /// A model from `ridge fit --save`; - for standard input
    #[arg(value_name = "MODEL.json")]
    pub(crate) model: PathBuf,
    /// A file with the model's x columns; - for standard input
    #[arg(group = "question")]
    pub(crate) file: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) question: QuestionFlags,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
}

#[derive(Args)]
pub(crate) struct ScanArgs {
    /// A text table or a workbook; - for standard input
    pub(crate) file: PathBuf,
    /// The setting to sweep
    #[arg(long, value_name = "WHAT", value_parser = one_of::<Over>(Over::NAMES))]
    pub(crate) over: Over,
    /// Its first value
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    pub(crate) from: Option<f64>,
    /// Its last value
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    pub(crate) to: Option<f64>,
    /// How many values
    #[arg(long, value_name = "N")]
    pub(crate) steps: Option<usize>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) figure: FigureFlags,
}

#[derive(Args)]
#[command(mut_group("figure", |group| group.required(true)))]
pub(crate) struct BasisArgs {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) figure: FigureFlags,
}

#[derive(Args)]
pub(crate) struct ReadArgs {
    /// A text table or a workbook; - for standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) input: InputFlags,
}

#[derive(Args)]
pub(crate) struct GaussArgs {
    /// A file whose first two columns are x and y
    #[arg(default_value = "random-poly-Gauss.xlsx", value_name = "infile")]
    pub(crate) file: PathBuf,
    /// How many Gaussians
    #[arg(default_value_t = 51, value_name = "nG")]
    pub(crate) count: usize,
    /// Their width
    #[arg(default_value_t = 0.3, value_name = "wG", allow_negative_numbers = true)]
    pub(crate) width: f64,
    /// The penalty
    #[arg(default_value_t = 0.0, value_name = "lmda", allow_negative_numbers = true)]
    pub(crate) lambda: f64,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) figure: FigureFlags,
}
