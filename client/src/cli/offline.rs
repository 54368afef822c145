//! `portside simulate` and `portside identity`, which need no server.

use std::{
    io::{self, BufWriter, Write},
    ops::ControlFlow,
    path::Path,
};

use anyhow::{Context, ensure};
use portside_rules::{
    combat::Roster,
    text::{PlayerName, Text},
};

use crate::{
    files::{
        Document, Problems, Source,
        combat::{INFO_FILE, Script, read_roster},
    },
    link::{self, Home, Identities},
    save::{Access, save},
};

/// Off a server, a name may be any reasonable text.
type AnyName = Text<300>;

pub(super) fn simulate(info: &Path, actions: &Path) -> anyhow::Result<()> {
    ensure!(
        info != Path::new("-") || actions != Path::new("-"),
        "only one of the two files can be standard input"
    );
    ensure!(
        info != Path::new(INFO_FILE) || info.exists(),
        "there is no {INFO_FILE} here; name both files, as in: portside simulate INFO ACTIONS"
    );
    let (info, actions) = (
        Source::open(info).map_err(Problems::from)?,
        Source::open(actions).map_err(Problems::from)?,
    );
    let mut roster = Roster::<AnyName>::default();
    let mut notes = read_roster(&info, &mut roster)?;
    let script = Script::open(&actions, &roster).map_err(Problems::from)?;
    let mut is_empty = true;
    notes.extend(script.check(|_| {
        is_empty = false;
        Ok(())
    })?);
    notes.extend(is_empty.then(|| actions.problem(None, "note: it holds no actions")));
    notes.iter().try_for_each(|note| writeln!(io::stderr(), "{note}"))?;

    let mut fighters = roster.clone();
    let mut stdout = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    let mut written = Ok(());
    let played = script.play(|order| {
        written = writeln!(stdout, "{}", fighters.perform(order).map(|&id| roster.name(id)));
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written.and_then(|()| stdout.flush())?;
    Ok(played.map_err(Problems::from)?)
}

pub(super) fn export_identities(
    home: &Home,
    only: Option<&PlayerName>,
    file: Option<&Path>,
) -> anyhow::Result<()> {
    let identities = link::export_identities(home, only)?;
    ensure!(
        !identities.names().is_empty(),
        "there is no such name here to export; connect to a server first, or check --home"
    );
    match file.filter(|&file| file != Path::new("-")) {
        Some(file) => save(file, &identities.to_bytes(), Access::NewSecret)
            .with_context(|| format!("cannot write {}", file.display()))?,
        None => io::stdout().write_all(&identities.to_bytes())?,
    }
    Ok(writeln!(
        io::stderr(),
        "Exported {}. Keep it private: whoever has it can play as you.",
        identities.names().join(", ")
    )?)
}

pub(super) fn import_identities(home: &Home, file: &Path) -> anyhow::Result<()> {
    let identities = Identities::read(&Source::open(file)?)?;
    link::import_identities(home, &identities)?;
    Ok(writeln!(io::stdout(), "Imported {}.", identities.names().join(", "))?)
}
