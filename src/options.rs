//! What `compile` takes besides the key.

use std::borrow::Cow;

use crate::{
    Accuracy, Api, Layout, PipelineState, Portable, ResolutionScale, Resolved, Target, dxbc,
};

/// How the lanes of a guest wave are laid on the host's invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// No lane can observe another: ordinary branches, and no subgroup operation.
    Lane,
    /// A wave is one quad of pixels or one vertex, with quad operations at most.
    Small,
    /// A wave is a subgroup, or a part of one.
    Native,
    /// A wave is a narrower subgroup, whose invocations carry several lanes each.
    Packed,
    /// The host has no subgroups, so the lanes of a wave meet in shared memory.
    Emulated,
}

/// The host, and the caller's choices.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The device that will run the module.
    pub target: Target,
    /// Where its bindings and push constants go.
    pub layout: Layout,
    /// Which of the guest's float rules are kept.
    pub accuracy: Accuracy,
    /// The state around a graphics shader.
    pub pipeline: PipelineState,
    /// What is larger on the host than on the guest.
    pub scale: ResolutionScale,
    /// Keeps whole waves together even where the lanes are independent.
    pub force_waves: bool,
    /// What only Direct3D shaders have. Their bindings follow this, and not `layout`.
    pub direct3d: dxbc::Settings,
    /// What only counts for a target that is not Vulkan's.
    pub portable: Portable,
}

impl Options {
    /// The defaults for a target.
    pub fn new(target: Target) -> Self {
        Self { target, ..Self::default() }
    }

    /// The same with whatever the target needs to know of a draw.
    pub(crate) fn for_draw(&self, draw: Option<&Resolved>) -> Cow<'_, Self> {
        let mut options = Cow::Borrowed(self);
        if let Some(draw) = draw.filter(|_| self.target.api != Api::Vulkan) {
            options.to_mut().portable.set_draw(draw);
        }
        options
    }
}

#[cfg(feature = "cli")]
impl Options {
    /// Makes these the options of the stage after `module`.
    pub(crate) fn follow(&mut self, module: &crate::Module) {
        self.layout.step_past(module.bindings(), module.constants());
        self.pipeline.previous = Some(crate::Neighbour::outputs_of(module));
    }
}
