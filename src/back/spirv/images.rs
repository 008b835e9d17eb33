//! Images and samplers.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Writer;
use super::memory::{DISPATCH_SCOPE, atomic_instruction};
use super::section::Id;
use super::spec::{Spv, capability, decoration, image_operands, image_type, semantics, storage};
use crate::back::forms::Form;
use crate::ir::{AtomicOp, ImageCall, Inst, Op, Operand, Type, Value};
use crate::{BindingKind, Feature, ImageBinding, NumericClass, ViewFormat, ViewType};

/// The variable of an image, a sampler or a uniform buffer.
#[derive(Clone, Copy, Default)]
pub struct Handle {
    pub variable: Id,
    pub ty: Id,
    /// What was last loaded from it, and the last instruction that the load dominates.
    loaded: Option<(Id, u32)>,
}

impl Handle {
    pub const fn new(variable: Id, ty: Id) -> Self {
        Self { variable, ty, loaded: None }
    }
}

/// What image operations can share.
#[derive(Default)]
pub struct Shared {
    /// The last image that was paired with a sampler: those two and their block, then the pair.
    pair: ([Id; 3], Id),
    offsets: FxHashMap<[Option<Value>; 3], Id>,
    signed_words: FxHashMap<Value, Id>,
}

const SAMPLED_INDEXING: u32 = capability::SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING;

type Operands = SmallVec<[u32; 12]>;

