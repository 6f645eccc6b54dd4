//! The device's errors, in the terms of the sketch.

use std::rc::Rc;

use threadlens_plan::{Finding, FindingKind, Fitted, Severity, Span, has_errors};

use crate::context::Context;
use crate::program::Program;

/// What the device's compiler says about the code without its guards.
pub(crate) fn verdict(context: &Context, fitted: &Fitted) -> impl Future<Output = Vec<Finding>> + use<> {
    let (module, _reported_below) =
        context.checked(|| context.pipelines.borrow_mut().module(&context.device, &fitted.unguarded));
    let (info, source_map, wgsl) =
        (module.get_compilation_info(), fitted.source_map.clone(), fitted.unguarded.clone());
    async move {
        let mut findings: Vec<Finding> = Vec::new();
        for message in info.await.messages {
            // wgpu has already turned the browser's UTF-16 offsets into bytes.
            let span = message.location.and_then(|at| source_map.source(marked(&wgsl, at)?));
            let text = sentence(&message.message);
            match (message.message_type, findings.last_mut()) {
                // A note explains the message before it.
                (wgpu::CompilationMessageType::Info, Some(explained)) => {
                    explained.message = format!("{} {text}", explained.message);
                    let is_new = |span: &Span| !explained.spans.contains(span);
                    explained.spans.extend(span.filter(is_new));
                }
                (wgpu::CompilationMessageType::Info, None) => {}
                (wgpu::CompilationMessageType::Warning, _) => {
                    findings.push(Finding::new(FindingKind::Compile, Severity::Warning, text).at(span));
                }
                (wgpu::CompilationMessageType::Error, _) => {
                    findings.push(Finding::compile_error(text).at(span))
                }
            }
        }
        // The user can do nothing about a warning on code that they did not write.
        findings.retain(|finding| finding.severity == Severity::Error || !finding.spans.is_empty());
        findings
    }
}

/// Where a message has a place but no length, it gets the word there.
fn marked(wgsl: &str, at: wgpu::SourceLocation) -> Option<Span> {
    let word = wgsl.get(at.offset as usize..)?.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    let length = if at.length == 0 { word.len().max(1) as u32 } else { at.length };
    Some(Span { start: at.offset, end: at.offset + length })
}

/// Why the device refused a program: the compiler's errors, or else `error` itself.
pub(crate) async fn refusal(context: &Context, program: &Rc<Program>, error: wgpu::Error) -> Vec<Finding> {
    let findings = verdict(context, &program.fitted).await;
    if has_errors(&findings) {
        return findings;
    }
    vec![objection(error).at(program.plan.kernels.first().map(|kernel| kernel.entry.span))]
}

pub(crate) fn objection(error: wgpu::Error) -> Finding {
    match error {
        wgpu::Error::OutOfMemory { .. } => Finding::new(
            FindingKind::Limit,
            Severity::Error,
            "The GPU has too little free memory for this sketch. Make its textures or buffers smaller.",
        ),
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            // Dawn goes on to list the calls that were under way.
            let cause = description.split("\n - While").next().unwrap_or_default();
            let words: Vec<_> = cause.split_whitespace().collect();
            Finding::compile_error(format!("The GPU refused this sketch. {}", sentence(&words.join(" "))))
        }
    }
}

/// A compiler's message in the style of a finding.
fn sentence(message: &str) -> String {
    let message = message.trim().trim_end_matches('.');
    let is_quoting = message.matches('\'').count().is_multiple_of(2);
    let mut text = if is_quoting { message.replace('\'', "`") } else { message.to_owned() };
    let begins_with_word =
        text.split(' ').next().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    if let Some(first) = text.get_mut(..1).filter(|_| begins_with_word) {
        first.make_ascii_uppercase();
    }
    if !text.ends_with('?') {
        text.push('.');
    }
    text
}
