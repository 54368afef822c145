//! Making or changing an NPC, one question at a time. Nothing exists until the last answer.

use portside_protocol::{
    Code, Reply,
    village::{self, Details, Request},
};
use portside_rules::{
    text::{Name, fold},
    village::{Dialogue, DialogueLine, DialogueOrder, Npc, NpcId, Position, Race},
};

use super::menu;
use crate::{
    CommandError, Console, Outcome, Place, Step,
    notation::{read_coordinate, read_dialogue_order, read_text, whole_number},
    words,
};

/// The answers so far. The first that is missing is the question being asked.
#[derive(Default)]
pub(crate) struct Form {
    /// The NPC being changed, whose values an empty answer keeps.
    original: Option<(NpcId, Npc)>,
    name: Option<Name>,
    race: Option<Race>,
    x: Option<u16>,
    y: Option<u16>,
    order: Option<DialogueOrder>,
    count: Option<usize>,
    lines: Vec<DialogueLine>,
}

#[derive(Clone, Copy)]
enum Question {
    Name,
    Race,
    X,
    Y,
    Order,
    Count,
    Line(usize),
}

impl Form {
    fn question(&self) -> Question {
        match self {
            Self { name: None, .. } => Question::Name,
            Self { race: None, .. } => Question::Race,
            Self { x: None, .. } => Question::X,
            Self { y: None, .. } => Question::Y,
            Self { order: None, .. } => Question::Order,
            Self { count: None, .. } => Question::Count,
            _ => Question::Line(self.lines.len()),
        }
    }

    /// The present value of what is being asked, when editing.
    pub(crate) fn present(&self) -> Option<String> {
        let (_, npc) = self.original.as_ref()?;
        Some(match self.question() {
            Question::Name => npc.name.to_string(),
            Question::Race => npc.race.to_string(),
            Question::X => npc.position.x().to_string(),
            Question::Y => npc.position.y().to_string(),
            Question::Order => npc.order.to_string(),
            Question::Count => npc.dialogue.lines().len().to_string(),
            Question::Line(index) => npc.dialogue.lines().get(index)?.to_string(),
        })
    }

    pub(crate) fn is_editing(&self) -> bool {
        self.original.is_some()
    }

    /// Every answer that the question can have, where those are few.
    pub(crate) fn choices(&self) -> &'static [&'static str] {
        if matches!(self.question(), Question::Order) { &["sequential", "random"] } else { &[] }
    }

    pub(crate) fn bare_wording(&self) -> String {
        match self.question() {
            Question::Name => "What is the NPC's name?".into(),
            Question::Race => "What race?".into(),
            Question::X => format!("What x position (0-{})?", Position::MAX),
            Question::Y => format!("What y position (0-{})?", Position::MAX),
            Question::Order => "Is the dialogue sequential or random?".into(),
            Question::Count => format!("How many lines of dialogue (1-{})?", Dialogue::MAX_LINES),
            Question::Line(index) => {
                format!("What is line {} of {}?", index + 1, self.count.unwrap_or(0))
            }
        }
    }

    fn wording(&self) -> String {
        let question = self.bare_wording();
        self.present().map_or(question.clone(), |present| format!("{question} [{present}]"))
    }

    fn fill(&mut self, answer: &str) -> Result<(), CommandError> {
        match self.question() {
            Question::Name => self.name = Some(read_text("the name", words::unquoted(answer))?),
            Question::Race => self.race = Some(read_text("the race", answer)?),
            Question::X => self.x = Some(read_coordinate("x", answer)?),
            Question::Y => self.y = Some(read_coordinate("y", answer)?),
            Question::Order => self.order = Some(read_dialogue_order(answer)?),
            Question::Count => {
                let count = whole_number(answer, Dialogue::MAX_LINES as u32, true)
                    .ok()
                    .filter(|&count| count > 0);
                self.count = Some(count.ok_or(portside_rules::village::DialogueError)? as usize);
            }
            Question::Line(_) => self.lines.push(read_text("that line", answer)?),
        }
        Ok(())
    }

    /// The NPC, once every question is answered.
    fn finish(&self) -> Option<Npc> {
        let dialogue =
            (self.count? == self.lines.len()).then(|| self.lines.clone())?.try_into().ok()?;
        let position = Position::new(self.x?, self.y?).ok()?;
        Some(Npc {
            name: self.name.clone()?,
            race: self.race.clone()?,
            position,
            order: self.order?,
            dialogue,
        })
    }
}

impl Console {
    pub fn is_in_form(&self) -> bool {
        matches!(&self.place, Place::Village(village) if village.form.is_some())
    }

    fn form(&mut self) -> Result<&mut Form, CommandError> {
        self.village()?.form.as_mut().ok_or_else(|| CommandError::new("the form has been closed"))
    }

    pub(crate) fn create(&mut self) -> Outcome {
        self.screen.advise("A new NPC. Answer each question, or type /cancel.");
        self.village()?.form = Some(Form::default());
        self.go_on()
    }

