//! The loop that drives a console: requests go out, and answers and events come back.

mod arena_files;
mod awaited;
mod npc_files;
#[cfg(test)]
mod tests;
mod traits;

use std::{io, path::Path, pin::Pin, sync::Arc, time::Duration};

use parking_lot::{Mutex, MutexGuard};
use portside_protocol::{Code, Refusal, Reply, Request, hall::InviteCode};
use portside_rules::battleships::{Level, Square};
use tokio::sync::mpsc;

use self::awaited::{Awaited, has_more_coming};
pub use self::traits::{
    Arrival, Display, Files, MemoryKey, Notes, OrderCheck, ServerLink, Update, Workspace,
};
use crate::{
    command_table,
    console::Console,
    context::{CommandError, FileTask, Finish, Outcome, Step},
    hosting::{self, PasscodeOrder},
    input::line::InputLine,
    interactive::Interactive,
    screen::Style,
};

/// How long the last request gets, before the link is closed.
const PARTING_TIME: Duration = Duration::from_secs(1);

/// Shared so that a terminal can look at it while a line is being edited. It is never locked across a
/// wait.
pub type SharedConsole = Arc<Mutex<Console>>;

/// Why a session cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Ended {
    /// The link's own error.
    #[error(transparent)]
    Link(Box<dyn std::error::Error + Send + Sync>),
    #[error("cannot write the output")]
    Output(#[from] io::Error),
}

/// Why a command stopped: its own error, or the end of the session.
enum Stop {
    Refused(CommandError),
    Ended(Ended),
}

impl From<Ended> for Stop {
    fn from(ended: Ended) -> Self {
        Self::Ended(ended)
    }
}

impl From<CommandError> for Stop {
    fn from(error: CommandError) -> Self {
        Self::Refused(error)
    }
}

/// Whose wish a request is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Asker {
    Player,
    /// A background step.
    Console,
}

/// How a command went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Done,
    Refused,
    Quit,
}

/// A console, with the link, display and workspace that it runs on.
pub struct Session<L, W> {
    link: L,
    display: Box<dyn Display>,
    workspace: W,
    console: SharedConsole,
    memory: MemoryKey,
    /// Whether the player has been told that the server runs in this process.
    is_serving: bool,
    losses: u32,
    /// How many of the next answers nobody waits for any more.
    abandoned: u32,
    /// Whether the link has ended for good, as it does for a player who is banned.
    has_link_ended: bool,
}

impl<L: ServerLink, W: Workspace> Session<L, W> {
    /// Starts on a link that has just connected. `introduce` may add to the console's first
    /// lines, ahead of the room's greeting.
    pub fn new(
        link: L,
        display: Box<dyn Display>,
        workspace: W,
        style: Style,
        arrival: Arrival,
        introduce: impl FnOnce(&mut Console),
    ) -> Self {
        let Arrival { address, welcome, snapshot, note, is_serving, memory, .. } = arrival;
        let mut console = Console::new(style, &address, &welcome);
        if let Some(note) = note {
            console.cx.screen.line(format_args!("{note}, so you are {}.", welcome.you.name));
        }
        console.cx.is_hosted = workspace.files().is_err();
        introduce(&mut console);
        console.recall(workspace.recall(&memory));
        console.arrive(&welcome, snapshot);
        let console = Arc::new(Mutex::new(console));
        Self {
            link,
            display,
            workspace,
            console,
            memory,
            is_serving,
            losses: 0,
            abandoned: 0,
            has_link_ended: false,
        }
    }

