//! The examples in the README and the docs.
//!
//! In a `console` block, each `$ ` line is run by the shell, and every other line must
//! appear in its output, in order. A line of `…` stands for whatever is left out.

use std::{fs, os::unix::fs::symlink};

use tokio::process::Command;

use crate::program::{Machine, repository};

#[tokio::test]
async fn every_console_example_does_what_it_shows() {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in docs
        .chain([repository().join("README.md")])
        .filter(|page| page.extension().is_some_and(|kind| kind == "md"))
    {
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
