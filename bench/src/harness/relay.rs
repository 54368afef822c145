//! The floor: the least that any tokio server must do for a move.
//!
//! One read and two writes, with no parsing, rules, timers, locks or storage.

use std::{io, net::Ipv4Addr, process::ExitCode, sync::Arc};

use tokio::{
    io::AsyncReadExt,
    net::{
        TcpListener, TcpSocket,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

// As long as a shot and its answers are in Portside's bincode.
pub(crate) const MOVE: [u8; 13] = frame();
const EVENT: [u8; 17] = frame();
const EVENT_AND_REPLY: [u8; 25] = frame();

const fn frame<const BYTES: usize>() -> [u8; BYTES] {
    let mut frame = [0; BYTES];
    frame[3] = BYTES as u8 - 4;
    frame
}

/// Pairs callers in the order that they come. Returns only on failure.
pub(super) async fn serve() -> io::Result<ExitCode> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let listener = socket.listen(16_384)?;
    println!("Listening on {}", listener.local_addr()?);
    loop {
        let (from_a, to_a) = accept(&listener).await?;
        let (from_b, to_b) = accept(&listener).await?;
        let sinks = Arc::new([to_a, to_b]);
        tokio::spawn(relay(from_a, sinks.clone(), 0));
        tokio::spawn(relay(from_b, sinks, 1));
    }
}

async fn accept(listener: &TcpListener) -> io::Result<(OwnedReadHalf, OwnedWriteHalf)> {
    let (stream, _) = listener.accept().await?;
    stream.set_nodelay(true)?;
    stream.writable().await?;
    Ok(stream.into_split())
}

/// A match has one move in flight, so a read is a whole move and a socket is never full.
async fn relay(
    mut source: OwnedReadHalf,
    sinks: Arc<[OwnedWriteHalf; 2]>,
    seat: usize,
) -> io::Result<()> {
    // Longer than a move: after a read that fills its buffer, tokio would try another.
    let mut buffer = [0; 64];
    while source.read(&mut buffer).await? > 0 {
        sinks[1 - seat].try_write(&EVENT)?;
        sinks[seat].try_write(&EVENT_AND_REPLY)?;
    }
    Ok(())
}
