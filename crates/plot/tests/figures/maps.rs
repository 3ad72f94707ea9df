//! Maps.

use ridge_basis_plot::{Axis, Figure, Map, Panel};

const LOWEST: &str = "#440154";
const HIGHEST: &str = "#fde725";

fn drawn(x: &[f64], y: &[f64], values: &[f64]) -> String {
    let map = Map::new("depth <m>", x.to_vec(), y.to_vec(), values.to_vec());
    Figure::stacked(vec![Panel::new(Axis::linear("x"), Axis::linear("y")).over(map)]).to_svg()
}

/// The corners of each path that has a shade: on the map, and then in the key.
fn areas(svg: &str, shade: &str) -> Vec<Vec<[f64; 2]>> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let corner = |text: &str| text.split_once(' ').map(|(x, y)| [x, y].map(|own| own.parse().unwrap()));
    let paths = document.descendants().filter(|node| node.attribute("fill") == Some(shade));
    paths.map(|path| path.attribute("d").unwrap().split(['M', 'L']).filter_map(corner).collect()).collect()
}

#[test]
fn the_lightest_shade_lies_on_the_darkest_in_the_highest_corner() {
    let svg = drawn(&[0.0, 1.0], &[0.0, 1.0], &[0.0, 1.0, 1.0, 2.0]);
    let (all, highest) = (areas(&svg, LOWEST).remove(0), areas(&svg, HIGHEST).remove(0));
    let [left, bottom] = all[0];
    assert!(highest.iter().all(|&[x, y]| x > left + 400.0 && y < bottom - 250.0), "{all:?} {highest:?}");
    assert!(highest.iter().any(|corner| all.contains(corner)));
    assert!(svg.contains("depth &lt;m&gt;"));
}

#[test]
fn a_map_with_nothing_to_show_has_only_its_key() {
    let ends = [0.0, 1.0];
    for svg in [drawn(&[], &[], &[]), drawn(&ends, &ends, &[1.0]), drawn(&ends, &ends, &[f64::NAN; 4])] {
        assert_eq!([areas(&svg, LOWEST).len(), areas(&svg, HIGHEST).len()], [1, 1]);
    }
}
