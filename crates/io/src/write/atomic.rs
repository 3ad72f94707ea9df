//! Writing a file whole or not at all, and never over the input.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::Error;

/// Checks, before any work is done, that [`write_atomically`] can write to `path` and spare the `inputs`.
///
/// # Errors
/// The path is an input under any name (`-` is whatever file standard input comes from), is a folder, or
/// cannot be written.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    // Opening a pipe to compare it would block.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input_handle = |input: &Path| if input == "-" { Handle::stdin().ok() } else { handle(input) };
    if handle(path)
        .is_some_and(|output| inputs.iter().any(|input| input_handle(input).as_ref() == Some(&output)))
    {
        return Err(Error::OverwritesInput(path.to_owned()));
    }
    let trial = replaced_file(path).and_then(|target| target.as_deref().map(draft_for).transpose());
    trial.map(drop).map_err(|cause| Error::Unwritable { path: path.to_owned(), cause })
}

/// Writes a file beside `path` and renames it, so that a failure leaves any earlier file whole.
///
/// A symbolic link is followed, and an earlier file's permissions are kept. Devices and pipes, such as
/// `/dev/stdout`, are written directly.
///
/// # Errors
/// `write` fails, or the file cannot be made, filled or renamed.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    let written = replaced_file(path).and_then(|target| match target {
        None => fill(&OpenOptions::new().append(true).open(path)?),
        Some(target) => {
            let draft = draft_for(&target)?;
            fill(draft.as_file())?;
            // Some file systems report a full disk only now.
            draft.as_file().sync_data()?;
            draft.persist(target).map(drop).map_err(|failure| failure.error)
        }
    });
    written.map_err(|cause| Error::Unwritable { path: path.to_owned(), cause })
}

/// The file that `path` leads to, which need not exist yet; `None` for a device or an open stream.
fn replaced_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ if path.to_string_lossy().ends_with(std::path::is_separator) => {
            return Err(ErrorKind::IsADirectory.into());
        }
        _ => {}
    }
    // `metadata` has already refused a loop of links.
    let mut path = std::path::absolute(path)?;
    loop {
        // These stand for a stream that is open already, even if that leads to a file.
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else { return Ok(Some(path)) };
        path.pop();
        path.push(target);
    }
}

/// An empty file beside `target`, removed when dropped.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
    // `create_new` gives ordinary permissions, where a temporary file would be private.
    let draft = tempfile::Builder::new().prefix(".ridge-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(earlier) = fs::metadata(target) {
        // Renaming would get round a file's write protection.
        OpenOptions::new().append(true).open(target)?;
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    Ok(draft)
}
