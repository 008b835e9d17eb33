//! What `compile` gives.

use crate::front::dxbc::{Rule, Rules};
use crate::ir::Varyings;
use crate::note::Notes;
use crate::{
    Binding, BindingKind, ConstantBlock, Features, MeshDraw, Modes, Note, Provenance, Stage,
    Strategy, Varying, VertexAttribute,
};

/// A guest instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// Its byte offset from the program's address.
    pub offset: u32,
    /// Its name.
    pub mnemonic: &'static str,
}

/// A SPIR-V or naga module with the entry point `main`, and what a host needs to know to run it.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) spirv: Vec<u32>,
    #[cfg(feature = "naga")]
    pub(crate) naga: Option<Box<naga::Module>>,
    pub(crate) features: Features,
    pub(crate) modes: Modes,
    pub(crate) varyings: Varyings,
    pub(crate) interface: Interface,
}

/// Everything about a module but its code.
#[derive(Clone, Debug)]
pub(crate) struct Interface {
    pub stage: Stage,
    pub group_size: [u32; 3],
    pub strategy: Strategy,
    pub forced_by: Option<Location>,
    pub subgroup_size: Option<u32>,
    pub bindings: Vec<Binding>,
    pub constants: ConstantBlock,
    pub attributes: Vec<VertexAttribute>,
    pub notes: Notes,
    /// A module that the command generates around a request has none.
    pub provenance: Option<Provenance>,
    pub rules: Rules,
}

impl Interface {
    pub(crate) fn is_direct3d(&self) -> bool {
        matches!(self.provenance, Some(Provenance { format: crate::SourceFormat::Dxbc(_), .. }))
    }

    /// That of a generated function, which has no guest code and binds nothing.
    pub(crate) fn unbound(func: &crate::ir::Function) -> Self {
        Self {
            stage: func.setup.modes.stage(),
            group_size: func.setup.group_size,
            strategy: Strategy::Lane,
            forced_by: None,
            subgroup_size: None,
            bindings: Vec::new(),
            constants: ConstantBlock::default(),
            attributes: Vec::new(),
            notes: Notes::default(),
            provenance: None,
            rules: Rules::default(),
        }
    }
}

impl Module {
    /// A module without code, which says what a host must give to a lowered function.
    #[cfg(feature = "cli")]
    pub(crate) fn describing(func: &crate::ir::Function, interface: Interface) -> Self {
        Self::without_code(func, func.live_varyings(), interface)
    }

    pub(crate) fn without_code(
        func: &crate::ir::Function,
        varyings: Varyings,
        interface: Interface,
    ) -> Self {
        Self {
            spirv: Vec::new(),
            #[cfg(feature = "naga")]
            naga: None,
            features: Features::default(),
            modes: func.setup.modes,
            varyings,
            interface,
        }
    }

    /// The SPIR-V words. There are none unless the target is Vulkan's.
    pub fn spirv(&self) -> &[u32] {
        &self.spirv
    }

    /// What the device must offer, and have enabled, to run it.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The stage that it runs in.
    pub fn stage(&self) -> Stage {
        self.modes.stage()
    }

    /// The modes of that stage.
    pub fn modes(&self) -> &Modes {
        &self.modes
    }

    /// What a graphics stage takes from the stage before it, or from vertex buffers.
    pub fn inputs(&self) -> &[Varying] {
        &self.varyings.inputs
    }

    /// Where the inputs of an AMD vertex shader come from, if it was compiled for
    /// [host inputs](crate::VertexPipeline::host_inputs).
    pub fn attributes(&self) -> &[VertexAttribute] {
        &self.interface.attributes
    }

    /// What a graphics stage gives to the stage after it, or to the targets.
    pub fn outputs(&self) -> &[Varying] {
        &self.varyings.outputs
    }

    /// The size of a host workgroup. A compute shader has as many groups as on the guest.
    pub fn group_size(&self) -> [u32; 3] {
        self.interface.group_size
    }

    /// How to dispatch it for a draw, if it is the mesh shader of an NGG program.
    pub fn mesh_draw(&self) -> Option<MeshDraw> {
        self.bindings().iter().find_map(|binding| match binding.kind {
            BindingKind::DrawCommand(draw) => Some(draw),
            _ => None,
        })
    }

    /// How guest waves are laid on the host.
    pub fn strategy(&self) -> Strategy {
        self.interface.strategy
    }

    /// The instruction that ruled out [`Strategy::Lane`].
    pub fn forced_by(&self) -> Option<Location> {
        self.interface.forced_by
    }

    /// The subgroup size that the pipeline must be made with, requiring full subgroups.
    pub fn subgroup_size(&self) -> Option<u32> {
        self.interface.subgroup_size
    }

    /// The descriptors that it uses. Those of an AMD shader come by rising number.
    pub fn bindings(&self) -> &[Binding] {
        &self.interface.bindings
    }

    /// The constants that it reads.
    pub fn constants(&self) -> &ConstantBlock {
        &self.interface.constants
    }

    /// The rules of Direct3D's that it needs, and keeps.
    pub fn rules(&self) -> impl Iterator<Item = Rule> + use<> {
        self.interface.rules.iter()
    }

    /// What it was made from.
    pub fn provenance(&self) -> Provenance {
        self.interface.provenance.expect("the library gives out no module without a source")
    }

    /// Where its results may differ from the hardware's.
    pub fn notes(&self) -> &[Note] {
        self.interface.notes.as_slice()
    }
}
