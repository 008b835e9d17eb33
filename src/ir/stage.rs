//! The operations of the graphics stages: how to build them, and the rules that they keep.

use super::{
    Bool, Builder, BuiltIn, F32, Function, Inst, Interpolation, Modes, Op, Place, Type, U32, Value,
    Varying, Varyings,
};
use crate::NumericClass;

/// An entry of a function's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input(pub u16);

/// An entry of a function's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output(pub u16);

/// The immediate of an operation on an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    pub entry: u16,
    /// Counted from the entry's first.
    pub component: u8,
}

impl Port {
    pub const fn to_immediate(self) -> u64 {
        (self.entry as u64) << 8 | self.component as u64
    }

    pub const fn from_immediate(imm: u64) -> Self {
        Self { entry: (imm >> 8) as u16, component: imm as u8 }
    }
}

/// Where to interpolate an input, whatever its declaration says.
#[derive(Clone, Copy)]
pub enum At<'b> {
    /// In a shader that runs for each sample, a host may take a plain input anywhere in the pixel.
    Centre,
    Centroid,
    Sample(U32<'b>),
    /// In pixels from the centre, from -0.5 up to 0.4375.
    Offset(F32<'b>, F32<'b>),
}

/// The immediate of `derivative`. A coarse one may be the same for the whole quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derivative {
    CoarseX,
    CoarseY,
    FineX,
    FineY,
}

impl Derivative {
    pub const fn from_immediate(imm: u64) -> Self {
        [Self::CoarseX, Self::CoarseY, Self::FineX, Self::FineY][imm as usize & 3]
    }
}

impl Op {
    /// Whether only graphics stages have it. The table keeps those together.
    pub fn is_of_stage(self) -> bool {
        (Self::Input as u8..=Self::SetMeshCounts as u8).contains(&(self as u8))
    }

    /// Whether its immediate is a [`Port`] of the inputs.
    pub fn names_input(self) -> bool {
        matches!(
            self,
            Self::Input | Self::InputWord | Self::AtCentroid | Self::AtSample | Self::AtOffset
        )
    }

    /// Whether its immediate is a [`Port`] of the outputs.
    pub fn names_output(self) -> bool {
        matches!(self, Self::Output | Self::ReadOutput)
    }
}

impl Function {
    /// The declaration that an operation on an input or output names.
    pub fn varying(&self, inst: &Inst) -> &Varying {
        let table =
            if inst.op.names_input() { &self.varyings.inputs } else { &self.varyings.outputs };
        &table[usize::from(Port::from_immediate(inst.imm).entry)]
    }

    /// The declarations, with each input saying whether anything reads it.
    pub fn live_varyings(&self) -> Varyings {
        let mut varyings = self.varyings.clone();
        if !varyings.inputs.is_empty() {
            varyings.inputs.iter_mut().for_each(|input| input.live = false);
            for (_, inst) in self.iter().filter(|(_, inst)| inst.op.names_input()) {
                varyings.inputs[usize::from(Port::from_immediate(inst.imm).entry)].live = true;
            }
        }
        varyings
    }
}

/// The place of an equal entry, or else of a new one.
fn declare(table: &mut Vec<Varying>, varying: Varying) -> u16 {
    let place = table.iter().position(|known| *known == varying).unwrap_or(table.len());
    if place == table.len() {
        table.push(varying);
    }
    place as u16
}

impl Builder {
    /// Equal declarations give the same entry. One that nothing reads in the end costs nothing.
    pub fn declare_input(&self, varying: Varying) -> Input {
        Input(declare(&mut self.varyings().inputs, varying))
    }

    /// Equal declarations give the same entry. What is never written has any value.
    pub fn declare_output(&self, varying: Varying) -> Output {
        Output(declare(&mut self.varyings().outputs, varying))
    }

    fn on_port(&self, op: Op, ty: Type, entry: u16, component: u8, args: &[Value]) -> Value {
        self.emit(op, ty, args, Port { entry, component }.to_immediate())
    }

