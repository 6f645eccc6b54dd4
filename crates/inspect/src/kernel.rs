//! What observers keep at hand about the dispatch that is running.

use std::cell::OnceCell;
use std::rc::Rc;

use threadlens_cpu::{AccessKind, At, DebugInfo, Dispatch, Place, Site, SiteId};
use threadlens_plan::inspection::TouchKind;
use threadlens_plan::{Launch, NoteKind, Thread, ThreadRef, flatten, unflatten, volume};

use crate::memory::Memory;
use crate::statements::Statements;
use crate::subject::Source;

/// A kernel's debug information, in the user's terms.
#[derive(Default)]
pub struct Kernel {
    pub info: Rc<DebugInfo>,
    /// By site.
    pub lines: Vec<u32>,
    /// By site: how many calls deep it is.
    pub depths: Vec<u32>,
    /// By site: an atomic load or store that the user wrote as a plain access.
    pub is_plain: Vec<bool>,
    /// The resources, then the shared variables.
    pub memories: Vec<Rc<Memory>>,
    statements: OnceCell<Rc<Statements>>,
}

impl Kernel {
    pub fn new(source: &Source, info: &Rc<DebugInfo>) -> Self {
        let plain: Vec<_> = source.noted(NoteKind::PlainAccess).collect();
        let is_plain =
            |site: &Site| plain.iter().any(|note| note.contains(site.span) || site.span.start == note.start);
        let resources = (0..source.plan.resources.len()).map(|id| Memory::of_resource(&source.plan, id));
        let shared = info.shared.iter().map(|variable| Memory::of_shared(source, variable));
        Self {
            info: info.clone(),
            lines: info.sites.iter().map(|site| source.line(site.source)).collect(),
            depths: (0..info.sites.len()).map(|site| info.call_stack(site).count() as u32).collect(),
            is_plain: info.sites.iter().map(is_plain).collect(),
            memories: resources.chain(shared).map(Rc::new).collect(),
            statements: OnceCell::new(),
        }
    }

    pub fn statements(&self, source: &Source) -> Rc<Statements> {
        self.statements.get_or_init(|| Statements::new(source, self).into()).clone()
    }

    /// A position in [`Kernel::memories`].
    #[inline]
    pub fn index_of(&self, place: Place) -> usize {
        match place {
            Place::Resource(resource) => resource,
            Place::Shared(variable) => self.memories.len() - self.info.shared.len() + variable,
        }
    }

    #[inline]
    pub fn memory(&self, place: Place) -> &Rc<Memory> {
        &self.memories[self.index_of(place)]
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.info.sites[site]
    }
}

#[derive(Clone)]
pub struct Running {
    pub kernel: Rc<Kernel>,
    pub pass: usize,
    pub repeat: u32,
    pub launch: Launch,
    /// By resource.
    pub slots: Rc<[usize]>,
    pub wave_size: u32,
    pub group: [u32; 3],
    /// The group's first thread, as [`Launch::nth_thread`] counts.
    pub first_number: u32,
}

impl Default for Running {
    fn default() -> Self {
        let launch = Launch { size: [1; 3], groups: [0; 3] };
        Self {
            kernel: Rc::default(),
            pass: 0,
            repeat: 0,
            launch,
            slots: Rc::default(),
            wave_size: 1,
            group: [0; 3],
            first_number: 0,
        }
    }
}

impl Running {
    pub fn new(
        kernel: Rc<Kernel>,
        &Dispatch { pass, repeat, launch, slots, wave_size, .. }: &Dispatch,
    ) -> Self {
        Self { kernel, pass, repeat, launch, slots: slots.into(), wave_size, group: [0; 3], first_number: 0 }
    }

    pub fn enter_group(&mut self, group: [u32; 3]) {
        self.group = group;
        self.first_number = (flatten(group, self.launch.groups) as u32).wrapping_mul(self.group_size());
    }

    pub fn group_size(&self) -> u32 {
        volume(self.launch.size) as u32
    }

    /// The number of a wave's lane 0.
    #[inline]
    pub fn number(&self, at: At) -> u32 {
        self.first_number.wrapping_add(at.first_thread)
    }

    /// A thread of the running group.
    pub fn local(&self, index: u32) -> ThreadRef {
        self.refer(Thread { group: self.group, local: unflatten(index.into(), self.launch.size) })
    }

    pub fn numbered(&self, number: u32) -> ThreadRef {
        self.refer(self.launch.nth_thread(number.into()))
    }

    fn refer(&self, thread: Thread) -> ThreadRef {
        ThreadRef { pass: self.pass, repeat: self.repeat, thread }
    }

    /// A thread's global ID, with as many axes as the launch has.
    pub fn id(&self, thread: Thread) -> String {
        position(self.launch.global(thread), self.launch.threads())
    }
}

/// "7", "(7, 2)" or "(7, 2, 0)", by the axes that `extent` has.
pub fn position([x, y, z]: [u32; 3], extent: [u32; 3]) -> String {
    match extent {
        [_, 0 | 1, 0 | 1] => x.to_string(),
        [_, _, 0 | 1] => format!("({x}, {y})"),
        _ => format!("({x}, {y}, {z})"),
    }
}

pub fn touch_kind(kind: AccessKind) -> TouchKind {
    match (kind.reads(), kind.writes()) {
        (true, true) => TouchKind::Update,
        (true, false) => TouchKind::Read,
        (false, _) => TouchKind::Write,
    }
}
