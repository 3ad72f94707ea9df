/// The colour of a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    /// One of eleven colours, which then repeat: blue, vermilion, green, and so on.
    ///
    /// The first six are Okabe and Ito's, which colour-blind readers can tell apart.
    Series(usize),
    /// Nearly black, as the text is.
    Ink,
    /// Grey, for reference lines.
    Muted,
}

const SERIES: [&str; 11] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#999933", "#882255",
    "#44aa99", "#555555",
];

impl Color {
    pub(crate) fn rgb(self) -> [u8; 3] {
        [1, 3, 5].map(|at| u8::from_str_radix(&self.hex()[at..at + 2], 16).unwrap_or_default())
    }

    pub(crate) fn hex(self) -> &'static str {
        match self {
            Self::Series(n) => SERIES[n % SERIES.len()],
            Self::Ink => "#222222",
            Self::Muted => "#888888",
        }
    }
}
