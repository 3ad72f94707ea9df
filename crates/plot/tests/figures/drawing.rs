use ridge_basis_plot::{Axis, Figure, Layer, Panel};

use crate::read::{BLUE, Image, Square, alone, placed_texts, plain, texts, unit_square};

#[test]
fn points_lie_where_the_ticks_say() {
    let square = Square::of(Layer::points(vec![0.25, 0.83], vec![0.65, 0.13]));
    assert!(square.is_marked(0.25, 0.65) && square.is_marked(0.83, 0.13));
    assert!(!square.is_marked(0.25, 0.13));
}

#[test]
fn error_bars_reach_their_half_height() {
    let square = Square::of(Layer::error_bars(vec![0.55], vec![0.5], vec![0.2]));
    assert_eq!([0.28, 0.32, 0.68, 0.72].map(|y| square.is_marked(0.55, y)), [false, true, true, false]);
}

#[test]
fn values_that_are_not_finite_break_lines_and_bands() {
    for gap in [f64::NAN, f64::INFINITY] {
        let (x, y) = (vec![0.0, 0.3, 0.5, 0.7, 1.0], vec![0.55, 0.55, gap, 0.55, 0.55]);
        let high: Vec<f64> = y.iter().map(|y| y + 0.1).collect();
        for layer in [Layer::line(&x, &y), Layer::band(&x, vec![0.1; 5], high)] {
            let square = Square::of(layer);
            assert_eq!([0.15, 0.45, 0.85].map(|x| square.is_marked(x, 0.55)), [true, false, true]);
        }
    }
}

#[test]
fn clipping_keeps_a_slope_and_leaves_the_margins_clean() {
    let square = Square::of(Layer::line(vec![-1e6, 1e6], vec![-5e5, 5e5]));
    assert_eq!(square.pixel(0.7, 0.35), BLUE);
    assert!(!square.is_marked(1.01, 0.505));

    let square = Square::of(Layer::band(vec![-9.0, 9.0], vec![-9.0, 9.0], vec![1e300; 2]));
    assert!(square.is_marked(0.45, 0.48) && !square.is_marked(0.45, 0.42));
    assert!(!square.is_marked(0.45, 1.01));
}

#[test]
fn the_order_of_x_does_not_change_a_band() {
    let band = |x: [f64; 2], high: [f64; 2]| {
        Image::of(&unit_square(Layer::band(&x[..], vec![0.1; 2], &high[..]))).pixels
    };
    assert!(band([0.1, 0.9], [0.3, 0.8]) == band([0.9, 0.1], [0.8, 0.3]));
}

#[test]
fn stacked_panels_share_an_equal_x_axis() {
    let panels = vec![plain().with(Layer::mark(0.0, 0.5)), plain().with(Layer::mark(700.0, 0.5))];
    let count = |figure: &Figure, label| texts(figure).iter().filter(|text| *text == label).count();
    let stacked = Figure::stacked(panels.clone());
    assert_eq!(["x", "100", "700"].map(|label| count(&stacked, label)), [1, 1, 1]);
    let beside = Figure::side_by_side(panels);
    assert_eq!(["x", "100"].map(|label| count(&beside, label)), [2, 0]);
}

#[test]
fn facets_share_their_labels_and_any_range_that_suits_most() {
    let count = |heights: [f64; 5], label: &str| {
        let panel = |height| plain().with(Layer::line(vec![0.0, 10.0], vec![0.0, height]));
        texts(&Figure::facets(heights.map(panel).into(), 3)).iter().filter(|text| *text == label).count()
    };
    let alike = [900.0, 800.0, 700.0, 900.0, 0.01];
    assert_eq!(["x", "y", "10", "400"].map(|label| count(alike, label)), [1, 1, 3, 2]);
    assert_eq!(count([900.0, 0.9, 0.09, 90.0, 0.009], "400"), 1);
}

#[test]
fn the_legend_names_each_label_once_above_the_data() {
    let panel = Panel::new(Axis::linear("x"), Axis::linear("y").range(0.0..=1.0));
    let panel =
        (0..40).fold(panel, |panel, i| panel.with(Layer::vertical(0.0).label(format!("series {}", i / 2))));
    let texts = placed_texts(&alone(panel));
    let top_tick = texts.iter().find(|text| text.content == "1.0" && text.anchor == "end").unwrap();
    let entries: Vec<_> = texts.iter().filter(|text| text.content.starts_with("series")).collect();
    assert_eq!(entries.len(), 20);
    assert!(entries.iter().all(|entry| entry.y < top_tick.y - 10.0 && entry.x < 730.0));
}
