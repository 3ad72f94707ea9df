use proptest::prelude::*;
use proptest::sample::select;
use ridge_basis_plot::{Axis, Figure, Layer, Panel, Size};

use crate::read::{alone, placed_texts};

fn number() -> impl Strategy<Value = f64> {
    let edges =
        vec![0.0, 1.0, 1.0 + 1e-13, f64::MAX, f64::MIN, 5e-324, 1e-306, 1e18, f64::NAN, f64::INFINITY];
    prop_oneof![proptest::num::f64::ANY, -3.0..3.0, -4e6..4e6, 2e4..2e4 + 1e-8, select(edges)]
}

fn axis() -> impl Strategy<Value = Axis> {
    (0..6_usize, "(?s).{0,40}", proptest::option::of((number(), number()))).prop_map(
        |(kind, label, range)| {
            let named = |label: String| Axis::categories(&label, [&label, "b", ""]);
            let log = if label.len() % 2 == 0 { Axis::log } else { |label| Axis::log_from_zero(label, 0.1) };
            let axis = [Axis::linear, log, Axis::integer, Axis::dates, Axis::clock, named][kind](label);
            range.map_or(axis.clone(), |(start, end)| axis.range(start..=end))
        },
    )
}

fn layer() -> impl Strategy<Value = Layer<'static>> {
    let column = || proptest::collection::vec(number(), 0..5);
    let parts =
        (0..8, [column(), column(), column()], [number(), number()], select(vec![1, 1, 1, 3001]), ".{0,9}");
    parts.prop_map(|(kind, columns, [a, b], repeats, label)| {
        // Enough repeats make a layer that is thinned.
        let [x, y, z] = columns.map(|column| column.repeat(repeats));
        let layer = match kind {
            0 => Layer::points(x, y),
            1 => Layer::error_bars(x, y, z),
            2 => Layer::line(x, y),
            3 => Layer::band(x, y, z),
            4 => Layer::stems(x, y),
            5 => Layer::vertical(a).dashed(),
            6 => Layer::horizontal(b),
            _ => Layer::mark(a, b),
        };
        layer.label(label)
    })
}

fn panel() -> impl Strategy<Value = Panel<'static>> {
    (axis(), axis(), proptest::collection::vec(layer(), 0..4), number()).prop_map(|(x, y, layers, height)| {
        layers.into_iter().fold(Panel::new(x, y).height(height), Panel::with)
    })
}

fn figure() -> impl Strategy<Value = Figure<'static>> {
    let size = proptest::option::of((20.0..300.0, 20.0..300.0));
    (proptest::collection::vec(panel(), 0..4), any::<bool>(), size).prop_map(|(panels, stack, size)| {
        let figure = if stack { Figure::stacked(panels) } else { Figure::side_by_side(panels) };
        size.into_iter()
            .fold(figure, |figure, (width, height)| figure.size(Size::millimetres(width, height).unwrap()))
    })
}

proptest! {
    #[test]
    fn any_figure_is_well_formed_with_finite_coordinates(figure in figure()) {
        let svg = figure.to_svg();
        let document = roxmltree::Document::parse(&svg).unwrap();
        for attribute in document.descendants().flat_map(|node| node.attributes()) {
            prop_assert!(!attribute.value().contains("NaN") && !attribute.value().contains("inf"));
        }
    }

    #[test]
    fn any_panel_fills_the_lines_it_is_given(panel in panel(), columns in 0..120_usize, lines in 0..30_usize) {
        prop_assert_eq!(panel.to_text(columns, lines).lines().count(), lines.max(6));
    }

    #[test]
    fn any_range_has_at_least_two_distinct_ticks(
        kind in 0..4_usize,
        exponent in prop_oneof![-290..290, -8..12],
        mantissa in -10.0..10.0_f64,
        narrowness in -1.0..17.0_f64,
    ) {
        let low = mantissa * 10_f64.powi(exponent);
        let y = vec![low, low + 10_f64.powf(f64::from(exponent) - narrowness)];
        let axis = [Axis::linear, Axis::log, Axis::dates, Axis::clock][kind]("y");
        let texts = placed_texts(&alone(Panel::new(Axis::linear("x"), axis).with(Layer::points(vec![0.0; 2], y))));
        let labels: Vec<_> = texts.iter().filter(|text| text.anchor == "end").map(|text| &text.content).collect();
        prop_assert!(labels.len() >= 2 && labels.windows(2).all(|pair| pair[0] != pair[1]), "{labels:?}");
        prop_assert!(labels.iter().all(|label| label.chars().count() <= 18), "{labels:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..ProptestConfig::default() })]

    #[test]
    fn any_figure_becomes_a_png_and_a_pdf(figure in figure()) {
        prop_assert!(figure.to_png().unwrap().starts_with(b"\x89PNG"));
        prop_assert!(figure.to_pdf().unwrap().starts_with(b"%PDF"));
    }
}
