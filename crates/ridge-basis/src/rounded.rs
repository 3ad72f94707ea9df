use std::fmt;

/// Displays a number to so many significant digits, with no trailing zeros.
///
/// ```
/// use ridge_basis::Rounded;
///
/// assert_eq!([0.012345, 1234.5, 2.5e-9].map(|value| Rounded(value, 3).to_string()), ["0.0123", "1230", "2.5e-9"]);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Rounded(pub f64, pub usize);

impl fmt::Display for Rounded {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rounded = format!("{:.*e}", self.1.saturating_sub(1), self.0).parse().unwrap_or(self.0);
        let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
        out.pad(&if is_plain { format!("{rounded}") } else { format!("{rounded:e}") })
    }
}
