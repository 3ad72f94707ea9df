//! Figures as SVG, PNG and text, for ridge-basis.
