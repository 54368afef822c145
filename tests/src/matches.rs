//! Starting and playing Battleships matches.

use portside_protocol::{
    Event,
    battleships::{Request, Stage, Terms, View},
    hall::{self, InviteCode, Waiting},
};
use portside_rules::battleships::{Ending, Level, Ruleset, Settings};
use rand::{SeedableRng, rngs::StdRng};

use crate::{Client, Lost};

/// The default terms for `classic`, `russian` or `salvo`.
pub fn preset(name: &str) -> Terms {
    terms(Settings::preset(name).unwrap())
}

/// The default terms for a game of a few shots.
pub fn tiny() -> Terms {
    terms(Settings { size: 5, fleet: vec![3, 2], ..Settings::default() })
}

/// The default terms for these rules.
pub fn terms(settings: Settings) -> Terms {
    Terms { rules: Ruleset::try_from(settings).unwrap(), ..Terms::default() }
}

/// Opens a private match and returns its code.
pub async fn invite(host: &mut Client, terms: Terms) -> InviteCode {
    host.must(hall::Request::Invite { terms }).await;
    match host.snapshot() {
        Event::Hall(hall::Event::Snapshot { waiting: Some(Waiting::Guest { code, .. }) }) => {
            code.clone()
        }
        other => panic!("expected an invite code, not {other:?}"),
    }
}

/// Seats two players in a private match.
pub async fn pair(host: &mut Client, guest: &mut Client, terms: Terms) {
    let code = invite(host, terms).await;
    guest.must(hall::Request::Join { code }).await;
    host.until_view(View::must_place).await;
}

/// Seats two players in a public, rated match. Nobody else may be queueing for these terms.
pub async fn pair_in_public(first: &mut Client, second: &mut Client, terms: Terms) {
    first.must(hall::Request::Play { terms: terms.clone() }).await;
    second.must(hall::Request::Play { terms }).await;
    first.until_view(View::must_place).await;
}

/// Places both fleets at random, and waits for the battle to start.
pub async fn start_battle(a: &mut Client, b: &mut Client) {
    for player in [&mut *a, &mut *b] {
        player.until_view(View::must_place).await;
        try_move(player).await.unwrap();
    }
    a.until_view(|view| matches!(view.stage, Stage::Battle(_))).await;
}

/// The shot that the normal bot would fire now, if it is the viewer's turn.
pub fn next_shot(view: &View) -> Option<Request> {
    let due = view.must_fire()?;
    let mut rng = StdRng::seed_from_u64(due.number.into());
    let squares = Level::Normal.aim(&view.chart(due.side), due.shots.into(), &mut rng);
    Some(Request::Fire { number: due.number, squares })
}

/// Waits for the player's turn, then places or fires. Returns the ending once there is one.
pub async fn try_move(player: &mut Client) -> Result<Option<Ending>, Lost> {
    let is_due =
        |view: &View| view.must_place() || view.must_fire().is_some() || view.ending().is_some();
    player.try_until(|player| player.view.as_ref().is_some_and(is_due)).await?;
    if let Some(shot) = next_shot(player.game()) {
        player.try_must(shot).await?;
    } else if player.game().must_place() {
        player.try_must(Request::Random).await?;
        player.try_must(Request::Ready).await?;
    }
    Ok(player.game().ending())
}

/// Plays one side to the end of the game, from wherever it stands.
pub async fn try_play_out(player: &mut Client) -> Result<Ending, Lost> {
    loop {
        if let Some(ending) = try_move(player).await? {
            return Ok(ending);
        }
    }
}

/// Plays both sides to the end of the game, on which they must agree.
pub async fn play_out(a: &mut Client, b: &mut Client) -> Ending {
    let (ending, other) = tokio::try_join!(try_play_out(a), try_play_out(b)).unwrap();
    assert_eq!(ending, other);
    ending
}
