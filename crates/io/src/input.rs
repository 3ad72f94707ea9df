//! A file or standard input, as bytes that can be read more than once.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::{Error, limits};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Unpacking is much faster into a buffer that is larger than gzip's window.
const COPY_BYTES: usize = 256 << 10;

pub(crate) trait Input: Read + Seek + Send {}

impl<T: Read + Seek + Send> Input for T {}

pub(crate) fn name_of(path: &Path) -> String {
    if path.as_os_str() == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The bytes of the file, unpacked if they are gzip.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Input>, Error> {
    let mut input: Box<dyn Input> = if path.as_os_str() == "-" {
        spool(io::stdin().lock(), "bytes", limits::FILE_BYTES)?
    } else {
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Box::new(file) } else { spool(file, "bytes", limits::FILE_BYTES)? }
    };
    limits::check("bytes", input.seek(io::SeekFrom::End(0))?, limits::FILE_BYTES)?;
    if first_bytes(&mut input, GZIP_MAGIC.len())? == GZIP_MAGIC {
        input = spool(MultiGzDecoder::new(input), "unpacked bytes", limits::SHEET_BYTES).map_err(in_gzip)?;
    }
    if first_bytes(&mut input, 1)?.is_empty() { Err(Error::Empty) } else { Ok(input) }
}

/// Up to `count` bytes from the start, where the input is left.
pub(crate) fn first_bytes(input: &mut dyn Input, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.rewind()?;
    input.take(count as u64).read_to_end(&mut bytes)?;
    input.rewind()?;
    Ok(bytes)
}

fn in_gzip(error: Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    match error {
        Error::Io(cause) if matches!(cause.kind(), InvalidData | InvalidInput | UnexpectedEof) => {
            Error::DamagedGzip(cause)
        }
        other => other,
    }
}

/// Keeps a stream of at most `limit` bytes: in memory if it is short, and in a temporary file if not.
fn spool(mut stream: impl Read, what: &'static str, limit: u64) -> Result<Box<dyn Input>, Error> {
    let mut head = Vec::new();
    stream.by_ref().take(limits::LINE_BYTES + 1).read_to_end(&mut head)?;
    if head.len() as u64 <= limits::LINE_BYTES {
        return Ok(Box::new(io::Cursor::new(head)));
    }
    let first_line = memchr::memchr2(b'\n', b'\r', &head).unwrap_or(head.len());
    limits::check("bytes in a line", first_line as u64, limits::LINE_BYTES)?;
    let mut file = io::BufWriter::with_capacity(COPY_BYTES, tempfile::tempfile()?);
    limits::check(what, io::copy(&mut head.chain(stream).take(limit + 1), &mut file)?, limit)?;
    Ok(Box::new(file.into_inner().map_err(io::IntoInnerError::into_error)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_stream_stops_at_the_limit() {
        let limit = 2 * limits::LINE_BYTES;
        assert!(matches!(spool(io::repeat(b'\n'), "bytes", limit), Err(Error::TooLarge { .. })));
        let mut kept = spool(io::repeat(b'\n').take(limit), "bytes", limit).unwrap();
        assert_eq!(kept.seek(io::SeekFrom::End(0)).unwrap(), limit);
    }
}
