//! Prediction questions, made from whatever launch is on screen.

use threadlens_plan::{Launch, Thread, product, thousands, unflatten, volume};

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub prompt: String,
    pub expected: Expected,
    /// The sum that gives the answer.
    pub working: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Number(u128),
    Thread(Thread),
}

impl Question {
    /// The kinds take turns as `turn` counts up. `pick(n)` gives a number below `n`.
    /// `target` is the grid that the threads lie over, and `spare` how many lie outside it.
    pub fn new(
        launch: &Launch,
        target: Option<([u32; 3], u128)>,
        turn: usize,
        pick: &mut dyn FnMut(u32) -> u32,
    ) -> Option<Self> {
        let (size, total) = (u32::try_from(volume(launch.size)).ok()?, launch.thread_count());
        if total == 0 {
            return None;
        }
        let index = pick(size);
        let thread =
            Thread { group: launch.groups.map(&mut *pick), local: unflatten(index.into(), launch.size) };
        let (group, local, global) = (triple(thread.group), triple(thread.local), launch.global(thread));
        let ([x, y, z], [width, height, _]) = (thread.local, launch.size);
        let flattening = format!("{index} = {z} × {width} × {height} + {y} × {width} + {x}");
        let global_sum = format!("{group} × {} + {local} = {}", triple(launch.size), triple(global));
        let launched = format!("{} groups of {} threads", product(launch.groups), product(launch.size));

        let (prompt, expected, working) = match (turn % 5, target) {
            (0, _) => (
                format!("Click the thread with group {group} and index {index}."),
                Expected::Thread(thread),
                format!("{flattening}, so its local ID is {local}."),
            ),
            (1, Some((extent, spare))) => (
                format!("{launched} run over a grid of {}. How many threads are spare?", product(extent)),
                Expected::Number(spare),
                format!(
                    "{} threads run, and {} of them are within the grid.",
                    thousands(total),
                    thousands(total - spare)
                ),
            ),
            (1, None) => (
                format!("How many threads run in {launched}?"),
                Expected::Number(total),
                format!("{} × {size} = {}.", thousands(volume(launch.groups)), thousands(total)),
            ),
            (2, _) => (
                format!(
                    "In {launched}, a thread has group {group} and local ID {local}. What is the x of its global ID?"
                ),
                Expected::Number(global[0].into()),
                format!("{global_sum}."),
            ),
            (3, _) => (
                format!(
                    "In a group of {}, what is the index of the thread with local ID {local}?",
                    product(launch.size)
                ),
                Expected::Number(index.into()),
                format!("{flattening}."),
            ),
            _ => {
                let (waves, idle) = launch.waves(32);
                let prompt = format!(
                    "A group of {} runs in waves of 32 lanes. How many lanes are idle?",
                    product(launch.size)
                );
                (prompt, Expected::Number(idle), format!("{waves} × 32 − {size} = {idle}."))
            }
        };
        Some(Self { prompt, expected, working })
    }
}

fn triple([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_has_the_answer_worked_by_hand() {
        let launch = Launch { size: [4, 3, 1], groups: [3, 2, 1] };
        let ask =
            |turn| Question::new(&launch, Some(([10, 6, 1], 12)), turn, &mut |below| below - 1).unwrap();
        assert_eq!(ask(0).prompt, "Click the thread with group (2, 1, 0) and index 11.");
        assert_eq!(ask(0).expected, Expected::Thread(Thread { group: [2, 1, 0], local: [3, 2, 0] }));
        assert_eq!([1, 2, 3, 4].map(|turn| ask(turn).expected), [12, 11, 11, 20].map(Expected::Number));
    }
}
