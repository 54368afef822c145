//! Reading and writing files for the app. Neither changes anything: the app then sends what a file
//! held over its own connection, as the console does.

use std::{collections::HashSet, path::Path as FilePath, sync::Arc};

use axum::{
    Extension, Json,
    body::Bytes,
    extract::{FromRequest, Multipart, Path, Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use portside_engine::common::origin::Origin;
use portside_files::{
    Problem, Problems, Source,
    combat::{self, ACTIONS_FILE, INFO_FILE, RowError, Script},
    npcs,
};
use portside_protocol::{
    Code, Refusal,
    api::{MAX_UPLOAD_BYTES, Upload},
    combat::{Fighter, MAX_TRANSCRIPT_LINES, roster},
};
use portside_rules::{
    combat::{Action, Order, Profile},
    text::{Name, PlayerName},
    village::NpcCopy,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    failure::{Failure, malformed},
    visit::Visit,
};
use crate::runtime::resources::{Resource, Subject};

const MAX_FILE_NAME_CHARS: usize = 100;

/// The addresses that are sending a file now.
#[derive(Clone, Default)]
pub(super) struct Senders(Arc<Mutex<HashSet<Origin>>>);

/// An address's one turn, until it is dropped.
struct Turn(Senders, Origin);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}

impl Senders {
    /// It comes before any of the body is read.
    async fn admit(self, visit: &Visit) -> Result<(Turn, PlayerName), Refusal> {
        let Resource::OwnName(name) = visit.fetch(Subject::OwnName).await? else {
            return Err(Code::Internal.because("the leader gave another answer"));
        };
        if !self.0.lock().insert(visit.origin) {
            return Err(Code::RateLimited
                .because("the limit is one file at a time from one address; try again"));
        }
        Ok((Turn(self, visit.origin), name))
    }
}

fn too_large() -> Failure {
    Code::TooLarge.because("the file is too large: the limit is 4 MiB").into()
}

fn unreadable(status: StatusCode, cause: impl ToString) -> Failure {
    if status == StatusCode::PAYLOAD_TOO_LARGE { too_large() } else { malformed(cause) }
}

/// A form with a `file` and, for an arena, the JSON of its `fighters`.
struct Form {
    name: String,
    bytes: Vec<u8>,
    fighters: Bytes,
}

impl Form {
    async fn receive(request: Request) -> Result<Self, Failure> {
        let mut parts = Multipart::from_request(request, &()).await.map_err(malformed)?;
        let (mut file, mut fighters) = (None, Bytes::from_static(b"[]"));
        while let Some(part) = parts
            .next_field()
            .await
            .map_err(|error| unreadable(error.status(), error.body_text()))?
        {
            let is_file = part.name() == Some("file");
            // Its end is kept, since that says what kind it is.
            let name: Vec<_> = part.file_name().unwrap_or("file").chars().collect();
            let name = name[name.len().saturating_sub(MAX_FILE_NAME_CHARS)..].iter().collect();
            let bytes = part
                .bytes()
                .await
                .map_err(|error| unreadable(error.status(), error.body_text()))?;
            if is_file { file = Some((name, bytes)) } else { fighters = bytes }
        }
        match file.ok_or_else(|| malformed("the form has no file"))? {
            (_, bytes) if bytes.len() > MAX_UPLOAD_BYTES => Err(too_large()),
            (name, bytes) => Ok(Self { name, bytes: bytes.into(), fighters }),
        }
    }

    fn read(self, kind: &str, me: &PlayerName) -> Result<Response, Failure> {
        let fighters: Vec<Fighter> = from_json(&self.fighters)?;
        let format = npcs::Format::of(FilePath::new(&self.name)).unwrap_or(npcs::Format::Csv);
        let source = Source::of_bytes(&self.name, self.bytes)
            .map_err(|problem| Code::Illegal.because(problem))?;
        match kind {
            "npcs" => upload(&source, npcs::read(&source, format)),
            "characters" => upload(&source, read_characters(&source, &fighters)),
            "actions" => upload(&source, read_actions(&source, &fighters, me)),
            _ => Err(Code::NotFound.because("an upload holds npcs, characters or actions").into()),
        }
    }
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(bytes).map_err(malformed)
}

/// What a file holds, and the reader's notes.
type Contents<T> = Result<(Vec<T>, Vec<Problem>), Problems>;

fn upload<T: Serialize>(source: &Source, contents: Contents<T>) -> Result<Response, Failure> {
    let (items, notes) = contents.map_err(|problems| Code::Illegal.because(problems))?;
    if items.is_empty() {
        return Err(Code::Illegal.because(source.problem(None, "it has no rows")).into());
    }
    Ok(Json(Upload { items, notes: notes.iter().map(ToString::to_string).collect() })
        .into_response())
}

/// They are read into the arena's own roster, so that a name in use is reported with its line.
fn read_characters(source: &Source, fighters: &[Fighter]) -> Contents<Profile> {
    let mut roster = roster(fighters);
    let here_already = roster.iter().len();
    let notes = combat::read_roster(source, &mut roster)?;
    Ok((
        roster
            .iter()
            .skip(here_already)
            .map(|(_, character)| character.profile().clone())
            .collect(),
        notes,
    ))
}

fn read_actions(source: &Source, fighters: &[Fighter], me: &PlayerName) -> Contents<Order<Name>> {
    let (roster, mut orders) = (roster(fighters), Vec::new());
    let notes = Script::open(source, &roster)?.check(|order| {
        let is_own = fighters
            .get(order.actor.index())
            .is_some_and(|fighter| fighter.owner.as_ref() == Some(me));
        if !is_own && order.action != Action::DisplayHealth {
            return Err(RowError::Forbidden(format!(
                "{} is not yours to command",
                roster.name(order.actor)
            )));
        }
        if orders.len() == MAX_TRANSCRIPT_LINES {
            return Err(RowError::Forbidden(format!(
                "the limit is {MAX_TRANSCRIPT_LINES} actions"
            )));
        }
        orders.push(order.map(|&id| roster.name(id).clone()));
        Ok(())
    })?;
    Ok((orders, notes))
}

pub(super) async fn read(
    State(senders): State<Senders>,
    Extension(visit): Extension<Visit>,
    Path(kind): Path<String>,
    request: Request,
) -> Result<Response, Failure> {
    let (_turn, me) = senders.admit(&visit).await?;
    let form = Form::receive(request).await?;
    visit.compute(move || form.read(&kind, &me)).await?
}

/// Turns a JSON list into the file of this name.
pub(super) async fn write(
    State(senders): State<Senders>,
    Extension(visit): Extension<Visit>,
    Path(name): Path<String>,
    request: Request,
) -> Result<Vec<u8>, Failure> {
    let _turn = senders.admit(&visit).await?;
    let list = Bytes::from_request(request, &())
        .await
        .map_err(|error| unreadable(error.status(), error.body_text()))?;
    let render = move || match (name.as_str(), npcs::Format::of(FilePath::new(&name))) {
        (INFO_FILE, _) => Ok(combat::write_roster(&from_json::<Vec<Profile>>(&list)?)),
        (ACTIONS_FILE, _) => Ok(combat::write_script(&from_json::<Vec<Order<Name>>>(&list)?)),
        (_, Some(format)) => Ok(npcs::write(&from_json::<Vec<NpcCopy>>(&list)?, format)),
        _ => Err(Code::NotFound
            .because(format_args!("ask for {INFO_FILE}, {ACTIONS_FILE}, or NPCs as .csv or .json"))
            .into()),
    };
    visit.compute(render).await?
}
