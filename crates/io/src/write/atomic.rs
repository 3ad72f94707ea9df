//! Writing a file whole or not at all, and never over the input.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::Error;

/// The error codes by which a file system says that it lacks an operation, rather than that one failed.
#[cfg(unix)]
const LACKING: &[i32] = &[libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOSYS, libc::ENOTTY, libc::EINVAL];
/// Windows' `ERROR_INVALID_FUNCTION`, `ERROR_NOT_SUPPORTED` and `ERROR_INVALID_PARAMETER`.
#[cfg(not(unix))]
const LACKING: &[i32] = &[1, 50, 87];

/// Whether `path` is `-`, or one of the system's names for standard output, or a link to one.
pub fn is_standard_output(path: &Path) -> bool {
    const NAMES: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
    /// As many as Linux follows, so that a loop of links ends.
    const MOST_LINKS: usize = 40;
    let links = std::iter::successors(Some(path.to_owned()), |path| linked_from(path));
    path == Path::new("-") || links.take(MOST_LINKS).any(|path| NAMES.map(Path::new).contains(&&*path))
}

fn linked_from(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.join(fs::read_link(path).ok()?))
}

/// Checks, before any work is done, that [`write_atomically`] can write to `path` and spare the `inputs`.
///
/// # Errors
/// The path is an input under any name (`-` is whatever file standard input comes from), is a folder, or
/// cannot be written.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    if path == Path::new("-") {
        return Ok(());
    }
    // Opening a pipe to compare it would block.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input_handle =
        |input: &Path| if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) };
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
/// A symbolic link is followed, and an earlier file's permissions are kept. Devices and pipes are
/// written directly, and so is [standard output](is_standard_output).
///
/// # Errors
/// `write` fails, or the file cannot be made, filled or renamed.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let fill = |sink: &mut dyn Write| {
        let mut out = BufWriter::new(sink);
        write(&mut out).and_then(|()| out.flush())
    };
    let unwritable = |cause| Error::Unwritable { path: path.to_owned(), cause };
    if is_standard_output(path) {
        return fill(&mut io::stdout().lock()).map_err(unwritable);
    }
    let written = replaced_file(path).and_then(|target| match target {
        None => fill(&mut OpenOptions::new().append(true).open(path)?),
        Some(target) => {
            let draft = draft_for(&target)?;
            fill(&mut draft.as_file())?;
            // Some file systems report a full disk only now.
            if_supported(draft.as_file().sync_data())?;
            draft.persist(target).map(drop).map_err(|failure| failure.error)
        }
    });
    written.map_err(unwritable)
}

/// Passes over a step that the file system lacks, as an SMB share on macOS lacks syncing.
fn if_supported(step: io::Result<()>) -> io::Result<()> {
    match step {
        Err(error) if error.raw_os_error().is_some_and(|code| LACKING.contains(&code)) => Ok(()),
        outcome => outcome,
    }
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
        let Some(target) = linked_from(&path) else { return Ok(Some(path)) };
        path = target;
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
        if_supported(draft.as_file().set_permissions(earlier.permissions()))?;
    }
    Ok(draft)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_sync_may_be_lacking_but_may_not_fail() {
        let outcome = |code| if_supported(Err(io::Error::from_raw_os_error(code)));
        assert!([libc::ENOTSUP, libc::EINVAL].into_iter().all(|code| outcome(code).is_ok()));
        assert!([libc::ENOSPC, libc::EDQUOT, libc::EIO].into_iter().all(|code| outcome(code).is_err()));
    }
}
