use std::str::FromStr;

use crate::Error;

/// From a thumbnail to a poster, in millimetres.
const SIDES: std::ops::RangeInclusive<f64> = 20.0..=1000.0;

pub(crate) const MM_PER_INCH: f64 = 25.4;
pub(crate) const POINTS_PER_MM: f64 = 72.0 / MM_PER_INCH;

/// A figure's size in print. As text it is `85x60`, in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Size {
    /// A journal's column is about 85 mm wide, and its page 175 mm.
    ///
    /// # Errors
    ///
    /// [`Error::Size`] unless both are from 20 to 1000.
    pub fn millimetres(width: f64, height: f64) -> Result<Self, Error> {
        let is_sound = SIDES.contains(&width) && SIDES.contains(&height);
        is_sound.then_some(Self { width, height }).ok_or_else(|| Error::Size(format!("{width}x{height}")))
    }

    /// The width in millimetres.
    pub fn width(self) -> f64 {
        self.width
    }

    /// The height in millimetres.
    pub fn height(self) -> f64 {
        self.height
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let side = |side: &str| side.trim().trim_end_matches("mm").parse().ok();
        let sides =
            text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        let (width, height) = sides.ok_or_else(|| Error::Size(text.into()))?;
        Self::millimetres(width, height)
    }
}
