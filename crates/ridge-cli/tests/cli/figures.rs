//! What the flags of a figure change.

use crate::{Folder, numbers};

impl Folder {
    /// The texts of the figure that a command draws.
    #[track_caller]
    fn words(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("{arguments} --plot f.svg"));
        let text = |line: &str| Some(line.strip_suffix("</text>")?.split_once('>')?.1.to_owned());
        self.text("f.svg").lines().filter_map(text).collect()
    }

    #[track_caller]
    fn shows(&self, arguments: &str, present: &[&str], absent: &[&str]) {
        let words = self.words(arguments);
        let has = |word: &&str| words.iter().any(|own| own == word);
        assert!(present.iter().all(has) && !absent.iter().any(has), "ridge {arguments}: {words:?}");
    }
}

#[test]
fn words_ranges_and_panels_are_the_users() {
    let folder = Folder::new();
    let view = "--title <a> --x-label Time --y-label 濃度 --x-range 0.22:0.28 --y-range 70:50";
    folder.shows(
        &format!("fit sine.csv {view}"),
        &["&lt;a&gt;", "Time", "濃度", "0.25", "60", "residual"],
        &["0.8"],
    );
    folder.shows(
        "fit sine.csv --panels derivative,parts --y-label rate",
        &["rate", "trend"],
        &["data", "cycle"],
    );
    folder.shows("fit sine.csv sine.csv --panels fit,residuals,derivative", &["residual", "slope"], &[]);
}

#[test]
fn scans_bases_and_the_lab_script_take_words_ranges_and_axes() {
    let folder = Folder::new();
    let view = "--title Mine --size 175x60 --x-label u --y-label v --x-range 700:900 --y-range 30:50";
    for (command, replaced) in
        [("scan sine.csv --over degree", "log evidence"), ("basis", "φ(x)"), ("gauss sine.csv", "y")]
    {
        folder.shows(&format!("{command} {view}"), &["Mine", "u", "v", "800", "40"], &[replaced]);
    }
    folder.shows("scan sine.csv --over lambda --count 9", &["ln λ"], &[]);
    folder.shows(
        "scan sine.csv --over lambda --count 9 --from 1 --to 1000 --x-axis log",
        &["λ", "100"],
        &["ln λ"],
    );
    folder.shows("basis --range 0:1000 --x-axis log", &["0", "10", "100"], &["400"]);
}

#[test]
fn coefficients_are_a_default_only_for_local_functions() {
    let folder = Folder::new();
    folder.shows("fit sine.csv --count 9", &["coefficient"], &[]);
    folder.shows("fit sine.csv --degree 3", &["residual"], &["coefficient"]);
    folder.shows("fit sine.csv --degree 3 --panels coefficients", &["coefficient"], &["residual"]);
}

#[test]
fn a_small_figure_drops_default_panels_and_warns_if_given_ones_shrink_its_type() {
    let folder = Folder::new();
    folder.shows("fit sine.csv --size 85x60", &["data"], &["residual"]);
    folder.shows("fit sine.csv --size 85x80", &["residual"], &[]);
    assert_eq!(folder.run("fit sine.csv --size 85x60 --panels fit,residuals --plot f.pdf").1, "");
    assert!(folder.run("fit sine.csv --size 40x30 --panels fit,residuals --plot f.pdf").1.contains("--size"));
}

#[test]
fn a_dilution_series_gets_a_log_axis_unless_that_would_bend_a_line() {
    let folder = Folder::new();
    folder.table("doses.csv", "dose,y", 13, |row, x| {
        format!("{},{}", 10f64.powf(4.0 * x), 5.0 + 0.01 * row.sin())
    });
    folder.shows("fit doses.csv --degree 2", &["10", "100", "1000"], &["4000"]);
    folder.shows("fit doses.csv --degree 2 --x-axis linear", &["4000"], &["100"]);
    folder.shows("fit doses.csv --degree 1", &["4000"], &["100"]);
    folder.table("line.csv", "dose,y", 13, |row, x| {
        format!("{},{}", 10f64.powf(2.5 * x), 1e-3 * 10f64.powf(2.5 * x) * (1.0 + 0.01 * row.sin()))
    });
    folder.shows("fit line.csv --degree 1 --panels fit", &["10", "100", "0.01", "0.1"], &["0.15", "150"]);
}

#[test]
fn panels_of_many_curves_have_each_label_once() {
    let folder = Folder::new();
    folder.table("many.csv", "time,a,b,c,d", 30, |row, x| {
        format!(
            "{x},{}",
            [0.0, 1.0, 2.0, 3.0].map(|phase| (x + 0.1 * (row * row + phase).sin()).to_string()).join(",")
        )
    });
    let words = folder.words("fit many.csv -y 2-5 --degree 1 --layout panels");
    assert_eq!(["time", "y", "a"].map(|word| words.iter().filter(|own| *own == word).count()), [1; 3]);
}

#[test]
fn a_factor_beside_one_column_has_a_curve_for_each_level() {
    let folder = Folder::new();
    folder.table("two.csv", "kind,dose,y", 40, |row, x| {
        format!("k{},{x},{}", row % 2.0, x + row % 2.0 + 0.1 * (row * row).sin())
    });
    let fit = "fit two.csv -x kind,dose -y y --basis auto";
    folder.shows(&format!("{fit} --panels fit"), &["k0", "k1", "dose"], &["kind", "its standard deviation"]);
    folder.shows(&format!("{fit} --size 85x60"), &["k0"], &["kind", "residual"]);
    assert!(folder.run(fit).0.contains("  rises  "));
}

#[test]
fn a_saved_model_draws_a_forecast_on_the_range_of_its_grid() {
    let folder = Folder::new();
    folder.run("fit sine.csv --degree 1 --save m.json");
    let ask = "predict m.json --grid 3 --x-range 0.5:2.5";
    let table = folder.run(ask).0;
    assert_eq!([1, 2, 3].map(|line| numbers(&table, line)[0]), [0.5, 1.5, 2.5]);
    folder.shows(ask, &["end of data", "2.4", "new observation, 95%"], &["0.2"]);
    folder.shows("predict m.json --at 3", &["end of data", "3.0"], &[]);
}

#[test]
fn a_flag_that_cannot_apply_to_the_figure_is_refused() {
    let folder = Folder::new();
    folder.table("two.csv", "a,b,y", 30, |row, x| format!("{x},{},{}", row.sin(), x + row.cos()));
    folder.run("fit sine.csv --save m.json");
    for (arguments, naming) in [
        ("fit sine.csv --title a", "--plot"),
        ("fit sine.csv --x-range 0:1", "--grid"),
        ("scan sine.csv --over degree --x-range 0:1", "--plot"),
        ("gauss sine.csv --x-range 0:1", "--plot"),
        ("basis --plot f.svg --x-axis log", "log axis"),
        ("fit sine.csv --grid 5 --x-range 1:1", "--x-range"),
        ("fit sine.csv --plot f.svg --size 3x2", "85x60"),
        ("fit sine.csv --plot f.svg --y-range 1:1", "--y-range"),
        ("fit sine.csv --plot f.svg --x-range -1:1 --x-axis log", "log axis"),
        ("fit sine.csv --plot f.svg --panels coefficients", "automatic"),
        ("predict m.json --grid 5 --plot f.svg --panels residuals", "saved model"),
        ("fit two.csv -x a,b -y y --plot f.svg --x-range 0:1", "--x-range does not apply to several"),
        ("fit two.csv -x a,b -y y --plot f.svg --panels derivative", "several x columns"),
    ] {
        folder.refuses(arguments, 2, naming);
    }
}
