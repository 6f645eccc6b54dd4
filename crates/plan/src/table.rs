//! CSV: numbers in from a spreadsheet, and a buffer's or texture's cells out.

use crate::{Form, Shape, Type, counted};

/// A line's cells, trimmed, without the empty ones at its end.
struct Row {
    line: u64,
    cells: Vec<String>,
}

/// A table's numbers, row by row, for an [`crate::Asset::Numbers`].
///
/// Titles and headings above the numbers are skipped, as are blank rows and columns. Cells may be parted
/// by commas, semicolons or tabs. The error is a sentence that names the line.
pub fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let mut rows = rows(text.trim_start_matches('\u{feff}'));
    let (mut above, mut first) = (Vec::new(), None);
    for row in rows.by_ref() {
        if row.filled().all(is_number) {
            first = Some(row);
            break;
        }
        above.push(row);
    }
    let first = first.ok_or_else(|| match above.iter().find(|row| row.filled().any(starts_like_number)) {
        Some(row) => row.refusal(),
        None => "It has no rows of numbers.".to_owned(),
    })?;
    let width = first.filled().count();
    // A mistyped row must not pass for a heading.
    if let Some(row) =
        above.iter().find(|row| row.filled().count() == width && row.filled().any(starts_like_number))
    {
        return Err(row.refusal());
    }
    let has_single_heading =
        above.last().is_some_and(|row| row.filled().count() == 1 && row.line + 1 == first.line);

    let mut reader =
        Reader { shape: first.cells.iter().map(|cell| !cell.is_empty()).collect(), ..Reader::default() };
    let first_line = first.line;
    [first].into_iter().chain(rows).try_for_each(|row| reader.row(&row, first_line))?;
    if has_single_heading && width == 2 && delimiter(text) == b',' && reader.point.is_none() {
        return Err(format!(
            "Line {first_line} has two whole numbers under one heading, which may be one number with a decimal \
             comma. Use decimal points, or give each column a heading."
        ));
    }
    reader.finish()
}

/// The rows that are not blank.
fn rows(text: &str) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let records =
        builder.delimiter(delimiter(text)).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut line, mut counted_to) = (1, 0);
    records.into_records().flatten().filter_map(move |record| {
        // A record's position may lie before the line breaks that precede it.
        let start =
            text.len() - text[record.position()?.byte() as usize..].trim_start_matches(['\r', '\n']).len();
        let passed = &text[counted_to..start];
        line += passed.matches('\n').count().max(passed.matches('\r').count()) as u64;
        counted_to = start;
        let mut cells: Vec<String> =
            record.iter().map(|cell| cell.trim().trim_matches('"').replace('−', "-")).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { line, cells })
    })
}

/// Judged by the last line with a digit in it, as titles may have any punctuation.
fn delimiter(text: &str) -> u8 {
    let line = text
        .rsplit(['\r', '\n'])
        .find(|line| line.contains(|c: char| c.is_ascii_digit()))
        .unwrap_or_default();
    [b';', b'\t'].into_iter().find(|mark| line.trim().as_bytes().contains(mark)).unwrap_or(b',')
}

fn is_number(cell: &str) -> bool {
    cell.replacen(',', ".", 1).parse::<f64>().is_ok()
}

fn starts_like_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '.', '(', '\'', '$', '£', '€'])
        .starts_with(|c: char| c.is_ascii_digit())
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    fn refusal(&self) -> String {
        let cell: String =
            self.filled().find(|cell| !is_number(cell)).unwrap_or_default().chars().take(40).collect();
        format!("Line {} has `{cell}`, which is not a plain number such as 1234.5.", self.line)
    }
}

#[derive(Default)]
struct Reader {
    /// Which cells of the first row hold a number.
    shape: Vec<bool>,
    numbers: Vec<f64>,
    /// The first line with a decimal point.
    point: Option<u64>,
    /// The first cell with a comma, and its line.
    comma: Option<(u64, String)>,
    /// Some cell, such as `1,5`, cannot be using its comma to mark thousands.
    has_decimal_comma: bool,
}

