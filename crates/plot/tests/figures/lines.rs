//! A line from left to right is rasterised by its edges. Backwards it gets a general stroke, which is the oracle.

use ridge_basis_plot::{Axis, Color, Layer, Panel, Size};

use crate::read::{Image, alone, grid};

#[test]
fn lines_look_the_same_drawn_either_way() {
    // Smooth, steep, denser than the pixels, out of the frame and back, with upright steps, and out of sight.
    let shapes: [fn(f64) -> [f64; 2]; 6] = [
        |u| [u, u * u],
        |u| [u, 0.5 + 0.4 * (90.0 * u).sin()],
        |u| [u, 0.5 + 0.4 * u * (3000.0 * u).sin()],
        |u| [1.2 * u - 0.1, 0.5 + (200.0 * u).sin()],
        |u| [(8.0 * u).floor() / 8.0, u],
        |u| [u, 2.0],
    ];
    let sizes = [None, Size::millimetres(85.0, 60.0).ok()];
    for (index, (shape, size)) in shapes.into_iter().zip(sizes.into_iter().cycle()).enumerate() {
        let image = |along: Vec<f64>| {
            let line = |lift: f64| {
                let (x, y): (Vec<_>, Vec<_>) =
                    along.iter().map(|&u| shape(u)).map(|[x, y]| (x, y + lift)).unzip();
                Layer::line(x, y)
            };
            let panel = Panel::new(Axis::linear("x").range(0.0..=1.0), Axis::linear("y").range(0.0..=1.0))
                .with(line(0.0).color(Color::Series(1)).faint())
                .with(line(0.002).color(Color::Series(1)).faint())
                .with(Layer::band(vec![0.2, 0.7], vec![0.1; 2], vec![0.8; 2]))
                .with(line(0.05));
            Image::of(&size.into_iter().fold(alone(panel), |figure, size| figure.size(size))).pixels
        };
        let (forward, backward) = (image(grid(2000)), image(grid(2000).into_iter().rev().collect()));
        let pairs = forward.as_flattened().iter().zip(backward.as_flattened());
        let gaps: Vec<_> = pairs.map(|(one, other)| one.abs_diff(*other)).collect();
        // Each takes four samples across a pixel, and so may misplace an edge by an eighth of one.
        let worst = gaps.iter().max().unwrap();
        let mean = gaps.iter().map(|&gap| f64::from(gap)).sum::<f64>() / gaps.len() as f64;
        assert!(*worst <= 96 && mean < 1.0, "shape {index}: {worst} at worst, {mean} in the mean");
    }
}
