//! Settings from the file, the environment and the flags, each beating the one before.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use portside_protocol::{Address, DEFAULT_PORT};
use portside_rules::text::{did_you_mean, excerpt};
use tracing::Level;

use crate::Config;

const DEFAULT_METRICS_PORT: u16 = 9623;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LogFormat {
    Text,
    Json,
}

#[derive(Debug)]
pub(super) struct Settings {
    pub(super) config: Config,
    pub(super) log_format: LogFormat,
    pub(super) log_level: Level,
}

#[derive(Debug, Default)]
pub(super) struct Flags {
    pub(super) listen: Option<String>,
    pub(super) metrics: Option<String>,
    pub(super) data_dir: Option<PathBuf>,
}

/// A setting that cannot be used, and where it came from.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub(super) struct SettingsError {
    place: String,
    cause: String,
}

fn at<E: ToString>(place: impl ToString) -> impl FnOnce(E) -> SettingsError {
    move |cause| SettingsError { place: place.to_string(), cause: cause.to_string() }
}

/// A setting as written, with what is needed to read it.
struct Value<'a> {
    text: &'a str,
    /// What a relative path is relative to.
    folder: &'a Path,
    default_port: u16,
}

type Setter = fn(&mut Settings, Value<'_>) -> Result<(), String>;

#[rustfmt::skip]
const KEYS: &[(&str, Setter)] = &[
    ("listen", |s, v| v.address(Ipv6Addr::UNSPECIFIED.into()).map(|v| s.config.listen = v)),
    ("metrics", |s, v| v.metrics_address().map(|v| s.config.metrics = Some(v))),
    ("data_dir", |s, v| v.path().map(|v| s.config.data_dir = v)),
    ("tls_cert", |s, v| v.path().map(|v| s.config.tls_cert = Some(v))),
    ("tls_key", |s, v| v.path().map(|v| s.config.tls_key = Some(v))),
    ("log_format", |s, v| v.one_of(&[("text", LogFormat::Text), ("json", LogFormat::Json)]).map(|v| s.log_format = v)),
    ("log_level", |s, v| v.one_of(&LEVELS).map(|v| s.log_level = v)),
    ("allow_plaintext", |s, v| v.one_of(&TRUTHS).map(|v| s.config.allow_plaintext = v)),
    ("max_connections", |s, v| v.number(1).map(|v| s.config.max_connections = Some(v))),
    ("max_connections_per_address", |s, v| v.number(1).map(|v| s.config.max_connections_per_address = Some(v))),
    ("requests_per_second", |s, v| v.number(1).map(|v| s.config.requests_per_second = v)),
    ("hello_seconds", |s, v| v.number(1).map(|v| s.config.hello_seconds = v)),
    ("silence_seconds", |s, v| v.number(1).map(|v| s.config.silence_seconds = v)),
    ("away_seconds", |s, v| v.number(0).map(|v| s.config.away_seconds = v)),
    ("new_names_per_hour", |s, v| v.number(0).map(|v| s.config.new_names_per_hour = v)),
    ("max_npcs_per_player", |s, v| v.number(0).map(|v| s.config.max_npcs_per_player = v)),
    ("max_npcs", |s, v| v.number(0).map(|v| s.config.max_npcs = v)),
];

const LEVELS: [(&str, Level); 4] = [
    ("error", Level::ERROR),
    ("warn", Level::WARN),
    ("info", Level::INFO),
    ("debug", Level::DEBUG),
];
const TRUTHS: [(&str, bool); 6] =
    [("true", true), ("false", false), ("yes", true), ("no", false), ("1", true), ("0", false)];

impl Value<'_> {
    fn number(&self, least: u32) -> Result<u32, String> {
        let number = self.text.parse().ok().filter(|&number| number >= least);
        number.ok_or_else(|| {
            format!("{} is not a whole number from {least} to {}", excerpt(self.text), u32::MAX)
        })
    }

    fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, String> {
        let chosen = choices
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(self.text))
            .map(|&(_, value)| value);
        chosen.ok_or_else(|| {
            format!(
                "{} is not one of {}",
                excerpt(self.text),
                choices.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(", ")
            )
        })
    }

    fn path(&self) -> Result<PathBuf, String> {
        if self.text.is_empty() {
            Err("the path is empty".into())
        } else {
            Ok(self.folder.join(self.text))
        }
    }

    /// An address, or a port alone, which is then taken on `host`.
    fn address(&self, host: IpAddr) -> Result<SocketAddr, String> {
        let port = self.text.strip_prefix(':').unwrap_or(self.text);
        // The resolver would take a larger number for an IPv4 address.
        if port.bytes().all(|byte| byte.is_ascii_digit()) {
            let not_a_port = |_| format!("{} is not a port from 0 to 65535", excerpt(self.text));
            return Ok(SocketAddr::new(host, port.parse().map_err(not_a_port)?));
        }
        let address =
            Address::parse(self.text, self.default_port).map_err(|error| error.to_string())?;
        let found = (address.host(), address.port())
            .to_socket_addrs()
            .ok()
            .and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
        found.ok_or_else(|| {
            format!(
                "{} is not an address of this machine; write one such as 0.0.0.0:{DEFAULT_PORT}",
                excerpt(self.text)
            )
        })
    }

    /// Metrics are for the operator, so a port alone means loopback.
    fn metrics_address(self) -> Result<SocketAddr, String> {
        Self { default_port: DEFAULT_METRICS_PORT, ..self }.address(Ipv4Addr::LOCALHOST.into())
    }
}

