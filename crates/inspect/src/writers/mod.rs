//! Who touched what: by cell, by thread, and as a map of a whole resource.

pub mod footprint;
pub mod history;
pub mod map;

use threadlens_cpu::{AccessKind, AccessSite, SiteId, SiteKind};
use threadlens_plan::inspection::{Touch, Touches};
use threadlens_plan::{Plan, ResourceId, ThreadRef};

use crate::kernel::{Running, touch_kind};
use crate::value::{rounded, spell_exactly};

/// Of reads, and as many again of writes, so that many reads never crowd out the one write.
const MOST_LISTED: u64 = 100;
const MOST_SCALARS: usize = 8;

/// One lane's part in an access.
struct Event<'a> {
    run: &'a Running,
    site: SiteId,
    thread: ThreadRef,
    address: u32,
    words: &'a [u32],
}

fn access_at(run: &Running, site: SiteId) -> Option<&AccessSite> {
    match &run.kernel.site(site).kind {
        SiteKind::Access(access) => Some(access),
        _ => None,
    }
}

/// Counts an access, and says whether it is still to be listed.
fn count(touches: &mut Touches, kind: AccessKind) -> bool {
    touches.reads += u64::from(kind.reads());
    touches.writes += u64::from(kind.writes());
    (if kind.writes() { touches.writes } else { touches.reads }) <= MOST_LISTED
}

impl Event<'_> {
    fn describe(&self, plan: &Plan) -> Option<Touch> {
        let access = access_at(self.run, self.site)?;
        let memory = self.run.kernel.memory(access.place?);
        let spell = |(&(_, scalar), &word): (&(u32, threadlens_plan::Scalar), &u32)| {
            // The engine holds an `f16` as an `f32`.
            let held = if scalar.is_float() { threadlens_plan::Scalar::F32 } else { scalar };
            let number = held.read(&word.to_le_bytes());
            spell_exactly(
                held,
                if access.scalars.len() > 1 && held.is_float() { rounded(number, 4) } else { number },
            )
        };
        let kept = match memory.resource.map(|resource| &plan.resources[resource].form) {
            Some(threadlens_plan::Form::Texture(texture)) => texture.format.channels(),
            _ => MOST_SCALARS,
        };
        let mut values: Vec<_> = access.scalars.iter().zip(self.words).take(kept).map(spell).collect();
        values.extend((access.scalars.len() > MOST_SCALARS).then(|| "…".to_owned()));
        let value = match (access.kind, access.scalars.first().zip(self.words.get(1))) {
            (AccessKind::AtomicUpdate, Some(found)) => format!("{} → {}", spell(found), values.join("")),
            _ if values.len() > 1 => format!("({})", values.join(", ")),
            _ => values.join(""),
        };
        Some(Touch {
            kind: touch_kind(access.kind),
            thread: self.thread,
            id: self.run.id(self.thread.thread),
            span: self.run.kernel.site(self.site).source.unwrap_or_default(),
            place: memory.path(self.address, access.size),
            cell: memory.resource.zip(memory.cell(self.address).map(u64::from)),
            value,
        })
    }
}

/// The resource whose writers are those of `resource`: itself, or the one of which it is a copy.
fn origin(plan: &Plan, resource: ResourceId) -> ResourceId {
    plan.resources[resource].declared.mirrors.unwrap_or(resource)
}
