//! Standard input and standard output in place of files.

use std::io::Read;
use std::process::Stdio;

use crate::Folder;

#[test]
fn standard_input_is_read_and_a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    let piped = folder
        .command("fit - --save m.json")
        .stdin(std::fs::File::open(folder.path("sine.csv")).unwrap())
        .output()
        .unwrap();
    assert!(
        piped.status.success()
            && piped.stderr.is_empty()
            && !String::from_utf8(piped.stdout).unwrap().contains('│')
    );

    let mut child = folder
        .command("predict m.json --grid 200000")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_model_or_a_table_takes_the_reports_place() {
    let folder = Folder::new();
    folder.run("fit sine.csv --save m.json --out fit.csv");
    let names: &[&str] = if cfg!(unix) { &["-", "/dev/stdout", "/dev/fd/1"] } else { &["-"] };
    for name in names {
        assert_eq!(folder.run(&format!("fit sine.csv --save {name}")).0, folder.text("m.json"));
        assert_eq!(folder.run(&format!("fit sine.csv --out {name}")).0, folder.text("fit.csv"));
    }
    assert!(!folder.path("-").exists());
}

#[test]
fn a_model_passes_through_a_pipe() {
    let folder = Folder::new();
    folder.run("fit sine.csv --save m.json");
    let mut fit = folder.command("fit sine.csv --save -").stdout(Stdio::piped()).spawn().unwrap();
    let piped = folder.command("predict - --at 0.2").stdin(fit.stdout.take().unwrap()).output().unwrap();
    assert!(fit.wait().unwrap().success());
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), folder.run("predict m.json --at 0.2").0);
}

#[test]
fn a_reader_that_stops_early_costs_no_file() {
    let folder = Folder::new();
    for (outputs, file) in [("--save - --out fit.csv", "fit.csv"), ("--out - --save m.json", "m.json")] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(&format!("fit sine.csv {outputs}")).stdout(writer).output().unwrap();
        assert!(output.status.success() && folder.path(file).exists(), "{output:?}");
    }
}
