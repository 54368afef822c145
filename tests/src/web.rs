//! A caller of the web gateway: what the app does, without a browser.

use std::net::SocketAddr;

use futures::{SinkExt, StreamExt, future::join};
use portside_protocol::Encoding;
use portside_rules::Bytes32;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, duplex, split},
    net::TcpStream,
};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use crate::{Wire, process::in_time};

/// It sends its headers with every request, and keeps the cookies that it is given.
#[derive(Clone)]
pub struct Browser {
    pub address: SocketAddr,
    pub headers: Vec<(&'static str, String)>,
    pub cookies: Vec<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Answer {
    pub fn json(&self) -> Value {
        self.body.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }
}

impl Browser {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            headers: vec![("host", address.to_string()), ("origin", format!("http://{address}"))],
            cookies: Vec::new(),
        }
    }

    /// One that holds `name`, by a secret that is made from it.
    pub async fn named(address: SocketAddr, name: &str) -> Self {
        let mut browser = Self::new(address);
        assert_eq!(browser.claim("name", name, name).await, name);
        browser
    }

    /// With one header in place of any of that name or, if it is empty, without it.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.retain(|&(own, _)| own != name);
        self.headers.extend((!value.is_empty()).then(|| (name, value.into())));
        self
    }

    fn all_headers(&self) -> impl Iterator<Item = (&'static str, String)> {
        let cookies = (!self.cookies.is_empty()).then(|| ("cookie", self.cookies.join("; ")));
        self.headers.iter().cloned().chain(cookies)
    }

    pub async fn send(&mut self, method: &str, path: &str, kind: &str, body: &[u8]) -> Answer {
        let headers: String =
            self.all_headers().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let length = body.len();
        let head = format!(
            "{method} {path} HTTP/1.1\r\nConnection: close\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n{headers}\r\n"
        );
        let (mut stream, mut answer) =
            (TcpStream::connect(self.address).await.unwrap(), String::new());
        let ((mut reader, mut writer), request) =
            (stream.split(), [head.as_bytes(), body].concat());
        // A refusal may come before all of the body has been taken.
        let _ = in_time(async {
            tokio::join!(writer.write_all(&request), reader.read_to_string(&mut answer))
        })
        .await;
        let (head, body) = answer.split_once("\r\n\r\n").expect(&answer);
        for set in head.lines().filter_map(|line| line.strip_prefix("set-cookie: ")) {
            let cookie = set.split(';').next().unwrap();
            self.cookies.retain(|own| own.split('=').next() != cookie.split('=').next());
            self.cookies.extend((!cookie.ends_with('=')).then(|| cookie.into()));
        }
        Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub async fn get(&mut self, path: &str) -> Answer {
        self.send("GET", path, "text/plain", &[]).await
    }

    pub async fn post(&mut self, path: &str, body: Value) -> Answer {
        self.send("POST", path, "application/json", body.to_string().as_bytes()).await
    }

    /// Sends a `name` or a `passcode` from a device. Returns the name, or the refusal.
    pub async fn claim(&mut self, kind: &str, text: &str, device: &str) -> Value {
        self.post("/api/names", json!({kind: text, "secret": Bytes32::sha256(device)})).await.json()
    }

    /// Returns the HTTP status if it is refused.
    pub async fn open_socket(&self) -> Result<Socket, u16> {
        let mut request = format!("ws://{}/socket", self.address).into_client_request().unwrap();
        for (name, value) in self.all_headers() {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        match client_async(request, TcpStream::connect(self.address).await.unwrap()).await {
            Ok((socket, _)) => Ok(Socket(socket)),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// A WebSocket for a typed [`Client`](crate::Client): a task turns each line into a message, and back.
    pub async fn wire(&self) -> Wire {
        let (near, far) = duplex(1 << 20);
        let (mut sink, mut messages) = self.open_socket().await.unwrap().0.split();
        let (reader, mut writer) = split(far);
        let up = async move {
            let mut lines = BufReader::new(reader).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                // What has come already is still to be read.
                let _ = sink.send(Message::text(line)).await;
            }
        };
        let down = async move {
            while let Some(Ok(Message::Text(text))) = messages.next().await {
                if writer.write_all(format!("{}\n", text.trim_end()).as_bytes()).await.is_err() {
                    break;
                }
            }
            let _ = writer.shutdown().await;
        };
        tokio::spawn(join(up, down));
        Wire::over(near, Encoding::Json)
    }

    /// Says hello with no secret. Returns the first answer.
    pub async fn say_hello(&self, name: &str) -> (Socket, Value) {
        let mut socket = self.open_socket().await.unwrap();
        socket.send(json!({"version": 2, "name": name, "take_over": true})).await;
        let answer = socket.next().await;
        (socket, answer)
    }

    pub async fn enter(&self, name: &str) -> Socket {
        let (socket, answer) = self.say_hello(name).await;
        assert_eq!(answer["welcome"]["you"]["name"], name, "{answer}");
        socket
    }
}

pub struct Socket(pub WebSocketStream<TcpStream>);

impl Socket {
    pub async fn enter(address: SocketAddr, name: &str) -> Self {
        Browser::named(address, name).await.enter(name).await
    }

    pub async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// It fails unless the frame holds exactly one message.
    pub async fn next(&mut self) -> Value {
        in_time(self.0.next()).await.unwrap().unwrap().to_text().unwrap().parse().unwrap()
    }

    /// What is at this JSON pointer, in the next message that has it.
    pub async fn expect(&mut self, pointer: &str) -> Value {
        loop {
            let message = self.next().await;
            if let Some(found) = message.pointer(pointer) {
                return found.clone();
            }
            assert!(message.get("goodbye").is_none(), "{message} came before {pointer}");
        }
    }

    /// Returns the reply or the refusal, and passes over any events.
    pub async fn ask(&mut self, request: Value) -> Value {
        self.send(json!({"id": 1, "request": request})).await;
        loop {
            let message = self.next().await;
            if let Some(answer) =
                message.pointer("/reply/reply").or(message.pointer("/refused/refusal"))
            {
                return answer.clone();
            }
        }
    }

    pub async fn must(&mut self, requests: impl IntoIterator<Item = Value>) {
        for request in requests {
            assert_eq!(self.ask(request.clone()).await, "done", "{request}");
        }
    }
}
