//! Every `ridge` command that the manual shows.

use crate::{Folder, repository};

/// The recipes show numbers to four digits.
#[track_caller]
fn assert_rounds_to(printed: &str, shown: &str) {
    let words = |text: &str| text.replace(',', " ").split_whitespace().map(String::from).collect::<Vec<_>>();
    let agree = |(got, want): (&String, &String)| match (got.parse::<f64>(), want.parse::<f64>()) {
        (Ok(got), Ok(want)) => approx::relative_eq!(got, want, max_relative = 1e-3),
        _ => got == want,
    };
    let (got, want) = (words(printed), words(shown));
    assert!(got.len() == want.len() && got.iter().zip(&want).all(agree), "{printed}");
}

#[test]
fn every_documented_command_runs_and_prints_what_is_shown() {
    let folder = Folder::new();
    for name in ["docs/data", "docs/img"] {
        std::fs::create_dir_all(folder.path(name)).unwrap();
    }
    let entries =
        |name: &str| std::fs::read_dir(repository().join(name)).unwrap().map(|entry| entry.unwrap().path());
    for file in entries("docs/data") {
        std::fs::copy(&file, folder.path("docs/data").join(file.file_name().unwrap())).unwrap();
    }
    let pages = entries("docs").filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut commands = 0;
    for page in pages.chain([repository().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for line in text.lines().filter_map(|line| line.strip_prefix("ridge ")) {
            let (printed, _) = folder.run(line.split('#').next().unwrap());
            if line.contains("mauna-loa.svg") {
                assert!(text.contains(&format!("```text\n{printed}```")), "{printed}");
            } else if page.ends_with("recipes.md") {
                let after = text.split_once(line).unwrap().1;
                assert_rounds_to(
                    &printed,
                    after.split("```text").nth(1).unwrap().split("```").next().unwrap(),
                );
            }
            commands += 1;
        }
    }
    assert!(commands > 20);
    for picture in entries("docs/img").filter(|picture| !picture.ends_with("prml-norm.svg")) {
        assert!(
            folder.path("docs/img").join(picture.file_name().unwrap()).exists(),
            "no command draws {picture:?}"
        );
    }
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let folder = Folder::new();
    for command in ["", "fit", "predict", "scan", "basis", "read", "gauss", "completions"] {
        let help = folder.run(&format!("{command} --help")).0;
        assert!(help.contains("Example") && !help.contains('\u{1b}'), "{help}");
    }
    assert!(folder.run("completions bash").0.contains("--sigma-absolute"));
}

#[test]
fn help_is_short_and_still_names_every_flag() {
    let folder = Folder::new();
    for command in ["fit", "predict", "scan", "basis", "gauss"] {
        let [help, all] = ["help", "help-all"].map(|flag| folder.run(&format!("{command} --{flag}")).0);
        assert!(help.lines().count() <= 55 && help.find("Common:") < help.find("Figure:"), "{help}");
        for flag in all.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next()) {
            assert!(help.split_whitespace().any(|word| word == format!("--{flag}")), "{flag}: {help}");
        }
    }
    let help = folder.run("fit --help").0;
    assert!(help.split_once("(PRML chapter 3):").unwrap().1.contains("--start-alpha"), "{help}");
    assert!(folder.run("fit --help-all").0.contains("Hold the prior precision"));
}
