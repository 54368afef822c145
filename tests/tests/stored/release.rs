//! Reading and copying a release's fixtures, which no program is ever run on in place.

use std::{
    fs,
    path::{Path, PathBuf},
};

use portside_tests::{
    process::Site,
    program::{Machine, repository},
};
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Release(u8);

pub(crate) const ONE: Release = Release(1);
pub(crate) const TWO: Release = Release(2);
pub(crate) const THREE: Release = Release(3);
pub(crate) const RELEASES: [Release; 3] = [ONE, TWO, THREE];

impl Release {
    pub(crate) fn path(self, name: &str) -> PathBuf {
        repository().join(format!("tests/fixtures/release-{}", self.0)).join(name)
    }

    pub(crate) fn text(self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn json(self, name: &str) -> Value {
        self.text(name).parse().unwrap()
    }

    /// A code or a key that the server drew at random.
    pub(crate) fn note(self, name: &str) -> String {
        self.json("notes.json")[name].as_str().unwrap().into()
    }

    pub(crate) fn secret_of(self, name: &str) -> String {
        let (key, name) = (self.note("key"), name.to_lowercase());
        let identity = self.json(&format!("home/identities/key-{key}/{name}.json"));
        identity["secret"].as_str().unwrap().into()
    }

    /// A site with a copy of this data folder.
    pub(crate) fn site(self, folder: &str) -> Site {
        let site = Site::new();
        copy_folder(&self.path(folder), &site.path("data"));
        site
    }

    /// A machine with a copy of this home, and the exported files in its working folder.
    pub(crate) fn machine(self, home: &str) -> Machine {
        let machine = self.machine_without_home();
        copy_folder(&self.path(home), &machine.path("home"));
        machine
    }

    pub(crate) fn machine_without_home(self) -> Machine {
        let machine = Machine::new();
        copy_folder(&self.path("files"), &machine.path(""));
        machine
    }
}

/// It leaves the modes behind, since a checkout may be read-only.
fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let entry = entry.unwrap();
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::write(to, fs::read(from).unwrap()).unwrap();
        }
    }
}
