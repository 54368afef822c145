//! Flags, the environment, the config file, and the examples that ship.

use std::net::TcpListener;

use portside_protocol::Limits;

use crate::process::{Daemon, Site, fails, server_program, succeeds};

const EXAMPLE: &str = include_str!("../../../deploy/portside-server.toml");

fn check_config() -> tokio::process::Command {
    let mut check = server_program();
    check.arg("--check-config").env("STATE_DIRECTORY", "/var/lib/portside");
    check
}

#[tokio::test]
async fn help_version_and_completions() {
    for (words, expected) in [
        (&["--help"][..], "--check-config"),
        (&["admin", "--help"], "release-name"),
        (&["--version"], env!("CARGO_PKG_VERSION")),
        (&["completions", "bash"], "remove-npc"),
    ] {
        assert!(succeeds(server_program().args(words)).await.contains(expected), "{words:?}");
    }
}

#[tokio::test]
async fn wrong_usage_exits_2() {
    for (words, cause) in [
        (&["--lisen", "1"][..], "--listen"),
        (&["--listen", "99999"], "not a port"),
        (&["--listen", "127.0.0.1:port"], "port"),
        (&["--metrics"], "value is required"),
        (&["admin", "stats"], "status"),
    ] {
        fails(check_config().args(words), 2, cause).await;
    }
}

#[tokio::test]
async fn the_data_folder_is_the_state_directory_or_else_the_platforms() {
    let verdict = succeeds(&mut check_config()).await;
    assert!(verdict.contains("[::]:7623") && verdict.contains("/var/lib/portside."), "{verdict}");
    let mut at_home = check_config();
    at_home.env_remove("STATE_DIRECTORY").env("HOME", "/home/ann");
    assert!(succeeds(&mut at_home).await.contains("/home/ann/.local/share/portside-server"));
}

#[tokio::test]
async fn a_flag_beats_the_environment_which_beats_the_file() {
    let site = Site::new().with("away_seconds", 7).with("listen", "127.0.0.1:1");
    let file =
        site.write("p.toml", "away_seconds = 5\nrequests_per_second = 30\ndata_dir = 'other'");
    let daemon = Daemon::start(site.serve().arg("--config").arg(file)).await;
    assert_ne!(daemon.address.port(), 1);
    assert!(site.database().exists() && !site.path("other").exists());
    let expected = Limits {
        max_message_bytes: 256 * 1024,
        requests_per_second: 30,
        request_burst: 150,
        silence_seconds: 45,
        away_seconds: 7,
    };
    assert_eq!(daemon.client("alice").await.welcome.limits, expected);
}

#[tokio::test]
async fn a_bad_setting_exits_1_with_its_place_and_touches_nothing() {
    let site = Site::new();
    for (contents, cause) in [
        (
            "\nmax_conections = 5",
            "p.toml:2: unknown key \"max_conections\"; did you mean \"max_connections\"?",
        ),
        ("silence_seconds = -1", "p.toml:1: silence_seconds: \"-1\" is not a whole number"),
        ("log_format = xml", "p.toml:1: \"log_format = xml\" is not valid TOML"),
        ("tls_cert = 'only.pem'", "set both, or neither"),
        ("tls_cert = 'no.pem'\ntls_key = 'no.key'", "no.pem"),
    ] {
        let file = site.write("p.toml", contents);
        fails(check_config().arg("--config").arg(&file), 1, cause).await;
        fails(site.serve().arg("--config").arg(&file), 1, cause).await;
    }
    fails(check_config().arg("--config").arg(site.path("none.toml")), 1, "none.toml").await;
    fails(site.serve().env("PORTSIDE_MAX_NPCS", "many"), 1, "PORTSIDE_MAX_NPCS").await;
    succeeds(site.serve().arg("--check-config")).await;
    assert!(!site.path("data").exists());
}

#[tokio::test]
async fn a_busy_port_or_an_unusable_folder_exits_1() {
    let site = Site::new();
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let busy = holder.local_addr().unwrap().to_string();
    let cause = format!("cannot listen on {busy}: Address already in use");
    let mut on_it = server_program();
    fails(on_it.args(["--listen", &busy, "--data-dir"]).arg(site.path("data")), 1, &cause).await;
    fails(site.serve().args(["--metrics", &busy]), 1, &cause).await;

    let site = Site::new();
    let file = site.write("data", "");
    fails(&mut site.serve(), 1, &format!("cannot use {}", file.display())).await;
}

#[tokio::test]
async fn the_example_is_valid_as_it_is_and_with_every_key_switched_on() {
    let site = Site::new();
    let issued = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    site.write("fullchain.pem", issued.cert.pem());
    site.write("privkey.pem", issued.signing_key.serialize_pem());
    let settings: Vec<_> = EXAMPLE
        .lines()
        .filter_map(|line| {
            line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_lowercase))
        })
        .collect();
    site.write("root.pem", issued.cert.pem());
    // A certificate comes from a domain or from files, and not from both.
    let without = |start: &str| {
        Vec::from_iter(settings.iter().copied().filter(|line| !line.starts_with(start))).join("\n")
    };
    for contents in [EXAMPLE, &without("domain"), &without("tls_")] {
        succeeds(check_config().arg("--config").arg(site.write("p.toml", contents))).await;
    }

    // The server lists its keys when it meets one that is like none of them.
    let file = site.write("p.toml", "zzzzzz = 1");
    let complaint = check_config().arg("--config").arg(file).output().await.unwrap().stderr;
    let complaint = String::from_utf8(complaint).unwrap();
    let manual = include_str!("../../../docs/settings.md");
    for key in complaint.trim().split_once("they are ").unwrap().1.split(", ") {
        assert!(settings.iter().any(|line| line.starts_with(&format!("{key} = "))), "{key}");
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}
