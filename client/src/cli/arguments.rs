//! The command line.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    path::PathBuf,
};

use clap::{Parser, Subcommand};
use portside_protocol::{Address, DEFAULT_PORT, hall::InviteCode};
use portside_rules::{battleships::Level, text::PlayerName};

use crate::files::combat::{ACTIONS_FILE, INFO_FILE};

/// Battleships, combat arenas and a shared village, in your terminal.
///
/// With no command it opens the console on this machine's server, starting one if need be.
#[derive(Debug, Parser)]
#[command(name = "portside", version, max_term_width = 80, after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// Play under this name, taking over its seat
    #[arg(long, global = true, value_parser = player_name)]
    pub(super) name: Option<PlayerName>,
    /// Where identities, known servers, history and local games are kept
    #[arg(long, global = true, value_name = "DIR", env = "PORTSIDE_HOME", hide_env_values = true)]
    pub(super) home: Option<PathBuf>,
    /// Sentences only, with no grids or colour, for screen readers
    #[arg(long, global = true)]
    pub(super) plain: bool,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  portside                    play here, alone or in two terminals
  portside host               let a friend join you
  portside join example.org   play on someone's server

PORTSIDE_PORT moves the default port, which is 7623.";

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Open the console, with a server that other machines can join
    #[command(after_help = "Example:\n  portside host --listen 0.0.0.0:7000")]
    Host {
        /// Where to listen [default: port 7623 on every address]
        #[arg(long, value_name = "ADDR", value_parser = listen_address)]
        listen: Option<SocketAddr>,
    },
    /// Open the console on another server
    #[command(after_help = "Example:\n  portside join 192.0.2.7:7623 K7WQ4M")]
    Join {
        #[arg(value_name = "HOST[:PORT]", value_parser = address)]
        address: Address,
        /// Go straight into this private match
        code: Option<InviteCode>,
        /// Play under the name that you typed `passcode` as, on any device
        #[arg(long, value_name = "CODE")]
        passcode: Option<String>,
    },
    /// Watch a match, a fight and a village visit play themselves
    #[command(after_help = "Example:\n  portside demo")]
    Demo,
    /// Run the combat simulation on two files; - is standard input
    #[command(after_help = "Example:\n  portside simulate characterInfo.txt characterActions.txt")]
    Simulate {
        /// Lines of type,name,strength
        #[arg(default_value = INFO_FILE)]
        info: PathBuf,
        /// Lines of name,action or name,attack,target
        #[arg(default_value = ACTIONS_FILE)]
        actions: PathBuf,
    },
    /// Verify an exported game and show it, with its review
    #[command(after_help = "Example:\n  portside replay game.json")]
    Replay {
        file: PathBuf,
        /// Go through it one shot at a time, with the heat map
        #[arg(long)]
        step: bool,
    },
    /// Let a built-in bot play on a server
    #[command(after_help = "Example:\n  portside bot localhost --level hard --games 10")]
    Bot {
        #[arg(value_name = "HOST[:PORT]", value_parser = address)]
        address: Address,
        /// Join this private match in place of the public queue
        code: Option<InviteCode>,
        /// easy, normal or hard
        #[arg(long, value_name = "L", default_value_t)]
        level: Level,
        /// How many games to play
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = game_count)]
        games: u32,
    },
    /// Move your names to another machine
    #[command(
        subcommand,
        after_help = "Example:\n  portside identity export names.json\n  portside identity import names.json"
    )]
    Identity(IdentityCommand),
    /// Accept a server's changed key, keeping your names there
    #[command(after_help = "Example:\n  portside trust example.org")]
    Trust {
        #[arg(value_name = "HOST[:PORT]", value_parser = address)]
        address: Address,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(portside completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(hide = true)]
    Man,
}

#[derive(Debug, Subcommand)]
pub(super) enum IdentityCommand {
    /// Write your names and their secrets; with --name, only that one
    Export {
        /// A new file [default: standard output]
        file: Option<PathBuf>,
    },
    /// Add the names from an export
    Import {
        #[arg(default_value = "-")]
        file: PathBuf,
    },
}

pub(super) fn default_port() -> Result<u16, String> {
    match std::env::var("PORTSIDE_PORT").as_deref().map(str::trim) {
        Ok("") | Err(_) => Ok(DEFAULT_PORT),
        Ok(port) => {
            port.parse().map_err(|_| "PORTSIDE_PORT must be a number from 0 to 65535".into())
        }
    }
}

fn player_name(text: &str) -> Result<PlayerName, String> {
    text.parse().map_err(|error| format!("the name {error}"))
}

fn game_count(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|&games| games > 0).ok_or("give a whole number, 1 or more")
}

fn address(text: &str) -> Result<Address, String> {
    Address::parse(text, default_port()?).map_err(|error| error.to_string())
}

fn listen_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok((Ipv6Addr::UNSPECIFIED, port).into());
    }
    let address = address(text)?;
    let ip = address.host().replace("localhost", "127.0.0.1").parse::<IpAddr>();
    ip.map(|ip| (ip, address.port()).into())
        .map_err(|_| "give an IP address of this machine, such as 0.0.0.0".into())
}
