use crate::{TEMPLATE, planned, translated};

fn script(text: &str, class_name: &str) -> String {
    let (sketch, translation) = translated(text);
    threadlens_hlsl::unity_script(&sketch, &translation, &planned(&sketch, &translation), class_name)
}

#[track_caller]
fn assert_in_order(script: &str, lines: &[&str]) {
    let mut rest = script.lines().map(str::trim);
    for line in lines {
        assert!(rest.any(|found| found == *line), "no `{line}` at its place in\n{script}");
    }
}

#[test]
fn the_script_has_the_sketchs_numbers_and_formats() {
    let script =
        script(&format!("//! size Result 100 60\n//! format Result rgba8unorm\n{TEMPLATE}"), "Bit pattern");
    let lines = [
        "public class BitPattern : MonoBehaviour",
        "CSMainKernel = shader.FindKernel(\"CSMain\");",
        "ResultTexture = new RenderTexture(100, 60, 0, GraphicsFormat.R8G8B8A8_UNorm);",
        "ResultTexture.enableRandomWrite = true;",
        "shader.SetTexture(CSMainKernel, \"Result\", ResultTexture);",
        "shader.Dispatch(CSMainKernel, 13, 8, 1);",
        "if (ResultTexture != null) ResultTexture.Release();",
    ];
    assert_in_order(&script, &lines);
}

#[test]
fn passes_set_bind_repeat_and_swap_as_the_plan_does() {
    let text = "//! size Now 64\n//! fill Now.speed random 7 range -1 1\n//! size Spawned 9\n//! keyword FOG
        //! set turn 1 2 3 4\n//! set weights 5 6\n//! set time time\n//! set round repeat\n//! set mode 1
        //! dispatch Step 1 once\n//! set mode 2\n//! dispatch Step 2 repeat 3 swap Now Next
        #pragma kernel Step\n#pragma multi_compile _ FOG
        struct Body { float3 position; float speed; };
        StructuredBuffer<Body> Now; RWStructuredBuffer<Body> Next; AppendStructuredBuffer<float3> Spawned;
        float2x2 turn; float weights[2]; float time; int round, mode;
        [numthreads(32, 1, 1)] void Step() { Next[mode] = Now[0]; Spawned.Append(time); }";
    let lines = [
        "shader.EnableKeyword(\"FOG\");",
        "NowBuffer = new ComputeBuffer(64, 16, ComputeBufferType.Structured);",
        "Fill(NowBufferWords, 4, new[] { 3 }, \"f\", (i, kind) => Scatter(i, 7, kind, -1.0, 1.0));",
        "SpawnedBuffer = new ComputeBuffer(9, 12, ComputeBufferType.Append);",
        "SpawnedBuffer.SetCounterValue(0);",
        "void Update()",
        "shader.SetFloats(\"turn\", 1.0f, 3.0f, 0.0f, 0.0f, 2.0f, 4.0f, 0.0f, 0.0f);",
        "shader.SetFloats(\"weights\", 5.0f, 0.0f, 0.0f, 0.0f, 6.0f, 0.0f, 0.0f, 0.0f);",
        "shader.SetFloat(\"time\", Time.time);",
        "shader.SetInt(\"mode\", 1);",
        "if (frame == 0)",
        "shader.SetInt(\"mode\", 2);",
        "for (int repeat = 0; repeat < 3; repeat++)",
        "shader.SetInt(\"round\", (int)(repeat));",
        "shader.SetBuffer(StepKernel, \"Now\", NowBuffer);",
        "shader.Dispatch(StepKernel, 2, 1, 1);",
        "(NowBuffer, NextBuffer) = (NextBuffer, NowBuffer);",
    ];
    assert_in_order(&script(text, "Bodies"), &lines);
}

#[test]
fn any_title_gives_a_valid_class_name() {
    let titles = [
        ("", "RunShader"),
        ("2d blur", "Run2dBlurShader"),
        ("class", "Class"),
        ("time", "RunTimeShader"),
        ("a {}\n// é", "A"),
    ];
    for (title, name) in titles {
        assert_in_order(&script(TEMPLATE, title), &[&format!("public class {name} : MonoBehaviour")]);
    }
}
