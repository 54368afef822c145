//! Cores, priorities, signals, clock ticks and the death of children, which only Linux offers.

pub(crate) use self::platform::*;

#[cfg(target_os = "linux")]
mod platform {
    use std::{io, os::unix::process::CommandExt, process::Command};

    use rustix::{
        process::{Pid, Signal, kill_process, nice, set_parent_process_death_signal},
        thread::{CpuSet, disable_transparent_huge_pages, sched_getaffinity, sched_setaffinity},
    };

    /// The cores that this thread may run on.
    pub(crate) fn cores() -> io::Result<Vec<usize>> {
        let allowed = sched_getaffinity(None)?;
        Ok((0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect())
    }

    /// Keeps this thread, and all that it starts, on one core.
    pub(crate) fn pin_to(core: usize) -> io::Result<()> {
        let mut only = CpuSet::new();
        only.set(core);
        Ok(sched_setaffinity(None, &only)?)
    }

    pub(crate) fn die_with_parent() -> io::Result<()> {
        Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
    }

    /// Lets every other thread on this core go before this one.
    pub(crate) fn lower_priority() -> io::Result<()> {
        Ok(nice(19).map(drop)?)
    }

    /// For this process, and those that it starts.
    pub(crate) fn allow_huge_pages(is_allowed: bool) -> io::Result<()> {
        Ok(disable_transparent_huge_pages(!is_allowed)?)
    }

    pub(crate) fn terminate(process: u32) -> io::Result<()> {
        let process = process.try_into().ok().and_then(Pid::from_raw);
        Ok(kill_process(process.ok_or(io::ErrorKind::InvalidInput)?, Signal::TERM)?)
    }

    /// Becomes another program, which keeps the core and the death signal.
    pub(crate) fn exec(command: &mut Command) -> io::Error {
        command.exec()
    }

    pub(crate) fn ticks_per_second() -> io::Result<u64> {
        Ok(rustix::param::clock_ticks_per_second())
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::{io, process::Command};

    fn unsupported() -> io::Error {
        io::Error::new(io::ErrorKind::Unsupported, "this benchmark needs Linux")
    }

    pub(crate) fn cores() -> io::Result<Vec<usize>> {
        Err(unsupported())
    }

    pub(crate) fn pin_to(_: usize) -> io::Result<()> {
        Err(unsupported())
    }

    pub(crate) fn die_with_parent() -> io::Result<()> {
        Err(unsupported())
    }

    pub(crate) fn lower_priority() -> io::Result<()> {
        Err(unsupported())
    }

    pub(crate) fn allow_huge_pages(_: bool) -> io::Result<()> {
        Err(unsupported())
    }

    pub(crate) fn terminate(_: u32) -> io::Result<()> {
        Err(unsupported())
    }

    pub(crate) fn exec(_: &mut Command) -> io::Error {
        unsupported()
    }

    pub(crate) fn ticks_per_second() -> io::Result<u64> {
        Err(unsupported())
    }
}
