//! JCAMP-DX, the exchange format of spectrometers. Its labels pass as comments, but say how the data are packed.

use crate::Error;
use crate::row::excerpt;

/// Refuses a JCAMP-DX file, of which `head` is the start, unless it has one plain point to a line.
pub(super) fn check(head: &[u8]) -> Result<(), Error> {
    if !head.trim_ascii_start().starts_with(b"##") {
        return Ok(());
    }
    let packed = |layout| Err(Error::SeveralPointsOnALine { layout, hint: "" });
    let text = String::from_utf8_lossy(head);
    let (mut point_size, mut factor) = (None, None);
    for line in text.split(['\n', '\r']) {
        let line = line.split_once("$$").map_or(line, |(before_comment, _)| before_comment).trim();
        let Some((label, value)) = line.strip_prefix("##").and_then(|record| record.split_once('=')) else {
            let numbers = line.split([' ', '\t', ',', ';']).filter(|part| part.parse::<f64>().is_ok());
            if point_size.is_some_and(|size| numbers.count() > size) {
                return packed("JCAMP-DX, x and y in turns");
            }
            continue;
        };
        if value.contains("(X++(") {
            return packed("JCAMP-DX, one x and then several y");
        }
        // `(XY..XY)` or `(XYW..XYW)`: a letter for each number of a point.
        point_size = value
            .trim()
            .strip_prefix('(')
            .filter(|form| form.starts_with("XY"))
            .and_then(|form| form.find(".."));
        if matches!(label.trim(), "XFACTOR" | "YFACTOR")
            && value.trim().parse().is_ok_and(|factor: f64| factor != 1.0)
        {
            factor = Some(line);
        }
        if let Some(factor) = factor.filter(|_| point_size.is_some()) {
            return Err(Error::ScaledValues(excerpt(factor)));
        }
    }
    Ok(())
}
