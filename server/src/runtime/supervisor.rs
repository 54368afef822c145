//! Tasks that must not end by themselves.

use std::{collections::HashMap, convert::Infallible, fmt::Display};

use tokio::task::{AbortHandle, Id, JoinSet};

/// A part of the server that stopped by itself, and so stopped the rest.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {task} stopped: {cause}")]
pub struct TaskFailure {
    task: &'static str,
    cause: String,
}

/// Dropping it stops its tasks where they are.
#[derive(Default)]
pub(crate) struct Supervisor {
    running: JoinSet<Result<(), String>>,
    names: HashMap<Id, &'static str>,
}

impl Supervisor {
    /// For a task that has no way to fail but a panic.
    pub(crate) fn spawn(
        &mut self,
        name: &'static str,
        task: impl Future<Output = ()> + Send + 'static,
    ) -> AbortHandle {
        self.spawn_fallible(name, async {
            task.await;
            Ok::<_, Infallible>(())
        })
    }

    pub(crate) fn spawn_fallible<E: Display>(
        &mut self,
        name: &'static str,
        task: impl Future<Output = Result<(), E>> + Send + 'static,
    ) -> AbortHandle {
        let task = self.running.spawn(async { task.await.map_err(|cause| cause.to_string()) });
        self.names.insert(task.id(), name);
        task
    }

    /// Resolves when any task ends. Cancelling it loses nothing.
    pub(crate) async fn failure(&mut self) -> TaskFailure {
        let (id, cause) = match self.running.join_next_with_id().await {
            Some(Ok((id, outcome))) => (id, outcome.err().unwrap_or_else(|| "it returned".into())),
            Some(Err(error)) => (error.id(), error.to_string()),
            None => return std::future::pending().await,
        };
        TaskFailure { task: self.names.remove(&id).unwrap_or("task"), cause }
    }

    pub(crate) async fn wait_for(&mut self, tasks: &[AbortHandle]) {
        while tasks.iter().any(|task| self.names.contains_key(&task.id())) {
            self.failure().await;
        }
    }

    pub(crate) async fn abort(&mut self, tasks: &[AbortHandle]) {
        tasks.iter().for_each(AbortHandle::abort);
        self.wait_for(tasks).await;
    }

    pub(crate) async fn shut_down(mut self) {
        self.running.shutdown().await;
    }
}
