//! Choosing and naming columns.

use ridge_basis_io::{Column, Kind, read_inputs};

use crate::*;

const COUNTED: &str = "1,0.5,1.25\n2,1.5,-2.5\n3,2.5,3.75\n";

fn names(table: &Table) -> [&str; 2] {
    [&table.x_columns[0].name, &table.y_column.name]
}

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
    assert_refused("y\n1.5\n2.5\n", "", "column");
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
