//! A strategy's process: talking to it within limits, and ending all of it.

use std::{collections::VecDeque, fmt, io, process::Stdio, str::FromStr, time::Duration};

use portside_rules::text::printable;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::timeout,
};

use super::forfeit::{Cause, Forfeit};

/// Added to the time for the first answer.
const TIME_TO_START: Duration = Duration::from_secs(3);
const TIME_TO_EXIT: Duration = Duration::from_millis(250);
const MAX_LINE_BYTES: usize = 4096;
const REMEMBERED_LINES: usize = 8;
const REMEMBERED_CHARACTERS: usize = 200;

/// A command, split as a shell would split it.
#[derive(Debug, Clone)]
pub(crate) struct CommandLine {
    typed: String,
    program: String,
    arguments: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CommandLineError {
    #[error("the command is empty")]
    Empty,
    #[error("the command has a quote that is not closed, or ends in a backslash")]
    Unclosed,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot run {program}: {cause}{}", advice(.program, .cause))]
pub(crate) struct StartError {
    program: String,
    cause: io::Error,
}

fn advice(program: &str, cause: &io::Error) -> String {
    match cause.kind() {
        _ if std::path::Path::new(program).is_file() => {
            format!("; to run a script, name its interpreter too, as in \"python3 {program}\"")
        }
        io::ErrorKind::NotFound => "; a strategy is a command, or easy, normal or hard".into(),
        _ => String::new(),
    }
}

pub(crate) struct Process {
    child: Child,
    /// Declared before the pipes, so that nothing is left to complain of their closing.
    _group: Group,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    /// Lines are sent with the next question, so that its time limit covers them.
    unsent: String,
    time: Duration,
    has_answered: bool,
    latest: VecDeque<String>,
}

/// Kills a process, with all that it has started, when it is dropped.
struct Group(#[cfg_attr(not(unix), allow(dead_code))] Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) =
            self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            // It fails if they have all ended.
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
}

impl Process {
    pub(super) fn start(line: &CommandLine, time: Duration) -> Result<Self, StartError> {
        let mut command = Command::new(&line.program);
        command
            .args(&line.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        let mut child =
            command.spawn().map_err(|cause| StartError { program: line.program.clone(), cause })?;
        Ok(Self {
            _group: Group(child.id()),
            input: child.stdin.take(),
            output: BufReader::new(child.stdout.take().expect("its output is piped")),
            child,
            unsent: String::new(),
            time,
            has_answered: false,
            latest: VecDeque::new(),
        })
    }

    pub(super) fn tell(&mut self, line: String) {
        self.remember('>', &line);
        self.unsent += &line;
        self.unsent.push('\n');
    }

    pub(super) async fn ask<T>(
        &mut self,
        question: String,
        read: impl FnOnce(&str) -> Result<T, Cause>,
    ) -> Result<T, Forfeit> {
        self.tell(question);
        let time = if self.has_answered { self.time } else { self.time + TIME_TO_START };
        self.has_answered = true;
        let answer = match timeout(time, self.exchange()).await {
            Ok(Some(answer)) => answer,
            Ok(None) => Err(self.cause_of_silence().await),
            Err(_) => Err(Cause::Timeout(time)),
        };
        let meaning = answer.and_then(|answer| match answer.trim() {
            "" => Err(Cause::Blank),
            answer => read(answer),
        });
        meaning.map_err(|cause| Forfeit { cause, lines: self.latest.iter().cloned().collect() })
    }

    /// Gives it a moment to exit by itself.
    pub(super) async fn finish(mut self) {
        let exit = async {
            self.send().await;
            self.input = None;
            self.child.wait().await
        };
        if timeout(TIME_TO_EXIT, exit).await.is_err() {
            // Waiting for it leaves no zombie.
            let _ = self.child.kill().await;
        }
    }

    /// Nothing, if its output has ended.
    async fn exchange(&mut self) -> Option<Result<String, Cause>> {
        self.send().await;
        let mut bytes = Vec::new();
        let mut limited = (&mut self.output).take(MAX_LINE_BYTES as u64 + 1);
        limited.read_until(b'\n', &mut bytes).await.ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&bytes).into_owned();
        self.remember('<', line.trim_end());
        Some(if bytes.len() > MAX_LINE_BYTES {
            Err(Cause::Flood(MAX_LINE_BYTES))
        } else {
            Ok(line)
        })
    }

    async fn send(&mut self) {
        let lines = std::mem::take(&mut self.unsent);
        if let Some(input) = &mut self.input {
            // One that has stopped reading is judged by what it prints.
            let _ = input.write_all(lines.as_bytes()).await;
        }
    }

    async fn cause_of_silence(&mut self) -> Cause {
        match timeout(self.time, self.child.wait()).await {
            Ok(Ok(status)) => Cause::Exited(status),
            _ => Cause::Closed,
        }
    }

    fn remember(&mut self, direction: char, line: &str) {
        if self.latest.len() == REMEMBERED_LINES {
            self.latest.pop_front();
        }
        self.latest.push_back(format!("{direction} {:.REMEMBERED_CHARACTERS$}", printable(line)));
    }
}

impl CommandLine {
    /// The program and its arguments.
    pub(crate) fn words(&self) -> impl DoubleEndedIterator<Item = &String> {
        std::iter::once(&self.program).chain(&self.arguments)
    }
}

impl FromStr for CommandLine {
    type Err = CommandLineError;

    fn from_str(typed: &str) -> Result<Self, CommandLineError> {
        let mut words = shlex::split(typed).ok_or(CommandLineError::Unclosed)?.into_iter();
        let program = words.next().ok_or(CommandLineError::Empty)?;
        Ok(Self { typed: typed.trim().into(), program, arguments: words.collect() })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.typed)
    }
}
