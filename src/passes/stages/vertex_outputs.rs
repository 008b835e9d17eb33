//! Turns position and parameter exports into the outputs of the last stage before the rasteriser.

use crate::ir::{Bool, Builder, BuiltIn, Export, ExportTarget, Function, Op, U32, Value, Varying};
use crate::passes::arithmetic::{f16_to_f32, f32_to_f16_toward_zero};
use crate::{Error, ErrorKind, Isa, NumericClass, Options, Phase, Primitive};

/// The fields of `PA_CL_VS_OUT_CNTL`, above a byte that enables clip distances and one for culling.
mod out {
    pub const POINT_SIZE: u32 = 1 << 16;
    pub const LAYER: u32 = 1 << 18;
    pub const VIEWPORT: u32 = 1 << 19;
    pub const KILL_FLAG: u32 = 1 << 20;
    /// The first of three bits that each say that a further position is exported.
    pub const VECTORS_SHIFT: u32 = 21;
}

/// Takes an output, its first component that is written, and a word or a vector.
type Sink<'s> = &'s mut dyn FnMut(Varying, u8, Value);

pub struct VertexOutputs<'a> {
    b: &'a Builder,
    options: &'a Options,
    /// RDNA2 has the viewport above the layer, not in a word of its own.
    packs_viewport: bool,
    /// The components that any export sends, for each position and then each parameter.
    sent: [u8; 4 + 32],
}

fn slot(target: ExportTarget) -> Option<usize> {
    match target {
        ExportTarget::Position(index @ ..4) => Some(index.into()),
        ExportTarget::Parameter(index @ ..32) => Some(4 + usize::from(index)),
        _ => None,
    }
}

impl<'a> VertexOutputs<'a> {
    /// `source` is the lifted function that has the exports.
    pub fn new(
        b: &'a Builder,
        isa: Isa,
        source: &Function,
        options: &'a Options,
    ) -> Result<Self, Error> {
        if options.pipeline.vertex.out_cntl & out::KILL_FLAG != 0 {
            let reason = "a host has no flag that kills a vertex (USE_VTX_KILL_FLAG)";
            return Err(Error::new(ErrorKind::Unsupported, Phase::Compile, reason));
        }
        let mut sent = [0; 4 + 32];
        for (_, inst) in source.iter().filter(|(_, inst)| inst.op == Op::Export) {
            let export = Export::from_immediate(inst.imm);
            if let Some(slot) = slot(export.target) {
                sent[slot] |= export.mask;
            }
        }
        Ok(Self { b, options, packs_viewport: isa == Isa::Rdna2, sent })
    }

    /// Declares and writes the outputs of an export, if it is of a position or a parameter.
    pub fn write(&self, export: Export, active: Bool, data: Value) {
        self.split(export, data, &mut |varying, component, words| {
            self.b.write_output(self.b.declare_output(varying), component, active, words);
        });
    }

    /// Hands the parts of an export to a stage that writes them in its own way.
    pub fn split(&self, export: Export, data: Value, sink: Sink) {
        let Some(slot) = slot(export.target) else { return };
        let b = self.b;
        // `None` where it is left to another export.
        let words = [0, 1, 2, 3].map(|at| match export.mask >> at & 1 {
            0 if self.sent[slot] >> at & 1 != 0 => None,
            0 => Some(b.lit(if (slot, at) == (0, 3) { 1f32.to_bits() } else { 0 })),
            _ => Some(self.component(export, at, b.val(b.extract(data, at)))),
        });
        let control = self.options.pipeline.vertex.out_cntl;
        // The positions that are enabled are numbered without gaps.
        let mut vectors = (0..3).filter(|bit| control >> (out::VECTORS_SHIFT + bit) & 1 != 0);
        match slot {
            0 => self.position(words, sink),
            1..4 => match vectors.nth(slot - 1) {
                Some(0) => self.miscellany(words, sink),
                Some(vector) => self.distances(4 * (vector - 1), words, sink),
                None => {}
            },
            _ => {
                self.whole(Varying::location(slot as u32 - 4, NumericClass::Float, 4), words, sink)
            }
        }
    }

