//! `$` marks the cursor.

use threadlens_hlsl::assist::{complete, hover};

const HEAD: &str = "#define SIDE 8
struct Boid { float3 position; float2 heading; };
RWStructuredBuffer<Boid> Boids; Texture2D<float2> Flow; float speed;
float ease(float t) { float hidden = t; return hidden; }
[numthreads(SIDE, 1, 1)]
void Main(uint3 id : SV_DispatchThreadID) {
    Boid own = Boids[id.x];
    { int gone = 1; }
";

fn at_cursor<T>(text: &str, ask: impl Fn(&str, usize) -> T) -> T {
    ask(&text.replace('$', ""), text.find('$').unwrap())
}

fn labels(body: &str) -> Vec<String> {
    at_cursor(&format!("{HEAD}{body}"), complete).items.into_iter().map(|item| item.label).collect()
}

#[test]
fn names_come_nearest_first_in_unfinished_code() {
    for tail in ["", "\n}\n}", ");\n}\n}\nvoid Later() { int other; }"] {
        let labels = labels(&format!("for (int i = 0; i < 4; i++) {{\nown.position = lerp(sp${tail}"));
        assert_eq!(labels[..6], ["i", "own", "id", "Boids", "Flow", "speed"], "{tail}");
        for (label, is_offered) in [
            ("ease", true),
            ("SIDE", true),
            ("lerp", true),
            ("float3", true),
            ("hidden", false),
            ("gone", false),
        ] {
            assert_eq!(labels.contains(&label.to_owned()), is_offered, "{label}");
        }
    }
}

#[test]
fn members_follow_the_type() {
    assert_eq!(labels("Boids[id.x + 1].$"), ["position", "heading"]);
    assert_eq!(labels("own.heading.$"), ["x", "y", "xy", "r", "g"]);
    assert_eq!(labels("Flow[id.xy].$"), labels("own.heading.$"));
    assert!(labels("Flow.Sa$").contains(&"SampleLevel".to_owned()));
    assert!(!labels("Boids.$").contains(&"SampleLevel".to_owned()));
}

#[test]
fn some_places_take_special_words_or_none() {
    assert_eq!(labels("}\nvoid Next(uint slot : SV_$")[3], "SV_GroupIndex");
    assert_eq!(labels("}\n[num$")[0], "numthreads");
    assert_eq!(labels("#pragma $")[0], "kernel");
    for silent in ["// own.$", "/* sp$", "float x = 1.$"] {
        assert_eq!(labels(silent), [""; 0], "{silent}");
    }
}

#[test]
fn hovers_show_declarations_and_meanings() {
    let shown = |body: &str| {
        at_cursor(&format!("{HEAD}{body}"), hover).map(|hover| format!("{} | {}", hover.code, hover.text))
    };
    assert_eq!(shown("own.posi$tion = 1;").unwrap(), "float3 position | ");
    assert_eq!(shown("ea$se(").unwrap(), "float ease(float t) | ");
    assert_eq!(shown("$SIDE").unwrap(), "#define SIDE 8 | ");
    assert!(shown("i$d.x").unwrap().starts_with("uint3 id : SV_DispatchThreadID | The thread's place"));
    assert!(shown("speed$").unwrap().contains("//! set speed"));
    assert!(shown("Group$MemoryBarrier();").unwrap().contains("No thread waits"));
    assert_eq!(shown("un$known"), None);
}
