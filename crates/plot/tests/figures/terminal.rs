use ridge_basis_plot::{Axis, Layer, Panel};
use unicode_width::UnicodeWidthStr;

use crate::read::{grid, plain};

fn is_braille(c: char) -> bool {
    ('\u{2801}'..='\u{28ff}').contains(&c)
}

#[test]
fn data_are_bullets_and_a_curve_is_braille() {
    let panel =
        plain().with(Layer::points(vec![0.0, 1.0], vec![1.0, 0.0])).with(Layer::line(grid(9), grid(9)));
    let text = panel.to_text(40, 12);
    let lines: Vec<&str> = text.lines().collect();
    assert!(lines[1].starts_with("1.0 ┤•") && lines[1].ends_with(is_braille), "{text}");
    assert!(lines[8].starts_with("0.0 ┤") && lines[8].ends_with('•'), "{text}");
    assert_eq!(text.matches('•').count(), 2);
}

#[test]
fn a_curve_shows_through_crowded_data() {
    let x = grid(5000);
    let y: Vec<f64> = (0..5000).map(|i| f64::from(i % 50)).collect();
    let text = plain().with(Layer::points(&x, y)).with(Layer::line(&x, vec![20.0; 5000])).to_text(60, 14);
    assert!(text.matches(is_braille).count() > 50, "{text}");
}

#[test]
fn wide_characters_and_escape_codes_do_not_spill() {
    let label = format!("\u{1b}[2J{}", "温度".repeat(40));
    let text = Panel::new(Axis::linear(&label), Axis::categories(&label, [&label])).to_text(40, 10);
    assert_eq!(text.lines().count(), 10);
    assert!(text.lines().all(|line| line.width() <= 40) && !text.contains('\u{1b}'), "{text}");
}
