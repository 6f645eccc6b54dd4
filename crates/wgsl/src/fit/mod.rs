//! Fits a translation to a device.
//!
//! Three rewrites follow one another. The first drops comments. The second renumbers the bindings and
//! stands in for textures that the device lacks, which gives the code that the browser judges. The third
//! guards loops, and wraps the entry points whose launches the device cannot make as they are.
//!
//! The code depends on the plan as little as it can. Sizes, counts and budgets reach it as data.

mod bindings;
mod bounds;
mod costs;
mod fragment;
mod guards;
mod launches;
mod needs;
mod standalone;
mod texels;
mod textures;
mod trips;
mod weight;
mod wrapper;

use threadlens_plan::sketch::{Directive, apply};
use threadlens_plan::*;

use self::guards::Guards;
use self::launches::Launches;
pub use self::standalone::{Standalone, standalone};
pub(crate) use self::wrapper::argument;
use crate::for_naga;
use crate::syntax::lexer::{TokenKind, tokenise};
use crate::syntax::{DeclId, Tree, parse};

/// Why a sketch must run on the CPU, as a sentence.
type Reason = String;

pub(crate) enum Unfit {
    ForCpu(Reason),
    /// It must not run anywhere as it is.
    Refused(Box<Finding>),
}

impl From<Reason> for Unfit {
    fn from(reason: Reason) -> Self {
        Self::ForCpu(reason)
    }
}

/// What is being fitted, and to what.
#[derive(Clone, Copy)]
struct Job<'a> {
    translation: &'a Translation,
    plan: &'a Plan,
    device: &'a Device,
}

pub(crate) fn fit(
    sketch: &Sketch,
    translation: &Translation,
    plan: &Plan,
    device: &Device,
) -> Result<Fitted, Unfit> {
    let job = Job { translation, plan, device };
    let (accepted, accepting) = match device.compiler {
        Compiler::Naga => for_naga(&translation.wgsl),
        Compiler::Browser => (translation.wgsl.clone(), SourceMap::default()),
    };
    let (bare, baring) = without_comments(&accepted);

    let tree = parse(&bare);
    let is_in_buffer = bindings::in_buffers(job, &tree);
    needs::check(job, &tree, &is_in_buffer)?;
    let bounded = (plan.language == Language::Hlsl)
        .then(|| SourceMap::rewrite(&bare, bounds::rewrite(job, &tree, &is_in_buffer)));
    let tree = bounded.as_ref().map_or(tree, |(text, _)| parse(text));
    let (unguarded, binding) = SourceMap::rewrite(tree.text, bindings::rewrite(job, &tree, &is_in_buffer)?);
    let bounding = bounded.map(|(_, map)| map).unwrap_or_default();
    let source_map = translation.source_map.clone().then(accepting).then(baring).then(bounding).then(binding);

    let tree = parse(&unguarded);
    let guards = Guards::place(job, &tree);
    let launches = Launches::new(job, &tree, &guards, &is_in_buffer)?;
    let guarded = launches.any_is_wrapped().then(|| {
        let mut edits = guards.edits(&tree);
        edits.extend(wrapper::edits(job, &tree, &guards, &launches));
        apply(&unguarded, &edits)
    });
    if guards.have_turns() && !guarded.as_deref().is_none_or(|text| is_uniform(&parse(text))) {
        return Err("Its loops cannot be guarded on a GPU without upsetting its barriers.".to_owned().into());
    }
    let more_budget = Fix {
        label: "Allow 10 times the work".to_owned(),
        edits: vec![sketch.write(&Directive::Budget(plan.budget.saturating_mul(10)))],
    };
    if let Some(refusal) = weight::refusal(job, &tree) {
        return Err(Unfit::Refused(Finding { fix: Some(more_budget), ..refusal }.into()));
    }
    Ok(Fitted {
        kernels: plan.kernels.iter().map(|kernel| launches.of(&kernel.entry).kernel).collect(),
        chunks: launches.chunks(job),
        loops: guards.keywords(&tree).map(|span| source_map.source(span).unwrap_or_default()).collect(),
        more_budget,
        is_in_buffer,
        guarded,
        source_map,
        unguarded,
    })
}

/// Leaves one space or line break wherever tokens were apart.
fn without_comments(wgsl: &str) -> (String, SourceMap) {
    let (mut edits, mut end) = (Vec::new(), 0);
    let tokens = tokenise(wgsl).tokens.into_iter().filter(|token| token.kind != TokenKind::End);
    for span in tokens.map(|token| token.span).chain([Span::at(wgsl.len())]) {
        let gap = Span { start: end, end: span.start };
        let blank = match &wgsl[gap.range()] {
            _ if gap.is_empty() || gap.start == 0 || span.is_empty() => "",
            written if written.contains('\n') => "\n",
            _ => " ",
        };
        if wgsl[gap.range()] != *blank {
            edits.push(TextEdit::replace(gap, blank));
        }
        end = span.end;
    }
    SourceMap::rewrite(wgsl, edits)
}

/// Whether a browser would let the barriers and subgroup operations stand.
fn is_uniform(tree: &Tree) -> bool {
    tree.errors.is_empty() && crate::uniformity::is_uniform(tree)
}

/// Adds declarations. Their names begin with `tlx_`, to keep clear of the user's.
fn append(tree: &Tree, wgsl: &str) -> TextEdit {
    TextEdit::insert(tree.text.len() as u32, format!("\n{wgsl}"))
}

impl<'a> Job<'a> {
    /// The entry points, each with its declaration.
    fn entries(self, tree: &Tree) -> impl Iterator<Item = (&'a EntryPoint, DeclId)> {
        self.translation.entries.iter().filter_map(|entry| Some((entry, tree.global(&entry.wgsl_name)?)))
    }

    /// Whether a pass runs this entry point.
    fn runs(self, entry: &EntryPoint) -> bool {
        self.plan.kernels.iter().any(|kernel| kernel.entry.wgsl_name == entry.wgsl_name)
    }
}
