//! The web app's files, which are in `app/`, and the one page that loads them.
//!
//! This crate is a part of `portside-server`, which needs exactly its own version of it. Its
//! interface may change in any release.

mod scripts;

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io::Read,
    sync::{LazyLock, OnceLock},
};

use flate2::{Compression, read::GzEncoder};
use html_escape::encode_quoted_attribute as escaped;
use include_dir::{Dir, File, include_dir};

/// Nothing comes from elsewhere, and nothing inline runs, so stray markup could do nothing.
pub const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

/// The files in `app/styles`, in the order in which they are joined. A later one overrides.
const STYLES: [&str; 6] = ["base", "frame", "controls", "hall", "board", "rooms"];

static APP: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/app");
static ASSETS: LazyLock<BTreeMap<String, Asset>> = LazyLock::new(assets);

/// It is in every file's URL, so that a browser may keep the file for good.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = crc32fast::Hasher::new();
    ASSETS.values().for_each(|asset| hasher.update(&asset.bytes));
    format!("{:08x}", hasher.finalize())
});

/// One of the app's files.
pub struct Asset {
    pub media_type: &'static str,
    pub bytes: Cow<'static, [u8]>,
    gzipped: OnceLock<Vec<u8>>,
}

/// What differs between one of the app's URLs and another, before any script has run.
pub struct Page<'a> {
    pub title: &'a str,
    pub description: &'a str,
    /// From this page to the app's own link, such as `../`. A proxy may have put that anywhere.
    pub root: &'a str,
    /// The same in full, for a link's preview.
    pub link: &'a str,
    /// JSON, for the script.
    pub setup: &'a str,
}

/// The page for a browser that may not have the app, with the ways in that are open.
pub struct Closed<'a> {
    pub cause: &'a str,
    pub link: Option<&'a str>,
    pub commands: &'a [String],
}

/// In one pass, so that nothing in a value is ever taken for a key.
fn fill(template: &'static str, value: impl Fn(&'static str) -> String) -> String {
    template.split("{{").flat_map(|part| part.split("}}")).map(value).collect()
}

fn files_in(folder: &'static Dir<'_>) -> Box<dyn Iterator<Item = &'static File<'static>>> {
    Box::new(folder.files().chain(folder.dirs().flat_map(files_in)))
}

fn assets() -> BTreeMap<String, Asset> {
    let files =
        || files_in(&APP).filter_map(|file| Some((file.path().to_str()?.replace('\\', "/"), file)));
    let asset = |media_type, bytes| Asset { media_type, bytes, gzipped: OnceLock::new() };
    let sources = files()
        .filter(|(path, _)| path.ends_with(".js"))
        .filter_map(|(path, file)| Some((path, file.contents_utf8()?)));
    let scripts = scripts::prepare(sources).into_iter().map(|(path, script)| {
        (path, asset("text/javascript; charset=utf-8", script.into_bytes().into()))
    });
    let others = files().filter_map(|(path, file)| {
        let media_type = match path.rsplit_once('.')?.1 {
            "svg" => "image/svg+xml",
            "png" => "image/png",
            "webmanifest" => "application/manifest+json",
            _ => return None,
        };
        Some((path, asset(media_type, file.contents().into())))
    });
    let sheets = STYLES.iter().filter_map(|name| APP.get_file(format!("styles/{name}.css")));
    let styles = sheets.flat_map(File::contents).copied().collect();
    let styles = ("styles.css".into(), asset("text/css; charset=utf-8", styles));
    scripts.chain(others).chain([styles]).collect()
}

impl Asset {
    /// The file at this path in `app/`.
    pub fn find(path: &str) -> Option<&'static Self> {
        ASSETS.get(path)
    }

    /// It is compressed once, when it is first asked for.
    pub fn gzipped(&self) -> &[u8] {
        self.gzipped.get_or_init(|| {
            let mut packed = Vec::new();
            GzEncoder::new(&self.bytes[..], Compression::best())
                .read_to_end(&mut packed)
                .expect("it reads from memory");
            packed
        })
    }
}

impl Page<'_> {
    /// `index.html`, with each `{{key}}` filled in.
    pub fn render(&self) -> String {
        let files = format!("{}app/{}", escaped(self.root), *VERSION);
        let value = |key| match key {
            "title" => escaped(self.title).into(),
            "description" => escaped(self.description).into(),
            "setup" => escaped(self.setup).into(),
            "files" => files.clone(),
            "image" => format!("{}app/{}/icon-512.png", escaped(self.link), *VERSION),
            text => String::from(text),
        };
        fill(include_str!("../app/index.html"), value)
    }
}

impl Closed<'_> {
    /// It can load nothing from the server, so its style is inline.
    pub const CONTENT_POLICY: &'static str =
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

    pub fn render(&self) -> String {
        let mut ways = match self.link.map(escaped) {
            Some(link) => {
                format!(r#"<p>To play, open <a href="{link}">{link}</a> or run one of these:</p>"#)
            }
            None => "<p>To play, run one of these in a terminal:</p>".into(),
        };
        ways.extend(self.commands.iter().map(|line| format!("<pre>{}</pre>", escaped(line))));
        fill(include_str!("closed.html"), |key| match key {
            "cause" => escaped(self.cause).into(),
            "ways" => ways.clone(),
            text => text.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_game_needs_one_script_and_the_other_games_wait() {
        let main = str::from_utf8(&ASSETS["main.js"].bytes).unwrap();
        assert!(main.contains("$battleships_board") && !main.contains("$village_"));
        assert!(!main.lines().any(|line| line.starts_with("import ")));
        assert!(
            Asset::find("battleships/board.js").is_none()
                && Asset::find("village/page.js").is_some()
        );
    }

    /// Its lines would be taken for code.
    #[test]
    fn no_script_has_a_string_of_several_lines() {
        for (path, asset) in ASSETS.iter().filter(|(path, _)| path.ends_with(".js")) {
            let is_closed = |line: &str| line.matches('`').count().is_multiple_of(2);
            assert!(str::from_utf8(&asset.bytes).unwrap().lines().all(is_closed), "{path}");
        }
    }

    #[test]
    fn a_title_stays_text() {
        let title = r#"</title>"'{{setup}}"#;
        let html = Page { title, description: title, root: "", link: "", setup: "SETUP" }.render();
        assert!(html.contains("<title>&lt;/title&gt;&quot;&#x27;{{setup}}</title>"), "{html}");
        assert_eq!(html.matches("SETUP").count(), 1);
    }
}
