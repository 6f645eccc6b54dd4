//! Which outputs are captured, in what order and in which mode.

use threadlens_plan::sketch::{self, CaptureMode, Directive, Name};
use threadlens_plan::{Finding, FindingKind, Severity, Span, Type};

use super::{Capabilities, Planner};
use crate::bindings::dimensions;
use crate::glsl::{Declared, Storage, numeric};

const BUILT_IN_OUTPUTS: [(&str, &str); 2] = [("gl_Position", "vec4"), ("gl_PointSize", "float")];

#[derive(Clone)]
pub struct Varying {
    pub name: String,
    pub ty: Type,
    pub span: Option<Span>,
}

pub struct Capture {
    pub mode: CaptureMode,
    pub varyings: Vec<Varying>,
    pub left_out: Vec<String>,
    /// The buffers' names: as many as there are buffers, or none.
    pub into: Vec<Name>,
}

impl Planner<'_> {
    pub(super) fn capture(&mut self) -> Capture {
        let written = self.setting(|directive| match directive {
            Directive::Capture(capture) => Some(capture.clone()),
            _ => None,
        });
        let (span, asked) = (written.as_ref().map(|&(_, span)| span), written.unwrap_or_default().0);
        let capturable = self.capturable();
        let varyings = match asked.varyings.as_slice() {
            [] => self.default_varyings(&capturable),
            names => self.named_varyings(names, &capturable),
        };
        let fits_apart = broken_limit(CaptureMode::Separate, &varyings, &Capabilities::PORTABLE).is_none();
        let default = if fits_apart && (asked.into.len() != 1 || varyings.len() == 1) {
            CaptureMode::Separate
        } else {
            CaptureMode::Interleaved
        };
        let mode = asked.mode.unwrap_or(default);
        self.check_limits(mode, &varyings, span);
        if span.is_none() && varyings.len() > 1 {
            let names: Vec<&str> = varyings.iter().map(|varying| varying.name.as_str()).collect();
            let message = format!("`{}` are captured, {}.", names.join("`, `"), mode.word());
            let varyings = names.into_iter().map(Name::from).collect();
            self.guess(
                message,
                vec![Directive::Capture(sketch::Capture { mode: Some(mode), varyings, into: Vec::new() })],
            );
        }
        let buffers = if mode == CaptureMode::Separate { varyings.len() } else { 1 };
        let into = self.buffer_names(asked.into, buffers);
        let names = capturable.into_iter().map(|output| output.name);
        let left_out = names.filter(|name| varyings.iter().all(|varying| varying.name != *name)).collect();
        Capture { mode, varyings, left_out, into }
    }

    fn capturable(&self) -> Vec<Varying> {
        let declared = self.vertex().stored(Storage::Out).filter_map(|output| match &output.declared {
            Declared::Data(ty) if dimensions(ty).is_some() => {
                Some(Varying { name: output.name.clone(), ty: ty.clone(), span: Some(output.span) })
            }
            _ => None,
        });
        let built_in = (BUILT_IN_OUTPUTS.into_iter().filter(|(name, _)| self.vertex().mentions(name)))
            .filter_map(|(name, ty)| Some(Varying { name: name.to_owned(), ty: numeric(ty)?, span: None }));
        declared.chain(built_in).collect()
    }

    /// Every `out`, or else the position.
    fn default_varyings(&mut self, capturable: &[Varying]) -> Vec<Varying> {
        let declared = capturable.iter().filter(|output| output.span.is_some()).count();
        if capturable.is_empty() {
            let message = "There is nothing to capture. Declare an output, such as `out float result;`, that is no \
                           array or struct.";
            self.error(self.vertex().main, message.to_owned());
        }
        capturable.iter().take(declared.max(1)).cloned().collect()
    }

    fn named_varyings(&mut self, names: &[Name], capturable: &[Varying]) -> Vec<Varying> {
        let mut varyings: Vec<Varying> = Vec::new();
        for name in names {
            let whole = name.text.split(['.', '[']).next().unwrap_or_default();
            let declared = self.vertex().variables.iter().find(|variable| variable.name == whole);
            let is_compound = capturable.iter().all(|output| output.name != whole);
            let found = capturable.iter().find(|output| output.name == name.text);
            let message = match (found, declared.map(|variable| variable.storage)) {
                (Some(_), _) if varyings.iter().any(|earlier| earlier.name == name.text) => {
                    "is captured twice"
                }
                (Some(found), _) => {
                    varyings.push(found.clone());
                    continue;
                }
                (None, Some(Storage::Out)) if is_compound => {
                    "cannot be captured: WebGL2 takes scalars, vectors and matrices, but no array or struct"
                }
                (None, Some(Storage::In | Storage::Uniform)) => "is an input. Only an `out` can be captured",
                (None, _) => {
                    let known: Vec<&str> = capturable.iter().map(|output| output.name.as_str()).collect();
                    self.unknown(name, "output", &known);
                    continue;
                }
            };
            self.error(name.span, format!("`{name}` {message}."));
        }
        varyings
    }

    fn check_limits(&mut self, mode: CaptureMode, varyings: &[Varying], span: Option<Span>) {
        let here = broken_limit(mode, varyings, self.device).map(|broken| (Severity::Error, broken));
        let elsewhere = || Some((Severity::Warning, broken_limit(mode, varyings, &Capabilities::PORTABLE)?));
        let Some((severity, (claim, limit))) = here.or_else(elsewhere) else { return };
        let (portable, own) = (limit(&Capabilities::PORTABLE), limit(self.device));
        let message =
            format!("{claim}. WebGL2 guarantees {portable} everywhere, and this device allows {own}.");
        let mut finding = Finding::new(FindingKind::Limit, severity, message).at(span.or(self.vertex().main));
        if mode == CaptureMode::Separate {
            let varyings = varyings.iter().map(|varying| varying.name.as_str().into()).collect();
            let interleaved =
                sketch::Capture { mode: Some(CaptureMode::Interleaved), varyings, into: Vec::new() };
            finding =
                finding.with_fix("Interleave", vec![self.original.write(&Directive::Capture(interleaved))]);
        }
        self.findings.push(finding);
    }

    /// The names after `into`, if they will do.
    fn buffer_names(&mut self, into: Vec<Name>, buffers: usize) -> Vec<Name> {
        let errors = self.findings.len();
        for (index, name) in into.iter().enumerate() {
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            if self.vertex().stored(Storage::In).any(|input| input.name == name.text) {
                self.both_ways(name);
            } else if !name.text.chars().all(is_word) {
                self.error(name.span, "A buffer's name takes only ASCII letters, digits and `_`.".to_owned());
            } else if self.free_name(&name.text) != name.text
                || into[..index].iter().any(|other| other.text == name.text)
            {
                self.error(
                    name.span,
                    format!("The name `{name}` is taken. Each buffer needs one of its own."),
                );
            }
        }
        if let Some(last) = into.last().filter(|_| into.len() != buffers) {
            let buffers = threadlens_plan::counted(buffers as u64, "buffer");
            self.error(last.span, format!("This capture fills {buffers}, but `into` names {}.", into.len()));
        }
        if self.findings.len() == errors { into } else { Vec::new() }
    }

    pub(super) fn both_ways(&mut self, buffer: &Name) {
        let message = format!(
            "`{buffer}` cannot be both input and output: a draw may not read the buffer that it captures into. \
             Capture into a second buffer, and exchange the two after each draw with `//! swap`."
        );
        self.error(buffer.span, message);
    }
}

type Limit = fn(&Capabilities) -> u32;

/// A sentence without its full stop that states what is past a limit, and that limit.
fn broken_limit(mode: CaptureMode, varyings: &[Varying], device: &Capabilities) -> Option<(String, Limit)> {
    let components = |varying: &Varying| varying.ty.scalar_count();
    let demands: Vec<(String, u64, Limit)> = match mode {
        CaptureMode::Interleaved => {
            let total = varyings.iter().map(components).sum();
            vec![(format!("The interleaved outputs have {total} components"), total, |it| {
                it.interleaved_components
            })]
        }
        CaptureMode::Separate => {
            let (count, widest) =
                (varyings.len() as u64, varyings.iter().max_by_key(|varying| components(varying))?);
            let width =
                format!("`{}` has {} components, in a separate buffer", widest.name, components(widest));
            vec![
                (format!("{count} outputs are captured into separate buffers"), count, |it| {
                    it.separate_attributes
                }),
                (width, components(widest), |it| it.separate_components),
            ]
        }
    };
    let mut broken = demands.into_iter().filter(|(_, value, limit)| *value > limit(device).into());
    broken.next().map(|(claim, _, limit)| (claim, limit))
}
