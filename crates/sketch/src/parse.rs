//! The grammar of settings.

use crate::span::lines;
use crate::words::{Words, number};
use crate::*;

type Parsed<T> = Result<T, Problem>;
type Rule = fn(&mut Words) -> Parsed<Directive>;

const RESOURCE: &str = "the name of a texture or buffer";

const RULES: &[(&str, Rule)] = &[
    ("dispatch", dispatch),
    ("size", size),
    ("format", |w| {
        Ok(Directive::Format(w.name("a texture's name")?, w.name("a format such as `rgba8unorm`")?))
    }),
    ("fill", |w| Ok(Directive::Fill(w.name(RESOURCE)?, fill(w)?))),
    ("set", |w| Ok(Directive::Set(w.name("the name of a uniform or override")?, value(w)?))),
    ("swap", |w| Ok(Directive::Swap(w.name(RESOURCE)?, w.name(RESOURCE)?))),
    ("show", |w| Ok(Directive::Show(w.name(RESOURCE)?))),
    ("sampler", sampler),
    ("model", Model::parse),
    ("meshlets", Cut::parse),
    ("camera", |w| Orbit::parse(w).map(Directive::Camera)),
    ("freeze", |w| Orbit::parse(w).map(Directive::Freeze)),
    ("file", |w| Ok(Directive::File(w.rest("a file name")?))),
    ("watch", |w| Ok(Directive::Watch(w.name("a variable's name")?))),
    ("keyword", |w| Ok(Directive::Keyword(w.name("a `multi_compile` keyword")?))),
    ("budget", |w| Ok(Directive::Budget(w.count(1)?.ok_or_else(|| w.expected("a factor such as 10"))?))),
    ("wave", wave),
    ("order", order),
    ("engine", |w| one_of(w, EngineChoice::from_word, "`gpu` or `cpu`").map(Directive::Engine)),
    ("language", |w| {
        one_of(w, Language::from_word, "`wgsl`, `hlsl`, `glsl` or `compute.toys`").map(Directive::Language)
    }),
    ("vertices", |w| w.count(1)?.map(Directive::Vertices).ok_or_else(|| w.expected("a count"))),
    ("instances", |w| w.count(1)?.map(Directive::Instances).ok_or_else(|| w.expected("a count"))),
    ("capture", Capture::parse),
    ("primitive", |w| {
        one_of(w, Primitive::from_word, "`points`, `lines` or `triangles`").map(Directive::Primitive)
    }),
    ("discard", |w| {
        let switch = |word: &str| ["off", "on"].iter().position(|known| known.eq_ignore_ascii_case(word));
        one_of(w, switch, "`on` or `off`").map(|position| Directive::Discard(position == 1))
    }),
    ("colour", |w| {
        one_of(w, Colouring::from_word, "`shader`, `meshlet`, `task` or `thread`").map(Directive::Colour)
    }),
    ("divisor", |w| {
        let name = w.name("an attribute's name")?;
        Ok(Directive::Divisor(name, w.count(0)?.ok_or_else(|| w.expected("a number of instances"))?))
    }),
];

pub(crate) fn settings(text: &str) -> (Vec<Setting>, Vec<Problem>) {
    let (mut settings, mut problems) = (Vec::new(), Vec::new());
    for (offset, line) in lines(text) {
        let Some(comment) = line.find("//").filter(|&at| line[at..].starts_with("//!")) else { continue };
        let follows_code = line[..comment].contains(|c: char| !c.is_whitespace() && c != '\u{feff}');
        let mut words = Words::new(&line[comment + 3..], offset + comment + 3);
        let span = Span::new(offset + comment, words.end());
        let Some(first) = words.take(Some) else { continue };
        let hint = |message| Problem { span, message, is_hint: true };
        match RULES.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(first)) {
            Some(&(keyword, _)) if follows_code && keyword != "watch" => {
                problems.push(hint(format!("This is a comment: `//! {keyword}` needs a line of its own.")));
            }
            Some((_, rule)) => match rule(&mut words) {
                Ok(directive) if words.remaining() == 0 => settings.push(Setting { span, directive }),
                Ok(_) => problems.push(words.expected("the end of the setting")),
                Err(problem) => problems.push(problem),
            },
            None => {
                if let Some(keyword) = nearest(first, RULES.iter().map(|(keyword, _)| *keyword)) {
                    problems
                        .push(hint(format!("This line is a comment. Did you mean the setting `{keyword}`?")));
                }
            }
        }
    }
    (settings, problems)
}

fn one_of<T>(words: &mut Words, read: fn(&str) -> Option<T>, choices: &str) -> Parsed<T> {
    words.take(read).ok_or_else(|| words.expected(choices))
}

