//! The combat simulation, from its two files to its transcript.

use std::{
    io::{self, BufWriter, Write},
    ops::ControlFlow,
};

use portside_rules::{combat::Roster, text::Text};

use crate::{
    Problems, Source,
    combat::{Script, read_roster},
};

/// Off a server, a name may be any reasonable text.
type AnyName = Text<300>;

#[derive(Debug, thiserror::Error)]
pub enum SimulationError {
    #[error(transparent)]
    Input(#[from] Problems),
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Checks both files whole, and only then plays them. The reader's notes go to `remarks`.
pub fn simulate(
    info: &Source,
    actions: &Source,
    remarks: &mut dyn Write,
    transcript: &mut dyn Write,
) -> Result<(), SimulationError> {
    let mut roster = Roster::<AnyName>::default();
    let mut notes = read_roster(info, &mut roster)?;
    let script = Script::open(actions, &roster).map_err(Problems::from)?;
    let mut is_empty = true;
    notes.extend(script.check(|_| {
        is_empty = false;
        Ok(())
    })?);
    notes.extend(is_empty.then(|| actions.problem(None, "note: it holds no actions")));
    notes.iter().try_for_each(|note| writeln!(remarks, "{note}"))?;

    let mut fighters = roster.clone();
    let mut transcript = BufWriter::with_capacity(64 * 1024, transcript);
    let mut written = Ok(());
    let played = script.play(|order| {
        written = writeln!(transcript, "{}", fighters.perform(order).map(|&id| roster.name(id)));
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written.and_then(|()| transcript.flush())?;
    Ok(played.map_err(Problems::from)?)
}
