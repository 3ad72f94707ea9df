//! The ticks of an axis.

#[derive(Default)]
pub(crate) struct Ticks {
    /// Each tick's position and label, in ascending order of value. They are first made with positions
    /// as values; `Ticks::new` turns them into fractions of the axis.
    pub(crate) marks: Vec<(f64, String)>,
    /// What the labels leave out, such as an offset or the date, to follow the axis's label.
    pub(crate) note: String,
}
