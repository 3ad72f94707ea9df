//! Tables out, and files written whole.

use std::fs;
use std::io::Read;
use std::path::Path;

use calamine::{Data, Reader, Xlsx, open_workbook};
use ridge_basis_io::*;

use crate::{pairs, table};

fn column<'a>(name: &'a str, kind: Kind, values: &'a [f64]) -> OutColumn<'a> {
    OutColumn { name, kind, values: values.into(), levels: &[] }
}

fn csv(columns: &[OutColumn]) -> String {
    let mut bytes = Vec::new();
    write_csv(&mut bytes, columns).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn chart_of(path: &Path) -> String {
    let (mut archive, mut chart) =
        (zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap(), String::new());
    archive.by_name("xl/charts/chart1.xml").unwrap().read_to_string(&mut chart).unwrap();
    chart
}

#[test]
fn csv_has_one_date_format_empty_gaps_and_inert_headers() {
    let text =
        csv(&[column("=1+1", Kind::Date, &[0.0, 0.5]), column("a,\"b\"", Kind::Number, &[f64::NAN, 2.0])]);
    assert_eq!(text, "'=1+1,\"a,\"\"b\"\"\"\n1970-01-01 00:00:00,\n1970-01-01 12:00:00,2\n");
}

#[test]
fn a_long_csv_reads_back_exactly() {
    let rows = (0..100_003).map(|i| (f64::from(i) / 3.0, f64::from(i).sin() * 10_f64.powi(i % 600 - 300)));
    let (x, y): (Vec<_>, Vec<_>) = rows.clone().unzip();
    let text = csv(&[column("x", Kind::Number, &x), column("y", Kind::Number, &y)]);
    assert!(pairs(&table(text, "")) == rows.collect::<Vec<_>>());
}

#[test]
fn a_workbook_keeps_dates_text_and_its_chart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.xlsx");
    let mut book = Workbook::new();
    book.add_table("Fit", &[column("=1+1", Kind::Date, &[1.5, 2.0]), column("y", Kind::Number, &[0.1, 0.2])])
        .unwrap();
    book.add_settings("Settings", &[("file", Setting::Text("=A1".into())), ("rows", Setting::Number(2.0))])
        .unwrap();
    let series = Series { sheet: "Fit", x: 0, y: 1, style: SeriesStyle::Markers };
    book.add_chart("Fit", &Chart { x_title: "=Fit!A1", y_title: "<y>", series: &[series] }).unwrap();
    assert!(
        book.add_chart("Fit", &Chart { x_title: "", y_title: "", series: &[Series { y: 2, ..series }] })
            .is_err()
    );
    book.save(&path).unwrap();

    let fit = read(&path, &ReadOptions::default()).unwrap();
    assert_eq!(pairs(&fit), [(1.5, 0.1), (2.0, 0.2)]);
    assert_eq!((fit.x_columns[0].name.as_str(), fit.x_columns[0].kind), ("=1+1", Kind::Date));
    let settings = open_workbook::<Xlsx<_>, _>(&path).unwrap().worksheet_range("Settings").unwrap();
    assert_eq!((&settings[(0, 1)], &settings[(1, 1)]), (&Data::String("=A1".into()), &Data::Float(2.0)));
    let chart = chart_of(&path);
    assert!(
        ["<c:scatterChart>", "Fit!$B$2:$B$3", "<a:t>=Fit！A1", "&lt;y&gt;"]
            .iter()
            .all(|part| chart.contains(part))
    );
}

#[test]
fn a_chart_counts_old_dates_in_years_and_negative_times_in_hours() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.xlsx");
    let days = ["1850-01-01", "2000-01-01"].map(|date| Kind::Date.parse(date).unwrap());
    let mut book = Workbook::new();
    let (lag, lower) =
        (column("lag", Kind::Duration, &[0.25, 0.5]), column("lower", Kind::Duration, &[-0.25, 0.25]));
    book.add_table("Fit", &[column("day", Kind::Date, &days), lag, lower]).unwrap();
    let series = [1, 2].map(|y| Series { sheet: "Fit", x: 0, y, style: SeriesStyle::Line });
    book.add_chart("Fit", &Chart { x_title: "day", y_title: "lag", series: &series }).unwrap();
    book.save(&path).unwrap();

    let plotted = |y: &str| {
        let options =
            ReadOptions { sheet: Some("Fit chart".into()), y: Some(y.into()), ..ReadOptions::default() };
        read(&path, &options).unwrap()
    };
    assert_eq!([plotted("lag (hours)").y, plotted("lower (hours)").y], [[6.0, 12.0], [-6.0, 6.0]]);
    assert!(plotted("2").x.iter().zip([1850.0, 2000.0]).all(|(got, want)| (got - want).abs() < 0.005));
    let chart = chart_of(&path);
    assert!(
        ["'Fit chart'!$A$2:$A$3", "'Fit chart'!$D$2:$D$3", "day (year)"]
            .iter()
            .all(|part| chart.contains(part))
    );
}

#[test]
fn size_and_format_can_be_checked_before_the_work() {
    assert!(check_sheet_size(1_048_575, 16_384).is_ok());
    assert!(check_sheet_size(1_048_576, 2).is_err() && check_sheet_size(2, 16_385).is_err());
    assert_eq!(TableFormat::of("fit.XLSX").unwrap(), TableFormat::Xlsx);
    assert!(TableFormat::of("fit.xls").is_err());
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    write_atomically(&path, |out| out.write_all(b"earlier")).unwrap();
    let failure = write_atomically(&path, |out| {
        out.write_all(&[0; 100_000]).and(Err(std::io::ErrorKind::StorageFull.into()))
    });
    assert!(failure.unwrap_err().to_string().contains("out.csv"));
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"earlier".to_vec(), 1));
}

#[test]
fn an_output_may_not_be_the_input_a_folder_or_nowhere() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("in.csv"), "1,2").unwrap();
    fs::hard_link(path("in.csv"), path("link.csv")).unwrap();
    for name in ["in.csv", "./in.csv", "link.csv", ".", "absent/out.csv", "absent/"] {
        assert!(check_output(&path(name), &[&path("in.csv")]).is_err(), "{name}");
    }
    check_output(&path("out.csv"), &[&path("in.csv"), Path::new("-")]).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn links_devices_and_permissions_are_respected() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mode = |name: &str| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    fs::write(path("ordinary"), "").unwrap();
    symlink("target", path("link")).unwrap();
    write_atomically(&path("link"), |out| out.write_all(b"first")).unwrap();
    assert_eq!(mode("target"), mode("ordinary"));

    fs::set_permissions(path("target"), fs::Permissions::from_mode(0o600)).unwrap();
    write_atomically(&path("link"), |out| out.write_all(b"second")).unwrap();
    assert_eq!((fs::read(path("target")).unwrap(), mode("target")), (b"second".to_vec(), 0o600));
    assert!(path("link").is_symlink() && check_output(&path("link"), &[&path("target")]).is_err());

    write_atomically(Path::new("/dev/null"), |out| out.write_all(b"gone")).unwrap();
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
}
