use ridge_basis_plot::{Axis, Layer, Panel};

use crate::read::{alone, placed_texts};

/// The tick labels of an x axis over two values, then its label.
fn read(axis: Axis, from: f64, to: f64) -> String {
    let panel =
        Panel::new(axis, Axis::categories("", [""; 0])).with(Layer::points(vec![from, to], vec![0.0; 2]));
    placed_texts(&alone(panel)).into_iter().map(|text| text.content).collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn assert_reads(axis: Axis, [from, to]: [f64; 2], start: &str, end: &str) {
    let labels = read(axis, from, to);
    assert!(labels.starts_with(start) && labels.ends_with(end), "{labels}");
}

#[test]
fn ordinary_numbers_are_written_out() {
    assert_reads(Axis::linear("x"), [0.3, -0.3], "−0.3 | −0.2 | −0.1 | 0.0", "0.3 | x");
}

#[test]
fn a_constant_is_in_the_middle_of_its_axis() {
    assert_reads(Axis::linear("x"), [5.0, 5.0 + 1e-15], "4.5 | 4.6", "5.4 | 5.5 | x");
    assert_reads(Axis::linear("x"), [0.0, 0.0], "−1.0", "1.0 | x");
}

#[test]
fn tiny_and_huge_numbers_carry_a_power_of_ten() {
    assert_reads(Axis::linear("x"), [0.0, 8e-9], "0 | 1×10⁻⁹", "8×10⁻⁹ | x");
    assert_reads(Axis::linear("x"), [1e-300, 7e-300], "1×10⁻³⁰⁰ | 2×10⁻³⁰⁰", "7×10⁻³⁰⁰ | x");
    assert_reads(Axis::linear("x"), [f64::MIN, f64::MAX], "−1.5×10³⁰⁸", "1.5×10³⁰⁸ | x");
}

#[test]
fn shared_leading_digits_move_to_the_label() {
    assert_reads(Axis::linear("t"), [1_700_012_345.0, 1_700_012_400.0], "50 | 60", "100 | t − 1700012300");
    assert_reads(Axis::linear("x"), [1e9, 1e9 + 0.008], "0.000 | 0.001", "0.008 | x − 1×10⁹");
    assert_reads(Axis::linear(""), [-1e9, -1e9 + 8.0], "0 | 1", "8 | value + 1×10⁹");
}

#[test]
fn an_integer_axis_has_no_fractions() {
    assert_eq!(read(Axis::integer("degree"), 0.0, 2.0), "0 | 1 | 2 | degree");
}

#[test]
fn a_log_axis_refines_as_its_range_narrows() {
    assert_reads(Axis::log("λ"), [1e-12, 1e4], "10⁻¹² | 10⁻¹⁰", "10⁴ | λ");
    assert_eq!(read(Axis::log("λ"), 0.1, 10.0), "0.1 | 0.2 | 0.5 | 1 | 2 | 5 | 10 | λ");
    assert_reads(Axis::log("λ"), [2.0, 3.0], "2.0 | 2.1", "3.0 | λ");
}

#[test]
fn dates_read_as_dates_from_seconds_to_centuries() {
    // Day 19723 is 2024-01-01, a Monday.
    let after = |days: f64| [19723.0, 19723.0 + days];
    assert_reads(Axis::dates("t"), [-62091.0, 10957.0], "1800 | 1820", "2000 | t");
    assert_reads(Axis::dates("t"), after(366.0), "2024-01 | 2024-03", "2025-01 | t");
    assert_reads(Axis::dates("t"), after(35.0), "2024-01-01 | 2024-01-08", "2024-02-05 | t");
    assert_reads(Axis::dates("t"), after(1.0), "2024-01-01 | 03:00", "21:00 | 2024-01-02 | t");
    assert_reads(
        Axis::dates("t"),
        [19723.5, 19723.5 + 30.0 / 86400.0],
        "12:00:00 | 12:00:05",
        "t (2024-01-01)",
    );
}

#[test]
fn a_clock_runs_below_zero_and_past_a_day() {
    assert_reads(Axis::clock("t"), [-0.25, 1.5], "−06:00 | 00:00", "36:00 | t");
    assert_reads(Axis::clock("t"), [0.0, 0.5 / 86400.0], "00:00:00.0 | 00:00:00.1", "00:00:00.5 | t");
    assert_reads(Axis::clock("t"), [0.0, 90.0], "0 | 10", "90 | t (days)");
}

#[test]
fn categories_are_all_named_until_they_are_too_many() {
    assert_eq!(read(Axis::categories("", ["age", "mass", "height"]), 0.0, 1.0), "age | mass | height");
    let many = read(Axis::categories("", (0..100_000).map(|i| format!("c{i}"))), 0.0, 1.0);
    assert!(many.starts_with("c0 | ") && (10..50).contains(&many.split('|').count()), "{many}");
}

#[test]
fn a_range_overrides_the_data_at_its_finite_ends() {
    assert_reads(Axis::linear("x").range(0.0..=f64::INFINITY), [70.0, 80.0], "0 | 10", "80 | x");
}

#[test]
fn a_descending_range_reverses_the_axis() {
    let texts = placed_texts(&alone(Panel::new(Axis::linear("x").range(80.0..=20.0), Axis::linear("y"))));
    let x = |label| texts.iter().find(|text| text.content == label).unwrap().x;
    assert!(x("80") < x("20"));
}
