//! A tournament's standings and pairings, for a spreadsheet or a program.

use portside_protocol::api::{Tournament, TournamentGame};
use portside_rules::{battleships::Side, tournament::Outcome};

use crate::{cells::write_table, document, notation::guard, npcs::Format};

const JSON_FORMAT: &str = "portside-tournament";

/// A tournament has a `format` of its own, so it cannot share an object with the file's.
#[derive(serde::Serialize)]
struct Results<'a> {
    tournament: &'a Tournament,
}

/// As CSV, it is two tables with an empty row between them.
pub fn write(tournament: &Tournament, format: Format) -> Vec<u8> {
    if format == Format::Json {
        return document::render(JSON_FORMAT, &Results { tournament });
    }
    let heading = |names: &str| names.split(' ').map(String::from).collect::<Vec<_>>();
    let mut rows = vec![heading("rank player points opponents_points won lost status")];
    for (rank, (player, row)) in (1..).zip(tournament.players.iter().zip(&tournament.details.rows))
    {
        let status = if player.withdrawn {
            "withdrawn"
        } else if row.resting {
            "sitting out"
        } else {
            ""
        };
        let numbers = [
            row.points.into(),
            row.opponents_points.into(),
            player.beaten.len(),
            player.losses.into(),
        ];
        let start = [u32::to_string(&rank), guard(player.who.name.as_str())];
        rows.push(
            start
                .into_iter()
                .chain(numbers.map(|number| number.to_string()))
                .chain([status.into()])
                .collect(),
        );
    }
    rows.extend([
        vec![String::new(); 7],
        heading("round player_1 player_2 winner result wins_1 wins_2"),
    ]);
    rows.extend(tournament.games.iter().map(pairing_row));
    write_table(rows)
}

fn pairing_row(TournamentGame { pairing, wins, awarded, .. }: &TournamentGame) -> Vec<String> {
    let name = |side: Side| {
        pairing.players[side].as_ref().map(|name| guard(name.as_str())).unwrap_or_default()
    };
    let lone = Side::BOTH
        .into_iter()
        .find(|&side| pairing.players[side].is_some() && pairing.players[side.other()].is_none());
    let (result, winner) = match pairing.outcome {
        Some(Outcome::Won(side)) => (if *awarded { "awarded" } else { "played" }, Some(side)),
        Some(Outcome::Walkover(side)) => {
            (if lone.is_some() { "bye" } else { "walkover" }, Some(side))
        }
        Some(Outcome::NoShow) => ("nobody came", None),
        None if pairing.round == 1 && lone.is_some() => ("bye", lone),
        None => (if pairing.playing { "playing" } else { "not played yet" }, None),
    };
    let start = [
        pairing.round.to_string(),
        name(Side::A),
        name(Side::B),
        winner.map(name).unwrap_or_default(),
        result.into(),
    ];
    start.into_iter().chain(wins.map(|wins| wins.to_string())).collect()
}
