//! What the analyses share: folding repeats into one finding, and putting that into words.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use threadlens_cpu::{AccessSite, Site, SiteId, SiteKind};
use threadlens_plan::{Finding, FindingKind, Pass, Severity, Span, ThreadRef};

use super::influence::{Doubt, Influences};
use crate::kernel::Running;
use crate::subject::Source;

pub struct Now {
    pub frame: u32,
    pub run: Running,
}

/// One thread at one site: the example that a finding gives.
#[derive(Clone)]
pub struct Witness {
    pub frame: u32,
    pub run: Running,
    pub site: SiteId,
    pub thread: ThreadRef,
}

impl Now {
    /// A thread of the running group.
    pub fn witness(&self, site: SiteId, local_index: u32) -> Witness {
        Witness { frame: self.frame, run: self.run.clone(), site, thread: self.run.local(local_index) }
    }
}

impl Witness {
    pub fn site(&self) -> &Site {
        self.run.kernel.site(self.site)
    }

    pub fn span(&self) -> Option<Span> {
        self.site().source
    }

    pub fn access(&self) -> Option<&AccessSite> {
        match &self.site().kind {
            SiteKind::Access(access) => Some(access),
            _ => None,
        }
    }

    pub fn id(&self) -> String {
        self.run.id(self.thread.thread)
    }
}

pub struct Tally<T> {
    pub witness: Witness,
    pub count: u64,
    pub details: T,
}

/// One tally for each line and name. Each counts only the frame in which it began, so that its number
/// does not depend on how many frames were checked.
pub struct Tallies<T>(BTreeMap<(u32, Rc<str>), Tally<T>>);

impl<T> Default for Tallies<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Tallies<T> {
    /// The thread and `details` are kept if this is the first of its kind.
    pub fn add(
        &mut self,
        now: &Now,
        (site, local_index): (SiteId, u32),
        name: &Rc<str>,
        count: u32,
        details: impl FnOnce() -> T,
    ) -> Option<&mut T> {
        let first = || Tally { witness: now.witness(site, local_index), count: 0, details: details() };
        let tally = self.0.entry((now.run.kernel.lines[site], name.clone())).or_insert_with(first);
        (tally.witness.frame == now.frame).then(|| {
            tally.count += u64::from(count);
            &mut tally.details
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Tally<T>)> {
        self.0.iter().map(|((_, name), tally)| (&**name, tally))
    }
}

/// Turns what was observed into findings.
pub struct Judge<'a> {
    pub source: &'a Source,
    first_frame: u32,
    influences: OnceCell<Influences<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(source: &'a Source, first_frame: u32) -> Self {
        Self { source, first_frame, influences: OnceCell::new() }
    }

    /// Worked out on first use, which correct code seldom comes to.
    pub fn influences(&self) -> &Influences<'a> {
        self.influences.get_or_init(|| Influences::new(self.source))
    }

    pub fn pass(&self, witness: &Witness) -> &Pass {
        &self.source.plan.passes[witness.run.pass]
    }

    pub fn line(&self, witness: &Witness) -> String {
        self.source.line_name(witness.span())
    }

    /// The WGSL or the HLSL, as the sketch is written.
    pub fn spelled(&self, wgsl: &'static str, hlsl: &'static str) -> &'static str {
        if self.source.is_hlsl() { hlsl } else { wgsl }
    }

    /// A warning at the witness, or a note where there is a doubt.
    pub fn finding(
        &self,
        kind: FindingKind,
        witness: &Witness,
        mut message: String,
        doubt: Option<Doubt>,
    ) -> Finding {
        if witness.frame > self.first_frame {
            message += &format!(" This first happens in frame {}.", witness.frame);
        }
        let severity = if doubt.is_some() { Severity::Note } else { Severity::Warning };
        message += &match doubt {
            None => String::new(),
            Some(Doubt::Unset(name)) => {
                format!(" It may only be because `{name}` is not set, and so is zero.")
            }
            Some(Doubt::Unfilled(name)) => {
                format!(" It may only be because `{name}` has no `//! fill`, and so holds zeros.")
            }
            Some(Doubt::Size(name)) => format!(" It may only be because the size of `{name}` is a guess."),
            Some(Doubt::Dispatch) => " It may only be because the number of groups is a guess.".to_owned(),
        };
        Finding { threads: vec![witness.thread], ..Finding::new(kind, severity, message).at(witness.span()) }
    }
}

/// "is" or "are", and the like.
pub fn agreeing(count: u64, one: &'static str, many: &'static str) -> &'static str {
    if count == 1 { one } else { many }
}
