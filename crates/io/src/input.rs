//! A file or standard input, as bytes that can be read more than once.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use crate::{Error, limits};

pub(crate) trait Input: Read + Seek + Send {}

impl<T: Read + Seek + Send> Input for T {}

pub(crate) fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Input>, Error> {
    let mut input: Box<dyn Input> = if path == "-" {
        spool(io::stdin().lock())?
    } else {
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Box::new(file) } else { spool(file)? }
    };
    match input.seek(io::SeekFrom::End(0))? {
        0 => Err(Error::Empty),
        size => limits::check("bytes", size, limits::FILE_BYTES).map(|()| input),
    }
}

/// Keeps a stream in memory if it is short, and in a temporary file if not.
fn spool(mut stream: impl Read) -> Result<Box<dyn Input>, Error> {
    let mut head = Vec::new();
    stream.by_ref().take(limits::LINE_BYTES + 1).read_to_end(&mut head)?;
    if head.len() as u64 <= limits::LINE_BYTES {
        return Ok(Box::new(io::Cursor::new(head)));
    }
    let first_line = memchr::memchr2(b'\n', b'\r', &head).unwrap_or(head.len());
    limits::check("bytes in a line", first_line as u64, limits::LINE_BYTES)?;
    let mut file = tempfile::tempfile()?;
    io::copy(&mut head.chain(stream).take(limits::FILE_BYTES + 1), &mut file)?;
    Ok(Box::new(file))
}
