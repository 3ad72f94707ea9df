//! Tables in and out of text files and workbooks, for ridge-basis.
