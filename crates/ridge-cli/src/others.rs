//! The subcommands that are a few lines each.

use std::io::{IsTerminal, Write};

use ridge_basis::io::{Kind, OutColumn, ReadOptions};
use ridge_basis::{Analysis, GaussScript, Sweep, figures, plot};

use crate::args::{BasisArgs, Cli, GaussArgs, ReadArgs, ScanArgs};
use crate::console::{busy, print, print_csv, warn};
use crate::failure::Failure;
use crate::figure::warn_if_illegible;

pub(crate) fn scan(args: &ScanArgs) -> Result<(), Failure> {
    args.figure.check_range()?;
    args.figure.check(&[&args.file])?;
    let table = busy("reading", || ridge_basis::io::read(&args.file, &args.input.options()))?;
    let (data, settings) = (
        Analysis::data_of(&table, args.input.sigma_absolute)?,
        args.model.settings(table.x_columns[0].kind)?,
    );
    let sweep = Sweep::new(args.from, args.to, args.steps);
    let scan = busy("scanning", || settings.scan(&data, args.over, sweep))?;
    warn(table.source.warnings());
    args.figure.deliver(&scan.figure_with(&args.figure.view(Kind::Number, Kind::Number)?)?)?;
    let values = scan.table();
    print_csv(
        &scan
            .names()
            .into_iter()
            .zip(values.columns())
            .map(|(name, values)| OutColumn::number(name, values))
            .collect::<Vec<_>>(),
    )
}

pub(crate) fn basis(args: &BasisArgs) -> Result<(), Failure> {
    args.figure.check(&[])?;
    let basis = args.model.settings(Kind::Number)?.to_basis()?;
    let span = args.model.range(Kind::Number)?.unwrap_or(-1.0..=1.0);
    let figure = figures::basis_with(&basis, span, &args.figure.view(Kind::Number, Kind::Number)?)?;
    if args.figure.plot.is_some() {
        return args.figure.deliver(&figure);
    }
    // With no file the viewer gives the only result, so its absence is an error.
    warn_if_illegible(&figure);
    Ok(plot::show(&figure)?)
}

pub(crate) fn read(args: &ReadArgs) -> Result<(), Failure> {
    if args.input.sigma_absolute {
        return Err(Failure::Usage("--sigma-absolute applies only to a fit".into()));
    }
    let table = busy("reading", || ridge_basis::io::read(&args.file, &args.input.options()))?;
    warn(table.source.warnings());
    print_csv(&Analysis::columns_of(&table))
}

pub(crate) fn gauss(args: &GaussArgs) -> Result<(), Failure> {
    args.figure.check_range()?;
    args.figure.check(&[&args.file])?;
    let options = ReadOptions { first_two_columns: true, ..args.input.options() };
    let table = busy("reading", || ridge_basis::io::read(&args.file, &options))?;
    let data = Analysis::data_of(&table, args.input.sigma_absolute)?;
    let script = busy("fitting", || GaussScript::fit(&data, args.count, args.width, args.lambda))?;
    let opens_itself = !args.figure.is_wanted() && std::io::stdout().is_terminal() && plot::has_display();
    if args.figure.is_wanted() || opens_itself {
        let analysis = Analysis::new(&table, data, script.model.clone())?;
        let view = args.figure.view(table.x_columns[0].kind, table.y_column.kind)?;
        let figure = analysis.figure().view(view).draw_as_script()?;
        warn(opens_itself.then(|| plot::show(&figure).err()).flatten());
        args.figure.deliver(&figure)?;
    }
    let printed = print(|out| write!(out, "infile={}\n{script}", args.file.display()));
    warn(table.source.warnings());
    warn(script.model.warnings());
    printed
}

pub(crate) fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::with_help(), "ridge", &mut script);
    print(|out| Write::write_all(out, &script))
}
