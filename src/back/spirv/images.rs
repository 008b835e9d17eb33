//! Images and samplers.

use smallvec::SmallVec;

use super::Writer;
use super::memory::{DISPATCH_SCOPE, atomic_instruction};
use super::section::Id;
use super::spec::{Spv, capability, decoration, image_operands, image_type, semantics, storage};
use crate::back::forms::Form;
use crate::ir::{AtomicOp, ImageCall, Inst, Op, Operand, Type, Value};
use crate::{BindingKind, Feature, ImageBinding, NumericClass, ViewFormat, ViewType};

/// The variable of an image or a sampler.
#[derive(Clone, Copy, Default)]
pub struct Handle {
    variable: Id,
    ty: Id,
}

type Operands = SmallVec<[u32; 12]>;

impl Writer<'_> {
    pub(super) fn image_operation(&mut self, value: Value, inst: &Inst) {
        let call = ImageCall::of(self.func, inst);
        let binding = self.interface.bindings.get(usize::from(call.image));
        let Some(BindingKind::Image(image)) = binding.map(|binding| binding.kind) else {
            return self.unlowered(inst.op);
        };
        if matches!(inst.op, Op::ImageLoad | Op::ImageAtomic) {
            self.features.insert(match self.options.target.robust_image_access2 {
                true => Feature::RobustImageAccess2,
                false => Feature::RobustImageAccess,
            });
        }
        self.guarded(inst.args[0], |writer| {
            let (id, form) = match inst.op {
                Op::ImageSize | Op::ImageLevels => (writer.query(inst, &call, image), Form::Int),
                Op::ImageAtomic => (writer.image_atomic(inst, &call, image), Form::Int),
                Op::ImageStore => return writer.image_store(&call, image),
                Op::ImageLoad => writer.image_load(&call, image),
                _ => writer.sample(inst, &call, image),
            };
            if writer.forms.used_words(value) != 0 {
                let id = writer.zero_if_inactive(id, inst.ty, form);
                writer.define(value, id, form);
            }
        });
    }

    fn sample(&mut self, inst: &Inst, call: &ImageCall, image: ImageBinding) -> (Id, Form) {
        let (view, view_type) = self.load_image(call, image);
        let sampler = self.sampler_handle(call);
        let sampler = self.load_handle(sampler, call[Operand::SamplerIndex]);
        let ty = self.shared_type(Spv::TypeSampledImage, &[view_type]);
        let both = self.emit(Spv::SampledImage, ty, [view, sampler]);
        if call[Operand::ImageIndex].or(call[Operand::SamplerIndex]).is_some() {
            self.decorations.put(Spv::Decorate, [both, decoration::NON_UNIFORM]);
        }

        let coordinates = self.gather_operand(call, Operand::Coordinates, Form::Float);
        let mut operands = Operands::from_slice(&[both, coordinates]);
        let reference = call[Operand::Reference].map(|value| self.operand(value, Form::Float));
        operands.extend(reference);
        let explicit = call[Operand::Level].or(call[Operand::GradientX]).is_some();
        let op = match (inst.op, reference.is_some(), explicit) {
            (Op::ImageDetail, ..) => {
                self.enable(capability::IMAGE_QUERY);
                let ty = self.ty(Type::Vec2, Form::Float);
                return (self.emit_list(Spv::ImageQueryLod, ty, &operands), Form::Float);
            }
            (Op::ImageGather, false, _) => {
                operands.push(self.word(call.component.into()));
                Spv::ImageGather
            }
            (Op::ImageGather, true, _) => Spv::ImageDrefGather,
            (_, false, false) => Spv::ImageSampleImplicitLod,
            (_, false, true) => Spv::ImageSampleExplicitLod,
            (_, true, false) => Spv::ImageSampleDrefImplicitLod,
            (_, true, true) => Spv::ImageSampleDrefExplicitLod,
        };
        self.optional_operands(call, Form::Float, 0, &mut operands);
        self.texel(op, inst.ty, image.class, &operands)
    }

    fn image_load(&mut self, call: &ImageCall, image: ImageBinding) -> (Id, Form) {
        let (view, _) = self.load_image(call, image);
        let coordinates = self.gather_operand(call, Operand::Coordinates, Form::Int);
        let mut operands = Operands::from_slice(&[view, coordinates]);
        let (op, flags) = if image.storage {
            self.enable(capability::STORAGE_IMAGE_READ_WITHOUT_FORMAT);
            (Spv::ImageRead, self.texel_flags(call, image_operands::MAKE_TEXEL_VISIBLE))
        } else {
            (Spv::ImageFetch, 0)
        };
        self.optional_operands(call, Form::Int, flags, &mut operands);
        self.texel(op, Type::Vec4, image.class, &operands)
    }

    fn image_store(&mut self, call: &ImageCall, image: ImageBinding) {
        self.enable(capability::STORAGE_IMAGE_WRITE_WITHOUT_FORMAT);
        let (view, _) = self.load_image(call, image);
        let coordinates = self.gather_operand(call, Operand::Coordinates, Form::Int);
        let mut data = self.gather_operand(call, Operand::Data, form_of(image.class));
        if image.class == NumericClass::Sint {
            let ty = self.signed_type(4);
            data = self.emit(Spv::Bitcast, ty, [data]);
        }
        let mut operands = Operands::from_slice(&[view, coordinates, data]);
        let flags = self.texel_flags(call, image_operands::MAKE_TEXEL_AVAILABLE);
        self.optional_operands(call, Form::Int, flags, &mut operands);
        self.code.put_list(Spv::ImageWrite, [], &operands);
    }

    fn image_atomic(&mut self, inst: &Inst, call: &ImageCall, image: ImageBinding) -> Id {
        let handle = self.image_handle(call, image);
        let view = self.element_pointer(handle, call[Operand::ImageIndex]);
        let coordinates = self.gather_operand(call, Operand::Coordinates, Form::Int);
        let sample = self.int(call[Operand::Sample].unwrap_or(Value::ZERO));
        let ty = self.ty(inst.ty, Form::Int);
        let pointer_type = self.pointer_type(storage::IMAGE, ty);
        let texel = self.emit(Spv::ImageTexelPointer, pointer_type, [view, coordinates, sample]);
        if call[Operand::ImageIndex].is_some() {
            self.decorations.put(Spv::Decorate, [texel, decoration::NON_UNIFORM]);
        }
        let (scope, relaxed) = (self.word(DISPATCH_SCOPE), self.word(semantics::RELAXED));
        let mut operands = Operands::from_slice(&[texel, scope, relaxed]);
        operands.extend((call.atomic == AtomicOp::CompareSwap).then_some(relaxed));
        for value in [call[Operand::Data], call[Operand::Expected]].into_iter().flatten() {
            operands.push(self.int(value));
        }
        self.emit_list(atomic_instruction(call.atomic), ty, &operands)
    }

    fn query(&mut self, inst: &Inst, call: &ImageCall, image: ImageBinding) -> Id {
        self.enable(capability::IMAGE_QUERY);
        let ((view, _), ty) = (self.load_image(call, image), self.ty(inst.ty, Form::Int));
        match (inst.op, call[Operand::Level].map(|level| self.int(level))) {
            (Op::ImageSize, Some(level)) => self.emit(Spv::ImageQuerySizeLod, ty, [view, level]),
            (Op::ImageSize, None) => self.emit(Spv::ImageQuerySize, ty, [view]),
            _ if image.multisampled => self.emit(Spv::ImageQuerySamples, ty, [view]),
            _ => self.emit(Spv::ImageQueryLevels, ty, [view]),
        }
    }

    /// Writes an instruction that gives components. The rest of the module has no signed types.
    fn texel(&mut self, op: Spv, ty: Type, class: NumericClass, operands: &[u32]) -> (Id, Form) {
        let (form, signed) = (form_of(class), class == NumericClass::Sint);
        let plain = self.ty(ty, form);
        let own = if signed { self.signed_type(ty.word_count()) } else { plain };
        let id = self.emit_list(op, own, operands);
        (if signed { self.emit(Spv::Bitcast, plain, [id]) } else { id }, form)
    }

    fn signed_type(&mut self, count: usize) -> Id {
        let scalar = self.shared_type(Spv::TypeInt, &[32, 1]);
        if count == 1 { scalar } else { self.shared_type(Spv::TypeVector, &[scalar, count as u32]) }
    }

    /// An operand as one scalar or vector.
    fn gather_operand(&mut self, call: &ImageCall, operand: Operand, form: Form) -> Id {
        let parts: SmallVec<[Id; 4]> =
            call.vector(operand).map(|part| self.operand(part, form)).collect();
        if let [scalar] = parts[..] {
            return scalar;
        }
        let ty = self.ty(Type::words(parts.len()), form);
        self.emit_list(Spv::CompositeConstruct, ty, &parts)
    }

    fn texel_flags(&self, call: &ImageCall, publish: u32) -> u32 {
        let shared = if self.ordered { image_operands::NON_PRIVATE_TEXEL } else { 0 };
        if call.coherent { shared | publish | image_operands::VOLATILE_TEXEL } else { shared }
    }

    /// Appends the mask of image operands, if any is present, and then the operands.
    fn optional_operands(&mut self, call: &ImageCall, level: Form, flags: u32, out: &mut Operands) {
        let mask = out.len();
        out.push(flags);
        for (operand, form, bit) in [
            (Operand::Bias, Form::Float, image_operands::BIAS),
            (Operand::Level, level, image_operands::LOD),
            (Operand::GradientX, Form::Float, image_operands::GRAD),
            (Operand::GradientY, Form::Float, image_operands::GRAD),
            (Operand::Offset, Form::Int, image_operands::CONST_OFFSET),
            (Operand::Sample, Form::Int, image_operands::SAMPLE),
            (Operand::MinLevel, Form::Float, image_operands::MIN_LOD),
        ] {
            if call[operand].is_some() {
                out[mask] |= bit;
                out.push(match operand {
                    Operand::Offset => self.texel_offset(call),
                    _ => self.gather_operand(call, operand, form),
                });
            }
        }
        if call[Operand::MinLevel].is_some() {
            self.require(Feature::MinLod, capability::MIN_LOD);
        }
        if flags & image_operands::VOLATILE_TEXEL != 0 {
            out.push(self.word(DISPATCH_SCOPE));
        }
        if out[mask] == 0 {
            out.pop();
        }
    }

    fn texel_offset(&mut self, call: &ImageCall) -> Id {
        let (func, scalar) = (self.func, self.signed_type(1));
        let parts: SmallVec<[Id; 3]> = (call.vector(Operand::Offset))
            .map(|part| self.global(Spv::Constant, scalar, [func[part].imm as u32]))
            .collect();
        if let [only] = parts[..] {
            return only;
        }
        let (ty, id) = (self.signed_type(parts.len()), self.id());
        self.globals.put_list(Spv::ConstantComposite, [ty, id], &parts);
        id
    }

    /// The image and its type.
    fn load_image(&mut self, call: &ImageCall, image: ImageBinding) -> (Id, Id) {
        let handle = self.image_handle(call, image);
        (self.load_handle(handle, call[Operand::ImageIndex]), handle.ty)
    }

    fn load_handle(&mut self, handle: Handle, index: Option<Value>) -> Id {
        let pointer = self.element_pointer(handle, index);
        let id = self.emit(Spv::Load, handle.ty, [pointer]);
        if index.is_some() {
            self.decorations.put(Spv::Decorate, [id, decoration::NON_UNIFORM]);
        }
        id
    }

    fn element_pointer(&mut self, handle: Handle, index: Option<Value>) -> Id {
        let Some(index) = index.map(|index| self.int(index)) else { return handle.variable };
        let ty = self.pointer_type(storage::UNIFORM_CONSTANT, handle.ty);
        let pointer = self.emit(Spv::AccessChain, ty, [handle.variable, index]);
        self.decorations.put(Spv::Decorate, [pointer, decoration::NON_UNIFORM]);
        pointer
    }

    fn known_handle(&self, place: u16) -> Option<Handle> {
        self.handles.get(usize::from(place)).copied().filter(|handle| handle.variable != 0)
    }

    fn sampler_handle(&mut self, call: &ImageCall) -> Handle {
        self.known_handle(call.sampler).unwrap_or_else(|| {
            let ty = self.shared_type(Spv::TypeSampler, &[]);
            let indexing = call[Operand::SamplerIndex]
                .map(|_| capability::SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING);
            self.declare_handle(call.sampler, ty, indexing)
        })
    }

    fn image_handle(&mut self, call: &ImageCall, image: ImageBinding) -> Handle {
        let place = call.image;
        self.known_handle(place).unwrap_or_else(|| {
            let ty = self.image_type(image);
            let indexing = match image.storage {
                true => capability::STORAGE_IMAGE_ARRAY_NON_UNIFORM_INDEXING,
                false => capability::SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING,
            };
            let handle =
                self.declare_handle(place, ty, call[Operand::ImageIndex].map(|_| indexing));
            if image.storage {
                // Two descriptors may show the same texels.
                self.decorations.put(Spv::Decorate, [handle.variable, decoration::ALIASED]);
                if !self.interface.bindings[usize::from(place)].written {
                    self.decorations
                        .put(Spv::Decorate, [handle.variable, decoration::NON_WRITABLE]);
                }
            }
            handle
        })
    }

    /// `indexing` is the capability that an array of them needs.
    fn declare_handle(&mut self, place: u16, ty: Id, indexing: Option<u32>) -> Handle {
        let mut whole = ty;
        if let Some(capability) = indexing {
            self.require(Feature::DescriptorIndexing, capability);
            self.enable(capability::RUNTIME_DESCRIPTOR_ARRAY);
            self.enable(capability::SHADER_NON_UNIFORM);
            whole = self.shared_type(Spv::TypeRuntimeArray, &[ty]);
        }
        let pointer_type = self.pointer_type(storage::UNIFORM_CONSTANT, whole);
        let variable = self.variable(storage::UNIFORM_CONSTANT, pointer_type);
        self.bind(variable, place);
        self.handles.resize(self.interface.bindings.len(), Handle::default());
        self.handles[usize::from(place)] = Handle { variable, ty };
        Handle { variable, ty }
    }

    fn image_type(&mut self, image: ImageBinding) -> Id {
        let arrayed = image.view_type.is_array();
        let dim = match image.view_type {
            ViewType::D1 | ViewType::D1Array => {
                self.enable(if image.storage {
                    capability::IMAGE_1D
                } else {
                    capability::SAMPLED_1D
                });
                image_type::DIM_1D
            }
            ViewType::D2 | ViewType::D2Array => image_type::DIM_2D,
            ViewType::D3 => image_type::DIM_3D,
            ViewType::Cube => image_type::DIM_CUBE,
            ViewType::CubeArray => {
                self.require(Feature::CubeArrays, capability::SAMPLED_CUBE_ARRAY);
                image_type::DIM_CUBE
            }
        };
        if image.storage && image.multisampled {
            self.require(Feature::MultisampledStorage, capability::STORAGE_IMAGE_MULTISAMPLE);
            if arrayed {
                self.enable(capability::IMAGE_MS_ARRAY);
            }
        }
        let (component, format) = match (image.format, image.class) {
            (ViewFormat::Atomic64, _) => {
                self.require(Feature::ImageInt64Atomics, capability::INT64_IMAGE);
                self.enable(capability::INT64_ATOMICS);
                (self.ty(Type::B64, Form::Int), image_type::R64UI)
            }
            (ViewFormat::Atomic32, _) => (self.word_type(), image_type::R32UI),
            (_, NumericClass::Sint) => (self.signed_type(1), image_type::UNKNOWN),
            (_, class) => (self.ty(Type::B32, form_of(class)), image_type::UNKNOWN),
        };
        let [depth, arrayed, multisampled] =
            [image.format == ViewFormat::Depth, arrayed, image.multisampled].map(u32::from);
        let usage = 1 + u32::from(image.storage);
        self.shared_type(
            Spv::TypeImage,
            &[component, dim, depth, arrayed, multisampled, usage, format],
        )
    }
}

fn form_of(class: NumericClass) -> Form {
    if class == NumericClass::Float { Form::Float } else { Form::Int }
}
