//! Which accesses conflict with which.
//!
//! Two atomics never make a data race, and locks, polls and compare-and-swap loops rely on that. But code
//! that clears, then accumulates, then reads the total is as wrong without its barriers as if it did.

use threadlens_cpu::{AccessKind, AccessSite, SiteId, SiteKind};

use crate::kernel::Kernel;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read,
    Write,
    /// Atomics that may meet any other.
    FreeRead,
    FreeWrite,
    /// Atomics that belong to one phase.
    Clear,
    Accumulate,
    Total,
}

impl Role {
    pub fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The bits of the roles that it conflicts with.
    pub fn opponents(self) -> u8 {
        use Role::*;
        let roles: &[Role] = match self {
            Read => &[Write, FreeWrite, Clear, Accumulate],
            Write => &[Read, Write, FreeRead, FreeWrite, Clear, Accumulate, Total],
            FreeRead => &[Write],
            FreeWrite => &[Read, Write],
            Clear => &[Read, Write, Accumulate, Total],
            Accumulate => &[Read, Write, Clear, Total],
            Total => &[Write, Clear, Accumulate],
        };
        roles.iter().fold(0, |all, role| all | role.bit())
    }
}

/// The roles of one memory's sites, which are in the order of the code. `wgsl` is the lowered text.
pub fn roles(kernel: &Kernel, wgsl: &str, sites: &[(SiteId, &AccessSite)]) -> Vec<Role> {
    let text = |site: SiteId| wgsl.get(kernel.site(site).span.range()).unwrap_or_default();
    let is_update = |access: &AccessSite| access.kind == AccessKind::AtomicUpdate;
    let exchanges = sites.iter().any(|&(site, access)| is_update(access) && text(site).contains("Exchange"));
    let may_poll = |site: SiteId| {
        let loops = (0..site).filter(|&earlier| {
            matches!(kernel.site(earlier).kind, SiteKind::Loop) && !text(earlier).starts_with("for")
        });
        loops.into_iter().any(|around| {
            kernel.info.call_stack(site).any(|inner| kernel.site(around).span.contains(inner.span))
        })
    };
    let role = |(index, &(site, access)): (usize, &(SiteId, &AccessSite))| {
        let (before, after) = (&sites[..index], &sites[index + 1..]);
        let is_written_again = || {
            let next_write = after.iter().find(|(_, later)| later.kind.writes());
            next_write.is_some_and(|&(later, _)| {
                !(site..later).any(|between| matches!(kernel.site(between).kind, SiteKind::Barrier(_)))
            })
        };
        match access.kind {
            kind if !kind.is_atomic() || kernel.is_plain[site] => {
                if kind.writes() {
                    Role::Write
                } else {
                    Role::Read
                }
            }
            AccessKind::AtomicUpdate if !exchanges => Role::Accumulate,
            AccessKind::AtomicStore
                if !exchanges && !before.iter().any(|(_, earlier)| earlier.kind.reads()) =>
            {
                Role::Clear
            }
            AccessKind::AtomicLoad
                if !exchanges
                    && before.iter().any(|(_, earlier)| earlier.kind.writes())
                    && !is_written_again()
                    && !may_poll(site) =>
            {
                Role::Total
            }
            kind if kind.writes() => Role::FreeWrite,
            _ => Role::FreeRead,
        }
    };
    sites.iter().enumerate().map(role).collect()
}