    fn component(&self, export: Export, at: usize, word: U32<'a>) -> U32<'a> {
        let (target, is_exact) = (&self.options.target, self.options.accuracy.export_rounding);
        match export.unrounded >> at & 1 != 0 {
            true if is_exact => {
                f16_to_f32(f32_to_f16_toward_zero(word.cast(), target), target).cast()
            }
            false if export.compressed => f16_to_f32(word, target).cast(),
            _ => word,
        }
    }

    fn whole(&self, varying: Varying, words: [Option<U32>; 4], sink: Sink) {
        if let [Some(x), Some(y), Some(z), Some(w)] = words {
            return sink(varying, 0, self.b.vector(&[x, y, z, w].map(|word| word.value)));
        }
        for (word, at) in words.into_iter().zip(0..) {
            if let Some(word) = word {
                sink(varying.clone(), at, word.value);
            }
        }
    }

    fn position(&self, mut words: [Option<U32<'a>>; 4], sink: Sink) {
        let pipeline = &self.options.pipeline;
        if let (true, [_, _, Some(z), Some(w)]) = (pipeline.vertex.depth_from_minus_one, words) {
            words[2] = Some(((z.cast::<f32>() + w.cast::<f32>()) * 0.5).cast());
        }
        // Passes of a game that compute one position test its depth for equality.
        let position = Varying { invariant: true, ..Varying::built_in(BuiltIn::Position) };
        self.whole(position, words, sink);
        let has_size = self.uses(out::POINT_SIZE) && self.sent[1] != 0;
        if pipeline.primitive == Primitive::Points && !has_size {
            let size = (pipeline.vertex.point_size & 0xffff) as f32 / 8.0;
            sink(Varying::built_in(BuiltIn::PointSize), 0, self.b.lit(size).value);
        }
    }

    /// Whether a part of the miscellaneous vector is enabled, and the vector too.
    fn uses(&self, part: u32) -> bool {
        let bits = part | 1 << out::VECTORS_SHIFT;
        self.options.pipeline.vertex.out_cntl & bits == bits
    }

    /// The second word has the edge flag, which only a guest's wireframes look at.
    fn miscellany(&self, [size, _, third, fourth]: [Option<U32<'a>>; 4], sink: Sink) {
        let viewport = if self.packs_viewport { third.map(|word| word >> 16) } else { fourth };
        let parts = [
            (out::POINT_SIZE, BuiltIn::PointSize, size),
            (out::LAYER, BuiltIn::Layer, third.map(|word| word & 0x1fff)),
            (out::VIEWPORT, BuiltIn::ViewportIndex, viewport.map(|word| word & 0xf)),
        ];
        for (part, built_in, word) in parts {
            if let Some(word) = word.filter(|_| self.uses(part)) {
                sink(Varying::built_in(built_in), 0, word.value);
            }
        }
    }

    /// A host's distances have no gaps. One that clips also culls, so it need not do both.
    fn distances(&self, first: u32, words: [Option<U32>; 4], sink: Sink) {
        let control = self.options.pipeline.vertex.out_cntl;
        let exported = [0, 0x0f, 0xf0, 0xff][(control >> (out::VECTORS_SHIFT + 1) & 3) as usize];
        let (clip, cull) = (control & exported, control >> 8 & exported & !control);
        for (built_in, enabled) in [(BuiltIn::ClipDistance, clip), (BuiltIn::CullDistance, cull)] {
            let components = enabled.count_ones() as u8;
            for (word, bit) in words.into_iter().zip(first..) {
                if let Some(word) = word.filter(|_| enabled >> bit & 1 != 0) {
                    let at = (enabled & ((1 << bit) - 1)).count_ones() as u8;
                    sink(Varying { components, ..Varying::built_in(built_in) }, at, word.value);
                }
            }
        }
    }
}
