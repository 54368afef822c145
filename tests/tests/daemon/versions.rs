//! Both versions of the protocol on one server.

use portside::link::{Home, Link, Options, Update};
use portside_protocol::{Code, Encoding, Event, Hello, Notice, Request, Version, hall};
use portside_tests::{Client, hello, parsed};

use crate::{
    process::{Daemon, Site, in_time},
    scenes::assert_goodbye,
};

async fn speaking(version: u32, daemon: &Daemon, name: &str, encoding: Encoding) -> Client {
    let hello = Hello { version, ..hello(name) };
    Client::try_connect(daemon.address, &hello, encoding).await.unwrap()
}

fn announcement() -> [Event; 2] {
    let sentence = hall::Event::Notice { text: "Announcement: Back soon".into() };
    [sentence.into(), Notice::Announcement { text: parsed("Back soon") }.into()]
}

#[tokio::test]
async fn each_version_hears_a_notice_its_own_way_and_only_the_second_can_sync() {
    let site = Site::new();
    let daemon = site.start().await;
    for encoding in [Encoding::Bincode, Encoding::Json] {
        let mut old = speaking(1, &daemon, "old", encoding).await;
        let mut new = speaking(2, &daemon, "new", encoding).await;
        assert_eq!([old.welcome.version, new.welcome.version], [1, 2]);
        site.order("announce Back soon").await;
        new.must(Request::Sync).await;
        assert_eq!(old.refused(Request::Sync).await, Code::Malformed);
        assert_eq!([old, new].map(|client| client.events.last().unwrap().clone()), announcement());
    }
    let future = Hello { version: 3, ..hello("future") };
    let outcome = Client::try_connect(daemon.address, &future, Encoding::Json).await;
    assert_goodbye(outcome.err().unwrap(), Code::Version, "version");
}

#[tokio::test]
async fn a_link_speaks_version_1_unless_it_is_asked_for_2() {
    let site = Site::new();
    let daemon = site.start().await;
    for (wanted, expected) in [None, Some(Version::V2)].into_iter().zip(announcement()) {
        let mut options = Options::new(daemon.address.into(), Home::at(site.path("home")));
        options.version = wanted.unwrap_or(options.version);
        let mut link = Link::open(options);
        assert!(matches!(in_time(link.next()).await, Ok(Update::Connected(_))));
        site.order("announce Back soon").await;
        let heard = in_time(link.next()).await.unwrap();
        assert!(matches!(&heard, Update::Event(event) if *event == expected), "{heard:?}");
        link.close().await;
    }
}
