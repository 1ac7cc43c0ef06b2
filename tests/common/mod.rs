//! What the tests share: seeded random problems, brute-force truth, and a way to run the program.

#![allow(dead_code, reason = "each test file uses its own part")]

pub mod cases;
pub mod program;
pub mod truth;

/// Whether `a` and `b` agree to `tolerance`, relative to `scale` and their own size.
pub fn close(a: f64, b: f64, tolerance: f64, scale: f64) -> bool {
    (a - b).abs() <= tolerance * (scale + a.abs() + b.abs())
}
