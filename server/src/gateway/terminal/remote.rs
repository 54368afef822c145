//! The state of one caller's terminal.

use std::{io, sync::Arc, time::Duration};

use parking_lot::Mutex;
use portside_console::{Display, InputLine, Output, Screen, SharedInteractive, Style};
use portside_terminal::{Editor, KeyDecoder, Limits, Size, Terminal, Typed};
use tokio::{
    sync::{Notify, mpsc},
    time::{sleep, timeout_at},
};

use super::cursorless::{Cursorless, Mode};
use crate::gateway::output_queue::OutputQueue;

/// Keys that are handled before others get a turn.
const KEYS_AT_ONCE: usize = 256;
/// A window that is being dragged is drawn no more often than this.
const REDRAW_PAUSE: Duration = Duration::from_millis(100);

pub(crate) type LineSender = mpsc::Sender<Box<InputLine>>;

/// Its lock is one visitor's own. The console's may be taken while it is held, never the reverse.
#[derive(Clone)]
pub(crate) struct RemoteTerminal {
    state: Arc<Mutex<State>>,
    pub(crate) output_queue: OutputQueue,
    /// The window or the clock has changed.
    changed: Arc<Notify>,
}

struct State {
    style: Style,
    decoder: KeyDecoder,
    console: Option<SharedInteractive>,
    device: Device,
}

enum Device {
    /// A pty, whose line is edited here.
    Edited(Box<Terminal>),
    Cursorless(Cursorless),
}

impl RemoteTerminal {
    /// With no mode, the terminal can move its cursor.
    pub(crate) fn new(mode: Option<Mode>, style: Style) -> Self {
        let device = match mode {
            None => Device::Edited(Box::new(Terminal::new(style, Editor::new(Limits::HOSTED)))),
            Some(mode) => Device::Cursorless(Cursorless::new(mode)),
        };
        let state = State { style, decoder: KeyDecoder::default(), console: None, device };
        let state = Arc::new(Mutex::new(state));
        Self { state, output_queue: OutputQueue::default(), changed: Arc::default() }
    }

    pub(crate) fn style(&self) -> Style {
        self.state.lock().style
    }

    pub(crate) fn use_colour(&self) {
        self.state.lock().style.has_colour = true;
    }

    pub(crate) fn attach(&self, console: SharedInteractive) {
        let mut state = self.state.lock();
        if let Device::Edited(terminal) = &mut state.device {
            terminal.attach(console.clone());
        }
        state.console = Some(console);
    }

    pub(crate) fn resize(&self, size: Size) {
        match &mut self.state.lock().device {
            Device::Edited(terminal) => terminal.resize(size),
            Device::Cursorless(device) => device.resize(size),
        }
        self.changed.notify_one();
    }

    /// Keeps the clock ticking, and the screen fitted to the window. Returns if the caller falls too
    /// far behind.
    pub(crate) async fn animate(&self) {
        loop {
            let next_tick = {
                let Device::Edited(terminal) = &mut self.state.lock().device else { break };
                if self.push(&terminal.refresh()).is_err() {
                    return;
                }
                terminal.next_tick()
            };
            let changed = async {
                self.changed.notified().await;
                sleep(REDRAW_PAUSE).await;
            };
            match next_tick {
                Some(tick) => _ = timeout_at(tick.into(), changed).await,
                None => changed.await,
            }
            self.output_queue.until_ready().await;
        }
        std::future::pending().await
    }

    /// Shows some lines of the gateway's own, and then `prompt`.
    pub(crate) fn tell(&self, prompt: &str, write: impl FnOnce(&mut Screen)) -> io::Result<()> {
        let mut screen = Screen::new(self.style());
        write(&mut screen);
        self.clone().show(screen.take(prompt.into()))
    }

    /// Says why a line is not passed on.
    fn refuse(&self, cause: &str) -> io::Result<()> {
        let State { device, style, .. } = &mut *self.state.lock();
        self.push(&match device {
            Device::Edited(terminal) => terminal.refuse(cause),
            Device::Cursorless(device) => device.refuse(cause, *style),
        })
    }

    fn push(&self, text: &str) -> io::Result<()> {
        if text.is_empty() { Ok(()) } else { self.output_queue.push(text.as_bytes()) }
    }

    /// Takes in what the caller typed, and passes on each line when the console is ready for it.
    /// At the end of the input, `lines` is dropped.
    pub(crate) async fn feed(
        &self,
        bytes: &[u8],
        lines: &mut Option<LineSender>,
    ) -> io::Result<()> {
        for bytes in bytes.chunks(KEYS_AT_ONCE) {
            let Some(sender) = lines else { break };
            self.output_queue.until_ready().await;
            for typed in self.press_all(bytes)? {
                self.output_queue.until_ready().await;
                let line = match typed {
                    Typed::Line(line) if line.text.contains(char::REPLACEMENT_CHARACTER) => {
                        self.refuse("that line is not in UTF-8; set your terminal to use that")?;
                        continue;
                    }
                    Typed::Line(line) => line,
                    Typed::Interrupt if self.is_in_form() => "/cancel".into(),
                    Typed::Interrupt | Typed::EndOfInput => {
                        *lines = None;
                        return Ok(());
                    }
                    Typed::TooLong => {
                        self.refuse(&Limits::HOSTED.refusal())?;
                        continue;
                    }
                };
                // Once the console has ended, the rest is read and dropped.
                for line in line.split() {
                    let _ = sender.send(Box::new(line)).await;
                }
            }
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    /// The end of the input. A pipe's last line needs no newline.
    pub(crate) async fn finish_input(&self, lines: &mut Option<LineSender>) {
        let is_unfinished = match &self.state.lock().device {
            Device::Edited(_) => false,
            Device::Cursorless(device) => device.has_unfinished_line(),
        };
        if is_unfinished {
            let _ = self.feed(b"\n", lines).await;
        }
        *lines = None;
    }

    fn is_in_form(&self) -> bool {
        self.state.lock().console.as_ref().is_some_and(|console| console.lock().is_in_form())
    }

    fn press_all(&self, bytes: &[u8]) -> io::Result<Vec<Typed>> {
        let State { decoder, console, device, .. } = &mut *self.state.lock();
        let mut keys = Vec::new();
        bytes.iter().for_each(|&byte| decoder.feed(byte, &mut keys));
        let (echo, typed) = match device {
            Device::Edited(terminal) => terminal.press(keys),
            Device::Cursorless(device) => device.press(keys, console.as_ref()),
        };
        self.push(&echo).map(|()| typed)
    }
}

impl Display for RemoteTerminal {
    fn show(&mut self, mut output: Output) -> io::Result<()> {
        let State { device, style, .. } = &mut *self.state.lock();
        output.style.has_colour = style.has_colour;
        if output.time_left.is_some() {
            self.changed.notify_one();
        }
        self.push(&match device {
            Device::Edited(terminal) => terminal.show(output),
            Device::Cursorless(device) => device.show(&output),
        })
    }
}
