//! A bot on `portside::link`: `cargo run --example bot -- HOST[:PORT] [GAMES]`.
//!
//! It queues for classic games. To make it your own, start with [`aim`].

use std::{env, error::Error};

use portside::link::{Home, Link, Options, Update};
use portside_protocol::{
    Address, Code, DEFAULT_PORT, Event,
    battleships::{Event as GameEvent, Request, Terms, View},
    hall,
};
use portside_rules::battleships::{Chart, Level, Square};

fn aim(chart: &Chart, count: usize) -> Vec<Square> {
    Level::Hard.aim(chart, count, &mut rand::rng())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let host = env::args().nth(1).ok_or("usage: bot HOST[:PORT] [GAMES]")?;
    let games: u32 = env::args().nth(2).map_or(Ok(1), |count| count.parse())?;
    let home = env::var_os("PORTSIDE_HOME").map(Home::at).or_else(Home::standard);
    let mut options =
        Options::new(Address::parse(&host, DEFAULT_PORT)?, home.ok_or("no home folder")?);
    (options.name, options.bot) = (Some("rust-bot".parse()?), true);

    let mut link = Link::open(options);
    for number in 1..=games {
        let view = play(&mut link).await?;
        let record = view.record().ok_or("the game has no record")?;
        record.verify()?;
        let result = match record.ending.winner() {
            None => "aborted",
            winner if winner == view.side() => "won",
            Some(_) => "lost",
        };
        println!("Game {number}: {result}.");
        link.send(hall::Request::Leave);
    }
    link.close().await;
    Ok(())
}

/// Plays one game, starting from wherever the next snapshot says that the bot is.
async fn play(link: &mut Link) -> Result<Box<View>, Box<dyn Error>> {
    let (mut game, mut fired) = (None::<Box<View>>, None);
    loop {
        let event = match link.next().await? {
            Update::Connected(arrival) => arrival.snapshot,
            Update::Event(event) => event,
            // A request can be overtaken by the end of the game, or repeat one that was cut off.
            Update::Answer(Err(refusal)) if refusal.code != Code::WrongPlace => {
                return Err(refusal.into());
            }
            _ => continue,
        };
        match (event, &mut game) {
            (Event::Hall(hall::Event::Snapshot { waiting: None }), _) => {
                link.send(hall::Request::Play { terms: Terms::default() })
            }
            (Event::Battleships(GameEvent::Snapshot(view)), None) if view.ending().is_some() => {
                link.send(hall::Request::Leave)
            }
            (Event::Battleships(GameEvent::Snapshot(view)), _) => {
                if view.must_place() {
                    link.send(Request::Random);
                    link.send(Request::Ready);
                }
                game = Some(view);
            }
            (Event::Battleships(event), Some(view)) => view.follow(&event),
            _ => {}
        }
        if let Some(view) = game.take_if(|view| view.ending().is_some()) {
            return Ok(view);
        }
        // The link itself sends a shot again if the connection is lost under it.
        if let Some(view) = &game
            && let Some(due) = view.must_fire().filter(|due| fired != Some(due.number))
        {
            fired = Some(due.number);
            link.send(Request::Fire {
                number: due.number,
                squares: aim(&view.chart(due.side), due.shots.into()),
            });
        }
    }
}
