//! `portside bot`: a built-in bot as an ordinary network player.

use anyhow::{bail, ensure};
use portside_console::{Console, Style, Verdict};
use portside_protocol::hall::InviteCode;
use portside_rules::battleships::Level;

use crate::{
    host::Serving,
    link::Options,
    session::{self, Session},
    terminal::Lines,
};

/// Refusals in a row before the bot gives up. One can come of a lost connection or a race
/// with the clock.
const MAX_REFUSALS: u32 = 20;

pub(super) async fn play(
    options: Options,
    style: Style,
    level: Level,
    games: u32,
    code: Option<InviteCode>,
) -> anyhow::Result<()> {
    let style = Style { is_interactive: false, is_plain: true, ..style };
    let mut session = session::open(
        Options { bot: true, ..options },
        Serving::Never,
        style,
        Box::new(Lines::default()),
        |_, _| {},
    )
    .await?;
    let outcome = play_series(&mut session, level, games, code).await;
    session::close(session, "portside bot").await?;
    outcome
}

async fn play_series(
    session: &mut Session,
    level: Level,
    games: u32,
    code: Option<InviteCode>,
) -> anyhow::Result<()> {
    session.flush()?;
    for game in 1..=games {
        while session.run_background_step().await? {}
        let start = match &code {
            None => "play".into(),
            Some(code) if game == 1 => format!("join {code}"),
            Some(_) => "rematch".into(),
        };
        if !start_game(session, &start).await? {
            // An opponent who wants no rematch is no failure.
            ensure!(start == "rematch", "the server refused to start a game");
            break;
        }
        play_game(session, level).await?;
    }
    while session.run_background_step().await? {}
    // The score follows the ending.
    Ok(session.sync().await?)
}

/// Returns whether there is a game to play. It may be one that the bot has come back to.
async fn start_game(session: &mut Session, command: &str) -> anyhow::Result<bool> {
    let mut losses_at_last_try = None;
    // The command is tried again only if a lost connection may have undone it.
    while !session.console().is_playing() && losses_at_last_try != Some(session.losses()) {
        losses_at_last_try = Some(session.losses());
        session.execute(command).await?;
        let is_pending = |console: &Console| console.is_waiting() && !console.is_playing();
        session.pump_while(|console| !console.is_online() || is_pending(console)).await?;
    }
    Ok(session.console().is_playing())
}

async fn play_game(session: &mut Session, level: Level) -> anyhow::Result<()> {
    let mut refusals = 0;
    loop {
        session.pump_while(|console| console.is_playing() && console.is_waiting()).await?;
        if !session.console().is_playing() {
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
