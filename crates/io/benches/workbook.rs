//! Reading a 200,000-row workbook, beside calamine's bare cell reader on the same file.

use calamine::{Xlsx, open_workbook};
use criterion::Criterion;
use ridge_basis_io::{Kind, OutColumn, ReadOptions, Workbook, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("large.xlsx");
    let x = ndarray::Array1::linspace(0.0, 100.0, 200_000);
    let y = x.mapv(f64::sin);
    let column = |name, values| OutColumn { name, kind: Kind::Number, values, levels: &[] };
    let mut book = Workbook::new();
    book.add_table("Data", &[column("x", x.view()), column("y", y.view())])?;
    book.save(&path)?;

    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    criterion.bench_function("xlsx/calamine", |bencher| {
        bencher.iter(|| {
            let mut book: Xlsx<_> = open_workbook(&path).unwrap();
            let mut cells = book.worksheet_cells_reader("Data").unwrap();
            std::iter::from_fn(|| cells.next_cell().unwrap()).count()
        });
    });
    criterion.bench_function("xlsx/read", |bencher| {
        bencher.iter(|| read(&path, &ReadOptions::default()).unwrap())
    });
    criterion.final_summary();
    Ok(())
}
