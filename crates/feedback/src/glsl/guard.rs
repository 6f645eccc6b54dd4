//! Makes every loop end, and makes shaders that tell whether one had to be cut short.
//!
//! A vertex shader has nowhere to report to: one more captured output would change the layout that is
//! being studied. So a second program, the watch, runs the same code first, and lights a pixel if the
//! budget runs out. The pixel's red is the loop's number, and the rest is the vertex.

use threadlens_plan::Span;

use super::constants::evaluate;
use super::lexer::{Token, bracketed, split};
use super::{Declared, Module, Stage, Storage};

/// Loops that cannot take more turns than this between them need no guard.
const FEW_TURNS: i64 = 1024;
/// The numbers that a pixel's red can hold.
pub const MOST_LOOPS: usize = 255;

/// The fragment shader of a vertex shader's watch.
pub const FRAGMENT_WATCHER: &str = "#version 300 es
flat in highp vec4 tlx_report;
out highp vec4 tlx_pixel;
void main() { tlx_pixel = tlx_report; }
";

/// The loop with the longest unbroken run takes the blame, as its short inner loops also use up turns.
const PRELUDE: &str = "uniform highp int tlx_STAGE_budget;
highp int tlx_used = 0, tlx_longest = 0, tlx_loop = 0;
bool tlx_turn(highp int number, inout highp int run, bool goes_on) {
  run = goes_on ? run + 1 : 0;
  if (run > tlx_longest) { tlx_longest = run; tlx_loop = number; }
  return goes_on && ++tlx_used <= tlx_STAGE_budget;
}
";

const VERTEX_WATCH: &str = "flat out highp vec4 tlx_report;
void main() {
  tlx_main();
  tlx_report = vec4(tlx_loop, gl_VertexID & 255, (gl_VertexID >> 8) & 255, (gl_VertexID >> 16) & 255) / 255.0;
  gl_PointSize = 1.0;
  gl_Position = vec4(tlx_used > tlx_vertex_budget ? 0.0 : 64.0, 0.0, 0.0, 1.0);
}
";

const DISCARD_IF_WITHIN_BUDGET: &str = "if (tlx_used <= tlx_fragment_budget) discard;";

/// A shader as it runs. It has no comments, so it stays the same while settings change.
pub struct Guarded {
    pub code: String,
    /// The same code as a watch, where it has guards.
    pub watch: Option<String>,
    /// Each loop's keyword, by its number less one.
    pub loops: Vec<Span>,
}

/// Places among a module's tokens.
struct Loop {
    keyword: usize,
    condition: std::ops::Range<usize>,
}

