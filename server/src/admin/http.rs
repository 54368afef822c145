//! `/metrics` and `/healthz`.

use std::{convert::Infallible, sync::Arc, time::Duration};

use http_body_util::Full;
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{ACCEPT, CONTENT_TYPE, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::JoinSet};

use super::{metrics::in_older_format, state::Admin};
use crate::net::next_caller;

const MAX_CALLERS: usize = 8;
const TIME_EACH: Duration = Duration::from_secs(5);

pub(crate) async fn serve_http(listener: TcpListener, admin: Arc<Admin>) {
    let mut callers = JoinSet::new();
    loop {
        while callers.len() >= MAX_CALLERS {
            callers.join_next().await;
        }
        let (stream, _) = next_caller(&listener).await;
        let admin = admin.clone();
        let service = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(respond(&admin, &request)))
        });
        let exchange = http1::Builder::new()
            .keep_alive(false)
            .half_close(true)
            .serve_connection(TokioIo::new(stream), service);
        callers.spawn(tokio::time::timeout(TIME_EACH, exchange));
    }
}

fn respond(admin: &Admin, request: &Request<Incoming>) -> Response<Full<Bytes>> {
    const PLAIN: &str = "text/plain; charset=utf-8";
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    const OLDER_METRICS: &str = "text/plain; version=0.0.4; charset=utf-8";
    let accepted = request.headers().get(ACCEPT).and_then(|kinds| kinds.to_str().ok());
    let wants_open_metrics = accepted.is_some_and(|kinds| kinds.contains("openmetrics"));
    let (status, kind, body) = match (request.uri().path(), admin.listener.backend.health()) {
        ("/metrics", _) if wants_open_metrics => (StatusCode::OK, OPEN_METRICS, admin.metrics()),
        ("/metrics", _) => (StatusCode::OK, OLDER_METRICS, in_older_format(&admin.metrics())),
        ("/healthz", Ok(())) => (StatusCode::OK, PLAIN, "ok\n".into()),
        ("/healthz", Err(refusal)) => {
            (StatusCode::SERVICE_UNAVAILABLE, PLAIN, format!("{refusal}\n"))
        }
        _ => (StatusCode::NOT_FOUND, PLAIN, "try /metrics or /healthz\n".into()),
    };
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
