//! Runs a console against a link: requests go out, answers and events come back.

mod arena_files;
mod autoplay;
mod npc_files;

use std::{io, sync::Arc, time::Duration};

use parking_lot::{Mutex, MutexGuard};
use portside_protocol::{Code, Refusal, Reply, Request};
use portside_server::Stopped;
use tokio::sync::mpsc;

use crate::{
    console::{Console, Job, Look, Mistake, Outcome, Step},
    files::{Access, Document, Problem, Problems, save},
    link::{Arrival, Link, LinkError, Options, PlayerFiles, Update},
};

/// Shared so that Tab can look at it while a line is being edited.
pub(crate) type SharedConsole = Arc<Mutex<Console>>;

/// Where a console's lines go.
pub(crate) trait Display {
    fn show(&mut self, lines: Vec<String>, ring: bool, prompt: String) -> io::Result<()>;
}

/// Why a session cannot go on.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Ended {
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("cannot write the output")]
    Output(#[from] io::Error),
}

/// Why a command stopped: its own mistake, or the end of the session.
enum Stop {
    Mistake(Mistake),
    Ended(Ended),
}

impl From<Ended> for Stop {
    fn from(ended: Ended) -> Self {
        Self::Ended(ended)
    }
}

impl From<Mistake> for Stop {
    fn from(mistake: Mistake) -> Self {
        Self::Mistake(mistake)
    }
}

impl From<Problems> for Stop {
    fn from(problems: Problems) -> Self {
        Mistake::new(problems.summary()).into()
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Mistake::new(problem).into()
    }
}

/// How a command went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Done,
    Refused,
    Quit,
}

pub(crate) struct Session {
    link: Link,
    console: SharedConsole,
    display: Box<dyn Display>,
    files: PlayerFiles,
    /// Whether the server runs in this process.
    is_serving: bool,
    /// How often the connection has been lost.
    pub(crate) losses: u32,
}

impl Session {
    /// Connects. `introduce` may add to the console's first lines, ahead of the room's greeting.
    pub(crate) async fn open(
        options: Options,
        look: Look,
        display: Box<dyn Display>,
        introduce: impl FnOnce(&mut Console, &Arrival),
    ) -> Result<Self, LinkError> {
        let mut link = Link::open(options);
        let arrival = match link.next().await {
            Ok(Update::Connected(arrival)) => *arrival,
            other => {
                link.close().await;
                return Err(other.err().unwrap_or(LinkError::Closed));
            }
        };
        let mut console = Console::new(look, &arrival.address, &arrival.welcome);
        if let Some(note) = &arrival.note {
            console.screen.line(format_args!("{note}, so you are {}.", arrival.welcome.you.name));
        }
        introduce(&mut console, &arrival);
        let session = Self {
            link,
            console: Arc::new(Mutex::new(console)),
            display,
            files: arrival.files.clone(),
            is_serving: arrival.is_serving,
            losses: 0,
        };
        session.recall();
        session.console().arrive(&arrival.welcome, arrival.snapshot, false);
        Ok(session)
    }

