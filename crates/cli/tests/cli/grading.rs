use threadlens_exercise::Course;
use threadlens_plan::Language;

use crate::Folder;

fn lesson_file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../shaders/lessons/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn solution_of(file: &str) -> String {
    Course::parse(file).unwrap().lessons[0].versions[0].solution.clone()
}

/// Why `answer` fails, or `None` where it passes.
fn fault(lesson: &str, answer: &str) -> Option<String> {
    let graded = Folder::with("lesson.wgsl", lesson)
        .and("answer.wgsl", answer)
        .call("check answer.wgsl --exercise lesson.wgsl");
    assert!(graded.status < 2, "{}", graded.errors);
    (graded.status == 1).then_some(graded.output)
}

#[test]
fn in_every_compute_lesson_the_starter_fails_and_the_solution_passes() {
    let mut versions = 0;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../shaders/lessons")).unwrap() {
        let file = lesson_file(entry.unwrap().file_name().to_str().unwrap());
        let lesson = Course::parse(&file).unwrap().lessons.remove(0);
        for version in lesson.versions.iter().filter(|version| version.language() != Language::Glsl) {
            let folder = Folder::with("lesson.wgsl", &file)
                .and("in/a.txt", &version.starter)
                .and("in/b.txt", &version.solution);
            let answers = &folder.json("check in --exercise lesson.wgsl", 1)["answers"];
            assert_eq!(
                [&answers[0]["passed"], &answers[1]["passed"]],
                [false, true],
                "{}: {answers}",
                lesson.title
            );
            assert_eq!(folder.call("run in/a.txt").status, 0, "the starter of {} runs", lesson.title);
            assert_eq!(folder.call("check in/b.txt").status, 0, "the solution of {} is clean", lesson.title);
            versions += 1;
        }
    }
    assert!(versions >= 26);
}

#[test]
fn a_right_output_does_not_excuse_a_race_or_leaving_the_bounds() {
    let lesson = lesson_file("11-reduction.wgsl");
    // Only the first wave is at work after the first barrier, and here it runs in step.
    let racy = solution_of(&lesson).replace("    workgroupBarrier();\n  }", "  }");
    assert!(fault(&lesson, &racy).unwrap().to_lowercase().contains("barrier"));

    let lesson = lesson_file("07-guard.wgsl");
    let unguarded = solution_of(&lesson).replace("  if id.x >= count { return; }\n", "");
    assert!(fault(&lesson, &unguarded).unwrap().contains("line 1"));
}

#[test]
fn an_answer_cannot_pass_by_hard_coding_or_by_choosing_its_inputs() {
    let lesson = lesson_file("05-flatten.wgsl");
    let solution = solution_of(&lesson);
    assert_eq!(fault(&lesson, &solution.replace("id.y * size.x + id.x", "id.x + size.x * id.y")), None);
    assert!(fault(&lesson, &solution.replace("size.x", "32")).unwrap().contains("With `size cells 8 24`"));

    let sums: Vec<_> = (0..512).map(|cell| (cell % 32 + cell / 32).to_string()).collect();
    let filled = format!(
        "//! fill cells values {}\n{}",
        sums.join(" "),
        solution.replace("cells[index] = id.x + id.y;", "_ = cells[0];")
    );
    assert!(fault(&lesson, &filled).unwrap().contains("511 of the 512 elements of `cells` are wrong"));
}

#[test]
fn a_lesson_with_no_trials_gets_other_seeds_and_sizes() {
    let code = |value: &str| {
        format!(
            "//! size out 1\n//! fill out random 1 range 0 0.5\n@group(0) @binding(0) var<storage, read_write> out: array<u32>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{ out[id.x] = {value}; }}"
        )
    };
    let lesson = format!("//! lesson Count\n//! starter\n//! solution\n{}", code("id.x + 7"));
    assert_eq!(fault(&lesson, &code("7 + id.x")), None);
    assert!(fault(&lesson, &code("7")).unwrap().contains("With `size out 2`"));
}

#[test]
fn a_folder_gives_a_table_and_a_broken_exercise_is_no_fault_of_the_answers() {
    let lesson = lesson_file("02-one-pixel.wgsl");
    let folder = Folder::with("lesson.wgsl", &lesson)
        .and("in/b/work.WGSL", "fn")
        .and("in/a.wgsl", solution_of(&lesson))
        .and("in/notes.pdf", "");
    let table = folder.call("check in --exercise lesson.wgsl").output;
    let lines: Vec<_> =
        table.lines().map(|line| line.split_whitespace().take(4).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines, ["Answer Result Why", "a.wgsl pass", "b/work.WGSL FAIL line 1:", "", "1 of 2 passed."]);

    let broken = folder
        .and("lesson.wgsl", lesson.replace("f32(id.y) / size.y", "oops"))
        .call("check in --exercise lesson.wgsl");
    assert_eq!(broken.status, 2);
    assert!(broken.errors.contains("The solution fails"), "{}", broken.errors);
}
