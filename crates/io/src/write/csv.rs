//! Comma-separated output.

use std::io::{self, Write};

use rayon::prelude::*;

use super::column::{OutColumn, row_count};

/// Cells that one thread formats at a time.
const CHUNK_CELLS: usize = 16 << 10;

/// Writes a header and a line for each row. Numbers read back exactly, and dates are ISO 8601.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
///
/// # Errors
/// `out` fails.
pub fn write_csv(out: &mut dyn Write, columns: &[OutColumn]) -> io::Result<()> {
    let header: Vec<_> = columns.iter().map(|column| text_cell(column.name)).collect();
    writeln!(out, "{}", header.join(","))?;

    let rows = row_count(columns);
    let chunk_rows = CHUNK_CELLS.div_ceil(columns.len().max(1));
    let clocks: Vec<_> = columns.iter().map(OutColumn::has_clock).collect();
    let levels: Vec<Vec<_>> =
        columns.iter().map(|column| column.levels.iter().map(|name| level_cell(name)).collect()).collect();
    let format_chunk = |start: usize, text: &mut String| {
        text.clear();
        for row in start..rows.min(start + chunk_rows) {
            for ((column, &with_clock), levels) in columns.iter().zip(&clocks).zip(&levels) {
                if let Some(&value) = column.values.get(row).filter(|value| !value.is_nan()) {
                    match levels.get(value as usize) {
                        Some(name) => text.push_str(name),
                        None => column.kind.write(value, with_clock, text),
                    }
                }
                text.push(',');
            }
            text.pop();
            text.push('\n');
        }
    };
    if rows <= chunk_rows {
        let mut text = String::new();
        format_chunk(0, &mut text);
        return out.write_all(text.as_bytes());
    }
    let mut chunks = vec![String::new(); 4 * rayon::current_num_threads()];
    for start in (0..rows).step_by(chunks.len() * chunk_rows) {
        chunks
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, text)| format_chunk(start + index * chunk_rows, text));
        chunks.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

/// A level such as `-20` is no formula.
fn level_cell(name: &str) -> String {
    if name.parse().is_ok_and(f64::is_finite) { name.to_owned() } else { text_cell(name) }
}

fn looks_like_formula(name: &str) -> bool {
    name.trim_start().starts_with(['=', '+', '-', '@'])
}

/// The name behind a header to which [`write_csv`] gave an apostrophe.
pub(crate) fn unguarded(header: &str) -> Option<&str> {
    header.strip_prefix('\'').filter(|name| looks_like_formula(name))
}

fn text_cell(name: &str) -> String {
    let guard = if looks_like_formula(name) { "'" } else { "" };
    // Semicolons and tabs part cells in other locales, and `#` starts a comment.
    if name.contains([',', ';', '\t', '"', '\n', '\r']) || name.starts_with('#') {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}
