//! Finds what a shader's descriptors and constants are, draw by draw, and binds them.

mod binding;
mod key;
mod plan;
mod resolved;

pub use binding::{Binding, BindingKind, ConstantBlock, Layout};
pub use key::Key;
pub use plan::Plan;
pub use resolved::{Buffer, Resolved};