    pub(crate) fn console(&self) -> MutexGuard<'_, Console> {
        self.console.lock()
    }

    pub(crate) fn shared_console(&self) -> SharedConsole {
        self.console.clone()
    }

    /// Without a memory, the console only says that it cannot verify a game in progress.
    fn recall(&self) {
        let text = std::fs::read(self.files.path("memory")).unwrap_or_default();
        self.console().recall(serde_json::from_slice(&text).unwrap_or_default());
    }

    /// Saves what the console has learnt, and only then shows it.
    pub(crate) fn flush(&mut self) -> Result<(), Ended> {
        let mut console = self.console.lock();
        let path = self.files.path("memory");
        let saved = console
            .take_new_memory()
            .map(|memory| save(&path, &serde_json::to_vec(memory)?, Access::Private));
        if let Some(Err(error)) = saved {
            console.screen.warn(format_args!("Cannot save {}: {error}", path.display()));
        }
        let ((lines, ring), prompt) = (console.screen.take(), console.prompt());
        drop(console);
        Ok(self.display.show(lines, ring, prompt)?)
    }

    /// Takes in one update, and returns it if it is an answer. Cancelling it loses nothing.
    async fn pump(&mut self) -> Result<Option<Result<Reply, Refusal>>, Ended> {
        match self.link.next().await? {
            Update::Answer(answer) => return Ok(Some(answer)),
            Update::Uncertain => {
                return Ok(Some(Err(Code::TimedOut.because(
                    "the connection was lost, so it is uncertain whether that was done",
                ))));
            }
            Update::Event(event) => self.console().hear(event),
            Update::Lost(cause) => {
                self.losses += 1;
                self.console().lose_connection(&cause)
            }
            Update::Connected(arrival) => {
                if std::mem::replace(&mut self.files, arrival.files) != self.files {
                    self.recall();
                }
                let mut console = self.console.lock();
                if arrival.is_serving && !std::mem::replace(&mut self.is_serving, true) {
                    console.screen.hint("This terminal now runs the local server.");
                }
                console.arrive(&arrival.welcome, arrival.snapshot, true);
            }
        }
        self.flush().map(|()| None)
    }

    async fn exchange(
        &mut self,
        request: impl Into<Request>,
    ) -> Result<Result<Reply, Refusal>, Ended> {
        self.flush()?;
        self.link.send(request);
        loop {
            if let Some(answer) = self.pump().await? {
                return Ok(answer);
            }
        }
    }

    /// [`Self::exchange`] for a job, which a refusal ends.
    async fn ask(&mut self, request: impl Into<Request>) -> Result<Reply, Stop> {
        self.exchange(request).await?.map_err(|refusal| Mistake::from(refusal).into())
    }

    /// Takes in updates for as long as `is_so` holds.
    pub(crate) async fn pump_while(
        &mut self,
        is_so: impl Fn(&Console) -> bool,
    ) -> Result<(), Ended> {
        while is_so(&self.console()) {
            self.pump().await?;
        }
        Ok(())
    }

    /// Carries out a line, to its last effect.
    pub(crate) async fn execute(&mut self, line: &str) -> Result<Verdict, Ended> {
        let is_interactive = self.console().screen.look.is_interactive;
        // A script's next line waits for the line to come back. A person is told at once.
        if !is_interactive && !self.console().is_quit(line) {
            self.pump_while(|console| !console.is_online()).await?;
        }
        let outcome = self.console().read(line);
        self.follow(outcome).await
    }

    async fn follow(&mut self, mut outcome: Outcome) -> Result<Verdict, Ended> {
        let verdict = loop {
            let (is_online, is_interactive) = {
                let console = self.console();
                (console.is_online(), console.screen.look.is_interactive)
            };
            outcome = match outcome {
                Ok(Step::Done) => break Verdict::Done,
                Ok(Step::Quit) => break Verdict::Quit,
                Err(mistake) => {
                    self.console().screen.error(mistake);
                    break Verdict::Refused;
                }
                Ok(Step::Ask(request, then)) => {
                    let offline = || {
                        Err(Code::TimedOut
                            .because("not connected; still trying (to give up, type quit)"))
                    };
                    let answer = if is_online || !is_interactive {
                        self.exchange(request).await?
                    } else {
                        offline()
                    };
                    then(&mut self.console(), answer)
                }
                // At a prompt, events show as they come, and there is nothing to hold back.
                Ok(Step::Wait) if is_interactive => break Verdict::Done,
                Ok(Step::Wait) => {
                    self.pump_while(|console| console.is_waiting() || !console.is_online()).await?;
                    // The score follows the ending, and the input may stop here.
                    if self.console().view().is_some_and(|view| view.ending().is_some()) {
                        self.sync().await?;
                    }
                    break Verdict::Done;
                }
                Ok(Step::Ponder(ponder)) => {
                    self.flush()?;
                    ponder(&mut self.console().screen);
                    break Verdict::Done;
                }
                Ok(Step::Work(job)) => match self.work(job).await {
                    Ok(report) => {
                        self.console().screen.line(report);
                        Ok(Step::Done)
                    }
                    Err(Stop::Mistake(mistake)) => Err(mistake),
                    Err(Stop::Ended(ended)) => return Err(ended),
                },
            };
        };
        self.flush().map(|()| verdict)
    }

    /// Returns what to report.
    async fn work(&mut self, job: Job) -> Result<String, Stop> {
        match job {
            Job::SaveGame(path, game) => {
                write(&path, &game.to_bytes())?;
                Ok(format!("Saved the game to {}. See it with portside replay.", path.display()))
            }
            Job::LoadRoster(path) => self.load_roster(&path).await,
            Job::RunScript(path) => self.run_script(&path).await,
            Job::SaveArena(folder) => self.save_arena(&folder).await,
            Job::ImportNpcs(path) => self.import_npcs(&path).await,
            Job::ExportNpcs(path) => self.export_npcs(&path).await,
        }
    }

    fn show_notes(&self, notes: &[Problem]) {
        notes.iter().for_each(|note| self.console().screen.hint(note));
    }

    /// Carries out lines as they come, until one is `quit` or there are no more.
    pub(crate) async fn converse(
        &mut self,
        lines: &mut mpsc::Receiver<String>,
    ) -> Result<(), Ended> {
        self.flush()?;
        loop {
            // A script must see an errand's lines before its next command's; a person comes first.
            let is_free = lines.is_empty() || !self.console().screen.look.is_interactive;
            if is_free && self.run_errand().await? {
                continue;
            }
            tokio::select! {
                biased;
                line = lines.recv() => {
                    let Some(line) = line else { return Ok(()) };
                    self.catch_up().await?;
                    if self.execute(&line).await? == Verdict::Quit {
                        return Ok(());
                    }
                }
                pumped = self.pump() => drop(pumped?),
            }
        }
    }

    /// Does one thing that the console wants done. Returns whether there was any.
    pub(crate) async fn run_errand(&mut self) -> Result<bool, Ended> {
        let Some(errand) = self.console().take_errand() else { return Ok(false) };
        self.follow(Ok(errand)).await.map(|_| true)
    }

    /// Takes in what has arrived already, so that a command is read in the present.
    async fn catch_up(&mut self) -> Result<(), Ended> {
        for _ in 0..self.link.backlog() {
            self.pump().await?;
        }
        Ok(())
    }

    /// Takes in everything that the server had sent before now.
    pub(crate) async fn sync(&mut self) -> Result<(), Ended> {
        self.exchange(portside_protocol::hall::Request::Arenas).await.map(drop)
    }

    /// Hangs up without a word.
    pub(crate) async fn abandon(self) {
        self.link.close().await;
    }

    /// Hangs up. If the server was this process's, says whose games that pauses.
    pub(crate) async fn close(mut self, how_to_resume: &str) -> io::Result<()> {
        let parting = self.console().parting();
        let _ = self.flush();
        if let Step::Ask(request, _) = parting
            && self.console().is_online()
        {
            self.link.send(request);
            let answered =
                async { while matches!(self.link.next().await, Ok(Update::Event(_))) {} };
            let _ = tokio::time::timeout(Duration::from_secs(1), answered).await;
        }

        let Some(Stopped { paused, .. }) =
            self.link.close_and_stop_serving().await.filter(|stopped| !stopped.paused.is_empty())
        else {
            return Ok(());
        };
        let mut lines: Vec<_> = paused
            .iter()
            .take(10)
            .map(|[a, b]| format!("The game between {a} and {b} is paused."))
            .collect();
        lines.extend(
            (paused.len() > lines.len())
                .then(|| format!("So are {} more.", paused.len() - lines.len())),
        );
        lines.push(format!("To resume, run: {how_to_resume}"));
        self.display.show(lines, false, String::new())
    }
}

fn write(path: &std::path::Path, bytes: &[u8]) -> Result<(), Problem> {
    save(path, bytes, Access::Ordinary)
        .map_err(|error| Problem::with_file(path, format_args!("cannot write it: {error}")))
}
