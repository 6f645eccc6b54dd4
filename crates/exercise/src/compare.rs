//! Finds the texels or elements in which an answer's output differs from the solution's.

use threadlens_plan::{Form, Scalar, Texture, counted, thousands, unflatten, volume};

/// The same sum in another order must pass, and so must a colour that rounds the other way.
const FLOAT_TOLERANCE: f64 = 1e-4;
const HALF_TOLERANCE: f64 = 2e-3;
const COLOUR_TOLERANCE: f64 = 1.5 / 255.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub name: String,
    pub form: Form,
    /// A flat array has the shape in which the solution covers it.
    pub extent: [u32; 3],
    pub target: Vec<u8>,
    pub actual: Vec<u8>,
    /// Flat indices, in order. Empty where only a field outside the array differs.
    pub wrong: Vec<u64>,
}

impl Mismatch {
    /// `target` and `actual` are all the bytes of two resources of this form.
    pub(crate) fn find(
        name: &str,
        form: &Form,
        extent: [u32; 3],
        target: Vec<u8>,
        actual: Vec<u8>,
    ) -> Option<Self> {
        if target == actual {
            return None;
        }
        let mut mismatch =
            Self { name: name.to_owned(), form: form.clone(), extent, target, actual, wrong: Vec::new() };
        let differs = |&cell: &u64| {
            let [target, actual] = mismatch.cell(cell);
            target
                .into_iter()
                .zip(actual)
                .any(|((scalar, target), (_, actual))| !is_close(form, scalar, target, actual))
        };
        mismatch.wrong = (0..volume(form.extent()) as u64).filter(differs).collect();
        let mut has_other_fault = false;
        if let Form::Buffer { ty, .. } = form {
            ty.for_each_scalar(0, &mut |offset, scalar| {
                let [target, actual] =
                    [&mismatch.target, &mismatch.actual].map(|bytes| scalar.read(&bytes[offset..]));
                has_other_fault |= !is_close(form, scalar, target, actual);
            });
        }
        (has_other_fault || !mismatch.wrong.is_empty()).then_some(mismatch)
    }

    fn cell(&self, index: u64) -> [Vec<(Scalar, f64)>; 2] {
        let start = self.form.cell_bytes(index..index).start as usize;
        [&self.target, &self.actual].map(|bytes| self.form.read_cell(&bytes[start..]))
    }

    pub fn summary(&self) -> String {
        let (wrong, all) =
            (self.wrong.len() as u64, counted(volume(self.form.extent()), self.form.cell_noun()));
        match wrong {
            0 => format!("A field of `{}` outside its array is wrong.", self.name),
            _ => format!(
                "{} of the {all} of `{}` {} wrong.",
                thousands(wrong),
                self.name,
                if wrong == 1 { "is" } else { "are" }
            ),
        }
    }

    /// Such as "`sums[3]` should be 12, and is 7."
    pub fn describe(&self, index: u64) -> String {
        let spell = |scalars: Vec<(Scalar, f64)>| {
            let rounded = |&(scalar, value): &(Scalar, f64)| scalar.spell((value * 1e4).round() / 1e4);
            let values = scalars.iter().take(8).map(rounded).collect::<Vec<_>>().join(", ");
            if scalars.len() == 1 { values } else { format!("({values})") }
        };
        let [target, actual] = self.cell(index).map(spell);
        let position = unflatten(index, self.form.extent());
        let axes = if matches!(self.form, Form::Texture(_)) {
            position[..self.form.axes()].iter().map(u32::to_string).collect()
        } else {
            vec![index.to_string()]
        };
        format!("`{}[{}]` should be {target}, and is {actual}.", self.name, axes.join(", "))
    }
}

fn is_close(form: &Form, scalar: Scalar, target: f64, actual: f64) -> bool {
    let tolerance = match form {
        _ if !scalar.is_float() => 0.0,
        Form::Texture(Texture { format, .. }) if format.is_normalised() => COLOUR_TOLERANCE,
        Form::Texture(Texture { format, .. }) if format.channel_bits()[0] < 32 => HALF_TOLERANCE,
        _ if scalar == Scalar::F16 => HALF_TOLERANCE,
        _ => FLOAT_TOLERANCE,
    };
    target == actual
        || (target.is_nan() && actual.is_nan())
        || (target - actual).abs() <= tolerance * target.abs().max(1.0)
}
