//! What a benchmark found, as a table or as one JSON object.

use std::fmt;

use serde_json::{Map, Value};

use crate::statistics::{Estimate, Latencies};

const CHART_COLUMNS: f64 = 40.0;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Unit {
    Count,
    /// A percentage in the table, and a fraction in JSON.
    Fraction,
    Times,
    Shots,
    Seconds,
    Milliseconds,
    Microseconds,
    Kibibytes,
    Mebibytes,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Count => grouped(value.round() as u64),
            Self::Fraction => format!("{:.1}%", value * 100.0),
            Self::Times => format!("{value:.2}×"),
            Self::Shots => format!("{value:.2}"),
            Self::Seconds => format!("{value:.2} s"),
            Self::Milliseconds => format!("{value:.2} ms"),
            Self::Microseconds => format!("{value:.1} µs"),
            Self::Kibibytes => format!("{value:.1} KiB"),
            Self::Mebibytes => format!("{value:.1} MiB"),
        }
    }
}

/// A whole number with commas between its thousands.
pub(crate) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

#[derive(Debug)]
struct Figure {
    key: String,
    label: String,
    unit: Unit,
    estimate: Estimate,
}

#[derive(Debug)]
pub(crate) struct Report {
    title: String,
    figures: Vec<Figure>,
    bars: Vec<(String, f64)>,
}

impl Report {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), figures: Vec::new(), bars: Vec::new() }
    }

    /// Adds a row. In JSON it is `key`, with any range as `key_low` and `key_high`.
    pub(crate) fn add(
        &mut self,
        key: impl Into<String>,
        label: impl Into<String>,
        unit: Unit,
        estimate: impl Into<Estimate>,
    ) {
        let (key, label, estimate) = (key.into(), label.into(), estimate.into());
        self.figures.push(Figure { key, label, unit, estimate });
    }

    pub(crate) fn add_latencies(&mut self, key: &str, label: &str, waits: &Latencies) {
        for rank in [50, 99] {
            let (key, label) = (format!("{key}_p{rank}_ms"), format!("{label}, p{rank}"));
            self.add(key, label, Unit::Milliseconds, waits.percentile_ms(rank));
        }
    }

    /// Adds a count to the chart under the table.
    pub(crate) fn add_bar(&mut self, label: impl Into<String>, count: f64) {
        self.bars.push((label.into(), count));
    }

    pub(crate) fn json(&self) -> Value {
        let mut object = Map::from_iter([("title".to_owned(), self.title.clone().into())]);
        for Figure { key, estimate, .. } in &self.figures {
            object.insert(key.clone(), estimate.value.into());
            if let Some([low, high]) = estimate.range {
                object.insert(format!("{key}_low"), low.into());
                object.insert(format!("{key}_high"), high.into());
            }
        }
        object.into()
    }
}

fn widest<'a>(labels: impl Iterator<Item = &'a String>) -> usize {
    labels.map(|label| label.chars().count()).max().unwrap_or(0)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.title)?;
        let width = widest(self.figures.iter().map(|figure| &figure.label));
        for Figure { label, unit, estimate, .. } in &self.figures {
            write!(f, "{label:width$}  {:>10}", unit.show(estimate.value))?;
            if let Some([low, high]) = estimate.range {
                write!(f, "  ({} to {})", unit.show(low), unit.show(high))?;
            }
            writeln!(f)?;
        }
        let Some(longest) = self.bars.iter().map(|&(_, count)| count).reduce(f64::max) else {
            return Ok(());
        };
        writeln!(f)?;
        let width = widest(self.bars.iter().map(|(label, _)| label));
        for (label, count) in &self.bars {
            let bar = "█".repeat((count / longest * CHART_COLUMNS).round() as usize);
            writeln!(f, "{label:width$}  {bar} {}", Unit::Count.show(*count))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_and_the_json_hold_the_same_figures() {
        let mut report = Report::new("Title");
        report.add("moves", "Moves", Unit::Count, 1_002_003.0);
        report.add("share", "Its share", Unit::Fraction, Estimate::median([0.25, 0.5, 0.75]));
        assert_eq!(
            report.to_string(),
            "Title\n\nMoves       1,002,003\nIts share       50.0%  (25.0% to 75.0%)\n"
        );
        assert_eq!(
            report.json(),
            serde_json::json!({
                "title": "Title", "moves": 1_002_003.0,
                "share": 0.5, "share_low": 0.25, "share_high": 0.75,
            })
        );
    }
}