    pub fn read_input(&self, input: Input, component: u8) -> U32<'_> {
        self.read_input_of(input, component, self.lit(0))
    }

    /// Reads an input that has a value for each vertex.
    pub fn read_input_of(&self, input: Input, component: u8, vertex: U32) -> U32<'_> {
        self.val(self.on_port(Op::Input, Type::B32, input.0, component, &[vertex.value]))
    }

    /// Reads a component that is chosen at run time, of an input with more than four.
    pub fn read_input_word(&self, input: Input, vertex: U32, component: U32) -> U32<'_> {
        let args = [vertex.value, component.value];
        self.val(self.on_port(Op::InputWord, Type::B32, input.0, 0, &args))
    }

    /// Declares a built-in input and reads it.
    pub fn read_built_in(&self, built_in: BuiltIn, component: u8) -> U32<'_> {
        self.read_input(self.declare_input(Varying::built_in(built_in)), component)
    }

    pub fn interpolate(&self, input: Input, component: u8, at: At) -> F32<'_> {
        let read = |op, args: &[Value]| self.on_port(op, Type::B32, input.0, component, args);
        self.val(match at {
            At::Centre => read(Op::AtOffset, &[Value::ZERO; 2]),
            At::Centroid => read(Op::AtCentroid, &[]),
            At::Sample(sample) => read(Op::AtSample, &[sample.value]),
            At::Offset(x, y) => read(Op::AtOffset, &[x.value, y.value]),
        })
    }

    /// Writes a word, or a vector of them from `component` on.
    pub fn write_output(&self, output: Output, component: u8, active: Bool, word: Value) {
        self.write_output_of(output, component, active, self.lit(0), word);
    }

    /// Writes an output that has a value for each vertex or primitive.
    pub fn write_output_of(
        &self,
        output: Output,
        component: u8,
        active: Bool,
        of: U32,
        word: Value,
    ) {
        let write = |active: Bool, word| {
            self.on_port(
                Op::Output,
                Type::Void,
                output.0,
                component,
                &[active.value, of.value, word],
            )
        };
        if self.func().varyings.outputs[usize::from(output.0)].is(BuiltIn::CullPrimitive) {
            // Lavapipe 26 crashes on a store of a boolean that is not a constant.
            write(active, Value::ZERO);
            write(active & self.val::<u32>(word).ne(0), self.lit(1u32).value);
        } else {
            write(active, word);
        }
    }

    /// Reads an output of a hull shader. A patch constant ignores `vertex`.
    pub fn read_output(&self, output: Output, component: u8, vertex: U32) -> U32<'_> {
        let args = [Value::TRUE, vertex.value];
        self.val(self.on_port(Op::ReadOutput, Type::B32, output.0, component, &args))
    }

    /// Whether this lane is a helper by now.
    pub fn is_helper(&self) -> Bool<'_> {
        self.val(self.op(Op::IsHelper, &[Value::TRUE]))
    }

    pub fn demote(&self, condition: Bool) {
        self.op(Op::Demote, &[condition.value]);
    }

    pub fn emit_vertex(&self, active: Bool, stream: u8) {
        self.emit(Op::EmitVertex, Type::Void, &[active.value], stream.into());
    }

    pub fn end_primitive(&self, active: Bool, stream: u8) {
        self.emit(Op::EndPrimitive, Type::Void, &[active.value], stream.into());
    }
}

impl F32<'_> {
    pub fn derivative(self, which: Derivative) -> Self {
        self.builder.val(self.builder.emit(Op::Derivative, Type::B32, &[self.value], which as u64))
    }
}

impl U32<'_> {
    /// Its value in one lane of this quad.
    pub fn quad_broadcast(self, lane: u32) -> Self {
        self.builder.val(self.builder.emit(
            Op::QuadBroadcast,
            Type::B32,
            &[self.value],
            lane.into(),
        ))
    }

    /// Its value in the lane of this quad whose number differs in the bits of `flip`.
    pub fn quad_swap(self, flip: u32) -> Self {
        if flip == 0 {
            return self;
        }
        self.builder.val(self.builder.emit(Op::QuadSwap, Type::B32, &[self.value], flip.into()))
    }
}

/// Checks that the stage has an operation, and that the declarations have what it names.
pub(super) fn check(func: &Function, inst: &Inst) -> Result<(), String> {
    use Op::*;
    let modes = &func.setup.modes;
    let belongs = match inst.op {
        Input | Output => *modes != Modes::Compute,
        InputWord => matches!(modes, Modes::Domain(_)),
        ReadOutput => matches!(modes, Modes::Hull(_)),
        AtCentroid | AtSample | AtOffset | Derivative | QuadBroadcast | QuadSwap | Demote
        | IsHelper => matches!(modes, Modes::Pixel(_)),
        BeginInterlock | EndInterlock => {
            matches!(modes, Modes::Pixel(pixel) if pixel.interlock.is_some())
                && inst.region == Value::ENTRY
        }
        EmitVertex | EndPrimitive => matches!(modes, Modes::Geometry(_)),
        SetMeshCounts => matches!(modes, Modes::Mesh(_)),
        _ => return Ok(()),
    };
    if !belongs {
        return Err(format!("has no place here in a {} shader", modes.stage()));
    }
    let table = match inst.op {
        op if op.names_input() => &func.varyings.inputs,
        op if op.names_output() => &func.varyings.outputs,
        op if inst.imm > 3 || (op, inst.imm) == (QuadSwap, 0) => {
            return Err(format!("cannot have the immediate {}", inst.imm));
        }
        _ => return Ok(()),
    };
    let Port { entry, component } = Port::from_immediate(inst.imm);
    let words = if inst.op == Output { func[inst.args[2]].ty.word_count() as u8 } else { 1 };
    match table.get(usize::from(entry)) {
        Some(varying) if (1..=varying.components.saturating_sub(component)).contains(&words) => {
            if varying.is(BuiltIn::PrimitiveIndices) && words != varying.components {
                return Err("writes only a part of a primitive's indices".into());
            }
            let interpolates = matches!(inst.op, AtCentroid | AtSample | AtOffset);
            if interpolates && !is_interpolated(varying) {
                return Err(format!("cannot interpolate {varying}"));
            }
            Ok(())
        }
        _ => Err(format!("names {entry}.{component}, which is not declared")),
    }
}

fn is_interpolated(varying: &Varying) -> bool {
    use BuiltIn::{Barycentric, BarycentricLinear, ClipDistance, CullDistance};
    match varying.place {
        Place::BuiltIn(which) => {
            matches!(which, Barycentric | BarycentricLinear | ClipDistance | CullDistance)
        }
        Place::Location(_) => {
            varying.class == NumericClass::Float
                && varying.interpolation != Interpolation::PerVertex
        }
    }
}
