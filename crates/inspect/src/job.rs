//! Work that is done a slice at a time, and kept for the next question like it.

use threadlens_cpu::{Cpu, Observer, Status};
use threadlens_plan::Finding;
use threadlens_plan::inspection::Answer;

/// The work that is done at one go.
pub const SLICE: u64 = Cpu::WORK_A_MILLISECOND;

/// Why there is no answer, or none yet.
pub enum Delay {
    /// The share that is done.
    Working(f32),
    Unavailable(String),
}

pub type Poll<T> = Result<T, Delay>;

impl From<Vec<Finding>> for Delay {
    fn from(refusals: Vec<Finding>) -> Self {
        let reason = refusals.first().map_or("", |refusal| &refusal.message);
        Self::Unavailable(format!("The CPU engine cannot run this code. {reason}"))
    }
}

pub fn answer<T>(poll: impl FnOnce() -> Poll<T>) -> Answer<T> {
    match poll() {
        Ok(answer) => Answer::Ready(answer),
        Err(Delay::Working(share)) => Answer::Working(share),
        Err(Delay::Unavailable(reason)) => Answer::Unavailable(reason),
    }
}

/// An engine under an observer.
pub struct Job<O> {
    pub cpu: Cpu,
    pub observer: O,
    /// The engine as it began, which shares its bytes with the subject.
    origin: Cpu,
    stopped: Option<String>,
}

impl<O: Observer> Job<O> {
    pub fn new(cpu: Cpu, observer: O) -> Self {
        Self { origin: cpu.clone(), cpu, observer, stopped: None }
    }

    /// Ends the run and frees its copies of the resources, keeping what the observer has gathered.
    pub fn release(&mut self) {
        self.cpu = self.origin.clone();
        self.cpu.cancel();
    }

    /// Does one slice of a run that is over at its first pause.
    pub fn complete(&mut self) -> Poll<&O> {
        self.advance()?;
        self.release();
        Ok(&self.observer)
    }

    /// Does one slice. The status is that of a pause or of the frame's end.
    pub fn advance(&mut self) -> Poll<Status> {
        if self.stopped.is_none() {
            match self.cpu.observe(SLICE, &mut self.observer) {
                Ok(Status::Running) => return Err(Delay::Working(self.cpu.progress())),
                Ok(status) => return Ok(status),
                Err(finding) => self.stopped = Some(finding.message),
            }
        }
        Err(Delay::Unavailable(self.stopped.clone().unwrap_or_default()))
    }
}

/// What was made for the latest key.
pub struct Latest<K, T>(Option<(K, T)>);

impl<K, T> Default for Latest<K, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, T> Latest<K, T> {
    pub fn peek(&self, key: &K) -> Option<&T> {
        self.0.as_ref().filter(|(known, _)| known == key).map(|(_, made)| made)
    }

    pub fn get(&mut self, key: K, make: impl FnOnce() -> Poll<T>) -> Poll<&mut T> {
        // The old one goes first, since both may be large.
        let kept = match self.0.take().filter(|(known, _)| *known == key) {
            Some(kept) => kept,
            None => (key, make()?),
        };
        Ok(&mut self.0.insert(kept).1)
    }
}
