//! An HTTP client, which keeps its connection and its cookie as a browser does. A refusal is a failure.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{
    Request,
    body::Incoming,
    client::conn::http1::{self, SendRequest},
    header::{CONTENT_TYPE, COOKIE, HOST, ORIGIN, SET_COOKIE},
    http::request::Builder,
};
use hyper_util::rt::TokioIo;

use super::{client::dial_from, patiently};

const BOUNDARY: &str = "end-of-part";

pub(crate) struct Http {
    address: SocketAddr,
    source: Option<Ipv4Addr>,
    connection: Option<SendRequest<Full<Bytes>>>,
    cookie: Option<String>,
}

/// A form with a file in it.
pub(crate) struct Upload(Bytes);

impl Upload {
    pub(crate) fn of_npcs(csv: &str) -> Self {
        let header = r#"Content-Disposition: form-data; name="file"; filename="npcs.csv""#;
        Self(format!("--{BOUNDARY}\r\n{header}\r\n\r\n{csv}\r\n--{BOUNDARY}--\r\n").into())
    }
}

async fn text(body: Incoming) -> Result<String> {
    Ok(String::from_utf8(body.collect().await?.to_bytes().into())?)
}

impl Http {
    pub(crate) fn to(address: SocketAddr) -> Self {
        Self::from_source(None, address)
    }

    pub(super) fn from_source(source: Option<Ipv4Addr>, address: SocketAddr) -> Self {
        Self { address, source, connection: None, cookie: None }
    }

    pub(crate) async fn get(&mut self, path: &str) -> Result<String> {
        text(self.send(Request::get(path), Bytes::new()).await?).await
    }

    pub(crate) async fn post_json(
        &mut self,
        path: &str,
        json: serde_json::Value,
    ) -> Result<String> {
        let head = Request::post(path).header(CONTENT_TYPE, "application/json");
        text(self.send(head, json.to_string().into()).await?).await
    }

    /// Takes the cookie that an upload needs.
    pub(crate) async fn claim_name(&mut self, name: &str) -> Result<()> {
        self.post_json("/api/names", serde_json::json!({ "name": name })).await.map(drop)
    }

    /// The answer is read, and not kept.
    pub(crate) async fn upload(&mut self, Upload(form): &Upload) -> Result<()> {
        let head = Request::post("/api/uploads/npcs")
            .header(CONTENT_TYPE, format!("multipart/form-data; boundary={BOUNDARY}"))
            .header(ORIGIN, format!("http://{}", self.address));
        let mut answer = self.send(head, form.clone()).await?;
        while answer.frame().await.transpose()?.is_some() {}
        Ok(())
    }

    async fn send(&mut self, mut head: Builder, body: Bytes) -> Result<Incoming> {
        if let Some(cookie) = &self.cookie {
            head = head.header(COOKIE, cookie);
        }
        let request = head.header(HOST, self.address.to_string()).body(Full::new(body))?;
        patiently(async {
            let mut connection = self.connect().await?;
            let (head, body) = connection.send_request(request).await?.into_parts();
            if let Some(cookie) = head.headers.get(SET_COOKIE) {
                self.cookie = cookie.to_str()?.split(';').next().map(Into::into);
            }
            self.connection = Some(connection);
            ensure!(
                head.status.is_success(),
                "the server answered {}: {}",
                head.status,
                text(body).await?.trim()
            );
            Ok(body)
        })
        .await
    }

    /// The last connection, unless the server has closed it.
    async fn connect(&mut self) -> Result<SendRequest<Full<Bytes>>> {
        if let Some(mut kept) = self.connection.take()
            && kept.ready().await.is_ok()
        {
            return Ok(kept);
        }
        let stream = TokioIo::new(dial_from(self.source, self.address).await?);
        let (connection, exchanges) = http1::handshake(stream).await?;
        tokio::spawn(exchanges);
        Ok(connection)
    }
}
