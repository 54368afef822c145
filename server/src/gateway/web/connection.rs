//! One HTTP connection: finding out who is calling, and passing each request to its route.

use std::{convert::Infallible, net::IpAddr};

use axum::{
    Router,
    body::Body,
    response::{IntoResponse, Response},
};
use hyper::{
    Request,
    body::Incoming,
    header::{self, HeaderValue},
    http::request::Parts,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use portside_engine::{
    common::origin::Tenant,
    peer::{Gateway, Security},
};
use portside_protocol::{Code, Refusal, websocket::SOCKET_PATH};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout_at},
};
use tungstenite::handshake::server::create_response_with_body;

use super::{
    admission, caller,
    cookies::{Jar, SavedName},
    failure::{self, Failure},
    redirect, socket,
    visit::Visit,
};
use crate::{
    gateway::visitor::{CallerStream, Visitor},
    net::{self, Port},
};

const MAX_HEAD_BYTES: usize = 32 * 1024;

struct Exchange<'a> {
    routes: &'a Router,
    tag: &'a str,
    visitor: Visitor,
    /// Who opened the connection, which may be passing others on.
    peer: IpAddr,
    /// No request is taken after this, so that each has time to finish.
    last_request: Instant,
    /// False behind an HTTP proxy, which would use the connection for another caller.
    may_be_reused: bool,
    /// With the names in its cookies, once a request has become a WebSocket.
    upgrade: Option<Vec<SavedName>>,
}

pub(super) async fn serve(routes: &Router, tag: &str, visitor: Visitor, stream: CallerStream) {
    let (idle, deadline, node) =
        (visitor.config.hello_time(), visitor.deadline, visitor.node().clone());
    let tenant = Tenant::of(visitor.origin.digest().filter(|_| !visitor.is_proxy()), None);
    let exchange = Mutex::new(Exchange {
        routes,
        tag,
        peer: visitor.caller,
        may_be_reused: !visitor.is_proxy(),
        visitor,
        last_request: Instant::now() + idle,

        upgrade: None,
    });
    let service = service_fn(|request| {
        let exchange = &exchange;
        Box::pin(async move { Ok::<_, Infallible>(exchange.lock().await.answer(request).await) })
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(idle)
        .max_buf_size(MAX_HEAD_BYTES)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service)
        .without_shutdown();
    let served = async {
        if tenant == Tenant::Server {
            connection.await
        } else {
            node.throttle(tenant, connection).await
        }
    };
    let Ok(Ok(parts)) = timeout_at(deadline, served).await else { return };
    let (stream, already_read) = (parts.io.into_inner(), parts.read_buf.to_vec());
    let Exchange { visitor, upgrade, .. } = exchange.into_inner();
    match upgrade {
        Some(names) => socket::greet(visitor, stream, already_read, names).await,
        None => {
            let (source, sink) = stream.into_inner();
            net::linger(source, sink).await;
        }
    }
}

impl Exchange<'_> {
    async fn answer(&mut self, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let mut response = self.route(&head, body).await.unwrap_or_else(|refusal| {
            self.may_be_reused = false;
            if head.uri.path().starts_with("/api/") {
                Failure(refusal).into_response()
            } else {
                failure::with_directions(&refusal, &self.visitor, &head.headers)
            }
        });
        if self.upgrade.is_some() {
            return response;
        }
        // What is missing, or wrong in a file, is no sign of a caller who should be kept out.
        if let Some(&code) = response.extensions().get()
            && !matches!(code, Code::NotFound | Code::Illegal)
        {
            self.visitor.node().note_refusal(self.visitor.caller, Some(Gateway::Web), code);
        }
        let is_kept = self.may_be_reused
            && Instant::now() < self.last_request
            && !self.visitor.permit.is_crowded();
        let headers = response.headers_mut();
        // A page's scripts are under the page's policy, and a first visit fetches fifty of them.
        let is_script = !head.headers.contains_key("service-worker")
            && headers
                .get(header::CONTENT_TYPE)
                .is_some_and(|kind| kind.as_bytes().starts_with(b"text/javascript"));
        for (is_wanted, name, value) in [
            (!is_script, header::CONTENT_SECURITY_POLICY, portside_web::CONTENT_POLICY),
            (!is_script, header::REFERRER_POLICY, "no-referrer"),
            (true, header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (true, header::CACHE_CONTROL, "no-store"),
            (!is_kept, header::CONNECTION, "close"),
        ] {
            if is_wanted {
                headers.entry(name).or_insert(HeaderValue::from_static(value));
            }
        }
        response
    }

    async fn route(&mut self, head: &Parts, body: Incoming) -> Result<Response, Refusal> {
        let mut request = Request::from_parts(head.clone(), body);
        self.visitor.caller = self.peer;
        admission::check_open(&self.visitor, request.headers())?;
        admission::find_real_caller(&mut self.visitor, request.headers()).await?;
        let Visitor { state, config, port, origin, security, .. } = &self.visitor;
        let link = config.link();
        if *port != Port::Game
            && *security == Security::Plain
            && let Some(link) = link.as_ref().filter(|link| link.is_https())
        {
            return Ok(redirect::answer(request.uri(), link, &state.domain));
        }
        let host = caller::host(request.headers(), config)?;
        let is_from_app = caller::check_origin(request.headers(), config, *security)?;
        let is_socket = request.uri().path().strip_prefix('/') == Some(SOCKET_PATH);
        let jar = Jar::new(self.tag, *security);
        let has_cookies = is_from_app || request.method().is_safe() && !is_socket;
        let names = if has_cookies { jar.read(request.headers()) } else { Vec::new() };
        if is_socket {
            let upgrade = create_response_with_body(&request, Body::empty).map_err(|error| {
                Code::Malformed.because(format_args!("this is for a WebSocket, so a proxy must pass on Upgrade and Connection; {error}"))
            })?;
            self.upgrade = Some(names);
            return Ok(upgrade);
        }
        let scheme = if *security == Security::Encrypted { "https" } else { "http" };
        let link = link.map_or_else(|| format!("{scheme}://{host}/"), |link| link.to_string());
        request.extensions_mut().insert(Visit {
            state: state.clone(),
            origin: *origin,
            security: *security,
            link,
            jar,
            names,
        });
        let Ok(response) = TowerToHyperService::new(self.routes.clone()).call(request).await;
        Ok(response)
    }
}
