//! An SSH channel, from its first request to its exit status.

use std::pin::pin;

use portside_engine::peer::Gateway;
use portside_protocol::Code;
use portside_terminal::Size;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, server::Msg};
use tokio::{sync::mpsc, time::timeout};

use super::{
    handler::Authenticated,
    request::{Environment, Pty, Request, USAGE},
};
use crate::{
    gateway::{
        output_queue::written_within,
        terminal::{
            LineSender, RemoteTerminal,
            dialogue::{self, Introduction},
        },
        visitor::{Visitor, attend},
    },
    net::PARTING_TIME,
};

const STANDARD_ERROR: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// The server is stopping: `EX_TEMPFAIL`.
    TryAgain = 75,
}

/// A channel on which a shell or a command has been asked for.
pub(super) struct Started {
    introduction: Introduction,
    environment: Environment,
    command: String,
    reader: ChannelReadHalf,
    writer: ChannelWriteHalf<Msg>,
}

impl Started {
    /// Nothing if the channel closes first.
    pub(super) async fn wait_for(caller: Authenticated) -> Option<Box<Self>> {
        let Authenticated { name, key, channel } = caller;
        let (mut reader, writer) = channel.split();
        let mut environment = Environment::default();
        let command = loop {
            match reader.wait().await? {
                ChannelMsg::RequestPty { term, col_width, row_height, .. } => {
                    environment.pty = Some(Pty {
                        is_dumb: term == "dumb",
                        size: Size::new(col_width, row_height),
                    });
                }
                ChannelMsg::SetEnv { variable_name, variable_value, .. }
                    if variable_name == "NO_COLOR" =>
                {
                    environment.wants_no_colour = !variable_value.is_empty();
                }
                ChannelMsg::RequestShell { .. } => break String::new(),
                ChannelMsg::Exec { command, .. } => break String::from_utf8_lossy(&command).into(),
                _ => {}
            }
        };
        let introduction =
            Introduction { gateway: Gateway::Ssh, name, key, code: None, starts_with_enter: false };
        Some(Box::new(Self { introduction, environment, command, reader, writer }))
    }

    pub(super) async fn run(mut self: Box<Self>, visitor: &Visitor) -> Exit {
        let exit = match Request::read(&std::mem::take(&mut self.command), &self.environment) {
            Some(request) => self.play(visitor, request).await,
            None => Exit::Usage,
        };
        let Self { environment, reader, writer, .. } = *self;
        // Nobody reads it from here on, and the session must not wait for that.
        drop(reader);
        let close = async {
            if let Exit::Usage = exit {
                let newline = if environment.pty.is_some() { "\r\n" } else { "\n" };
                writer.extended_data_bytes(STANDARD_ERROR, USAGE.replace('\n', newline)).await?;
            }
            writer.exit_status(exit as u32).await?;
            writer.eof().await?;
            writer.close().await
        };
        let _ = timeout(PARTING_TIME, close).await;
        exit
    }

    async fn play(&mut self, visitor: &Visitor, request: Request) -> Exit {
        let terminal = RemoteTerminal::new(request.mode, request.style);
        if let Some(pty) = &self.environment.pty {
            terminal.resize(pty.size);
        }
        let mut introduction = Introduction { code: request.code, ..self.introduction.clone() };
        if let (None, Some(key)) = (&introduction.name, introduction.key) {
            let holder = Box::pin(visitor.state.backend.holder_of(key, visitor.origin)).await;
            introduction.name = holder.ok().flatten();
        }
        let (sender, lines) = mpsc::channel(1);
        let play = pin!(dialogue::converse(visitor, &terminal, introduction, lines));
        let write = pin!(async {
            while let Some(bytes) = terminal.output_queue.next().await {
                let write = Box::pin(self.writer.data_bytes(bytes));
                if !written_within(visitor.config.silence_seconds, write).await {
                    return;
                }
            }
        });
        let read = pin!(async {
            tokio::select! {
                () = read(&mut self.reader, &terminal, sender) => {}
                () = terminal.animate() => {}
            }
        });
        match attend(&terminal.output_queue, play, read, write).await {
            Some(Ok(())) => Exit::Done,
            Some(Err(refusal)) if refusal.code == Code::ShuttingDown => Exit::TryAgain,
            Some(Err(_)) | None => Exit::Failed,
        }
    }
}

/// Returns when the channel closes.
async fn read(reader: &mut ChannelReadHalf, terminal: &RemoteTerminal, sender: LineSender) {
    let mut lines = Some(sender);
    while let Some(message) = reader.wait().await {
        match message {
            ChannelMsg::Data { data }
                if Box::pin(terminal.feed(&data, &mut lines)).await.is_err() =>
            {
                return;
            }
            ChannelMsg::WindowChange { col_width, row_height, .. } => {
                terminal.resize(Size::new(col_width, row_height))
            }
            ChannelMsg::Eof => Box::pin(terminal.finish_input(&mut lines)).await,
            ChannelMsg::Close => return,
            _ => {}
        }
    }
}
