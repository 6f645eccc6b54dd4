//! Compiles HLSL compute shaders, as Unity takes them, to readable WGSL with Direct3D's meaning.
//!
//! The text is preprocessed, parsed and checked once for each set of macros that its kernels have.
//! The checker lowers all of them into one IR module, from which the writer makes the [`Translation`].
//!
//! [`Translation`]: threadlens_plan::Translation

pub mod assist;
mod ast;
mod check;
mod constant;
mod error;
mod intrinsics;
mod ir;
mod lex;
mod limits;
mod parse;
mod parts;
mod preprocess;
mod semantics;
mod types;
mod unity;
mod write;

use bumpalo::Bump;
use threadlens_plan::{Finding, Sketch, Translated, Translation, byte_size, has_errors};
use threadlens_sketch::MAX_TEXT_BYTES;

use check::{Checker, Program};
use error::{Error, Result};
use preprocess::{Define, KernelPragma, Pragmas, Preprocessor};
pub use unity::unity_script;

/// There is a translation unless a finding is an error.
pub fn translate(sketch: &Sketch) -> Translated {
    if sketch.text.len() > MAX_TEXT_BYTES {
        let message = format!("The text is longer than {}.", byte_size(MAX_TEXT_BYTES as u64));
        return Translated { translation: None, findings: vec![Finding::compile_error(message)] };
    }
    let mut program = Program::default();
    let translation = compile(sketch, &mut program).unwrap_or_else(|error| {
        program.findings.push(error.into_finding());
        None
    });
    program.findings.sort_by_key(|finding| (finding.severity, finding.spans.first().copied()));
    Translated { translation, findings: program.findings }
}

fn compile(sketch: &Sketch, program: &mut Program) -> Result<Option<Translation>> {
    let arena = Bump::new();
    let mut preprocessor = Preprocessor::new(sketch, &arena);
    let Pragmas { kernels, keywords, defines } = preprocessor.pragmas()?;
    check_kernel_count(kernels.iter().map(|kernel| kernel.name))?;

    let mut variants: Vec<&[Define]> = Vec::new();
    for own in kernels.iter().map(|kernel| &kernel.defines[..]).chain(kernels.is_empty().then_some(&[][..])) {
        if !variants.contains(&own) {
            variants.push(own);
        }
    }
    let mut compiled = Vec::new();
    for &own in &variants {
        let tokens = preprocessor.run(&[&defines[..], own].concat())?;
        let items = match parse::items(&tokens, &arena) {
            (items, None) => items,
            (_, Some(error)) => return Err(error),
        };
        let mut checker = Checker::new(program, &items);
        compiled.extend(check_kernels(&mut checker, sketch, &kernels, own)?);
        checker.check_pixel_shaders();
        // With several sets of macros, a function may be meant for only some of them.
        if variants.len() == 1 {
            checker.check_unreached(sketch.main_file().span);
        }
    }
    if has_errors(&program.findings) {
        return Ok(None);
    }
    compiled.sort_by_key(|&(position, _)| position);
    program.module.kernels = compiled.into_iter().map(|(_, kernel)| kernel).collect();
    write::translation(&program.module, sketch, keywords).map(Some)
}

/// The kernels that have these macros, each with its place in the order. Without any `#pragma kernel`,
/// every function with `[numthreads]` is one.
fn check_kernels<'a>(
    checker: &mut Checker<'_, 'a>,
    sketch: &Sketch,
    pragmas: &[KernelPragma<'a>],
    defines: &[Define<'a>],
) -> Result<Vec<(usize, ir::Kernel)>> {
    let names: Vec<_> = match pragmas.first() {
        Some(first) => {
            let line = sketch.text[..first.name.span.start as usize].rfind('#').unwrap_or_default();
            checker.note_unlisted(&pragmas.iter().map(|pragma| pragma.name.text).collect::<Vec<_>>(), line);
            let own = pragmas.iter().enumerate().filter(|(_, pragma)| pragma.defines == defines);
            own.map(|(position, pragma)| (position, pragma.name)).collect()
        }
        None => checker.marked_functions().into_iter().enumerate().collect(),
    };
    check_kernel_count(names.iter().map(|&(_, name)| name))?;
    Ok(names.into_iter().filter_map(|(position, name)| Some((position, checker.kernel(name)?))).collect())
}

fn check_kernel_count<'a>(mut names: impl Iterator<Item = ast::Name<'a>>) -> Result<()> {
    match names.nth(limits::KERNELS) {
        Some(extra) => {
            Err(Error::limit(extra.span, format!("There are more than {} kernels.", limits::KERNELS)))
        }
        None => Ok(()),
    }
}
