//! Telnet, `nc` and MUD clients. They stay in line mode, so their own editing and echo work.

mod filter;

use std::{io, pin::pin};

use portside_console::Style;
use portside_engine::peer::Gateway;
use portside_terminal::Size;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::mpsc,
};

use self::filter::Filter;
use super::{
    output_queue::written_within,
    terminal::{
        LineSender, Mode, RemoteTerminal,
        dialogue::{self, Introduction},
    },
    visitor::{CallerStream, Visitor, attend},
};
use crate::net;

const READ_BYTES: usize = 512;

/// A caller who opened with text is sent no negotiation unasked, as it may be a program.
pub(super) fn serve(visitor: Visitor, stream: CallerStream, negotiates: bool) {
    visitor.spawn(move |visitor| visit(visitor, stream, negotiates));
}

async fn visit(visitor: Visitor, stream: CallerStream, negotiates: bool) {
    let (mut source, mut sink) = stream.into_inner();
    talk(&visitor, &mut source, &mut sink, negotiates).await;
    net::linger(source, sink).await;
}

async fn talk(
    visitor: &Visitor,
    source: &mut (impl AsyncRead + Unpin),
    sink: &mut (impl AsyncWrite + Unpin),
    negotiates: bool,
) {
    let terminal =
        RemoteTerminal::new(Some(Mode::Telnet), Style { is_interactive: true, ..Style::default() });
    let mut filter = Filter::default();
    if negotiates && terminal.output_queue.push(&filter.negotiate()).is_err() {
        return;
    }
    let (sender, lines) = mpsc::channel(1);
    let gateway = Gateway::Telnet;
    let introduction =
        Introduction { gateway, name: None, key: None, code: None, starts_with_enter: negotiates };
    let play = pin!(dialogue::converse(visitor, &terminal, introduction, lines));
    let read = pin!(async {
        // A caller who has only stopped sending is still owed the answers.
        if read(source, filter, &terminal, sender).await.is_ok() {
            std::future::pending().await
        }
    });
    let write = pin!(async {
        while let Some(bytes) = terminal.output_queue.next().await {
            let write = async {
                sink.write_all(&bytes).await?;
                sink.flush().await
            };
            if !written_within(visitor.config.silence_seconds, write).await {
                return;
            }
        }
    });
    attend(&terminal.output_queue, play, read, write).await;
}

async fn read(
    source: &mut (impl AsyncRead + Unpin),
    mut filter: Filter,
    terminal: &RemoteTerminal,
    sender: LineSender,
) -> io::Result<()> {
    let (mut lines, mut bytes) = (Some(sender), [0; READ_BYTES]);
    while let count @ 1.. = source.read(&mut bytes).await? {
        let filtered = filter.feed(&bytes[..count]);
        if let Some(columns) = filtered.columns {
            // Only a real terminal knows its size.
            terminal.use_colour();
            terminal.resize(Size::new(columns.into(), 0));
        }
        if !filtered.reply.is_empty() {
            terminal.output_queue.push(&filtered.reply)?;
        }
        if filtered.wants_sign_of_life {
            terminal.output_queue.push(b"\r\n[Portside is here]\r\n")?;
        }
        terminal.feed(&filtered.typed, &mut lines).await?;
    }
    terminal.finish_input(&mut lines).await;
    Ok(())
}
