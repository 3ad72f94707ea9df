//! Workbooks in each format.

use std::io::Cursor;

use ridge_basis_io::Kind;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::*;

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn relationship(target: &str, kind: &str) -> String {
    let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
    format!(r#"<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>"#)
}

/// One sheet with these cells in each row. Styles 1, 2 and 3 are a date, a time and a duration.
fn xlsx(rows: &[&str], since_1904: bool) -> Vec<u8> {
    let rows: String = rows.iter().map(|cells| format!("<row>{cells}</row>")).collect();
    let book = format!(
        r#"<workbook><workbookPr date1904="{since_1904}"/><sheets><sheet name="Data" r:id="rId1"/></sheets></workbook>"#
    );
    let formats = [0, 14, 21, 46].map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).concat();
    zipped(&[
        ("_rels/.rels", relationship("xl/workbook.xml", "officeDocument").as_bytes()),
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", relationship("worksheets/sheet1.xml", "worksheet").as_bytes()),
        ("xl/styles.xml", format!("<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>").as_bytes()),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>").as_bytes(),
        ),
    ])
}

/// The usual rows, with their header at B3.
fn fill(sheet: &mut Worksheet) -> &mut Worksheet {
    sheet.write(0, 0, "Run 7").unwrap().write_row(2, 1, ["time", "level"]).unwrap();
    sheet.write_row_matrix(3, 1, ROWS.map(|(x, y)| [x, y])).unwrap()
}

fn workbook(build: impl FnOnce(&mut Workbook)) -> Vec<u8> {
    let mut book = Workbook::new();
    build(&mut book);
    book.save_to_buffer().unwrap()
}

#[test]
fn letters_and_row_numbers_are_the_sheets_own() {
    let book = workbook(|book| _ = fill(book.add_worksheet()));
    for flags in ["", "-x B -y C", "-x 2 -y 3", "-x time", "--rows 4:6"] {
        assert_rows(&book, flags);
    }
    assert!(table(&book, "").source.to_string().ends_with("sheet \"Sheet1\", rows 4 to 6"));
}

#[test]
fn the_first_visible_sheet_with_a_table_is_read() {
    let book = workbook(|book| {
        book.add_worksheet().set_hidden(true).write_row_matrix(0, 0, [[5, 9], [7, 9]]).unwrap();
        book.add_worksheet()
            .set_active(true)
            .write(0, 0, "Cover")
            .unwrap()
            .write_row(1, 0, [2024, 7])
            .unwrap();
        fill(book.add_worksheet());
    });
    assert_rows(&book, "");
    assert_eq!(table(&book, "--sheet sheet1").y, [9.0, 9.0]);
    assert_refused(&book, "--sheet Results", "\"Sheet1\", \"Sheet2\", \"Sheet3\"");
}

#[test]
fn text_numbers_count_and_a_far_cell_does_not() {
    let book = workbook(|book| {
        fill(book.add_worksheet()).write(4, 2, " −2,5").unwrap().write(1_048_575, 16_383, 1).unwrap();
    });
    assert_rows(book, "");
}

