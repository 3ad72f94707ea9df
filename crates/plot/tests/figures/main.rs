//! What figures show, read back from their SVG, PNG and text.

mod any_input;
mod drawing;
mod files;
mod large;
mod lines;
mod maps;
mod print;
mod read;
mod terminal;
mod ticks;
