//! The workloads that share a mean.
//!
//! Half of them are held out: nobody profiles or tunes on them. A target is met only if both halves
//! meet it.

use svc_test_support::Workload;

#[derive(Clone, Copy)]
pub struct Group {
    pub libraries: bool,
    held_out: bool,
}

pub const GROUPS: [Group; 4] = [
    Group { libraries: true, held_out: false },
    Group { libraries: true, held_out: true },
    Group { libraries: false, held_out: false },
    Group { libraries: false, held_out: true },
];

impl Group {
    pub fn has(self, workload: &Workload) -> bool {
        workload.package.is_some() == self.libraries && workload.held_out == self.held_out
    }

    pub fn name(self) -> String {
        let kind = if self.libraries { "libraries" } else { "small programs" };
        format!("{kind}, {}", if self.held_out { "held out" } else { "tuned on" })
    }
}
