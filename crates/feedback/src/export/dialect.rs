//! How JavaScript and C spell the same things.

use threadlens_plan::{Form, Scalar};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// A page of HTML with a script.
    WebGl,
    C,
}

const NUMBERS_A_LINE: usize = 8;

impl Dialect {
    pub(super) fn template(self) -> &'static str {
        self.pick(include_str!("page.html"), include_str!("main.c"))
    }

    pub(super) fn pick<T>(self, webgl: T, c: T) -> T {
        if self == Self::WebGl { webgl } else { c }
    }

    pub(super) fn null(self) -> &'static str {
        self.pick("null", "0")
    }

    pub(super) fn global(self, variable: &str) -> String {
        format!("{} {variable};\n", self.pick("let", "static GLuint"))
    }

    /// Turns `gl.drawArrays(gl.POINTS` into `glDrawArrays(GL_POINTS`, outside string literals.
    pub(super) fn respell(self, line: &str) -> String {
        let code = |part: &str| {
            let mut pieces = part.split("gl.");
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(first, |line, piece| match piece.split_at_checked(1) {
                Some((first, rest)) if first != first.to_uppercase() => {
                    format!("{line}gl{}{rest}", first.to_uppercase())
                }
                _ => format!("{line}GL_{piece}"),
            })
        };
        let part = |(index, part): (usize, &str)| {
            if self == Self::C && index % 2 == 0 { code(part) } else { part.to_owned() }
        };
        line.split('"').enumerate().map(part).collect::<Vec<_>>().join("\"")
    }

    /// A literal that holds exactly `text`, and that nothing in it can end.
    pub(super) fn string(self, text: &str) -> String {
        if self == Self::WebGl {
            let escapes = [
                ("\\", "\\\\"),
                ("`", "\\`"),
                ("${", "\\${"),
                ("</", "<\\/"),
                ("<!", "<\\!"),
                ("\0", "\\x00"),
            ];
            return format!(
                "`{}`",
                escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
            );
        }
        let byte = |byte: u8| match byte {
            b'"' | b'\\' => format!("\\{}", char::from(byte)),
            b' '..=b'~' => char::from(byte).to_string(),
            // A zero would end the string early.
            _ => format!("\\{:03o}", if byte == 0 { b' ' } else { byte }),
        };
        // Two question marks may begin a trigraph.
        let line = |line: &str| {
            line.bytes().map(byte).collect::<String>().replace("??", "?\\?").replace("??", "?\\?")
        };
        text.lines().map(|text| format!("\n  \"{}\\n\"", line(text))).collect()
    }

    /// The array's type in JavaScript, and its elements' in C.
    fn type_of(self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::F32 | Scalar::F16 => self.pick("Float32Array", "GLfloat"),
            Scalar::I32 | Scalar::Bool => self.pick("Int32Array", "GLint"),
            Scalar::U32 => self.pick("Uint32Array", "GLuint"),
        }
    }

    pub(super) fn array(self, scalar: Scalar, items: &[String]) -> String {
        let (ty, items) = (self.type_of(scalar), items.join(", "));
        self.pick(format!("new {ty}([{items}])"), format!("(const {ty}[]){{{items}}}"))
    }

    pub(super) fn offset(self, bytes: u64) -> String {
        self.pick(bytes.to_string(), format!("(const void *){bytes}"))
    }

    /// A declaration for the top of the file, and a definition for its end.
    pub(super) fn data(self, name: &str, form: &Form, bytes: &[u8]) -> (String, String) {
        let words = || {
            bytes
                .chunks(4)
                .map(|word| std::array::from_fn::<u8, 4, _>(|at| word.get(at).copied().unwrap_or(0)))
        };
        let kinds = match form {
            Form::Buffer { ty, .. } | Form::Uniform(ty) => ty.scalar_kinds(),
            _ => Vec::new(),
        };
        let is_plain = |&kind: &Scalar| {
            kinds.iter().all(|&other| other == kind) && words().all(|word| kind.read(&word).is_finite())
        };
        let scalar = kinds.first().copied().filter(is_plain);
        let spell = |word: [u8; 4]| match scalar {
            Some(scalar) => scalar.spell(scalar.read(&word)),
            None => format!("{:#010x}", u32::from_le_bytes(word)),
        };
        let numbers: Vec<_> = words().map(spell).collect();
        let rows: String =
            numbers.chunks(NUMBERS_A_LINE).map(|row| format!("  {},\n", row.join(", "))).collect();
        let ty = self.type_of(scalar.unwrap_or(Scalar::U32));
        match self {
            Self::WebGl => (String::new(), format!("const {name} = new {ty}([\n{rows}]);\n")),
            Self::C => {
                let head = format!("static {ty} {name}[{}]", numbers.len());
                (format!("{head};\n"), format!("{head} = {{\n{rows}}};\n"))
            }
        }
    }
}
