//! Several x columns, and factors.

use crate::{Folder, numbers};

/// `plots.csv`, whose y is a sine of `dose`, raised by 1 on clay and by 3 on `<loam>`.
fn plots() -> Folder {
    let folder = Folder::new();
    folder.table("plots.csv", "id,soil,dose,idle,y", 90, |row, dose| {
        let (soil, lift) = [("sand", 0.0), ("clay", 1.0), ("<loam>", 3.0)][row as usize % 3];
        format!(
            "p{row},{soil},{dose},{},{}",
            (7.0 * row).cos(),
            lift + (6.0 * dose).sin() + 0.05 * (row * row).sin()
        )
    });
    folder
}

#[test]
fn a_text_column_is_a_factor_whose_levels_are_saved() {
    let folder = plots();
    let (report, warnings) = folder.run("fit plots.csv -x soil,dose -y y --lambda 0 --save m.json");
    assert!(report.contains("soil = clay") && !report.contains("soil = sand"), "{report}");
    assert!(warnings.contains("--basis auto"), "{warnings}");

    std::fs::write(folder.path("new.csv"), "dose,soil\n0.5,<loam>\n0.5,sand\n").unwrap();
    let table = folder.run("predict m.json new.csv").0;
    assert!(table.lines().nth(1).unwrap().starts_with("<loam>,0.5,"), "{table}");
    assert!((numbers(&table, 1)[2] - numbers(&table, 2)[2] - 3.0).abs() < 0.1);
    assert_eq!(folder.run("predict m.json --at <loam>,0.5,sand,0.5").0, table);

    std::fs::write(folder.path("new.csv"), "dose,soil\n0.5,peat\n").unwrap();
    folder.refuses("predict m.json new.csv", 1, "\"peat\" is not a level");
    folder.refuses("predict m.json --at peat,0.5", 1, "\"peat\" is not a level");
    folder.refuses("fit plots.csv -x id,dose -y y", 1, "label");
}

#[test]
fn files_that_meet_their_levels_in_other_orders_agree_on_them() {
    let folder = Folder::new();
    std::fs::write(folder.path("a.csv"), "kind,y\nlow,1\nhigh,5\nlow,1\nhigh,5.2\n").unwrap();
    std::fs::write(folder.path("b.csv"), "kind,y\nhigh,7\nmid,2\nhigh,7.2\nmid,2\n").unwrap();
    let table = folder.run("fit a.csv b.csv -x kind -y y --lambda 0 --at high").0;
    assert!((numbers(&table, 1)[2] - 5.1).abs() < 1e-12 && (numbers(&table, 2)[2] - 7.1).abs() < 1e-12);
    let output = folder.command("fit a.csv b.csv -x kind -y y --at low").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("b.csv\": \"low\" is not a level"));
}

#[test]
fn a_file_of_points_may_hold_nothing_but_levels() {
    let folder = Folder::new();
    std::fs::write(folder.path("a.csv"), "a,b,y\nu,p,1\nv,p,2\nu,q,3\nv,q,4\nu,p,1\n").unwrap();
    folder.run("fit a.csv -x a,b -y y --lambda 0 --save both.json");
    folder.run("fit a.csv -x b -y y --lambda 0 --save one.json");
    for (model, points, want) in [("both", "b,a\nq,u\np,v\n", [3.0, 2.0]), ("one", "b\nq\nq\n", [3.5; 2])] {
        std::fs::write(folder.path("new.csv"), points).unwrap();
        let table = folder.run(&format!("predict {model}.json new.csv")).0;
        let mean = |line: usize| numbers(&table, line).into_iter().find(|cell| cell.is_finite()).unwrap();
        assert!((mean(1) - want[0]).abs() < 1e-9 && (mean(2) - want[1]).abs() < 1e-9, "{table}");
    }
    for points in ["b\nq\nr\np\n", "b\nq\nr\n", "b\nr\nq\n", "b\nr\n"] {
        std::fs::write(folder.path("new.csv"), points).unwrap();
        folder.refuses("predict one.json new.csv", 1, "\"r\" is not a level");
    }
}

#[test]
fn numbers_are_a_factor_if_they_are_named_as_one() {
    let folder = Folder::new();
    folder.table("runs.csv", "run,y", 12, |row, _| {
        format!("{},{}", row % 3.0, (row % 3.0 - 1.0).abs() + row / 1e3)
    });
    let report = folder.json("fit runs.csv -x run --factor run -y y --lambda 0");
    assert_eq!(report["levels"]["run"], serde_json::json!(["0", "1", "2"]));
    assert!(report["r_squared"].as_f64().unwrap() > 0.999);
}

#[test]
fn the_automatic_fit_reports_and_draws_each_column() {
    let folder = plots();
    let fit = "fit plots.csv -x soil,dose,idle -y y --basis auto";
    let report = folder.run(&format!("{fit} --save m.json --plot all.svg --out all.xlsx")).0;
    let kind_of = |name: &str| report.lines().rfind(|line| line.ends_with(name)).unwrap();
    assert!(kind_of("dose").contains("curved") && kind_of("idle").contains("no clear effect"), "{report}");
    let figure = folder.text("all.svg");
    assert!(
        ["effect on y", "soil", "dose", "idle"].iter().all(|label| figure.contains(&format!(">{label}<")))
    );
    assert!(figure.contains("&lt;loam&gt;"));
    assert_eq!(folder.json(&format!("{fit} --no-interactions"))["interactions"], serde_json::Value::Null);

    let table = folder.run("predict m.json --part soil --grid 9 --plot soil.svg").0;
    assert!(table.starts_with("soil,mean,sd,lower,upper\nsand,") && table.lines().count() == 4, "{table}");
    assert!((numbers(&table, 1)[1] + 4.0 / 3.0).abs() < 0.05);
    assert_eq!(folder.run("predict m.json --part dose plots.csv").0.lines().count(), 91);
    folder.refuses("predict m.json --part rain --grid 9", 2, "\"rain\"");
    folder.refuses("predict m.json --part dose --peaks", 2, "--part");

    folder.run("fit plots.csv -x dose,idle -y y --basis auto --plot map.svg");
    assert!(folder.text("map.svg").contains("its standard deviation"));
}
