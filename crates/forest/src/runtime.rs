//! The threads, vector instructions, progress and cancellation of one call.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fearless_simd::Level;

use crate::{Dataset, Error, Remote, Result};

const MAX_THREADS: usize = 1024;
/// Once this many results wait to be folded, the threads that bring more must wait too.
const MAX_BACKLOG: usize = 16;
/// [`Runtime::map`] groups its steps into about this many batches for each thread.
const BATCHES_PER_THREAD: usize = 64;

/// The kind of work that is under way, as a progress display names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    #[default]
    Reading,
    Ranking,
    Growing,
    Scoring,
    Shuffling,
    Regrowing,
    Checking,
    Predicting,
}

/// Lets another thread watch the work, and stop it.
#[derive(Debug, Default)]
pub struct Monitor {
    /// The stage under way, and its number of steps.
    stage: Mutex<(Stage, usize)>,
    done: AtomicUsize,
    cancelled: AtomicBool,
}

impl Monitor {
    /// Returns the stage under way, the number of its steps that are done, and their number in all.
    pub fn progress(&self) -> (Stage, usize, usize) {
        let (stage, total) = *self.stage.lock().unwrap();
        (stage, self.done.load(Relaxed).min(total), total)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Makes the running call return [`Error::Cancelled`] after its current step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

/// The means by which one call does its work. It owns its thread pool, because a global pool hangs
/// in a forked process.
pub struct Runtime {
    pool: rayon::ThreadPool,
    level: Level,
    monitor: Arc<Monitor>,
    remote: Option<(Dataset, Box<dyn Remote>)>,
}

impl Runtime {
    /// Uses every core unless `threads` is given, and the processor's best vector instructions.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
            return Err(Error::option("threads", format!("must be from 1 to {MAX_THREADS}")));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build()?;
        Ok(Self { pool, level: Level::new(), monitor: Arc::default(), remote: None })
    }

    /// Restricts the work to a lower level of vector instructions. Results stay the same.
    #[must_use]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Shares the work on `data` with workers that hold it too. Results stay the same.
    #[must_use]
    pub fn with_remote(self, data: &Dataset, remote: Box<dyn Remote>) -> Self {
        Self { remote: Some((data.clone(), remote)), ..self }
    }

    /// The workers that hold `data`, and not some variation of it.
    pub fn remote_for(&self, data: &Dataset) -> Option<&dyn Remote> {
        self.remote.as_ref().filter(|(held, _)| held.is(data)).map(|(_, remote)| &**remote)
    }

    pub fn monitor(&self) -> Arc<Monitor> {
        Arc::clone(&self.monitor)
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub(crate) fn level(&self) -> Level {
        self.level
    }

    /// Runs `work` with this pool as the one that rayon's parallel iterators use.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Runs `work` on `0..steps` in parallel, and hands the results to `fold` in that order, so
    /// that sums do not depend on which thread finished first. Each thread has its own `scratch`.
    ///
    /// Jobs nest: `work` may start a job of its own, which the threads that are idle then join.
    /// Only the outermost job is shown as progress. While a thread waits for its inner job it may
    /// take up other steps, so `work` must not start a job while it holds a lock that another step
    /// needs. For the same reason `fold` must start no job at all.
    pub fn fold<Scratch, T: Send>(
        &self,
        stage: Stage,
        steps: usize,
        scratch: impl Fn() -> Scratch + Sync,
        work: impl Fn(&mut Scratch, usize) -> T + Sync,
        fold: impl FnMut(T) + Send,
    ) -> Result<()> {
        let monitor = &self.monitor;
        let is_outermost = self.pool.current_thread_index().is_none();
        if is_outermost {
            *monitor.stage.lock().unwrap() = (stage, steps);
            monitor.done.store(0, Relaxed);
        }

        let next_step = AtomicUsize::new(0);
        let in_order = InOrder::new(fold);
        let take_steps = || {
            let mut own_scratch = None;
            while !monitor.is_cancelled() {
                let step = next_step.fetch_add(1, Relaxed);
                if step >= steps {
                    break;
                }
                in_order.hand_in(step, work(own_scratch.get_or_insert_with(&scratch), step));
                monitor.done.fetch_add(is_outermost.into(), Relaxed);
            }
        };
        self.pool.scope(|scope| {
            for _ in 1..self.threads().min(steps) {
                scope.spawn(|_| take_steps());
            }
            take_steps();
        });
        if monitor.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The results of `work` on `0..steps`, computed in parallel, or the error of the first step
    /// that fails.
    pub fn try_map<T: Send>(
        &self,
        stage: Stage,
        steps: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map(stage, steps, work)?.into_iter().collect()
    }

    /// The results of `work` on `0..steps`, computed in parallel.
    pub fn map<T: Send>(
        &self,
        stage: Stage,
        steps: usize,
        work: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        // Batches keep the queue's cost small when the steps are many and short.
        let batch = steps.div_ceil(BATCHES_PER_THREAD * self.threads()).max(1);
        let run = |(): &mut (), index: usize| -> Vec<T> {
            (index * batch..steps.min((index + 1) * batch)).map(&work).collect()
        };
        let mut results = Vec::with_capacity(steps);
        self.fold(stage, steps.div_ceil(batch), || (), run, |part| results.extend(part))?;
        Ok(results)
    }
}

/// Passes results to a function in the order of their steps, on whichever thread finds one due.
struct InOrder<T, Fold>(Mutex<Queue<T, Fold>>);

struct Queue<T, Fold> {
    waiting: BTreeMap<usize, T>,
    due: usize,
    /// It is `None` while a thread is using it.
    fold: Option<Fold>,
}

impl<T, Fold: FnMut(T)> InOrder<T, Fold> {
    fn new(fold: Fold) -> Self {
        Self(Mutex::new(Queue { waiting: BTreeMap::new(), due: 0, fold: Some(fold) }))
    }

    fn hand_in(&self, step: usize, result: T) {
        let mut queue = self.0.lock().unwrap();
        queue.waiting.insert(step, result);
        let Some(mut fold) = queue.fold.take() else { return };
        while let Queue { waiting, due, .. } = &mut *queue
            && let Some(result) = waiting.remove(due)
        {
            *due += 1;
            // The other threads go on meanwhile, unless their results are piling up.
            if waiting.len() < MAX_BACKLOG {
                drop(queue);
                fold(result);
                queue = self.0.lock().unwrap();
            } else {
                fold(result);
            }
        }
        queue.fold = Some(fold);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn nested_jobs_keep_their_order_for_any_number_of_threads() {
        for threads in [1, 2, 7] {
            let runtime = Runtime::new(Some(threads)).unwrap();
            let inner = |outer: usize| runtime.map(Stage::Scoring, 50, |step| 50 * outer + step);
            let all = runtime.try_map(Stage::Checking, 20, inner).unwrap().concat();
            assert_eq!(all, (0..1000).collect::<Vec<_>>());
            assert_eq!(runtime.monitor().progress(), (Stage::Checking, 20, 20));
        }
    }

    #[test]
    fn an_inner_job_takes_the_idle_threads_and_does_not_wait_for_a_busy_one() {
        let runtime = Runtime::new(Some(3)).unwrap();
        let [both_outer_started, both_inner_started, inner_ended] = [2; 3].map(Barrier::new);
        let outer = |step: usize| {
            both_outer_started.wait();
            if step == 0 {
                runtime.map(Stage::Scoring, 2, |_| both_inner_started.wait().is_leader()).unwrap();
            }
            inner_ended.wait();
            step
        };
        assert_eq!(runtime.map(Stage::Checking, 2, outer).unwrap(), [0, 1]);
    }
}
