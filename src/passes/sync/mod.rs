//! What makes the lanes of a group see each other's memory as they do on the guest.

mod address;
mod barriers;
mod hazards;
mod phases;
mod private_share;
mod shared_memory;

#[cfg(feature = "naga")]
pub use barriers::find_varying;
pub use barriers::{has_uniform_barriers, make_barriers_uniform};
pub use hazards::Hazards;
pub use private_share::make_share_private;
pub use shared_memory::{is_shared, move_to_buffer, needs_buffer};
