//! Buttons. Each stands for a line that could be typed.

use std::fmt::Display;

use serde::Serialize;

/// Something that makes sense now.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Action {
    label: String,
    line: String,
    role: Role,
    /// If the line is only begun, what to ask the player for the rest of it.
    question: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    /// What most people want next.
    Primary,
    Ordinary,
    /// It cannot be undone, so it should be confirmed.
    Grave,
}

/// Actions that belong together.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Group {
    title: String,
    about: &'static str,
    actions: Vec<Action>,
}

impl Action {
    pub(super) fn new(label: impl Display, line: impl Display) -> Self {
        Self {
            label: label.to_string(),
            line: line.to_string(),
            role: Role::Ordinary,
            question: None,
        }
    }

    pub(super) fn primary(self) -> Self {
        Self { role: Role::Primary, ..self }
    }

    pub(super) fn grave(self) -> Self {
        Self { role: Role::Grave, ..self }
    }

    pub(super) fn asking(self, question: &'static str) -> Self {
        Self { question: Some(question), ..self }
    }
}

impl Group {
    pub(super) fn new(
        title: impl Display,
        about: &'static str,
        actions: impl IntoIterator<Item = Action>,
    ) -> Self {
        Self { title: title.to_string(), about, actions: actions.into_iter().collect() }
    }
}
