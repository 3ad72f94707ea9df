//! Maps.

use ridge_basis_plot::{Axis, Figure, Map, Panel};

const LOWEST: &str = "#440154";
const HIGHEST: &str = "#fde725";

fn drawn(x: &[f64], y: &[f64], values: &[f64]) -> String {
    let map = Map::new("depth <m>", x.to_vec(), y.to_vec(), values.to_vec());
    Figure::stacked(vec![Panel::new(Axis::linear("x"), Axis::linear("y")).over(map)]).to_svg()
}

/// Where the first tile of a shade starts, on the map or else in the key, and how many paths have that shade.
fn tiles(svg: &str, shade: &str) -> (Vec<f64>, usize) {
    let document = roxmltree::Document::parse(svg).unwrap();
    let paths: Vec<_> = document.descendants().filter(|node| node.attribute("fill") == Some(shade)).collect();
    let start = paths[0].attribute("d").unwrap()[1..].split('h').next().unwrap();
    (start.split(' ').map(|number| number.parse().unwrap()).collect(), paths.len())
}

#[test]
fn the_highest_corner_has_the_lightest_shade() {
    let svg = drawn(&[0.0, 1.0], &[0.0, 1.0], &[0.0, 1.0, 1.0, 2.0]);
    let ((low, _), (high, _)) = (tiles(&svg, LOWEST), tiles(&svg, HIGHEST));
    assert!(high[0] > low[0] + 400.0 && high[1] < low[1] - 250.0, "{low:?} {high:?}");
    assert!(svg.contains("depth &lt;m&gt;"));
}

#[test]
fn a_map_with_nothing_to_show_has_only_its_key() {
    let ends = [0.0, 1.0];
    for svg in [drawn(&[], &[], &[]), drawn(&ends, &ends, &[1.0]), drawn(&ends, &ends, &[f64::NAN; 4])] {
        assert_eq!([tiles(&svg, LOWEST).1, tiles(&svg, HIGHEST).1], [1, 1]);
    }
}
