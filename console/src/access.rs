//! Ways into the server: invitations, and passcodes.

use std::net::IpAddr;

use portside_protocol::{
    Address, Passcode, Reply,
    access::{self, Gateways, PlainAccess, Request},
    hall::InviteCode,
};
use serde::Serialize;

use crate::{
    CommandError, Console, Outcome, Step,
    figure::{Block, QrCode},
    screen::counted,
};

/// One way in, as a line to open or run.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct WayIn {
    /// What it needs, in a word.
    pub(crate) label: &'static str,
    pub(crate) line: String,
}

pub(crate) fn is_loopback(address: &Address) -> bool {
    address.host() == "localhost" || address.host().parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

impl Console {
    /// Sets the address that invitations tell a friend to use.
    pub fn set_join_address(&mut self, address: Address) {
        self.join_address = Some(address);
    }

    /// Saves the console from asking the server which gateways are open.
    pub fn set_gateways(&mut self, gateways: Gateways) {
        self.gateways = Some(Box::new(gateways));
    }

    /// Shows, once the server has said, how a friend with nothing installed can come.
    pub fn announce_gateways(&mut self) {
        self.with_gateways_soon(|console| console.show_gateways(None));
    }

    /// Runs `then` as soon as the gateways are known, or are known not to be told.
    pub(crate) fn with_gateways_soon(&mut self, then: impl FnOnce(&mut Self) + Send + 'static) {
        if self.gateways.is_some() || !self.has_lobby() {
            return then(self);
        }
        self.background.push_back(Step::Ask(
            Request::Gateways.into(),
            Box::new(|console, answer| {
                if let Ok(Reply::Access(access::Reply::Gateways(gateways))) = answer {
                    console.gateways = Some(gateways);
                }
                then(console);
                Ok(Step::Done)
            }),
        ));
    }

    /// Where another machine can reach the server, if that is known.
    pub(crate) fn friends_address(&self) -> Option<Address> {
        let published = self.gateways.as_ref().and_then(|open| open.public_address.as_ref());
        let published = published.and_then(|text| Address::parse(text, self.address.port()).ok());
        published.or_else(|| self.join_address.clone())
    }

    fn best_address(&self) -> Address {
        self.friends_address().unwrap_or_else(|| self.address.clone())
    }

    fn has_ssh(&self) -> bool {
        self.gateways.as_ref().is_some_and(|open| open.ssh)
    }

    fn has_plain_access(&self) -> bool {
        self.gateways.as_ref().is_some_and(|open| open.plain_access.works_at(&self.best_address()))
    }

    pub(crate) fn page_link(&self, code: Option<&InviteCode>) -> Option<String> {
        let published = self.gateways.as_ref()?.public_url.clone();
        let plain = || self.has_plain_access().then(|| format!("http://{}/", self.best_address()));
        let page = published.or_else(plain)?;
        Some(code.map_or(page.clone(), |code| format!("{page}#{code}")))
    }

    /// Each open gateway, leading to the match with `code` if there is one.
    pub(crate) fn ways_in(&self, code: Option<&InviteCode>) -> Vec<WayIn> {
        let address = self.best_address();
        let (host, port) = (address.host(), address.port());
        let ssh = match code {
            // With a command, ssh asks for no terminal unless it is told to.
            Some(code) => format!("ssh -t -p {port} {host} {code}"),
            None => format!("ssh -p {port} {host}"),
        };
        let mut ways = Vec::new();
        ways.extend(self.page_link(code).map(|line| WayIn { label: "Browser", line }));
        ways.extend(self.has_ssh().then_some(WayIn { label: "SSH", line: ssh }));
        let telnet = WayIn { label: "Telnet", line: format!("telnet {host} {port}") };
        ways.extend(self.has_plain_access().then_some(telnet));
        ways
    }

    fn is_open_to_other_machines(&self) -> bool {
        self.friends_address().is_some_and(|address| !is_loopback(&address))
    }

    pub(crate) fn qr_code(&self, code: Option<&InviteCode>) -> Option<QrCode> {
        QrCode::of(&self.page_link(code).filter(|_| self.is_open_to_other_machines())?)
    }

    pub(crate) fn show_gateways(&mut self, code: Option<&InviteCode>) {
        let ways = self.ways_in(code);
        if ways.is_empty() {
            return;
        }
        self.screen.line(if self.is_open_to_other_machines() {
            "With nothing installed, your friend can open or run one of these:"
        } else {
            "On this machine, these work too:"
        });
        for way in ways {
            self.screen.heading(format_args!("  {}", way.line));
        }
        if self.page_link(code).is_none() {
            self.explain_missing_link();
        }
        if self.has_plain_access() {
            let join = code.map(|code| format!(", and after your name type join {code}"));
            self.screen.hint(format_args!("In telnet, press Enter{}.", join.unwrap_or_default()));
        }
        // Over a game that is being resumed, it would push the boards off the screen.
        if self.screen.style.draws_unasked()
            && self.view().is_none()
            && let Some(qr_code) = self.qr_code(code)
        {
            self.screen.add(Block::QrCode(qr_code));
        }
    }

    fn explain_missing_link(&mut self) {
        let cause = match self.gateways.as_ref().map(|open| open.plain_access) {
            Some(PlainAccess::Local) => format!(
                "the page is for private networks, and {} is not on one",
                self.best_address().host()
            ),
            _ => "the operator has not opened the page".into(),
        };
        self.screen.hint(format_args!("There is no link for a browser: {cause}."));
    }

    pub(crate) fn passcode(&mut self, rest: &str) -> Outcome {
        self.check_lobby("passcodes")?;
        let request = match rest.to_lowercase().as_str() {
            "" => Request::Passcode,
            "reset" => Request::Reset,
            // What follows may be a secret, so it is not quoted.
            _ => {
                return Err(CommandError::new(
                    "type passcode or passcode reset; to use a passcode, give it as you connect",
                ));
            }
        };
        Ok(Step::ask(request, |console, reply| {
            match reply {
                Reply::Access(access::Reply::Passcode { code, seconds }) => {
                    console.screen.add(Block::Passcode(code.clone()));
                    console.with_gateways_soon(move |console| {
                        console.explain_passcode(&code, seconds)
                    });
                }
                Reply::Access(access::Reply::Reset { dropped }) => {
                    console.screen.good(format_args!(
                        "Dropped {}. Only this device can now play as {}.",
                        counted(dropped, "other secret"),
                        console.me
                    ))
                }
                _ => return Err(CommandError::odd_reply()),
            }
            Ok(Step::Done)
        }))
    }

    fn explain_passcode(&mut self, code: &Passcode, seconds: u32) {
        let (address, me) = (self.best_address(), self.me.clone());
        let minutes = counted(seconds / 60, "minute");
        self.screen.line(format_args!("It lets one more device play as {me}, within {minutes}:"));
        self.screen
            .line(format_args!("  portside join {} --passcode {code}", address.as_argument()));
        if let Some(link) = self.page_link(None) {
            self.screen.line(format_args!("  {link}, and type it in place of a name"));
        }
        if self.has_ssh() {
            let (host, port) = (address.host(), address.port());
            self.screen.line(format_args!("  ssh -p {port} {me}@{host}, and type it when asked"));
        }
    }
}
