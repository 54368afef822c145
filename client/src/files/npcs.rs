//! NPCs in CSV and JSON.

use std::{borrow::Cow, collections::HashMap, path::Path};

use portside_console::notation::{FieldError, read_coordinate, read_dialogue_order, read_text};
use portside_rules::{
    text::{NameKeys, fold},
    village::{DialogueError, DialogueOrder, Npc, Position, PositionError},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{
    Problem, Problems, Source,
    cells::join_rows,
    document::{self, Heading},
    table::{Layout, Likeness, Table},
};

const JSON_FORMAT: &str = "portside-npcs";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Json,
}

impl Format {
    /// What a file's name says it is, if it says.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// What is wrong with one NPC.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NpcError {
    #[error("an NPC is written as name,race,x,y,order and then its lines of dialogue")]
    NotARow,
    #[error("an NPC is an object with name, race, x, y, order and dialogue")]
    NotAnObject,
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error(transparent)]
    Field(#[from] FieldError),
    #[error(transparent)]
    Position(#[from] PositionError),
    #[error(transparent)]
    Dialogue(#[from] DialogueError),
    #[error("that name is on line {0} already")]
    Duplicate(u64),
}

/// The NPC in the cells `name,race,x,y,order,line,…`, from either format.
fn read_npc(cells: &[Cow<'_, str>]) -> Result<Npc, NpcError> {
    let [name, race, x, y, order, lines @ ..] = cells else { return Err(NpcError::NotARow) };
    // A column named "sequential" holds true or false, as the information screen does.
    let order = match fold(order).as_str() {
        "true" => "sequential",
        "false" => "random",
        _ => order,
    };
    let lines = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| read_text("a line of dialogue", line));
    Ok(Npc {
        name: read_text("the name", name)?,
        race: read_text("the race", race)?,
        position: Position::new(read_coordinate("x", x)?, read_coordinate("y", y)?)?,
        order: read_dialogue_order(order)?,
        dialogue: lines.collect::<Result<Vec<_>, _>>()?.try_into()?,
    })
}

struct NpcLayout;

impl Layout for NpcLayout {
    const COLUMNS: &'static [&'static [&'static str]] = &[
        &["name", "npc", "npcname"],
        &["race", "species"],
        &["x", "xpos", "xposition"],
        &["y", "ypos", "yposition"],
        &["order", "dialogueorder", "sequential"],
    ];
    const MORE: Option<&'static [&'static str]> = Some(&["line", "dialog"]);

    fn likeness(&self, cells: &[Cow<'_, str>]) -> Likeness {
        let is_number = |index: usize| {
            cells.get(index).is_some_and(|cell| {
                cell.trim_start_matches(['-', '+']).starts_with(char::is_numeric)
            })
        };
        match (
            is_number(2),
            is_number(3),
            cells.iter().skip(1).any(|cell| read_dialogue_order(cell).is_ok()),
        ) {
            (true, true, _) => Likeness::Data,
            (false, false, false) => Likeness::Nothing,
            _ => Likeness::Near,
        }
    }
}

/// The NPCs read so far, no two of one name.
#[derive(Default)]
struct Cast {
    npcs: Vec<Npc>,
    lines_by_key: [HashMap<String, u64>; 2],
}

impl Cast {
    fn add(&mut self, line: u64, cells: &[Cow<'_, str>]) -> Result<(), NpcError> {
        let npc = read_npc(cells)?;
        let NameKeys { by_case, by_look } = NameKeys::of(npc.name.as_str());
        for (lines, key) in self.lines_by_key.iter_mut().zip([by_case, by_look]) {
            lines.insert(key, line).map_or(Ok(()), |earlier| Err(NpcError::Duplicate(earlier)))?;
        }
        self.npcs.push(npc);
        Ok(())
    }
}

/// Every NPC in a file, and the reader's notes. Anything but `.json` is read as a table.
pub(crate) fn read(source: &Source, format: Format) -> Result<(Vec<Npc>, Vec<Problem>), Problems> {
    let mut cast = Cast::default();
    if format == Format::Csv {
        let table = Table::open(source, NpcLayout)?;
        return table.check(|row| cast.add(row.line, &row.cells)).or((cast.npcs, table.notes));
    }
    let text = source.text()?;
    let mut problems = Problems::default();
    let (mut line, mut counted) = (1, 0);
    for object in json_objects(source, &text)? {
        // Each object is a slice of the text, so its address gives its line.
        let offset = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..offset].matches('\n').count() as u64;
        counted = offset;
        if let Err(error) = json_cells(object).and_then(|cells| cast.add(line, &cells))
            && problems.add(source.problem(Some(line), error)).is_break()
        {
            break;
        }
    }
    problems.or((cast.npcs, source.note().into_iter().collect()))
}

/// The NPCs of our own export, of a bare list, or of objects one after another.
fn json_objects<'a>(source: &Source, text: &'a str) -> Result<Vec<&'a RawValue>, Problem> {
    #[derive(Deserialize)]
    struct Export<'a> {
        #[serde(borrow, alias = "NPCs", alias = "Npcs", alias = "NPCS")]
        npcs: Vec<&'a RawValue>,
    }
    let mut objects = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| document::json_problem(source, &error))?;
        if let Ok(heading) = serde_json::from_str::<Heading>(value.get())
            && value.get().starts_with('{')
        {
            heading.check(JSON_FORMAT, source)?;
        }
        let list = if value.get().starts_with('[') {
            serde_json::from_str(value.get())
        } else {
            serde_json::from_str(value.get()).map(|export: Export<'_>| export.npcs)
        };
        objects.extend(list.unwrap_or_else(|_| vec![value]));
    }
    Ok(objects)
}

