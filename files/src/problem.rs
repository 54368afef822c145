use std::{fmt, ops::ControlFlow};

use portside_rules::text::printable;

/// The most problems worth reading at once.
pub(crate) const MAX_PROBLEMS: usize = 20;

/// Something to say about a file, shown as `FILE:LINE: cause`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Problem {
    pub(crate) file: String,
    pub(crate) line: Option<u64>,
    pub(crate) cause: String,
}

impl Problem {
    pub fn with_file(file: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self { file: file.display().to_string(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", printable(&self.file), printable(&self.cause))
    }
}

/// The first problems found, one to a line.
#[derive(Debug, Default, thiserror::Error)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// Notes a problem, and says whether to look for more.
    pub(crate) fn add(&mut self, problem: Problem) -> ControlFlow<()> {
        if self.0.len() < MAX_PROBLEMS {
            self.0.push(problem);
        }
        if self.0.len() < MAX_PROBLEMS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// `value`, if nothing was wrong.
    pub(crate) fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }

    /// The first problem and the lines of the rest, for where there is room for one line.
    pub fn summary(&self) -> String {
        let Some((first, rest)) = self.0.split_first() else { return String::new() };
        let lines: Vec<_> =
            rest.iter().filter_map(|problem| problem.line).map(|line| line.to_string()).collect();
        if lines.is_empty() {
            first.to_string()
        } else {
            format!("{first} (also see line {})", lines.join(", "))
        }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}
