//! Writes random programs that have no race and no result that WGSL leaves open.

use fastrand::Rng;

/// What the code at hand may use and do.
#[derive(Clone, Default)]
struct Scope {
    /// Expressions of type `u32`.
    readable: Vec<String>,
    assignable: Vec<String>,
    /// Those of `readable` that are the same in a whole group.
    uniform: Vec<String>,
    in_loop: bool,
    /// The statement that leaves the function.
    may_return: bool,
    is_main: bool,
    /// All of the group's threads are here.
    may_wait: bool,
    depth: u32,
}

pub struct Generator {
    rng: Rng,
    names: u32,
    functions: u32,
    threads: u32,
    statements_left: i32,
}

const RESULTS: u32 = 4;

pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let size = rng.choice([[1, 1], [3, 1], [2, 4], [20, 1], [8, 4], [8, 8], [10, 10], [16, 16]]).unwrap();
    let groups = [rng.u32(1..6), rng.u32(1..3)];
    let threads = size[0] * size[1];
    let mut generator = Generator { rng, names: 0, functions: 0, threads, statements_left: 0 };
    let functions: String = (0..generator.rng.u32(0..3)).map(|_| generator.function()).collect();
    format!(
        "//! dispatch {} {}\n//! size results {}\n//! fill input random {seed}
@group(0) @binding(0) var<storage, read_write> results: array<u32>;
@group(0) @binding(1) var<storage, read> input: array<u32, 64>;
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>, 4>;
var<workgroup> tile: array<u32, {threads}>;
var<private> own = 3u;
const table = array(5u, 0u, 4000000000u, 17u);
{functions}
@compute @workgroup_size({}, {})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {{
let mine = {RESULTS}u * (id.y * {}u + id.x);
{}}}\n",
        groups[0],
        groups[1],
        RESULTS * threads * groups[0] * groups[1],
        size[0],
        size[1],
        size[0] * groups[0],
        generator.main(),
    )
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn pick(&mut self, options: &[String]) -> String {
        self.rng.choice(options).unwrap().clone()
    }

    fn main(&mut self) -> String {
        let may_wait = self.rng.bool();
        let mut scope = Scope {
            readable: strings(&["id.x", "id.y", "lane", "group.x", "group.y", "own", "a", "b", "c"]),
            assignable: strings(&["own", "a", "b", "c"]),
            uniform: strings(&["group.x", "group.y", "input[1]"]),
            may_return: !may_wait,
            is_main: true,
            may_wait,
            ..Scope::default()
        };
        self.statements_left = 22;
        let body = self.statements(&mut scope, 8);
        format!("var a = lane; var b = group.x; var c = 1u;\n{body}{}\n", Self::FINISH)
    }

    const FINISH: &str = "results[mine] += a; results[mine + 1] += b; results[mine + 2] += c ^ own;";

    fn function(&mut self) -> String {
        let mut scope = Scope {
            readable: strings(&["x", "y", "(*p)", "own"]),
            assignable: strings(&["(*p)", "own"]),
            uniform: strings(&["input[2]"]),
            may_return: true,
            ..Scope::default()
        };
        self.statements_left = 7;
        let (body, result) = (self.statements(&mut scope, 4), self.expression(&scope, 2));
        self.functions += 1;
        format!(
            "fn f{}(x: u32, y: u32, p: ptr<function, u32>) -> u32 {{\n{body}return {result};\n}}\n",
            self.functions - 1
        )
    }

    fn statements(&mut self, scope: &mut Scope, most: u32) -> String {
        (0..self.rng.u32(most.div_ceil(3)..=most)).map(|_| self.statement(scope) + "\n").collect()
    }

    /// `is_uniform`: all threads that come to it go in.
    fn block(&mut self, scope: &Scope, is_uniform: bool) -> String {
        let mut inner =
            Scope { may_wait: scope.may_wait && is_uniform, depth: scope.depth + 1, ..scope.clone() };
        let mut body = self.statements(&mut inner, 3);
        if self.rng.u32(0..4) == 0 {
            body += &self.exit(&inner);
        }
        format!("{{\n{body}}}")
    }

    fn exit(&mut self, scope: &Scope) -> String {
        match self.rng.u32(0..5) {
            0 | 1 if scope.in_loop => "break;".into(),
            2 | 3 if scope.in_loop => "continue;".into(),
            _ if !scope.may_return => String::new(),
            _ if scope.is_main => format!("{} return;", Self::FINISH),
            _ => format!("return {};", self.expression(scope, 1)),
        }
    }

    fn statement(&mut self, scope: &mut Scope) -> String {
        self.statements_left -= 1;
        let may_nest = scope.depth < 4 && self.statements_left > 0;
        let (target, value) = (self.pick(&scope.assignable), self.expression(scope, 2));
        match self.rng.u32(0..22) {
            0..=2 if may_nest => self.branch(scope),
            3..=5 if may_nest => self.repeat(scope),
            6 if may_nest => {
                let [a, b, c] = [(); 3].map(|()| self.block(scope, false));
                format!("switch ({value}) % 5u {{ case 0u, 3u: {a} default: {b} case 1u: {c} }}")
            }
            7 | 8 => format!("if {} {{ {} }}", self.condition(scope, 1), self.exit(scope)),
            9..=12 => self.declaration(scope, value),
            13 | 14 if self.functions > 0 => {
                let (function, other, copy) =
                    (self.rng.u32(0..self.functions), self.expression(scope, 1), self.name("t"));
                format!(
                    "var {copy} = {target}; let r{copy} = f{function}({value}, {other}, &{copy}); {target} = r{copy} + {copy};"
                )
            }
            15 | 16 if scope.may_wait => {
                let from = format!("({}) % {}u", self.expression(scope, 1), self.threads);
                format!(
                    "tile[lane] = {value}; workgroupBarrier(); {target} = tile[{from}]; workgroupBarrier();"
                )
            }
            17 => format!("atomicAdd(&totals[({}) & 3u], {value});", self.expression(scope, 1)),
            18 if scope.is_main => format!("results[mine + 3] = results[mine + 3] * 31u + ({value});"),
            19 => {
                let (other, copy) = (self.pick(&scope.assignable), self.name("s"));
                format!("let {copy} = {target}; {target} = {other}; {other} = {copy};")
            }
            _ => format!("{target} {}= {value};", self.rng.choice(["", "", "+", "^", "-"]).unwrap()),
        }
    }

    fn declaration(&mut self, scope: &mut Scope, value: String) -> String {
        let (name, index) = (self.name("v"), self.pick(&strings(&["own", "input[3]"])));
        let index = if scope.is_main && self.rng.bool() { "lane".into() } else { index };
        let (text, parts) = match self.rng.u32(0..7) {
            0 | 1 => {
                scope.readable.push(name.clone());
                return format!("let {name} = {value};");
            }
            2 => (format!("var {name} = {}u;", self.rng.u32(0..4)), vec![name]),
            3 => (format!("var {name}: u32;"), vec![name]),
            4 => {
                (format!("var {name} = vec2u({value}, 2u);"), vec![format!("{name}.x"), format!("{name}.y")])
            }
            5 => (
                format!("var {name}: array<u32, 4>;"),
                vec![format!("{name}[{index} & 3u]"), format!("{name}[1]")],
            ),
            _ => (format!("var {name} = {value};"), vec![name]),
        };
        scope.readable.extend(parts.clone());
        scope.assignable.extend(parts);
        text
    }

    fn branch(&mut self, scope: &Scope) -> String {
        let is_uniform = self.rng.u32(0..3) == 0;
        let condition = if is_uniform {
            format!("({} & 1u) == 0u", self.pick(&scope.uniform))
        } else {
            self.condition(scope, 2)
        };
        let accept = self.block(scope, is_uniform);
        let reject =
            if self.rng.bool() { format!(" else {}", self.block(scope, is_uniform)) } else { String::new() };
        format!("if {condition} {accept}{reject}")
    }

    fn repeat(&mut self, scope: &Scope) -> String {
        let (counter, is_uniform) = (self.name("i"), self.rng.bool());
        let bound = if is_uniform { self.pick(&scope.uniform) } else { self.expression(scope, 1) };
        // A loop with barriers in it is left only by its condition.
        let waits = scope.may_wait && is_uniform && self.rng.bool();
        let mut inner = Scope { in_loop: !waits, ..scope.clone() };
        inner.readable.push(counter.clone());
        inner.uniform.extend(waits.then(|| counter.clone()));
        let (start, body) = (format!("let n{counter} = 1u + ({bound}) % 4u;"), self.block(&inner, waits));
        if self.rng.bool() {
            return format!("{start} for (var {counter} = 0u; {counter} < n{counter}; {counter}++) {body}");
        }
        let (target, step) = (self.pick(&scope.assignable), self.expression(&inner, 1));
        format!(
            "{start} var {counter} = 0u; loop {{ let k{counter} = {step}; {body} \
             continuing {{ {target} += k{counter}; {counter}++; break if {counter} >= n{counter}; }} }} {target} ^= {counter};"
        )
    }

    fn condition(&mut self, scope: &Scope, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.expression(scope, depth.min(1)));
        match self.rng.u32(0..6) {
            0 | 1 if depth > 0 => {
                let [p, q] = [(); 2].map(|()| self.condition(scope, depth - 1));
                format!("({p}) {} !({q})", self.rng.choice(["&&", "||"]).unwrap())
            }
            2 => format!("(i32({a}) <= i32({b}))"),
            3 => format!("(({a}) % 7u > ({b}) % 5u)"),
            _ => format!("((({a}) & {}u) == 0u)", self.rng.u32(1..4)),
        }
    }

    /// It always has a variable in it, so it is never a constant that overflows.
    fn expression(&mut self, scope: &Scope, depth: u32) -> String {
        if depth == 0 {
            return self.pick(if self.rng.clone().u32(0..5) == 0 { &scope.uniform } else { &scope.readable });
        }
        let [a, b] = [(); 2].map(|()| {
            let depth = self.rng.u32(0..depth);
            self.expression(scope, depth)
        });
        let operator = self.rng.choice(["+", "+", "-", "*", "^", "|", "&", "/", "%"]).unwrap();
        match self.rng.u32(0..14) {
            0 | 1 => {
                format!("({a} {operator} {}u)", self.rng.choice([1, 2, 3, 8, 100, 0xffff_ffffu32]).unwrap())
            }
            2 => format!("({a} {} ({b} & 31u))", self.rng.choice(["<<", ">>"]).unwrap()),
            3 => format!("({a} * {b} + {})", self.pick(&scope.readable)),
            4 => format!("select({a}, {b}, {})", self.condition(scope, 0)),
            5 => format!("input[{a} & 63u]"),
            6 => format!("(table[{a} & 3u] + vec3u({a}, {b}, 9u)[{b} % 3u])"),
            7 => format!(
                "u32(abs(f32({a} & 255u) * f32({b} & 63u) {} f32({b} & 15u)))",
                self.rng.choice(["+", "-"]).unwrap()
            ),
            8 => format!("{}({a}, {b})", self.rng.choice(["min", "max"]).unwrap()),
            _ => format!("({a} {operator} {b})"),
        }
    }
}
