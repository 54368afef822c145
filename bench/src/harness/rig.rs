//! Where measured processes run, and where they keep their files.

use std::{env, ffi::OsStr, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use tempfile::TempDir;
use tokio::process::Command;

use super::{Role, system};

#[derive(Debug, clap::Args)]
pub(crate) struct Setup {
    /// Measure this portside-server, not the one built into this program
    #[arg(long, value_name = "PATH", global = true)]
    server: Option<PathBuf>,
    /// A folder on the disk to measure [default: beside this program]
    #[arg(long, value_name = "DIR", global = true)]
    disk: Option<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Rig {
    pub(crate) server: Option<PathBuf>,
    this_program: PathBuf,
    disk: PathBuf,
    measured_core: usize,
    descriptors: u64,
}

impl Rig {
    /// Pins this thread to one core, and keeps another for what it measures.
    pub(crate) fn new(Setup { server, disk }: Setup) -> Result<Self> {
        // The first and the last are the least likely to be two threads of one core.
        let cores = system::cores()?;
        let (&own_core, &measured_core) = cores.first().zip(cores.last()).context("no cores")?;
        system::pin_to(own_core)?;
        if own_core == measured_core {
            eprintln!("Warning: there is one core, so the server shares it with the generator.");
        }
        if cfg!(debug_assertions) {
            eprintln!("Warning: this is a debug build; measure with --release.");
        }
        let this_program = env::current_exe()?;
        // Not the system's temporary folder, which is often in memory.
        let disk = disk.unwrap_or_else(|| this_program.with_file_name(""));
        let descriptors = rlimit::increase_nofile_limit(u64::MAX)?;
        Ok(Self { server, this_program, disk, measured_core, descriptors })
    }

    /// Fails now, rather than halfway through connecting.
    pub(crate) fn check_room_for(&self, connections: usize) -> Result<()> {
        const OTHER_FILES: u64 = 100;
        ensure!(
            connections as u64 + OTHER_FILES <= self.descriptors,
            "{connections} connections do not fit the limit of {} open files; raise `ulimit -Hn`",
            self.descriptors
        );
        Ok(())
    }

    /// An empty folder, removed when dropped.
    pub(crate) fn folder(&self) -> Result<TempDir> {
        TempDir::with_prefix_in("bench-", &self.disk)
            .with_context(|| format!("cannot write in {}; give --disk", self.disk.display()))
    }

    /// A command that runs on the measured core, dies with this process, and takes no
    /// Portside setting from the environment.
    pub(crate) fn command(&self, role: Role, program: impl AsRef<OsStr>) -> Command {
        let role = role.to_possible_value().expect("no role is skipped");
        let mut command = Command::new(&self.this_program);
        command.args(["child", &self.measured_core.to_string(), role.get_name(), "--"]);
        command.arg(program).kill_on_drop(true);
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("PORTSIDE_") {
                command.env_remove(name);
            }
        }
        command
    }
}
