//! Whether `portside simulate` takes linear time and constant memory.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::{io::AsyncBufReadExt, process::Command};

use super::{at_least, counted};
use crate::{
    harness::{Process, Rig, Role},
    report::{Report, Unit},
    statistics::Estimate,
};

const ROSTER: &str = include_str!("../../../examples/combat/step2/characterInfo.txt");
const SCRIPT: &str = include_str!("../../../examples/combat/step2/characterActions.txt");
const ROUNDS: usize = 3;
const MEMORY_CHECKS_EVERY: Duration = Duration::from_millis(5);

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Actions in the shorter script; the longer has ten times as many
    #[arg(long, default_value = "1000000", value_parser = at_least(10_000))]
    actions: usize,
    /// Measure this portside, not the one built into this program
    #[arg(long, value_name = "PATH")]
    client: Option<PathBuf>,
}

struct Run {
    seconds: f64,
    peak_mib: f64,
}

/// The sample script, over and over.
fn write_script(path: &Path, actions: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    SCRIPT.lines().cycle().take(actions).try_for_each(|line| writeln!(file, "{line}"))?;
    Ok(file.flush()?)
}

async fn transcribe(command: &mut Command, actions: usize) -> Result<Run> {
    let launched = Instant::now();
    let mut process = Process::start(command)?;
    let (mut lines, mut peak_kib, mut next_check) = (0, 0.0, launched);
    while let text @ [_, ..] = process.output.fill_buf().await? {
        let length = text.len();
        lines += text.iter().filter(|&&byte| byte == b'\n').count();
        process.output.consume(length);
        // The kernel forgets the peak when the process ends, so it is read along the way.
        if Instant::now() >= next_check {
            peak_kib = process.peak_resident_kib().unwrap_or(peak_kib);
            next_check = Instant::now() + MEMORY_CHECKS_EVERY;
        }
    }
    process.finish().await?;
    ensure!(lines == actions, "{actions} actions gave {lines} lines");
    Ok(Run { seconds: launched.elapsed().as_secs_f64(), peak_mib: peak_kib / 1024.0 })
}

pub(crate) async fn run(rig: &Rig, Options { actions, client }: Options) -> Result<Report> {
    let folder = rig.folder()?;
    let [roster, script] = ["roster.txt", "script.txt"].map(|name| folder.path().join(name));
    fs::write(&roster, ROSTER)?;
    let mut command = match client {
        Some(installed) => rig.command(Role::Other, installed),
        None => rig.command(Role::Client, "portside"),
    };
    command.arg("simulate").args([&roster, &script]);

    let mut report = Report::new(format!("portside simulate: median (range) of {ROUNDS} runs"));
    let mut times = Vec::new();
    for (key, actions) in [("short", actions), ("long", 10 * actions)] {
        let label = counted(actions, "actions");
        eprintln!("Simulating {label}…");
        write_script(&script, actions)?;
        let mut runs = Vec::new();
        for _ in 0..ROUNDS {
            runs.push(transcribe(&mut command, actions).await?);
        }
        let time = Estimate::median(runs.iter().map(|run| run.seconds));
        let peak = Estimate::median(runs.iter().map(|run| run.peak_mib));
        report.add(format!("{key}_seconds"), format!("{label}: time"), Unit::Seconds, time);
        report.add(format!("{key}_peak_mib"), format!("{label}: memory"), Unit::Mebibytes, peak);
        times.push(time.value);
    }
    report.add("time_ratio", "Time, long against short", Unit::Times, times[1] / times[0]);
    Ok(report)
}
