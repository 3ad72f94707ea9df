//! Several curves in one run, and text as levels.

use ridge_basis_io::{Curves, Kind, OutColumn, read_curves, write_csv};

use crate::{assert_warns, attempt, file, options, pairs, table};

fn curves(content: &str, flags: &str) -> Curves {
    read_curves(&[file(content).path()], &options(flags)).unwrap()
}

/// The name, the y and the lines of each curve.
fn contents(curves: &Curves) -> Vec<(&str, &[f64], Vec<usize>)> {
    let tables = curves.tables.iter();
    tables
        .map(|own| {
            (
                own.source.curve().unwrap(),
                &own.y[..],
                (0..own.y.len()).map(|row| own.source.line_of(row)).collect(),
            )
        })
        .collect()
}

#[test]
fn a_missing_cell_is_skipped_for_its_own_curve_alone() {
    let read = curves("x,a,b,c,s\n1,10,,,1\n2,NA,21,,2\n,12,22,,3\n4,13,23,,4\n", "-y a,3-4 --sigma s");
    assert_eq!(contents(&read), [("a", &[10.0, 13.0][..], vec![2, 5]), ("b", &[21.0, 23.0], vec![3, 5])]);
    let second = &read.tables[1];
    assert_eq!((second.x.column(0).to_vec(), second.sigma.clone()), (vec![2.0, 4.0], Some(vec![2.0, 4.0])));
    assert_eq!((second.source.skipped(), read.warnings.len()), (2, 1));
    assert!(read.failures[0].to_string().contains("curve \"c\""));
}

#[test]
fn replicates_side_by_side_are_pooled_or_else_warned_of() {
    let content = "x,Abs 1,Abs 2,g\n1,10,11,u\n2,,21,u\n5,30,31,v\n";
    let read = curves(content, "-y 2-3 --pool");
    let [pooled] = &read.tables[..] else { panic!("{read:?}") };
    assert_eq!(pairs(pooled), [(1.0, 10.0), (1.0, 11.0), (2.0, 21.0), (5.0, 30.0), (5.0, 31.0)]);
    assert_eq!((pooled.source.curve(), pooled.source.skipped()), (None, 1));
    assert_eq!(
        contents(&curves(content, "-y 2-3 --pool --by g")),
        [("u", &[10.0, 11.0, 21.0][..], vec![2, 2, 3]), ("v", &[30.0, 31.0], vec![4, 4])]
    );
    assert!(read_curves(&[file(content).path()], &options("--pool")).is_err());

    assert_warns(&table(content, ""), "-y 2-3 --pool");
    assert!(table("col1,col2,col3\n1,2,3\n4,5,7\n", "").source.warnings().is_empty());
}

#[test]
fn groups_keep_their_text_and_the_order_in_which_they_appear() {
    let read =
        curves("Trial 4\n\nx,g,y\n1,none,5\n1,007,6\nx,g,y\n2,none,7\n2,,8\n3,7,9\nEnd of data\n", "--by g");
    assert_eq!(
        contents(&read),
        [("none", &[5.0, 7.0][..], vec![4, 7]), ("007", &[6.0], vec![5]), ("7", &[9.0], vec![9])]
    );
    assert!(read.warnings[0].contains("line 8, column 2"));
}

#[test]
fn files_groups_and_columns_all_name_a_curve() {
    let (good, bad) = (file("g,x,y,y\nu,1,2,3\nu,2,3,4\n"), file("no table"));
    let read = read_curves(&[bad.path(), good.path()], &options("--by g -y 3-4")).unwrap();
    assert_eq!(
        read.tables[1].source.curve().unwrap(),
        format!("{} / u / y (column 4)", good.path().display())
    );
    assert_eq!((read.tables.len(), read.failures.len()), (2, 1));
    assert!(attempt("x,a,b\n1,2,3\n2,3,4\n", "-y a,b").unwrap_err().to_string().contains("one curve"));
}

#[test]
fn levels_have_the_same_codes_however_threads_share_the_file() {
    let names = ["=sum", "b, c", "-20", "d"];
    let level = |row: usize| (row / 50_000 + row % 2) % 4;
    let lines: String = (0..200_000).map(|row| format!("\"{}\",{row},0.5\n", names[level(row)])).collect();
    let table = attempt(format!("kind,x,y\n{lines}"), "-x kind,x -y y --levels kind").unwrap();
    let column = &table.x_columns[0];
    assert!(column.kind == Kind::Level && column.levels == names);
    assert!(table.x.column(0).iter().enumerate().all(|(row, &code)| code == level(row) as f64));

    let mut written = Vec::new();
    write_csv(&mut written, &[OutColumn::of(column, &[0.0, 1.0, 2.0])]).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), "kind\n'=sum\n\"b, c\"\n-20\n");
}
