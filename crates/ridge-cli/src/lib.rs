//! Fit a curve with honest error bands to a spreadsheet.