    pub(super) fn open_form(&mut self, details: Details) -> Outcome {
        let original = Some((details.id, details.npc.clone()));
        self.if_editable(&details, |console| {
            console
                .screen
                .advise("An empty answer keeps what is in brackets. To stop, type /cancel.");
            console.village()?.form = Some(Form { original, ..Form::default() });
            console.go_on()
        })
    }

    pub(crate) fn answer_form(&mut self, answer: &str) -> Outcome {
        if answer.eq_ignore_ascii_case("/cancel") {
            self.village()?.form = None;
            self.screen.line("Cancelled. Nothing was changed.");
            return Ok(menu::open_page(self.place_in_menu()?.0));
        }
        let form = self.form()?;
        let answer = form.present().filter(|_| answer.is_empty()).unwrap_or_else(|| answer.into());
        match (form.question(), form.fill(&answer)) {
            (_, Err(error)) => self.ask_again(error),
            (Question::Name, Ok(())) => self.check_name(),
            _ => self.go_on(),
        }
    }

    /// Finds out now, rather than after fifty lines, that the name is taken or the quota spent.
    fn check_name(&mut self) -> Outcome {
        let form = self.form()?;
        let (Some(name), is_new) = (form.name.clone(), form.original.is_none()) else {
            return self.go_on();
        };
        if form
            .original
            .as_ref()
            .is_some_and(|(_, npc)| fold(npc.name.as_str()) == fold(name.as_str()))
        {
            return self.go_on();
        }
        let request = Request::Check { names: vec![name.clone()] };
        Ok(Step::Ask(
            request.into(),
            Box::new(move |console, answer| {
                let error = match answer {
                    Ok(Reply::Village(village::Reply::Checked { taken, .. }))
                        if taken == [true] =>
                    {
                        CommandError::new(format_args!("there is already an NPC named {name}"))
                    }
                    Ok(Reply::Village(village::Reply::Checked {
                        room_for_you,
                        room_in_village,
                        ..
                    })) if is_new && room_for_you.min(room_in_village) == 0 => {
                        console.village()?.form = None;
                        let limit = if room_for_you == 0 {
                            "your limit of NPCs (max_npcs_per_player)"
                        } else {
                            "the village's limit of NPCs (max_npcs)"
                        };
                        return Err(CommandError::new(format_args!(
                            "{limit} is reached; remove one first"
                        )));
                    }
                    Ok(_) => return console.go_on(),
                    Err(refusal) if refusal.code == Code::Muted => {
                        console.village()?.form = None;
                        return Err(refusal.into());
                    }
                    Err(refusal) => refusal.into(),
                };
                console.form()?.name = None;
                console.ask_again(error)
            }),
        ))
    }

    fn ask_again(&mut self, error: CommandError) -> Outcome {
        self.screen.error(error);
        self.go_on()
    }

    /// Asks the next question or, when there is none, sends the NPC.
    fn go_on(&mut self) -> Outcome {
        let form = self.form()?;
        let Some(npc) = form.finish() else {
            let question = form.wording();
            if !self.screen.style.has_scene {
                self.screen.heading(question);
            }
            return Ok(Step::Done);
        };
        let (name, editing) = (npc.name.clone(), form.original.as_ref().map(|&(id, _)| id));
        let request = match form.original.clone() {
            // Only what was changed is sent, so that a walk meanwhile is not undone.
            Some((id, before)) if before != npc => {
                self.amendment(id, &before, before.edits_to(&npc))?
            }
            Some(_) => {
                self.village()?.form = None;
                self.screen.line(format_args!("Updated {name}."));
                return Ok(menu::open_page(self.place_in_menu()?.0));
            }
            None => Request::Create { npc },
        };
        Ok(Step::Ask(
            request.into(),
            Box::new(move |console, answer| match answer {
                Ok(_) => {
                    console.village()?.form = None;
                    if editing.is_none() {
                        console.screen.good(format_args!("Created {name}."));
                    }
                    // A new NPC is on the last page.
                    Ok(menu::open_page(if editing.is_none() {
                        u32::MAX
                    } else {
                        console.place_in_menu()?.0
                    }))
                }
                // Nothing typed is lost: only the name, or the last line, is asked again. A
                // script cannot know of a fault, and its next command would become dialogue.
                Err(refusal)
                    if refusal.code == Code::Duplicate
                        || console.screen.style.is_interactive
                            && matches!(
                                refusal.code,
                                Code::Storage | Code::Internal | Code::TimedOut
                            ) =>
                {
                    let form = console.form()?;
                    if refusal.code == Code::Duplicate {
                        form.name = None;
                    } else {
                        form.lines.pop();
                    }
                    console.ask_again(refusal.into())
                }
                Err(refusal) => {
                    console.village()?.form = None;
                    Err(refusal.into())
                }
            }),
        ))
    }
}
