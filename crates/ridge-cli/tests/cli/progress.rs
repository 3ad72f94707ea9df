//! What standard error shows while the command is busy.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::Folder;

const ERASE_LINE: &[u8] = b"\r\x1b[2K";

/// The side of a new terminal that shows text, and the side that a program writes to.
fn terminal() -> (BufReader<File>, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    (BufReader::new(screen.into()), File::options().write(true).open(path).unwrap())
}

/// Every stage has the same spinner, and reading lasts for as long as the test holds the rows back.
#[test]
fn a_terminal_shows_what_takes_long_and_then_erases_it() {
    let (folder, (mut screen, stderr)) = (Folder::new(), terminal());
    let mut command = folder.command("fit - --degree 5");
    command.env("TERM", "xterm").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
    let mut ridge = command.spawn().unwrap();
    drop(command);

    let mut shown = Vec::new();
    screen.read_until(b')', &mut shown).unwrap();
    let spinner = String::from_utf8_lossy(&shown).into_owned();
    assert!(spinner.contains(" reading (") && spinner.ends_with("s)"), "{spinner}");

    std::io::copy(&mut File::open(folder.path("sine.csv")).unwrap(), &mut ridge.stdin.take().unwrap())
        .unwrap();
    assert!(ridge.wait_with_output().unwrap().stdout.starts_with(b"data "));
    // Linux ends a terminal's text with an error.
    let _ = screen.read_to_end(&mut shown);
    let erased = shown.windows(ERASE_LINE.len()).rposition(|bytes| bytes == ERASE_LINE);
    assert!(erased > shown.iter().rposition(|&byte| byte == b')'), "{}", shown.escape_ascii());
}
