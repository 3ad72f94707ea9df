//! The words of the report and of errors.

use crate::Folder;

#[test]
fn the_report_says_which_way_the_trend_goes() {
    let folder = Folder::new();
    for (slope, words) in [(0.0, "no trend"), (2.0, "a rising trend"), (-2.0, "a falling trend")] {
        folder.table("line.csv", "x,y", 80, |row, x| format!("{x},{}", slope * x + 0.1 * (row * row).sin()));
        let report = folder.run("fit line.csv").0;
        assert!(
            report.contains(words) && report.contains("\ntrust ") && !report.contains("Gaussian"),
            "{report}"
        );
    }
    assert!(folder.run("fit sine.csv").0.contains("rises and falls"));
    assert!(folder.json("fit sine.csv")["basis"]["functions"].as_u64() > Some(1));
}

#[test]
fn the_report_names_the_rows_set_aside() {
    let folder = Folder::new();
    folder.table("spike.csv", "x,y", 80, |row, x| {
        format!("{x},{}", 0.1 * (row * row).sin() + 9.0 * f64::from(row == 40.0))
    });
    assert!(folder.run("fit spike.csv").0.contains("set aside  1 wild row, at line 42\n"));
}

#[test]
fn errors_name_the_flags_that_were_typed_and_no_basis_that_was_not() {
    let folder = Folder::new();
    folder.table("wide.csv", "a,b,kind,y", 30, |row, x| {
        format!("{x},{},k{},{}", row.sin(), row % 2.0, row.cos())
    });
    for (arguments, words) in [
        ("fit wide.csv -x a,b -y y --degree 2", "--degree does not apply to several x columns"),
        ("scan wide.csv -x a,b -y y --over degree", "several x columns"),
        ("fit wide.csv -x kind -y y --degree 2", "--degree does not apply to a factor"),
        ("fit sine.csv --degree 2 --width 1", "--width does not go with --degree"),
        ("fit sine.csv --lambda 1 --period 0.5", "--period does not go with --lambda"),
        (
            "fit sine.csv --basis gaussian --no-standardize",
            "--no-standardize does not apply to a gaussian basis",
        ),
        ("fit sine.csv --lambda -1", "--lambda must be"),
    ] {
        folder.refuses(arguments, 2, words);
    }
}

#[test]
fn under_correlated_noise_a_new_observation_is_no_surer_than_the_noise() {
    let folder = Folder::new();
    folder.table("slow.csv", "x,y", 200, |row, x| format!("{x},{}", (0.3 * row).sin() + (0.47 * row).sin()));
    let fit = "fit slow.csv --degree 1 --noise correlated";
    let report = folder.run(fit).0;
    let reach = report.split_once("observation to ± ").unwrap().1.split(',').next().unwrap();
    assert!(reach.parse::<f64>().unwrap() > 1.9 * folder.json(fit)["noise_sd"].as_f64().unwrap(), "{report}");
}

#[test]
fn warnings_point_to_a_period_or_columns_that_may_not_be_meant() {
    let folder = Folder::new();
    assert!(folder.run("fit sine.csv --period 365.25").1.contains("--period is in units of x"));
    folder.table("flat.csv", "run,dose", 80, |row, x| format!("{x},{}", (row * row).sin()));
    assert!(folder.run("fit flat.csv --solve 0").1.contains("x is \"run\", y is \"dose\""));
}
