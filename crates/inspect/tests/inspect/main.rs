//! The inspector, against answers worked out without it.

mod cases;
mod costs;
mod debugging;
mod findings;
mod harness;
mod mesh;
mod random_races;
mod watches;
mod writers;
