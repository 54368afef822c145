//! The `portside-server` program.

mod lifecycle;
mod settings;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

use self::settings::{Endpoint, Settings};
use crate::{admin::AdminCommand, net::Tls, store::sqlite::backup};

/// The Portside daemon: Battleships, combat arenas and a village, on one port.
///
/// It needs no configuration. It stays in the foreground and logs to stderr.
#[derive(Debug, Parser)]
#[command(name = "portside-server", version, max_term_width = 80, after_help = EXAMPLES)]
struct Arguments {
    /// Where players connect [default: port 7623, IPv4 and IPv6]
    #[arg(long, value_name = "ADDR", value_parser = Endpoint::from_flag)]
    listen: Option<Endpoint>,
    /// Where everything is stored [default: $STATE_DIRECTORY, or the platform's data folder]
    #[arg(long, value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// Serve /metrics and /healthz here
    #[arg(long, value_name = "ADDR", value_parser = Endpoint::from_flag)]
    metrics: Option<Endpoint>,
    /// Check the settings and any certificate, then exit
    #[arg(long)]
    check_config: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  portside-server
  portside-server --listen 0.0.0.0:7623 --metrics 127.0.0.1:9623
  portside-server admin status";

#[derive(Debug, Subcommand)]
enum Command {
    /// Look after a running server
    #[command(
        subcommand,
        after_help = "Example:\n  portside-server admin announce Back in five minutes"
    )]
    Admin(Admin),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(portside-server completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(hide = true)]
    Man,
}

#[derive(Debug, Subcommand)]
enum Admin {
    #[command(flatten)]
    Command(AdminCommand),
    /// Copy the database, as of one moment, to a new file
    Backup { file: PathBuf },
}

/// Runs the `portside-server` program with these arguments, the first being its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    match run(Arguments::parse_from(arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Not `eprintln!`, which panics when the terminal has gone.
            let _ = writeln!(io::stderr(), "portside-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { listen, data_dir, config, metrics, check_config, command } = arguments;
    let settings = || {
        Settings::gather(
            config.as_deref(),
            std::env::vars_os(),
            settings::Flags { listen, metrics, data_dir },
        )
    };
    let output = match command {
        None if check_config => {
            let settings = settings()?;
            Tls::from_files(&settings.config)?;
            format!(
                "The configuration is valid: listen on {}, with data in {}.\n",
                settings.config.listen,
                settings.config.data_dir.display()
            )
            .into()
        }
        None => return lifecycle::serve(settings()?),
        Some(Command::Admin(admin)) => {
            format!("{}\n", administer(admin, &settings()?.config.data_dir)?).into()
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Arguments::command(),
                "portside-server",
                &mut script,
            );
            script
        }
        Some(Command::Man) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Arguments::command()).render(&mut page)?;
            page
        }
    };
    match io::stdout().write_all(&output) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn administer(admin: Admin, folder: &Path) -> anyhow::Result<String> {
    match admin {
        // Done here rather than by the daemon, whose sandbox may hide the destination.
        Admin::Backup { file } => {
            backup(folder, &file)?;
            Ok(format!("Backed up to {}.", file.display()))
        }
        #[cfg(unix)]
        Admin::Command(command) => {
            let advice = || {
                format!(
                    "no server answers in {}; start it, or give its --data-dir and run this as its user",
                    folder.display()
                )
            };
            Ok(crate::admin::send_command(folder, &command).with_context(advice)??)
        }
        #[cfg(not(unix))]
        Admin::Command(_) => None.context("admin commands need Unix sockets"),
    }
}
