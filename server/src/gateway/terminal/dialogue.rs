//! All that a terminal gateway says for itself: asking for a name before the console, and the
//! way back after it.

use portside_console::{InputLine, Screen, figure::Block};
use portside_engine::peer::Gateway;
use portside_protocol::{Address, Code, Passcode, Refusal, hall::InviteCode};
use portside_rules::text::PlayerName;
use tokio::{sync::mpsc, time::timeout_at};

use super::remote::RemoteTerminal;
use crate::{
    gateway::{
        link::Connected,
        opening::is_request_line,
        visitor::{Answer, ConsoleIo, Entry, Visitor},
    },
    store::Credential,
};

const MAX_ANSWERS: usize = 10;
const NAME_PROMPT: &str = "name";

/// What is known of a visitor before they are asked anything.
#[derive(Clone)]
pub(crate) struct Introduction {
    pub(crate) gateway: Gateway,
    pub(crate) name: Option<PlayerName>,
    /// An SSH key whose signature has been verified.
    pub(crate) key: Option<Credential>,
    pub(crate) code: Option<InviteCode>,
    /// Whether the first line is only the Enter that began the call.
    pub(crate) starts_with_enter: bool,
}

/// Takes a visitor from the first question to the last words. An error says why they had to go.
pub(crate) async fn converse(
    visitor: &Visitor,
    terminal: &RemoteTerminal,
    introduction: Introduction,
    mut lines: mpsc::Receiver<Box<InputLine>>,
) -> Result<(), Refusal> {
    // For a device that can keep nothing, this stands in for a key.
    let passcode = Passcode::random(&mut rand::rng());
    let device = introduction.key.unwrap_or_else(|| Credential::passcode(&passcode));
    let asking = Box::pin(ask_name(visitor, terminal, &introduction, device, &mut lines));
    let stopping = Err(crate::runtime::stopping());
    let entered = visitor.state.stopping.run_until_cancelled(asking).await.unwrap_or(stopping);
    let (connected, credential) = match entered {
        Ok(Some(entered)) => entered,
        Ok(None) => return terminal.tell("", |_| {}).or(Ok(())),
        Err(refusal) => {
            let _ = terminal.tell("", |screen| screen.error(&refusal));
            return Err(refusal);
        }
    };

    let name = connected.welcome.you.name.clone();
    let has_new_passcode = credential == Credential::passcode(&passcode);
    let tell_passcode = |screen: &mut Screen| {
        if has_new_passcode {
            screen.add(Block::Passcode(passcode.clone()));
            screen.line(format_args!("Keep it, and type it next time to play as {name} again."));
        }
    };
    let display = Box::new(terminal.clone());
    let io = ConsoleIo {
        display,
        style: terminal.style(),
        lines: &mut lines,
        attach: &|console| terminal.attach(console),
    };
    let outcome = visitor
        .play(connected, io, introduction.code, |console| {
            tell_passcode(console.screen());
            if has_new_passcode {
                console.keep_in_sight(passcode.clone());
            }
        })
        .await;
    // A caller who is too far behind gets no last words.
    let _ = terminal.tell("", |screen| {
        if let Err(refusal) = &outcome {
            screen.warn(format_args!("Disconnected: {refusal}."));
            if refusal.code == Code::ShuttingDown {
                let line = way_back(introduction.gateway, &visitor.reached, &name);
                screen.line(format_args!("To come back, run: {line}"));
            }
        }
        tell_passcode(screen);
    });
    outcome
}

/// Nothing if the visitor leaves first.
async fn ask_name(
    visitor: &Visitor,
    terminal: &RemoteTerminal,
    introduction: &Introduction,
    device: Credential,
    lines: &mut mpsc::Receiver<Box<InputLine>>,
) -> Result<Option<(Box<Connected>, Credential)>, Refusal> {
    let tell = |write: &dyn Fn(&mut Screen)| {
        terminal.tell(NAME_PROMPT, write).map_err(|error| Code::Limit.because(error))
    };
    let mut known = introduction.name.clone().map(Answer::Name);
    if known.is_none() {
        tell(&|screen| {
            screen.heading("Welcome to Portside.");
            screen.line("What is your name? If you have a passcode, type that instead.");
        })?;
    }
    for asked in 0..MAX_ANSWERS {
        let answer = match known.take() {
            Some(answer) => Ok(answer),
            None => match next_answer(visitor, lines).await? {
                None if terminal.style().is_interactive => return Ok(None),
                None => {
                    return Err(
                        Code::NameTaken.because("the input ended before a name was settled")
                    );
                }
                Some(line) if line.is_empty() && asked == 0 && introduction.starts_with_enter => {
                    continue;
                }
                Some(line) => Answer::read(&line),
            },
        };
        let wanted = if let Ok(Answer::Name(name)) = &answer { Some(name.clone()) } else { None };
        let refusal = match answer {
            Err(refusal) => refusal,
            Ok(answer) => {
                let entry = Entry { answer, device, instance: 0, take_over: true };
                match visitor.enter(introduction.gateway, entry).await {
                    Ok(entered) => return Ok(Some(entered)),
                    Err(refusal) => refusal,
                }
            }
        };
        match (refusal.code, wanted) {
            (Code::NameTaken, Some(name)) => tell(&|screen| {
                screen.line(format_args!(
                    "The name {name} is taken. Type its passcode, or another name."
                ));
            })?,
            (Code::Limit, Some(_))
                if visitor.config.is_private() && terminal.style().is_interactive =>
            {
                tell(&|screen| {
                    screen.line("This server is private. Type your name here, or a passcode from its operator.")
                })?
            }
            // A script's next lines are commands, and one of them would become a name.
            (Code::Illegal | Code::NotFound, _) if terminal.style().is_interactive => {
                tell(&|screen| {
                    screen.error(&refusal);
                    screen.line("Type a name, or a passcode.");
                })?
            }
            _ => return Err(refusal),
        }
    }
    Err(Code::Limit.because(format_args!("the limit is {MAX_ANSWERS} tries at a name")))
}

async fn next_answer(
    visitor: &Visitor,
    lines: &mut mpsc::Receiver<Box<InputLine>>,
) -> Result<Option<String>, Refusal> {
    let line = timeout_at(visitor.deadline, lines.recv()).await;
    let Some(line) = line.map_err(|_| visitor.late("no name came"))? else { return Ok(None) };
    let line = line.text;
    if is_request_line(line.as_bytes()) {
        return Err(Code::Malformed.because("an HTTP request must be the first thing sent"));
    }
    let line = line.trim().trim_start_matches('\u{feff}');
    let is_leaving = ["quit", "exit"].iter().any(|word| word.eq_ignore_ascii_case(line));
    Ok((!is_leaving).then(|| line.into()))
}

fn way_back(gateway: Gateway, server: &Address, name: &PlayerName) -> String {
    let (host, port) = (server.host(), server.port());
    if gateway == Gateway::Ssh {
        format!("ssh -p {port} {name}@{host}")
    } else {
        format!("telnet {host} {port}")
    }
}
