//! A bot written in Rust, on the client's public library alone.

use portside::link::{Home, Link, Options, Update};
use portside_protocol::{
    Event,
    battleships::{self, Request, View},
    hall,
};
use portside_rules::battleships::Level;
use portside_tests::{PATIENCE, TestServer, parsed};
use tokio::time::timeout;

#[tokio::test]
async fn a_link_plays_a_whole_game_across_a_restart() {
    let (mut server, folder) = (TestServer::start().await, tempfile::tempdir().unwrap());
    let mut options = Options::new(server.address().into(), Home::at(folder.path()));
    (options.name, options.bot) = (Some(parsed("admiral")), true);
    let mut link = Link::open(options);
    link.send(hall::Request::Bot { level: Level::Easy, terms: Default::default() });
    link.send(Request::Random);
    link.send(Request::Ready);

    let (mut view, mut fired, mut connections) = (None::<Box<View>>, None, 0);
    let record = loop {
        let event = match timeout(PATIENCE, link.next()).await.unwrap().unwrap() {
            Update::Connected(arrival) => {
                connections += 1;
                arrival.snapshot
            }
            Update::Event(event) => event,
            Update::Answer(Err(refusal)) => panic!("{refusal}"),
            _ => continue,
        };
        match (event, &mut view) {
            (Event::Battleships(battleships::Event::Snapshot(now)), _) => view = Some(now),
            (Event::Battleships(event), Some(view)) => view.follow(&event),
            _ => {}
        }
        let Some(view) = &view else { continue };
        if let Some(record) = view.record() {
            break record;
        }
        if let Some(due) = view.must_fire().filter(|due| fired != Some(due.number)) {
            let squares = Level::Normal.aim(&view.chart(due.side), 1, &mut rand::rng());
            link.send(Request::Fire { number: due.number, squares });
            if fired.replace(due.number).is_none() {
                server.restart().await;
            }
        }
    };
    assert_eq!((record.verify(), connections), (Ok(()), 2));
    link.close().await;
}
