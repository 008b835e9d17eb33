//! The writers. They take lowered IR, and know no guest.

mod forms;
pub mod spirv;