impl Reader {
    fn row(&mut self, row: &Row, first_line: u64) -> Result<(), String> {
        for cell in row.filled() {
            self.numbers.push(cell.replacen(',', ".", 1).parse().map_err(|_| row.refusal())?);
            if let Some((whole, fraction)) = cell.split_once(',') {
                let whole = whole.trim_start_matches(['-', '+']);
                self.has_decimal_comma |= fraction.len() != 3 || whole.len() > 3 || whole.starts_with('0');
                self.comma.get_or_insert_with(|| (row.line, cell.to_owned()));
            } else if cell.contains('.') {
                self.point.get_or_insert(row.line);
            }
        }
        if row.cells.iter().map(|cell| !cell.is_empty()).eq(self.shape.iter().copied()) {
            return Ok(());
        }
        let [found, wanted] =
            [row.filled().count(), self.shape.iter().filter(|&&is_filled| is_filled).count()];
        Err(if found == wanted {
            format!("Line {} has its numbers in other columns than line {first_line}.", row.line)
        } else {
            format!(
                "Line {} has {}, but line {first_line} has {wanted}.",
                row.line,
                counted(found as u64, "number")
            )
        })
    }

    fn finish(self) -> Result<Vec<f64>, String> {
        match self.comma {
            Some((line, cell)) if self.point.is_some() || !self.has_decimal_comma => Err(format!(
                "Line {line} has `{cell}`, whose comma may mark decimals or thousands. Save the table with \
                 decimal points and no thousands separators."
            )),
            _ => Ok(self.numbers),
        }
    }
}

/// A heading for each scalar of one of the texels or elements of the resource `name`.
pub fn columns(name: &str, form: &Form) -> Vec<String> {
    match form {
        Form::Uniform(ty) | Form::Buffer { ty, .. } => scalar_names(name, ty.elements().element),
        Form::Texture(texture) => {
            ["r", "g", "b", "a"][..texture.format.channels()].iter().map(|&c| c.into()).collect()
        }
        Form::Sampler(_) => Vec::new(),
    }
}

/// The path to each scalar of a value called `name`. A struct's fields go by their own names.
pub fn scalar_names(name: &str, ty: &Type) -> Vec<String> {
    let mut names = Vec::new();
    name_scalars(
        if matches!(ty.shape, Shape::Struct(_)) { String::new() } else { name.to_owned() },
        ty,
        &mut names,
    );
    names
}

fn name_scalars(path: String, ty: &Type, names: &mut Vec<String>) {
    let lanes = |path: String, count: u8| {
        ["x", "y", "z", "w"].into_iter().take(count.into()).map(move |lane| format!("{path}.{lane}"))
    };
    match &ty.shape {
        Shape::Scalar(_) => names.push(path),
        Shape::Vector { length, .. } => names.extend(lanes(path, *length)),
        Shape::Matrix { columns, rows, .. } => {
            names.extend((0..*columns).flat_map(|column| lanes(format!("{path}[{column}]"), *rows)))
        }
        Shape::Array { element, length, .. } => {
            (0..length.unwrap_or(0))
                .for_each(|index| name_scalars(format!("{path}[{index}]"), element, names));
        }
        Shape::Struct(fields) => {
            let dot = if path.is_empty() { "" } else { "." };
            fields
                .iter()
                .for_each(|field| name_scalars(format!("{path}{dot}{}", field.name), &field.ty, names));
        }
    }
}

/// The whole texels or elements in `cells`, a row each, under their [`columns`]. [`numbers`] reads it back.
pub fn csv(name: &str, form: &Form, cells: &[u8]) -> Vec<u8> {
    // A spreadsheet would take such a heading for a formula, a number or a truth value.
    let as_text = |heading: String| {
        let is_value =
            is_number(&heading) || ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(&heading));
        if is_value || heading.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            format!("'{heading}")
        } else {
            heading
        }
    };
    let stride = form.cell_bytes(0..1);
    let rows = cells.chunks_exact((stride.end - stride.start).max(1) as usize);
    let spelt = rows
        .map(|cell| form.read_cell(cell).into_iter().map(|(scalar, value)| scalar.spell(value)).collect());
    let headings: Vec<String> = columns(name, form).into_iter().map(as_text).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = [headings].into_iter().chain(spelt).try_for_each(|row| writer.write_record(row));
    writer.into_inner().unwrap_or_default()
}
