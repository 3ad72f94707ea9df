//! The command as a user meets it.

mod answers;
mod columns;
mod documented;
mod figures;
mod outputs;
mod pipes;
#[cfg(unix)]
mod progress;
mod reports;
mod words;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// An empty folder to run `ridge` in, with a noisy sine in `sine.csv`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.table("sine.csv", "x,y", 60, |row, x| {
            format!("{x},{}", (6.0 * x).sin() + 0.1 * (row * row).sin())
        });
        folder
    }

    /// Writes a table whose lines come from the row's number and an x from 0 to 1.
    fn table(&self, name: &str, header: &str, rows: u32, line: impl Fn(f64, f64) -> String) {
        let lines = (0..rows).map(|row| line(row.into(), f64::from(row) / f64::from(rows - 1)) + "\n");
        std::fs::write(self.path(name), format!("{header}\n{}", lines.collect::<String>())).unwrap();
    }

    /// Writes R's six standards of formaldehyde to `standards.csv`.
    fn with_standards(self) -> Self {
        let rows = "x,y\n0.1,0.086\n0.3,0.269\n0.5,0.446\n0.6,0.538\n0.7,0.626\n0.9,0.782\n";
        std::fs::write(self.path("standards.csv"), rows).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ridge"));
        // As in a shell, what stands in single quotes is one argument.
        for (index, piece) in arguments.split('\'').enumerate() {
            if index % 2 == 0 {
                command.args(piece.split_whitespace())
            } else {
                command.arg(piece)
            };
        }
        command.current_dir(self.0.path());
        command
    }

    /// Standard output and standard error of a run that must succeed.
    #[track_caller]
    fn run(&self, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "ridge {arguments}: {stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).0).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, status: i32, naming: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "ridge {arguments}: {message}");
        assert!(
            message.starts_with("error:") && message.contains(naming) && output.stdout.is_empty(),
            "{message}"
        );
    }
}

/// The numbers in one line of CSV, counted from the header's 0.
fn numbers(csv: &str, line: usize) -> Vec<f64> {
    csv.lines().nth(line).unwrap().split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}
