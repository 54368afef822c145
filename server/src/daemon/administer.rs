//! `portside-server admin`, at the operator's end.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::{Args, Subcommand};

use super::settings::path;
use crate::{
    admin::{AdminCommand, Done, Format},
    config::Config,
    net::Tls,
    store::{
        Findings,
        folder::{DATABASE_FILE, Folder, private_file},
        postgres::{Database, Imported},
        sqlite::{self, backup, generated_key},
    },
};

#[derive(Debug, Args)]
pub(super) struct AdminArguments {
    /// Print the answer as one JSON object
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    task: Task,
}

/// Files are written here rather than by the daemon, whose sandbox may hide the destination.
#[derive(Debug, Subcommand)]
enum Task {
    #[command(flatten)]
    Command(AdminCommand),
    /// Copy the database, as of one moment, to a new file; - is standard output
    Backup {
        #[arg(value_parser = path())]
        file: PathBuf,
    },
    /// Verify every record of the database, or of a backup
    Check {
        #[arg(value_parser = path())]
        file: Option<PathBuf>,
    },
    /// Check a backup, and put it in the place of a stopped server's database
    Restore {
        #[arg(value_parser = path())]
        file: PathBuf,
    },
    /// Copy a stopped server's data folder into an empty PostgreSQL database
    Import {
        #[arg(value_parser = path())]
        dir: PathBuf,
    },
    /// Write the server's own TLS key to a new file, for an authority to certify
    ExportKey {
        #[arg(value_parser = path())]
        file: PathBuf,
    },
}

/// Returns what to print.
pub(super) fn administer(arguments: AdminArguments, config: &Config) -> anyhow::Result<String> {
    let folder = &config.data_dir;
    let format = if arguments.json { Format::Json } else { Format::Text };
    let (command, outcome) = match arguments.task {
        Task::Command(command) => return Ok(send(folder, command, format)? + "\n"),
        Task::Backup { file } if file == Path::new("-") => {
            back_up_to_stdout(config, format)?;
            log(folder, "backup", "Backed up to standard output.");
            return Ok(String::new());
        }
        Task::Backup { file } => {
            back_up(config, &file)?;
            ("backup", format!("Backed up to {}.", file.display()))
        }
        Task::Check { file } => ("check", check(config, file.as_deref())?),
        Task::Restore { file } => ("restore", restore(config, &file)?),
        Task::Import { dir } => ("import", import(config, &dir)?),
        Task::ExportKey { file } => {
            export_key(config, &file)?;
            ("export-key", format!("Wrote the server's key to {}.", file.display()))
        }
    };
    log(folder, command, &outcome);
    Ok(format.render(&Done::new(outcome)) + "\n")
}

/// The cluster's database, or nothing for a server on its own.
fn database(config: &Config) -> anyhow::Result<Option<Database>> {
    if let Some(url) = &config.database_url {
        return Ok(Some(Database::at(url)?));
    }
    Folder::check_not_a_nodes(&config.data_dir)?;
    Ok(None)
}

fn import(config: &Config, from: &Path) -> anyhow::Result<String> {
    let url = config.database_url.as_ref();
    let url = url.context("set PORTSIDE_DATABASE_URL to the database to import into")?;
    anyhow::ensure!(
        !from.is_file(),
        "{} is a file; put it in a folder as portside.db, and import that folder",
        from.display()
    );
    let Imported { names, games, rooms } = Database::at(url)?.import(from)?;
    Ok(format!(
        "Imported {}. Names: {names}. Finished games: {games}. Live rooms: {rooms}.",
        from.display()
    ))
}

/// Any damage is an error, so that a script can tell.
fn check(config: &Config, backup: Option<&Path>) -> anyhow::Result<String> {
    /// As many as fit one command.
    const AT_ONCE: usize = 200;
    let findings = match backup {
        Some(file) => sqlite::check(file)?,
        None => match database(config)? {
            Some(database) => Some(database.check()?),
            None => sqlite::check(&config.data_dir.join(DATABASE_FILE))?,
        },
    };
    let Some(Findings { records, damaged, set_aside }) = findings else {
        return Ok(
            "The file is sound. It is from an earlier release, whose records have no checksums."
                .into(),
        );
    };
    if damaged.is_empty() && set_aside.is_empty() {
        return Ok(format!("Checked {records} records. All are sound."));
    }
    for records in damaged.chunks(AT_ONCE).filter(|_| backup.is_none()) {
        // A server that is not running finds them for itself.
        let _ = send(
            &config.data_dir,
            AdminCommand::SetAside { records: records.into() },
            Format::Text,
        );
    }
    let lines = damaged.iter().map(|record| format!("\nDamaged: {record}"));
    let lines: String =
        lines.chain(set_aside.iter().map(|record| format!("\nSet aside: {record}"))).collect();
    anyhow::bail!(
        "some records are damaged; restore a backup, or accept the loss with admin discard-damaged{lines}"
    )
}

fn restore(config: &Config, backup: &Path) -> anyhow::Result<String> {
    anyhow::ensure!(
        config.database_url.is_none(),
        "a cluster is restored with admin import, into an empty database"
    );
    let old = sqlite::restore(&config.data_dir, backup)?
        .map(|old| format!(" The old files are in {}.", old.display()));
    let advice = "Any ban, mute or erasure made since that backup must be made again.";
    Ok(format!("Restored {}.{}\n{advice}", backup.display(), old.unwrap_or_default()))
}

fn back_up(config: &Config, to: &Path) -> anyhow::Result<()> {
    match database(config)? {
        Some(database) => Ok(database.backup(to)?),
        None => Ok(backup(&config.data_dir, to)?),
    }
}

fn back_up_to_stdout(config: &Config, format: Format) -> anyhow::Result<()> {
    use io::IsTerminal;
    anyhow::ensure!(
        format == Format::Text,
        "a backup to standard output cannot be --json; name a file"
    );
    anyhow::ensure!(
        !io::stdout().is_terminal(),
        "a backup is not text; name a file, or pipe it somewhere"
    );
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let copy = scratch.path().join("backup.db");
    back_up(config, &copy)?;
    let mut stdout = io::stdout().lock();
    let written = io::copy(&mut File::open(copy)?, &mut stdout).and_then(|_| stdout.flush());
    written.context("cannot write the backup to standard output")
}

fn export_key(config: &Config, to: &Path) -> anyhow::Result<()> {
    anyhow::ensure!(to != Path::new("-"), "the key is a secret; name a file for it");
    let key = match database(config)? {
        Some(database) => database.generated_key()?,
        None => generated_key(&config.data_dir)?,
    };
    let pem = Tls::export(&key)?;
    let file = private_file().create_new(true).open(to);
    file.and_then(|mut file| file.write_all(pem.as_bytes()))
        .with_context(|| format!("cannot write {}", to.display()))
}

/// A server that is not running has no log.
fn log(folder: &Path, command: &str, outcome: &str) {
    let _ = send(
        folder,
        AdminCommand::Log { command: command.into(), outcome: outcome.into() },
        Format::Text,
    );
}

#[cfg(unix)]
fn send(folder: &Path, command: AdminCommand, format: Format) -> anyhow::Result<String> {
    let advice = || {
        format!(
            "no server answers in {}; start it, or give its --data-dir and run this as its user",
            folder.display()
        )
    };
    Ok(crate::admin::send_command(folder, command, format).with_context(advice)??)
}

#[cfg(not(unix))]
fn send(_: &Path, _: AdminCommand, _: Format) -> anyhow::Result<String> {
    anyhow::bail!("admin commands need Unix sockets")
}
