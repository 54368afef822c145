//! The hidden subcommand that every measured process starts as.
//!
//! `cargo run` builds no other package's programs, so this one stands in for them: each
//! of their `main` functions is the one call that is made here.

use std::{
    ffi::OsString,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};

use super::{relay, system};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum Role {
    Server,
    Client,
    Relay,
    /// The program that the command line names.
    Other,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Child {
    core: usize,
    role: Role,
    #[arg(last = true, required = true)]
    command_line: Vec<OsString>,
}

impl Child {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let Self { core, role, command_line } = self;
        system::die_with_parent()?;
        system::pin_to(core)?;
        system::allow_huge_pages(true)?;
        match role {
            Role::Server => Ok(portside_server::main(command_line)),
            Role::Client => Ok(portside::main(command_line)),
            Role::Relay => Ok(super::runtime()?.block_on(relay::serve())?),
            Role::Other => {
                let (program, arguments) = command_line.split_first().context("no program")?;
                let error = system::exec(Command::new(program).args(arguments));
                Err(error).with_context(|| format!("cannot run {}", program.display()))
            }
        }
    }
}
