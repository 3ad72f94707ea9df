use ridge_basis_plot::{Axis, Error, Figure, Format, Layer, Panel};

use crate::read::{Image, alone, plain, texts};

#[test]
fn the_extension_names_the_format_in_any_case() {
    assert_eq!(Format::of("a.b/fit.SVG").unwrap(), Format::Svg);
    assert_eq!(Format::of("fit.Png").unwrap(), Format::Png);
    for name in ["fit.gif", "fit", "png", ""] {
        assert!(Format::of(name).unwrap_err().to_string().contains(".svg, .png or .pdf"));
    }
}

#[test]
fn a_png_is_1600_pixels_wide() {
    assert_eq!(Image::of(&alone(plain())).width, 1600);
}

#[test]
fn labels_are_drawn_in_a_png() {
    let image = |label| Image::of(&alone(Panel::new(Axis::linear(label), Axis::linear("y")))).pixels;
    assert!(image("α") != image("β"));
    assert!(image("温度") != image("α"));
}

#[test]
fn a_png_of_very_many_panels_is_refused() {
    assert!(matches!(Figure::stacked(vec![plain(); 150]).to_png(), Err(Error::TooLarge)));
}

#[test]
fn markup_in_labels_stays_text() {
    let label = "<b>$a$ & 温度</b>";
    let panel = Panel::new(Axis::categories(label, [label]), Axis::linear(label))
        .with(Layer::mark(0.0, 0.0).label(label))
        .title(label);
    let texts = texts(&alone(panel).title(label));
    assert_eq!(texts.iter().filter(|text| *text == label).count(), 5);
}

#[test]
fn control_characters_become_spaces() {
    let figure = alone(plain()).title("a\0b\r\nc\u{1b}d\u{ffff}");
    assert_eq!(texts(&figure)[0], "a b c d");
}

#[test]
fn a_long_label_wraps_once_and_is_then_cut() {
    let texts = texts(&alone(plain()).title("word ".repeat(10_000)));
    assert!(texts[0].ends_with("word") && texts[0].len() < 100);
    assert!(texts[1].ends_with('…') && texts[1].len() < 100);
}
