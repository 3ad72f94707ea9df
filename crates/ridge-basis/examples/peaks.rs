//! Smooths a spectrum and lists its peaks: `cargo run --release --example peaks`.

use ridge_basis::{Error, Peak, Span};

fn find_peaks() -> Result<Vec<Peak>, Error> {
    // Three Lorentzian lines on a sloping background, with noise.
    let lines = [(520.0, 4.0, 900.0), (1350.0, 25.0, 200.0), (1590.0, 12.0, 400.0)];
    let mut random = fastrand::Rng::with_seed(1);
    let shift = Span::from(200.0..=2000.0).grid(1800);
    let counts = |x: &f64| {
        let signal: f64 =
            lines.iter().map(|(centre, width, height)| height / (1.0 + ((x - centre) / width).powi(2))).sum();
        signal + 300.0 - 0.1 * x + 40.0 * (random.f64() - random.f64())
    };
    let intensity: Vec<f64> = shift.iter().map(counts).collect();

    let model = ridge_basis::fit(&shift, &intensity)?;
    println!("{model}");
    model.peaks()
}

fn main() -> Result<(), Error> {
    for peak in find_peaks()? {
        println!("{:7.1} ± {:.1}   height {:4.0} ± {:.0}", peak.x, peak.x_sd, peak.mean, peak.sd);
    }
    Ok(())
}

#[test]
fn the_three_lines_are_found() {
    let peaks = find_peaks().unwrap();
    assert_eq!(peaks.len(), 3);
    assert!(
        peaks
            .iter()
            .zip([520.0, 1350.0, 1590.0])
            .all(|(peak, centre)| (peak.x - centre).abs() < 4.0 * peak.x_sd)
    );
}