/// Checks an address flag early, so that a bad one counts as wrong usage.
pub(super) fn listen_flag(text: &str) -> Result<String, String> {
    Value { text, folder: Path::new(""), default_port: DEFAULT_PORT }
        .metrics_address()
        .map(|_| text.to_owned())
}

impl Settings {
    pub(super) fn gather(
        file: Option<&Path>,
        env: impl Fn(&str) -> Option<OsString>,
        flags: Flags,
    ) -> Result<Self, SettingsError> {
        let env = |name: &str| {
            env(name)
                .map(|value| value.to_string_lossy().trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        let not_a_port = |_| at("PORTSIDE_PORT")("a port is a number from 0 to 65535");
        let default_port = env("PORTSIDE_PORT")
            .map_or(Ok(DEFAULT_PORT), |port| port.parse().map_err(not_a_port))?;
        let state_directory =
            env("STATE_DIRECTORY").and_then(|list| std::env::split_paths(&list).next());
        let data_dir = state_directory.or_else(|| {
            Some(etcetera::choose_base_strategy().ok()?.data_dir().join("portside-server"))
        });

        let mut settings = Self {
            config: Config::new(data_dir.unwrap_or_default()),
            log_format: LogFormat::Text,
            log_level: Level::INFO,
        };
        settings.config.listen.set_port(default_port);
        let mut set = |key: &str, text: &str, folder: &Path| match KEYS
            .iter()
            .find(|&&(known, _)| known == key)
        {
            Some((_, setter)) => setter(&mut settings, Value { text, folder, default_port })
                .map_err(|cause| format!("{key}: {cause}")),
            None => Err(unknown_key(key)),
        };
        if let Some(file) = file {
            for (place, key, text) in read_file(file)? {
                set(&key, &text, file.parent().unwrap_or(Path::new(""))).map_err(at(place))?;
            }
        }
        for (key, _) in KEYS {
            let name = format!("PORTSIDE_{}", key.to_uppercase());
            env(&name).map_or(Ok(()), |text| set(key, &text, Path::new(""))).map_err(at(name))?;
        }
        for (key, flag) in [("listen", flags.listen), ("metrics", flags.metrics)] {
            flag.map_or(Ok(()), |text| set(key, &text, Path::new("")))
                .map_err(at("the command line"))?;
        }
        settings.config.data_dir = flags.data_dir.unwrap_or(settings.config.data_dir);
        if settings.config.data_dir.as_os_str().is_empty() {
            return Err(at("data_dir")("there is no home folder to keep data in; give --data-dir"));
        }
        Ok(settings)
    }
}

fn unknown_key(key: &str) -> String {
    let known: Vec<_> = KEYS.iter().map(|&(known, _)| known).collect();
    let advice = did_you_mean(key, known.iter().copied())
        .unwrap_or_else(|| format!("keys are top-level, and they are {}", known.join(", ")));
    format!("unknown key {}; {advice}", excerpt(key))
}

/// Each key of a TOML file, with its place and its value as text.
fn read_file(path: &Path) -> Result<Vec<(String, String, String)>, SettingsError> {
    let text = as_plain_text(&fs::read(path).map_err(at(path.display()))?);
    let place = |offset| format!("{}:{}", path.display(), text[..offset].matches('\n').count() + 1);
    let table: BTreeMap<toml::Spanned<String>, toml::Value> =
        toml::from_str(&text).map_err(|error| {
            let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
            let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
            let line = excerpt(text[line_start..].lines().next().unwrap_or_default());
            at(place(offset))(format!("{line} is not valid TOML: {}", error.message()))
        })?;
    let entry = |(key, value): (toml::Spanned<String>, toml::Value)| {
        let value = match value {
            toml::Value::String(text) => text.trim().to_owned(),
            toml::Value::Float(number) => number.to_string(),
            other => other.to_string(),
        };
        (place(key.span().start), key.into_inner(), value)
    };
    Ok(table.into_iter().map(entry).collect())
}

/// Undoes what editors and web pages do to a file.
fn as_plain_text(bytes: &[u8]) -> String {
    // Windows editors save with a byte-order mark, in UTF-16, or in their own code page.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = if is_damaged { encoding_rs::WINDOWS_1252.decode(bytes).0 } else { text };
    let mend_spaces = |line: &str| {
        let (before, quoted) = line.split_at(line.find(['"', '\'']).unwrap_or(line.len()));
        before.replace('\u{a0}', " ") + quoted
    };
    text.replace("\r\n", "\n").split(['\r', '\n']).map(mend_spaces).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gather(file: &str, env: &[(&str, &str)], flags: Flags) -> Result<Config, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("p.toml");
        fs::write(&path, file).unwrap();
        let env = |name: &str| {
            env.iter()
                .chain(&[("STATE_DIRECTORY", "/state")])
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value.into())
        };
        Settings::gather(Some(&path), env, flags)
            .map(|settings| settings.config)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_flag_beats_the_environment_which_beats_the_file() {
        let port = |env, listen: Option<&str>| {
            gather("listen = 1", env, Flags { listen: listen.map(Into::into), ..Flags::default() })
                .unwrap()
                .listen
                .port()
        };
        let env = [("PORTSIDE_LISTEN", "127.0.0.1:2")];
        assert_eq!([port(&[], None), port(&env, None), port(&env, Some(":3"))], [1, 2, 3]);
    }

    #[test]
    fn an_empty_file_gives_the_defaults_and_the_port_can_move() {
        assert_eq!(gather("", &[], Flags::default()), Ok(Config::new("/state")));
        assert_eq!(
            gather("\u{feff}listen\u{a0}= '::1'\r\n", &[("PORTSIDE_PORT", "9")], Flags::default())
                .unwrap()
                .listen
                .to_string(),
            "[::1]:9"
        );
    }

    #[test]
    fn mistakes_are_named_with_their_place() {
        let error = |file, env| gather(file, env, Flags::default()).unwrap_err();
        assert!(
            error("\nmax_npc = 5", &[])
                .ends_with("p.toml:2: unknown key \"max_npc\"; did you mean \"max_npcs\"?")
        );
        assert!(
            error("hello_seconds = 0", &[])
                .contains("hello_seconds: \"0\" is not a whole number from 1")
        );
        assert!(error("[limits]\nmax_npcs = 1", &[]).contains("keys are top-level"));
        assert!(
            error("", &[("PORTSIDE_ALLOW_PLAINTEXT", "maybe")])
                .starts_with("PORTSIDE_ALLOW_PLAINTEXT: ")
        );
    }
}
