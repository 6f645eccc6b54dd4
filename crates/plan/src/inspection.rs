//! What the inspector is asked and what it answers, as plain data for views to draw.
//!
//! Lists with an entry for each thread of a group are in the order of `local_invocation_index`.

use serde::{Deserialize, Serialize};

use crate::{Finding, Launch, ResourceId, Span, Thread, ThreadRef, unflatten, volume};

/// Long work is done in slices. Asking the same question again carries it on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer<T> {
    Ready(T),
    /// The share that is done.
    Working(f32),
    /// A sentence that says why there is no answer.
    Unavailable(String),
}

/// A check, as far as it has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// The most severe first.
    pub findings: Vec<Finding>,
    pub progress: Progress,
    /// Says which frames and how many threads were covered, and what was left out.
    pub coverage: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    Running,
    Complete,
    /// It has ended without seeing everything, so having no findings means nothing.
    Incomplete,
}

/// One thread's read or write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub kind: TouchKind,
    pub thread: ThreadRef,
    /// The thread's global ID, with as many axes as its launch has.
    pub id: String,
    pub span: Span,
    /// Such as `particles[3].velocity`.
    pub place: String,
    /// The texel or element. `None` in shared memory and out of bounds.
    pub cell: Option<(ResourceId, u64)>,
    /// What was read, or what the write left there.
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TouchKind {
    Read,
    Write,
    /// An atomic read and write in one.
    Update,
}

/// Accesses in the order in which they ran. Only so many are listed, but all are counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Touches {
    /// Names the cell or the thread.
    pub subject: String,
    pub listed: Vec<Touch>,
    pub reads: u64,
    pub writes: u64,
}

/// All that one thread read and wrote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub touches: Touches,
    pub areas: Vec<Area>,
}

/// The cells of one texture, buffer or shared variable that a thread touched, by flat index, sorted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub name: String,
    /// `None` in shared memory.
    pub resource: Option<ResourceId>,
    pub extent: [u32; 3],
    pub read: Vec<u32>,
    pub written: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// The last writer, for [`CellMap::writer`].
    Writer,
    Writes,
    /// The instructions that the last writer ran.
    Instructions,
}

/// A number for each texel or element. It is zero where no thread wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellMap {
    pub values: Vec<u32>,
    /// The number of each dispatch's first thread, and its launch.
    pub dispatches: Vec<(u32, Launch)>,
}

impl CellMap {
    /// The thread that a value of [`Measure::Writer`] stands for.
    pub fn writer(&self, value: u32) -> Option<(Launch, Thread)> {
        let number = value.checked_sub(1)?;
        let index = self.dispatches.partition_point(|&(first, _)| first <= number).checked_sub(1)?;
        let (first, launch) = self.dispatches[index];
        Some((launch, launch.nth_thread((number - first).into())))
    }
}

impl Launch {
    /// Counts through the groups in order, and through each group's threads in order.
    pub fn nth_thread(&self, number: u64) -> Thread {
        let size = volume(self.size) as u64;
        let groups = self.groups.map(|count| count.max(1));
        Thread { group: unflatten(number / size, groups), local: unflatten(number % size, self.size) }
    }
}

/// Values as shades from 1 to 255, with 0 where there is no value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heat {
    #[serde(with = "serde_bytes")]
    pub shades: Vec<u8>,
    /// What the first and the last shade stand for. Empty where there is no value at all.
    pub range: [String; 2],
}

/// A moment in one group's run, seen from one of its threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub thread: ThreadRef,
    /// Counts the statements that the group's waves have run, in the order in which they took turns.
    pub step: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Motion {
    Stay,
    /// To the thread's first breakpoint, or else its first statement.
    Begin(Vec<Breakpoint>),
    Back,
    Over,
    Into,
    Out,
    ToBarrier,
    Continue(Vec<Breakpoint>),
    /// To a step of the timeline, changing to a thread of the wave that ran it.
    ToStep(u32),
    /// To the same statement in another thread.
    ToThread(ThreadRef),
    /// To where a thread first runs the code at one of these places.
    ToCode(ThreadRef, Vec<Span>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakpoint {
    /// Counts from 1 through the whole text, as the editor does.
    pub line: u32,
    /// An expression of IDs and variables. Where it is empty, the chosen thread stops.
    pub condition: String,
}

/// What the debugger shows at a position: the state just before a statement runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub position: Position,
    pub launch: Launch,
    /// `None` once the thread's wave has finished.
    pub span: Option<Span>,
    /// One or two sentences on what is about to happen.
    pub summary: String,
    /// Why a motion did not do what was asked, if it did not.
    pub remark: String,
    /// The functions that the thread is in, the entry point first.
    pub stack: Vec<String>,
    pub variables: Vec<Binding>,
    pub lanes: Vec<Lane>,
    /// What `values` and `heat` show: the expression asked for, or else a variable worth seeing.
    pub shown: String,
    pub values: Vec<String>,
    pub heat: Heat,
    pub shared: Vec<SharedVariable>,
    pub timeline: Timeline,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: String,
    pub type_name: String,
    /// The function that declares it, or the kind of global that it is.
    pub scope: String,
    pub value: String,
    /// The thread's last statement declared or changed it.
    pub is_fresh: bool,
}

/// What a thread does when its wave is at the statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lane {
    Active,
    /// Active at a branch whose condition is true for it.
    Taken,
    NotTaken,
    /// Its wave runs the statement without it.
    Masked,
    /// Its whole wave skips the statement.
    Absent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedVariable {
    pub name: String,
    pub extent: [u32; 3],
    pub values: Vec<String>,
    pub heat: Heat,
    pub writers: Vec<Option<LastWrite>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastWrite {
    pub local_index: u32,
    pub span: Span,
    /// No barrier has been passed since.
    pub is_recent: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub steps: u32,
    pub waves: u32,
    pub turns: Vec<Turn>,
    /// The first step after each barrier.
    pub barriers: Vec<u32>,
}

/// A run of steps by one wave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub wave: u32,
    pub start: u32,
    pub end: u32,
    /// Some of the wave's threads are masked off.
    pub is_divergent: bool,
}

/// What a `//! watch` recorded in one dispatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    pub name: String,
    pub span: Span,
    pub summary: String,
    /// Each thread's last value, by flattened global ID within `extent`.
    pub heat: Heat,
    pub extent: [u32; 3],
    /// For each thread of the group asked about, its values in order.
    pub rows: Vec<String>,
}

/// What a line costs in one frame, in a model of a GPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    pub span: Span,
    /// How often a wave ran it.
    pub waves: u64,
    /// How often a thread ran it.
    pub threads: u64,
    /// The share of those waves' lanes that were active.
    pub active: f32,
    pub accesses: Vec<AccessCost>,
}

/// Averages over the waves that made the access.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccessCost {
    pub name: String,
    pub kind: TouchKind,
    pub is_shared: bool,
    /// The 128-byte segments touched, or in shared memory the turns that the busiest bank needs.
    pub mean: f32,
    /// The same, had the bytes lain side by side.
    pub ideal: f32,
}
