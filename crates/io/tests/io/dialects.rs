//! Delimiters, quotes, line ends and encodings.

use proptest::prelude::*;
use proptest::sample::select;

use crate::*;

#[test]
fn the_delimiter_is_found() {
    for delimiter in [",", ", ", ";", "\t", "|", " ", "   ", " \t ", ",\t"] {
        assert_rows(BODY.replace(',', delimiter), "");
    }
    assert_rows("0.5\t\t1.25\n1.5\t-2.5\n2.5\t\t3.75\n", "");
    assert_eq!(pairs(&table("1,5 200,25\n2,5 300,75\n", "")), [(1.5, 200.25), (2.5, 300.75)]);
}

#[test]
fn quoted_labels_may_hold_anything() {
    let table = table(
        "\"x\n(s)\",note,\"y \"\"raw\"\"\"\n0.5,\"a,\n9,9,9\",1.25\n1.5,5\" disk,-2.5\n2.5,,3.75\n",
        "",
    );
    assert_eq!(pairs(&table), ROWS);
    assert_eq!((table.x_columns[0].name.as_str(), table.y_column.name.as_str()), ("x (s)", "y \"raw\""));
    assert_eq!(table.source.line_of(1), 5);
}

#[test]
fn stray_quotes_swallow_no_rows() {
    assert_rows(format!("\"unclosed title\nx,y\n{BODY}"), "");
    assert_rows("x,y,note\n0.5,1.25,\"\n1.5,-2.5,\"\n2.5,3.75,\"\n", "");
    assert_rows("note,x,y\n\",0.5,1.25\n\",1.5,-2.5\n\",2.5,3.75\n", "");
    assert_rows("0.5 1.25 \"\n1.5 -2.5 \"\n2.5 3.75 \"\n", "");
}

#[test]
fn a_quoted_cell_may_start_with_a_line_break() {
    for note in ["\nchecked", "\n9,9,9", "\r\n9,9,9\r\n", "\n", ",\n9,9,9"] {
        assert_rows(format!("x,y,note\n0.5,1.25,\"{note}\"\n1.5,-2.5,\n2.5,3.75,\n"), "");
    }
}

fn gzipped(text: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text).unwrap();
    packer.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_whole_or_refused() {
    let members = [gzipped(b"x,y\n"), gzipped(BODY.as_bytes())].concat();
    assert_rows(&members, "-x x");
    assert_refused(&members[..members.len() - 6], "", "gzip data are damaged");
    assert_refused(gzipped(b""), "", "empty");
    assert_refused(gzipped(&vec![b'0'; 24 << 20]), "", "bytes in a line");
}

#[test]
fn a_byte_order_mark_or_the_flag_gives_the_encoding() {
    let text = format!("温度,抵抗\n{BODY}");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_rows(utf16, "-x 温度");
    assert_rows(format!("\u{feff}{text}"), "-x 温度");
    assert_rows(format!("\u{feff}{text}"), "-x 温度 --encoding shift_jis");
    assert_rows(format!("\u{feff}{text}"), "-x 温度 --encoding utf-16le");
    let shift_jis = encoding_rs::SHIFT_JIS.encode(&text).0;
    assert_rows(&shift_jis, "--encoding shift_jis -x 温度");
    assert_rows(&shift_jis, "");
}

#[test]
fn uneven_rows_between_spaces_are_reported() {
    assert_warns(&table("5 1 2\n6 3 4\n7   5\n8 6 7\n", ""), "line 3");
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    assert_refused(BODY, "--sheet Data", "--sheet does not apply");
    assert_refused(BODY, "--encoding klingon", "klingon");
    assert_refused(BODY, "--rows 3:2", "--rows");
    assert_refused("", "", "empty");
}

#[test]
fn a_binary_file_is_refused_even_with_numbers_in_it() {
    assert_refused(
        [&(0..=255).cycle().take(2000).collect::<Vec<u8>>(), BODY.as_bytes()].concat(),
        "",
        "neither text",
    );
}

prop_compose! {
    /// A file, and the rows that it holds.
    fn table_in_any_dialect()(
        rows in prop::collection::vec((any::<i32>(), -1e9..1e9_f64, -12..3), 3..60),
        delimiter in select(&[",", ";", "\t", "|", "  "][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        preamble in select(&["", "Run 7\n\n", "# note\n", "Gain: 12\nPoints: 8\n\n"][..]),
        footer in select(&["", "\n", "\nEnd of data\n"][..]),
        [has_header, has_labels, has_comma, is_quoted, has_exponent, is_trailed] in any::<[bool; 6]>(),
    ) -> (String, Vec<(f64, f64)>) {
        let rows: Vec<_> = rows.iter().map(|&(x, y, scale)| (f64::from(x) + 0.5, y * 10_f64.powi(scale))).collect();
        let cell = |value: f64| {
            let text = if has_exponent { format!("{value:E}") } else { value.to_string() };
            let text = if has_comma { text.replace('.', ",") } else { text };
            if is_quoted || (has_comma && delimiter == ",") { format!("\"{text}\"") } else { text }
        };
        let line = |cells: [&str; 3]| {
            cells[usize::from(!has_labels)..].join(delimiter) + if is_trailed { delimiter } else { "" } + "\n"
        };
        let header = if has_header { line(["name", "time", "level"]) } else { String::new() };
        let body: String = rows.iter().map(|&(x, y)| line(["abc", &cell(x), &cell(y)])).collect();
        (format!("{preamble}{header}{body}{footer}").replace('\n', line_end), rows)
    }
}

proptest! {
    #[test]
    fn tables_in_random_dialects_read_back_exactly((text, rows) in table_in_any_dialect()) {
        prop_assert_eq!(pairs(&table(text, "")), rows);
    }

    #[test]
    fn scrambled_text_gives_finite_rows_or_an_error(
        text in r#"(([0-9]{1,3}|[0-9]\.[0-9]|[,;\t ]|[-".:/#e%é]|x|NA|2024-01-31|12:30){0,8}[\n\r]){0,12}"#,
        flags in select(&["", "-x 1 -y 2", "--sigma 3", "--rows 2:5", "-x x", "-x row", "--transpose"][..]),
    ) {
        if let Ok(table) = attempt(text, flags) {
            prop_assert!(!table.y.is_empty() && table.x.nrows() == table.y.len());
            prop_assert!(table.x.iter().chain(&table.y).all(|value| value.is_finite()));
        }
    }
}

#[test]
fn options_read_back_as_they_are_shown() {
    use ridge_basis_io::{DateOrder, Decimal, Delimiter, Kind};

    fn shown<T: std::str::FromStr<Err = Error> + ToString>(names: &str) {
        for name in names.split(' ') {
            assert_eq!(name.parse::<T>().unwrap().to_string(), name);
        }
    }
    shown::<Delimiter>("comma semicolon tab bar space");
    shown::<Decimal>("point comma");
    shown::<DateOrder>("dmy mdy ymd");
    shown::<Kind>("number date time duration");
}
