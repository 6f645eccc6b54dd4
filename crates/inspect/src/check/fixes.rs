//! Edits that mend a finding, where one edit is sure to leave valid code.

use threadlens_cpu::SiteKind;
use threadlens_plan::sketch::Groups;
use threadlens_plan::{Fix, Form, Shape, Span, TextEdit, edits, product};
use threadlens_wgsl::syntax::{StmtId, StmtKind};

use super::tally::{Judge, Witness};
use crate::memory::Space;

impl Judge<'_> {
    pub fn dispatch_fix(&self, pass: usize, groups: [u32; 3]) -> Fix {
        let change =
            |dispatch: &mut threadlens_plan::sketch::Dispatch| dispatch.groups = Groups::Counts(groups);
        let edits = edits::pass(&self.source.sketch, &self.source.plan, pass, change);
        Fix { label: format!("Dispatch {} groups", product(groups)), edits }
    }

    /// The call that makes a group wait and orders this kind of memory.
    pub fn barrier_for(&self, space: Space) -> &'static str {
        match space {
            Space::Shared => self.spelled("workgroupBarrier()", "GroupMemoryBarrierWithGroupSync()"),
            Space::Buffer => self.spelled("storageBarrier()", "DeviceMemoryBarrierWithGroupSync()"),
            Space::Texture => self.spelled("textureBarrier()", "DeviceMemoryBarrierWithGroupSync()"),
        }
    }

    /// Puts the right barrier after one that orders other memory, or in place of a fence.
    pub fn mend_barrier(&self, wrong: Span, space: Space, is_fence: bool) -> Option<Fix> {
        let text = &self.source.sketch.text;
        let end = wrong.start as usize + text[wrong.start as usize..].find(';')? + 1;
        let (statement, call) = (Span::new(wrong.start as usize, end), self.barrier_for(space));
        let edit = if is_fence {
            TextEdit::replace(statement, format!("{call};"))
        } else {
            self.insert_after(statement, call)
        };
        text[statement.range()]
            .contains("Barrier")
            .then(|| Fix { label: format!("Use {call}"), edits: vec![edit] })
    }

    /// Parts two accesses with a barrier, where every thread of the group is sure to reach it. The text says
    /// where it goes.
    pub fn add_barrier(&self, accesses: [&Witness; 2], space: Space) -> Option<(&'static str, Fix)> {
        let (influences, call, info) =
            (self.influences(), self.barrier_for(space), &accesses[0].run.kernel.info);
        let tree = &influences.tree;
        // Each access stands at its call in the innermost function that leads to both.
        let [mut first, mut second] = accesses.map(|access| info.call_stack(access.site).collect::<Vec<_>>());
        while first.len() > 1 && second.len() > 1 && first.last()?.span == second.last()?.span {
            first.pop();
            second.pop();
        }
        let (mut spans, is_in_entry) =
            ([first.last()?.span, second.last()?.span], first.last()?.caller.is_none());
        spans.sort();
        let [earlier, later] = spans.map(|span| influences.statements_around(span));
        let depth = later.iter().position(|stmt| earlier.contains(stmt))?;
        let has_barrier = |within: Span| {
            let mut sites = info.sites.iter().filter(|site| within.contains(site.span));
            sites.any(|site| matches!(site.kind, SiteKind::Barrier(spaces) if space.is_among(spaces)))
        };
        let may_have_one = |block: StmtId| {
            matches!(tree[block].kind, StmtKind::Block(_)) && self.is_uniform(block, is_in_entry)
        };
        let written = |stmt: StmtId| self.source.lowered.source_map.source(tree[stmt].span);
        let fix = |edit| Fix { label: format!("Add {call}"), edits: vec![edit] };

        // They meet on the way round a loop if it has no barrier, or if one lies between them already.
        let is_loop = |stmt: StmtId| {
            matches!(tree[stmt].kind, StmtKind::Loop { .. } | StmtKind::For { .. } | StmtKind::While { .. })
        };
        let body = later[depth..]
            .windows(2)
            .find(|pair| is_loop(pair[1]) && may_have_one(pair[0]))
            .map(|pair| pair[0]);
        if let Some(body) =
            body.filter(|&body| !has_barrier(tree[body].span) || has_barrier(spans[0].join(spans[1])))
        {
            let last = tree
                .statements(body)
                .iter()
                .rfind(|&&stmt| !matches!(tree[stmt].kind, StmtKind::Continuing { .. }))?;
            return Some(("at the end of the loop", fix(self.insert_after(written(*last)?, call))));
        }
        let statement = written(later[depth.checked_sub(1)?]).filter(|_| may_have_one(later[depth]))?;
        Some(("between the two", fix(self.insert_before(statement, &format!("{call};")))))
    }

    /// Whether a block already has a barrier of its own, or nothing that differs between threads decides
    /// who gets there.
    fn is_uniform(&self, block: StmtId, is_in_entry: bool) -> bool {
        let (influences, tree) = (self.influences(), &self.influences().tree);
        let is_barrier = |&stmt: &StmtId| match tree[stmt].kind {
            StmtKind::Call(call) => {
                tree.builtin_call(call).is_some_and(|(name, _)| name.ends_with("Barrier"))
            }
            _ => false,
        };
        let varies = |stmt| influences.control(stmt).ids || influences.control(stmt).data;
        let Some(function) = tree.global_around(tree[block].span) else { return false };
        let mut exits = tree.stmts_in(tree[function].span).filter(|(_, stmt)| {
            matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue)
                && stmt.span.start < tree[block].span.end
        });
        tree.statements(block).iter().any(is_barrier)
            || (is_in_entry && !varies(block) && !exits.any(|(exit, _)| varies(exit)))
    }

    /// Has a thread whose index is past the end return, where that skips no barrier and no loop's turn.
    pub fn add_guard(&self, access: &Witness, resource: usize) -> Option<Fix> {
        let (source, influences) = (self.source, self.influences());
        let planned = &source.plan.resources[resource];
        let (&[statement, _], &[index]) =
            (&influences.statements_around(access.site().span)[..], &influences.indices(access.site())[..])
        else {
            return None;
        };
        let is_simple =
            !source.is_hlsl() && access.site().caller.is_none() && !access.access()?.has_signed_index;
        let to_sketch = |span| {
            source
                .lowered
                .source_map
                .source(span)
                .filter(|_| is_simple && !source.plan.entry(self.pass(access)).cooperates)
        };
        let (name, index) =
            (&planned.declared.name, &source.sketch.text[to_sketch(influences.tree[index].span)?.range()]);
        let index =
            if index.contains(['&', '|', '^', '<', '>']) { format!("({index})") } else { index.to_owned() };
        let condition = match (&planned.declared.kind, &planned.form) {
            (threadlens_plan::ResourceKind::Storage { ty, .. }, _) => match ty.shape {
                Shape::Array { length: None, .. } => format!("{index} >= arrayLength(&{name})"),
                Shape::Array { length: Some(length), .. } => format!("{index} >= {length}u"),
                _ => return None,
            },
            (_, Form::Texture(texture)) if texture.extent[1] > 1 => {
                format!("any({index} >= textureDimensions({name}))")
            }
            _ => return None,
        };
        let edit = self.insert_before(
            to_sketch(influences.tree[statement].span)?,
            &format!("if ({condition}) {{ return; }}"),
        );
        Some(Fix { label: "Add a guard".to_owned(), edits: vec![edit] })
    }

    /// What parts statements here: a new line with the same indent, or a space where they share a line.
    fn separator(&self, statement: Span) -> String {
        let lead =
            self.source.sketch.text[..statement.start as usize].rsplit('\n').next().unwrap_or_default();
        if lead.trim().is_empty() { format!("\n{lead}") } else { " ".to_owned() }
    }

    fn insert_before(&self, statement: Span, code: &str) -> TextEdit {
        TextEdit::insert(statement.start, format!("{code}{}", self.separator(statement)))
    }

    fn insert_after(&self, statement: Span, call: &str) -> TextEdit {
        let has_semicolon_outside = self.source.sketch.text[statement.end as usize..].starts_with(';');
        TextEdit::insert(
            statement.end + u32::from(has_semicolon_outside),
            format!("{}{call};", self.separator(statement)),
        )
    }
}
