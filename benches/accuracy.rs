//! The automatic fit on curves whose truth is known: `cargo bench --bench accuracy`.
//!
//! For each, the curve's root-mean-square error in units of the noise, how often its 95% interval holds
//! the truth, and the mean number of peaks found.

#[path = "common/known.rs"]
mod known;

const DRAWS: u64 = 40;

fn main() -> Result<(), ridge_basis::Error> {
    println!("| kind | curve | error over noise | covered | peaks found | true peaks |");
    println!("| --- | --- | --: | --: | --: | --: |");
    for (kind, cases) in known::KINDS {
        for case in *cases {
            let known::Score { error, covered, peaks } = case.score(DRAWS)?;
            let true_peaks = case.peaks.map(|peaks| peaks.to_string()).unwrap_or_default();
            println!(
                "| {kind} | {} | {error:.2} | {:.0}% | {peaks:.1} | {true_peaks} |",
                case.name,
                100.0 * covered
            );
        }
    }
    Ok(())
}
