//! The page's files, which are part of the binary.

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

/// Nothing comes from elsewhere, and nothing inline runs, so stray markup could do nothing.
pub(super) const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal: $kind:expr),* $(,)?) => {
        &[$((concat!("/", $name), $kind, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "index.html": "text/html; charset=utf-8",
    "icon.svg": "image/svg+xml",
    "base.css": STYLE,
    "layout.css": STYLE,
    "board.css": STYLE,
    "rooms.css": STYLE,
    "main.js": SCRIPT,
    "connection.js": SCRIPT,
    "dom.js": SCRIPT,
    "board.js": SCRIPT,
    "battleships.js": SCRIPT,
    "figures.js": SCRIPT,
    "stage.js": SCRIPT,
    "log.js": SCRIPT,
    "command.js": SCRIPT,
};

/// The media type and the content.
pub(super) fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let path = if path == "/" { "/index.html" } else { path };
    FILES.iter().find(|&&(own, ..)| own == path).map(|&(_, kind, content)| (kind, content))
}
