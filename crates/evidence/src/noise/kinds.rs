use std::ops::BitOr;

use crate::error::Error;

/// One trait of the noise. Join several with `|`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Noise {
    /// One level everywhere.
    Constant,
    /// A level that changes smoothly along x, as far as the evidence supports.
    Varying,
    /// Neighbours in x share part of it.
    Correlated,
    /// Its tails may be heavy, and wild rows are set aside.
    Robust,
    /// The curve has a log link, and the variance is proportional to its level.
    Counts,
}

ridge_basis_basis::names!(Noise, "the noise", {
    Constant => "constant", Varying => "varying", Correlated => "correlated", Robust => "robust", Counts => "counts",
});

/// A set of [`Noise`] traits. What it leaves out is absent: an empty set is plain Gaussian noise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Noises {
    bits: u8,
}

impl Noises {
    /// Whether it has this trait.
    pub fn contains(self, noise: Noise) -> bool {
        self.bits & Self::from(noise).bits != 0
    }

    /// Its traits.
    pub fn iter(self) -> impl Iterator<Item = Noise> {
        Noise::NAMES.iter().filter_map(|name| name.parse().ok()).filter(move |&noise| self.contains(noise))
    }

    /// Whether it is constant, independent and Gaussian.
    pub fn is_plain(self) -> bool {
        self | Noise::Constant == Noise::Constant.into()
    }

    /// Checks that its traits go together.
    ///
    /// # Errors
    /// It is both constant and varying.
    pub fn validate(self) -> Result<(), Error> {
        let is_both = self.contains(Noise::Constant) && self.contains(Noise::Varying);
        if is_both { Err(Error::Conflict("constant noise", "varying noise")) } else { Ok(()) }
    }
}

impl From<Noise> for Noises {
    fn from(noise: Noise) -> Self {
        Self { bits: 1 << noise as u8 }
    }
}

impl FromIterator<Noise> for Noises {
    fn from_iter<I: IntoIterator<Item = Noise>>(noises: I) -> Self {
        noises.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

impl BitOr<Noise> for Noises {
    type Output = Self;

    fn bitor(self, noise: Noise) -> Self {
        Self { bits: self.bits | Self::from(noise).bits }
    }
}

impl BitOr for Noise {
    type Output = Noises;

    fn bitor(self, other: Self) -> Noises {
        Noises::from(self) | other
    }
}
