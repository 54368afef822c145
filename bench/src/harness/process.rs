//! A measured process: what it prints, and the CPU time and memory that it uses.

use std::{fs, net::SocketAddr, process::Stdio, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, ChildStdout, Command},
};

use super::{patiently, system};

#[derive(Debug)]
pub(crate) struct Process {
    child: Child,
    pub(crate) output: BufReader<ChildStdout>,
    /// Its stderr. A file, so that logging costs what it does in service.
    log: NamedTempFile,
}

impl Process {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.reopen()?);
        let mut child = command.spawn()?;
        let output = BufReader::with_capacity(1 << 16, child.stdout.take().context("no stdout")?);
        Ok(Self { child, output, log })
    }

    /// Starts a server and waits until it says where it listens.
    pub(crate) async fn listening(command: &mut Command) -> Result<(Self, SocketAddr)> {
        let mut process = Self::start(command)?;
        let mut line = String::new();
        patiently(async { Ok(process.output.read_line(&mut line).await?) }).await?;
        let Some(address) = line.trim().strip_prefix("Listening on ") else {
            return Err(process.failure("the server did not start"));
        };
        let address: SocketAddr = address.parse()?;
        ensure!(address.ip().is_loopback(), "the server listens on {address}, not on loopback");
        Ok((process, address))
    }

    /// Waits for it to end by itself, and well.
    pub(crate) async fn finish(mut self) -> Result<()> {
        let status = self.child.wait().await?;
        if status.success() {
            Ok(())
        } else {
            Err(self.failure(&format!("it ended with {status}")))
        }
    }

    /// Sends SIGTERM.
    pub(crate) fn terminate(&self) -> Result<()> {
        Ok(system::terminate(self.child.id().context("the process has ended")?)?)
    }

    /// Ends it with SIGKILL, and waits until it has let go of its files.
    pub(crate) async fn kill(mut self) -> Result<()> {
        Ok(self.child.kill().await?)
    }

    /// User and system time, over every thread that it has had.
    pub(crate) fn cpu_time(&self) -> Result<Duration> {
        cpu_time(&self.read("stat")?)
    }

    pub(crate) fn resident_kib(&self) -> Result<f64> {
        self.memory_kib("VmRSS:")
    }

    pub(crate) fn peak_resident_kib(&self) -> Result<f64> {
        self.memory_kib("VmHWM:")
    }

    fn memory_kib(&self, field: &str) -> Result<f64> {
        let status = self.read("status")?;
        let value = status.split_whitespace().skip_while(|&word| word != field).nth(1);
        Ok(value.context("the process has ended")?.parse()?)
    }

    fn read(&self, file: &str) -> Result<String> {
        let id = self.child.id().context("the process has ended")?;
        Ok(fs::read_to_string(format!("/proc/{id}/{file}"))?)
    }

    /// All that it has written to stderr so far.
    pub(crate) fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(self.log.path())?)
    }

    fn failure(&self, summary: &str) -> anyhow::Error {
        match self.log() {
            Ok(said) => anyhow!("{summary}: {}", said.trim()),
            Err(error) => anyhow!("{summary}, and its log is unreadable: {error}"),
        }
    }
}

fn cpu_time(stat: &str) -> Result<Duration> {
    let ticks = cpu_ticks(stat).context("unreadable CPU time")?;
    Ok(Duration::from_secs_f64(ticks as f64 / system::ticks_per_second()? as f64))
}

/// Of the children that a process has now, which do all of PostgreSQL's work.
pub(crate) fn children_cpu_time(parent: u32) -> Result<Duration> {
    let is_child = |stat: &String| {
        let fields = stat.rsplit_once(')').map(|(_, fields)| fields.split_whitespace());
        fields.and_then(|mut fields| fields.nth(1)?.parse().ok()) == Some(parent)
    };
    let processes = fs::read_dir("/proc")?.flatten();
    let stats =
        processes.filter_map(|process| fs::read_to_string(process.path().join("stat")).ok());
    stats.filter(is_child).map(|stat| cpu_time(&stat)).sum()
}

/// `utime` plus `stime`. Fields are counted from the end of the name, which may hold anything.
fn cpu_ticks(stat: &str) -> Option<u64> {
    let fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn cpu_time_is_user_plus_system_whatever_the_name() {
        let stat = "7 (a) b) S 1 7 7 0 -1 4194304 90 0 0 0 300 45 8 9 20 0 3 0";
        assert_eq!(super::cpu_ticks(stat), Some(345));
    }
}
