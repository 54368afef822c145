//! The examples in the README and the docs.
//!
//! In a `console` block, each `$ ` line is run by the shell, and every other line must
//! appear in its output, in order. A line of `…` stands for whatever is left out.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use tokio::process::Command;

use crate::program::{Machine, repository};

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md"].map(|name| repository().join(name));
    docs.chain(others).filter(|page| page.extension().is_some_and(|kind| kind == "md"))
}

#[test]
fn every_link_within_the_repository_leads_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            assert!(
                target.exists() && (wanted.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[tokio::test]
async fn every_console_example_does_what_it_shows() {
    let mut commands = 0;
    for page in pages() {
        let machine = Machine::new();
        symlink(env!("CARGO_BIN_EXE_test-client"), machine.path("portside")).unwrap();
        symlink(env!("CARGO_BIN_EXE_test-server"), machine.path("portside-server")).unwrap();
        symlink(repository().join("examples"), machine.path("examples")).unwrap();
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let path = format!("{}:{}", machine.path("").display(), std::env::var("PATH").unwrap());
            let environment = [
                ("PATH", &*path),
                ("PORTSIDE_HOME", "home"),
                ("STATE_DIRECTORY", "state"),
                ("PORTSIDE_PORT", "0"),
            ];
            let mut shell = Command::new("sh");
            let output = shell
                .args(["-c", &format!("exec 2>&1; {command}")])
                .current_dir(machine.path(""))
                .envs(environment)
                .output()
                .await
                .unwrap();
            let output = String::from_utf8(output.stdout).unwrap();
            let mut lines = output.lines();
            for line in shown.lines().filter(|&line| line != "…") {
                assert!(
                    lines.any(|printed| printed == line),
                    "{}: {command}\ndid not print {line:?}, but\n{output}",
                    page.display()
                );
            }
            assert!(
                shown.contains("Error: ") || !output.contains("Error: "),
                "{}: {command}\n{output}",
                page.display()
            );
            commands += 1;
        }
    }
    assert!(commands >= 5, "the examples were not found");
}
