//! Puts the driver's logs into plain words, on the user's lines.

use threadlens_plan::{Finding, Severity, Span};

use super::Shader;

/// A phrase of the log, and what it means. `@` stands for the word that the log quotes.
const PLAIN_WORDS: [(&str, &str); 9] = [
    ("undeclared identifier", "`@` is not declared."),
    ("no matching overloaded function", "There is no function `@` that takes these arguments."),
    ("syntax error", "`@` cannot stand here. Look for a missing `;` or bracket before it."),
    ("redefinition", "`@` is declared twice."),
    ("reserved word", "`@` is a reserved word in GLSL ES 3.00."),
    (
        "No precision specified",
        "This type has no default precision here. Add a line such as `precision highp float;` for it.",
    ),
    (
        "must use 'flat' interpolation",
        "Integers cannot be interpolated, so this needs `flat` before its `in` or `out`.",
    ),
    (
        "can't modify an input",
        "An `in` cannot be changed. Write to an `out`, and feed it back with `//! swap`.",
    ),
    ("Missing main", "There is no `void main()`."),
];

impl Shader<'_> {
    /// The findings in the log of [`Shader::for_verdict`]. A refusal always has an error among them.
    pub fn findings(&self, log: &str, is_refused: bool) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for (line, finding) in log.lines().filter_map(|entry| self.finding(entry)) {
            // The driver's further complaints about a line follow from its first.
            let is_on_line = |earlier: &Finding| {
                earlier.severity <= finding.severity && earlier.spans.iter().any(|&span| line.contains(span))
            };
            if !findings.iter().any(is_on_line) {
                findings.push(finding);
            }
        }
        if is_refused && !threadlens_plan::has_errors(&findings) {
            let message = format!("The driver refuses the {} shader: {}", self.stage.word(), sentence(log));
            findings.push(Finding::compile_error(message).at(self.tokens[0].span));
        }
        findings
    }

    /// An entry reads `ERROR: 0:12: 'word' : reason`.
    fn finding(&self, entry: &str) -> Option<(Span, Finding)> {
        let (kind, rest) = entry.split_once(": ")?;
        let severity = match kind {
            "ERROR" => Severity::Error,
            "WARNING" => Severity::Warning,
            _ => return None,
        };
        let (place, complaint) = rest.split_once(": ")?;
        let number = place.split_once(':')?.1.parse::<usize>().unwrap_or(1);
        let quoted = complaint.strip_prefix('\'').and_then(|rest| rest.split_once("' : "));
        let (word, reason) = quoted.unwrap_or(("", complaint));

        let line = self.line(number);
        let mut on_line = self.tokens.iter().filter(|token| line.contains(token.span));
        let code = on_line.clone().map(|token| token.span).reduce(Span::join).unwrap_or(line);
        let span = on_line.find(|token| token.is(word)).map_or(code, |token| token.span);
        Some((line, Finding { severity, ..Finding::compile_error(explain(word, reason)).at(span) }))
    }

    /// A line by its number from 1, or else the last.
    fn line(&self, number: usize) -> Span {
        let lines = self.text[self.span().range()].split_inclusive('\n').take(number.max(1));
        let first = Span::at(self.span().start as usize);
        lines.fold(first, |above, line| Span::new(above.end as usize, above.end as usize + line.len()))
    }
}

fn explain(word: &str, reason: &str) -> String {
    match PLAIN_WORDS.iter().find(|(phrase, _)| reason.contains(phrase)) {
        Some(("syntax error", _)) if word.is_empty() => {
            "The code ends too soon. Is a `}` missing?".to_owned()
        }
        Some((_, plain)) => plain.replace('@', word),
        None => {
            let mixes_kinds = reason.contains(" int") && reason.contains(" float");
            let hint = if mixes_kinds {
                " GLSL ES converts nothing by itself: write `2.0` or `float(i)`."
            } else {
                ""
            };
            let subject = if word.is_empty() { String::new() } else { format!("`{word}`: ") };
            format!(
                "{subject}{}{hint}",
                sentence(&reason.replace(" '", " `").replace("' ", "` ").replace('\'', "`"))
            )
        }
    }
}

fn sentence(log: &str) -> String {
    let words: Vec<_> =
        log.split(|c: char| c.is_whitespace() || c == '\0').filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "it gives no reason.".to_owned()
    } else {
        words.join(" ").trim_end_matches('.').to_owned() + "."
    }
}

/// A link log has no lines, so the error goes to the first of `declarations` that it names.
pub fn link_error(log: &str, declarations: &[(String, Span)]) -> Finding {
    let mut words = log.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let named = words.find_map(|word| declarations.iter().rfind(|(name, _)| name == word));
    Finding::compile_error(format!("The driver cannot link the shaders: {}", sentence(log)))
        .at(named.map(|&(_, span)| span))
}