#[test]
fn an_error_cell_is_missing_and_an_uncalculated_formula_is_refused() {
    let with = |cell: &str| {
        xlsx(&["<c><v>1</v></c><c><f>1+1</f><v>2</v></c>", &format!("<c><v>3</v></c>{cell}")], false)
    };
    assert_warns(&table(with(r#"<c t="e"><v>#DIV/0!</v></c>"#), ""), "cell B2");
    assert_warns(&table(with(r#"<c t="str"><f>""</f><v></v></c>"#), ""), "cell B2");
    assert_refused(with("<c><f>A2*2</f><v/></c>"), "", "cell B2 is a formula");
}

#[test]
fn date_cells_count_from_1970_in_both_date_systems() {
    let x_of = |style: u8, serial: f64, since_1904| {
        let table =
            table(xlsx(&[&format!(r#"<c s="{style}"><v>{serial}</v></c><c><v>7</v></c>"#)], since_1904), "");
        table.x_columns[0].kind.format(table.x[[0, 0]])
    };
    assert_eq!(x_of(1, 45_322.75, false), "2024-01-31 18:00:00");
    assert_eq!(x_of(1, 43_860.0, true), "2024-01-31");
    assert_eq!(x_of(1, 1.0, false), "1900-01-01");
    assert_eq!(x_of(1, -7289.0, false), "1880-01-15");
    assert_eq!(x_of(1, -1.25, false), "1899-12-28 18:00:00");
    assert_eq!(x_of(1, -1461.0, true), "1899-12-31");
    assert_eq!(x_of(1, 45_322.333_333_333_3, false), "2024-01-31 08:00:00");
    assert_eq!(x_of(1, 45_322.5 + 250e-6 / 86_400.0, false), "2024-01-31 12:00:00.00025");
    assert_eq!(x_of(2, 0.5 + 1.5e-6 / 86_400.0, false), "12:00:00.0000015");
    assert_eq!(x_of(2, 0.25, true), "06:00:00");
    assert_eq!(x_of(3, 1.5, false), "36:00:00");
}

#[test]
fn xlsxwriter_counts_early_dates_from_another_day() {
    let format = Format::new().set_num_format("yyyy-mm-dd");
    let book = workbook(|book| {
        _ = book.add_worksheet().write_with_format(0, 0, -7290, &format).unwrap().write(0, 1, 7)
    });
    assert_eq!(Kind::Date.format(table(book, "").x[[0, 0]]), "1880-01-15");
}

#[test]
fn xls_is_read() {
    let table = table(include_bytes!("data/dates.xls"), "-x B");
    assert_eq!(
        (table.x_columns[0].kind, pairs(&table)),
        (Kind::Date, vec![(1.0, 0.5), (2.0, 1.5), (3.0, 2.5)])
    );
    assert_eq!((table.source.sheet(), table.source.line_of(0)), (Some("Data"), 4));
}

#[test]
fn xlsb_is_read() {
    // A record is its type in groups of seven bits, its length and its body.
    let record = |kind: u16, body: &[u8]| {
        let kind = if kind < 128 { vec![kind as u8] } else { vec![kind as u8 | 128, (kind >> 7) as u8] };
        [&kind, &[body.len() as u8][..], body].concat()
    };
    let wide = |text: &str| {
        (text.len() as u32).to_le_bytes().into_iter().chain(text.bytes().flat_map(|b| [b, 0])).collect()
    };
    let cell =
        |column: u8, value: f64| record(5, &[[column, 0, 0, 0, 0, 0, 0, 0], value.to_le_bytes()].concat());
    let book =
        [record(156, &[vec![0; 8], wide("rId1"), wide("Data")].concat()), record(144, &[]), record(132, &[])];
    let mut sheet = vec![record(129, &[]), record(148, &[0; 16]), record(145, &[])];
    for (row, (x, y)) in (0_u32..).zip(ROWS) {
        sheet.extend([record(0, &[&row.to_le_bytes()[..], &[0; 13]].concat()), cell(0, x), cell(1, y)]);
    }
    sheet.push(record(146, &[]));
    let parts: [(&str, &[u8]); 4] = [
        ("_rels/.rels", &relationship("xl/workbook.bin", "officeDocument").into_bytes()),
        ("xl/workbook.bin", &book.concat()),
        ("xl/_rels/workbook.bin.rels", &relationship("worksheets/sheet1.bin", "worksheet").into_bytes()),
        ("xl/worksheets/sheet1.bin", &sheet.concat()),
    ];
    assert_rows(zipped(&parts), "");
}

#[test]
fn ods_is_read_with_its_repeats() {
    let cell =
        |attributes: &str, text: &str| format!("<table:table-cell {attributes}>{text}</table:table-cell>");
    let typed = |kind: &str, name: &str, value: &str| {
        cell(&format!(r#"office:value-type="{kind}" office:{name}="{value}""#), "")
    };
    let row = |repeats: u32, cells: &[&str]| {
        format!(
            r#"<table:table-row table:number-rows-repeated="{repeats}">{}</table:table-row>"#,
            cells.concat()
        )
    };
    let (number, date) = (typed("float", "value", "2.5"), typed("date", "date-value", "1970-01-02T06:00:00"));
    let rows = [
        row(1, &[&cell("", "<text:p>when</text:p>"), &cell("", "<text:p>R &amp; D</text:p>")]),
        row(2, &[&date, &number, &typed("time", "time-value", "PT36H00M00S")]),
        row(1_000_000, &[&cell("", "")]),
        row(1, &[&cell(r#"table:number-columns-repeated="16000""#, ""), &number]),
    ];
    let content = format!(
        r#"<office:document-content>
        <style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>
        <table:table table:name="Old" table:style-name="hidden">{}</table:table>
        <table:table table:name="Data">{}</table:table></office:document-content>"#,
        row(5, &[&number, &number]),
        rows.concat()
    );
    let book = zipped(&[("content.xml", content.as_bytes())]);
    let dated = table(&book, "");
    assert_eq!((pairs(&dated), dated.y_column.name.as_str()), (vec![(1.25, 2.5); 2], "R & D"));
    assert_eq!(pairs(&table(&book, "-x C -y B")), [(1.5, 2.5); 2]);
}

#[test]
fn damage_and_text_flags_are_refused() {
    let book = workbook(|book| _ = fill(book.add_worksheet()));
    assert_refused(&book[..book.len() / 2], "", "not a readable workbook");
    assert_refused(xlsx(&[r#"<c r="B2"><v>1</v></c><c r="A1"><v>1</v></c>"#], false), "", "out of place");
    assert_refused(&book, "--delimiter comma", "--delimiter does not apply");
}

#[test]
fn a_workbook_that_unpacks_too_large_is_refused_unread() {
    let mut book = zipped(&[("xl/sharedStrings.xml", b"<sst/>")]);
    let directory = book.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    book[directory + 24..directory + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_refused(book, "", "unpacked bytes");
}

#[test]
fn a_zero_that_stands_in_for_a_formulas_result_is_refused() {
    let with =
        |formula: Formula| workbook(|book| _ = fill(book.add_worksheet()).write(4, 2, formula).unwrap());
    assert_refused(with(Formula::new("=B5-4")), "", "cell C5 is a formula");
    assert_rows(with(Formula::new("=B5-4").set_result("-2.5")), "");
    let calculated = xlsx(&["<c><v>1</v></c><c><f>A1-1</f><v>0</v></c>"], false);
    assert_eq!(table(calculated, "").y, [0.0]);
}

/// One sheet, whose second row is a number and then `cell`.
fn ods_content(cell: &str) -> String {
    let number = r#"<table:table-cell office:value-type="float" office:value="7"/>"#;
    let rows = [number, cell].map(|last| format!("<table:table-row>{number}{last}</table:table-row>"));
    let sheet = format!(r#"<table:table table:name="Data">{}</table:table>"#, rows.concat());
    format!("<office:document-content>{sheet}</office:document-content>")
}

fn ods(content: &str) -> Vec<u8> {
    zipped(&[("content.xml", content.as_bytes())])
}

#[test]
fn what_is_anchored_to_an_ods_cell_is_not_its_value() {
    let anchored = [
        "<draw:custom-shape><text:p>2024</text:p></draw:custom-shape>",
        "<draw:frame><svg:desc>2024</svg:desc><table:table><table:table-row/></table:table></draw:frame>",
        "<draw:g><draw:g/><draw:frame><draw:text-box><text:p>9</text:p></draw:text-box></draw:frame></draw:g>",
        "<office:annotation><text:p>2024</text:p></office:annotation>",
    ];
    for thing in anchored {
        let with =
            |text: &str| ods(&ods_content(&format!("<table:table-cell>{thing}{text}</table:table-cell>")));
        assert_warns(&table(with(""), ""), "cell B2");
        assert_eq!(table(with("<text:p>1.5</text:p>"), "").y, [7.0, 1.5]);
    }
}

#[test]
fn an_ods_formula_with_an_empty_result_is_missing() {
    let with = |result: &str| {
        ods(&ods_content(&format!(r#"<table:table-cell table:formula="of:=A1">{result}</table:table-cell>"#)))
    };
    assert_warns(&table(with("<text:p/>"), ""), "cell B2");
    assert_refused(with(""), "", "cell B2 is a formula");
}

#[test]
fn an_ods_duration_keeps_its_days() {
    for (duration, days) in [("P1DT12H", 1.5), ("P0Y0M2DT06H00M00S", 2.25), ("-P1DT6H", -1.25), ("P3D", 3.0)]
    {
        let attributes = format!(r#"office:value-type="time" office:time-value="{duration}""#);
        let cell = format!("<table:table-cell {attributes}><text:p>12:00:00</text:p></table:table-cell>");
        assert_eq!(table(ods(&ods_content(&cell)), "--rows 2:2").y, [days], "{duration}");
    }
}

#[test]
fn an_ods_that_is_cut_off_is_refused() {
    let content = ods_content("");
    for end in ["</table:table-row>", "</table:table>"] {
        let cut = &content[..content.find(end).unwrap() + end.len()];
        assert_refused(ods(cut), "", "cut off");
    }
}

#[test]
fn a_transposed_sheet_keeps_its_own_places() {
    let book = workbook(|book| {
        let sheet =
            book.add_worksheet().write(0, 0, "Run 7").unwrap().write_column(2, 0, ["t", "A1"]).unwrap();
        sheet.write_column_matrix(2, 1, ROWS.map(|(x, y)| [x, y])).unwrap().write(2, 4, 3.5).unwrap();
    });
    let table = table(book, "--transpose -x 3 -y A1");
    assert_eq!(pairs(&table), ROWS);
    assert_warns(&table, "cell E4");
    assert!(table.source.to_string().ends_with("columns B to D"));
}