fn dispatch(words: &mut Words) -> Parsed<Directive> {
    let entry = names_entry(words).then(|| words.name("an entry point")).transpose()?;
    let groups = if words.eat("cover") {
        Groups::Cover(words.name(RESOURCE)?)
    } else if words.eat("indirect") {
        Groups::Indirect(words.name("the buffer that holds the counts")?)
    } else {
        match words.counts(0)?.as_slice() {
            [] if entry.is_none() => {
                return Err(words.expected("group counts, `cover NAME` or an entry point"));
            }
            [] => Groups::Default,
            counts => Groups::Counts([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1))),
        }
    };
    let mut dispatch = Dispatch::new(entry, groups);
    while words.remaining() > 0 {
        if words.eat("once") {
            dispatch.once = true;
        } else if words.eat("repeat") {
            dispatch.repeat = words.count(1)?.ok_or_else(|| words.expected("the number of repeats"))?;
        } else if words.eat("swap") {
            dispatch.swaps.push((words.name(RESOURCE)?, words.name(RESOURCE)?));
        } else {
            return Err(words.expected("`once`, `repeat N` or `swap A B`"));
        }
    }
    Ok(Directive::Dispatch(dispatch))
}

/// An entry point may itself be called `cover` or `indirect`; what follows tells them apart.
fn names_entry(words: &Words) -> bool {
    let is_mode = |word: &str| ["cover", "indirect"].iter().any(|mode| mode.eq_ignore_ascii_case(word));
    match (words.peek(0), words.peek(1)) {
        (None, _) => false,
        (Some(first), Some(second)) if is_mode(first) => {
            number(second).is_some() || (is_mode(second) && words.remaining() > 2)
        }
        (Some(first), _) => number(first).is_none() && !is_mode(first),
    }
}

fn size(words: &mut Words) -> Parsed<Directive> {
    let name = words.name(RESOURCE)?;
    match words.counts(1)? {
        lengths if lengths.is_empty() => Err(words.expected("a size")),
        lengths => Ok(Directive::Size(name, lengths)),
    }
}

fn fill(words: &mut Words) -> Parsed<Fill> {
    if words.eat("zero") {
        Ok(Fill::Zero)
    } else if words.eat("index") {
        Ok(Fill::Index)
    } else if words.eat("random") {
        Ok(Fill::Random { seed: words.count(0)?.unwrap_or(0), range: range(words)? })
    } else if words.eat("values") {
        some_numbers(words, "at least one value").map(Fill::Values)
    } else if words.eat("image") {
        Ok(Fill::Image(words.rest("a picture's name")?.text))
    } else if words.eat("data") {
        Ok(Fill::Data(words.rest("a file's name")?.text))
    } else if words.eat("model") {
        let parts = "`vertices`, `meshlets`, `meshlet-vertices`, `meshlet-triangles`, `indices` or `levels`";
        one_of(words, ModelPart::from_word, parts).map(Fill::Model)
    } else {
        Err(words.expected("`zero`, `index`, `random`, `values`, `image`, `data` or `model`"))
    }
}

fn value(words: &mut Words) -> Parsed<Value> {
    if let Some(live) = words.take(Live::from_word) {
        return Ok(Value::Live(live));
    }
    let values =
        some_numbers(words, "numbers, or `time`, `delta`, `frame`, `mouse`, `resolution` or `repeat`")?;
    Ok(Value::Numbers { values, range: range(words)? })
}

fn some_numbers(words: &mut Words, expected: &str) -> Parsed<Vec<f64>> {
    Some(words.numbers()).filter(|values| !values.is_empty()).ok_or_else(|| words.expected(expected))
}

fn range(words: &mut Words) -> Parsed<Option<[f64; 2]>> {
    if !words.eat("range") {
        return Ok(None);
    }
    let low = words.take(number).ok_or_else(|| words.expected("the low end of the range"))?;
    let high = words.take(|word| number(word).filter(|&high| high > low));
    Ok(Some([low, high.ok_or_else(|| words.expected("a high end above the low end"))?]))
}

fn sampler(words: &mut Words) -> Parsed<Directive> {
    let name = words.name("a sampler's name")?;
    let filter = one_of(words, Filter::from_word, "`nearest`, `linear` or `trilinear`")?;
    let wrap = words.take(Wrap::from_word).unwrap_or(Sampler::default().wrap);
    Ok(Directive::Sampler(name, Sampler { filter, wrap }))
}

fn wave(words: &mut Words) -> Parsed<Directive> {
    let lanes = |word: &str| word.parse().ok().filter(|n: &u32| n.is_power_of_two() && (4..=128).contains(n));
    one_of(words, lanes, "4, 8, 16, 32, 64 or 128").map(Directive::Wave)
}

fn order(words: &mut Words) -> Parsed<Directive> {
    let order = if words.eat("forward") {
        Order::Forward
    } else if words.eat("reverse") {
        Order::Reverse
    } else if words.eat("shuffle") {
        Order::Shuffle(words.count(0)?.unwrap_or(0))
    } else {
        return Err(words.expected("`forward`, `reverse` or `shuffle SEED`"));
    };
    Ok(Directive::Order(order))
}
