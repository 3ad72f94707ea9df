//! Sizes, zooming and PDF.

use ridge_basis_plot::{Axis, Figure, Layer, Panel, Size};

use crate::read::{Image, alone, grid, placed_texts, plain, texts};

fn column() -> Size {
    "85x60".parse().unwrap()
}

#[test]
fn a_size_is_two_lengths_within_reason() {
    assert_eq!("85.5 × 60mm".parse::<Size>().unwrap(), Size::millimetres(85.5, 60.0).unwrap());
    for text in ["85", "85x", "3x4", "85xnan", "-85x60", "1920x1080", ""] {
        assert!(text.parse::<Size>().unwrap_err().to_string().contains("85x60"), "{text}");
    }
}

#[test]
fn every_format_has_the_size_that_was_asked_for() {
    let figure = alone(plain()).size(column());
    assert!(figure.to_svg().contains(r#"width="85mm" height="60mm""#));
    assert_eq!(Image::of(&figure).width, (85.0_f64 / 25.4 * 600.0).round() as usize);
    assert!(String::from_utf8_lossy(&figure.to_pdf().unwrap()).contains("/MediaBox [0 0 240.94"));
}

#[test]
fn type_shrinks_only_where_the_panels_would_not_fit() {
    let stack = |panels| Figure::stacked(vec![plain(); panels]).title("title").size(column());
    assert!((stack(2).type_size() - 7.0).abs() < 1e-9 && stack(8).type_size() < 6.0);
    for figure in [stack(2), stack(8)] {
        let height = 60.0 / 25.4 * 72.0 * 13.0 / figure.type_size();
        let lowest = placed_texts(&figure).iter().map(|text| text.y).fold(0.0, f64::max);
        assert!((0.9 * height..height).contains(&lowest), "{lowest} of {height}");
    }
}

#[test]
fn a_pdf_embeds_its_font_and_says_what_each_glyph_is() {
    let pdf = alone(plain()).title("Ω").to_pdf().unwrap();
    let text = String::from_utf8_lossy(&pdf);
    assert!(text.contains("+DejaVuSans") && text.contains("/FontFile2") && text.contains("<03A9>"));
    assert!(pdf.len() < 20_000);
}

/// `.ci/run` installs a font that has these characters.
#[test]
fn a_pdf_embeds_a_system_font_for_characters_that_ours_lacks() {
    let mut system = resvg::usvg::fontdb::Database::new();
    system.load_system_fonts();
    let has_font = system.faces().any(|face| face.post_script_name.contains("CJK"));
    let pdf = alone(plain()).title("温度 온도").to_pdf().unwrap();
    let text = String::from_utf8_lossy(&pdf);
    assert!(!has_font || ["/F1", "<6E29>", "<5EA6>", "<C628>"].iter().all(|part| text.contains(part)));
    assert!(pdf.len() < 40_000);
}

#[test]
fn a_zoom_draws_its_rows_as_if_there_were_no_others() {
    let x = grid(100_001);
    let zoomed = |x: &[f64]| {
        let panel = Panel::new(Axis::linear("x").range(0.5..=0.5005), Axis::linear("y"));
        alone(panel.with(Layer::points(x, x))).to_svg()
    };
    assert_eq!(zoomed(&x), zoomed(&x[50_000..=50_050]));
}

#[test]
fn a_log_axis_can_start_from_zero() {
    let panel = Panel::new(Axis::log_from_zero("dose", 0.02), Axis::categories("", [""]));
    let ticks = texts(&alone(panel.with(Layer::points(vec![0.0, 0.1, 1000.0], vec![0.0; 3]))));
    assert!(ticks.ends_with(&["0", "0.1", "1", "10", "100", "1000", "dose"].map(String::from)), "{ticks:?}");
}