    pub fn console(&self) -> MutexGuard<'_, Console> {
        self.console.lock()
    }

    pub fn shared_console(&self) -> SharedConsole {
        self.console.clone()
    }

    /// How often the connection has been lost.
    pub fn losses(&self) -> u32 {
        self.losses
    }

    /// Saves what the console has learnt, and only then shows it.
    pub fn flush(&mut self) -> Result<(), Ended> {
        let mut console = self.console.lock();
        if let Some(memory) = console.take_new_memory()
            && let Err(error) = self.workspace.remember(&self.memory, &memory)
        {
            console
                .cx
                .screen
                .warn(format_args!("Cannot save {}: {error}", self.memory.0.display()));
        }
        let prompt = console.prompt();
        let mut output = console.cx.screen.take(prompt);

        output.time_left = console.cx.time_left();
        drop(console);

        Ok(self.display.show(output)?)
    }

    /// Takes in one update, and returns it if it is an answer. Cancelling it loses nothing.
    async fn pump(&mut self) -> Result<Option<Result<Reply, Refusal>>, Ended> {
        let update = self.link.next().await;
        self.has_link_ended = update.is_err();
        let update = update.map_err(|error| Ended::Link(error.into()))?;
        if let Update::Answer(_) = update {
            self.console().cx.has_had_answer = true;
        }
        match update {
            Update::Answer(_) | Update::Uncertain if self.abandoned > 0 => self.abandoned -= 1,
            Update::Answer(answer) => return Ok(Some(answer)),
            Update::Uncertain => return Ok(Some(Err(uncertain()))),
            Update::Event(event) => self.console().hear(event),
            Update::Lost(cause) => {
                self.losses += 1;
                let cx = &mut self.console().cx;
                cx.is_online = false;
                cx.screen.warn(format!("Connection lost: {cause}. Trying again…"));
            }
            Update::Connected(arrival) => self.reconnect(*arrival),
            Update::Tunnel(news) => self.console().hear_of_tunnel(news),
        }
        self.flush()?;
        Ok(None)
    }

    fn reconnect(&mut self, arrival: Arrival) {
        let mut console = self.console.lock();
        if arrival.memory != self.memory {
            self.memory = arrival.memory;
            console.recall(self.workspace.recall(&self.memory));
        }
        if arrival.is_other_server {
            console.cx.screen.warn(if arrival.is_serving { "This is another server: the one you were on has stopped, and this terminal now runs its own." } else { "This is another server than the one you were on." });
            console.cx.screen.line("Your games are kept on the other one. To go on with them, quit, and come back once it runs again.");
            console.forget_server();
        } else {
            if arrival.is_serving && !self.is_serving {
                console.cx.screen.hint("This terminal now runs the local server.");
            }
            console.cx.screen.good("Reconnected.");
        }
        self.is_serving |= arrival.is_serving;
        console.arrive(&arrival.welcome, arrival.snapshot);
    }

    async fn exchange(&mut self, request: Request) -> Result<Result<Reply, Refusal>, Ended> {
        self.exchange_for(Asker::Player, request).await
    }

    /// Sends a request, and takes in updates until its answer. Only a script's own request waits
    /// for a lost link to come back: a person could not even quit meanwhile.
    async fn exchange_for(
        &mut self,
        asker: Asker,
        request: Request,
    ) -> Result<Result<Reply, Refusal>, Ended> {
        let waits_for_link = asker == Asker::Player && !self.is_interactive();
        if !waits_for_link && !self.console().is_online() {
            let cause = "not connected; still trying (to give up, type quit)";
            return Ok(Err(Code::TimedOut.because(cause)));
        }
        self.flush()?;
        self.link.send(request);
        while waits_for_link || self.console().is_online() {
            if let Some(answer) = self.pump().await? {
                return Ok(answer);
            }
        }
        self.abandoned += 1;
        Ok(Err(uncertain()))
    }

    /// [`Self::exchange`] for a file task, which a refusal ends.
    async fn ask(&mut self, request: impl Into<Request>) -> Result<Reply, Stop> {
        Ok(self.exchange(request.into()).await?.map_err(CommandError::from)?)
    }

    /// Takes in updates for as long as `holds` is true.
    pub async fn pump_while(&mut self, holds: impl Fn(&Console) -> bool) -> Result<(), Ended> {
        while holds(&self.console()) {
            self.pump().await?;
        }
        Ok(())
    }

    fn is_quit(&self, line: &str) -> bool {
        let console = self.console();
        !console.is_in_form()
            && command_table::find(line.trim(), console.cx.scope)
                .is_ok_and(|command| command.name() == "quit")
    }

    fn is_interactive(&self) -> bool {
        self.console().cx.screen.style.is_interactive
    }

    /// Carries out a line, to its last effect.
    pub async fn execute(&mut self, line: &str) -> Result<Verdict, Ended> {
        // A script's next line waits for the link to come back. A person is told at once.
        if !self.is_interactive() && !self.is_quit(line) {
            self.pump_while(|console| !console.is_online()).await?;
        }
        let outcome = self.console().read(line);
        self.follow(outcome, Asker::Player).await
    }

    /// Joins the match that the player came for. It is refused only if there is no point in
    /// going on: a person can try another code from the hall, but a script cannot.
    pub async fn join_on_arrival(&mut self, code: &InviteCode) -> Result<Verdict, Ended> {
        // The same line typed again to come back finds the code spent, and the game waiting.
        if self.console().is_playing() {
            return Ok(Verdict::Done);
        }
        let verdict = self.execute(&format!("join {code}")).await?;
        Ok(if self.is_interactive() { Verdict::Done } else { verdict })
    }

    async fn follow(&mut self, mut outcome: Outcome, asker: Asker) -> Result<Verdict, Ended> {
        let verdict = loop {
            outcome = match outcome {
                Ok(Step::Done) => break Verdict::Done,
                Ok(Step::Quit) => break Verdict::Quit,
                Err(error) => {
                    self.console().cx.screen.error(error.with_example(command_table::example));
                    break Verdict::Refused;
                }
                Ok(Step::Ask(request, then)) => {
                    let answer = self.exchange_for(asker, request).await?;
                    then(&mut self.console().cx, answer)
                }
                Ok(Step::SaveLayout(layout)) => {
                    self.workspace.save_layout(layout).map(|()| Step::Done).map_err(|error| {
                        CommandError::new(format_args!("cannot remember the layout: {error}"))
                    })
                }
                Ok(Step::Wait) => self.wait().await?,
                own @ Ok(Step::With(..) | Step::Help(_)) => self.console().resolve(own),
                Ok(Step::Compute(work)) => self.compute(work).await?,
                Ok(Step::PasscodeFor { name, is_reset }) => {
                    let granted = self.link.passcode_for(PasscodeOrder { name, is_reset }).await;
                    granted.map(|(name, code)| {
                        hosting::show_passcode(&mut self.console().cx, name, code);
                        Step::Done
                    })
                }
                Ok(Step::File(task, path)) => match self.do_file_task(task, &path).await {
                    Ok(report) => {
                        self.console().cx.screen.line(report);
                        break Verdict::Done;
                    }
                    Err(Stop::Refused(error)) => Err(error),
                    Err(Stop::Ended(ended)) => return Err(ended),
                },
            };
        };
        self.flush()?;
        Ok(verdict)
    }

    async fn wait(&mut self) -> Result<Outcome, Ended> {
        let awaited = match Awaited::of(&self.console()) {
            Ok(awaited) => awaited,
            Err(error) => return Ok(Err(error)),
        };
        // At a prompt, events show as they come, and there is nothing to hold back.
        while let Some(awaited) = awaited.filter(|_| !self.is_interactive()) {
            self.pump_while(|console| awaited.is_awaited(console) || !console.is_online()).await?;
            if !has_more_coming(&self.console()) {
                break;
            }
            self.sync().await?;
            if !awaited.is_awaited(&self.console()) {
                break;
            }
        }
        Ok(Ok(Step::Done))
    }

    async fn compute(
        &mut self,
        work: Box<dyn FnOnce() -> Finish + Send>,
    ) -> Result<Outcome, Ended> {
        self.flush()?;
        // Boxed, or the compiler cannot see that this future is `Send`.
        let computed: Pin<Box<dyn Future<Output = _> + Send>> =
            Box::pin(self.workspace.compute(work));
        Ok(computed.await.and_then(|finish| finish(&mut self.console().cx)))
    }

    /// Returns what to report.
    async fn do_file_task(&mut self, task: FileTask, typed: &Path) -> Result<String, Stop> {
        let path = self.workspace.files()?.locate(typed);
        match task {
            FileTask::SaveGame(game) => {
                self.show_notes(&self.workspace.files()?.write_game(&path, &game)?);
                let ([one, other], path) = (&game.record().players, path.display());
                Ok(format!("Saved the game to {path}. See {one} v {other} with portside replay."))
            }
            FileTask::SaveResults { tournament, force } => {
                self.show_notes(&self.workspace.files()?.write_results(
                    &path,
                    &tournament,
                    force,
                )?);
                Ok(format!("Saved the standings and every pairing to {}.", path.display()))
            }
            FileTask::LoadRoster => arena_files::load_roster(self, &path).await,
            FileTask::RunScript => arena_files::run_script(self, &path).await,
            FileTask::SaveArena => arena_files::save_arena(self, &path).await,
            FileTask::ImportNpcs => npc_files::import_npcs(self, &path).await,
            FileTask::UpdateNpcs { force } => npc_files::update_npcs(self, &path, force).await,
            FileTask::ExportNpcs => npc_files::export_npcs(self, &path).await,
        }
    }

    fn files(&self) -> Result<&dyn Files, CommandError> {
        self.workspace.files()
    }

    fn show_notes(&self, notes: &Notes) {
        for note in notes {
            self.console().cx.screen.hint(note);
        }
    }

    /// Carries out lines as they come, until one is `quit` or there are no more. They are boxed because
    /// a channel sets aside room for 32, for each of a server's hosted players.
    pub async fn converse(
        &mut self,
        lines: &mut mpsc::Receiver<Box<InputLine>>,
    ) -> Result<(), Ended> {
        self.flush()?;
        loop {
            // A script must see a background step's lines before its next command's. A person
            // comes first.
            let is_free = lines.is_empty() || !self.is_interactive();
            if is_free && self.run_background_step().await? {
                continue;
            }
            let line = tokio::select! {
                biased;
                line = lines.recv() => line,
                pumped = self.pump() => {
                    drop(pumped?);
                    continue;
                }
            };
            let Some(InputLine { text, start }) = line.map(|line| *line) else { return Ok(()) };
            self.catch_up().await?;
            self.console().note_entry(start);
            // Boxed, so that a console which is only waiting keeps no room for it.
            if Box::pin(self.execute(&text)).await? == Verdict::Quit {
                return Ok(());
            }
        }
    }

    /// Does one thing that the console wants done for its own sake. Returns whether there was any.
    pub async fn run_background_step(&mut self) -> Result<bool, Ended> {
        let Some(step) = self.console().take_background_step() else { return Ok(false) };
        Box::pin(self.follow(Ok(step), Asker::Console)).await?;
        Ok(true)
    }

    /// Takes in what has arrived already, so that a command is read in the present.
    async fn catch_up(&mut self) -> Result<(), Ended> {
        for _ in 0..self.link.backlog() {
            self.pump().await?;
        }
        Ok(())
    }

    /// Takes in everything that the server had sent before now.
    pub async fn sync(&mut self) -> Result<(), Ended> {
        self.exchange(Request::Sync).await.map(drop)
    }

    /// The lines that a bot would type now, if the game is waiting for it.
    pub fn bot_lines(&self, level: Level) -> Vec<String> {
        let console = self.console();
        let Some(view) = console.view() else { return Vec::new() };
        match view.must_fire() {
            Some(due) => {
                let squares = level.aim(&view.chart(due.side), due.shots.into(), &mut rand::rng());
                vec![format!(
                    "fire {}",
                    squares.iter().map(Square::to_string).collect::<Vec<_>>().join(" ")
                )]
            }
            None if view.must_place() => vec!["random".into(), "ready".into()],
            None => Vec::new(),
        }
    }

    /// Says the last words, and gives back the link to be closed, and the display.
    pub async fn finish(mut self) -> (L, Box<dyn Display>) {
        let parting = if self.has_link_ended { Vec::new() } else { self.console().parting() };
        // The display may be what has failed.
        let _ = self.flush();
        for request in parting {
            self.link.send(request);
            let answered = async { while let Ok(Update::Event(_)) = self.link.next().await {} };
            let _ = tokio::time::timeout(PARTING_TIME, answered).await;
        }
        (self.link, self.display)
    }
}

fn uncertain() -> Refusal {
    Code::TimedOut.because("the connection was lost, so it is uncertain whether that was done")
}
