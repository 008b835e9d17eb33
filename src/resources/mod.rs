//! Finds what a shader's descriptors and constants are, draw by draw, and binds them.
//!
//! At `lift`, the [`planner`] puts the loads and arithmetic that lead to descriptors on a
//! [`tape`]. For each draw, a [`Plan`] runs the tape and makes a [`Key`] of what it found. At
//! `compile`, [`lower`] turns accesses to guest memory into the host's, as the key says.

mod binding;
mod buffer;
mod buffer_table;
#[cfg(feature = "cli")]
mod chain;
mod images;
mod key;
mod lower;
mod origin;
mod page_table;
mod plan;
mod planner;
mod register;
mod resolved;
#[cfg(feature = "cache")]
mod stored;
mod tape;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod tracer;

pub use binding::{Binding, BindingKind, ConstantBlock, Layout};
pub use buffer::Buffer;
#[cfg(feature = "cli")]
pub use chain::Chain;
pub use images::{
    DescriptorSource, Directory, ImageBinding, ImageView, SamplerBinding, SamplerMode, Support,
    ViewFormat,
};
pub use key::Key;
pub use lower::{Binder, Resources};
pub use page_table::PageTable;
pub use plan::Plan;
pub use planner::{Trace, plan};
pub use register::{ParseRegisterError, Register, RegisterClass, Registers};
pub use resolved::Resolved;
