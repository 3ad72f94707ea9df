//! Choosing and naming columns.

use ridge_basis_io::{Column, Kind, read_inputs};

use crate::*;

const COUNTED: &str = "1,0.5,1.25\n2,1.5,-2.5\n3,2.5,3.75\n";

fn inputs(text: &str, flags: &str, wanted: &[Column]) -> Result<Vec<f64>, String> {
    let inputs =
        read_inputs(file(text).path(), &options(flags), wanted).map_err(|error| error.to_string())?;
    Ok(inputs.x.into_iter().collect())
}

#[test]
fn columns_go_by_position_name_or_letter() {
    for flags in ["-x 2 -y 3", "-x p -y v", "-x B -y C", "-x P -y V", "-x p --sigma n"] {
        assert_rows(format!("n,p,v\n{COUNTED}"), flags);
    }
    assert_rows(format!("3,B,A\n{COUNTED}"), "-x B -y A");
}

#[test]
fn x_takes_lists_and_ranges_in_the_order_given() {
    let text = "a,b,c,\"d,e\",y\n1,2,3,4,5\n6,7,8,9,10\n";
    assert_eq!(table(text, "-x 4,1-2 -y y").x.as_slice().unwrap(), [4.0, 1.0, 2.0, 9.0, 6.0, 7.0]);
    assert_eq!(table(text, "-x d,e -y y").x.as_slice().unwrap(), [4.0, 9.0]);
}

#[test]
fn a_wrong_choice_is_refused_with_the_columns_there_are() {
    let text = format!("n,p,p\n{COUNTED}");
    assert_refused(&text, "-y z", "1 \"n\", 2 \"p\"");
    assert_refused(&text, "-x 1-99999999999", "99999999999");
    assert_refused(&text, "-x p", "more than one column");
    assert_refused(&text, "-x 1-3 -y 3", "twice");
    assert_refused("y\n1.5\n2.5\n", "-x y", "a column of numbers each");
}

#[test]
fn a_row_counter_is_skipped_only_if_unnamed() {
    assert_rows(format!(",x,y\n{COUNTED}"), "");
    assert_rows("\"x\" \"y\"\n\"1\" 0.5 1.25\n\"2\" 1.5 -2.5\n\"3\" 2.5 3.75\n", "-x x -y y");
    assert_refused(format!("No,x,y\n{COUNTED}"), "", "counts the rows");
    assert_refused(COUNTED, "", "counts the rows");
    let first_two = ReadOptions { first_two_columns: true, ..ReadOptions::default() };
    assert_eq!(read(file(COUNTED).path(), &first_two).unwrap().y, [0.5, 1.5, 2.5]);
}

#[test]
fn labels_empty_columns_and_settings_beside_are_passed_over() {
    assert_rows("name,,x,y\na,,0.5,1.25\nb,,1.5,-2.5\nc,,2.5,3.75\n", "");
    assert_rows("Length,8,,0.5,1.25\n,,,1.5,-2.5\n,,,2.5,3.75\n", "");
}

#[test]
fn a_typo_never_moves_the_choice() {
    assert_refused("x,y,z\n0.5,1,7\n1.5,l,7\n2.5,3,7\n", "", "\"l\"");
    assert_warns(&table("x,y,z\n0.5,1 V,7\n1.5,2 V,7\n2.5,3 V,7\n", ""), "\"1 V\"");
}

#[test]
fn units_are_folded_into_names() {
    assert_eq!(names(&table(format!("T,R\n[K],[ohm]\n{BODY}"), "-x T")), ["T [K]", "R [ohm]"]);
    assert_eq!(names(&table(format!("time,level\n,mV\n{BODY}"), "")), ["time", "level (mV)"]);
    assert_eq!(names(&table(format!("Operator,Kim\ntime,level\n{BODY}"), "")), ["time", "level"]);
    assert_eq!(names(&table("Time (s)  Level (V)\n0.5 1\n1.5 2\n", "")), ["Time (s)", "Level (V)"]);
    assert_eq!(names(&table("# made today\n# t level\n0.5 1\n1.5 2\n", "")), ["t", "level"]);
    assert_eq!(names(&table(BODY, "")), ["x", "y"]);
}

#[test]
fn a_header_of_numbers_is_not_data() {
    assert_rows(",0,1\n0,0.5,1.25\n1,1.5,-2.5\n2,2.5,3.75\n", "");
    let spectra = "400,410,420,octane\n0.5,0.1,0.7,1.25\n1.5,0.3,0.2,-2.5\n2.5,0.9,0.4,3.75\n";
    assert_rows(spectra, "-x 1-3 -y 4");
    assert_rows(spectra, "-x 400 -y octane");
}

