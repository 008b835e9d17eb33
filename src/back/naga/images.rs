//! Images and samplers.

use naga::{
    Expression, ImageClass, ImageDimension, ImageQuery, Literal, MathFunction, SampleLevel,
};
use naga::{Scalar, Statement, StorageAccess, StorageFormat, SwizzleComponent, TypeInner};
use smallvec::smallvec;

use super::types::{scalar_of, word_of};
use super::values::Exprs;
use super::{Expr, Result, Ty, Writer, unlowered};
use crate::ir::{ImageCall, Inst, Op, Operand, Value};
use crate::passes::portable::{Usage, lacks};
use crate::{Api, BindingKind, Feature, ImageBinding, SamplerMode, ViewFormat, ViewType};

macro_rules! storage_formats {
    ($($vulkan:ident $naga:ident)*) => {
        fn storage_format(name: &str) -> Option<StorageFormat> {
            match name {
                $(stringify!($vulkan) => Some(StorageFormat::$naga),)*
                _ => None,
            }
        }
    };
}

storage_formats! {
    R8_UNORM R8Unorm  R8_SNORM R8Snorm  R8_UINT R8Uint  R8_SINT R8Sint
    R8G8_UNORM Rg8Unorm  R8G8_SNORM Rg8Snorm  R8G8_UINT Rg8Uint  R8G8_SINT Rg8Sint
    R8G8B8A8_UNORM Rgba8Unorm  R8G8B8A8_SNORM Rgba8Snorm  R8G8B8A8_UINT Rgba8Uint  R8G8B8A8_SINT Rgba8Sint
    R16_UNORM R16Unorm  R16_SNORM R16Snorm  R16_UINT R16Uint  R16_SINT R16Sint  R16_SFLOAT R16Float
    R16G16_UNORM Rg16Unorm  R16G16_SNORM Rg16Snorm  R16G16_UINT Rg16Uint  R16G16_SINT Rg16Sint
    R16G16_SFLOAT Rg16Float  R16G16B16A16_UNORM Rgba16Unorm  R16G16B16A16_SNORM Rgba16Snorm
    R16G16B16A16_UINT Rgba16Uint  R16G16B16A16_SINT Rgba16Sint  R16G16B16A16_SFLOAT Rgba16Float
    R32_UINT R32Uint  R32_SINT R32Sint  R32_SFLOAT R32Float
    R32G32_UINT Rg32Uint  R32G32_SINT Rg32Sint  R32G32_SFLOAT Rg32Float
    R32G32B32A32_UINT Rgba32Uint  R32G32B32A32_SINT Rgba32Sint  R32G32B32A32_SFLOAT Rgba32Float
    A2B10G10R10_UNORM_PACK32 Rgb10a2Unorm  A2B10G10R10_UINT_PACK32 Rgb10a2Uint
    B10G11R11_UFLOAT_PACK32 Rg11b10Ufloat
}