fn json_cells(object: &RawValue) -> Result<Vec<Cow<'static, str>>, NpcError> {
    let fields: serde_json::Map<String, Value> =
        serde_json::from_str(object.get()).map_err(|_| NpcError::NotAnObject)?;
    let field = |words: &[&'static str]| {
        let nested = fields.get("position").and_then(Value::as_object).into_iter().flatten();
        let mut given = fields.iter().chain(nested).filter(|(_, value)| !value.is_null());
        given
            .find(|(key, _)| words.contains(&fold(key).as_str()))
            .map(|(_, value)| value)
            .ok_or(NpcError::Missing(words[0]))
    };
    let cell = |value: &Value| match value {
        Value::String(text) => Ok(text.clone().into()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string().into()),
        _ => Err(NpcError::NotAnObject),
    };
    let mut cells = NpcLayout::COLUMNS
        .iter()
        .map(|words| cell(field(words)?))
        .collect::<Result<Vec<_>, _>>()?;
    let dialogue = field(&["dialogue", "dialog", "lines"])?;
    for line in dialogue.as_array().map_or(std::slice::from_ref(dialogue), Vec::as_slice) {
        cells.push(cell(line)?);
    }
    Ok(cells)
}

pub(crate) fn write(npcs: &[Npc], format: Format) -> Vec<u8> {
    #[derive(Serialize)]
    struct Flat<'a> {
        name: &'a str,
        race: &'a str,
        x: u16,
        y: u16,
        order: DialogueOrder,
        dialogue: Vec<&'a str>,
    }
    let flat = npcs.iter().map(|npc| Flat {
        name: npc.name.as_str(),
        race: npc.race.as_str(),
        x: npc.position.x(),
        y: npc.position.y(),
        order: npc.order,
        dialogue: npc.dialogue.lines().iter().map(|line| line.as_str()).collect(),
    });
    if format == Format::Json {
        return document::render(JSON_FORMAT, &HashMap::from([("npcs", flat.collect::<Vec<_>>())]));
    }
    let most_lines = npcs.iter().map(|npc| npc.dialogue.lines().len()).max().unwrap_or(1);
    let header = NpcLayout::COLUMNS
        .iter()
        .map(|words| words[0].to_owned())
        .chain((1..=most_lines).map(|number| format!("line {number}")));
    let rows = flat.map(|Flat { name, race, x, y, order, dialogue }| {
        [name.into(), race.into(), x.to_string(), y.to_string(), order.to_string()]
            .into_iter()
            .chain(dialogue.into_iter().map(String::from))
            .collect()
    });
    let table = join_rows([header.collect()].into_iter().chain(rows));
    // Without the mark, Excel reads UTF-8 as its own code page.
    if table.is_ascii() { table } else { ["\u{feff}".as_bytes(), &table].concat() }
}
