//! `portside bot`: a built-in bot as an ordinary network player.

use anyhow::{bail, ensure};
use portside_protocol::hall::InviteCode;
use portside_rules::battleships::Level;

use crate::{
    console::{Console, Look},
    link::Options,
    session::{Session, Verdict},
    terminal::Lines,
};

/// Refusals in a row before the bot gives up. One can come of a lost connection or a race
/// with the clock.
const MAX_REFUSALS: u32 = 20;

pub(super) async fn play(
    options: Options,
    look: Look,
    level: Level,
    games: u32,
    code: Option<InviteCode>,
) -> anyhow::Result<()> {
    let look = Look { is_interactive: false, is_plain: true, ..look };
    let mut session = Session::open(
        Options { bot: true, ..options },
        look,
        Box::new(Lines::default()),
        |_, _| {},
    )
    .await?;
    let outcome = play_series(&mut session, level, games, code).await;
    session.close("portside bot").await?;
    outcome
}

fn is_playing(console: &Console) -> bool {
    console.view().is_some_and(|view| view.side().is_some() && view.ending().is_none())
}

async fn play_series(
    session: &mut Session,
    level: Level,
    games: u32,
    code: Option<InviteCode>,
) -> anyhow::Result<()> {
    session.flush()?;
    for game in 1..=games {
        // It may have come back to a game that it was playing before.
        if !is_playing(&session.console()) {
            let start = match &code {
                None => "play".into(),
                Some(code) if game == 1 => format!("join {code}"),
                Some(_) => "rematch".into(),
            };
            let verdict = session.execute(&start).await?;
            session.pump_while(|console| console.is_waiting() && !is_playing(console)).await?;
            if !is_playing(&session.console()) {
                // An opponent who wants no rematch is no failure.
                ensure!(
                    start == "rematch" || verdict == Verdict::Done,
                    "the server refused to start a game"
                );
                return Ok(());
            }
        }
        play_game(session, level).await?;
    }
    // The score follows the ending.
    Ok(session.sync().await?)
}

async fn play_game(session: &mut Session, level: Level) -> anyhow::Result<()> {
    let mut refusals = 0;
    loop {
        session.pump_while(|console| is_playing(console) && console.is_waiting()).await?;
        if !is_playing(&session.console()) {
            return Ok(());
        }
        for line in session.bot_lines(level) {
            refusals =
                if session.execute(&line).await? == Verdict::Refused { refusals + 1 } else { 0 };
            if refusals > MAX_REFUSALS {
                bail!("the server keeps refusing the bot's moves");
            }
        }
    }
}