impl Writer<'_> {
    pub(super) fn image_type(&mut self, image: ImageBinding, usage: Usage) -> Result<Ty> {
        let (arrayed, multi) = (image.view_type.is_array(), image.multisampled);
        let dim = match image.view_type {
            ViewType::D3 => ImageDimension::D3,
            view_type if view_type.is_cube() => ImageDimension::Cube,
            _ => ImageDimension::D2,
        };
        let class = match image.format {
            _ if image.storage && multi => return Err(lacks(Feature::MultisampledStorage)),
            _ if arrayed && multi => return Err(lacks("multisampled images with layers")),
            ViewFormat::Stated(vulkan) => {
                let mut access = StorageAccess::empty();
                access.set(StorageAccess::STORE, usage.written);
                access.set(StorageAccess::LOAD, usage.read || !usage.written);
                let format = storage_format(vulkan.name()).ok_or_else(|| lacks(vulkan))?;
                match (self.options.target.api, image.class) {
                    // HLSL has one type for many formats, and naga would define its helpers for each.
                    (Api::Direct3D12, class) if !usage.read => {
                        use StorageFormat::{Rgba32Float, Rgba32Sint, Rgba32Uint};
                        let format = [Rgba32Float, Rgba32Uint, Rgba32Sint][class as usize];
                        ImageClass::Storage { format, access: StorageAccess::STORE }
                    }
                    _ => ImageClass::Storage { format, access },
                }
            }
            ViewFormat::Depth => ImageClass::Depth { multi },
            _ => ImageClass::Sampled { kind: scalar_of(image.class).kind, multi },
        };
        if image.view_type == ViewType::CubeArray {
            self.require(Feature::CubeArrays)?;
        }
        Ok(self.declare_type(TypeInner::Image { dim, arrayed, class }))
    }

    pub(super) fn image_operation(&mut self, value: Value, inst: &Inst) -> Result {
        let call = ImageCall::of(self.func, inst);
        let BindingKind::Image(view) = self.interface.bindings[usize::from(call.image)].kind else {
            return Err(unlowered(inst.op));
        };
        let form = self.forms.of(value);
        let ty = (inst.op != Op::ImageStore).then(|| self.ty(inst.ty, form));
        let results = self.guarded(inst.args[0], ty, |writer| {
            let image =
                writer.descriptor(call.image, call[Operand::ImageIndex].unwrap_or(Value::ZERO))?;
            let texel = match inst.op {
                Op::ImageSize | Op::ImageLevels => {
                    return Ok(smallvec![writer.query(inst.op, &call, view, image)]);
                }
                Op::ImageStore => {
                    let (coordinate, array_index) = writer.coordinates(&call, view, Scalar::I32);
                    let value = writer.gathered(call.vector(Operand::Data), scalar_of(view.class));
                    writer.block.push(Statement::ImageStore {
                        image,
                        coordinate,
                        array_index,
                        value,
                    });
                    return Ok(Exprs::new());
                }
                Op::ImageLoad => {
                    let (coordinate, array_index) = writer.coordinates(&call, view, Scalar::I32);
                    let [sample, level] = [Operand::Sample, Operand::Level]
                        .map(|operand| call[operand].map(|it| writer.typed(it, Scalar::I32)));
                    writer.add(Expression::ImageLoad {
                        image,
                        coordinate,
                        array_index,
                        sample,
                        level,
                    })
                }
                Op::ImageSample | Op::ImageGather => writer.sample(inst.op, &call, view, image)?,
                _ => return Err(lacks(Feature::MultisampledStorage)),
            };
            let count = inst.ty.word_count();
            Ok(smallvec![if view.format == ViewFormat::Depth
                && inst.op != Op::ImageGather
                && count == 4
            {
                let [zero, one] =
                    [0.0, 1.0].map(|it| writer.add(Expression::Literal(Literal::F32(it))));
                writer.compose(Scalar::F32, &[texel, zero, zero, one])
            } else {
                writer.cast(texel, scalar_of(view.class), word_of(form), count)
            }])
        })?;
        results.into_iter().for_each(|result| self.define(value, result, form));
        Ok(())
    }

    fn gathered(&mut self, words: impl Iterator<Item = Value>, scalar: Scalar) -> Expr {
        let words: Exprs = words.map(|word| self.typed(word, scalar)).collect();
        self.compose(scalar, &words)
    }

    /// Those within a layer, and the layer, which is always an integer.
    fn coordinates(
        &mut self,
        call: &ImageCall,
        view: ImageBinding,
        scalar: Scalar,
    ) -> (Expr, Option<Expr>) {
        let count = view.view_type.axes() + usize::from(view.view_type.is_cube());
        let place = self.gathered(call.vector(Operand::Coordinates).take(count), scalar);
        let layer = call.vector(Operand::Coordinates).nth(count).map(|layer| match scalar {
            Scalar::F32 => self.rounded(layer),
            _ => self.typed(layer, scalar),
        });
        (place, layer)
    }

    fn rounded(&mut self, float: Value) -> Expr {
        if let Some(bits) = self.func.constant(float) {
            let number = f32::from_bits(bits as u32).round_ties_even() as i32;
            return self.add(Expression::Literal(Literal::I32(number)));
        }
        let float = self.typed(float, Scalar::F32);
        let expr = self.math(MathFunction::Round, &[float]);
        self.add(Expression::As { expr, target: Scalar::I32 })
    }

    fn sample(
        &mut self,
        op: Op,
        call: &ImageCall,
        view: ImageBinding,
        image: Expr,
    ) -> Result<Expr> {
        let kind = self.interface.bindings[usize::from(call.sampler)].kind;
        let compares = matches!(kind, BindingKind::Sampler(it) if it.mode == SamplerMode::Compare);
        if compares != call[Operand::Reference].is_some() {
            return Err(lacks("a sampler that is used both with and without a comparison"));
        }
        let sampler =
            self.descriptor(call.sampler, call[Operand::SamplerIndex].unwrap_or(Value::ZERO))?;
        let (coordinate, array_index) = self.coordinates(call, view, Scalar::F32);
        let depth_ref = call[Operand::Reference].map(|it| self.typed(it, Scalar::F32));
        let offset =
            call[Operand::Offset].map(|_| self.gathered(call.vector(Operand::Offset), Scalar::I32));
        let is_depth = view.format == ViewFormat::Depth;
        let level = match [Operand::Level, Operand::Bias, Operand::GradientX].map(|it| call[it]) {
            _ if op == Op::ImageGather => SampleLevel::Zero,
            [None, None, None] => SampleLevel::Auto,
            [Some(Value::ZERO), ..] if depth_ref.is_some() => SampleLevel::Zero,
            [Some(level), ..] if is_depth && depth_ref.is_none() => {
                SampleLevel::Exact(self.rounded(level))
            }
            _ if is_depth => {
                return Err(lacks("a level, a bias or gradients in a sample of depths"));
            }
            [Some(level), ..] => SampleLevel::Exact(self.typed(level, Scalar::F32)),
            [_, Some(bias), _] => SampleLevel::Bias(self.typed(bias, Scalar::F32)),
            _ => {
                let [x, y] = [Operand::GradientX, Operand::GradientY]
                    .map(|operand| self.gathered(call.vector(operand), Scalar::F32));
                SampleLevel::Gradient { x, y }
            }
        };
        let component = if is_depth { 0 } else { usize::from(call.component) };
        let gather = (op == Op::ImageGather).then_some(SwizzleComponent::XYZW[component]);
        let clamp_to_edge = false;
        Ok(self.add(Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        }))
    }

    fn query(&mut self, op: Op, call: &ImageCall, view: ImageBinding, image: Expr) -> Expr {
        let level = call[Operand::Level].map(|level| self.typed(level, Scalar::I32));
        let query = match op {
            Op::ImageSize => ImageQuery::Size { level },
            _ if view.multisampled => ImageQuery::NumSamples,
            _ => ImageQuery::NumLevels,
        };
        let answer = self.add(Expression::ImageQuery { image, query });
        if op != Op::ImageSize || !view.view_type.is_array() {
            return answer;
        }
        let layers = self.add(Expression::ImageQuery { image, query: ImageQuery::NumLayers });
        let size = [self.part(answer, 0), self.part(answer, 1), layers];
        self.compose(Scalar::U32, &size)
    }
}