impl Module<'_> {
    pub fn guarded(&self) -> Guarded {
        let keywords =
            || (0..self.tokens.len()).filter(|&at| ["for", "while"].contains(&self.tokens[at].text));
        let turns = keywords().try_fold(1, |turns: i64, keyword| {
            Some(turns * self.turns(keyword)?.max(2)).filter(|&turns| turns <= FEW_TURNS)
        });
        if turns.is_some() {
            return Guarded { code: self.write(&[], false), watch: None, loops: Vec::new() };
        }
        let loops: Vec<_> = keywords().map_while(|keyword| self.loop_at(keyword)).collect();
        Guarded {
            code: self.write(&loops, false),
            watch: Some(self.write(&loops, true) + &self.watch_main()),
            loops: loops.iter().map(|found| self.tokens[found.keyword].span).collect(),
        }
    }

    fn loop_at(&self, keyword: usize) -> Option<Loop> {
        let (header, _) = bracketed(&self.tokens[keyword + 1..])?;
        let (skipped, condition) = match split(header, ";")[..] {
            [start, condition, _] => (start.len() + 1, condition),
            _ => (0, header),
        };
        // A condition may declare a variable, as in `while (bool more = next())`.
        let names = condition.iter().take_while(|token| token.is_name()).count();
        let declaration = if names > 1 && names < condition.len() { names + 1 } else { 0 };
        let start = keyword + 2 + skipped;
        Some(Loop { keyword, condition: start + declaration..start + condition.len() })
    }

    /// The turns of a loop such as `for (int i = 0; i < 9; i++) { … }`, which leaves `i` alone.
    fn turns(&self, keyword: usize) -> Option<i64> {
        let (header, rest) = bracketed(&self.tokens[keyword + 1..])?;
        let [[kind, counter, _, first @ ..], [compared, comparison, bound @ ..], step] =
            split(header, ";")[..]
        else {
            return None;
        };
        let counts_up = match step {
            [a, b] => (a.is(counter.text) && b.is("++")) || (a.is("++") && b.is(counter.text)),
            _ => false,
        };
        // A bound with any of these in it would bind more loosely than the comparison.
        let is_plain = |token: &Token| {
            token.text.starts_with(|c: char| c.is_ascii_alphanumeric() || "_()+-*/".contains(c))
        };
        let is_counted = ["int", "uint"].contains(&kind.text)
            && counts_up
            && compared.is(counter.text)
            && ["<", "<="].contains(&comparison.text)
            && bound.iter().all(is_plain)
            && !self.may_change(counter.text, statement(rest));
        let value = |tokens| evaluate(tokens, &|name| self.unshadowed_constant(name));
        let (first, bound) = (value(first)?, value(bound)?);
        let fits = |value: i64| value.abs() < 1 << 14 && (value >= 0 || kind.is("int"));
        (is_counted && fits(first) && fits(bound)).then_some(bound - first + i64::from(comparison.is("<=")))
    }

    /// A global constant, unless something else is declared under its name.
    fn unshadowed_constant(&self, name: &str) -> Option<i64> {
        let value = *self.constants.get(name)?;
        let declares = |three: &&[Token]| {
            three[1].is(name)
                && (["int", "uint", "]"].contains(&three[0].text)
                    || (three[0].is(",") && ["=", ",", ";"].contains(&three[2].text)))
        };
        (self.tokens.windows(3).filter(declares).count() <= 1).then_some(value)
    }

    fn may_change(&self, variable: &str, body: &[Token]) -> bool {
        let has_out_parameters = self.tokens.windows(2).any(|pair| {
            pair[1].is("inout")
                || (pair[1].is("out") && ["(", ",", "highp", "mediump", "lowp"].contains(&pair[0].text))
        });
        let steps = |token: &Token| token.is("++") || token.is("--");
        let assigns =
            |token: &Token| token.text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&token.text);
        (0..body.len()).filter(|&at| body[at].is(variable)).any(|at| {
            let before = body[..at].iter().rfind(|token| !token.is("("));
            let after = body[at + 1..].iter().find(|token| !token.is(")"));
            let is_argument = body.get(at + 1).is_some_and(|next| next.is(",") || next.is(")"));
            before.is_some_and(steps)
                || after.is_some_and(|after| steps(after) || assigns(after))
                || (is_argument && has_out_parameters)
        })
    }

    fn write(&self, loops: &[Loop], is_watch: bool) -> String {
        let mut code = format!("#version 300 es\n{}", self.extensions);
        let mut before = vec![String::new(); self.tokens.len()];
        if !loops.is_empty() {
            code += &PRELUDE.replace("STAGE", self.stage.word());
        }
        for (Loop { condition, .. }, number) in loops.iter().zip(1..) {
            code += &format!("highp int tlx_run_{number} = 0;\n");
            before[condition.start] += &format!("tlx_turn({}, tlx_run_{number}, (", MOST_LOOPS.min(number));
            before[condition.end] += if condition.is_empty() { "true))" } else { "))" };
        }
        let mut previous = "";
        for (token, before) in self.tokens.iter().zip(before) {
            code += &before;
            match (previous, token.text) {
                ("void", "main") if is_watch => code += "tlx_main",
                // A fragment that has overrun must live to report it.
                (_, "discard") if is_watch => code += &format!("{{ {DISCARD_IF_WITHIN_BUDGET} }}"),
                ("discard", ";") if is_watch => {}
                (_, text) => code += text,
            }
            code.push(if [";", "{", "}"].contains(&token.text) { '\n' } else { ' ' });
            previous = token.text;
        }
        code
    }

    fn watch_main(&self) -> String {
        if self.stage == Stage::Vertex {
            return VERTEX_WATCH.to_owned();
        }
        let report = |output: &super::Variable| {
            let Declared::Data(ty) = &output.declared else { return None };
            let (index, element) = ty.longest_array().map_or(("", ty), |array| ("[0]", array.element));
            Some(format!("{}{index} = {}(float(tlx_loop) / 255.0);", output.name, element.name))
        };
        let reports: String = self.stored(Storage::Out).filter_map(report).collect();
        format!("void main() {{ tlx_main(); {DISCARD_IF_WITHIN_BUDGET} {reports} }}\n")
    }
}

/// At least the whole of the statement that `tokens` begin with.
fn statement<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match bracketed(tokens) {
        Some((block, _)) if tokens[0].is("{") => block,
        // Without braces of its own, it ends no later than the block around it.
        _ => {
            let mut depth = 0;
            let end = tokens.iter().position(|token| {
                depth += i32::from(token.is("{")) - i32::from(token.is("}"));
                depth < 0
            });
            &tokens[..end.unwrap_or(tokens.len())]
        }
    }
}
