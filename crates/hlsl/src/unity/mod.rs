//! A C# script that runs a sketch in Unity as its plan runs here.

mod resources;
mod uniforms;

use threadlens_plan::{Form, Pass, PassGroups, Plan, Sketch, Swap, Translation};

use resources::Field;

/// The names that the script uses, which a class of the same name would hide.
const TAKEN: [&str; 26] = [
    "Color",
    "ComputeBuffer",
    "ComputeBufferType",
    "ComputeShader",
    "Destroy",
    "Fill",
    "GUI",
    "Graphics",
    "GraphicsFormat",
    "Hash",
    "Input",
    "MonoBehaviour",
    "OnDestroy",
    "OnGUI",
    "Rect",
    "RenderTexture",
    "RunFrame",
    "ScaleMode",
    "Scatter",
    "Screen",
    "Start",
    "System",
    "Texture",
    "Time",
    "UnityEngine",
    "Update",
];

#[derive(Default)]
struct Script {
    text: String,
    indent: usize,
}

impl Script {
    fn line(&mut self, line: impl AsRef<str>) {
        let indent = if line.as_ref().is_empty() { 0 } else { self.indent };
        self.text.extend(std::iter::repeat_n("    ", indent).chain([line.as_ref(), "\n"]));
    }

    fn block(&mut self, header: impl AsRef<str>, write: impl FnOnce(&mut Self)) {
        self.line(header);
        self.line("{");
        self.indent += 1;
        write(self);
        self.indent -= 1;
        self.line("}");
    }

    fn method(&mut self, signature: &str, write: impl FnOnce(&mut Self)) {
        self.line("");
        self.block(signature, write);
    }
}

/// A `MonoBehaviour` that makes the resources, sets the uniforms and dispatches the passes.
/// Whatever `class_name` holds, the class gets a valid name.
pub fn unity_script(sketch: &Sketch, translation: &Translation, plan: &Plan, class_name: &str) -> String {
    let fields: Vec<Option<Field>> = (0..plan.resources.len()).map(|id| Field::of(plan, id)).collect();
    let mut script = Script::default();
    script.line("// Put this on a GameObject, and drag the .compute file into its Shader slot.");
    script.line(
        "using UnityEngine;\nusing UnityEngine.Experimental.Rendering;\nusing UnityEngine.Rendering;\n",
    );
    script.block(format!("public class {} : MonoBehaviour", identifier(class_name)), |script| {
        script.line("public ComputeShader shader;");
        fields.iter().flatten().for_each(|field| field.declare(script));
        plan.kernels.iter().for_each(|kernel| script.line(format!("int {}Kernel;", kernel.entry.name)));
        script.line("int frame;");
        script.method("void Start()", |script| {
            start(script, sketch, translation, plan);
            fields.iter().flatten().for_each(|field| field.create(script));
            if !plan.animates {
                script.line("RunFrame();");
            }
        });
        if plan.animates {
            script.method("void Update()", |script| script.line("RunFrame();"));
        }
        script.method("void RunFrame()", |script| {
            let mut in_force = Vec::new();
            plan.passes.iter().for_each(|own| pass(script, plan, own, &fields, &mut in_force));
            script.line("frame++;");
        });
        let is_picture = |&shown: &usize| matches!(plan.resources[shown].form, Form::Texture(texture) if texture.extent[2] == 1);
        if let Some(Some(shown)) = plan.show.filter(is_picture).map(|shown| &fields[shown]) {
            script.method("void OnGUI()", |script| {
                script.line(format!("GUI.DrawTexture(new Rect(0, 0, Screen.width, Screen.height), {}, ScaleMode.ScaleToFit, false);", shown.name));
            });
        }
        script.method("void OnDestroy()", |script| {
            fields.iter().flatten().for_each(|Field { name, .. }| script.line(format!("if ({name} != null) {name}.Release();")));
        });
        resources::helpers(script);
    });
    script.text
}

fn start(script: &mut Script, sketch: &Sketch, translation: &Translation, plan: &Plan) {
    for set in &translation.keywords {
        for (index, name) in set.names.iter().enumerate() {
            script.line(format!(
                "shader.{}Keyword(\"{name}\");",
                if set.active == Some(index) { "Enable" } else { "Disable" }
            ));
        }
    }
    for entry in plan.kernels.iter().map(|kernel| &kernel.entry) {
        // A function that several pragmas name has a number after it here, and only an index in Unity.
        let is_repeat = sketch.text.get(entry.span.range()) != Some(&entry.name);
        let index =
            translation.entries.iter().position(|known| known.name == entry.name).filter(|_| is_repeat);
        let kernel =
            index.map_or_else(|| format!("shader.FindKernel(\"{}\")", entry.name), |index| index.to_string());
        script.line(format!("{}Kernel = {kernel};", entry.name));
    }
}

/// `in_force` has the last call for each uniform, so that a value is set only where it changes.
fn pass(
    script: &mut Script,
    plan: &Plan,
    pass: &Pass,
    fields: &[Option<Field>],
    in_force: &mut Vec<uniforms::Setter>,
) {
    let (each_repeat, beforehand): (Vec<_>, Vec<_>) =
        uniforms::setters(plan, pass).into_iter().partition(|setter| setter.follows_repeat);
    for setter in beforehand.iter().filter(|setter| !in_force.contains(setter)) {
        script.line(&setter.call);
    }
    in_force.retain(|old| beforehand.iter().chain(&each_repeat).all(|new| new.name != old.name));
    in_force.extend(beforehand);

    let kernel = format!("{}Kernel", plan.entry(pass).name);
    let dispatch = |script: &mut Script| {
        each_repeat.iter().for_each(|setter| script.line(&setter.call));
        plan.entry(pass)
            .uses
            .iter()
            .flat_map(|used| &fields[used.resource])
            .for_each(|field| field.bind(script, &kernel));
        match pass.groups {
            PassGroups::Direct([x, y, z]) => {
                script.line(format!("shader.Dispatch({kernel}, {x}, {y}, {z});"))
            }
            PassGroups::Indirect(counts) => {
                fields[counts].iter().for_each(|counts| {
                    script.line(format!("shader.DispatchIndirect({kernel}, {});", counts.name))
                });
            }
        }
        swap(script, &pass.swaps_each_repeat, fields);
    };
    let repeated = |script: &mut Script| match pass.repeat {
        1 if each_repeat.is_empty() => dispatch(script),
        count => script.block(format!("for (int repeat = 0; repeat < {count}; repeat++)"), dispatch),
    };
    if pass.once {
        script.block("if (frame == 0)", repeated)
    } else {
        repeated(script)
    }
    swap(script, &pass.swaps_after, fields);
    script.line("");
}

fn swap(script: &mut Script, swaps: &[Swap], fields: &[Option<Field>]) {
    for (a, b) in swaps.iter().filter_map(|&(a, b)| fields[a].as_ref().zip(fields[b].as_ref())) {
        script.line(format!("({0}, {1}) = ({1}, {0});", a.name, b.name));
    }
}

/// The words of a title in PascalCase. No C# keyword begins with a capital.
fn identifier(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    let is_usable = name.starts_with(|c: char| c.is_ascii_uppercase()) && !TAKEN.contains(&name.as_str());
    if is_usable { name } else { format!("Run{name}Shader") }
}