#[test]
fn a_models_columns_are_matched_by_name() {
    let wanted = table("a,b,y\n5,2,3\n4,5,6\n", "-x a,b").x_columns;
    assert_eq!(inputs("id,B,a\nq,1,2\nr,3,4\n", "", &wanted).unwrap(), [2.0, 1.0, 4.0, 3.0]);
    assert_eq!(inputs("1,2\n3,4\n", "", &wanted).unwrap(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(inputs("p,q\n1,2\n", "-x q,p", &wanted).unwrap(), [2.0, 1.0]);
    assert!(inputs("a,c\n1,2\n3,4\n", "", &wanted).unwrap_err().contains("needs \"b\""));
    assert!(inputs("1,2,3\n4,5,6\n", "", &wanted).unwrap_err().contains("needs \"a\", \"b\""));
    assert!(inputs("a,b\n1,2\n", "-x a", &wanted).unwrap_err().contains("the model has 2"));
}

#[test]
fn a_models_name_is_never_taken_as_a_position() {
    let wanted = [Column::named("2", Kind::Number, 1)];
    assert!(inputs("a,b\n1,2\n3,4\n", "", &wanted).unwrap_err().contains("needs \"2\""));
}

#[test]
fn one_column_is_enough_to_predict_at() {
    let wanted = table(format!("T,R\n[K],[ohm]\n{BODY}"), "").x_columns;
    for text in ["T\n1.5\n2\n", "T [K]\n1.5\n2\n", "1.5\n2", "R;T\n7;1,5\n8;2\n"] {
        assert_eq!(inputs(text, "", &wanted).unwrap(), [1.5, 2.0], "{text}");
    }
    assert_eq!(inputs("T\n1,5\n2,5\n", "--decimal comma", &wanted).unwrap(), [1.5, 2.5]);
    assert!(inputs("T\n1,5\n2,5\n", "", &wanted).is_err());
    assert!(inputs("T\n[mK]\n1.5\n2\n", "", &wanted).unwrap_err().contains("T [K]"));
    assert!(inputs("T\n2024-01-01\n", "", &wanted).unwrap_err().contains("must hold"));
}

#[test]
fn a_model_with_no_names_goes_by_position() {
    let wanted = table(COUNTED, "-x 2 -y 3").x_columns;
    assert_eq!(inputs(COUNTED, "", &wanted).unwrap(), [0.5, 1.5, 2.5]);
    assert_eq!(inputs("anything\n7\n8\n", "", &wanted).unwrap(), [7.0, 8.0]);
}

#[test]
fn years_or_dates_over_other_numbers_are_a_header() {
    let body = "a,0.5,1.25,7\nb,1.5,-2.5,8\nc,2.5,3.75,6\n";
    for header in ["Region,2019,2020,2021", ",1990,2000,Total", "Region,2020-01-22,2020-01-23,2020-01-24"] {
        assert_rows(format!("{header}\n{body}"), "-x 2 -y 3");
        assert_rows(format!("Table 7\n\n{header}\n{body}"), "");
    }
    assert_rows(format!("Area,Census,Census,Estimate\n,2019,2020,2021\n{body}"), "-x 2019 -y 2020");
    assert_rows(format!("2019,2020\n{BODY}"), "-x 2019 -y 2020");
    assert_eq!(table("Region,2019\na,0.5\nb,1.5\n", "-x row").y, [0.5, 1.5]);
    let scale = "Sample,400,410,420,430,440\na,0.5,1.25,7,3,4\nb,1.5,-2.5,8,2,5\nc,2.5,3.75,6,1,1\n";
    assert_rows(scale, "-x 400 -y 410");
}

#[test]
fn data_that_look_like_years_stay_data() {
    for text in [
        "2019,2020\n2020,2300\n2021,2500\n",
        "a,1990,1995\nb,1984,2001\nc,2003,2004\n",
        "n,p,q\na,2000,2005\nb,3,5\nc,7,9\n",
    ] {
        assert_eq!(table(text, "").y.len(), 3, "{text}");
    }
}

#[test]
fn parts_of_one_date_are_not_x_and_y() {
    let parts: [fn(usize) -> String; 7] = [
        |n| format!("{},{}", 2001 + n / 12, 1 + n % 12),
        |n| format!("{},{}", 2030 - n / 4, 4 - n % 4),
        |n| format!("{},{}", 1 + n % 12, 98 + n / 12),
        |n| format!("{},{}", 2001 + n % 4, 1 + n * 7 % 12),
        |n| format!("2001,{},{}", 1 + n / 30, 1 + n % 30),
        |n| format!("{},{:.3}", 2001 + n / 12, 2001.04 + n as f64 / 12.0),
        |n| format!("2024-01-{},{}", 10 + n / 24, n % 24),
    ];
    for part in parts {
        let text = lines(50, |n| format!("{},{:.2}", part(n), (n as f64).sin()));
        assert_refused(&text, "", "choose -x and -y");
        assert_eq!(table(&text, "-x 1 -y 2").y.len(), 50);
    }
    let storms = lines(50, |n| format!("{},{},0.5", 1950 + n, n % 7 / 6));
    assert_eq!(table(storms, "").y.len(), 50);
    let replicates = lines(12, |n| format!("{},{},0.5", n / 3 * 10, [17, 12, 15][n % 3] + n));
    assert_eq!(table(replicates, "").y.len(), 12);
}

#[test]
fn a_loggers_counters_give_way_to_its_timestamp() {
    type Line = fn(usize) -> String;
    let logs: [(&str, Line); 4] = [
        ("\"#\",when,level", |n| format!("{},2021-05-20 0{n}:00,1.{n}5", 501 + n)),
        ("station,n,when,level", |n| format!("7,{},2021-05-2{n},1.{n}5", 1 + n)),
        ("when,RECORD,level", |n| format!("2021-05-2{n},{},1.{n}5", 40 + n)),
        ("Scan,when,level", |n| format!("{},12:0{n}:00,1.{n}5", 501 + n + n / 5)),
    ];
    for (header, line) in logs {
        assert_eq!(names(&table(format!("{header}\n{}", lines(8, line)), "")), ["when", "level"], "{header}");
    }
    assert_refused(
        "t,when,level\n7.5,2021-05-20,1\n6.5,2021-05-21,2\n8.5,2021-05-22,4\n",
        "",
        "x may be column",
    );
    assert_refused("No.,p,v\n501,0.5,1\n502,1.5,4\n503,2.5,2\n", "", "counts the rows");
    assert_eq!(names(&table("nm,a,b\n501,0.5,1\n502,1.5,4\n503,2.5,2\n", "")), ["nm", "a"]);
}

#[test]
fn one_column_is_y_against_the_rows_number() {
    for top in ["", "level\n", "Gain,12\nRange,1,2\n\nlevel\n"] {
        let table = table(format!("{top}1.5\nNA\n2.5\n-3\n"), "");
        assert_eq!(pairs(&table), [(1.0, 1.5), (3.0, 2.5), (4.0, -3.0)], "{top}");
        assert!(table.x_columns[0].is_row_number() && table.x_columns[0].name == "row");
    }
    assert_warns(&table("level\n1.5\n\n2.5\n", ""), "write NA");
    assert_refused("name,v\np,7.5\nq,8.5\n", "", "-x row");
    assert_eq!(names(&table("Gain,12\nlevel\n1.5\n2.5\n", "")), ["row", "level"]);
    assert_eq!(table("level\n1,5\n2,25\n", "--decimal comma").y, [1.5, 2.25]);
    assert_refused(format!("level\n{}OVER\n2.5\n", "1.5\n".repeat(30)), "", "\"OVER\" at line 32");
    assert_rows(format!("{}x,y\n{BODY}", lines(600, |n| format!("{n}.5"))), "");
}

#[test]
fn the_rows_number_is_an_x_like_any_other() {
    assert_eq!(pairs(&table(format!("a,b\n{BODY}"), "-x row -y b")), [(1.0, 1.25), (2.0, -2.5), (3.0, 3.75)]);
    assert_eq!(pairs(&table("name,v\np,7.5\nq,8.5\n", "-x row")), [(1.0, 7.5), (2.0, 8.5)]);
    assert_eq!(table(BODY, "-x 1,row").x.as_slice().unwrap(), [0.5, 1.0, 1.5, 2.0, 2.5, 3.0]);
    assert_eq!(pairs(&table("0.5,NA\n1.5,7\n2.5,8\n", "-x row -y 2")), [(2.0, 7.0), (3.0, 8.0)]);
    assert_rows(format!("row,y\n{BODY}"), "-x row");
    assert_refused(format!("a,b\n{BODY}3.5,lost\n"), "-x row -y b", "\"lost\"");

    let wanted = table(BODY, "-x row").x_columns;
    assert_eq!(inputs("7.5\n8.5\n", "", &wanted).unwrap(), [1.0, 2.0]);
    assert_eq!(inputs("row\n7.5\n8.5\n", "", &wanted).unwrap(), [7.5, 8.5]);
}

#[test]
fn a_column_that_is_not_understood_is_quoted() {
    for flags in ["", "-x 1 -y 2"] {
        assert_refused(
            "period;value\nFY15/16;1,5\nFY16/17;2,5\nFY17/18;3,5\n",
            flags,
            "\"FY15/16\" at line 2",
        );
        assert_refused("U,I\n12 V,3 A\n13 V,4 A\n", flags, "\"13 V\" at line 3");
    }
}

#[test]
fn a_name_needs_no_unit_where_nothing_else_goes_by_it() {
    let content = "B (mT),Yield (%),T [K],T [°C]\n1,2,3,4\n5,7,9,8\n";
    assert_eq!(crate::names(&crate::table(content, "-x A -y yield")), ["B (mT)", "Yield (%)"]);
    assert_eq!(crate::names(&crate::table(content, "-x A -y B"))[1], "Yield (%)");
    assert!(crate::attempt(content, "-x A -y T").is_err());
}
