//! The optional abilities of a Vulkan device that a module can need.

use std::fmt;

macro_rules! features {
    ($($feature:ident $name:literal;)*) => {
        /// Something that a device must offer, and that the host must enable if it is a feature.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("`", $name, "`.")] $feature,)*
        }

        impl Feature {
            const ALL: &[Self] = &[$(Self::$feature),*];

            /// Its name in the Vulkan specification.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$feature => $name,)*
                }
            }
        }
    };
}

features! {
    GeometryShader       "geometryShader";
    TessellationShader   "tessellationShader";
    MeshShader           "meshShader";
    DualSourceBlend      "dualSrcBlend";
    SampleRateShading    "sampleRateShading";
    ClipDistance         "shaderClipDistance";
    CullDistance         "shaderCullDistance";
    MultiViewport        "multiViewport";
    OutputLayer          "shaderOutputLayer";
    OutputViewportIndex  "shaderOutputViewportIndex";
    LatePointSize        "shaderTessellationAndGeometryPointSize";
    DrawParameters       "shaderDrawParameters";
    VertexStores         "vertexPipelineStoresAndAtomics";
    PixelStores          "fragmentStoresAndAtomics";
    Demote               "shaderDemoteToHelperInvocation";
    Barycentrics         "fragmentShaderBarycentric";
    PixelInterlock       "fragmentShaderPixelInterlock";
    SampleInterlock      "fragmentShaderSampleInterlock";
    StencilExport        "VK_EXT_shader_stencil_export";
    FullyCovered         "fullyCoveredFragmentShaderInputVariable";
    TransformFeedback    "transformFeedback";
    GeometryStreams      "geometryStreams";
    SubgroupQuad         "VK_SUBGROUP_FEATURE_QUAD_BIT";
    PixelSubgroups       "subgroupSupportedStages (fragment)";
    MeshSubgroups        "subgroupSupportedStages (mesh)";
    VertexSubgroups      "subgroupSupportedStages (vertex, tessellation, geometry)";
    Int64                "shaderInt64";
    Float64              "shaderFloat64";
    Float16              "shaderFloat16";
    FmaFloat32           "shaderFmaFloat32";
    FmaFloat64           "shaderFmaFloat64";
    BufferInt64Atomics   "shaderBufferInt64Atomics";
    DeviceAddresses      "bufferDeviceAddress";
    MemoryModel          "vulkanMemoryModel";
    FloatControls2       "shaderFloatControls2";
    MaximalReconvergence "shaderMaximalReconvergence";
    SubgroupClock        "shaderSubgroupClock";
    DescriptorIndexing   "descriptorIndexing";
    RobustImageAccess    "robustImageAccess";
    RobustImageAccess2   "robustImageAccess2";
    CubeArrays           "imageCubeArray";
    MinLod               "shaderResourceMinLod";
    GatherOffsets        "shaderImageGatherExtended";
    SparseResidency      "shaderResourceResidency";
    MultisampledStorage  "shaderStorageImageMultisample";
    ImageInt64Atomics    "shaderImageInt64Atomics";
    SubgroupVote         "VK_SUBGROUP_FEATURE_VOTE_BIT";
    SubgroupBallot       "VK_SUBGROUP_FEATURE_BALLOT_BIT";
    SubgroupShuffle      "VK_SUBGROUP_FEATURE_SHUFFLE_BIT";
    DynamicBroadcast     "subgroupBroadcastDynamicId";
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of [`Feature`]s.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Features(u64);

impl Features {
    /// Whether the set holds `feature`.
    pub const fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u8 & 1 != 0
    }

    /// The features in the set.
    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }

    /// The set of these features.
    pub const fn of(mut features: &[Feature]) -> Self {
        let mut set = Self(0);
        while let [first, rest @ ..] = features {
            (set, features) = (set.with(*first, true), rest);
        }
        set
    }

    /// The same set with `feature` in it or not.
    #[must_use]
    pub const fn with(self, feature: Feature, present: bool) -> Self {
        Self(self.0 & !(1 << feature as u8) | (present as u64) << feature as u8)
    }

    pub(crate) fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u8;
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