impl Writer<'_> {
    pub(super) fn image_operation(&mut self, value: Value, inst: &Inst) {
        let call = ImageCall::of(self.func, inst);
        let binding = self.interface.bindings.get(usize::from(call.image));
        let Some(BindingKind::Image(image) | BindingKind::TexelBuffer(image)) =
            binding.map(|binding| binding.kind)
        else {
            return self.unlowered(inst.op);
        };
        if matches!(inst.op, Op::ImageLoad | Op::ImageAtomic) && !self.is_texel_buffer(&call) {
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
        let both = self.with_sampler(call, view, view_type);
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
        if call.residency {
            let is_scalar = inst.op == Op::ImageSample && reference.is_some();
            return self.residency(op, if is_scalar { 1 } else { 4 }, image.class, &operands);
        }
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
        if call.residency {
            return self.residency(op, 4, image.class, &operands);
        }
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
        let view =
            self.element_pointer(handle, call[Operand::ImageIndex], self.indexing(call, image));
        let coordinates = self.gather_operand(call, Operand::Coordinates, Form::Int);
        let sample = self.int(call[Operand::Sample].unwrap_or(Value::ZERO));
        let (plain, ty) = (self.ty(inst.ty, Form::Int), self.component_type(image));
        let cast = |writer: &mut Self, to, id| {
            if ty == plain { id } else { writer.emit(Spv::Bitcast, to, [id]) }
        };
        let pointer_type = self.pointer_type(storage::IMAGE, ty);
        let texel = self.emit(Spv::ImageTexelPointer, pointer_type, [view, coordinates, sample]);
        self.mark_non_uniform(texel, call[Operand::ImageIndex]);
        let (scope, relaxed) = (self.word(DISPATCH_SCOPE), self.word(semantics::RELAXED));
        let mut operands = Operands::from_slice(&[texel, scope, relaxed]);
        operands.extend((call.atomic == AtomicOp::CompareSwap).then_some(relaxed));
        for value in [call[Operand::Data], call[Operand::Expected]].into_iter().flatten() {
            let id = self.int(value);
            operands.push(cast(self, ty, id));
        }
        let old = self.emit_list(atomic_instruction(call.atomic), ty, &operands);
        cast(self, plain, old)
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

    /// Writes the sparse form of a read of `count` components, for its status alone.
    fn residency(
        &mut self,
        read: Spv,
        count: usize,
        class: NumericClass,
        operands: &[u32],
    ) -> (Id, Form) {
        self.require(Feature::SparseResidency, capability::SPARSE_RESIDENCY);
        let op = match read {
            Spv::ImageSampleImplicitLod => Spv::ImageSparseSampleImplicitLod,
            Spv::ImageSampleExplicitLod => Spv::ImageSparseSampleExplicitLod,
            Spv::ImageSampleDrefImplicitLod => Spv::ImageSparseSampleDrefImplicitLod,
            Spv::ImageSampleDrefExplicitLod => Spv::ImageSparseSampleDrefExplicitLod,
            Spv::ImageGather => Spv::ImageSparseGather,
            Spv::ImageDrefGather => Spv::ImageSparseDrefGather,
            Spv::ImageFetch => Spv::ImageSparseFetch,
            _ => Spv::ImageSparseRead,
        };
        let texel = match class {
            NumericClass::Sint => self.signed_type(count),
            _ => self.ty(Type::words(count), form_of(class)),
        };
        let (word, truth) = (self.word_type(), self.ty(Type::Bool, Form::Int));
        let pair = self.shared_type(Spv::TypeStruct, &[word, texel]);
        let both = self.emit_list(op, pair, operands);
        let code = self.emit(Spv::CompositeExtract, word, [both, 0]);
        let operands =
            [self.emit(Spv::ImageSparseTexelsResident, truth, [code]), self.word(1), self.word(0)];
        (self.emit(Spv::Select, word, operands), Form::Int)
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
        let is_literal =
            |part| self.func.constant(part).is_some_and(|it| (-8..8).contains(&(it as i32)));
        let has_literal_offset = call.vector(Operand::Offset).all(is_literal);
        if !has_literal_offset {
            self.require(Feature::GatherOffsets, capability::IMAGE_GATHER_EXTENDED);
        }
        let offset =
            if has_literal_offset { image_operands::CONST_OFFSET } else { image_operands::OFFSET };
        for (operand, form, bit) in [
            (Operand::Bias, Form::Float, image_operands::BIAS),
            (Operand::Level, level, image_operands::LOD),
            (Operand::GradientX, Form::Float, image_operands::GRAD),
            (Operand::GradientY, Form::Float, image_operands::GRAD),
            (Operand::Offset, Form::Int, offset),
            (Operand::Sample, Form::Int, image_operands::SAMPLE),
            (Operand::MinLevel, Form::Float, image_operands::MIN_LOD),
        ] {
            if call[operand].is_some() {
                out[mask] |= bit;
                out.push(match operand {
                    Operand::Offset if has_literal_offset => self.texel_offset(call),
                    Operand::Offset => {
                        let (ty, bits) =
                            (self.signed_type(2), self.gather_operand(call, operand, form));
                        self.emit(Spv::Bitcast, ty, [bits])
                    }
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
        let mut values = call.vector(Operand::Offset);
        let key = [(); 3].map(|()| values.next());
        if let Some(&known) = self.images.offsets.get(&key) {
            return known;
        }
        let parts: SmallVec<[Id; 3]> =
            call.vector(Operand::Offset).map(|part| self.signed_word(part)).collect();
        if let [only] = parts[..] {
            return only;
        }
        let (ty, id) = (self.signed_type(parts.len()), self.id());
        self.globals.put_list(Spv::ConstantComposite, [ty, id], &parts);
        self.images.offsets.insert(key, id);
        id
    }

    fn signed_word(&mut self, constant: Value) -> Id {
        self.images.signed_words.get(&constant).copied().unwrap_or_else(|| {
            let ty = self.signed_type(1);
            let id = self.global(Spv::Constant, ty, [self.func[constant].imm as u32]);
            self.images.signed_words.insert(constant, id);
            id
        })
    }

    /// An image together with the call's sampler. Such a pair lasts only for its block.
    fn with_sampler(&mut self, call: &ImageCall, view: Id, view_type: Id) -> Id {
        self.sampler_handle(call);
        let sampler = self.load_handle(call.sampler, call[Operand::SamplerIndex], SAMPLED_INDEXING);
        let key = [view, sampler, self.flow.block];
        if self.images.pair.0 == key && !self.guard.is_open() {
            return self.images.pair.1;
        }
        let ty = self.shared_type(Spv::TypeSampledImage, &[view_type]);
        let both = self.emit(Spv::SampledImage, ty, [view, sampler]);
        if !self.mark_non_uniform(both, call[Operand::ImageIndex]) {
            self.mark_non_uniform(both, call[Operand::SamplerIndex]);
        }
        self.images.pair = (key, both);
        both
    }

    /// The image and its type.
    fn load_image(&mut self, call: &ImageCall, image: ImageBinding) -> (Id, Id) {
        let (handle, indexing) = (self.image_handle(call, image), self.indexing(call, image));
        (self.load_handle(call.image, call[Operand::ImageIndex], indexing), handle.ty)
    }

    fn load_handle(&mut self, place: u16, index: Option<Value>, indexing: u32) -> Id {
        let handle = self.handles[usize::from(place)];
        if index.is_some() {
            let pointer = self.element_pointer(handle, index, indexing);
            let id = self.emit(Spv::Load, handle.ty, [pointer]);
            self.mark_non_uniform(id, index);
            return id;
        }
        if let Some((id, _)) = handle.loaded.filter(|&(_, until)| self.at.as_u32() <= until) {
            return id;
        }
        let id = self.outside_guard(|writer| writer.emit(Spv::Load, handle.ty, [handle.variable]));
        self.handles[usize::from(place)].loaded = Some((id, self.flow.dominated_until));
        id
    }

    fn element_pointer(&mut self, handle: Handle, index: Option<Value>, indexing: u32) -> Id {
        if index.is_none() {
            return handle.variable;
        }
        let ty = self.pointer_type(storage::UNIFORM_CONSTANT, handle.ty);
        self.descriptor_pointer(ty, handle.variable, index, indexing, &[])
    }

    fn is_texel_buffer(&self, call: &ImageCall) -> bool {
        matches!(self.interface.bindings[usize::from(call.image)].kind, BindingKind::TexelBuffer(_))
    }

    /// The capability that it takes to choose among such images at run time.
    fn indexing(&self, call: &ImageCall, image: ImageBinding) -> u32 {
        match (self.is_texel_buffer(call), image.storage) {
            (false, false) => SAMPLED_INDEXING,
            (false, true) => capability::STORAGE_IMAGE_ARRAY_NON_UNIFORM_INDEXING,
            (true, false) => capability::UNIFORM_TEXEL_BUFFER_ARRAY_NON_UNIFORM_INDEXING,
            (true, true) => capability::STORAGE_TEXEL_BUFFER_ARRAY_NON_UNIFORM_INDEXING,
        }
    }

    #[inline]
    pub(super) fn known_handle(&self, place: u16) -> Option<Handle> {
        self.handles.get(usize::from(place)).copied().filter(|handle| handle.variable != 0)
    }

    pub(super) fn keep_handle(&mut self, place: u16, handle: Handle) -> Handle {
        self.handles.resize(self.interface.bindings.len(), Handle::default());
        self.handles[usize::from(place)] = handle;
        handle
    }

    fn sampler_handle(&mut self, call: &ImageCall) -> Handle {
        self.known_handle(call.sampler).unwrap_or_else(|| {
            let ty = self.shared_type(Spv::TypeSampler, &[]);
            self.declare_handle(call.sampler, ty, call[Operand::SamplerIndex].is_some())
        })
    }

    fn image_handle(&mut self, call: &ImageCall, image: ImageBinding) -> Handle {
        let place = call.image;
        self.known_handle(place).unwrap_or_else(|| {
            let ty = self.image_type(image, self.is_texel_buffer(call));
            let handle = self.declare_handle(place, ty, call[Operand::ImageIndex].is_some());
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

    fn declare_handle(&mut self, place: u16, ty: Id, is_array: bool) -> Handle {
        let variable = self.descriptor(place, storage::UNIFORM_CONSTANT, ty, is_array);
        self.keep_handle(place, Handle::new(variable, ty))
    }

    fn component_type(&mut self, image: ImageBinding) -> Id {
        match (image.format, image.class) {
            (ViewFormat::Atomic64, _) => self.ty(Type::B64, Form::Int),
            (_, NumericClass::Sint) => self.signed_type(1),
            (_, class) => self.ty(Type::B32, form_of(class)),
        }
    }

    fn image_type(&mut self, image: ImageBinding, is_buffer: bool) -> Id {
        let arrayed = image.view_type.is_array();
        let dim = match image.view_type {
            _ if is_buffer => {
                self.enable(if image.storage {
                    capability::IMAGE_BUFFER
                } else {
                    capability::SAMPLED_BUFFER
                });
                image_type::DIM_BUFFER
            }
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
        let component = self.component_type(image);
        let format = match (image.format, image.class) {
            (ViewFormat::Atomic64, _) => {
                self.require(Feature::ImageInt64Atomics, capability::INT64_IMAGE);
                self.enable(capability::INT64_ATOMICS);
                image_type::R64UI
            }
            (ViewFormat::Atomic32, NumericClass::Float) => image_type::R32F,
            (ViewFormat::Atomic32, NumericClass::Sint) => image_type::R32I,
            (ViewFormat::Atomic32, _) => image_type::R32UI,
            _ => image_type::UNKNOWN,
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
